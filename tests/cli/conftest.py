from tests.corpus.conftest import command

__all__ = ["command"]
