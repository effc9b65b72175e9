"""Each heuristic filter alone, on a list and on one short string a call."""

import json
import re

import pytest

from bench.twins import nemo_twin
from nemo_sklearn import functional
from nemo_sklearn.filters import PornographicUrlsFilter, SubstringFilter
from nemo_sklearn.presets import english

FILTERS = {
    each.name: each
    for each in [*english(), PornographicUrlsFilter(), SubstringFilter("read on", "any")]
    if not re.search(r"_([346789]|10)grams", each.name)
}
FUNCTION_PARAMS = ("n", "substring", "position")


def function_of(ours):
    params = {key: value for key, value in ours.get_params().items() if key in FUNCTION_PARAMS}
    return getattr(functional, re.sub(r"\d+grams", "ngrams", ours.name)), params


def looped(function):
    return lambda texts: [function(text) for text in texts]


def scorable(corpus):
    return [text for text in corpus.fresh() if text.strip()]


@pytest.mark.parametrize("contender", ["ours", "NeMo"])
@pytest.mark.parametrize("name", FILTERS)
def test_on_a_list(race, corpus, name, contender):
    function, params = function_of(FILTERS[name])
    run = {
        "ours": lambda texts: function(texts, **params, threads=1),
        "NeMo": looped(nemo_twin(FILTERS[name]).score_document),
    }[contender]
    race(
        name,
        contender,
        run,
        lambda: scorable(corpus),
        text=corpus.name,
        megabytes=corpus.megabytes,
        rounds=5,
    )


@pytest.mark.parametrize("contender", ["ours, function", "ours, score_document", "NeMo"])
@pytest.mark.parametrize("name", FILTERS)
def test_on_one_short_string(race, corpus, name, contender):
    function, params = function_of(FILTERS[name])
    run = {
        "ours, function": looped((lambda text: function(text, **params)) if params else function),
        "ours, score_document": looped(FILTERS[name].score_document),
        "NeMo": looped(nemo_twin(FILTERS[name]).score_document),
    }[contender]
    texts = [text.strip()[:200] for text in scorable(corpus)]
    race(
        name,
        contender,
        run,
        lambda: json.loads(json.dumps(texts)),
        text=f"{corpus.name}, 200 characters a call",
        megabytes=sum(len(text.encode()) for text in texts) / 1e6,
        rounds=15,
    )
