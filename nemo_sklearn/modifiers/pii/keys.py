"""The key of the action "hash": where it comes from, and how it is told from another."""

import hashlib
import os
from typing import Any, Final

from nemo_sklearn.text.secrets import HIDDEN, Secret

VARIABLE: Final = "NEMO_SKLEARN_HASH_KEY"


def hidden(hash_key: Any) -> Any:
    """`hash_key` as a parameter holds it. `None` and the empty key are no secrets."""
    if hash_key is None or isinstance(hash_key, Secret) or hash_key == "":
        return hash_key
    return Secret.of(hash_key)


def resolved(hash_key: Any) -> Any:
    """`hash_key` or, if there is none or a pickle has dropped it, the environment's, if any."""
    if (hash_key.value if isinstance(hash_key, Secret) else hash_key) is not None:
        return hash_key
    # An empty variable is more likely a script's mistake than a wish for unkeyed digests.
    return Secret.of(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else hash_key


def key_bytes(hash_key: Any) -> bytes:
    """The key to hash with. It is empty only if the user asked for unkeyed digests."""
    if (hash_key := resolved(hash_key)) == "":
        return b""
    key = hash_key.value if isinstance(hash_key, Secret) else hash_key
    if key is None and hash_key is not None:
        raise ValueError(
            "PiiModifier's hash_key is never saved, and this copy came from a pickle. Set "
            f"hash_key again, or set the environment variable {VARIABLE}."
        )
    if key is None:
        raise ValueError(
            'the action "hash" needs a secret key, since an unkeyed digest of a phone number can '
            f"be reversed in seconds. Set the environment variable {VARIABLE}, or pass hash_key. "
            'For NeMo\'s unkeyed digests, pass hash_key="".'
        )
    if key == HIDDEN:
        raise ValueError(
            f"hash_key is {HIDDEN!r}, which is how a key is shown. Give the key itself."
        )
    if isinstance(key, str):
        return key.encode(errors="surrogateescape")
    if not isinstance(key, bytes) or not key:
        raise ValueError(
            f"hash_key must be a string or non-empty bytes, not this {type(key).__name__}. "
            "In YAML and in --set, put it in quotes."
        )
    return key


def fingerprint(key: bytes) -> str:
    """A digest that tells keys apart, but is slow to compute and too short to prove a guess."""
    salt = b"nemo-sklearn hash key"
    return hashlib.scrypt(key, salt=salt, n=2**14, r=8, p=2, dklen=4).hex()
