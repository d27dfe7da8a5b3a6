"""Evidence for `HasZeros`."""

from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.legacy import checked
from analytic_check.kernel import Fact, Field
from analytic_check.theories.zeros.propositions import HasZeros
from analytic_check.theories.zeros.zero_count import require_zeros


@elaborator
def has_zeros(goal: HasZeros, evidence: Field, context: Context) -> Fact:
    return checked(goal, require_zeros, goal.f, goal.on, list(goal.zeros), list(goal.unresolved), evidence, context)
