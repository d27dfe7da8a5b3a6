"""Terms, names and comments as Coq's text."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping

from analytic_check.errors import printable
from analytic_check.export.coq.terms import Term, TooLarge, fold, walk

_LEVELS = {"+": 50, "-": 50, "*": 40, "/": 40, "<": 70, "<=": 70, "=": 70, "<>": 70, "and": 80, "or": 85, "->": 99}
_SIGNS = {"and": "/\\", "or": "\\/"}
_MOST_CHARACTERS = 2_000_000
_LONG = 12  # a part of this size that occurs twice is named
_WIDTH = 116

# No word of Coq's or ours has this form, except R.
_PLAIN_VARIABLE = re.compile(r"(?!R$)([A-Za-z][0-9]*|alpha|beta|gamma|delta|eps|eta|theta|mu|nu|tau)(_[0-9]+)*")
_KEYWORDS = "as at by cofix else end exists exists2 fix for forall fun if in let match mod return then using where with"


def text(root: Term, names: Mapping[Term, str] = {}, level: int = 200) -> str:
    """In parentheses if it binds more loosely than the level, so always fit to be an argument at level 0."""

    def written(term: Term, args: list[tuple[str, int]]) -> tuple[str, int]:
        result = (names[term], 0) if term in names else _written(term, args)
        if len(result[0]) > _MOST_CHARACTERS:
            raise TooLarge(f"a formula would take more than {_MOST_CHARACTERS:,} characters")
        return result

    return _within(fold(root, written, names.__contains__), level)


def _within(part: tuple[str, int], level: int) -> str:
    return part[0] if part[1] <= level else f"({part[0]})"


def _written(term: Term, args: list[tuple[str, int]]) -> tuple[str, int]:
    match term.op:
        case "number":
            q = term.attr
            return (str(q), 35 * (q < 0)) if q.denominator == 1 else (f"{q.numerator} / {q.denominator}", 40)
        case "variable":
            return term.attr, 0
        case "atom":
            return args[0]
        case "neg":
            return f"- {_within(args[0], -1 if args[0][0][0].isdigit() else 30)}", 35
        case "^":
            return f"{_within(args[0], 10)} ^ {term.attr}", 30
        case "+" | "-" | "*" | "/":
            level = _LEVELS[term.op]
            return f"{_within(args[0], level)} {term.op} {_within(args[1], level - 1)}", level
        case "and" | "or" if not args:
            return str(term.op == "and"), 0
        case "and" if [arg.op for arg in term.args] == ["<=", "<="] and term.args[0].args[1] is term.args[1].args[0]:
            return f"{args[0][0]} <= {args[1][0].split(' <= ')[-1]}", 70
        case op if op in _LEVELS:
            parts = [_within(arg, _LEVELS[op] - (op != "->" or arg is not args[-1])) for arg in args]
            return f" {_SIGNS.get(op, op)} ".join(parts), _LEVELS[op]
        case "text" if term.attr.startswith("["):
            return term.attr.format(*(arg for arg, _ in args)), 0
        case "text" if term.attr.startswith(("forall", "exists", "fun")):
            return term.attr.format(*(arg for arg, _ in args)), 200
        case "text":
            level = 10 if re.fullmatch(r"[\w' (){}]*", term.attr) else 70
            return term.attr.format(*(_within(arg, 10 if "<" in term.attr else 0) for arg in args)), level
    head = term.attr.name if term.op == "call" else term.op
    return " ".join([head, *(_within(arg, 0) for arg in args)]), 10 * bool(args)


def with_lets(root: Term) -> list[str]:
    """Lines in which each long part that occurs twice is written once. The root must bind no variable."""
    order = list(walk(root))
    uses = Counter(arg for term in order for arg in term.args)
    names: dict[Term, str] = {}
    lines = []
    for term in order:
        if uses[term] > 1 and term.size >= _LONG:
            lines.append(f"let part{len(names) + 1} := {text(term, names)} in")
            names[term] = f"part{len(names) + 1}"
    return [*lines, text(root, names)]


def wrapped(line: str, indent: str = "") -> str:
    options = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(line, _WIDTH, initial_indent=indent, subsequent_indent=indent + "    ", **options)  # type: ignore[arg-type]


def comment(*paragraphs: str) -> str:
    """Coq reads nested comments and strings inside a comment, so their marks are broken up."""
    safe = (printable(" ".join(paragraph.split())) for paragraph in paragraphs if paragraph.strip())
    safe = (part.replace('"', "''").replace("(*", "( *").replace("*)", "* )") for part in safe)
    lines = (textwrap.fill(part, _WIDTH - 3, break_on_hyphens=False).replace("\n", "\n   ") for part in safe)
    return "(* " + "\n\n   ".join(lines) + " *)"


class Names:
    """Identifiers for users' names, each different from those before."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def variable(self, name: str) -> str:
        """Any that could hide a word of Coq's or ours ends in a prime, as none of those does."""
        word = _word(name)
        word += "" if _PLAIN_VARIABLE.fullmatch(word) else "'"
        while word in self._taken:
            word += "'"
        self._taken.add(word)
        return word

    def label(self, name: str) -> str:
        """For a file or a module. It is in lower case, since some file systems ignore case."""
        stem = word = _word(name).lower()
        count = 1
        while word in self._taken or word in _KEYWORDS.split():
            word = f"{stem}_{(count := count + 1)}"
        self._taken.add(word)
        return word


def _word(name: str) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:80]
    return word if word[:1].isalpha() else f"v{word}"
