"""The rules of logic, and the way from a condition on one function to the core's propositions."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from analytic_check.errors import NotProved, require
from analytic_check.kernel import signs
from analytic_check.kernel.evaluation import signs_on
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Defined, Nonnegative, StrictSign, Undefined, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.interpreter import step
from analytic_check.numbers import REALS
from analytic_check.theories.lemma.conditions import (
    DEFINED,
    EVERY_SIGN,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Condition,
    Entails,
    Some,
    at,
    atoms_of,
    complement,
)


def atom_of(goal: Entails) -> Atom:
    if not isinstance(goal.conclusion, Atom):
        raise NotProved("the goal is not about one function")
    return goal.conclusion


@rule(Entails)
def by_conjunction(goal: Entails) -> list[Proposition]:
    if not isinstance(goal.conclusion, All):
        raise NotProved("the goal is no conjunction")
    return [goal.showing(part) for part in goal.conclusion.parts]


@rule(Entails)
def by_disjunction(goal: Entails, index: int) -> list[Proposition]:
    """One part holds wherever all the others fail."""
    if not isinstance(goal.conclusion, Some):
        raise NotProved("the goal is no disjunction")
    others = list(goal.conclusion.parts)
    chosen = others.pop(index)
    return [goal.assuming(*map(complement, others)).showing(chosen)]


@rule(Entails)
def by_alternatives(goal: Entails, index: int) -> list[Proposition]:
    """Each part of an assumed disjunction gives the goal."""
    others = list(goal.assumptions)
    if not isinstance(assumed := others.pop(index), Some):
        raise NotProved("the assumption is no disjunction")
    return [replace(goal, assumptions=tuple(others)).assuming(part) for part in assumed.parts]


@rule(Entails)
def by_weakening(goal: Entails, index: int) -> list[Proposition]:
    """The goal holds even without one assumption."""
    return [replace(goal, assumptions=tuple(part for i, part in enumerate(goal.assumptions) if i != index))]


@rule(Entails)
def by_cut(goal: Entails, condition: Condition) -> list[Proposition]:
    return [goal.showing(condition), goal.assuming(condition)]


@rule(Entails)
def by_cases(goal: Entails, condition: Condition) -> list[Proposition]:
    return [goal.assuming(condition), goal.assuming(complement(condition))]


@rule(Entails)
def by_intersection(goal: Entails, first: int, second: int) -> list[Proposition]:
    """The sign is in two sets, and what they share is allowed."""
    atom = atom_of(goal)
    require(not first & second & ~atom.signs, "the two sets of signs share one that is not allowed")
    return [goal.showing(Atom(atom.f, flags)) for flags in dict.fromkeys((first, second))]


@rule(Entails)
def by_narrowing(goal: Entails, axis: int, bound: Fraction, is_lower: bool) -> list[Proposition]:
    """A bound on one input, once shown, becomes an end of the box."""
    side, value = goal.domain.box[axis], build.element(build.inputs(len(goal.domain.box)), axis)
    narrowed = goal.domain.with_side(axis, *((bound, side.hi) if is_lower else (side.lo, bound)))
    beyond = Atom(build.sub(value, bound), ZERO | (POSITIVE if is_lower else NEGATIVE))
    return [goal.showing(beyond), replace(goal, domain=narrowed)]


@rule(Entails)
def by_instance(goal: Entails, lemma: Entails, values: Node) -> list[Proposition]:
    """A lemma on all the reals may be assumed at any values that are defined and meet its assumptions."""
    everywhere = all(side == REALS for side in lemma.domain.box)
    require(everywhere and not lemma.domain.hypotheses and values.size == len(lemma.domain.box), "it does not apply")
    own = {
        node for atom in atoms_of(*lemma.assumptions, lemma.conclusion) for node in walk(atom.f) if node.op == "input"
    }
    require(own <= {build.inputs(values.size)}, "the lemma has inputs that its domain lacks")
    defined = (Atom(build.element(values, i), DEFINED) for i in range(values.size))
    applies = All((*defined, *(at(assumption, values) for assumption in lemma.assumptions)))
    return [lemma, goal.showing(applies), goal.assuming(at(lemma.conclusion, values))]


@rule(Entails)
def by_signs(goal: Entails) -> tuple[()]:
    """The signs that each part can have, cut down by the assumptions, allow no other; or they leave a part none."""
    found = possible_signs(goal)
    is_empty = not all(flags.all() for flags in found.values())
    require(is_empty or not int(found[atom_of(goal).f][0]) & ~atom_of(goal).signs, "signs alone do not show it")
    return ()


def _arguments(node: Node, found: dict[Node, np.ndarray]) -> list[np.ndarray]:
    """In where(t + c, t, ...) with c <= 0, as in PyTorch's softplus, the branch t is taken only where t > 0."""
    args = [found[arg] for arg in node.args]
    if node.op == "where" and (test := node.args[0]).op == "add" and test.args[0] == node.args[1]:
        args[1] = args[1] if (found[test.args[1]] & POSITIVE).any() else args[1] & (POSITIVE | UNDEFINED)
    return args


def possible_signs(goal: Entails) -> dict[Node, np.ndarray]:
    """For each node of the conclusion and of the assumed atoms."""
    x, assumed = build.inputs(len(goal.domain.box)), [atom for atom in goal.assumptions if isinstance(atom, Atom)]
    roots = [atom.f for atom in (*assumed, *atoms_of(goal.conclusion))]
    found, interpreter = signs_on(x, goal.domain.box, False), signs.Signs(False)
    found |= {node: np.full(node.size, DEFINED, np.uint8) for root in roots for node in symbols_in(root)}
    order, allowed = walk(*roots), dict.fromkeys(roots, EVERY_SIGN)
    for atom in assumed:
        allowed[atom.f] &= atom.signs

    def forwards() -> None:
        for node in order:
            is_free = node.op in ("input", "weight") and not node.args
            flags = found[node] if is_free else step(interpreter, node, _arguments(node, found))
            found[node] = flags & allowed.get(node, EVERY_SIGN)

    forwards()
    # An argument cannot have a sign that would give its node none that is allowed.
    for node in reversed(order):
        if (
            node.size == 1
            and node.op in ("add", "mul", "power", "apply")
            and allowed.get(node, EVERY_SIGN) < EVERY_SIGN
        ):
            for arg, flag in product(node.args, (NEGATIVE, ZERO, POSITIVE, UNDEFINED)):
                args = [np.full(1, flag, np.uint8) if other == arg else found[other] for other in node.args]
                if found[arg][0] & flag and not step(interpreter, node, args)[0] & allowed[node]:
                    allowed[arg] = allowed.get(arg, EVERY_SIGN) & ~flag
    forwards()
    return found


@rule(Entails)
def by_closure(goal: Entails) -> list[Proposition]:
    """The core proves it on a domain that holds every point in question."""
    atom, domain = atom_of(goal), goal.closure
    if atom.signs == UNDEFINED:
        require(not any(side.width for side in domain.box), "a function is shown to be undefined only at a point")
        return [Undefined(atom.f, domain.box)]
    if not atom.signs & ~(NEGATIVE | POSITIVE):
        return [
            StrictSign(atom.f, domain, tuple(s for s, flag in ((-1, NEGATIVE), (1, POSITIVE)) if atom.signs & flag))
        ]
    meanings = {
        DEFINED: Defined(atom.f, domain),
        UNDEFINED | ZERO: Zero(atom.f, domain),
        UNDEFINED | ZERO | POSITIVE: Nonnegative(atom.f, domain),
        UNDEFINED | ZERO | NEGATIVE: Nonnegative(build.neg(atom.f), domain),
    }
    require(atom.signs in meanings, "the core has no proposition for those signs")
    return [meanings[atom.signs]]
