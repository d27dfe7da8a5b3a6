"""Shares of a total, such as the outputs of a softmax. Exact algebra would take time quadratic in their number."""

import math
from dataclasses import replace

import numpy as np

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain, Hypothesis, Nonnegative
from analytic_check.network import build
from analytic_check.network.graph import Node


def is_shares(node: Node) -> bool:
    """Whether the node is t / sum(t)."""
    if node.op != "mul" or (inverse := node.args[1]).op != "power" or inverse.attr != -1 or inverse.size != 1:
        return False
    total, factors = inverse.args[0], {node.args[0], build.const(np.ones(node.size))}
    return total.op == "matmul" and len(factors) == 2 and set(total.args) == factors


@rule(Nonnegative)
def by_shares(goal: Nonnegative, node: Node) -> list[Proposition]:
    """Where no term of a sum is negative, each is at most 1 times the sum."""
    require(is_shares(node), "the node is not a vector over its sum")
    bounds = (Hypothesis(node, i, -math.inf, 1) for i in range(node.size))
    assuming = Domain(goal.domain.box, (*goal.domain.hypotheses, *bounds))
    return [Nonnegative(node.args[0], goal.domain), replace(goal, domain=assuming)]
