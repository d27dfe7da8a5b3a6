"""Putting a site or an export on disk, whole or not at all, without harm to any file that is not ours.

The folder lists its files with their hashes. Only a file that is listed, and unchanged, is ever replaced or removed.
A run that is killed outright leaves its draft behind, with both lists, from which the next run carries on.
"""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from analytic_check import files, host
from analytic_check.errors import InputError

_COMMANDS = {"site": "report", "export": "export"}


def manifest_of(what: str) -> str:
    return f".analytic-check-{what}.json"


def check_destination(folder: str | os.PathLike[str], what: str = "site") -> None:
    """Refuse a bad destination before long work starts."""
    if not os.fspath(folder):
        raise InputError(f"the {what} needs the name of a folder")
    try:
        _our_files(Path(folder), what)
        nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except (OSError, ValueError) as error:
        raise _cannot_write(folder, what, error) from None


def write_folder(folder: str | os.PathLike[str], content: Mapping[str, bytes], what: str = "site") -> None:
    """Write the files, which are named by relative paths, in place of any earlier ones of this kind."""
    target = Path(folder)
    listing = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(content.items())}
    content = {**content, manifest_of(what): json.dumps({"files": listing}, indent=1).encode()}
    try:
        old = _our_files(target, what)
        _require_free(target, content, old)
        with host.uninterrupted(), ExitStack() as undo:
            _make_folders(target.parent, undo)
            exists = target.is_dir()
            draft = (target if exists else target.parent) / f".{secrets.token_hex(8)}.part"
            undo.callback(shutil.rmtree, draft, ignore_errors=True)
            for name, data in content.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(data)
                files.keep_mode(target / name, draft / name)
            if exists:
                _exchange(target, old, draft, content, undo)
            else:
                draft.rename(target)
            undo.pop_all()
            for leftover in _drafts(target):
                shutil.rmtree(leftover, ignore_errors=True)
    except (OSError, ValueError) as error:
        raise _cannot_write(folder, what, error) from None


def _our_files(folder: Path, what: str) -> set[str]:
    """What an earlier run left in the folder."""
    if not os.path.lexists(folder):
        return set()
    if not folder.is_dir():
        raise InputError("it is not a folder")
    drafts, listed, own = _drafts(folder), set(), manifest_of(what)
    for manifest in (draft / name for draft in drafts for name in (own, f".old{own}")):
        with suppress(InputError):
            listed |= _listing(manifest)
    if has_manifest := (folder / own).is_file():
        listed |= _listing(folder / own)
    elif not listed and set(folder.iterdir()) - set(drafts):
        raise InputError(
            f"it is not empty, and analytic-check {_COMMANDS[what]} did not write it; choose another folder"
        )
    present = {name for name, _ in listed if os.path.lexists(folder / name)}
    for name in sorted(present):
        path = folder / name
        if not (_is_direct(folder, name) and path.is_file() and (name, _digest(path)) in listed):
            raise InputError(f"{name} has been changed since it was written; move it away, or choose another folder")
    return present | {own} if has_manifest else present


def _drafts(folder: Path) -> list[Path]:
    return [path for path in folder.glob(f".{'[0-9a-f]' * 16}.part") if path.is_dir() and not path.is_symlink()]


def _listing(manifest: Path) -> set[tuple[str, str]]:
    """Names with their hashes."""
    try:
        return set(json.loads(files.read_bytes(manifest))["files"].items())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"its list of files, {manifest.name}, is damaged; choose another folder") from None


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
    manifests = set(map(manifest_of, _COMMANDS))
    moves = [
        (folder / name, draft / (f".old{name}" if name in manifests else f".old-{i}")) for i, name in enumerate(old)
    ]
    for source, destination in moves + [(draft / name, folder / name) for name in new]:
        _make_folders(destination.parent, undo)
        source.rename(destination)
        undo.callback(destination.rename, source)


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for path in reversed([folder, *folder.parents]):
        if not path.is_dir():
            path.mkdir()
            undo.callback(path.rmdir)


def _cannot_write(folder: str | os.PathLike[str], what: str, error: Exception) -> InputError:
    return InputError(f"cannot write the {what} to {folder}: {getattr(error, 'strerror', None) or error}")
