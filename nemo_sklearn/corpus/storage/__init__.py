"""Files and folders on this machine, in a remote store or on the web, behind one interface."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final

from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.corpus.storage.base import Draft, Entry, Location
from nemo_sklearn.corpus.storage.local import Local
from nemo_sklearn.corpus.storage.stdout import StandardOutput

__all__ = ["STANDARD_STREAM", "Draft", "Entry", "Local", "Location", "StandardOutput", "locate"]

STANDARD_STREAM: Final = "-"
"""As an input, standard input. As the output, standard output."""


def locate(path: str | os.PathLike[str], options: Mapping[str, Any] | None = None) -> Location:
    """A local path, or a URL with the `options` of its fsspec file system."""
    if not (text := os.fspath(path)):
        raise UsageError("a path is empty")
    if text == STANDARD_STREAM:
        return Local(text, "")
    if "://" not in text or text.startswith("file://"):
        local = Path(text.removeprefix("file://"))
        return Local(str(local), str(local.expanduser().absolute()))
    if text.lower().startswith(("http://", "https://")):
        from nemo_sklearn.corpus.storage.web import Web

        return Web.parse(text, options or {})
    from nemo_sklearn.corpus.storage.remote import Remote

    return Remote.parse(text, options or {})
