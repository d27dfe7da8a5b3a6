"""Evidence for `Singular` and `Undefined`."""

from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.legacy import checked
from analytic_check.errors import require
from analytic_check.kernel import Fact, Field, Singular, Undefined
from analytic_check.theories.analytic.singularity import require_singular, require_undefined


@elaborator
def singular(goal: Singular | Undefined, evidence: Field, context: Context) -> Fact:
    require(isinstance(goal, Singular) or "at" in evidence, "h is not shown to be undefined at a point")
    return checked(goal, require_singular, goal.f, goal.box, evidence, context)


@elaborator
def undefined_at(goal: Undefined, evidence: Field, context: Context) -> Fact:
    """The goal's box is one point, which the evidence does not repeat."""
    return checked(goal, require_undefined, goal.f, tuple(side.lo for side in goal.box), evidence, context)
