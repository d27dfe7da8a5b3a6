"""Evidence for `Nonnegative`."""

from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.legacy import checked
from analytic_check.kernel import Fact, Field, Nonnegative
from analytic_check.theories.inequalities.inequality import require_nonnegative


@elaborator
def nonnegative(goal: Nonnegative, evidence: Field, context: Context) -> Fact:
    return checked(goal, require_nonnegative, goal.f, goal.domain.box, evidence, context)
