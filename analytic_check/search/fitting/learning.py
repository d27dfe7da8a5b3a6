"""Could training on these data have learned the constraint? The `interpolant` and `learnability` answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain

import numpy as np

from analytic_check import budget, numbers
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.interpolant import enforced_on
from analytic_check.elaborate.learnability import analytic_by_signs
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Claim, Json, box_json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.readers.data import Data
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time, was_stopped
from analytic_check.search.fitting.conflicts import rows_text
from analytic_check.search.fitting.convergence import decide_at_convergence
from analytic_check.search.fitting.interpolant import InterpolantSearch
from analytic_check.search.fitting.learned import find_forcing, find_inexact
from analytic_check.search.fitting.threshold import equalities
from analytic_check.search.fitting.unlearnable import find_witness, seems_to_break_inequality, value_at
from analytic_check.search.inequalities.margin import find_margin
from analytic_check.theories.fitting import (
    Fit,
    Interpolant,
    analytic_throughout,
    inequalities_at,
    interpolant_of,
    relations,
)
from analytic_check.wording.numerals import upper

_OPEN_SET = "unlike an equality it may still hold on an open set of other interpolants"
_MARGIN_RADII = [Fraction(1, 10**digits) for digits in (6, 12)]


def learn(
    problem: Problem, box: Box, learned: list[str], data: Data, earlier: Sequence[Claim], converged: bool = False
) -> tuple[Answer, ...]:
    """The answers on `interpolant`, `learnability` and, if asked for, `at_convergence`.

    Their claims belong after `earlier` in that order.
    """
    fit = Fit(problem, tuple(learned), tuple(x + y for x, y in zip(data.x, data.y, strict=True)))
    last = [decided_in_time(partial(decide_at_convergence, fit, box, data.rows, earlier))] if converged else []
    try:
        return *_on_interpolants(fit, box, data.rows, earlier), *last
    except (OutOfTime, NotProved) as why:
        return Answer.failed(why), Answer.failed(why), *last


def _on_interpolants(fit: Fit, box: Box, names: Sequence[int], earlier: Sequence[Claim]) -> tuple[Answer, Answer]:
    search, question = InterpolantSearch(fit, earlier, names), _Question(fit, box, earlier, names)
    if enforced_on(fit.learned, earlier) == box:
        enforced = Answer(question.certify("enforced", {}, {}), "the architecture enforces it, whatever the data")
        return search.answer(), enforced

    interpolant = search.answer()
    answer = question.answer(interpolant)
    if interpolant.claim and interpolant.verdict == "yes" and not answer.claim and question.equalities:
        # A square, such as h = q^2, is flat where it vanishes, and shows its violation only beside that point.
        centre = interpolant_of(interpolant.claim).weights.centre
        beside = search.answer(nudge_from=centre)
        if (second := question.answer(beside, equalities_only=True)).claim:
            return beside, second
        if stopped := next(filter(was_stopped, (beside, second)), None):
            return interpolant, stopped
    return interpolant, answer


class _Question:
    def __init__(self, fit: Fit, box: Box, earlier: Sequence[Claim], names: Sequence[int]) -> None:
        self.fit, self.box, self.earlier, self.names = fit, box, earlier, names
        self.equalities = equalities(fit, box)
        self.has_inequalities = set(fit.problem.relations) != {"="}

    def certify(self, verdict: str, figures: Json, evidence: Json, *more: Claim) -> Claim:
        statement = {"box": box_json(self.box), "learned": list(self.fit.learned), "verdict": verdict, **figures}
        return certify(self.fit.problem, "learnability", statement, evidence, [*self.earlier, *more])

    def answer(self, interpolant: Answer, equalities_only: bool = False) -> Answer:
        if was_stopped(interpolant):
            return interpolant
        with np.errstate(all="ignore"):
            answer = decided_in_time(lambda: self._decide(interpolant, equalities_only))
        if was_stopped(answer):
            return answer
        remarks = []
        with suppress(OutOfTime), np.errstate(all="ignore"):
            remarks = [] if interpolant.verdict == "no" else self._remarks(answer)
        return replace(answer, reason="; ".join([answer.reason, *remarks]))

    def _remarks(self, answer: Answer) -> list[str]:
        entries = answer.claim.evidence["equalities"] if answer.claim and answer.verdict == "learned" else []
        idle = {index: len(entry.get("idle", ())) for index, entry in enumerate(entries)}
        fails = answer.verdict == "unlearnable" and len(self.equalities) == 1
        remarks = (equality.remarks(idle.get(index, 0), fails) for index, equality in enumerate(self.equalities[:8]))
        return list(dict.fromkeys(chain(*remarks)))

    def _decide(self, interpolant: Answer, equalities_only: bool) -> Answer:
        if interpolant.verdict == "no":
            return Answer.obstructed("no weights fit the data, so there is no interpolant to judge")
        if not interpolant.claim:
            bounds = (equality.inexact_bound() for equality in self.equalities[:8] if equality.is_rounded)
            return Answer.obstructed("; ".join(["no interpolant is certified", *filter(None, bounds)]))
        budget.progress("deciding whether the data force the constraint")
        claim = interpolant.claim
        point = interpolant_of(claim)
        forced = find_forcing(point, self.box, self.equalities)
        if forced is None:
            return self._unlearnable(point, claim) or Answer(
                None, "h is neither shown to vary along the interpolants nor forced to zero by the data"
            )
        if not self.has_inequalities:
            return self._learned(claim, forced[0], {"equalities": forced[1]})
        return Answer.obstructed("") if equalities_only else self._with_margin(point, claim, *forced)

    def _learned(self, interpolant: Claim, radius: Fraction, evidence: Json) -> Answer:
        claim = self.certify("learned", {"radius": numbers.to_text(radius)}, evidence, interpolant)
        causes = ["the data force h to vanish"] * any("form" in entry for entry in evidence["equalities"])
        causes += ["an inequality that holds there survives a change of the weights"] * self.has_inequalities
        pattern = ", within its activation pattern," * (not analytic_by_signs(analytic_throughout(self.fit)))
        reason = f"every interpolant up to {claim.statement['radius']} from that one{pattern} satisfies it exactly"
        reason = f"{reason}: {' and '.join(causes)}" if causes else reason
        if Fraction(distance := interpolant.statement["distance"]) > radius:
            reason += f"; this is not about the stored weights, which are up to {upper(distance)} from that interpolant"
        return Answer(claim, reason)

    def _with_margin(self, point: Interpolant, interpolant: Claim, most: Fraction, entries: list[Json]) -> Answer:
        for index in range(len(self.fit.problem.relations)):
            if rows := relations.rows_against(self.fit, index, self.box, AUTO):
                return Answer.obstructed(
                    f"the labels of {rows_text(rows, self.names)} break the constraint, and so does any fit"
                )
        if seems_to_break_inequality(point, self.box):
            return Answer.obstructed(f"the interpolant seems to break the inequality, but {_OPEN_SET}")
        for radius in dict.fromkeys(min(radius, most) for radius in _MARGIN_RADII):
            problem, reach = inequalities_at(point, radius)
            with suppress(OutOfTime), budget.searching(0.45):
                margin = find_margin(problem, self.box, list(self.fit.learned), reach)
                if margin is not None:
                    break
        else:
            return Answer(None, f"the inequality is not shown to hold around the interpolant, but {_OPEN_SET}")
        return self._learned(interpolant, radius, {"equalities": entries, "inequalities": margin})

    def _unlearnable(self, point: Interpolant, interpolant: Claim) -> Answer | None:
        witness = find_witness(point, self.box)
        if witness is None:
            return None
        within_pattern = not analytic_by_signs(analytic_throughout(self.fit))
        figures: Json = {"within_pattern": within_pattern, "violation_bound": None}
        evidence: Json = {"witness": witness}
        reason = "almost every point in that one's component of the regular interpolants violates the constraint"
        reason += ", within its activation pattern (on its side of each kink and pole)" * within_pattern
        at = f"x = {', '.join(witness['x'][:6])}{', ...' * (len(witness['x']) > 6)}"
        if witness["column"] is not None:
            reason += f": h at {at} changes along them, even if it vanishes at that one"
        else:
            value = value_at(point, witness)
            reason += f": there h is {f'about {value:.3g}' if abs(value) > 1e-9 else 'not zero'} at {at}"
        if any(e.is_rounded for e in self.equalities) and (inexact := find_inexact(point, self.box, self.equalities)):
            figures["violation_bound"], evidence["equalities"] = numbers.to_text(inexact[0]), inexact[1]
            reason += (
                f"; that interpolant meets each equality to within {figures['violation_bound']} on the whole box,"
                " which is the labels'"
                " error, magnified where the features are nearly dependent on the data"
            )
        return Answer(self.certify("unlearnable", figures, evidence, interpolant), reason)
