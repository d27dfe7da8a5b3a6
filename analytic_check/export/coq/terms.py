"""Coq's real expressions and propositions, as trees. Two that are written alike are one object.

| op                          | attr         | meaning                                                     |
|-----------------------------|--------------|-------------------------------------------------------------|
| number, variable, PI        | value, name  |                                                             |
| + - * / neg                 |              |                                                             |
| ^                           | n            | a natural power                                             |
| a name of `FUNCTIONS`       |              | that function of Coq, or of Definitions.v                   |
| call                        | `Definition` | it stands for its body                                      |
| atom                        |              | its argument under a local name, which `field` leaves whole |
| < <= = <> and or ->         |              | propositions; `and` of nothing is True, and `or` False      |
| text                        | a template   | anything else, with {0}, {1}, ... for the arguments         |

Nothing is simplified, since a proof relies on Coq finding two terms convertible.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

from analytic_check import budget, numbers

FUNCTIONS = (
    *("exp", "ln", "sin", "cos", "atan", "sqrt", "Rabs", "erfc", "tanh", "sigmoid", "softplus", "relu", "heaviside"),
    *("real_power", "if_positive"),
)
ARITHMETIC = ("+", "-", "*", "/", "neg", "^")
RELATIONS = ("<", "<=", "=", "<>")

NO_ANALYTICITY = "Coq's libraries have no notion of an analytic function"

_MOST_BITS = 12_000  # Python prints no longer integer
_MOST_DEPTH = 300


class Skipped(Exception):
    """No proof that Coq is sure to accept was found. The message is the reason that users see."""


class TooLarge(Exception):
    """Past a limit, so no other way is tried."""


class Term:
    __slots__ = ("op", "args", "attr", "size", "depth", "__weakref__")
    _made: WeakValueDictionary[Any, "Term"] = WeakValueDictionary()
    op: str
    args: tuple["Term", ...]
    attr: Any
    size: int  # as a tree
    depth: int

    def __new__(cls, op: str, args: Iterable["Operand"] = (), attr: Any = None) -> "Term":
        parts = tuple(arg if isinstance(arg, Term) else number(arg) for arg in args)
        if (term := cls._made.get((op, parts, attr))) is None:
            term = object.__new__(cls)
            term.op, term.args, term.attr = op, parts, attr
            term.size, term.depth = 1 + sum(a.size for a in parts), 1 + max((a.depth for a in parts), default=0)
            if term.depth > _MOST_DEPTH:
                raise TooLarge(f"a formula is nested more than {_MOST_DEPTH} deep")
            term = cls._made.setdefault((op, parts, attr), term)
        return term

    def __add__(self, other: "Operand") -> "Term":
        return Term("+", (self, other))

    def __sub__(self, other: "Operand") -> "Term":
        return Term("-", (self, other))

    def __mul__(self, other: "Operand") -> "Term":
        return Term("*", (self, other))

    def __truediv__(self, other: "Operand") -> "Term":
        return Term("/", (self, other))

    def __neg__(self) -> "Term":
        return Term("neg", (self,))

    def __pow__(self, n: int) -> "Term":
        return Term("^", (self,), n)

    def with_args(self, args: Iterable["Term"]) -> "Term":
        return Term(self.op, args, self.attr)


Operand = Term | Fraction | int


def number(value: Fraction | int) -> Term:
    if numbers.size_in_bits(value) > _MOST_BITS:
        raise TooLarge(f"a number has more than {_MOST_BITS:,} bits")
    return Term("number", (), Fraction(value))


def variable(name: str) -> Term:
    return Term("variable", (), name)


def apply(name: str, *args: Operand) -> Term:
    return Term(name, args)


def compare(left: Operand, relation: str, right: Operand) -> Term:
    """Takes our relations as well as Coq's."""
    if relation in (">", ">="):
        return Term(relation.replace(">", "<"), (right, left))
    return Term("<>" if relation == "!=" else relation, (left, right))


def all_of(parts: Iterable[Term]) -> Term:
    return _joined("and", parts)


def any_of(parts: Iterable[Term]) -> Term:
    return _joined("or", parts)


def _joined(op: str, parts: Iterable[Term]) -> Term:
    kept = list(dict.fromkeys(part for part in parts if part is not Term(op)))
    return kept[0] if len(kept) == 1 else Term(op, kept)


def implies(hypothesis: Term, conclusion: Term) -> Term:
    return conclusion if TRUE in (hypothesis, conclusion) else Term("->", (hypothesis, conclusion))


def raw(template: str, *args: Operand) -> Term:
    return Term("text", args, template)


def vector(items: Iterable[Operand]) -> Term:
    parts = tuple(items)
    return raw("[" + "; ".join(f"{{{i}}}" for i in range(len(parts))) + "]", *parts)


def total(terms: Iterable[Term]) -> Term:
    """A long sum is split in halves, to keep it shallow."""
    first, *rest = parts = list(terms) or [ZERO]
    if len(parts) > 32:
        return total(parts[: len(parts) // 2]) + total(parts[len(parts) // 2 :])
    for term in rest:
        first = first - term.args[0] if term.op == "neg" else first + term
    return first


ZERO, ONE, PI, TRUE = number(0), number(1), Term("PI"), Term("and")


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    parameters: tuple[Term, ...]
    body: Term
    needs: Term = TRUE  # what it takes to be defined, besides that its body is

    def __call__(self, *args: Operand) -> Term:
        return Term("call", args or self.parameters, self)

    def at(self, term: Term, args: Iterable[Term]) -> Term:
        return substitute(term, dict(zip(self.parameters, args, strict=True)))


def walk(*roots: Term, stop: Callable[[Term], bool] = lambda _: False) -> Iterator[Term]:
    """The distinct terms under the roots, arguments first."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, finished = stack.pop()
        if finished:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            stack += [] if stop(term) else [(arg, False) for arg in reversed(term.args)]


def fold(root: Term, rule: Callable[[Term, list[Any]], Any], stop: Callable[[Term], bool] = lambda _: False) -> Any:
    """The rule gets each term with the results for its arguments, or with none where the walk stops."""
    budget.tick()
    found: dict[Term, Any] = {}
    for term in walk(root, stop=stop):
        found[term] = rule(term, [] if stop(term) else [found[arg] for arg in term.args])
    return found[root]


def substitute(root: Term, values: Mapping[Term, Term]) -> Term:
    values = {old: new for old, new in values.items() if old is not new}
    return fold(root, lambda t, args: values.get(t) or t.with_args(args), values.__contains__) if values else root


def opened(root: Term) -> Term:
    """With each call replaced by its body."""
    return fold(root, lambda t, args: t.attr.at(opened(t.attr.body), args) if t.op == "call" else t.with_args(args))


def variables_in(*roots: Term) -> list[Term]:
    return [term for term in walk(*roots) if term.op == "variable"]


def conjuncts(proposition: Term) -> list[Term]:
    return [part for arg in proposition.args for part in conjuncts(arg)] if proposition.op == "and" else [proposition]


def defined(*roots: Term) -> Term:
    """That the terms have values in our sense, in which 0 * ln 0 has none."""
    parts: list[Term] = []
    for term in walk(*roots, stop=lambda t: t.op == "if_positive"):
        parts += conjuncts(_demand(term))
    return all_of(part for part in parts if not is_plainly_true(part))


def _demand(term: Term) -> Term:
    match term.op, term.args:
        case ("/", (_, a)) | ("heaviside", (a,)):
            return compare(a, "<>", 0)
        case "ln", (a,):
            return compare(0, "<", a)
        case "sqrt", (a,):
            return compare(0, "<=", a)
        case "real_power", (a, q):
            return compare(0, "<=" if q.attr > 0 else "<", a)
        case "if_positive", (c, a, b):
            branches = implies(compare(0, "<", c), defined(a)), implies(compare(c, "<=", 0), defined(b))
            return all_of((defined(c), *branches))
        case "call", args:
            return term.attr.at(all_of((defined(term.attr.body), term.attr.needs)), args)
    return TRUE


def is_plainly_true(proposition: Term) -> bool:
    """Whether it compares two numbers, rightly."""
    if proposition.op not in RELATIONS or any(arg.op != "number" for arg in proposition.args):
        return False
    a, b = (arg.attr for arg in proposition.args)
    return {"<": a < b, "<=": a <= b, "=": a == b, "<>": a != b}[proposition.op]
