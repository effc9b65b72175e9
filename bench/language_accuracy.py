"""Precision and recall of `filter_by_language`, with and without Lingua.

    python bench/language_accuracy.py languages.jsonl.gz lid.176.ftz

Each record has a `text` and its `lang`. Every language that the model knows is the target in turn.
"""

import argparse

import pandas as pd

from nemo_sklearn.fasttext import Model
from nemo_sklearn.language import LanguageFilterConfig, filter_by_language

RULES = {
    "fastText from 0.9": {"use_lingua_fallback": False},
    "fastText from 0.9, Lingua from 0.5 (the default)": {},
    "fastText from 0.5": {"use_lingua_fallback": False, "min_probability": 0.5},
}


def counts(frame, model_path, targets, rule):
    """For each target: the texts that are kept, that are in it, and that are both."""
    rows = {}
    for target in targets:
        config = LanguageFilterConfig(target_language=target, **rule)
        kept = filter_by_language(frame, config, model_path)["lang"]
        rows[target] = len(kept), (frame["lang"] == target).sum(), (kept == target).sum()
    return pd.DataFrame.from_dict(rows, orient="index", columns=["kept", "wanted", "right"])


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
        table = counts(frame, arguments.model, targets, rule)
        totals = table.sum(), table.loc["en"]
        shares = (f"{each['right'] / each[of]:.1%}" for each in totals for of in ("kept", "wanted"))
        print(f"| {name} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
