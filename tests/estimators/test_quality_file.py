import hashlib
import json
import lzma
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.base import clone

from nemo_sklearn import QualityClassifier, load_model
from nemo_sklearn.filters import (
    DocumentFilter,
    RepeatingTopNGramsFilter,
    SubstringFilter,
    WordCountFilter,
)
from nemo_sklearn.modifiers import Slicer

RELEASED = Path(__file__).parent / "released"
"""Written by release 0.1.0, with its results for `TEXTS`. The labels are "bad" and "good"."""
TEXTS = [
    "The bus leaves at noon, if it comes.",
    "cheap pills click",
    "İstanbul McCoy2 á, Á\n茶 \ud83d 𝔸𝟙 ǅ ½" + " the ferry" * 70,
    "a" * 70000 + " leaves",
    "!",
    "",
    None,
]


def output(model, X):
    return getattr(model, "decision_function", model.predict)(X).tolist()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "quality.model"


@pytest.fixture
def content(classifier, path):
    classifier.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("name", ["classifier", "three_classes", "regressor"])
def test_a_loaded_model_gives_the_same_results_and_the_same_file(request, name, path):
    model = request.getfixturevalue(name)
    model.save(path)
    first, loaded = path.read_bytes(), load_model(path)
    assert (type(loaded), loaded.get_params()) == (type(model), model.get_params())
    assert output(loaded, TEXTS) == output(model, TEXTS)
    assert loaded.predict(TEXTS).tolist() == model.predict(TEXTS).tolist()
    assert loaded.explain(TEXTS[0]) == model.explain(TEXTS[0])
    loaded.save(str(path))
    assert path.read_bytes() == first
    assert list(path.parent.iterdir()) == [path]


def test_the_filters_the_column_and_the_order_of_ties_are_saved(corpus, unseen, path):
    filters = [Slicer(2), ("size", WordCountFilter()), RepeatingTopNGramsFilter(3)]
    filters.append(SubstringFilter(".", "suffix"))
    X, new = (pd.DataFrame({"id": 1, "body": texts}) for texts in (corpus[0], unseen[0]))
    model = QualityClassifier(filters, hash_seed="process").fit(X, corpus[1] == 1)
    model.save(path)
    loaded = load_model(path)
    assert output(loaded, new.assign(url="a.b")) == output(model, new)
    assert (loaded.classes_.dtype, loaded.feature_names_in_.tolist()) == (bool, ["id", "body"])
    assert output(clone(loaded).fit(X, corpus[1]), new) == output(model, new)


def test_the_file_holds_none_of_the_training_text(content):
    assert not any(word in content for word in (b"harbour", b"keeper", b"login"))


class Shouting(DocumentFilter):
    def score_document(self, text):
        return text.count("!")

    def keep_document(self, score):
        return True


def test_a_users_filter_is_refused_and_the_old_file_stays(corpus, path, content):
    model = QualityClassifier([Shouting()]).fit(*corpus)
    with pytest.raises(ValueError, match=r"the step shouting is not one of .* pickle"):
        model.save(path)
    assert path.read_bytes() == content


def test_a_missing_folder_is_reported_with_the_path_that_was_given(classifier, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"quality\.model"):
        classifier.save(tmp_path / "absent" / "quality.model")


def test_every_truncation_and_changed_byte_is_noticed(path, content):
    for place in [*range(40), *range(40, len(content), len(content) // 20), len(content) - 1]:
        flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for damaged in (content[:place], flipped, content + b"\n"):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"quality\.model .*damaged"):
                load_model(path)


def test_a_pickle_or_a_later_format_is_refused_with_the_way_out(classifier, path, content):
    path.write_bytes(pickle.dumps(classifier))
    with pytest.raises(ValueError, match=r"not a saved quality model.* joblib\.load"):
        load_model(path)
    path.write_bytes(content.replace(b"format 1\n", b"format 12\n"))
    with pytest.raises(ValueError, match=r"format 12, .* Upgrade nemo-sklearn"):
        load_model(path)


@pytest.mark.parametrize(
    "change",
    [
        {"model": "Pipeline"},
        {"buckets": 2**40},
        {"buckets": 0},
        {"buckets": 1024},
        {"ngram_blocks": [["characters", [10**9]]]},
        {"ngram_blocks": [["syllables", [1]]]},
        {"ngram_blocks": []},
        {"classes": [0, 1, 2]},
        {"classes": [1, 0]},
        {"intercept": float("nan")},
        {"score_weights": [1]},
        {"hash_key": [-1, 0]},
        {"steps": [{"name": "x", "operator": "os.system", "parameters": {}}]},
        {"steps": [{"name": "x", "operator": "TokenCountFilter", "parameters": {"a": {}}}]},
        {"options": None},
    ],
    ids=str,
)
def test_a_header_that_does_not_fit_the_data_is_refused(path, content, change):
    name, header, rest = content.split(b"\n", 2)
    edited = b"\n".join([name, json.dumps(json.loads(header) | change).encode(), rest[:-32]])
    path.write_bytes(edited + hashlib.sha256(edited).digest())
    with pytest.raises(ValueError, match="does not hold a model"):
        load_model(path)


@pytest.fixture(scope="module")
def released():
    saved = pickle.loads(lzma.decompress((RELEASED / "quality.pickle.xz").read_bytes()))
    return saved, json.loads((RELEASED / "quality.json").read_text())


def test_a_classifier_that_the_release_pickled_gives_the_same_results(released, path):
    saved, expected = released
    saved["classifier"].save(path)
    for model in (saved["classifier"], load_model(path)):
        # The last bit of a logarithm may differ from one processor to another.
        np.testing.assert_allclose(output(model, TEXTS), expected["logits"], rtol=1e-12)
        total = model.intercept_ + sum(value for _, value in model.explain(TEXTS[2]))
        assert total == pytest.approx(expected["logits"][2])


def test_a_filter_that_the_release_saved_still_keeps_the_last_class(released):
    saved, expected = released
    assert saved["filter"].score_document(TEXTS[0]) == pytest.approx(expected["probabilities"][0])
    archive = lzma.decompress((RELEASED / "quality.skops.xz").read_bytes())
    from_skops = skops.io.loads(archive, trusted=skops.io.get_untrusted_types(data=archive))
    for selector in (saved["selector"], from_skops):
        assert selector.reasons(TEXTS).tolist() == expected["reasons"]
    assert saved["bare"].reasons(TEXTS).tolist() == expected["bare_reasons"]
