"""Evidence for a volume. Each kind of it narrows the range."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from analytic_check.elaborate import audit
from analytic_check.elaborate.bounds import equal_form
from analytic_check.elaborate.covers import read_cover, regular
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.regions import Prover, proved, prover, read_good, read_index, read_patterns, read_steps
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Defined, Fact, Field, Json, StrictSign, evaluation
from analytic_check.network.problem import Problem
from analytic_check.theories.violation import Holds, from_smaller_bound
from analytic_check.theories.volume import cell_fractions, claim, null_sets, propositions, region_volume
from analytic_check.theories.volume.propositions import EVERYTHING, Rate, Volume

_MOST_SLOPES, _LEAST_SLOPE = 8, 1 / 64  # each further slope doubles the work, and a slighter one loses digits


def volume_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claim.volume(problem, statement)
    goal, *further = step.premises
    shown, facts = list(_enclosures(goal.holds, evidence, context)), []
    for premise in further:
        if isinstance(premise, Rate):
            facts.append(_rate(premise, evidence["rate"], context))
            if premise.constant**premise.order * goal.holds.eps <= goal.range.hi**premise.order:
                below = Volume(goal.holds, goal.range._replace(lo=Fraction(0)))
                shown.append(propositions.from_rate(below, premise.constant, premise.order).given(facts[-1]))
        else:
            provers: list[Prover] = []
            null = _read_null(evidence["null"], provers, context)
            facts.append(proved(null_sets.by_null_set(premise, *null), provers))
            shown += [] if goal.holds.eps else facts[-1:]
    narrowed = propositions.by_intersection(goal, [fact.conclusion.range for fact in shown])
    return step.given(narrowed.given(*shown), *facts)


def _enclosures(holds: Holds, evidence: Field, context: Context) -> Iterator[Fact]:
    if earlier := from_earlier(holds, context):
        yield earlier
    if "holds" in evidence:
        exactly = from_smaller_bound(holds, Fraction(0))
        yield propositions.from_holds(Volume(holds, EVERYTHING)).given(
            regular(Defined(holds.f, holds.domain), evidence["defined"], context),
            exactly.given(audit.holds(exactly.premises[0], evidence["holds"], context)),
        )
    if "regions" in evidence:
        yield by_regions(holds, evidence["regions"], context)
    if "cells" in evidence:
        yield _by_cells(holds, evidence["cells"], context)


def from_earlier(holds: Holds, context: Context) -> Fact | None:
    """The whole volume, if earlier claims keep h defined and the violation within eps on the box."""
    defined = context.recalled(Defined(holds.f, holds.domain))
    for known in (known for earlier in context.earlier for known in earlier.meaning if isinstance(known, Holds)):
        same = known.eps <= holds.eps and replace(known, eps=holds.eps) == holds
        if defined and same and (bounded := context.recalled(known)):
            step = propositions.from_holds(Volume(holds, EVERYTHING))
            return step.given(defined, from_smaller_bound(holds, known.eps).given(bounded))
    return None


def by_regions(holds: Holds, evidence: Field, context: Context) -> Fact:
    if isinstance(evidence.value, Proved) and evidence.value.fact.conclusion.holds == holds:
        return evidence.whole().fact
    provers, facts = list[Prover](), []

    def read_leaf(name: str, details: list[Field]) -> object:
        if name == "good":
            require("defined" in evidence, "h is not shown to be defined almost everywhere in a region")
            return read_good(details, provers, context)
        if name == "null":
            require(len(details) == 1, "a region has one null set")
            return _read_null(details[0], provers, context)
        return name

    if "defined" in evidence:
        facts.append(regular(Defined(region_volume.without_steps(holds.f), holds.domain), evidence["defined"], context))
    step = region_volume.by_polytopes(holds, read_steps(evidence["steps"], read_leaf), context.arithmetic)
    return proved(step, provers).given(*facts)


def _read_null(evidence: Field, provers: list[Prover], context: Context) -> region_volume.Null:
    provers += [prover(regular, evidence["analytic"], context), prover(_nonzero, evidence["bits"], context)]
    return region_volume.Null(read_index(evidence["element"]), evidence["x"].point())


def _nonzero(goal: StrictSign, bits: Field, context: Context) -> Fact:
    precision = bits.bits(goal.f)
    try:
        return evaluation.by_balls(goal, precision, context.arithmetic)
    except NotProved:
        raise NotProved("h is not shown to differ from zero at the point") from None


def _by_cells(holds: Holds, evidence: Field, context: Context) -> Fact:
    (form, facts), provers = equal_form(holds.f, holds.domain, evidence, context), list[Prover]()
    vanishing = read_patterns(form, evidence["patterns"], provers, context)
    codes = read_cover(evidence["cover"], holds.domain.box)
    step = cell_fractions.by_cells(holds, vanishing, codes, largest_slopes, context.arithmetic)
    return proved(step, provers).given(*facts)


def largest_slopes(sizes: np.ndarray) -> np.ndarray:
    sizes = np.nan_to_num(sizes, nan=0, posinf=0)
    ranks = np.argsort(np.argsort(-sizes, axis=0), axis=0)
    return np.where((ranks < _MOST_SLOPES) & (sizes >= sizes.max(axis=0) * _LEAST_SLOPE), sizes, 0)


def _rate(goal: Rate, evidence: Field, context: Context) -> Fact:
    (form, facts), box = equal_form(goal.holds.f, goal.holds.domain, evidence, context), goal.holds.domain.box
    directions = [item.point(len(box)) for item in evidence["directions"].items()]
    require(len(directions) <= len(box) + 8, "a rate has too many directions")
    element, codes = read_index(evidence["element"]), read_cover(evidence["cover"], box)
    return null_sets.by_derivatives(goal, form, element, directions, codes, context.arithmetic).given(*facts)
