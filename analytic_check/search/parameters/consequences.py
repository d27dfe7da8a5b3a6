"""Equations that the weights must meet if h is identically zero: from its units, or from a Taylor coefficient."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from analytic_check.elaborate.if_zero import shared_nodes
from analytic_check.kernel import Json, Poly, graph_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Point
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.parameters.equations import Case
from analytic_check.search.parameters.units import as_units
from analytic_check.search.taylor.formulas import BITS
from analytic_check.theories.parameters import Derivative, IfZero, Question, Segment, alternatives
from analytic_check.theories.taylor import Laurent

_COUNTS = (2, 4, 7, 10, 14)  # of Taylor coefficients


class Consequence(NamedTuple):
    alternatives: list[tuple[Node, ...]]  # in one of which all values are zero
    prove: Callable[[IfZero, Sequence[Prover]], Any]  # with a prover for each alternative


def written(goal: IfZero, f: Node) -> list[Json]:
    return graph_json(f, shared_nodes(goal))


def consequence(question: Question, case: Case) -> Consequence | None:
    is_integral = any(node.op == "apply" and node.attr in ("softplus", "erfc") for node in walk(question.h))
    orders = range(3 if is_integral else 1)
    along = [axes for order in orders for axes in combinations_with_replacement(range(len(question.box)), order)]
    for element in range(question.h.size):
        f = build.element(question.h, element)
        for part in () if case.makes_zero(f) else (Derivative(element, axes) for axes in along):
            if found := _from_units(case, part, f, part.function(question.h, question.box)):
                return found
    for segment in segments(question):
        f = segment.function(question.h, question.box)
        if not case.makes_zero(f) and (found := _from_coefficient(case, segment, f)):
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


def _from_units(case: Case, part: Derivative, f: Node, derivative: Node) -> Consequence | None:
    algebra = case.algebra
    p, multiples = case.reduced(case.value(derivative))
    if not (found := as_units(algebra, p, case.value(f))):
        return None
    step, family, units, entire = found
    if any(all(map(case.makes_zero, values)) for values in alternatives(units, family)):
        return None

    def prove(goal: IfZero, provers: Sequence[Prover]) -> Any:
        listed = [
            {
                "slope": [written(goal, value) for value in slope],
                "bias": written(goal, bias),
                "terms": [{"x": list(m), "s": n, "times": written(goal, c)} for (m, n), c in terms.items()],
            }
            for slope, bias, terms in units
        ]
        choices = {"element": part.element, "axes": list(part.axes), "units": listed, "entire": written(goal, entire)}
        return by(goal, step, lambda equal: case.prove_zero(equal, multiples), *provers, **choices)

    return Consequence(alternatives(units, family), prove)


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
