"""The texts of a corpus, in order, for work that writes no records."""

from collections.abc import Callable

from nemo_sklearn._native import Texts
from nemo_sklearn.corpus.failures import Damaged, Unfinished, Unreadable
from nemo_sklearn.corpus.formats import FieldSurvey, Progress, placing_errors
from nemo_sklearn.corpus.sources import Source
from nemo_sklearn.corpus.tally import Tally

_NULLS_AT_ONCE = 1 << 16


def scan_texts(
    source: Source, field: str, option: str, take: Callable[[Texts], object], advance: Progress
) -> Tally:
    """Give `take` the text of each valid record. The tally has only what could not be read."""
    tally, survey, held = Tally(), FieldSurvey(), 0
    try:
        try:
            for chunk in source.chunks(advance):
                batch = chunk.parse([field])
                tally.add(Tally.of_faults(batch))
                survey.add(FieldSurvey.of(batch, [field]))
                rows = [row for row in range(len(batch)) if row not in batch.faults]
                # Records with no text count only if the file turns out to have the field.
                if not survey.found:
                    held += len(rows)
                    continue
                while held:
                    take(Texts([None] * (count := min(held, _NULLS_AT_ONCE))))
                    held -= count
                texts = batch.texts(field)
                with placing_errors(batch, rows):
                    take(Texts([texts[row] for row in rows]) if batch.faults else texts)
        except Damaged as damage:
            tally.problem = str(damage)
        survey.check([field], option)
    except Unreadable as error:
        return Tally(problem=str(error))
    except Unfinished as error:
        raise Unfinished(f"{source.location}: {error}") from error
    return tally
