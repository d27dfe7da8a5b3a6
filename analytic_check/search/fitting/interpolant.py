"""Finding and certifying weights near the stored ones that fit the data exactly."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check import budget, numbers
from analytic_check.backends.choice import AUTO
from analytic_check.caching import cached_property
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved, OutOfTime, require
from analytic_check.kernel import Claim
from analytic_check.network.graph import Node
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.fitting.combinations import Combination, find_combinations
from analytic_check.search.fitting.conflicts import across_rows, among_rows, refusal, with_architecture
from analytic_check.search.fitting.enclosing import enclose
from analytic_check.search.fitting.least_squares import System, solve
from analytic_check.search.fitting.relations import (
    Enforced,
    Forced,
    branches_at,
    find_enforced,
    find_forced,
    holds_on_labels,
    kept_equations,
    relation_text,
)
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit
from analytic_check.theories.regions import switches

_STEPS = 1500
_NUDGE = 1e-6
_SCATTERS = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1, 1, 1.5, 1.5, 2, 2)  # as shares of a typical weight


class InterpolantSearch:
    def __init__(self, fit: Fit, earlier: Sequence[Claim], names: Sequence[int]) -> None:
        """`names` are the numbers by which the user knows the rows."""
        self.fit, self.earlier, self.names = fit, earlier, names
        self._combinations: list[Combination] = []  # looked for only once the equations have failed as they stand

    def answer(self, nudge_from: np.ndarray | None = None) -> Answer:
        """With `nudge_from`, a tightly enclosed interpolant in general position beside those weights."""
        with np.errstate(all="ignore"):
            return decided_in_time(lambda: self._answer(nudge_from))

    @cached_property
    def _enforced(self) -> list[Enforced]:
        return find_enforced(self.fit)

    @cached_property
    def _forced(self) -> list[Forced]:
        return find_forced(self.fit, self._enforced)

    @cached_property
    def _stored(self) -> np.ndarray:
        return self.fit.stored(Plain())[0]

    def _answer(self, nudge_from: np.ndarray | None) -> Answer:
        fit = self.fit
        if conflict := refusal(fit, among_rows(fit), self.earlier, self.names):
            return conflict
        require(fit.learned, "the network has no learned weights")
        try:
            fit.check_size()
        except InputError as error:
            excess = f", and there are more equations than learned weights ({fit.size:,})" * (fit.equations > fit.size)
            return Answer.obstructed(f"{error}{excess}; use fewer rows")
        require(np.isfinite(fit.table(Plain())).all(), "the data hold a number too large for floating point")
        if conflict := refusal(fit, with_architecture(fit, self._enforced, self.earlier), self.earlier, self.names):
            return conflict
        for known in self._enforced:
            text = relation_text(known.relation, fit)
            require(
                holds_on_labels(known.relation, fit), f"the outputs obey {text}, and the labels do not do so exactly"
            )
        require(
            np.isfinite(fit.residuals(Plain(), self._stored[None])).all(),
            "the network is undefined or overflows on the data",
        )

        start = self._stored
        if nudge_from is not None:
            start = nudge_from + _NUDGE * np.random.default_rng(0).uniform(-1, 1, fit.size)
        try:
            return self._near(start, precise=nudge_from is not None)
        except NotProved:
            if nudge_from is None and switches(fit.problem.network) and (answer := self._in_another_pattern()):
                return answer
            raise

    def _in_another_pattern(self) -> Answer | None:
        """From starts ever further off: no gradient wakes a unit that is off on the data, or leaves a kink."""
        random, size = np.random.default_rng(0), float(np.sqrt(np.mean(self._stored**2)))
        with suppress(OutOfTime), budget.searching(0.7):
            for share in _SCATTERS:
                start = self._stored + share * size * random.uniform(-1, 1, self.fit.size)
                with suppress(NotProved):
                    return self._from(start, precise=False, steps=_STEPS // 30)
        return None

    def _near(self, start: np.ndarray, precise: bool) -> Answer:
        fit = self.fit
        try:
            return self._from(start, precise)
        except NotProved:
            if self._combinations:
                raise
            self._combinations = list(find_combinations(fit, self._equations()))
            if not self._combinations:
                raise
        conflict = refusal(fit, across_rows(fit, self._combinations), self.earlier, self.names)
        return conflict or self._from(start, precise)

    def _from(self, start: np.ndarray, precise: bool, steps: int = _STEPS) -> Answer:
        failure = None
        for weights, forced, remark in self._solutions(start, steps):
            for relations in self._readings(weights, forced):
                try:
                    answer = self._certified(weights, relations, precise)
                    return Answer(answer.claim, answer.reason + remark)
                except NotProved as error:
                    failure = failure or f"weights {self._gap(weights):.1e} away fit to rounding error, but {error}"
        raise NotProved(failure)

    def _readings(self, weights: np.ndarray, forced: list[Forced]) -> Iterator[list[Forced]]:
        yield forced
        # Units that are off on all the data make the last layer narrower than it looks.
        branches = branches_at(self.fit, weights)
        if branches != self.fit.problem.network and (fewer := find_forced(self.fit, self._enforced, branches)):
            yield fewer

    def _gap(self, weights: np.ndarray) -> float:
        return float(np.abs(weights - self._stored).max())

    def _equations(self, further: Sequence[tuple[Node, np.ndarray]] = ()) -> np.ndarray:
        everywhere = np.arange(len(self.fit.rows))
        kept = kept_equations(self.fit, [*((known.relation, everywhere) for known in self._enforced), *further])
        return np.setdiff1d(kept, [known.equations[0] for known in self._combinations])

    def _solutions(self, start: np.ndarray, steps: int) -> Iterator[tuple[np.ndarray, list[Forced], str]]:
        """Floating-point solutions, the preferred one first, each with the relations that the data force there.

        Past the threshold A z = 0 has two kinds of solution: z = 0, and features that are dependent on the data.
        """
        fit, forced = self.fit, self._forced
        whole = System(fit, self._equations())
        replaced = self._equations([(known.relation, np.arange(len(fit.rows))) for known in forced])
        steered = System(fit, replaced, tuple(known.features.linear for known in forced))
        require(steered.size, "the architecture alone fixes every output")
        require(
            steered.size <= fit.size,
            f"there are more equations ({steered.size:,}) than learned weights ({fit.size:,}), so an exact fit is not"
            " to be expected; use fewer rows",
        )
        with budget.searching(0.5 if forced else 0.8):
            first = solve(steered, start, steps)
        found = [(first, forced, "")] * steered.is_solved_by(first)
        if forced and whole.size <= fit.size and not (found and self._gap(first) < 1e-3):
            with budget.searching(0.5):
                other = solve(whole, start, steps // 10 if found else steps)
            if whole.is_solved_by(other) and not steered.is_solved_by(other):
                if found and self._gap(other) < self._gap(first) / 2 and not self._is_much_nearer(other, first):
                    remark = f"; floating point suggests another, {self._gap(other):.1e} away, with dependent features"
                    found = [(first, forced, remark)]
                found.insert(0 if self._is_much_nearer(other, first) else len(found), (other, [], ""))
            elif steered.is_solved_by(other):
                found = sorted([*found, (other, forced, "")], key=lambda entry: self._gap(entry[0]))
        require(
            found,
            f"the search for an exact fit did not converge: the largest error fell from {whole.error(start):.1e} only"
            f" to {steered.error(first):.1e}",
        )
        yield from found

    def _is_much_nearer(self, weights: np.ndarray, rival: np.ndarray) -> bool:
        """Whether training has in effect arrived at these weights, and not at the rival."""
        return self._gap(weights) < min(1e-3 * max(1, self._gap(rival)), self._gap(rival) / 10)

    def _certified(self, weights: np.ndarray, forced: list[Forced], precise: bool) -> Answer:
        fit = self.fit
        narrow = [known for known in forced if known.features.size < len(fit.rows)]
        anchors = [known.anchors(fit, weights) for known in narrow]
        # A row that one relation rests on cannot wait for a later one.
        free_rows = [
            np.setdiff1d(np.arange(len(fit.rows)), np.concatenate(anchors[: i + 1])) for i in range(len(narrow))
        ]
        equations = self._equations([(known.relation, rows) for known, rows in zip(narrow, free_rows, strict=True)])
        require(len(equations) <= fit.size, "there are more equations than learned weights")
        enclosed = enclose(System(fit, equations), weights, precise)
        point = enclosed.point
        entries = [known.evidence(point, enclosed.bits) for known in self._enforced]
        entries += [known.evidence(point, rows) for known, rows in zip(narrow, anchors, strict=True)]

        # The slack is for another arithmetic's rounding, which is relative to the weights.
        distance = numbers.round_up(Fraction(point.distance(AUTO) * 1.01), 2)
        rank, full = len(equations), len(equations) == fit.equations
        statement = {
            **fit.to_json(),
            "verdict": "yes",
            "distance": numbers.to_text(distance),
            "rank": rank,
            "dimension": fit.size - rank if full else None,
            "reduced_dimension": None if full else fit.size - rank,
        }
        implied = {"combinations": [known.evidence for known in self._combinations], "relations": entries}
        budget.progress(f"checking the solution of {rank:,} equations")
        claim = certify(fit.problem, "interpolant", statement, {**enclosed.evidence(), **implied})
        reason = f"weights within {statement['distance']} of the stored ones fit the data exactly; the Jacobian has"
        if full:
            return Answer(
                claim, f"{reason} full rank {rank:,}, so they lie on a manifold of dimension {fit.size - rank:,}"
            )
        causes = [f"the architecture enforces {relation_text(known.relation, fit)}" for known in self._enforced]
        causes += [f"{known.features.size} rows force {relation_text(known.relation, fit)}" for known in narrow]
        causes += ["the architecture fixes the outputs at some rows or ties them together"] * bool(self._combinations)
        reason += f" rank {rank:,} of {fit.equations:,}, and the other equations follow because {' and '.join(causes)}"
        return Answer(claim, f"{reason}; the manifold has dimension {fit.size - rank:,}")
