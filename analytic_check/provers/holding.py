"""Evidence that constraints hold."""

from collections.abc import Collection

from analytic_check.kernel.claims import Json
from analytic_check.kernel.holding import equalities, slacks
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.provers.identity import find_identity
from analytic_check.provers.inequality import Search


def find_holds(problem: Problem, box: Box, free: Collection[Node] = (), search: Search | None = None) -> Json | None:
    """Evidence for `kernel.holding.require_holds`. A `search` keeps the points at which an inequality may fail."""
    evidence = {}
    if h := equalities(problem):
        if not (identity := find_identity(h, box, free)):
            return None
        evidence["identity"] = identity
    if g := slacks(problem, free):
        if not (proof := (search or Search()).prove(g, box)):
            return None
        evidence["inequalities"] = proof
    return evidence
