"""Putting a site on disk, whole or not at all, without harm to any file that is not ours.

A site lists its files with their hashes. Only a file that is listed, and unchanged, is ever replaced or removed.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from analytic_check import files
from analytic_check.errors import InputError

MANIFEST = ".analytic-check-site.json"


def check_destination(folder: str | os.PathLike[str]) -> None:
    """Refuse a bad destination before long work starts."""
    if not os.fspath(folder):
        raise InputError("the site needs the name of a folder")
    try:
        _our_files(Path(folder))
    except (OSError, ValueError) as error:
        raise _cannot_write(folder, error) from None


def write_folder(folder: str | os.PathLike[str], content: Mapping[str, bytes]) -> None:
    """Write the files, which are named by relative paths, in place of any earlier site."""
    target = Path(folder)
    listing = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(content.items())}
    content = {**content, MANIFEST: json.dumps({"files": listing}, indent=1).encode()}
    try:
        old = _our_files(target)
        _require_free(target, content, old)
        with ExitStack() as undo:
            _make_folders(target.parent, undo)
            exists = target.is_dir()
            draft = (target if exists else target.parent) / f".{secrets.token_hex(8)}.part"
            undo.callback(shutil.rmtree, draft, ignore_errors=True)
            for name, data in content.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(data)
            if exists:
                _exchange(target, old, draft, content, undo)
            else:
                draft.rename(target)
            undo.pop_all()
        shutil.rmtree(draft, ignore_errors=True)
    except (OSError, ValueError) as error:
        raise _cannot_write(folder, error) from None


def _our_files(folder: Path) -> set[str]:
    """What an earlier run left in the folder."""
    if not os.path.lexists(folder):
        return set()
    if not folder.is_dir():
        raise InputError("it is not a folder")
    if not any(folder.iterdir()):
        return set()
    present = {name: digest for name, digest in _listing(folder).items() if os.path.lexists(folder / name)}
    for name, digest in present.items():
        path = folder / name
        if not (_is_direct(folder, name) and path.is_file() and _digest(path) == digest):
            raise InputError(f"{name} has been changed since it was written; move it away, or choose another folder")
    return {*present, MANIFEST}


def _listing(folder: Path) -> dict[str, str]:
    try:
        if (folder / MANIFEST).is_file():
            return dict(json.loads(files.read_bytes(folder / MANIFEST))["files"].items())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"its list of files, {MANIFEST}, is damaged; choose another folder") from None
    raise InputError("it is not empty, and analytic-check report did not write it; choose another folder")


def _digest(path: Path) -> str:
    return hashlib.sha256(files.read_bytes(path)).hexdigest()


def _is_direct(folder: Path, name: str) -> bool:
    """Whether the name stays in the folder, with no link on its way."""
    return not os.path.isabs(name) and Path(os.path.realpath(folder / name)) == folder.resolve() / name


def _require_free(folder: Path, names: Iterable[str], ours: Collection[str]) -> None:
    for name in names:
        path = folder / name
        if name not in ours and (os.path.lexists(path) or path.parent.is_file() or not _is_direct(folder, name)):
            raise InputError(f"a file or link of yours is in the way of {name}; move it away, or choose another folder")


def _exchange(folder: Path, old: Iterable[str], draft: Path, new: Iterable[str], undo: ExitStack) -> None:
    """File by file, since the folder may hold the user's own files, or be where their shell is."""
    moves = [(folder / name, draft / f".old-{index}") for index, name in enumerate(old)]
    for source, destination in moves + [(draft / name, folder / name) for name in new]:
        _make_folders(destination.parent, undo)
        source.rename(destination)
        undo.callback(destination.rename, source)


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for path in reversed([folder, *folder.parents]):
        if not path.is_dir():
            path.mkdir()
            undo.callback(path.rmdir)


def _cannot_write(folder: str | os.PathLike[str], error: Exception) -> InputError:
    return InputError(f"cannot write the site to {folder}: {getattr(error, 'strerror', None) or error}")
