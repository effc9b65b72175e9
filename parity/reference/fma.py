"""Detect a build of fastText that fuses multiplications with additions (FMA).

The probe does not involve our own fastText code, so it cannot excuse a fault in that code.
"""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from parity.models import fasttext_file

# A compiler may fuse only the scalar remainder of a vectorised loop, so several lengths are tried.
_DIMENSIONS = (2, 3, 7, 10, 16, 19)


def fuses() -> bool:
    """Whether this process's fastText skips the float32 rounding of a product.

    With x = 1 + 2**-12, float32 rounds x * x to 1 + 2**-11. Each model subtracts that from x * x
    and scales the rest by 2**24. A label's logit is then 0 if the product was rounded, for a
    probability of 0.5, and 1 if it was not, for a probability of 0.73.
    """
    if not find_spec("fasttext"):
        return False
    import fasttext

    with TemporaryDirectory() as folder:
        file = Path(folder, "probe.bin")
        for dimensions in _DIMENSIONS:
            file.write_bytes(probe_model(dimensions))
            _, probabilities = fasttext.load_model(str(file)).predict([""])
            if probabilities[0][0] > 0.6:
                return True
    return False


def probe_model(dimensions: int) -> bytes:
    """A model of two labels whose only word is the end of the sentence."""
    x = 1 + 2**-12
    word, labels = np.zeros((1, dimensions)), np.zeros((2, dimensions))
    word[0, -2:] = 1, x
    labels[0, -2:] = -(1 + 2**-11) * 2**24, x * 2**24
    return fasttext_file([], ["a", "b"], word, labels)
