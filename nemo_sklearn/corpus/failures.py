"""What can go wrong with a job, by how much of it is lost."""


class UsageError(ValueError):
    """The job cannot start. Nothing has been written."""


class Unreadable(Exception):
    """One input gives no output. The others go on."""


class Damaged(Exception):
    """One input ends early. The records before the damage count."""


class Unfinished(Exception):
    """The job had to stop. Run again, it does what is left."""


def describe(error: BaseException) -> str:
    """The cause in a few words, without the path that an `OSError` repeats."""
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return str(cause).strip()
