"""``diff``. Each planted change affects documents that the test chose."""

import json
from pathlib import Path

import pytest

from parity import cli

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = ("ScoreFilter", "NumbersFilter", {"max_number_to_text_ratio": 0.5})


def flips(report):
    return {flip["id"]: (flip["kept_by"], flip["step"]) for flip in report["flipped"]}


def test_the_url_pattern_of_1_2_changes_scores_and_flips_documents(run, corpus, pipeline):
    config = pipeline(NUMBERS, ("ScoreFilter", "UrlsFilter", {"max_url_to_text_ratio": 0.9}))
    file = corpus(
        hash="http://a.b/c#d",
        tag="http://a.b/<br>",
        score_only="see also http://a.b/c#d",
        rejected_before="1" * 50 + " http://a.b/c#d",
        same="http://a.b/c",
    )
    done = run("diff", "1.2.0", "1.4.0", "--config", config, "--corpus", file)
    assert (done.status, done.json["documents"], done.json["changed"]) == (1, 5, 4)
    assert flips(done.json) == {"hash": ("old", "urls"), "tag": ("new", "urls")}
    counts = [(s["changed"], s["newly_kept"], s["newly_rejected"]) for s in done.json["steps"]]
    assert counts == [(0, 0, 0), (4, 1, 1)]
    assert "urls, rejected_before: " in done.out
    assert "UrlsFilter.url_regex: absent → None" in done.out


def test_planted_changes_are_all_reported(run, corpus, pipeline, nemo):
    nemo.change("string.py", "max_word_length: int = 1000", "max_word_length: int = 5")
    nemo.change("string.py", "text_ratio: float = 0.15", "text_ratio: float = 0.01")
    nemo.change("url_remover.py", "return URL_REGEX", "return 'x' if 'yak' in text else URL_REGEX")
    nemo.change("slicer.py", "class Slicer(", "class Cutter(")
    nemo.change("heuristic_filter_english_pipeline.yaml", "min_words: 50", "min_words: 60")
    hostile = "`|\n\x1b[2J<b>"
    config = pipeline(
        ("Modify", "UrlRemover"),
        ("ScoreFilter", "NumbersFilter", {"max_number_to_text_ratio": 0.15}),
        ("ScoreFilter", "LongWordFilter"),
    )
    file = corpus(**{"long": "giraffe", "digit": "a b c d 1", hostile: "a yak", "same": "a cat"})
    done = run(
        "diff", "installed", nemo.folder, "--config", config, "--corpus", file, "--markdown=m"
    )

    # The file sets the threshold of numbers, so just the default of long_word takes effect.
    assert (done.status, flips(done.json)) == (1, {"long": ("old", "long_word")})
    assert done.json["changed"] == 1
    assert [each["id"] for each in done.json["steps"][0]["documents"]] == [hostile]
    assert [tuple(each.values()) for each in done.json["defaults"]] == [
        ("LongWordFilter", "max_word_length", "1000", "5"),
        ("NumbersFilter", "max_number_to_text_ratio", "0.15", "0.01"),
    ]
    assert (done.json["added_classes"], done.json["removed_classes"]) == (["Cutter"], ["Slicer"])
    ((old, new),) = (each["lines"] for each in done.json["stock_pipelines"])
    assert (old[0], new[0]) == ("-", "+")
    assert "min_words=60" in new
    markdown = Path("m").read_text()
    assert "| `long_word` | 1 | 0 | 1 |" in markdown
    assert all(line.startswith("    ") for line in markdown.split("\n") if "<b>" in line)
    assert "\x1b" not in markdown + done.out


def test_ties_random_draws_and_errors_change_nothing_between_equal_nemos(
    corpus, pipeline, lid_path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "set_hypothesis_home_dir", lambda _: None)
    monkeypatch.setattr("parity.pipeline.sharing._CHUNK_CHARACTERS", 1500)
    quality = {"model_path": str(lid_path), "label": "__label__de", "alpha": 1}
    config = pipeline(
        ("ScoreFilter", "MeanWordLengthFilter", {"min_mean_word_length": 1}),
        ("ScoreFilter", "RepeatingTopNGramsFilter", {"max_repeating_ngram_ratio": 1}),
        ("ScoreFilter", "FastTextQualityFilter", quality),
    )
    file = corpus(*({"text": f"a bb ccc dddd eeeee {n}"} for n in range(60)), blank="")
    args = ["diff", "1.2.0", "1.2.0", "--config", config, "--corpus", file, "--jobs", "2"]
    assert cli.main([*args, "--json", "d.json"]) == 0
    report = json.loads(Path("d.json").read_text())
    assert (report["documents"], report["changed"], report["flipped"]) == (61, 0, [])
    assert 0 < report["kept_by_old"] == report["kept_by_new"] < 60
    assert [crash["id"] for crash in report["crashes"]] == ["blank"]


def test_a_pipeline_that_one_side_cannot_load_or_run_exits_2(run, corpus, pipeline, nemo):
    file = corpus(a="a")
    config = pipeline(("ScoreFilter", "UrlsFilter", {"url_regex": "a"}))
    done = run("diff", "1.2.0", "1.2.0", "--config", config, "--corpus", file)
    assert (done.status, done.json) == (2, None)
    assert "NeMo 1.2.0 cannot load the step urls" in done.err
    assert "url_regex" in done.err

    nemo.change("string.py", "return len(regex_digit", "return absent + len(regex_digit")
    done = run("diff", "1.2.0", nemo.folder, "--config", pipeline(NUMBERS), "--corpus", file)
    assert done.status == 2
    assert "numbers raised on every document: NameError" in done.err

    nemo.change("string.py", "\nclass NumbersFilter", "\nimport absent\nclass NumbersFilter")
    done = run("diff", nemo.folder, nemo.folder, "--config", pipeline(NUMBERS), "--corpus", file)
    assert done.status == 2
    assert "No module named 'absent'. Install that library" in done.err


def test_a_changed_default_of_a_stage_flips_documents(run, corpus, pipeline, nemo):
    nemo.change("score_filter.py", "list[bool] = False", "list[bool] = True")
    options = "--config", pipeline(NUMBERS), "--corpus", corpus(words="a cat", digits="123")
    done = run("diff", "installed", nemo.folder, *options)
    assert flips(done.json) == {"words": ("old", "numbers"), "digits": ("new", "numbers")}


def test_a_filter_stage_that_changes_the_text_is_reported(run, corpus, pipeline, nemo):
    mask = "        bool_mask = scores.apply("
    nemo.change(
        "score_filter.py", mask, f"        df[text_field] = df[text_field].str.strip()\n{mask}"
    )
    options = "--config", pipeline(NUMBERS), "--corpus", corpus(padded="a cat ", same="a cat")
    done = run("diff", "installed", nemo.folder, *options)
    assert [each["id"] for each in done.json["steps"][0]["documents"]] == ["padded"]
    assert run("certify", "--nemo", nemo.folder, *options).status == 1
