"""Short ways to ask for an inequality."""

import json

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.inequalities import by_algebra, nonnegative
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Field, Nonnegative


def replay(g, box, proof, path="proof"):
    """Through JSON, so that no fact of a search is reused."""
    goal = Nonnegative(g, Domain(box))
    fact = nonnegative(goal, Field(json.loads(json.dumps(proof)), path), Context())
    assert (fact.conclusion, fact.premises) == (goal, ())


def algebra_suffices(g, box):
    try:
        return not by_algebra(Nonnegative(g, Domain(box)), (), AUTO).premises
    except NotProved:
        return False
