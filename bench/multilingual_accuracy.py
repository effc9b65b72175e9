"""How much good and bad text each preset keeps, in each language.

    python bench/multilingual_accuracy.py quality_hplt.jsonl.gz languages.jsonl.gz

In the first file each record has a `text`, its `lang` and a `label`, which is 0 for unnatural text.
In the second each is one clean sentence, with its `lang`.
"""

import argparse

import pandas as pd
import regex

from nemo_sklearn import FilterSelector

PRESETS = ("english", "non_english", "multilingual")
# Most of HPLT's excerpts are two pieces of a page, with a row of dots between them, and stop in
# the middle of a sentence. The filters for ellipses and end marks take those cuts for faults.
CUT = regex.compile(r"\s\.{10}\s")
UNFINISHED = regex.compile(r"(?<=\p{Sentence_Terminal})\P{Sentence_Terminal}+$")


def read(path):
    return pd.read_json(path, lines=True, dtype=False)


def judged(frame):
    """`frame` with each preset's decisions."""
    masks = {name: FilterSelector(name, hash_seed=0).mask(frame["text"]) for name in PRESETS}
    return frame.assign(**masks)


def without_cuts(text):
    return UNFINISHED.sub("", CUT.sub(" ", text)) if CUT.search(text) else text


def print_excerpts(title, frame):
    frame = judged(frame)
    print(f"\n{title}, good / unnatural:\n")
    print(f"| language | excerpts | {' | '.join(f'`{name}`' for name in PRESETS)} |")
    print("|---|--:|" + "--:|" * len(PRESETS))
    for language, rows in frame.groupby("lang"):
        kinds = [rows[rows["label"] == label] for label in (1, 0)]
        cells = [" / ".join(str(len(kind)) for kind in kinds)]
        for name in PRESETS:
            shares = (f"{kind[name].mean():.0%}" if len(kind) else "–" for kind in kinds)
            cells.append(" / ".join(shares))
        print(f"| `{language}` | {' | '.join(cells)} |")


def print_sentences(frame):
    documents = frame.groupby(["lang", frame.groupby("lang").cumcount() // 10])["text"]
    for layout, separator in (("one sentence per line", "\n"), ("all on one line", " ")):
        kept = judged(documents.agg(separator.join).reset_index()).groupby("lang")
        print(f"\nTen sentences per document, {layout}:")
        for name in PRESETS[1:]:
            shares = kept[name].mean()
            print(
                f"  {name} keeps {shares.mean():.1%}, at least {shares.min():.0%} of each "
                f"language, and under 85% of: {', '.join(shares.index[shares < 0.85]) or 'none'}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("excerpts")
    parser.add_argument("sentences")
    arguments = parser.parse_args()
    excerpts = read(arguments.excerpts)
    print_excerpts("Without cuts", excerpts.assign(text=excerpts["text"].map(without_cuts)))
    print_excerpts("As published", excerpts)
    print_sentences(read(arguments.sentences))


if __name__ == "__main__":
    main()
