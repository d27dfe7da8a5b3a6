"""What to change in a network whose architecture does not enforce a constraint."""

from collections.abc import Collection

from analytic_check.explain.causes import Cause
from analytic_check.network.problem import Problem


def advice(problem: Problem, satisfied: str, causes: Collection[Cause]) -> str:
    """`satisfied` is the verdict on the stored weights."""
    if Cause.ROUNDED_CONSTANT in causes:
        return "use a constant that is exact in binary, or accept the rounding with --up-to-rounding."
    if Cause.CLAMP in causes:
        return "remove the clamp, or require `satisfied` after each training: it checks that the clamp is idle."
    start = "further training may break it; to keep it" if satisfied == "yes" else "to make it exact"
    text = f"{start}, {_remedy(problem)}." + " `bound` measures the violation." * (satisfied == "no")
    if Cause.FOLDED_PARAMETER in causes:
        text += " If the model is built so already, export it with optimize=False or do_constant_folding=False."
    return text


def _remedy(problem: Problem) -> str:
    if set(problem.relations) != {"="}:
        if problem.is_pointwise:
            return "end the network in a function whose range fits, such as softplus, a square or softmax"
        return "pass the weights through softplus or exp, so that their signs give the shape"
    if problem.is_pointwise:
        return "add a head that enforces it, such as softmax, a projection, or one output computed from the others"
    return "build the network to have the property: differentiate a potential, or average over the symmetry"
