"""What terms seem to be worth. These numbers choose the steps of a proof, and are no part of it."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from analytic_check.errors import NotProved
from analytic_check.export.coq.terms import Skipped, Term, fold, variables_in
from analytic_check.network import build
from analytic_check.network.activations import absolute
from analytic_check.network.graph import Node
from analytic_check.search.lemma.special_points import approximate

_NAMES = {"ln": "log", "heaviside": "step"}
_BUILT = {"+": build.add, "-": build.sub, "*": build.mul, "/": build.div, "neg": build.neg, "sqrt": build.sqrt}
_BUILT |= {"real_power": build.power, "if_positive": build.where, "Rabs": absolute, "atom": build.as_node}
_NEGLIGIBLE = Fraction(1, 1 << 950)


def as_graph(root: Term, values: Mapping[Term, Node]) -> Node:
    def node(term: Term, args: list[Node]) -> Node:
        if term.op in ("variable", "number", "PI"):
            return values[term] if term.op == "variable" else build.const(term.attr) if term.op != "PI" else build.PI
        if term.op == "^":
            return build.power(args[0], term.attr)
        return _BUILT[term.op](*args) if term.op in _BUILT else build.apply(_NAMES.get(term.op, term.op), *args)  # type: ignore[operator]

    try:
        return fold(root, node)
    except NotProved as why:
        raise Skipped(str(why)) from None


def value(term: Term) -> Any:
    """Of a constant: a rational, 0 if it is lost in rounding, or NaN. Each variable has a value that is not special."""
    arbitrary = {x: Fraction(1009 + sum(x.attr.encode()) * 577 % 1999, 4001) for x in variables_in(term)}
    found = approximate(as_graph(term, {x: build.const(q) for x, q in arbitrary.items()}))
    return 0 if abs(found) < _NEGLIGIBLE else found


def is_nan(number: Any) -> bool:
    return isinstance(number, float) and math.isnan(number)


def seem_equal(a: Any, b: Any) -> bool:
    return is_nan(a) and is_nan(b) if is_nan(a) or is_nan(b) else abs(a - b) * 10**30 <= abs(a)


def sign(number: Any) -> int:
    return (number > 0) - (number < 0)
