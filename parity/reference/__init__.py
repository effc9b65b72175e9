"""All access to NeMo. It runs in child processes, each under a hash seed of its own."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self, TypeAlias, TypeVar

from parity.outcomes import CannotCompare

Seed: TypeAlias = int | Literal["random"]

_Reply = TypeVar("_Reply")


class Reference:
    """A process that imports NeMo from `path`, under ``PYTHONHASHSEED=seed``."""

    def __init__(self, seed: Seed, path: Sequence[str]) -> None:
        self.seed = seed
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from parity.reference.child import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={
                **os.environ,
                "PYTHONHASHSEED": str(seed),
                "PYTHONPATH": os.pathsep.join(entry or "." for entry in path),
                "NO_VCS_VERSION": "1",  # or NeMo asks git for its version
                "OPENBLAS_NUM_THREADS": "1",
            },
        )

    def call(self, function: Callable[..., _Reply], *args: Any) -> _Reply:
        """Run a module-level function in NeMo's process."""
        return self.start(function, *args)()

    def start(self, function: Callable[..., _Reply], *args: Any) -> Callable[[], _Reply]:
        """Start a `call`, and return a function that waits for it. One may run at a time."""
        assert self._process.stdin
        with suppress(BrokenPipeError):  # reported when no reply comes
            pickle.dump((function, args), self._process.stdin)
            self._process.stdin.flush()
        return self._reply

    def _reply(self) -> Any:
        assert self._process.stdout
        try:
            reply = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            self._log.seek(0)
            last = self._log.read().decode(errors="replace").splitlines()[-12:]
            ending = f"signal {-status}" if status < 0 else f"status {status}"
            raise CannotCompare(
                "\n".join([f"NeMo's process ended with {ending}.", *last])
            ) from None
        if isinstance(reply, CannotCompare):
            raise reply
        return reply

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._log, self._process:
            pass
