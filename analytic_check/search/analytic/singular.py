"""Deciding whether a function is analytic on a box, and finding where it is not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.elaborate.analytic import singular
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Field, Json, Singular, point_json
from analytic_check.network import build
from analytic_check.network.calculus import has_corner, has_jump, is_partial, needs_no_negative, needs_no_zero
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import along
from analytic_check.numbers import Box, Interval, Point, brief, last_place
from analytic_check.search import sampling as suspects
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.bounds.beam import narrow_peaks
from analytic_check.search.plain import sample
from analytic_check.search.points import generic_point, simplest
from analytic_check.search.zeros.isolation import isolate
from analytic_check.search.zeros.probe import nonzero_witness
from analytic_check.theories.analytic import hull, inside, on_line, sign_at
from analytic_check.theories.covers import hazards
from analytic_check.wording.numerals import listed

_BITS = 256
_LOCATION_DIGITS = 15
_VALUES_AT_ONCE = 2_000_000
_ELEMENTS_TRIED = 8


@dataclass(frozen=True)
class Singularity:
    node: Node
    place: Box  # holds the singular point
    evidence: Json  # for `Singular` on any box that covers the place
    cause: str
    is_narrow: bool = True

    @property
    def undefined(self) -> bool:
        """Whether h has no value there, as opposed to a kink or the edge of a root's domain."""
        return "at" in self.evidence or needs_no_zero(self.node)

    @property
    def point(self) -> Point:
        return tuple(simplest(side) if side.holds(Fraction(0)) else side.mid for side in self.place)

    @property
    def words(self) -> str:
        if not self.is_narrow:
            return f"{self.cause} between two points of the box"
        return f"{self.cause} {'near' if any(side.width for side in self.place) else 'at'} {self.location('x')}"

    def location(self, variable: str) -> str:
        coordinates = listed(self.point, lambda x: brief(x, 12))
        return f"{variable} = {coordinates if len(self.place) == 1 else f'({coordinates})'}"


def regularity(h: Node, box: Box, smooth: bool = True) -> Json | Singularity | None:
    """Evidence that h is analytic (or defined) on the box, a place where it is not, or None."""
    search = _Search(h, box, smooth)
    if not search.nodes or symbols_in(h):
        return find_regular(h, box, smooth)
    if found := search.by_sampling():
        return found
    # A cover that must fail can take long to do so, so it gets its full share only after the search for a singularity.
    with suppress(OutOfTime), budget.searching(0.3):
        if (evidence := find_regular(h, box, smooth, 150 if len(box) == 1 else 4000)) is not None:
            return evidence
    with suppress(OutOfTime), budget.searching(0.5):
        if found := search.by_descent():
            return found
    with suppress(OutOfTime), budget.searching(0.25):
        if found := search.by_enclosures():
            return found
    return find_regular(h, box, smooth)


def find_singular(h: Node, box: Box, kinks: bool = True) -> Singularity | None:
    """Without `kinks`, only places where h may be undefined count."""
    search = _Search(h, box, kinks)
    return search.by_sampling() or search.by_descent()


class _Search:
    def __init__(self, h: Node, box: Box, kinks: bool) -> None:
        self.h, self.box, self.kinks = h, box, kinks
        self.nodes = [node for node in hazards(h, box, kinks) if kinks or is_partial(node)]
        self.places = {node: place for place, node in enumerate(walk(h))}

    def _sampled(self, points: np.ndarray) -> Iterator[tuple[Node, np.ndarray]]:
        """Each hazard with its argument's values. One pass for each would take time quadratic in the depth."""
        start, widest = 0, max((node.size for node in self.nodes), default=1)
        while group := self.nodes[start : start + max(1, min(start, _VALUES_AT_ONCE // (widest * len(points))))]:
            values = sample(build.concat(node.args[0] for node in group), points)
            ends = np.cumsum([node.args[0].size for node in group])
            yield from zip(group, np.split(values, ends[:-1], axis=1), strict=True)
            start += len(group)

    def by_sampling(self) -> Singularity | None:
        points = suspects.samples_for(self.h, self.box)
        for node, values in self._sampled(points):
            lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
            for i in np.flatnonzero((lowest <= 0) & ((highest >= 0) | needs_no_negative(node)))[:_ELEMENTS_TRIED]:
                rows = np.nanargmin(abs(values[:, i])), np.nanargmin(values[:, i]), np.nanargmax(values[:, i])
                nearest, low, high = (suspects.exact_point(points[row], self.box) for row in rows)
                found = (values[rows[0], i] == 0 and self._at(node, int(i), nearest)) or None
                if found := found or self._between(node, int(i), low, high) or self._at(node, int(i), low):
                    return found
        return None

    def by_descent(self) -> Singularity | None:
        points = suspects.closest_approaches(self.nodes, self.box) if len(self.box) > 1 else []
        points = points or [generic_point(self.box, 0)]
        floats = np.array([build.const(point).attr.nearest for point in points])
        candidates = []
        for node, values in self._sampled(floats):
            sizes = np.nan_to_num(values, nan=np.inf)
            sizes = np.minimum(abs(sizes), np.where(sizes * np.sign(np.median(sizes, axis=0)) < 0, 0, np.inf))
            for i in np.argsort(sizes.min(axis=0))[: _ELEMENTS_TRIED * (1 if len(self.box) > 1 else 8)].tolist():
                candidates.append((node, i, points[int(sizes[:, i].argmin())]))
        for node, i, point in candidates:
            others = [generic_point(self.box, 1), *points[:4]]
            crossings = (self._between(node, i, point, other) for other in others)
            if found := next(filter(None, crossings), None) or self._at(node, i, point):
                return found
        # On the axes through a point such as the origin, the argument may be zero throughout.
        candidates += [(node, i, generic_point(self.box, 0)) for node, i, _ in candidates[:1] if len(self.box) > 1]
        return next(filter(None, (self._along_axes(*candidate) for candidate in candidates)), None)

    def by_enclosures(self) -> Singularity | None:
        """For an argument that is flat on the samples, and changes sign only in a needle."""
        start = generic_point(self.box, 0)
        for node in reversed(self.nodes) if len(self.box) > 1 else ():
            argument = node.args[0]
            signs = np.sign(sample(argument, build.const(start).attr.nearest[None])[0])
            for points in narrow_peaks(argument, [">=" if sign > 0 else "<=" for sign in signs], self.box):
                there = sample(argument, build.const(points[0]).attr.nearest[None])[0]
                for i in np.flatnonzero(there * signs < 0)[:_ELEMENTS_TRIED].tolist():
                    if found := self._between(node, i, points[0], start):
                        return found
        return None

    def _checked(self, node: Node, i: int, place: Box, evidence: Json) -> Singularity | None:
        bits = _bits_for(node)
        for index in [i] if node.size == node.args[0].size else range(node.size):
            complete = {"node": self.places[node], "element": index, "bits": bits, **evidence}
            with suppress(NotProved):
                fact = singular(Singular(self.h, place), Field(complete, "evidence"), Context())
                return Singularity(node, place, Proved(complete, fact), _cause(self.h, node, i, place, self.box))
        return None

    def _at(self, node: Node, i: int, point: Point) -> Singularity | None:
        return self._checked(node, i, hull([point]), {"at": point_json(point)}) if is_partial(node) else None

    def _between(self, node: Node, i: int, a: Point, b: Point) -> Singularity | None:
        argument, bits = build.element(node.args[0], i), _bits_for(node)
        side = sign_at(argument, a, bits, AUTO)
        if side * sign_at(argument, b, bits, AUTO) >= 0:
            return None
        if needs_no_negative(node) and not self.kinks:
            return self._at(node, i, a if side < 0 else b)
        if bits == FLOAT_BITS:
            found = self._checked(node, i, hull([a, b]), {"between": [point_json(a), point_json(b)]})
            return found and replace(found, is_narrow=False)
        a, b = _bisected(argument, a, b, side)
        if found := self._at(node, i, tuple(map(simplest, hull([a, b])))) if needs_no_zero(node) else None:
            return found
        return self._checked(node, i, hull([a, b]), {"between": [point_json(a), point_json(b)]})

    def _along_axes(self, node: Node, i: int, point: Point) -> Singularity | None:
        """Where the argument touches zero without changing sign, only a proof of that zero will do."""
        if not (self.kinks or needs_no_zero(node)):
            return None
        for at, direction, on in self._axes_through(point):
            f = along(build.element(node.args[0], i), at, direction)
            analytic, witness = find_regular(f, (on,), True, 3000), nonzero_witness(f, on)
            if analytic is None or witness is None:
                continue
            zeros = [zero for zero, _ in isolate(f, on, _LOCATION_DIGITS, analytic).zeros]
            gaps = [on.lo, *(simplest(Interval(a.hi, b.lo).halves()[0].halves()[1]) for a, b in pairwise(zeros)), on.hi]
            for zero, alone in list(zip(zeros, pairwise(gaps), strict=False))[:_ELEMENTS_TRIED]:
                ends = on_line(at, direction, zero)
                if inside(hull(ends), self.box):
                    exact = self._at(node, i, ends[0]) if not zero.width else None
                    if found := exact or self._touching(node, i, f, at, direction, Interval(*alone)):
                        return found
        return None

    def _axes_through(self, point: Point) -> Iterator[tuple[Point, Point, Interval]]:
        wide = [j for j, side in enumerate(self.box) if side.width]
        for j in wide[:_ELEMENTS_TRIED] or range(len(self.box)):
            at = tuple(Fraction(0) if k == j else x for k, x in enumerate(point))
            direction = tuple(Fraction(k == j) for k in range(len(point)))
            for reach in (0,) if wide else (Fraction(1, 1000), Fraction(1, 10**30)):
                yield at, direction, Interval(self.box[j].lo - reach, self.box[j].hi + reach)

    def _touching(self, node: Node, i: int, f: Node, at: Point, direction: Point, on: Interval) -> Singularity | None:
        analytic = find_regular(f, (on,), True, 3000)
        found = None if analytic is None else isolate(f, on, _LOCATION_DIGITS, analytic)
        if not found or len(found.zeros) != 1 or found.unresolved:
            return None
        ((zero, multiplicity),) = found.zeros
        line: Json = {"at": point_json(at), "direction": point_json(direction), "on": on.to_pair()}
        line |= {"zero": zero.to_pair(), "multiplicity": multiplicity}
        line["evidence"] = {**found.evidence, "witness": nonzero_witness(f, on)}
        return self._checked(node, i, hull(on_line(at, direction, zero)), {"line": line})


def _bits_for(node: Node) -> int:
    return FLOAT_BITS if suspects.is_large(node) else _BITS


def _bisected(f: Node, a: Point, b: Point, side: int) -> tuple[Point, Point]:
    """Points between a and b, very close to each other, at which f still has opposite signs."""
    pieces = 16
    for _ in range(_LOCATION_DIGITS):
        # The offset keeps the points away from round numbers, where the zero itself is likely to be.
        shares = [Fraction(100 * k - 37, 100 * pieces) for k in range(1, pieces + 1)]
        points = [tuple(_rounded(x + s * (y - x), y - x) for x, y in zip(a, b, strict=True)) for s in shares]
        with AUTO.at(53 if len(a) > 1 else _BITS) as balls:
            signs = balls.signs(run(f, balls, {build.inputs(len(a)): balls.points(points)}))[:, 0].tolist()
        first = signs.index(-side) if -side in signs else pieces
        b = points[first] if first < pieces else b
        a = next((points[k] for k in reversed(range(first)) if signs[k] == side), a)
    return a, b


def _rounded(value: Fraction, scale: Fraction) -> Fraction:
    return round(value / (unit := last_place(scale, 5))) * unit if scale else value


def _cause(h: Node, node: Node, i: int, place: Box, box: Box) -> str:
    if node.op == "where" or has_corner(node):
        return "a kink" if node.op == "apply" else "a switch between two formulas"
    if has_jump(node):
        return "a derivative across a kink"
    if needs_no_negative(node):
        name = "a logarithm" if node.op == "apply" else "a root"
        is_negative = sign_at(build.element(node.args[0], i), tuple(s.mid for s in place), _bits_for(node), AUTO) < 0
        return (
            f"{name} of a negative number"
            if is_negative and not any(s.width for s in place)
            else f"the edge of the domain of {name}"
        )
    return "a division by zero" if suspects.is_large(h) else _kind_of_division(h, place, box)


def _kind_of_division(h: Node, place: Box, box: Box) -> str:
    """By the size of h as the place is approached. The certificate shows only the division by zero."""
    offsets = [x - side.mid or Fraction(1, 7) for x, side in zip(generic_point(box, 2), place, strict=True)]
    points = [[side.mid + d / 10**k for side, d in zip(place, offsets, strict=True)] for k in (6, 11)]
    with AUTO.at(4 * _BITS) as balls:
        lo, hi = balls.bounds(run(h, balls, {build.inputs(len(box)): balls.points(points)}))
    far, near = np.broadcast_to(np.maximum(abs(lo), abs(hi)).max(axis=1), 2)
    if not np.isfinite(far):
        return "a division by zero"
    return "a pole (a division by zero)" if near > 100 * far + 1e-200 else "a division by zero, which looks removable,"
