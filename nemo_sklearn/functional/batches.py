"""The batches that functions take."""

from typing import Any

from nemo_sklearn._native import Texts
from nemo_sklearn.errors import InputError
from nemo_sklearn.text.containers import is_table, read_texts


def valid_texts(batch: Any, surrogates: bool = False) -> Texts:
    """A column's documents. All must be strings, without lone surrogates unless `surrogates`."""
    if is_table(batch):
        raise InputError("expected one column of documents, not a table")
    texts = read_texts(batch)
    texts.require_text(surrogates)
    return texts
