"""A stored projection looks learned in an ONNX file. Finding the tensors that `--fixed` may have been meant to name."""

import re
from collections.abc import Sequence

from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.provers.auditing.holding import find_holds

_TRAINED = re.compile(r"weight|bias|kernel|coefficient|intercept", re.IGNORECASE)
_MOST = 4


def enforcing_buffers(problem: Problem, box: Box, learned: Sequence[str]) -> list[str]:
    """The fewest of the last tensors, none named like a parameter, whose stored values make it hold for all others."""
    order = walk(problem.network)
    depth = dict.fromkeys(order, 0)
    for node in reversed(order):
        for arg in node.args:
            depth[arg] = max(depth[arg], depth[node] + 1)
    stored = [name for name in learned if problem.weights[name].args and not _TRAINED.search(name)]
    last = sorted(stored, key=lambda name: depth[problem.weights[name]])[:_MOST]
    for count in range(1, min(len(last), len(learned) - 1) + 1):
        if find_holds(problem, box, {problem.weights[name] for name in learned if name not in last[:count]}):
            return sorted(last[:count])
    return []
