"""Splitting a formula into tokens, and pointing at a place in it."""

import re
from typing import NamedTuple

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.readers.typography import plain
from analytic_check.readers.values import described

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<superscript>[⁺⁻]?[{_RAISED}]+)
      | (?P<name>[^\W\d{_RAISED}][^\W{_RAISED}]*(?:\.[A-Za-z_][A-Za-z_0-9]*)*)
      | (?P<symbol>\*\*|[=<>!]=|=[<>]|<>|&&|//|\S)""",
    re.VERBOSE,
)
# 1·5 is a decimal in older British print. 2·10^3 and x^2·3 are products.
_RAISED_POINT = re.compile(rf"(?<![\w.^*])[0-9]+(·)[0-9]+(?![0-9.^⁻{_RAISED}]|\*\*)")
_SPELLINGS = {"**": "^", "==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "and": ";", "&&": ";", "&": ";"}
_SPELLINGS |= {"⇒": "=>", "⟹": "=>", "→": "=>", "∧": ";", "∨": "or", "¬": "not"}
_LEVELLED = str.maketrans(_RAISED + "⁺⁻" + _LOWERED, "0123456789+-0123456789")
_EXCERPT = 30


class Token(NamedTuple):
    kind: str  # number, superscript, name, symbol or end
    text: str
    start: int
    end: int


class Source:
    """A formula's text and its tokens, of which the last is the end."""

    def __init__(self, text: str, what: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"the {what} must be text, not {described(text)}")
        limits.at_most(len(text), limits.TEXT_LENGTH, f"the length of the {what}")
        self.text = text
        self.tokens = [_token(match) for match in _TOKEN.finditer(plain(text))]
        if not self.tokens:
            raise InputError(f"the {what} is empty")
        if (dot := _RAISED_POINT.search(text)) is not None:
            place = Token("symbol", "*", dot.start(1), dot.end(1))
            raise self.error(place, "a raised dot between digits is ambiguous", "Write 1.5 or 1*5.")
        self.tokens.append(Token("end", "", self.tokens[-1].end, self.tokens[-1].end))

    def error(self, token: Token, cause: str, fix: str | None = None) -> InputError:
        """The cause with its place, an excerpt, and the likely fix."""
        before = self.text[: token.start].rpartition("\n")[2]
        after = self.text[token.start :].partition("\n")[0].rstrip()
        line = self.text.count("\n", 0, token.start) + 1
        place = f"line {line}, " * ("\n" in self.text.rstrip()) + f"column {len(before) + 1}"
        left = "..." * (len(before) > _EXCERPT) + before[-_EXCERPT:]
        right = after[:_EXCERPT] + "..." * (len(after) > _EXCERPT)
        excerpt = "".join(char if char.isprintable() else " " for char in left + right)
        lines = [f"{cause} ({place})", f"  {excerpt}", f"  {' ' * len(left)}^"]
        return InputError("\n".join([*lines, fix] if fix else lines))


def _token(match: re.Match[str]) -> Token:
    kind, text = str(match.lastgroup), match[0]
    if text in _SPELLINGS:
        kind, text = "symbol", _SPELLINGS[text]
    return Token(kind, text.translate(_LEVELLED) if kind in ("superscript", "name") else text, *match.span())
