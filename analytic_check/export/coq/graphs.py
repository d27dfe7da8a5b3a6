"""Graphs as terms, one for each element."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache

from analytic_check import budget, limits
from analytic_check.export.coq.terms import (
    ONE,
    PI,
    ZERO,
    Definition,
    Term,
    TooLarge,
    apply,
    fold,
    number,
    total,
    variable,
)
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS
from analytic_check.network.graph import Node, products, walk

Terms = Sequence[Term]

_NAMES = {"log": "ln", "step": "heaviside"}
_MOST_POWER = 200
_NAMED = ("gelu_tanh", "gelu", "mish", "swish", "erf")  # in Definitions.v


def check_size(*roots: Node) -> None:
    count = products(node for node in walk(*roots) if node.op not in ("const", "weight", "gather"))
    if count > limits.COQ_PRODUCTS:
        raise TooLarge(f"an export is limited to {limits.COQ_PRODUCTS:,} operations in a function")


def elements(
    root: Node, given: Mapping[Node, Terms], other: Callable[[Node, list[Terms]], Terms] | None = None
) -> Terms:
    """`given` has the input, and any weight that is not to have its stored value. `other` reads `call` and `diff`."""
    check_size(root)
    values = dict(given)
    for node in walk(root, stop=given):
        budget.tick()
        if node not in given:
            args = [values[arg] for arg in node.args]
            values[node] = other(node, args) if other and node.op in ("call", "diff") else _elements(node, args)
    return values[root]


def _elements(node: Node, args: list[Terms]) -> Terms:
    match node.op:
        case "const":
            return [number(value) for value in node.attr.fractions]
        case "pi":
            return [PI]
        case "weight":
            return args[0]
        case "gather":
            joined = [term for arg in args for term in arg]
            return [joined[i] for i in node.attr]
        case "matmul":
            (p, q, r), (a, b) = node.attr, args
            return [total(_product(a[i * q + k], b[k * r + j]) for k in range(q)) for i in range(p) for j in range(r)]
        case "power":
            return [_power(term, node.attr) for term in args[0]]
        case "apply":
            return [apply(_NAMES.get(node.attr, node.attr), term) for term in args[0]]
    rows = zip(*(list(arg) * (node.size // len(arg)) for arg in args), strict=True)
    operation: Callable[..., Term] = {"add": _sum, "mul": _product}.get(node.op) or _choice
    return [operation(*row) for row in rows]


def _choice(condition: Term, a: Term, b: Term) -> Term:
    return apply("if_positive", condition, a, b)


def _sum(a: Term, b: Term) -> Term:
    if ZERO in (a, b):
        return b if a is ZERO else a
    return a - number(-b.attr) if b.op == "number" and b.attr < 0 else total((a, b))


def _product(a: Term, b: Term) -> Term:
    if ONE in (a, b):
        return b if a is ONE else a
    if a is number(-1):
        return -b
    return a / b.args[1] if b.op == "/" and b.args[0] is ONE else a * b


def _power(a: Term, q: Fraction) -> Term:
    if q.denominator > 2:
        return apply("real_power", a, q)
    if (n := abs(q.numerator)) > _MOST_POWER:
        raise TooLarge(f"an export is limited to powers up to {_MOST_POWER}")
    base = a if q.denominator == 1 else apply("sqrt", a)
    base = base if n == 1 else base**n
    return base if q >= 0 else ONE / base


@cache
def activations() -> list[Definition]:
    x, t = build.inputs(1), variable("x")
    return [Definition(name, (t,), elements(ACTIVATIONS[name](x), {x: [t]})[0]) for name in _NAMED]


def with_activations(root: Term) -> Term:
    """With activations called by name where their closed forms stand."""

    def matches(pattern: Term, term: Term, found: dict[Term, Term]) -> bool:
        if pattern.op == "variable":
            return found.setdefault(pattern, term) is term
        alike = (pattern.op, pattern.attr) == (term.op, term.attr)
        return alike and all(matches(a, b, found) for a, b in zip(pattern.args, term.args, strict=True))

    def named(term: Term, args: list[Term]) -> Term:
        term = term.with_args(args)
        for activation in activations():
            found: dict[Term, Term] = {}
            if matches(activation.body, term, found):
                return activation(*found.values())
        return term

    return fold(root, named)
