"""The order of a Python set, which breaks NeMo's top-n-gram ties.

That order follows from the key of CPython's string hash. A `HashKey` is such a key, or `None` for
an interpreter whose sets the native code cannot reproduce, where real sets are built instead.
"""

import ctypes
import operator
import os
import struct
from functools import cache
from typing import Literal, TypeAlias

from nemo_sklearn._native import SetOrder

HashSeed: TypeAlias = int | Literal["process"] | None
HashKey: TypeAlias = tuple[int, int] | None

_MAX_SEED = 2**32 - 1


def settle_seed(seed: HashSeed) -> int | Literal["process"]:
    """Check `seed`. `None` becomes a numeric ``PYTHONHASHSEED`` if that is set, else 0."""
    if seed is None:
        variable = os.environ.get("PYTHONHASHSEED", "").strip().removeprefix("+")
        seed = int(variable) if variable.isdecimal() else 0
    if seed == "process":
        return "process"
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed <= _MAX_SEED:
        raise ValueError(
            f'hash_seed must be an integer from 0 to {_MAX_SEED}, "process" or None, not {seed!r}'
        )
    return operator.index(seed)


def hash_key(seed: HashSeed) -> HashKey:
    """The key that CPython has under ``PYTHONHASHSEED=seed``, or this process's own."""
    state = settle_seed(seed)
    if state == "process":
        return process_key()
    if state == 0:
        return 0, 0
    secret = bytearray()
    while len(secret) < 16:  # CPython's lcg_urandom
        state = (state * 214013 + 2531011) % 2**32
        secret.append(state >> 16 & 0xFF)
    return struct.unpack("<2Q", secret)


@cache
def process_key() -> HashKey:
    """This process's key, if the native code gives the interpreter's own set order with it."""
    try:
        first, second = (ctypes.c_uint64 * 2).in_dll(ctypes.pythonapi, "_Py_HashSecret")
    except (AttributeError, ValueError):
        return None
    # Every width of string, lengths across SipHash's blocks, and enough to resize a set four times.
    words = [f"{'aé茶🍵'[i % 4] * (i % 19)}{i}" for i in range(400)]
    native = SetOrder(first, second)
    agrees = all(native.of_ngrams(words, n) == _real_order(words, n) for n in (1, 3))
    return (first, second) if agrees else None


def set_order(key: HashKey) -> SetOrder:
    """`key` in the form that the native code takes."""
    return SetOrder.calling(_real_order) if key is None else SetOrder(*key)


def _real_order(words: list[str], n: int) -> list[int]:
    """The first position of each distinct n-gram, in the order in which a set of them iterates."""
    first: dict[tuple[str, ...], int] = {}
    for start in range(len(words) - n + 1):
        first.setdefault(tuple(words[start : start + n]), start)
    # A set made straight from a dict would be sized in advance, and so laid out differently.
    return [first[ngram] for ngram in set(iter(first))]
