"""Typed access to the tables of a TOML file. Each error names the file and the key, and no key goes unread."""

import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from analytic_check import files, limits
from analytic_check.errors import InputError, NotProved
from analytic_check.readers.typography import quoted

T = TypeVar("T")

_REQUIRED: Any = object()


class _Placed(InputError):
    """An error that already names its file and key."""


class Table:
    def __init__(
        self, content: dict[str, Any], file: Path, path: str = "", notation: Callable[[str], str] = str
    ) -> None:
        self.content, self.file, self.path = content, file, path
        self.notation = notation  # reads a text that may use the folder's macros and references
        self._known: set[str] = set()

    @classmethod
    def load(cls, file: Path, notation: Callable[[str], str] = str) -> "Table":
        if not file.is_file():
            raise InputError(f"{file} is not an ordinary file")
        raw = files.read_bytes(file)
        limits.at_most(len(raw), 10 * limits.TEXT_LENGTH, f"{file}: the size of a step file in bytes")
        try:
            # A decimal stays text, so that 0.1 is read as 1/10.
            content = tomllib.loads(raw.decode("utf-8-sig"), parse_float=lambda text: text.replace("_", ""))
            return cls(content, file, "", notation)
        except UnicodeDecodeError as error:
            raise InputError(f"{file}: byte {error.start} is not UTF-8") from None
        except RecursionError:
            raise InputError(f"{file}: it is nested too deeply") from None
        except ValueError as error:
            hint = "; put LaTeX between ''' quotes, where a backslash is plain" * ("\\" in str(error))
            raise InputError(f"{file}: this is not TOML: {error}{hint}") from None

    def __contains__(self, key: str) -> bool:
        self._known.add(key)
        return key in self.content

    def error(self, key: str, cause: object) -> InputError:
        return _Placed(": ".join(filter(None, (str(self.file), self._place(key), str(cause)))))

    def _place(self, key: str) -> str:
        return ".".join(filter(None, (self.path, key[:60])))

    @contextmanager
    def blaming(self, key: str = "") -> Iterator[None]:
        try:
            yield
        except _Placed:
            raise
        except (InputError, NotProved) as error:
            raise self.error(key, error) from None

    def read(self, key: str, reader: Callable[[Any], T], default: Any = _REQUIRED) -> T:
        if key in self:
            with self.blaming(key):
                return reader(self.content[key])
        if default is _REQUIRED:
            near = difflib.get_close_matches(key, set(self.content) - self._known, 1, 0.75)
            raise self.error("", f"the key {key!r} is missing" + (f"; is {quoted(near[0])} meant?" if near else ""))
        return default

    def text(self, key: str, default: Any = _REQUIRED) -> str:
        return self.read(key, as_text, default)

    def texts(self, key: str, default: Any = _REQUIRED) -> tuple[str, ...]:
        return self.read(key, as_texts, default)

    def markup(self, key: str, default: Any = _REQUIRED) -> str:
        """Text for readers, which may hold formulas."""
        return self.read(key, lambda value: self.notation(as_text(value)), default)

    def markups(self, key: str) -> tuple[str, ...]:
        return self.read(key, lambda value: tuple(map(self.notation, as_texts(value))), ())

    def choice(self, key: str, choices: Collection[str]) -> str:
        text = self.text(key)
        if text not in choices:
            raise self.error(key, f"{quoted(text)} is not one of {', '.join(choices)}")
        return text

    def table(self, key: str) -> "Table":
        return Table(self.read(key, as_table, {}), self.file, self._place(key), self.notation)

    def tables(self, key: str) -> list["Table"]:
        """The entries of [[key]], which messages count from 1."""
        entries = self.read(key, lambda value: value, [])
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise self.error(key, f"write each entry under a line [[{key}]]")
        return [
            Table(entry, self.file, f"{self._place(key)}[{i}]", self.notation) for i, entry in enumerate(entries, 1)
        ]

    def require_all_known(self) -> None:
        for key in self.content:
            if key not in self._known:
                near = difflib.get_close_matches(key[:60], self._known, 1)
                fix = f"did you mean {near[0]!r}?" if near else f"the keys here are {', '.join(sorted(self._known))}"
                raise self.error("", f"unknown key {quoted(key)}; {fix}")


def _of_type(kind: type, description: str) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise InputError(f"{description} is needed here")
        return value

    return read


as_table = _of_type(dict, "a table")
as_list = _of_type(list, "a list")
as_flag = _of_type(bool, "true or false")


def as_text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("text in quotes is needed here")
    return value.strip()


def as_texts(value: Any) -> tuple[str, ...]:
    """One text, or a list of them."""
    return tuple(map(as_text, value if isinstance(value, list) else [value]))


def as_name(value: Any) -> str:
    """A name that is safe in a file name and in a link, on any system."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", as_text(value)) or value != value.strip():
        raise InputError(f"{quoted(value)} cannot be a name; use up to 80 lower-case letters, digits, - and _")
    return value


def inside(folder: Path, relative: str) -> Path:
    """The path, unless it or a link on its way leads out of the folder."""
    try:
        stays = not Path(relative).is_absolute() and (folder / relative).resolve().is_relative_to(folder.resolve())
    except (OSError, RuntimeError, ValueError):
        raise InputError(f"{quoted(relative)} is not a usable path") from None
    if not stays:
        raise InputError(f"{quoted(relative)} leads out of the proof's folder")
    return folder / relative
