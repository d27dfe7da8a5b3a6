"""Equations that the weights must meet if h is identically zero: from its poles, or from a Taylor coefficient."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from analytic_check.elaborate.if_zero import shared_nodes
from analytic_check.kernel import Json, Poly, graph_json, point_json
from analytic_check.network import calculus
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Point
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.parameters.equations import Case
from analytic_check.search.parameters.polynomials import WeightAlgebra
from analytic_check.search.taylor.formulas import BITS
from analytic_check.theories.parameters import IfZero, Question, Segment, Unit, alternatives
from analytic_check.theories.taylor import Laurent

_COUNTS = (2, 4, 7, 10, 14)  # of Taylor coefficients


class Consequence(NamedTuple):
    alternatives: list[tuple[Node, ...]]  # in one of which all values are zero
    prove: Callable[[IfZero, Sequence[Prover]], Any]  # with a prover for each alternative


def written(goal: IfZero, f: Node) -> list[Json]:
    return graph_json(f, shared_nodes(goal))


def consequence(question: Question, case: Case) -> Consequence | None:
    has_softplus = any(node.op == "apply" and node.attr == "softplus" for node in walk(question.h))
    for segment in segments(question):
        f = derivative = segment.function(question.h, question.box)
        if case.makes_zero(f):
            continue
        for order in range(3 if has_softplus else 1):
            derivative = calculus.partial(derivative, 1, 0) if order else f
            if found := _from_poles(case, segment, order, derivative):
                return found
        if found := _from_coefficient(case, segment, f):
            return found
    return None


def segments(question: Question) -> Iterator[Segment]:
    n, on, zero, one = question.problem.inputs, question.on, Fraction(0), Fraction(1)
    lines: list[tuple[Point, Point]]
    if on:
        starts = [start for start in (zero, one, on.mid) if on.holds(start)]
        lines = [((start,), (min(on.hi - start, one) or max(on.lo - start, -one),)) for start in starts]
    else:
        axes = [tuple(Fraction(i == k) for i in range(n)) for k in range(n)]
        slanted = [tuple(Fraction(k**i) for i in range(n)) for k in (1, -1, 2, 3)]
        lines = [(at, way) for at in ((zero,) * n, slanted[2]) for way in dict.fromkeys(axes + slanted)]
    return (Segment(element, at, way) for at, way in lines for element in range(question.h.size))


def _segment_json(segment: Segment) -> Json:
    return {"element": segment.element, "at": point_json(segment.at), "direction": point_json(segment.direction)}


def _is_entire(algebra: WeightAlgebra, atom: int) -> bool:
    name, body = algebra.calls.get(atom, (algebra.atoms[atom].kind, algebra.atoms[atom].body))
    is_known = name in ("exp", "sin", "cos", "erf")
    return atom == algebra.t or (is_known and all(_is_entire(algebra, a) for a in algebra.moving_atoms(body)))


def _from_poles(case: Case, segment: Segment, order: int, f: Node) -> Consequence | None:
    algebra, t = case.algebra, case.algebra.t
    p, multiples = case.reduced(case.value(f))
    atoms = sorted(a for a in algebra.moving_atoms(p) if not _is_entire(algebra, a))
    parts, units = p.coefficients(atoms), []
    if not atoms or any(len(m) > 1 for m in parts):
        return None
    for atom in atoms:
        name, argument = algebra.calls.get(atom, ("", p))
        line, own = argument.collect(t), {m[0][1]: part for m, part in parts.items() if m and m[0][0] == atom}
        if name != "tanh" or any(algebra.moving_atoms(q) - {t} for q in (argument, *own.values())):
            return None
        terms = {(m, n): c for n, part in own.items() for m, c in part.collect(t).items()}
        if set(line) - {0} != {1} or any(m.denominator > 1 or m < 0 or n < 1 or n.denominator > 1 for m, n in terms):
            return None
        slope, bias = algebra.graph(line[1]), algebra.graph(line.get(0, algebra.lift(0)))
        units.append(Unit(slope, bias, {(int(m), int(n)): algebra.graph(c) for (m, n), c in terms.items()}))
    if any(all(map(case.makes_zero, values)) for values in alternatives(units)):
        return None

    def prove(goal: IfZero, provers: Sequence[Prover]) -> Any:
        listed = [
            {
                "slope": written(goal, slope),
                "bias": written(goal, bias),
                "terms": [{"t": m, "tanh": n, "times": written(goal, c)} for (m, n), c in terms.items()],
            }
            for slope, bias, terms in units
        ]
        entire = written(goal, algebra.graph(parts.get((), algebra.lift(0))))
        choices = {**_segment_json(segment), "order": order, "units": listed, "entire": entire}
        return by(goal, "poles", lambda equal: case.prove_zero(equal, multiples), *provers, **choices)

    return Consequence(alternatives(units), prove)


def _first_coefficients(case: Case, f: Node) -> list[Poly] | None:
    """Up to the first that the case does not make zero."""
    algebra = case.algebra
    for count in _COUNTS:
        series = Laurent(algebra.exact, lambda _: False)
        series.symbols |= {weight: [p] for weight, p in case.weights.items()}
        found = [part[0, 0] for part in series.coefficients(f, count, 0, lambda _, p: p)]
        if not all(p for p, _ in series.demands):
            return None
        for k, p in enumerate(found):
            if not algebra.seems_zero(case.reduced(p)[0]):
                return found[: k + 1]
    return None


def _from_coefficient(case: Case, segment: Segment, f: Node) -> Consequence | None:
    if not (found := _first_coefficients(case, f)):
        return None
    values = list(map(case.algebra.graph, found))

    def prove(goal: IfZero, provers: Sequence[Prover]) -> Any:
        choices = {"solved": case.places(goal), "coefficients": [written(goal, value) for value in values]}
        series = {"bits": BITS, "named": [], "extra_terms": 0}
        return by(goal, "coefficient", lambda _: series, *provers, **_segment_json(segment), **choices)

    return Consequence([(values[-1],)], prove)
