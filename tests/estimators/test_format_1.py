"""Estimators that release 0.1.0 saved give the results that it gave."""

import json
import pickle
from pathlib import Path

import pytest
import skops.io
from sklearn.base import clone

from tests.estimators.format_1.write import results

FOLDER = Path(__file__).parent / "format_1"
EXPECTED = json.loads((FOLDER / "results.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_pickle_opens_whole(name):
    estimator = pickle.loads((FOLDER / "estimators.pickle").read_bytes())[name]
    assert results(estimator) == results(pickle.loads(pickle.dumps(estimator))) == EXPECTED[name]
    assert clone(estimator).get_params(deep=False).keys() == estimator.get_params(deep=False).keys()


def test_a_skops_file_opens_whole():
    trusted = skops.io.get_untrusted_types(file=FOLDER / "list.skops")
    assert results(skops.io.load(FOLDER / "list.skops", trusted=trusted)) == EXPECTED["list"]
