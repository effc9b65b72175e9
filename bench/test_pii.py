"""PiiModifier on one core, beside datatrove's PIIFormatter and our own English keep mask.

    pytest bench/test_pii.py --corpus pages.jsonl.gz

datatrove is timed if it can be imported, and the default modifier if en_core_web_lg is installed.
NeMo 0.9's own class needs releases of Presidio and spaCy that cannot be installed beside ours.
"""

import pytest

from nemo_sklearn import FilterSelector, Modifier
from nemo_sklearn.modifiers import PiiModifier

FOUR = ["EMAIL_ADDRESS", "IP_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD"]
NINE = [*FOUR, "ADDRESS", "URL", "US_DRIVER_LICENSE", "US_PASSPORT", "US_SSN"]
# Each makes some finder start at nearly every position, or read on for as long as it can.
WORST = ["1 ", "1-", "1.", "0\n", "a.", "a@", "1:", "1 Elm ", "http://a/(", "a@b.org ", "東@"]


def cleaner(kinds):
    return Modifier([PiiModifier("en", kinds, "replace")], threads=1).fit([""]).transform


def datatrove():
    formatter = pytest.importorskip("datatrove.pipeline.formatters").PIIFormatter()
    return lambda texts: [formatter.format(text) for text in texts]


CONTENDERS = {
    "ours, e-mail, IP, phone and card": lambda: cleaner(FOUR),
    "ours, nine kinds": lambda: cleaner(NINE),
    "datatrove's e-mail and IP": datatrove,
    "the keep mask": lambda: FilterSelector("english", threads=1).fit().mask,
}


@pytest.mark.parametrize("contender", CONTENDERS)
def test_without_the_model(race, corpus, contender):
    run = CONTENDERS[contender]()
    race(
        "pii", contender, run, corpus.fresh, text=corpus.name, megabytes=corpus.megabytes, rounds=4
    )


def test_with_the_model(race, corpus):
    pytest.importorskip("en_core_web_lg")
    # New documents in each round, since spaCy caches words.
    text = "\n".join(corpus.fresh())
    size = min(100_000, len(text) // 3)
    parts = iter([[text[at : at + size]] for at in range(0, 3 * size, size)])
    run, megabytes = cleaner(None), len(text[: 3 * size].encode(errors="surrogatepass")) / 3e6
    race(
        "pii, twelve kinds",
        "ours",
        run,
        parts.__next__,
        text=corpus.name,
        megabytes=megabytes,
        rounds=3,
    )


@pytest.mark.parametrize("length", [30_000, 300_000])
@pytest.mark.parametrize("piece", WORST, ids=ascii)
def test_the_worst_text(race, piece, length):
    """The speed must be the same at both lengths."""
    texts = [piece * (length // len(piece))]
    job, megabytes = f"pii, {length:,} characters", len(texts[0].encode()) / 1e6
    race(job, "ours", cleaner(NINE), texts.copy, text=ascii(piece), megabytes=megabytes, rounds=2)
