"""Standard output and standard error, either of which may be closed, full, or a pipe that nobody reads."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from analytic_check.errors import InputError


def say(text: str, end: str = "\n") -> None:
    """Print an answer. Raises BrokenPipeError if its reader has left."""
    if sys.stdout is None:
        raise InputError("cannot write to standard output: it is closed")
    try:
        _write(sys.stdout, text + end)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def note(text: str, end: str = "\n") -> None:
    """Print progress or an error. The work goes on if nobody can be told."""
    if sys.stderr is not None:
        with suppress(OSError):
            _write(sys.stderr, text + end)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        # Python would try the rest of the buffer again on exit, and complain.
        with suppress(OSError), open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise
