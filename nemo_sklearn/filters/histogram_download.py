"""The download of NLLB's histograms."""

import gzip
import tarfile
import zlib
from pathlib import Path

from nemo_sklearn.text.download import fetched

URL = "https://dl.fbaipublicfiles.com/m2m_100/histograms.tar.gz"
MAX_UNPACKED_BYTES = 1 << 30


def download(folder: Path, languages: Path) -> None:
    """Download and create `folder` atomically, with the histograms in its subfolder `languages`."""
    # No checksum is known for the archive, so `_unpack` checks what it can without one.
    with fetched(URL, None, folder, "unpack it into") as archive:
        unpacked = archive.with_name("unpacked")
        try:
            _unpack(archive, unpacked)
            if not any((unpacked / languages).glob("*")):
                raise tarfile.ExtractError(f"it has nothing in {languages}")
        except (gzip.BadGzipFile, tarfile.TarError, EOFError, zlib.error) as error:
            raise OSError(f"{URL} is damaged or unsafe, and was not kept: {error}") from error
        try:
            unpacked.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another process was first
                raise


def _unpack(archive: Path, folder: Path) -> None:
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
        size = 0
        for member in members:
            if (size := size + tarfile.BLOCKSIZE + member.size) > MAX_UNPACKED_BYTES:
                raise tarfile.ExtractError(f"it holds more than {MAX_UNPACKED_BYTES:,} bytes")
            members.extract(member, folder, filter="data")
        # gzip's own checksum comes last, after the point at which tar stops reading.
        stream.seek(MAX_UNPACKED_BYTES)
