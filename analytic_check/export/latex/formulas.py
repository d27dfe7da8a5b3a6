"""A user's formula as LaTeX that a stock installation compiles, and that can do nothing but typeset.

commands.txt lists what LaTeX has, with the packages of the preamble: first the symbols, and then the other commands.
"""

import html
import re
import string
from contextlib import suppress
from functools import cache
from importlib import resources

from analytic_check.errors import InputError
from analytic_check.report.markup import mathml

_SYMBOLS, _OTHERS = (
    [f"\\{name}" for name in part.split()]
    for part in (resources.files(__package__) / "commands.txt").read_text("utf-8").split("\n\n")
)
_COMMANDS = {*_SYMBOLS, *_OTHERS, *(f"\\{sign}" for sign in "\\{}|,;:! _%&#$")}
_TOKEN = re.compile(r"\\(?:begin|end|label|tag\*?|text[a-z]{0,2})\s*\{[^{}]*\}|\\[a-zA-Z]+|\\.|%.*|.", re.ASCII)
_WITH_ARGUMENT = re.compile(r"\\(\w+)\*?\s*\{(.*)\}", re.DOTALL)
# A formula is set inside a line or a box, where only the inner form of an environment may stand.
_INNER = {"align": "aligned", "split": "aligned", "gather": "gathered", "equation": "gathered", "multline": "gathered"}
_ENVIRONMENTS = re.compile(r"aligned|gathered|(sub)?array|[dr]?cases|([pbBvV]|small)?matrix")


class NotInLatex(Exception):
    """The site renders this command or character, and LaTeX would not."""


def formula(latex: str, source: str) -> str:
    """Without its $ signs."""
    mathml(latex, True, source)  # refuses what the site refuses
    pieces: list[str] = []
    depth, has_lines = 0, False
    for token in _TOKEN.findall(re.sub(r"(\r\n?|\n)", "\n ", latex).replace("\\\n", "\\ ")):
        depth += (token == "{" or token.startswith(r"\begin")) - (token == "}" or token.startswith(r"\end"))
        has_lines |= token == "\\\\" and not depth
        piece = _token(token)
        if pieces[-1:] in (["^"], ["_"]) and piece.startswith("\\") and _alone(piece):
            piece = f"{{{piece}}}"
        if pieces and piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", pieces[-1]):
            piece = f" {piece}"
        pieces += [piece] * bool(piece)
    text = re.sub(" +", " ", "".join(pieces)).lstrip() or "{}"
    # LaTeX has blackboard letters for capitals alone, and would print another sign for \mathbb{1}.
    text = re.sub(r"\\mathbb(?![a-zA-Z])(?= ?\{? ?[0-9a-z])", r"\\mathbf", text)
    if "^^" in text:  # TeX would read it as the code of any character
        raise NotInLatex("^^")
    return rf"\begin{{gathered}} {text} \end{{gathered}}" if has_lines else text


def symbol(character: str) -> str | None:
    """The command of mathematics for a character such as ≤."""
    return _symbols().get(character)


def _token(token: str) -> str:
    if token.startswith(("%", r"\label")) or token in (r"\nonumber", r"\notag"):
        return ""
    if match := _WITH_ARGUMENT.fullmatch(token):
        return _with_argument(*match.groups())
    if token.isspace():
        return " "
    if token in _COMMANDS or (len(token) == 1 and token.isascii() and token.isprintable() and token not in "$#\\"):
        return token
    # Such as \R and \lt, which LaTeX knows under other names.
    shown = _alone(token)
    if shown in ("<", ">") or symbol(shown):
        return symbol(shown) or shown
    raise NotInLatex(token)


def _with_argument(command: str, argument: str) -> str:
    if command in ("begin", "end"):
        name = _INNER.get(argument.removesuffix("*"), argument)
        if not _ENVIRONMENTS.fullmatch(name):
            raise NotInLatex(f"the environment {argument}")
        return rf"\{command}{{{name}}}"
    if command != "tag" and f"\\{command}" not in _COMMANDS:
        raise NotInLatex(f"\\{command}")
    text = "".join(map(_in_text, _TOKEN.findall(argument.replace("\n", " "))))
    return rf"\qquad\text{{({text})}}" if command == "tag" else rf"\{command}{{{text}}}"


def _in_text(token: str) -> str:
    if not token.isascii() and token.isprintable() and len(token) == 1:
        return rf"\ensuremath{{{symbol(token)}}}" if symbol(token) else rf"\ACchar{{{token}}}{{{ord(token):04X}}}"
    if token in ("%", "&", "_", "^") or token.startswith("%"):
        raise NotInLatex(token[0])
    return _token(token)


@cache
def _alone(latex: str) -> str:
    """The characters that the site shows for a command that needs no argument, or else nothing."""
    with suppress(InputError):
        return html.unescape(re.sub("<[^>]*>|[\ufe00-\ufe0f]", "", mathml(latex, False, "")))
    return ""


@cache
def _symbols() -> dict[str, str]:
    letters = [rf"\{font}{{{letter}}}" for font in ("mathbb", "mathcal") for letter in string.ascii_uppercase]
    # Of several names for a character, the shortest is the usual one.
    found = {_alone(name): name for name in sorted([*_SYMBOLS, *letters], key=len, reverse=True)}
    found |= {"−": "-", "·": r"\cdot", "…": r"\ldots", "√": r"\surd", "°": r"{}^\circ", "µ": r"\mu", "′": "{}'"}
    found |= {high: f"{{}}^{{{plain}}}" for high, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-", strict=True)}
    return found | {low: f"{{}}_{{{digit}}}" for digit, low in enumerate("₀₁₂₃₄₅₆₇₈₉")}
