"""The mean value theorem, which compares a function at two points."""

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import REALS
from analytic_check.theories.lemma.conditions import (
    DEFINED,
    POSITIVE,
    UNDEFINED,
    ZERO,
    Atom,
    Entails,
    atoms_of,
    replaced,
    rewritten,
)

MOVING = build.weight("moving point", ())


@rule(Entails)
def by_mean_value(goal: Entails, f: Node, start: Node, end: Node, slope: int, apart: bool) -> list[Proposition]:
    """If f is continuous in MOVING from start to end, then f(end) - f(start) is (end - start) f'(s) for an s between.

    A graph with no `where` and no jump is continuous wherever it is defined. In the premises about the points between,
    MOVING is one more input.
    """
    size, others = len(goal.domain.box), walk(start, end, *(atom.f for atom in atoms_of(*goal.assumptions)))
    require(f.size == start.size == end.size == 1 and not slope & UNDEFINED, "that is no slope of one function")
    require(MOVING not in others, "the moving point is not new")
    require(not any(node.op == "where" or calculus.has_jump(node) for node in walk(f)), "the function may jump")
    require(all(node.size == size for node in (*others, *walk(f)) if node.op == "input"), "an input is not the goal's")
    wider = build.inputs(size + 1)
    lift = {build.inputs(size): build.gather([wider], range(size)), MOVING: build.element(wider, size)}

    def between(signs: int, conclusion: Atom) -> Entails:
        ends = Atom(build.sub(MOVING, start), signs), Atom(build.sub(end, MOVING), signs)
        assumptions = tuple(rewritten(assumption, lift) for assumption in (*goal.assumptions, *ends))
        return Entails(Domain((*goal.domain.box, REALS)), assumptions, rewritten(conclusion, lift))

    rise, may_meet = build.sub(replaced(f, {MOVING: end}), replaced(f, {MOVING: start})), 0 if apart else ZERO
    return [
        goal.showing(Atom(build.sub(end, start), POSITIVE | may_meet)),
        between(POSITIVE | ZERO, Atom(f, DEFINED)),
        between(POSITIVE, Atom(calculus.derivative(f, {MOVING: build.const(1)}), slope)),
        goal.assuming(Atom(rise, slope | may_meet)),
    ]
