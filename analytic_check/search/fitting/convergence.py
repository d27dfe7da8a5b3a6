"""Does training satisfy the constraint once the last layer has converged? The `at_convergence` answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy import linalg

from analytic_check import budget, numbers
from analytic_check.backends.choice import AUTO
from analytic_check.backends.rationals import Rationals
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.interpolant import enforced_on, numerics_at
from analytic_check.errors import NotProved, OutOfTime, require
from analytic_check.kernel import Claim, Json, box_json, graph_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.answer import Answer
from analytic_check.search.covers.cover import find_cover
from analytic_check.search.fitting.enclosing import PRECISE_BITS
from analytic_check.search.fitting.features import Features, find_features
from analytic_check.search.fitting.last_layer import LastLayer, find_last_layer
from analytic_check.search.fitting.least_squares import pivots
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, LinearForm, hull, is_affine, relations, stationary
from analytic_check.wording.names import names_words
from analytic_check.wording.subject import where_defined

_BLOCK = 4096  # rows at once, so that memory does not grow with their number
_ROOM = 4  # what holds within so many times the radius holds within the radius in any arithmetic
_ATTEMPTS = [(53, places) for places in (2, 4, 6, 8, 10, 12)] + [(PRECISE_BITS, places) for places in (14, 20)]


def decide_at_convergence(fit: Fit, box: Box, names: Sequence[int], earlier: Sequence[Claim]) -> Answer:
    """`names` are the rows' numbers in the user's data."""
    problem, learned = fit.problem, list(fit.learned)
    question = {"box": box_json(box), "learned": learned, "verdict": "learned"}
    if enforced_on(learned, earlier) == box:
        claim = certify(problem, "at_convergence", question, {}, earlier)
        return Answer(claim, "the architecture enforces it, converged or not" + where_defined(problem, question))
    if set(problem.relations) != {"="} or not problem.is_pointwise:
        return Answer.obstructed("the argument covers equalities that are linear in the outputs, and no others")
    try:
        with np.errstate(all="ignore"):
            return _Search(fit, box, names).answer(question)
    except NotProved as error:
        return Answer.obstructed(str(error))


class _Search:
    def __init__(self, fit: Fit, box: Box, names: Sequence[int]) -> None:
        self.fit, self.problem, self.box, self.names = fit, fit.problem, box, names
        self.extent, self.table = hull(box, fit.box), fit.table(Plain())
        self.sample = replace(fit, rows=fit.rows[:: max(1, len(fit.rows) // 500)])

    def answer(self, question: Json) -> Answer:
        problem, layer = self.problem, find_last_layer(self.sample)
        found = [self._equality(element) for element in range(problem.h.size)]
        forms = list(dict.fromkeys(linear for _, linear in found if linear))
        rows = sorted({row for linear in forms for row in self._anchors(linear)}) or [0]
        anchors = [self.fit.rows[row][: problem.inputs] for row in rows]
        last = sorted(tensor.attr[0] for tensor in layer.tensors)
        goal = stationary.ZeroAtConvergence(
            problem, self.fit.learned, tuple(last), Fraction(1), tuple(anchors), self.extent, self.box, 0
        )
        radius, bits = self._radius(goal, forms)
        covers = {linear: self._cover(replace(goal, radius=radius), linear) for linear in forms if linear.idle}
        entries = []
        for element, (entry, linear) in enumerate(found):
            if linear:
                entry |= {"bits": bits} | ({"cover": covers[linear]} if linear.idle else {})
                entry["slope"] = self._slope(replace(goal, element=element), entry, layer)
            entries.append(entry)
        statement = question | {"last_layer": last, "radius": numbers.to_text(radius)}
        statement |= {"anchors": list(map(point_json, anchors)), "extent": box_json(self.extent)}
        claim = certify(problem, "at_convergence", statement, {"equalities": entries})
        reason = (
            f"the labels of all {len(self.fit.rows):,} distinct rows satisfy it, so it holds exactly wherever the"
            f" squared loss is stationary in {names_words(last)}"
        )
        reason += f", with the other weights within {statement['radius']} of the stored ones" * (
            len(last) < len(goal.learned)
        )
        with suppress(OutOfTime, linalg.LinAlgError):
            reason += self._remarks(layer)
        return Answer(claim, reason)

    def _equality(self, element: int) -> tuple[Json, LinearForm | None]:
        h, g = build.element(self.problem.h, element), relations.of_constraints(self.problem)[element]
        assert g is not None
        features = find_features(h, self.sample)
        if not features and (identity := find_identity(h, self.extent, self.fit.tensors)):
            return {"identity": identity}, None
        require(is_affine(g), "the argument covers equalities that are linear in the inputs and outputs, and no others")
        self._require_exact_labels(g)
        if not (features and features.can_vanish):
            raise NotProved("the last layer cannot make h vanish: h has a term that none of its weights multiplies")
        if not (form := features.evidence(self.fit, self.extent)):
            raise NotProved("h is not shown to be linear in the last hidden layer")
        linear = self._without_dead_units(features)
        return {**form, "idle": list(linear.idle)}, linear

    def _require_exact_labels(self, g: Node) -> None:
        budget.progress("checking the labels")
        missed = [row for row, sign in enumerate(relations.signs_on_data(g, self.fit, AUTO)) if sign != 0]
        if missed:
            most = np.abs(run(g, Plain(), {relations.row_of(self.problem): self.table})).max()
            size = f"by up to {most:.2g}" if most > 1e-12 else "by a rounding error"
            raise NotProved(
                f"the labels of {len(missed):,} of the {len(self.fit.rows):,} rows, row {self.names[missed[0]]} first,"
                f" are not shown to satisfy it: they miss it {size}, and the argument needs exact labels"
            )

    def _blocks(self, root: Node) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows' numbers, with the root's values on them."""
        for start in range(0, len(self.table), _BLOCK):
            x = self.table[start : start + _BLOCK, : self.problem.inputs]
            values = np.broadcast_to(run(root, Plain(), {self.problem.x: x}), (len(x), root.size))
            require(np.isfinite(values).all(), "the network is undefined on some row of the data, or overflows")
            yield start + np.arange(len(x)), values

    def _without_dead_units(self, features: Features) -> LinearForm:
        alive = np.any([values.any(axis=0) for _, values in self._blocks(features.linear.features)], axis=0)
        return replace(features.linear, idle=tuple(np.flatnonzero(~alive).tolist()))

    def _anchors(self, linear: LinearForm) -> list[int]:
        """As many rows as features, on which the features are as independent as pivoting can keep them."""
        working = build.gather([linear.features], np.setdiff1d(np.arange(linear.features.size), linear.idle))
        require(
            working.size <= len(self.table),
            f"the last layer reads {working.size:,} features, so it needs at least as many distinct rows, and the data"
            f" have {len(self.table):,}",
        )
        rows, kept = np.zeros(0, dtype=np.int64), np.zeros((0, working.size))
        for block, values in self._blocks(working):
            rows, kept = np.append(rows, block), np.vstack([kept, values])
            if len(rows) > working.size:
                chosen = pivots(kept.T)
                rows, kept = rows[chosen], kept[chosen]
        return rows.tolist()

    def _radius(self, goal: stationary.ZeroAtConvergence, forms: list[LinearForm]) -> tuple[Fraction, int]:
        """A radius within which the features have full rank, and the precision that shows it."""
        # A small radius wakes fewer idle units.
        for bits, places in _ATTEMPTS[2 * any(linear.idle for linear in forms) :]:
            with suppress(NotProved):
                for linear in forms:
                    stationary.require_rank(
                        replace(goal, radius=Fraction(_ROOM, 10**places)), linear, numerics_at(bits)
                    )
                return Fraction(1, 10**places), bits
        raise NotProved("the features are not shown to be independent on the data, as when two units are nearly alike")

    def _cover(self, goal: stationary.ZeroAtConvergence, linear: LinearForm) -> Json:
        test = stationary.idleness(replace(goal, radius=_ROOM * goal.radius), linear).passes
        if not (cover := find_cover(self.box, test, most_cells=5000, most_bits=53)):
            raise NotProved("some units are 0 on all the data, and are not shown to be so on the box")
        return cover

    def _slope(self, goal: stationary.ZeroAtConvergence, entry: Json, layer: LastLayer) -> Json:
        problem, row = self.problem, relations.row_of(self.problem)
        g = relations.of_constraints(problem)[goal.element]
        assert g is not None
        points = np.eye(row.size + 1, row.size, dtype=int)[problem.inputs :].astype(object) * Fraction(1)
        try:
            values = np.broadcast_to(run(g, Rationals(), {row: points}), (len(points), 1))[:, 0]
        except NotProved:
            raise NotProved("the constraint's coefficients are not all rational") from None
        c = values[:-1] - values[-1]
        direction = layer.direction(c, goal.h)
        last = [problem.weights[name] for name in goal.last]
        entry |= {"c": point_json(c), "direction": {name: graph_json(v, last) for name, v in direction.items()}}
        gap = stationary.slope_gap(goal, build.const(c), direction)
        if not (
            identity := find_identity(gap, self.extent, self.fit.tensors, first_cuts=set(layer.leaves) & set(walk(gap)))
        ):
            raise NotProved("the last layer is not shown to be able to remove the violation")
        return identity

    def _remarks(self, layer: LastLayer) -> str:
        """From one QR factorisation of the features beside the residuals, in floats."""
        size, outputs = layer.features.size, self.problem.network.size
        triangle, violation = np.zeros((0, size + outputs)), 0.0
        for rows, values in self._blocks(build.concat([layer.features, self.problem.network, self.problem.h])):
            residuals = self.table[rows, self.problem.inputs :] - values[:, size : size + outputs]
            triangle = linalg.qr(np.vstack([triangle, np.c_[values[:, :size], residuals]]), mode="raw")[1]
            violation = max(violation, np.abs(values[:, size + outputs :]).max())
        refit, _, rank, singular = linalg.lstsq(triangle[:, :size], triangle[:, size:], cond=1e-15)
        words = f"; in floats, the stored weights miss it by up to {violation:.2g} on the data"
        if (change := layer.change(refit)) is not None:
            words += f", and refitting the last layer by least squares moves a weight by up to {change:.2g}"
        least, most = singular[rank - 1], singular[0]
        return words + (
            f"; the features' singular values run from {most:.2g} down to {least:.2g}, so with frozen features gradient"
            f" descent needs about {(most / least) ** 2 / 2:.1g} steps or more to cut the slowest part by a factor of e"
        )
