"""Evidence by activation regions."""

from types import SimpleNamespace

from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.legacy import checked
from analytic_check.kernel import Fact, Field
from analytic_check.theories.regions.regions import require_regions
from analytic_check.theories.violation import Holds


@elaborator
def by_regions(goal: Holds, evidence: Field, context: Context) -> Fact:
    problem = SimpleNamespace(h=goal.f, relations=goal.relations)
    return checked(goal, require_regions, problem, goal.domain.box, evidence, context)
