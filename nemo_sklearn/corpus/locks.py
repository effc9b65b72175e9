"""One run at a time in a folder. A run that was killed leaves nothing to clear by hand."""

import errno
import hashlib
import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from nemo_sklearn.corpus.failures import UsageError
from nemo_sklearn.corpus.sources import STATE
from nemo_sklearn.corpus.storage import Local, Location, Remote

LEASE_SECONDS: Final = 120

# One call on each system. To import a library for it would take a tenth of a small run's time.
if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(folder: Location) -> Iterator[None]:
    """Hold the folder, or raise `UsageError`."""
    lock = folder / STATE / ".lock"
    if isinstance(lock, Local):
        with _file_lock(Path(lock.absolute), folder) as is_held:
            if is_held:
                yield
                return
        lock = Location.parse(f"local://{lock.absolute}-lease")
    from tempfile import gettempdir

    assert isinstance(lock, Remote)
    name = hashlib.sha256(lock.identity().encode()).hexdigest()[:24]
    path = Path(gettempdir(), f"nemo-sklearn-{name}.lock")
    with _file_lock(path, folder), _lease(lock, path, folder):
        yield


@contextmanager
def _file_lock(path: Path, folder: Location) -> Iterator[bool]:
    """The system lets go of this when the process ends, in whatever way.

    Gives false where there are no locks, as on some NFS and Lustre mounts.
    """
    with path.open("ab") as file:
        try:
            _take(file.fileno())
        except (BlockingIOError, PermissionError):
            raise UsageError(f"{folder} is in use by another run. Wait for it to end.") from None
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
        else:
            yield True
            return
    yield False


@contextmanager
def _lease(lock: Remote, file_lock: Path, folder: Location) -> Iterator[None]:
    """Where there are no locks, other machines are kept out by a lease that is renewed."""
    from socket import gethostname

    holder = [gethostname(), str(file_lock)]

    def renew(mode: str) -> None:
        lease = {"format_version": 1, "holder": holder, "until": time.time() + LEASE_SECONDS}
        lock.system.pipe_file(lock.path, json.dumps(lease).encode(), mode=mode)

    def keep_renewing() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(OSError):  # the next attempt is in good time
                renew("overwrite")

    lock.make_parent()
    if is_there := lock.entry() is not None:
        _require_lapsed(lock, holder, folder)
    try:
        renew("overwrite" if is_there else "create")
    except FileExistsError:
        raise UsageError(f"{folder} is in use by another run. Wait for it to end.") from None
    ended = threading.Event()
    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        ended.set()
        renewer.join()
        lock.remove()


def _require_lapsed(lock: Remote, holder: list[str], folder: Location) -> None:
    lease = json.loads(lock.system.cat_file(lock.path))
    left = lease["until"] - time.time()
    # If the holder's file lock is the one that we hold now, that run is dead.
    if left > 0 and lease["holder"] != holder:
        raise UsageError(
            f"{folder} is in use by a run on {lease['holder'][0]}. "
            f"If that run is dead, the folder is free in {left:.0f} s."
        )
