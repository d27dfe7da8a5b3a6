"""`Nonnegative` from exact ranges and exact algebra, on any domain and for all weights without a value."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.algebra.exact import Exact, Simplify
from analytic_check.kernel.algebra.vanishing import vanishing
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain, Nonnegative
from analytic_check.kernel.ranges import INF, Range, Ranges
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.interpreter import run, step
from analytic_check.theories.inequalities.polynomial_signs import NotNegative, RangedAlgebra

BITS = 128


def ranges_on(g: Node, domain: Domain, arithmetic: Arithmetic) -> dict[Node, Range]:
    """For each node of g. A hypothesis narrows the range of its own node."""
    for *_, lo, hi in (*domain.box, *domain.hypotheses):
        exact = (lo == -INF or not isinstance(lo, float)) and (hi == INF or not isinstance(hi, float))
        require(exact, "an end is neither rational nor infinite on its own side")
    known = defaultdict(list)
    for node, *hypothesis in domain.hypotheses:
        known[node].append(hypothesis)
    values = {node: Range.anything(node.size) for node in symbols_in(g)}
    values[build.inputs(len(domain.box))] = Range.of(*zip(*domain.box, strict=True))
    with arithmetic.reals.precision(arithmetic.working_bits(BITS)), np.errstate(all="ignore"):
        for node in walk(g):
            budget.tick()
            value = values.get(node) or step(Ranges(arithmetic.reals), node, _arguments(node, values))
            for hypothesis in known[node]:
                value = value.narrowed(*hypothesis)
            values[node] = value
    return values


def _arguments(node: Node, values: dict[Node, Range]) -> list[Range]:
    """PyTorch writes softplus as where(t - 20, t, softplus(t)). The branch t is taken only where t > 20."""
    args = [values[arg] for arg in node.args]
    if node.op == "where" and node.args[0].op == "add" and node.args[0].args[0] == node.args[1]:
        threshold = -values[node.args[0].args[1]].hi
        args[1] = Range.of(np.maximum(args[1].lo, threshold), np.maximum(args[1].hi, threshold))
    return args


@rule(Nonnegative)
def by_ranges(goal: Nonnegative, arithmetic: Arithmetic) -> tuple[()]:
    """No element's range reaches below 0."""
    lowest = ranges_on(goal.f, goal.domain, arithmetic)[goal.f].lo
    require((lowest >= 0).all(), "the ranges do not give the inequality")
    return ()


@rule(Nonnegative)
def by_normal_form(
    goal: Nonnegative, cuts: Collection[Node], arithmetic: Arithmetic, steps: int, simplify: Simplify
) -> list[Proposition]:
    """f is not negative with symbols in place of the cuts, of which only the ranges are known."""
    algebra = RangedAlgebra(arithmetic.reals, steps)
    symbols = algebra.symbols_for(goal.f, goal.domain.box, cuts, ranges_on(goal.f, goal.domain, arithmetic))
    exact = Exact(algebra, simplify)
    polynomials = run(goal.f, exact, symbols).ravel()
    return [*vanishing(exact.subtracted), *map(NotNegative, polynomials)]
