"""Keeps conflicting runs out of a folder. A killed run leaves nothing to clear by hand.

A lock's name says which shard of which job holds it. A run takes its own lock first, and then looks
for a conflicting one that is held, so of two conflicting runs at least one sees the other.
"""

import errno
import hashlib
import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Final

from nemo_sklearn.corpus.failures import Unfinished, UsageError
from nemo_sklearn.corpus.state import STATE, Shard
from nemo_sklearn.corpus.storage import Local, Location

LEASE_SECONDS = 120.0
# Format 1 had one lock, `.lock`, or `.lock-lease` on a file system without locks.
_NAME: Final = re.compile(
    r"\.lock(-lease)?|(lock|lease)-(?P<index>\d+)-of-(?P<count>\d+)-(?P<job>\w+)(-(?P<turn>\d+))?"
)

# One call on each system. filelock has no shared lock, and its import would slow every start.
if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int, shared: bool) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


@contextmanager
def locked(folder: Location, shard: Shard, job: str) -> Iterator[Callable[[], None]]:
    """Hold one shard of the folder for the job with that digest, or raise `UsageError`.

    Yields a function that raises `Unfinished` if the hold has been lost.
    """
    state, label = folder / STATE, f"{shard}-{job}"
    with ExitStack() as stack:
        lease = None
        if not isinstance(state, Local) or not stack.enter_context(
            _file_lock(Path(state.absolute, f"lock-{label}"), folder)
        ):
            lease = stack.enter_context(_Lease(folder, label).held())
        own = lease.name if lease else f"lock-{label}"
        for name in state.children():
            if name == own or not (match := _NAME.fullmatch(name)):
                continue
            is_same_job = (match["count"], match["job"]) == (str(shard.count), job)
            if is_same_job and match["index"] != str(shard.index):
                continue
            if isinstance(state, Local) and "lease" not in name:
                if _is_locked(Path(state.absolute, name)):
                    raise _in_use(folder)
            else:
                _require_lapsed(folder, name, lease.holder if lease else None)
            (state / name).remove()
        yield lease.require_held if lease else lambda: None


@contextmanager
def _file_lock(path: Path, folder: Location) -> Iterator[bool]:
    """The system releases this when the process ends, in whatever way.

    Yields false where there are no locks, as on some NFS and Lustre mounts.
    """
    with path.open("ab") as file:
        try:
            _take(file.fileno(), shared=False)
            # The last holder deletes the file, perhaps after it was opened here.
            if not os.path.samestat(os.fstat(file.fileno()), path.stat()):
                raise _in_use(folder)
            is_held = True
        except (BlockingIOError, PermissionError, FileNotFoundError):
            raise _in_use(folder) from None
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            is_held = False
            path.unlink(missing_ok=True)
        try:
            yield is_held
        finally:
            with suppress(OSError):  # Windows cannot delete an open file
                path.unlink()


def _is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            _take(file.fileno(), shared=True)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


class _Lease:
    """Where there are no locks, other machines are kept out by a file that expires unless renewed.

    A lapsed lease is never overwritten. Its successor has the next number and is made by a
    conditional write, so only one of several runs can take over.
    """

    def __init__(self, folder: Location, label: str) -> None:
        from socket import gethostname
        from tempfile import gettempdir

        digest = hashlib.sha256(f"{folder.identity()} {label}".encode()).hexdigest()[:24]
        self.holder = [gethostname(), str(Path(gettempdir(), f"nemo-sklearn-{digest}.lock"))]
        """This machine, and a lock on it that shows whether the run is alive."""
        self.name = f"lease-{label}"
        self._folder = folder
        self._until = 0.0

    @contextmanager
    def held(self) -> Iterator["_Lease"]:
        with _file_lock(Path(self.holder[1]), self._folder):
            self._acquire()
            ended = threading.Event()
            renewer = threading.Thread(target=self._keep_renewing, args=[ended], daemon=True)
            renewer.start()
            try:
                yield self
            finally:
                ended.set()
                renewer.join()
                if time.time() < self._until:
                    with suppress(OSError):  # it lapses by itself
                        (self._folder / STATE / self.name).remove()

    def require_held(self) -> None:
        if time.time() > self._until:
            raise Unfinished(f"the lease on {self._folder} could not be renewed in time")

    def _acquire(self) -> None:
        names = (self._folder / STATE).children()
        earlier = [name for name in names if name.startswith(f"{self.name}-")]
        for name in earlier:
            _require_lapsed(self._folder, name, self.holder)
        self.name += f"-{max((int(name.rpartition('-')[2]) for name in earlier), default=0) + 1}"
        try:
            self._write(exclusive=True)
        except FileExistsError:
            raise _in_use(self._folder) from None

    def _keep_renewing(self, ended: threading.Event) -> None:
        # Once it has lapsed, another run may have taken over.
        while not ended.wait(LEASE_SECONDS / 6) and time.time() < self._until:
            with suppress(OSError):  # the next attempt is still in good time
                self._write(exclusive=False)

    def _write(self, exclusive: bool) -> None:
        until = time.time() + LEASE_SECONDS
        lease = json.dumps({"format_version": 1, "holder": self.holder, "until": until})
        (self._folder / STATE / self.name).put(lease.encode(), exclusive=exclusive)
        self._until = until


def _require_lapsed(folder: Location, name: str, own_holder: list[str] | None) -> None:
    from socket import gethostname

    (stored,) = (folder / STATE).read_each([name])
    try:
        lease = json.loads(stored)
    except ValueError:  # it is gone, or its run was killed while writing it
        return
    (host, lock), left = lease["holder"], lease["until"] - time.time()
    is_dead = host == gethostname() and (
        lease["holder"] == own_holder or not _is_locked(Path(lock))
    )
    if left > 0 and not is_dead:
        raise UsageError(
            f"{folder} is in use by a run on {host}. "
            f"If that run is dead, the folder is free in {left:.0f} s."
        )


def _in_use(folder: Location) -> UsageError:
    return UsageError(
        f"{folder} is in use by another run. Wait for it to end or, to share a job among several "
        "runs, give each the same options and its own --shard I/N."
    )
