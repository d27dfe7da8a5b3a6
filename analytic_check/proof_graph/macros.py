"""A folder's LaTeX macros. They are expanded on reading, so no page and no exported file has to define one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from analytic_check import budget, limits
from analytic_check.errors import InputError

_TOKEN = re.compile(r"\\[a-zA-Z@]+|\\.|#[1-9]|%.*\n?[ \t]*|\s+|.|\n")
_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_DEFS = (r"\def", r"\gdef", r"\edef", r"\xdef")
_UNREAD = re.compile(r"\\((New|Renew|Provide|Declare)(Expandable)?DocumentCommand|DeclarePairedDelimiterX\w*)")
# These take a macro as one argument, so its expansion needs braces.
_TWO_ARGUMENTS = re.compile(r"\\([cdt]?frac|[dt]?binom|overset|underset|stackrel)")
_ONE_ARGUMENT = re.compile(
    r"\\(math[a-z]+|(wide)?(hat|tilde)|(over|under)(line|brace)|sqrt|bar|vec|d?dot|check|breve|bm|boldsymbol)"
)


class _Builtin(str):
    r"""A command as LaTeX defines it, which \let saved before the file gave its name another meaning."""


class Macro(NamedTuple):
    body: list[str]
    arguments: int = 0
    default: list[str] | None = None  # of the first argument, which is then optional
    starred: list[str] | None = None  # the body if a star follows the name
    trouble: str = ""  # why it cannot be used


class _Tokens:
    def __init__(self, text: str) -> None:
        found = _TOKEN.findall(text.replace("\r\n", "\n").replace("\r", "\n"))
        self.left = [token for token in reversed(found) if not token.startswith("%")]

    def push(self, tokens: list[str]) -> None:
        self.left += reversed(tokens)

    def peek(self) -> str:
        return next((token for token in reversed(self.left) if not token.isspace()), "")

    def take(self) -> str:
        while self.left:
            if not (token := self.left.pop()).isspace():
                return token
        raise InputError("an argument is missing")

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def until(self, end: str) -> list[str]:
        tokens: list[str] = []
        depth = 0
        while self.left:
            if (token := self.left.pop()) == end and not depth:
                return tokens
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        raise InputError(f"a {end} is missing")

    def argument(self) -> list[str]:
        if (token := self.take()) == "}":
            raise InputError("an argument is missing")
        return self.until("}") if token == "{" else [token]

    def optional(self) -> list[str] | None:
        return self.until("]") if self.skip("[") else None


def read_macros(text: str, known: dict[str, Macro]) -> dict[str, Macro]:
    """The known macros with those that the text defines. The rest of a preamble is passed over."""
    limits.at_most(len(text), limits.TEXT_LENGTH, "the length of a file of macros")
    macros = {r"\ensuremath": Macro(["#1"], 1), r"\xspace": Macro([]), **known}
    tokens = _Tokens(re.split(r"(?:^|[\r\n])[ \t]*\\begin\{document\}", text)[0])
    while tokens.left and (command := tokens.left.pop()) != r"\endinput":
        name = ""
        try:
            if command in ("{", r"\iffalse"):
                tokens.until("}" if command == "{" else r"\fi")
            elif command in (*_COMMANDS, *_DEFS, r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"):
                starred, name = tokens.skip("*"), _joined(tokens.argument()).strip()
                macro = _definition(command, starred, tokens, macros)
                if command == r"\newcommand" and macros.get(name, macro) != macro:
                    macro = Macro([], trouble=r"it has two different definitions by \newcommand")
                if command != r"\providecommand" or name not in macros:
                    macros[name] = macro
            elif _UNREAD.fullmatch(command):
                name = _joined(tokens.argument()).strip()
                macros[name] = Macro([], trouble=rf"{command} is not read; define it by \newcommand")
        except InputError as error:
            raise InputError(f"{error} after {command[:40]}{name[:40]}") from None
    return macros


def _definition(command: str, starred: bool, tokens: _Tokens, macros: dict[str, Macro]) -> Macro:
    if command in _COMMANDS:
        count, default = "".join(tokens.optional() or "0").strip(), tokens.optional()
        if not re.fullmatch("[0-9]", count):
            raise InputError("a number of arguments from 0 to 9 is needed")
        return Macro(_trimmed(tokens.argument()), int(count), default)
    if command in _DEFS:
        parameters, body = "".join(tokens.until("{")).strip(), _trimmed(tokens.until("}"))
        if not "#1#2#3#4#5#6#7#8#9".startswith(parameters):
            return Macro([], trouble=r"its arguments are delimited; define it by \newcommand")
        return Macro(body, len(parameters) // 2)
    if command == r"\let":
        tokens.skip("=")
        return macros.get(other := tokens.take(), Macro([_Builtin(other)]))
    if command == r"\DeclareMathOperator":
        return Macro([r"\operatorname", *"*" * starred, "{", *tokens.argument(), "}"])
    left, right = tokens.argument(), tokens.argument()
    return Macro(["#1", *left, "#2", "#1", *right], 2, [], [r"\left", *left, "#2", r"\right", *right])


def _trimmed(body: list[str]) -> list[str]:
    """On one line, since Markdown would read a macro's own line breaks and indentation."""
    return [" " if token.isspace() else token for token in body]


def expanded(formula: str, macros: dict[str, Macro]) -> str:
    tokens, done, work = _Tokens(formula), [], 0
    if macros.keys().isdisjoint(tokens.left):
        return formula
    while tokens.left:
        if isinstance(name := tokens.left.pop(), _Builtin) or name not in macros:
            done.append(name)
            _brace_arguments(name, tokens, macros)
            continue
        budget.tick()
        try:
            body = _applied(macros[name], tokens)
            if (work := work + 1 + len(body)) > 10 * limits.FORMULA_LENGTH:
                raise InputError("it expands to too much, or without end")
        except InputError as error:
            raise InputError(f"the macro {name[:40]} cannot be used: {error}") from None
        tokens.push(body)
    return _joined(done)


def _applied(macro: Macro, tokens: _Tokens) -> list[str]:
    if macro.trouble:
        raise InputError(macro.trouble)
    body = macro.starred if macro.starred and tokens.skip("*") else macro.body
    values = []
    if macro.default is not None:
        values.append(macro.default if (given := tokens.optional()) is None else given)
    values += [tokens.argument() for _ in range(macro.arguments - len(values))]
    named = {f"#{number}": value for number, value in enumerate(values, 1)}
    return [part for token in body for part in named.get(token, [token])]


def _brace_arguments(command: str, tokens: _Tokens, macros: dict[str, Macro]) -> None:
    count, braced = 2 if _TWO_ARGUMENTS.fullmatch(command) else 1 if _ONE_ARGUMENT.fullmatch(command) else 0, []
    for _ in range(count):
        if tokens.peek() in ("", "}", "[") or (tokens.peek() in macros and macros[tokens.peek()].arguments):
            break
        braced += ["{", *tokens.argument(), "}"]
    tokens.push(braced)


def _joined(tokens: Iterable[str]) -> str:
    pieces = [""]
    for token in tokens:
        pieces += [" "] * (token[0].isalpha() and bool(re.fullmatch(r"\\[a-zA-Z@]+", pieces[-1]))) + [token]
    return "".join(pieces)
