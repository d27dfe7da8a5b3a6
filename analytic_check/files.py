"""Reading users' files with clear errors, and writing files whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from analytic_check import limits
from analytic_check.errors import InputError

_CHUNK = 1 << 22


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


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a bad destination before long work starts."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not an ordinary file")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def write_whole(path: str | os.PathLike[str], content: bytes | str) -> None:
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
