"""The share of a box on which h is defined and the violation is at most eps. Each kind of evidence narrows it."""

import math
from collections.abc import Iterator
from fractions import Fraction

from analytic_check import limits
from analytic_check.elaborate.bounds import equal_form
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import leaves, require_regular
from analytic_check.errors import require
from analytic_check.kernel import Domain
from analytic_check.kernel.fields import Field, box_json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval
from analytic_check.theories.audit.holding import is_known, require_holds
from analytic_check.theories.regions.patterns import Vanishing
from analytic_check.theories.regions.regions import Judge
from analytic_check.theories.volume.null_sets import Steepness, equality, require_null
from analytic_check.theories.volume.region_volume import share_by_regions
from analytic_check.theories.volume.shares import Sublevel, fatal_operations, summed

NOTHING, EVERYTHING = Interval(Fraction(0), Fraction(0)), Interval(Fraction(1), Fraction(1))


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    box, eps, stated = statement["box"].box(problem.inputs), statement["eps"].number(), statement["volume"].enclosure()
    require(eps >= 0 and stated.lo >= 0 and stated.hi <= 1, "eps cannot be negative, and a share lies from 0 to 1")
    shown = [Interval(Fraction(0), Fraction(1)), *_enclosures(problem, box, eps, evidence, context)]
    if "tends_to_zero" in statement:
        require(statement["tends_to_zero"].flag(), "that a share does not tend to zero is never claimed")
        null = evidence["null"]
        require_null(equality(problem.h, problem.relations, null["element"]), box, null, context)
        shown += [] if eps else [NOTHING]
    if "rate" in statement:
        constant, order = (
            statement["rate"]["constant"].number(),
            statement["rate"]["order"].integer(1, limits.RATE_ORDER),
        )
        require(constant > 0, "the constant of a rate must be positive")
        _require_rate(problem, box, constant, order, evidence["rate"], context)
        shown += [Interval(Fraction(0), stated.hi)] * (constant**order * eps <= stated.hi**order)
    require(stated.lo <= max(part.lo for part in shown), "the share is not shown to reach its lower bound")
    require(stated.hi >= min(part.hi for part in shown), "the share is not shown to stay below its upper bound")


def _enclosures(problem: Problem, box: Box, eps: Fraction, evidence: Field, context: Context) -> Iterator[Interval]:
    if is_bounded(box, eps, context):
        yield EVERYTHING
    if "holds" in evidence:
        require_regular(problem.h, box, False, evidence["defined"], context)
        require_holds(problem, box, (), evidence["holds"], context)
        yield EVERYTHING
    if "regions" in evidence:
        yield share_by_regions(Judge(problem, box, eps), evidence["regions"], context)
    if "cells" in evidence:
        function = equal_form(problem.h, Domain(box), evidence["cells"], context)[0]
        vanishing = Vanishing.read(function, box, evidence["cells"]["patterns"], context)
        fatal = fatal_operations(function) if function == problem.h else []
        sublevel = Sublevel(function, problem.relations, eps, vanishing, fatal)
        yield _by_cells(sublevel, box, evidence["cells"]["cover"], context)


def is_bounded(box: Box, eps: Fraction, context: Context) -> bool:
    """An earlier claim keeps the violation within eps on the whole box."""
    bounds = (c.statement for c in context.earlier if c.kind == "bound" and c.statement["box"] == box_json(box))
    ceilings = (statement["max_violation"]["hi"] for statement in bounds)
    return is_known("satisfied", box, context) or any(hi is not None and Fraction(hi) <= eps for hi in ceilings)


def _by_cells(sublevel: Sublevel, box: Box, cover: Field, context: Context) -> Interval:
    lo = hi = Fraction(0)
    for bits, cells in leaves(box, cover):
        with context.arithmetic.at(bits) as enclosures:
            least, most = sublevel.on(enclosures, cells)
        lo, hi = lo + summed(least, cells), hi + summed(most, cells)
    return Interval(lo, hi)


def _require_rate(
    problem: Problem, box: Box, constant: Fraction, order: int, evidence: Field, context: Context
) -> None:
    f = equality(equal_form(problem.h, Domain(box), evidence, context)[0], problem.relations, evidence["element"])
    directions = [item.point(len(box)) for item in evidence["directions"].items()]
    require(len(directions) <= len(box) + 8, "a rate has too many directions")
    ratio = rate_ratio(box, Steepness(f, directions, order), constant, evidence["cover"], context)
    require(ratio is not None and ratio <= 1, "the bounds on the derivatives do not give the constant of the rate")


def rate_ratio(box: Box, steepness: Steepness, constant: Fraction, cover: Field, context: Context) -> Fraction | None:
    """The constant that the cover gives, as a multiple of this one; None if some cell gives none."""
    ratio = Fraction(0)
    for bits, cells in leaves(box, cover):
        with context.arithmetic.at(bits, smooth=True) as enclosures:
            parts = steepness.constants(enclosures, cells, constant).tolist()
        if not all(map(math.isfinite, parts)):
            return None
        ratio += sum(map(Fraction, parts))
    return ratio
