"""Reading users' files as text, and replacing output files whole."""

from __future__ import annotations

import gzip
import os
import shutil
import tempfile
import zlib
from pathlib import Path

from symbn import limits
from symbn.errors import SymbnError, located


def read_bytes(path: str | os.PathLike[str], limit: limits.Limit = limits.FILE_BYTES) -> bytes:
    """A file's content, unpacked if it is gzipped. The limit holds for the unpacked size."""
    with located(os.fspath(path)):
        try:
            with open(path, "rb") as file:
                stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
                data = stream.read(limit.value + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise SymbnError(f"the gzip data is truncated or damaged ({error})") from None
        except OSError as error:
            raise SymbnError(f"cannot read the file: {error.strerror}") from None
        if len(data) > limit.value:
            limit.refuse("the file is too large")
        return data


def read_text(path: str | os.PathLike[str], limit: limits.Limit = limits.FILE_BYTES) -> str:
    from charset_normalizer import from_bytes

    # Left to guess among all encodings, detectors misread short files.
    match = from_bytes(read_bytes(path, limit), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise SymbnError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8", os.fspath(path))
    return str(match)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file whole or not at all."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a device or a pipe must not be replaced by a file
            return
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symbn-") as scratch:
            draft = Path(scratch, "draft")
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise SymbnError(f"cannot write the file: {error.strerror}", os.fspath(path)) from None
