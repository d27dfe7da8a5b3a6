"""Bounding another form of the function, whose enclosures are tighter."""

from dataclasses import replace

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.propositions import Defined, Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite
from analytic_check.theories.violation import Holds


@rule(Holds)
def by_equal_form(goal: Holds, form: Node) -> list[Proposition]:
    """The form is defined, equals f wherever f is defined, and keeps to the bound."""
    require(form.size == goal.f.size, "the other form of h has another size")
    return [Defined(form, goal.domain), Zero(build.sub(goal.f, form), goal.domain), replace(goal, f=form)]


def with_safe_roots(f: Node) -> Node:
    """Rounding cannot push the argument of one of its roots below zero."""

    def guarded(node: Node, args: tuple[Node, ...]) -> Node:
        is_root = node.op == "power" and node.attr > 0 and node.attr.denominator > 1
        return node.with_args([build.apply("relu", args[0])] if is_root else args)

    return rewrite(f, guarded)


@inference
def safe_roots_agree(f: Node, domain: Domain) -> tuple[Zero, tuple[()]]:
    """Where a root is defined, its argument is not negative, and relu leaves it as it is."""
    return Zero(build.sub(f, with_safe_roots(f)), domain), ()
