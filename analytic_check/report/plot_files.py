"""The kinds of file that a plot can be. It is apart from the drawing, so that checking a name loads no matplotlib."""

import os
from pathlib import Path

from analytic_check import files
from analytic_check.errors import InputError

# With the metadata that keeps the date out, so that the same plot has the same bytes.
FORMATS: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def format_of(path: str | os.PathLike[str]) -> str:
    """Refuses a file that cannot be written, or whose suffix names no format."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"cannot draw to {path}: the name must end in .png, .svg or .pdf")
    files.check_writable(path)
    return kind
