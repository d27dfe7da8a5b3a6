"""Evidence for `Holds`."""

from collections.abc import Collection

from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.elaborate.regions import by_regions
from analytic_check.errors import require
from analytic_check.kernel import Fact, Field, Zero
from analytic_check.network.graph import Node, symbols_in
from analytic_check.theories.violation import Holds, by_relations


@elaborator
def holds(goal: Holds, evidence: Field, context: Context, stored: Collection[Node] = ()) -> Fact:
    """`stored` is as for `identity`."""
    if "regions" in evidence:
        require(not symbols_in(goal.f), "regions say nothing of other weights")
        return by_regions(goal, evidence["regions"], context)
    step = by_relations(goal)
    return step.given(
        *(
            identity(part, evidence["identity"], context, stored)
            if isinstance(part, Zero)
            else nonnegative(part, evidence["inequalities"], context)
            for part in step.premises
        )
    )
