"""Writes the files of this folder. Run it here, with release 0.1.0 installed."""

import json
import pickle
from importlib.resources import files
from pathlib import Path

TEXTS = [
    json.loads(line)["text"]
    for line in (files("nemo_sklearn") / "sample.jsonl").read_bytes().splitlines()
] + ["**schÃ¶n** http://a.b/c one two", "a b extraordinarily long", None]
METHODS = ("transform", "reasons", "get_feature_names_out", "predict", "decision_function")


def results(estimator):
    answers = {}
    for method in filter(lambda name: hasattr(estimator, name), METHODS):
        answer = getattr(estimator, method)(*[TEXTS][: method != "get_feature_names_out"])
        answers[method] = repr(answer.tolist() if hasattr(answer, "tolist") else answer)
    return answers


if __name__ == "__main__":
    import skops.io
    from sklearn.dummy import DummyClassifier

    import nemo_sklearn as ns
    from nemo_sklearn import filters as f
    from nemo_sklearn import modifiers as m

    assert ns.__version__ == "0.1.0"
    steps = [
        m.UnicodeReformatter(),
        m.UrlRemover(),
        ("length", f.WordCountFilter(4)),
        ns.Step(f.SubstringFilter("the", "any"), invert=True),
    ]
    ns.FilterSelector(steps).to_yaml("gone.yaml")
    labels = [len(text or "") < 200 for text in TEXTS]
    estimators = {
        "preset": ns.ScoreTransformer("english", hash_seed=7).fit(),
        "unfitted": ns.FilterSelector("non_english").set_params(word_count__min_words=3),
        "list": ns.FilterSelector(steps).fit(TEXTS),
        "file": ns.FilterSelector("gone.yaml").fit(),
        "modifier": ns.Modifier([m.MarkdownRemover(), m.Slicer(right=30)]).fit(),
        "filtered": ns.FilteredEstimator(ns.FilterSelector(), DummyClassifier()).fit(TEXTS, labels),
    }
    Path("gone.yaml").unlink()
    Path("estimators.pickle").write_bytes(pickle.dumps(estimators))
    skops.io.dump(estimators["list"], "list.skops", compression=8)
    expected = {name: results(estimator) for name, estimator in estimators.items()}
    Path("results.json").write_text(json.dumps(expected, indent=1) + "\n")
