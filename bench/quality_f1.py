"""Five-fold F1 of the stock cascade, tuned thresholds and classifiers on a labelled corpus.

    python bench/quality_f1.py labelled.jsonl[.gz] [--splits 5] [--preset non_english]

Each record has a `text` and a `label`, which is 1 to keep. Each split is shuffled by its own seed.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline

from nemo_sklearn import FilterSelector, QualityClassifier, ScoreTransformer, tune_thresholds


def methods(preset):
    """For each name, a function from training data to a function that predicts."""
    boosting = make_pipeline(ScoreTransformer(), HistGradientBoostingClassifier(random_state=0))
    return {
        "stock": lambda X, y: FilterSelector(preset).fit(X).mask,
        "tune_thresholds": lambda X, y: tune_thresholds(FilterSelector(preset), X, y).mask,
        "boosting": lambda X, y: boosting.fit(X, y).predict,
        "QualityClassifier": lambda X, y: QualityClassifier().fit(X, y).predict,
    }


def five_fold(fit, X, y, seed):
    """The mean F1, and the median wall and CPU seconds of a fit."""
    scores, seconds = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        wall, cpu = time.perf_counter(), time.process_time()
        predict = fit(X[train], y[train])
        seconds.append((time.perf_counter() - wall, time.process_time() - cpu))
        scores.append(f1_score(y[test], predict(X[test])))
    return np.mean(scores), *np.median(seconds, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--preset", default="non_english")
    parser.add_argument("--only", nargs="+", choices=methods(None), default=methods(None))
    arguments = parser.parse_args()
    records = pd.read_json(arguments.corpus, lines=True)
    X, y = records["text"].to_numpy(object), records["label"].to_numpy()
    print("| method | mean F1 | worst split | best split | s a fit | CPU s a fit |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in arguments.only:
        fit = methods(arguments.preset)[name]
        f1, wall, cpu = np.transpose([five_fold(fit, X, y, s) for s in range(arguments.splits)])
        figures = f"{f1.mean():.3f} | {f1.min():.3f} | {f1.max():.3f}"
        print(f"| {name} | {figures} | {np.median(wall):.2f} | {np.median(cpu):.2f} |", flush=True)


if __name__ == "__main__":
    main()
