stages:
- _target_: nemo_curator.stages.text.io.reader.JsonlReader
  file_paths: in
- _target_: nemo_curator.stages.text.modifiers.Modify
  modifier_fn:
    _target_: nemo_curator.stages.text.modifiers.UnicodeReformatter
- _target_: nemo_curator.stages.text.modifiers.Modify
  modifier_fn:
    _target_: nemo_curator.stages.text.modifiers.Slicer
    left: 0
    right: 9
  output_fields: start
- _target_: nemo_curator.stages.text.filters.Score
  score_fn:
    _target_: nemo_curator.stages.text.filters.heuristic.WordCountFilter
  score_field: words
- _target_: nemo_curator.stages.text.filters.Filter
  filter_fn:
    _target_: nemo_curator.stages.text.filters.heuristic.WordCountFilter
    min_words: 2
  filter_field: words
- _target_: nemo_curator.stages.text.filters.ScoreFilter
  filter_obj:
    _target_: nemo_curator.stages.text.filters.heuristic.UrlsFilter
  score_field: urls
- _target_: nemo_curator.stages.text.io.writer.JsonlWriter
  path: ran
