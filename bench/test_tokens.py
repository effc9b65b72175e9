"""Token counts on one core, in CPU time. Each contender starts with empty caches."""

import time

import numpy as np
import pytest

from bench.twins import nemo_twin
from nemo_sklearn import FilterSelector, ScoreTransformer
from nemo_sklearn.filters import TokenCountFilter
from nemo_sklearn.text import token_counts
from parity.cases.tokens import REAL_TOKENIZERS


@pytest.mark.parametrize("name", ["gpt2", "bert", "xlm-r"])
def test_count(report, corpus, name, monkeypatch):
    def timed(contender, run):
        texts, start = corpus.fresh(), time.process_time()
        result = run(texts)
        speed = corpus.megabytes / (time.process_time() - start)
        report(f"tokens, {name}", corpus.name, contender, speed)
        return np.ravel(result)

    def step():
        return TokenCountFilter(hf_model_name=REAL_TOKENIZERS[name], min_tokens=128)

    counts = timed("ours", ScoreTransformer([step()], threads=1).fit().transform)
    kept = timed("ours, at least 128", FilterSelector([step()], threads=1).fit().mask)
    assert np.array_equal(kept, counts >= 128)

    theirs = nemo_twin(step())
    theirs.load_tokenizer()
    assert np.array_equal(counts, timed("NeMo", lambda X: list(map(theirs.score_document, X))))

    # Without the cache of words, each document goes to the crate whole.
    monkeypatch.setattr(token_counts, "_is_additive", lambda *_: False)
    alone = timed("the crate", ScoreTransformer([step()], threads=1).fit().transform)
    assert np.array_equal(counts, alone)
