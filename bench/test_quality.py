"""QualityClassifier against scikit-learn's own linear classifier of hashed n-grams."""

import pytest
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from nemo_sklearn import QualityClassifier

MODELS = {
    "ours": QualityClassifier(threads=1),
    "HashingVectorizer": make_pipeline(
        HashingVectorizer(analyzer="char", ngram_range=(1, 4)), SGDClassifier(random_state=0)
    ),
}


@pytest.mark.parametrize("contender", MODELS)
def test_predict(race, corpus, contender):
    sample = corpus.fresh()[:100]
    # What the labels are has no bearing on the time that a prediction takes.
    model = MODELS[contender].fit(sample, [row % 2 for row in range(len(sample))])
    size = {"text": corpus.name, "megabytes": corpus.megabytes, "rounds": 3}
    race("quality classifier", contender, model.predict, corpus.fresh, **size)
