"""Parsing a command's words: values may start with a minus, and no flag overrides an earlier use of itself."""

import argparse
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from analytic_check.cli import streams
from analytic_check.errors import InputError, printable

# Two values of one of these ask two questions. A later value of any other flag overrides a script's default.
_QUESTION = ("at", "box", "data", "direction", "model", "on")


class _StoreLast(argparse.Action):
    _given = False

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        if self._given and value != (earlier := getattr(namespace, self.dest)):
            first, second = (repr(str(item).strip()[:40]) for item in (earlier, value))
            twice = f"{flag} is given twice, as {first} and {second}"
            if self.dest in _QUESTION:
                raise InputError(f"{twice}; give it once")
            streams.note(printable(f"{twice}; the last is used"))
        self._given = True
        setattr(namespace, self.dest, value)


class Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> None:
        streams.say(self.format_help(), end="")

    def error(self, message: str) -> NoReturn:
        streams.note(f"{self.format_usage()}{self.prog}: error: {printable(message)}")
        self.exit(2)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        if status == 0:
            streams.say("", end="")  # --version has printed without flushing
        super().exit(status, message)


class CommandParser(Parser):
    """It parses one command line."""

    def __init__(self, command: str, description: str) -> None:
        self._flags = {"--"}
        super().__init__(f"analytic-check {command}", description=description, allow_abbrev=False)
        self.register("action", None, _StoreLast)

    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        self._flags.update(names)
        return super().add_argument(*names, **settings)

    def parse(self, words: Iterable[str]) -> argparse.Namespace:
        return self.parse_args(list(map(self._escaped, words)))

    def _escaped(self, word: str) -> str:
        """argparse takes -1:1 and -x^2 for options, unless they start with a space."""
        is_option = word in self._flags or re.match(r"--[a-z]{2}[a-z-]*(=|$)", word)
        return f" {word}" if word.startswith("-") and not is_option else word
