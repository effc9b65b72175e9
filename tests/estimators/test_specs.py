import pickle

import numpy as np
import pytest
from nemo_curator.stages.text.filters.heuristic import WordCountFilter

from nemo_sklearn import FilterSelector, QualityClassifier, filters


def test_a_classifier_on_nemos_own_filters_is_saved_without_them(corpus):
    classifier = QualityClassifier([WordCountFilter()]).fit(*corpus)
    saved = pickle.dumps(classifier)
    assert b"nemo_curator" not in saved
    np.testing.assert_array_equal(
        pickle.loads(saved).predict_proba(corpus[0]), classifier.predict_proba(corpus[0])
    )


@pytest.mark.parametrize("kind", [WordCountFilter, filters.WordCountFilter])
def test_a_lone_pair_is_one_named_step(kind):
    assert FilterSelector(("long", kind())).reasons(["short"]).tolist() == ["long"]
