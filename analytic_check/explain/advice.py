"""What to change in a network whose architecture does not enforce a constraint. Each remedy has its cause."""

from collections.abc import Collection

from analytic_check.explain.causes import Cause
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.options import given, option


def advice(problem: Problem, satisfied: str, causes: Collection[Cause], head: str | None) -> str | None:
    """`satisfied` is the verdict on the stored weights, and `head` names what follows the last learned tensor."""
    if Cause.ROUNDED_CONSTANT in causes:
        return f"accept the rounding with {given(up_to_rounding=True)}, or use constants that floats hold exactly."
    if Cause.UNFIXED_BUFFER in causes:
        return f"nothing, if those tensors are never trained: name them with {option('fixed')}"
    if Cause.CLAMP in causes:
        return "remove the clamp, or require `satisfied` after each training: it checks that the clamp is idle."
    if Cause.FOLDED_PARAMETER in causes:
        return "if the model is built to enforce it, export it with optimize=False or do_constant_folding=False."
    if Cause.SLIGHT_VIOLATION in causes:
        return None  # the model is likely built for the constraint, and why it misses is not known
    start = "further training may break it; to keep it" if satisfied == "yes" else "to make it exact"
    text = f"{start}, {_remedy(problem, head)}."
    return text + " `bound` measures the violation." * (satisfied == "no")


def _remedy(problem: Problem, head: str | None) -> str:
    is_equality = set(problem.relations) == {"="}
    if not problem.is_pointwise:
        if is_equality:
            if any(node.op == "diff" for node in walk(*(part.residual for part in problem.constraints))):
                return "build the property into the network, as by taking its outputs as derivatives of a potential"
            return "build the symmetry into the network, as by feeding it invariants or averaging over the symmetry"
        return "pass the weights through softplus or exp, so that their signs give the shape"
    if head:
        return f"change or extend {head}, which does not enforce it"
    if is_equality:
        return "add a head that enforces it, such as softmax, a projection, or one output computed from the others"
    return "end the network in a function whose range fits, such as softplus, a square or softmax"
