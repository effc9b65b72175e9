"""Precision and recall of `LanguageFilter`, with and without Lingua.

    python bench/language_accuracy.py languages.jsonl.gz lid.176.ftz

Each record has a `text` and its `lang`. Every language that the model knows is a target, and a
text that is kept is right if fastText named its language.
"""

import argparse

import pandas as pd

from nemo_sklearn.fasttext import Model
from nemo_sklearn.language import LanguageFilterConfig, filter_by_language

RULES = {
    "fastText from 0.9": {"use_lingua_fallback": False},
    "fastText from 0.9, Lingua from 0.5, `fast` (the default)": {"lingua_mode": "fast"},
    "fastText from 0.9, Lingua from 0.5, `full`": {"lingua_mode": "full"},
    "fastText from 0.5": {"use_lingua_fallback": False, "min_probability": 0.5},
}


def precision_and_recall(frame, kept, targets):
    kept = kept[kept["language"].isin(targets)]
    right = (kept["language"] == kept["lang"]).sum()
    return right / len(kept), right / frame["lang"].isin(targets).sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("model")
    arguments = parser.parse_args()
    frame = pd.read_json(arguments.corpus, lines=True, dtype=False)
    frame["lang"] = frame["lang"].replace("nb", "no")  # lid.176's code for Bokmål
    targets = sorted(set(frame["lang"]) & set(Model(arguments.model).languages))
    print(f"{len(frame):,} texts in {frame['lang'].nunique()} languages; {len(targets)} targets\n")
    print("| rule | precision | recall | precision, English | recall, English |")
    print("|---|--:|--:|--:|--:|")
    for name, rule in RULES.items():
        config = LanguageFilterConfig(target_language=targets, **rule)
        kept = filter_by_language(frame, config, arguments.model)
        shares = [*precision_and_recall(frame, kept, targets)]
        shares += precision_and_recall(frame, kept, ["en"])
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
