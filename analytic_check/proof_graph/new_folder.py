"""Writing the small proof folder that `init` starts an author with."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

from analytic_check import host
from analytic_check.errors import InputError

STARTER = Path(__file__).with_name("starter")


def write_starter(folder: str) -> list[str]:
    """Whole or not at all. Gives the files' relative paths."""
    if not folder:
        raise InputError("the proof needs the name of a folder")
    target, names = Path(folder), sorted(path.relative_to(STARTER) for path in STARTER.rglob("*.*"))
    try:
        # A fresh repository counts as empty.
        if os.path.lexists(target) and not all(path.name.startswith(".") for path in target.iterdir()):
            raise InputError("it is not empty; choose another folder")
        with host.uninterrupted(), ExitStack() as undo:
            for name in names:
                for parent in reversed((target / name).parents):
                    if not parent.is_dir():
                        parent.mkdir()
                        undo.callback(parent.rmdir)
                undo.callback((target / name).unlink, missing_ok=True)
                shutil.copyfile(STARTER / name, target / name)
            undo.pop_all()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write a proof to {folder}: {getattr(error, 'strerror', None) or error}") from None
    return [name.as_posix() for name in names]
