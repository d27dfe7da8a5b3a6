"""Finding evidence for `Nonnegative`. Its costly leaves come with their facts."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Domain, Json, Nonnegative, StrictSign, evaluation, point_json, structure
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, products, symbols_in, walk
from analytic_check.numbers import Box, Interval, Point, to_text
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.bounds.frontier import positive_cover
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.search.inequalities import signs, touching
from analytic_check.search.inequalities.shifts import Shift, by_shift
from analytic_check.search.substitution.decide import nonnegative_by_branches
from analytic_check.theories.covers import Cells, cell_test
from analytic_check.theories.inequalities import by_convexity, by_monotonicity

_GOALS = 400  # in one search
_DEPTH = 6  # of goals about other functions: slopes, factors, parts
_SPLITS = 30
_NOISE = 1e-11
_FORMULA_SIZE = 200  # multiplications; beyond them exact algebra is slow, and seldom gives a sign


class _Refuted(Exception):
    """A function that the search hoped to be at least 0 is negative somewhere."""


class Search:
    """`suspects` collects points at which the search saw its goal fail, or come near to failing."""

    def __init__(self) -> None:
        self.suspects: list[Point] = []
        self.shifts: list[Shift] = []
        self._goals = 0
        self._proofs: dict[tuple[Node, Box], Json | None] = {}

    def prove(self, g: Node, box: Box, depth: int = 0) -> Json | None:
        budget.tick()
        self._goals += 1
        if (g, box) not in self._proofs and depth <= _DEPTH and self._goals <= _GOALS:
            self._proofs[g, box] = None  # a goal is of no use in its own proof
            try:
                self._proofs[g, box] = self._prove(g, box, depth)
            except OutOfTime:
                del self._proofs[g, box]
                raise
        return self._proofs.get((g, box))

    def _prove(self, g: Node, box: Box, depth: int) -> Json | None:
        proof: Json | None
        if proof := signs.by_ranges(g, box) or signs.by_shares(g, box):
            return proof
        if self.shifts and not depth and g.size > 1:
            return self._by_elements(g, box, depth)
        if not depth and (proof := by_shift(g, box, self.shifts)):
            return proof
        with suppress(_Refuted):
            return self._for_all_weights(g, box, depth) if symbols_in(g) else self._for_stored_weights(g, box, depth)
        return None

    def _for_all_weights(self, g: Node, box: Box, depth: int) -> Json | None:
        values = signs.sampled(g, box)[g]
        if _has_negative(values):
            return None
        return (
            self._by_identity(g, box, values)
            or signs.by_algebra(g, box)
            or self._by_facts(g, box, depth)
            or (self._by_elements(g, box, depth) if g.size > 1 else signs.by_cases(g, box))
            or (self._by_monotonicity(g, box, depth) if g.size == 1 else None)
        )

    def _for_stored_weights(self, g: Node, box: Box, depth: int) -> Json | None:
        point, is_clear = touching.least_point(g, box)
        self._refute_at(g, point)
        if is_clear:
            # A wide margin in many inputs can still need more cells than there is time for.
            proof = self._by_branches(g, box) or self._by_cover(g, box, 2_000, 200)[0]
            proof = proof or _briefly(lambda: self._exactly(g, box, depth))
            proof, stuck = (proof, None) if proof else self._by_cover(g, box, 4_000_000, 200)
            if proof or stuck is None:
                return proof
            point = stuck
        if g.size > 1:
            return signs.by_algebra(g, box) or self._by_elements(g, box, depth)
        local = [lambda: self._around(g, box, point, depth, _SPLITS), lambda: self._by_zeros(g, box)]
        # Cutting the box at the touch needs its exact place, which is not known if it is irrational.
        first, second = local if all(x.denominator < 100 for x in point) else reversed(local)
        return (
            self._by_identity(g, box, signs.sampled(g, box)[g])
            or (self._at_a_minimum(g, box, point, depth) if _is_network(g) else None)
            or self._by_cover(g, box, 300, 40)[0]
            or _briefly(lambda: self._exactly(g, box, depth))
            or (None if _is_network(g) else _briefly(lambda: self._at_a_minimum(g, box, point, depth)))
            or _briefly(first, 0.6)
            or _briefly(second, 0.6)
            or self._by_factors(g, box, depth)
            or self._by_cover(g, box, 200_000 if not depth else 5_000, 1100)[0]
        )

    def _exactly(self, g: Node, box: Box, depth: int) -> Json | None:
        return signs.by_algebra(g, box) or signs.by_cases(g, box) or self._by_facts(g, box, depth)

    def _refute_at(self, g: Node, point: Point) -> None:
        self.suspects.append(point)
        for index in range(min(g.size, 8)):
            with suppress(NotProved):
                evaluation.by_balls(StrictSign(build.element(g, index), Domain.at(point), (-1,)), 256, AUTO)
                raise _Refuted

    def _by_cover(self, g: Node, box: Box, cells: int, halvings: int) -> tuple[Json | None, Point | None]:
        """The proof, or else the point at which the cover got stuck, if that is why it failed."""
        failed: list[Cells] = []
        test = cell_test(Nonnegative(g, Domain(box))).passes
        cover = find_cover(box, test, False, by_looseness(g), cells, 1024, halvings, failed.append)
        if cover:
            return {"by": "cover", "cover": cover}, None
        (cell,) = failed[0].boxes()
        self._refute_at(g, tuple(side.mid for side in cell))
        self._refute_at(g, stuck := touching.simplest_near(cell, box))
        return None, stuck if failed[0].depth.max() >= 30 else None

    def _by_branches(self, g: Node, box: Box) -> Json | None:
        if isinstance(found := nonnegative_by_branches(g, box), tuple):
            self._refute_at(g, found)
            return None
        return found

    def _by_zeros(self, g: Node, box: Box) -> Json | None:
        between: list[Point] = []
        with suppress(NotProved):
            return touching.by_zeros(g, box, between)
        for point in between:
            self._refute_at(g, point)
        return None

    def _by_identity(self, g: Node, box: Box, values: np.ndarray) -> Json | None:
        identity = None if (abs(values) > 1e-9).any() else find_identity(g, box)
        return identity and {"by": "identity", "identity": identity}

    def _by_elements(self, g: Node, box: Box, depth: int) -> Json | None:
        proofs = []
        for element in structure.by_elements(Nonnegative(g, Domain(box))).premises:
            self._goals -= 1
            if not (proof := self.prove(element.f, box, depth)):
                return None
            proofs.append(proof)
        return {"by": "elements", "proofs": proofs}

    def _by_facts(self, g: Node, box: Box, depth: int) -> Json | None:
        order, facts = walk(g), []
        for node, index, lo, hi in signs.useful_facts(g, box):
            bound, is_lower = (lo, True) if hi == math.inf else (hi, False)
            lemma, _ = structure.by_lemma(Nonnegative(g, Domain(box)), node, index, bound, is_lower).premises
            if not (proof := self.prove(lemma.f, box, depth + 1)):
                return None
            place = {"node": order.index(node), "element": index}
            facts.append({**place, "bound": to_text(bound), "lower": is_lower, "proof": proof})
        return {"by": "ranges", "facts": facts, "cases": []} if facts else None

    def _by_factors(self, g: Node, box: Box, depth: int) -> Json | None:
        for form, evidence in touching.factored_forms(g, box) if depth < 2 else ():
            if proof := signs.by_ranges(form, box) or self._exactly(form, box, depth + 1):
                return {"by": "form", **evidence, "proof": proof}
        return None

    def _around(self, g: Node, box: Box, point: Point, depth: int, splits: int) -> Json | None:
        """Cut the box down around a point at which g touches zero, until g is monotone or convex there."""
        self._goals += 1
        if self._goals > _GOALS:
            return None
        if proof := self._by_convexity(g, box, point, depth) or self._by_monotonicity(g, box, depth):
            return proof
        if not splits or not (split := touching.split_towards(g, box, point)):
            return None
        (axis, at), proofs = split, []
        for half in structure.by_splitting(Nonnegative(g, Domain(box)), axis, at).premises:
            part = half.domain.box
            proof = signs.by_ranges(g, part)
            if not proof and part[axis].holds(point[axis]):
                proof = self._around(g, part, point, depth, splits - 1)
            elif not proof:
                proof = self._elsewhere(g, part, depth, splits - 1)
            if not proof:
                return None
            proofs.append(proof)
        return {"by": "split", "axis": axis, "at": to_text(at), "proofs": proofs}

    def _at_a_minimum(self, g: Node, box: Box, point: Point, depth: int) -> Json | None:
        """At a touch with a definite Hessian, g is convex on a small box, and positive on slabs around that."""
        try:
            _, curved, critical, _ = by_convexity(Nonnegative(g, Domain(box)), point).premises
        except NotProved:
            return None
        if not _is_flat(critical.f, critical.domain.box) or not _is_positive(curved.f, critical.domain.box):
            return None
        inner = touching.nonnegative_around(curved.f, point, box)
        if inner is None or not (proof := self._by_convexity(g, inner, point, depth)):
            return None
        for axis, side in enumerate(box):
            for end in (0, 1):
                if (at := inner[axis][end]) != side[end]:
                    slab = (*inner[:axis], Interval(*sorted((at, side[end]))), *inner[axis + 1 :])
                    if not (beside := self._elsewhere(g, slab, depth, _SPLITS)):
                        return None
                    proof = {"by": "split", "axis": axis, "at": to_text(at), "proofs": [beside, proof][:: 1 - 2 * end]}
                    joined = Interval(min(slab[axis].lo, inner[axis].lo), max(slab[axis].hi, inner[axis].hi))
                    inner = (*inner[:axis], joined, *inner[axis + 1 :])
        return proof

    def _elsewhere(self, g: Node, box: Box, depth: int, splits: int) -> Json | None:
        point, is_clear = touching.least_point(g, box)
        self._refute_at(g, point)
        if is_clear and _is_network(g) and (found := positive_cover(g, box, 400_000)):
            return found
        proof, stuck = self._by_cover(g, box, 400_000 if is_clear else 300, 60)
        return proof or self._around(g, box, (stuck if is_clear else None) or point, depth, splits)

    def _by_monotonicity(self, g: Node, box: Box, depth: int) -> Json | None:
        for axis in [axis for axis, side in enumerate(box) if side.width][:16] if depth < _DEPTH else ():
            slope = calculus.partial(g, len(box), axis)
            values = signs.sampled(slope, box)[slope]
            rising = not _has_negative(values)
            if not np.isfinite(values).all() or not (rising or not _has_negative(-values)):
                continue
            _, signed, on_face = by_monotonicity(Nonnegative(g, Domain(box)), axis, rising).premises
            if (defined := find_regular(slope, box, False, 2_000)) is None:
                continue
            proof = self.prove(signed.f, box, depth + 1)
            if face := proof and self.prove(g, on_face.domain.box, depth):
                parts = {"defined": defined, "slope": proof, "face": face}
                return {"by": "monotonicity", "axis": axis, "rising": rising, **parts}
        return None

    def _by_convexity(self, g: Node, box: Box, point: Point, depth: int) -> Json | None:
        try:
            smooth, curved, critical, _ = by_convexity(Nonnegative(g, Domain(box)), point).premises
        except NotProved:
            return None
        gradient, pivots, at = critical.f, curved.f, critical.domain.box
        if not _is_flat(gradient, at) or not _is_positive(pivots, box) or not (flat := find_identity(gradient, at)):
            return None
        analytic = find_regular(smooth.f, box, True, 2_000)
        convex = None
        with suppress(_Refuted):
            # A smaller box is cheaper than a fine cover of this one.
            convex = None if analytic is None else Search()._by_cover(pivots, box, 300, 30)[0]
        if not (value := convex and self.prove(g, at, depth + 1)):
            return None
        parts = {"analytic": analytic, "pivots": convex, "flat": flat, "value": value}
        return {"by": "convexity", "at": point_json(point), **parts}


def _is_network(g: Node) -> bool:
    return products(walk(g)) > _FORMULA_SIZE


def _is_flat(gradient: Node, at: Box) -> bool:
    return bool((abs(signs.sampled(gradient, at)[gradient]) < 1e-9).all())


def _is_positive(f: Node, box: Box) -> bool:
    return bool((signs.sampled(f, box)[f] > 1e-9).all())


def _has_negative(values: np.ndarray) -> bool:
    finite = values[np.isfinite(values)]
    return bool((finite < -_NOISE * (1 + np.median(abs(finite)))).any()) if finite.size else False


def _briefly(attempt: Callable[[], Json | None], share: float = 0.3) -> Json | None:
    with suppress(OutOfTime, NotProved), budget.searching(share):
        return attempt()
    return None
