"""Options in messages, as the caller would write them: flags on the command line, and keywords in Python."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_as_flags = ContextVar("as_flags", default=False)


@contextmanager
def as_flags() -> Iterator[None]:
    token = _as_flags.set(True)
    try:
        yield
    finally:
        _as_flags.reset(token)


def option(name: str) -> str:
    """Without a value."""
    return f"--{name.replace('_', '-')}" if _as_flags.get() else f"{name}="


def given(**values: bool | str | Sequence[str]) -> str:
    """With their values. One that has no value is left out."""
    words = []
    for name, value in values.items():
        if value and not _as_flags.get():
            words.append(f"{name}={value!r}")
        elif value is True:
            words.append(option(name))
        elif value:
            words += [f"{option(name)} {shlex.quote(item)}" for item in ([value] if isinstance(value, str) else value)]
    return (" " if _as_flags.get() else ", ").join(words)
