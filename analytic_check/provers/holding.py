"""Evidence that constraints hold."""

from collections.abc import Collection

from analytic_check.kernel.claims import Json
from analytic_check.kernel.holding import equalities
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.provers.identity import find_identity


def find_holds(problem: Problem, box: Box, free: Collection[Node] = ()) -> Json | None:
    """Evidence for `kernel.holding.require_holds`."""
    h = equalities(problem)
    if h is None or set(problem.relations) != {"="}:
        return None
    identity = find_identity(h, box, free)
    return identity and {"identity": identity}
