from tests.corpus.conftest import command, small_chunks

__all__ = ["command", "small_chunks"]
