"""What parity needs to know about one filter or modifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from hypothesis.strategies import SearchStrategy

from parity.outcomes import Params, Subject
from parity.sweeps import Sweep


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    """The name of the class."""
    atoms: Sequence[str]
    """A few strings, all of whose short sequences are tried."""
    pieces: Sequence[str] = ()
    """Other strings that affect the result. Those in the NeMo under test are added to them."""
    sweeps: Sequence[Sweep] = ()
    settings: Sequence[Params] | Callable[[Path], Sequence[Params]] = ({},)
    """Parameters to try, or a function that writes their models and returns them.

    The first set is tried on every kind of document.
    """
    drawn: Mapping[str, SearchStrategy[Any]] = field(default_factory=dict)
    """Parameters for Hypothesis to vary, on top of the first settings."""
    thresholds: Sequence[str] | None = None
    """The parameters that bound the score, if not all those that start with min or max."""
    documents: Callable[[Random], list[str]] | None = None
    """Makes documents that cannot be built from pieces."""
    function_name: str | None = ""
    """The function, if its name is not the case's, or `None` if there is none."""
    part: str = ""
    """Tells apart the cases of one name: a language with its own word splitter, or a model."""
    needs: Sequence[str] = ()
    """Optional modules that our side, or the making of a model, imports."""
    seeded: bool = False
    """Whether results depend on the hash seed."""
    slow: bool = False
    """Whether a slow library does the work, so that fewer documents are tried."""
    suits: Callable[[str], Any] | None = None
    """Picks the documents of a corpus that are worth a slow library's time."""
    whole_corpus: bool = False
    """Compare every suitable document, although the case is slow."""
    library: str = ""
    """For a class that NeMo lacks: the library that `parity.reference.libraries` asks instead."""
    subject: Subject | None = None
    """For a step of a user's pipeline: its class and parameters, which replace `settings`."""
    unexcused: Sequence[str] = ()
    """The names of known divergences that count as mismatches in this case."""

    @property
    def function(self) -> str | None:
        return None if self.function_name is None else self.function_name or self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.part})" if self.part else self.name
