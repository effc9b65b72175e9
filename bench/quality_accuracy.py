"""Five-fold accuracy and CPU time of a quality model and of its baselines, on the same folds.

    python bench/quality_accuracy.py labelled.jsonl[.gz] [--splits 1]
    python bench/quality_accuracy.py graded.csv --label int_score

Labels of 0 and 1 are scored by AUC and F1. Any others are grades, scored by Spearman's correlation.
Each measure is taken over all the held-out predictions of one shuffle.
"""

import argparse
import tempfile
import time
from pathlib import Path

import fasttext
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

from nemo_sklearn import QualityClassifier, QualityRegressor


def output_of(model, X):
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


def ours(texts, y, model):
    return lambda train, test: output_of(model.fit(texts[train], y[train]), texts[test])


def on_tf_idf(texts, y, model):
    """As `TfidfVectorizer` fitted on each training fold, but the n-grams are counted only once."""
    counts = CountVectorizer(analyzer="char", ngram_range=(1, 4)).fit_transform(texts)

    def run(train, test):
        known = counts[:, np.flatnonzero(counts[train].getnnz(axis=0))]
        X = TfidfTransformer(sublinear_tf=True).fit(known[train]).transform(known)
        return output_of(model.fit(X[train], y[train]), X[test])

    return run


def with_fasttext(texts, y, options):
    lines = np.array([" ".join(text.split()) for text in texts], dtype=object)

    def run(train, test):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "train.txt"
            shuffled = np.random.default_rng(0).permutation(train)
            path.write_text("".join(f"__label__{y[i]} {lines[i]}\n" for i in shuffled), "utf-8")
            model = fasttext.train_supervised(str(path), thread=1, verbose=0, **options)
        labels, probabilities = model.predict(lines[test].tolist(), k=2)
        return [p[own.index("__label__1")] for own, p in zip(labels, probabilities, strict=True)]

    return run


CLASSIFIERS = {
    "QualityClassifier": (ours, QualityClassifier(threads=1)),
    "tf-idf": (on_tf_idf, LogisticRegression(C=30)),
    # With its default of 5 epochs at a rate of 0.1, fastText learns little from so few documents.
    "fastText": (with_fasttext, {"wordNgrams": 2, "epoch": 25, "lr": 1.0, "dim": 16}),
}
REGRESSORS = {
    "QualityRegressor": (ours, QualityRegressor(threads=1)),
    "tf-idf": (on_tf_idf, Ridge()),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--label", default="label")
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--keep-copies", action="store_true", help="do not drop repeated texts")
    parser.add_argument("--only", nargs="+", choices=CLASSIFIERS | REGRESSORS)
    arguments = parser.parse_args()
    path = arguments.corpus
    records = pd.read_csv(path) if path.endswith(".csv") else pd.read_json(path, lines=True)
    records = records if arguments.keep_copies else records.drop_duplicates("text")
    texts, y = records["text"].to_numpy(object), records[arguments.label].to_numpy()
    if set(y) == {0, 1}:
        methods, folds = CLASSIFIERS, StratifiedKFold
        measures = {"AUC": roc_auc_score, "F1": lambda y, p: f1_score(y, p > 0.5)}
    else:
        methods, folds = REGRESSORS, KFold
        measures = {"Spearman": lambda y, p: spearmanr(y, p).statistic}

    print(f"{len(y):,} documents. The mean of the shuffles, then each of them.")
    for name in arguments.only or methods:
        start = time.process_time()
        prepare, model = methods[name]
        run = prepare(texts, y, model)
        predicted = np.zeros((arguments.splits, len(y)))
        for seed, row in enumerate(predicted):
            for train, test in folds(5, shuffle=True, random_state=seed).split(texts, y):
                row[test] = run(train, test)
        seconds = (time.process_time() - start) / (5 * arguments.splits)
        values = {key: np.array([f(y, row) for row in predicted]) for key, f in measures.items()}
        figures = ", ".join(f"{key} {v.mean():.4f} {v.round(4)}" for key, v in values.items())
        print(f"{name}: {figures}, {seconds:.1f} CPU seconds per fold", flush=True)


if __name__ == "__main__":
    main()
