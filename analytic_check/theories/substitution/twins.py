"""A network beside a near copy of itself. Lines around each of two twin units lose far more than their difference."""

from collections.abc import Sequence
from dataclasses import replace

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network import build
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import Node, rewrite
from analytic_check.theories.substitution.clauses import Below


@rule(Below)
def by_twins(goal: Below, twins: Sequence[tuple[Node, Node]]) -> list[Proposition]:
    """relu(b) = relu(a) + rise(a, b) - rise(b, a), where rise(p, q) = relu(relu(q - p) - relu(-p)) is at most |q - p|.

    A pair is relu(a) and then relu(b), in the order of the graph.
    """
    earlier, rewritten = {second: first for first, second in twins}, dict[Node, Node]()

    def relu(t: Node) -> Node:
        return build.apply("relu", t)

    def with_difference(node: Node, args: tuple[Node, ...]) -> Node:
        if node not in earlier:
            return rewritten.setdefault(node, node.with_args(args))
        first = earlier[node]
        require(has_corner(node) and has_corner(first) and first.size == node.size, "twins are relus of one size")
        require(first in rewritten, "the first of two twins must come first, and have no earlier twin")
        a, b = rewritten[first].args[0], args[0]
        rise, fall = (relu(build.sub(relu(build.sub(q, p)), relu(build.neg(p)))) for p, q in ((a, b), (b, a)))
        return build.add(relu(a), build.sub(rise, fall))

    return [replace(goal, f=rewrite(goal.f, with_difference))]
