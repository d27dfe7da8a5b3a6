"""Why a network that satisfies a constraint, and was perhaps built to, does not enforce it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from analytic_check import budget
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.explain.causes import Cause
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import substitute, walk
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box
from analytic_check.options import given
from analytic_check.search.audit.holds import find_holds

_TRAINED = re.compile(r"weight|bias|kernel|coefficient|intercept", re.IGNORECASE)
_MOST = 4


def near_misses(problem: Problem, box: Box, model: Model) -> Iterator[tuple[str, Cause]]:
    if set(problem.relations) == {"="}:
        with suppress(OutOfTime, NotProved), budget.within(2), budget.searching(0.5):
            if names := _enforcing_buffers(problem, box, model.learned):
                yield f"it is enforced with {given(fixed=names)}, if never trained", Cause.UNFIXED_BUFFER
                return
        with suppress(OutOfTime, NotProved), budget.within(2), budget.searching(0.5):
            if clamp := _spoiling_clamp(problem, box, model):
                yield f"it is enforced except where {clamp} takes effect", Cause.CLAMP
                return
    if folded := sorted(model.folded.intersection(model.learned)):
        words = f"the exporter computed {', '.join(folded[:3])} from parameters, which hides any form that they have"
        yield words, Cause.FOLDED_PARAMETER


def _spoiling_clamp(problem: Problem, box: Box, model: Model) -> str | None:
    """The last kink, if the constraint holds for all weights without it, as with the eps of a normalisation."""
    kinks = [node for node in walk(problem.network) if has_corner(node)]
    if not kinks:
        return None
    unclamped = Problem(
        substitute(problem.network, {kinks[-1]: kinks[-1].args[0]}), problem.inputs, problem.constraints
    )
    if not find_holds(unclamped, box, {unclamped.weights[name] for name in model.learned}):
        return None
    return f"the clamp in {model.labels[kinks[-1]]}" if kinks[-1] in model.labels else "the last clamp"


def _enforcing_buffers(problem: Problem, box: Box, learned: Sequence[str]) -> list[str]:
    """The fewest of them whose values make it hold for all values of the other tensors."""
    for buffers in possible_buffers(problem, learned):
        if find_holds(problem, box, {problem.weights[name] for name in learned if name not in buffers}):
            return buffers
    return []


def possible_buffers(problem: Problem, learned: Sequence[str]) -> list[list[str]]:
    """A stored projection looks learned in an ONNX file. These are the last few tensors not named like parameters."""
    order = walk(problem.network)
    depth = dict.fromkeys(order, 0)
    for node in reversed(order):
        for arg in node.args:
            depth[arg] = max(depth[arg], depth[node] + 1)
    stored = [name for name in learned if problem.weights[name].args and not _TRAINED.search(name)]
    last = sorted(stored, key=lambda name: depth[problem.weights[name]])[:_MOST]
    return [sorted(last[:count]) for count in range(1, min(len(last), len(learned) - 1) + 1)]
