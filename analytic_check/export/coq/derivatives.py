"""Derivatives, as `slope` in Rules.v computes them."""

from collections.abc import Callable
from typing import NamedTuple

from analytic_check.export.coq.algebra import Algebra
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import ONE, PI, ZERO, Skipped, Term, TooLarge, apply, compare, fold, number, walk
from analytic_check.kernel import TooHard

_SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    "exp": lambda y, x: y,
    "ln": lambda y, x: ONE / x,
    "sin": lambda y, x: apply("cos", x),
    "cos": lambda y, x: -apply("sin", x),
    "atan": lambda y, x: ONE / (ONE + x**2),
    "erfc": lambda y, x: number(-2) / apply("sqrt", PI) * apply("exp", -(x**2)),
    "tanh": lambda y, x: ONE - y**2,
    "sigmoid": lambda y, x: y * (ONE - y),
    "softplus": lambda y, x: apply("sigmoid", x),
    "relu": lambda y, x: apply("heaviside", x),
    "heaviside": lambda y, x: ZERO,
    "sqrt": lambda y, x: ONE / (number(2) * y),
    "neg": lambda y, x: number(-1),
    "^": lambda y, x: number(y.attr) * x ** max(y.attr - 1, 0),
    "real_power": lambda y, x: y.args[1] * y / x,
}
_BINARY = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}
_MOST_TREE = 60_000
_SECONDS_PER_NODE = 2e-5


class Slope(NamedTuple):
    term: Term
    demands: tuple[Term, ...] = ()  # under which it is the derivative


def slope(root: Term, x: Term) -> Slope:
    """Of a term without calls."""
    if root.size > _MOST_TREE:
        raise TooLarge(f"an export is limited to {_MOST_TREE:,} operations in a formula that is differentiated")

    def chain(term: Term, parts: list[Slope | None]) -> Slope | None:
        if term is x or not any(parts):
            return Slope(ONE) if term is x else None
        (a, b, *_), (p, q, *_) = term.args * 2, [part and part.term for part in parts] * 2
        demands = tuple(demand for part in parts if part for demand in part.demands)

        def times(c: Term, inner: Term, of_inner: Term) -> Term:
            return c if inner is x else c * of_inner

        if term.op in _SLOPES and p:
            own = [compare(0, "<", a)] * (term.op in ("ln", "sqrt", "real_power"))
            own += [compare(a, "<>", 0)] * (term.op in ("relu", "heaviside"))
            return Slope(times(_SLOPES[term.op](term, a), a, p), (*demands, *own))
        if term.op in ("+", "-"):
            signed = [-q if term.op == "-" else q] if q and not p else [p] if p and not q else []
            return Slope(signed[0] if signed else Term(term.op, (p or ZERO, q or ZERO)), demands)
        if term.op == "*":
            products = [times(c, inner, s) for c, inner, s in ((b, a, p), (a, b, q)) if s]
            return Slope(sum(products[1:], products[0]), demands)
        if term.op == "/":
            top = p or ZERO
            return Slope((top - term * q) / b, (*demands, compare(b, "<>", 0))) if q else Slope(top / b, demands)
        raise Skipped("the derivative of a choice between formulas is not exported")

    return fold(root, chain) or Slope(ZERO)


def derivative(prover: Prover, root: Term, x: Term, at: Callable[[Term], Term] = lambda term: term) -> str:
    """The proof of `is_derive (fun x => root) x slope`. `at` puts in values, for x and any other variable."""
    found = slope(root, x)
    prover.spend(found.term.size * _SECONDS_PER_NODE)
    demands = paired([*(prover.prove(at(demand)) for demand in found.demands), "Logic.I"])
    return f"(slope_correct {tree(prover, root, x, at)} {prover.text(at(x))} {demands})"


def tree(prover: Prover, root: Term, x: Term, at: Callable[[Term], Term] = lambda term: term) -> str:
    """The formula as a `tree` of Rules.v."""
    moving = {x}
    for term in walk(root):
        moving.update([term] * any(arg in moving for arg in term.args))

    def node(term: Term, parts: list[str]) -> str:
        if term is x or term not in moving:
            return "Moving" if term is x else f"(Still {prover.text(at(term))})"
        if term.op in _BINARY:
            return f"({_BINARY[term.op]} {' '.join(parts)})"
        if term.op in ("^", "real_power"):
            function = f"(Pow {term.attr})" if term.op == "^" else f"(RealPower {prover.text(term.args[1])})"
            return f"(Call {function} {parts[0]})"
        return f"(Call {term.op.capitalize()} {parts[0]})"

    return fold(root, node, lambda term: term not in moving)


def collected(term: Term) -> Term:
    """Multiplied out, if that is far shorter. Repeated derivatives would otherwise grow as factorials do."""
    prover = Prover()
    if term.size < 40 or any(part.op == "/" and part.args[1].op != "number" for part in walk(term, stop=_is_call)):
        return term
    try:
        algebra = Algebra(prover, prover.prove)
        shorter = algebra.written(algebra.form(term).poly)
    except TooHard:
        return term
    return shorter if 3 * shorter.size < 2 * term.size else term


def _is_call(term: Term) -> bool:
    return term.op not in (*_BINARY, "neg", "^")
