"""Evidence that constraints hold."""

from collections.abc import Collection
from contextlib import suppress

from analytic_check import budget
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Json
from analytic_check.network.graph import Node, without_values
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.inequalities.shifts import shifts_of
from analytic_check.search.inequalities.signs import by_ranges
from analytic_check.search.regions.regions import decide_by_regions
from analytic_check.search.substitution.decide import nonnegative_by_branches, suits
from analytic_check.theories.regions import switches
from analytic_check.theories.violation import equalities, slacks


def find_holds(problem: Problem, box: Box, free: Collection[Node] = (), search: Search | None = None) -> Json | None:
    """Evidence for `Holds`. A `search` keeps the points at which a constraint may fail."""
    search = search or Search()
    search.shifts = shifts_of(problem, free)
    if free or not problem.has_values:
        return _at_once(problem, box, free, search)
    g = slacks(problem.h, problem.relations)
    if g and "=" not in problem.relations and suits(g, box) and not (by_ranges(g, box) or search.shifts):
        if isinstance(outcome := nonnegative_by_branches(g, box), dict):
            return {"inequalities": outcome}
        if outcome:
            search.suspects.append(outcome)
            return None
    if not switches(problem.h):
        return _at_once(problem, box, free, search)
    # Regions settle an inequality that touches along a kink, which the other lemmas would try for long.
    regions_first = g is not None and not (by_ranges(g, box) or search.shifts)
    with suppress(OutOfTime), budget.searching(0.4):
        if not regions_first and (evidence := _at_once(problem, box, free, search)):
            return evidence
    with suppress(OutOfTime, NotProved), budget.searching(0.6 if regions_first else 1):
        found = decide_by_regions(problem, box)
        if isinstance(found, dict):
            return {"regions": found}
        if found:
            search.suspects.append(found)
            return None
    return _at_once(problem, box, free, search) if regions_first else None


def _at_once(problem: Problem, box: Box, free: Collection[Node], search: Search) -> Json | None:
    evidence: Json = {}
    if h := equalities(problem.h, problem.relations):
        if not (identity := find_identity(h, box, free)):
            return None
        evidence["identity"] = identity
    if g := slacks(without_values(problem.h, {tensor.attr[0] for tensor in free}), problem.relations):
        if not (proof := search.prove(g, box)):
            return None
        evidence["inequalities"] = proof
    return evidence
