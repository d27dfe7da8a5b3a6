"""Reading users' files with clear errors, and writing files whole or not at all."""

import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from analytic_check import host, limits
from analytic_check.errors import InputError

_CHUNK = 1 << 22

# For the whole process, since a result can be many calls away from the `load` that it came from.
_protected: set[tuple[int, ...]] = set()


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        limits.at_most(Path(path).stat().st_size, limits.FILE_BYTES, f"{path}: the size of a file in bytes")
        with open(path, "rb") as file:
            # A pipe or a device has no size to check beforehand.
            content = b"".join(_chunks(file))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    limits.at_most(len(content), limits.FILE_BYTES, f"{path}: the size of a file in bytes")
    return content


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    for _ in range(limits.FILE_BYTES // _CHUNK + 1):
        if not (chunk := file.read(_CHUNK)):
            return
        yield chunk


def protect(path: str | os.PathLike[str]) -> None:
    """Never write over this input, by any name, for as long as it is unchanged."""
    with suppress(OSError, ValueError):  # its reader says what is wrong with it
        _protected.add(_identity(os.stat(path)))


def _identity(status: os.stat_result) -> tuple[int, ...]:
    # The size and the time tell it from a later file that is given the same inode.
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def are_same(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether two names lead to one file, which need not exist yet."""
    with suppress(OSError):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a bad destination before long work starts."""
    with _writing(path):
        with suppress(FileNotFoundError):
            status = Path(path).stat()
            if stat.S_ISDIR(status.st_mode):
                raise InputError("it is a folder")
            if not stat.S_ISREG(status.st_mode):
                raise InputError("it is not an ordinary file")
            if _identity(status) in _protected:
                raise InputError("it is an input, which would be lost; choose another name")
        target = Path(os.path.realpath(path))
        for folder in (Path(path).parent, target.parent):
            if not folder.is_dir():
                raise InputError(f"the folder {folder} does not exist")
        tempfile.TemporaryFile(dir=target.parent).close()


def write_whole(path: str | os.PathLike[str], content: bytes | str) -> None:
    """A file that is replaced keeps its mode."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    with _writing(path), host.uninterrupted():
        try:
            with draft.open("xb") as file:
                keep_mode(target, draft)
                file.write(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def keep_mode(old: Path, new: Path) -> None:
    if old.is_file():
        new.chmod(stat.S_IMODE(old.stat().st_mode))


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None
