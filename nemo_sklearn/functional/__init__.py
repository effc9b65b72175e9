"""NeMo's scores and modifiers as plain functions.

Each takes one `str`, or a batch: a list, tuple, NumPy array, pandas or Polars series or Arrow
array. It gives what NeMo gives in this process, and raises what NeMo raises; in a batch that is
for the first such document, with its row.

Input that is not valid text raises `InputError` (a null or a non-string), `UnicodeEncodeError` (a
lone surrogate) or `UnicodeDecodeError` (invalid UTF-8 in Arrow). ``threads=None`` uses every core.
"""

from nemo_sklearn.functional.edits import *  # noqa: F403
from nemo_sklearn.functional.models import *  # noqa: F403
from nemo_sklearn.functional.scores import *  # noqa: F403
