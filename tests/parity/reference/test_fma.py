import sys

import fasttext
import numpy as np
import pytest

from parity.cases import select
from parity.certify import certify
from parity.examination import Effort
from parity.reference import fma

# Compiling fastText takes half a minute, so the fused arithmetic is done here: a float64 holds the
# product of two float32s exactly.
FUSED = """
import fasttext, numpy as np

def predict(self, texts):
    word, label = self.get_input_matrix()[0], self.get_output_matrix()[0]
    logit = np.float32(0)
    for a, b in zip(word.tolist(), label.tolist()):
        logit = np.float32(a * b + float(logit))
    return [["__label__a"]], [[1 / (1 + np.exp(-logit))]]

fasttext.FastText._FastText.predict = predict
"""


def test_plain_float32_gives_the_probe_an_even_chance(tmp_path):
    (file := tmp_path / "probe.bin").write_bytes(fma.probe_model(10))
    model = fasttext.load_model(str(file))
    assert np.sum(model.get_input_matrix()[0] * model.get_output_matrix()[0]) == 0
    assert model.predict([""])[1][0][0] == pytest.approx(0.5, abs=1e-4)
    assert not fma.fuses()


def test_with_a_fused_build_the_fasttext_cases_are_not_compared(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FUSED)
    cases, effort = select(["fasttext_lang_id"]), Effort(hash_seeds=1)
    (case,) = certify(cases, [str(tmp_path), *sys.path], effort, tmp_path).cases
    assert (case.status, case.mismatches) == ("not compared", 0)
    assert "fused multiply-add (FMA)" in case.not_compared[0]
