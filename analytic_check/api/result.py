"""What every result offers, and the time limit under which every search runs."""

import html
import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from analytic_check import budget, files
from analytic_check.elaborate.certificate import certificate_json
from analytic_check.errors import InputError
from analytic_check.kernel import Claim, Json
from analytic_check.search.answer import Answer
from analytic_check.wording.subject import subject_lines

_LEAST_READING_SECONDS = 1.0


class Report(ABC):
    """Prints as the command line shows it."""

    @abstractmethod
    def to_json(self) -> Json:
        """The object that --json prints."""

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'


class Result(Report):
    def __init__(self, claims: Sequence[Claim | None]) -> None:
        self._claims = tuple(claim for claim in claims if claim)

    @property
    @abstractmethod
    def decided(self) -> bool:
        """False if something that was asked for stayed undecided."""

    def _about(self) -> list[str]:
        """Lines on what the claims are about."""
        return ["About:", *subject_lines(self._claims[0].problem)] if self._claims else []

    @property
    def certificate(self) -> Json | None:
        """A fresh copy of the evidence, or None if nothing was decided."""
        return json.loads(json.dumps(certificate_json(self._claims))) if self._claims else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the certificate."""
        if not self._claims:
            raise InputError("nothing was decided, so there is no certificate to save")
        files.write_whole(path, certificate_text(certificate_json(self._claims)))


class VerdictResult(Result):
    """The result of a question with one answer."""

    def __init__(self, answer: Answer) -> None:
        super().__init__([answer.claim])
        self.verdict = answer.verdict

    @property
    def decided(self) -> bool:
        return self.verdict != "undecided"


def certificate_text(certificate: Json) -> str:
    """One node, cell or zero to a line, so that certificates read and diff well."""

    def written(value: Any, depth: int) -> str:
        flat = json.dumps(value)
        if len(flat) <= 110 or depth > 5 or not isinstance(value, dict | list):
            return flat
        if isinstance(value, dict) and "op" not in value:
            lines, ends = [f"{json.dumps(key)}: {written(item, depth + 1)}" for key, item in value.items()], "{}"
        elif isinstance(value, list) and isinstance(value[0], dict | list):
            lines, ends = [written(item, depth + 1) for item in value], "[]"
        else:
            return flat
        indent = "\n" + " " * depth
        return f"{ends[0]}{indent} {f',{indent} '.join(lines)}{indent}{ends[1]}"

    return written(certificate, 0) + "\n"


@dataclass(frozen=True)
class Unread:
    """An argument that the function which gets it is to read, so that its time limit covers the reading."""

    read: Callable[[], Any]


def resolved(argument: Any) -> Any:
    return argument.read() if isinstance(argument, Unread) else argument


@contextmanager
def reading() -> Iterator[None]:
    """A small input is read however short the limit. Ctrl-C stops a reader at once, since it has nothing to check."""
    with budget.at_least(_LEAST_READING_SECONDS), budget.searching(1):
        yield


@contextmanager
def time_limit(timeout: float | None) -> Iterator[None]:
    if timeout is not None and (isinstance(timeout, bool | str) or math.isnan(timeout) or timeout <= 0):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    with budget.within(None if timeout is None else float(timeout)), budget.catching_interrupt():
        yield
