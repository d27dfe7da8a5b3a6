"""Putting assumptions to use: as ends of the box, as values of variables, in cases, and as contradictions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

from analytic_check.elaborate.evidence import Proved
from analytic_check.elaborate.lemma import function_json
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, rational, walk
from analytic_check.numbers import Interval, to_text
from analytic_check.search.lemma.quotients import Quotients, affine_in
from analytic_check.search.lemma.samples import ROUND
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.lemma.task import Task, as_form, by_identity, by_signs, cases, cut, replacing, using, without
from analytic_check.search.lemma.terms import (
    AT_LEAST,
    AT_MOST,
    FALSE,
    NONZERO,
    approximately,
    assumed_atoms,
    functions_of,
    is_constant,
    is_small,
    mirrored,
    plain_signs,
    tidied,
    used,
    variables,
    within_side,
)
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    Atom,
    Entails,
)

Step = Callable[[], Proved | None]
_MOST_KINKS = 16


def narrowed(goal: Entails, axis: int, bound: Fraction, is_lower: bool, *provers: Prover) -> Proved | None:
    return by(goal, "narrowing", *provers, axis=axis, bound=to_text(bound), lower=is_lower)


def _solved(goal: Entails) -> Iterator[tuple[Atom, int, Node, Node]]:
    """Each assumption that is a (x - r) for an input x, with the axis, a and r."""
    names = variables(goal)
    for atom in assumed_atoms(goal):
        if not atom.signs & UNDEFINED and atom.signs & NONZERO != NONZERO and is_small(atom.f):
            for name in reversed(used(names, atom.f)):
                if line := affine_in(atom.f, name):
                    yield atom, names.index(name), *line


def linear_step(task: Task) -> Step | None:
    """An equation that eliminates a variable, or a constant bound on one that is not yet an end of the box."""
    goal, names = task.goal, variables(task.goal)
    for atom, axis, slope, root in _solved(goal):
        side, name, scale = goal.domain.box[axis], names[axis], rational(slope)
        if atom.signs == ZERO and (scale or _can_divide(task, atom, slope)):
            facts = within_side(name, side)
            apart = replace(task, sufficient=partial(_without_equations, task.sufficient))
            equal = partial(_as_multiple, apart, build.div(atom.f, slope), [Atom(slope, NONZERO)])
            eliminated = partial(replacing, old=name, new=root, equal=equal, then=task.equivalent, everywhere=True)
            return partial(using, goal, facts, task.equivalent, eliminated)
        if scale and is_constant(root) and abs(approximately(root)) < math.inf:
            is_lower = bool((atom.signs if scale > 0 else mirrored(atom.signs)) & POSITIVE)
            if (bound := rational(root)) is None:
                rounded = Fraction(f"{approximately(root):.3g}")
                bound = rounded + (abs(rounded) or 1) * Fraction(-1 if is_lower else 1, 100)
            if side.holds(bound) and bound != side[0 if is_lower else 1]:
                rest = build.sub(root, bound)
                facts = [Atom(rest, AT_LEAST if is_lower else AT_MOST)] * (rational(root) is None)
                beyond = partial(_as_multiple, task, build.add(build.div(atom.f, slope), rest), facts)
                return partial(narrowed, goal, axis, bound, is_lower, beyond, task.equivalent)
    return None


def _slope_signs(task: Task, equation: Atom, slope: Node) -> int:
    return task.samples.seen(slope, [other for other in task.goal.assumptions if other != equation])


def _can_divide(task: Task, equation: Atom, slope: Node) -> bool:
    """Samples miss the zeros of a slope that takes both signs, so it comes last, and only a proof will do."""
    if (seen := _slope_signs(task, equation, slope)) != NONZERO:
        return not seen & ~NONZERO
    slopes = (other for atom, _, other, _ in _solved(task.goal) if atom == equation)
    if any(_slope_signs(task, equation, other) in (NEGATIVE, POSITIVE) for other in slopes):
        return False
    return bool(_without_equations(task.sufficient, replace(task.goal, conclusion=Atom(slope, NONZERO))))


def _without_equations(prover: Prover, goal: Entails) -> Proved | None:
    """For the slope of an equation: solving that equation first would need the same fact."""

    def dropping(part: Entails) -> Proved | None:
        places = [i for i, atom in enumerate(part.assumptions) if isinstance(atom, Atom) and atom.signs == ZERO]
        return without(part, places[0], dropping) if places else prover(part)

    return dropping(goal) or prover(goal)


def _as_multiple(task: Task, form: Node, facts: list[Atom], goal: Entails) -> Proved | None:
    def fact_prover(part: Entails) -> Proved | None:
        return by_signs(part) or (task.equivalent if is_constant(task.on(part).atom.f) else task.sufficient)(part)

    return by_signs(goal) or as_form(replace(task, goal=goal, sufficient=fact_prover), form, facts)


def kink_step(task: Task) -> Step | None:
    """Replace the simplest kink by a branch, in cases unless the side is plain."""
    goal = task.goal
    kinks = [node for node in walk(*functions_of(goal)) if calculus.is_piecewise(node) and node.size == 1]
    if not 0 < len(kinks) <= _MOST_KINKS:
        return None
    found = plain_signs(goal)
    for kink in kinks:
        for positive in (True, False):
            if not found[kink.args[0]] & ~_side(kink, positive):
                return partial(_branch, kink, positive, task.equivalent, goal)
    kinks = [kink for kink in kinks if not found[kink.args[0]] & UNDEFINED and not calculus.has_jump(kink)]
    if not kinks:
        return None
    kink = min(kinks, key=lambda kink: len(walk(kink)))
    positive = bool(task.seen(kink.args[0]) & POSITIVE)
    side = Atom(kink.args[0], _side(kink, positive))
    return partial(
        cases, goal, side, partial(_in_case, task, kink, positive), partial(_in_case, task, kink, not positive)
    )


def _side(kink: Node, positive: bool) -> int:
    holds_at_zero = calculus.has_corner(kink) or (kink.op == "where" and not positive)
    return (POSITIVE if positive else NEGATIVE) | ZERO * holds_at_zero


def _branch(kink: Node, positive: bool, then: Prover, goal: Entails) -> Proved | None:
    return by(goal, "branch", by_signs, then, kink=function_json(goal, kink), positive=positive)


def _in_case(task: Task, kink: Node, positive: bool, goal: Entails) -> Proved | None:
    """|a| <= b needs only a <= b and -a <= b, so a case's own assumption is dropped if it is curved and not needed."""
    is_curved = any(node.op in ("apply", "power") and not is_constant(node) for node in walk(kink.args[0]))

    def then(case: Entails) -> Proved | None:
        found = plain_signs(case)
        for other in walk(*functions_of(case)):
            if calculus.has_corner(other) and other.args[0] == build.neg(kink.args[0]) and other in found:
                return _branch(other, not positive, then, case)
        if is_curved and case.assumptions and not task.samples.refute(case.assumptions[:-1], case.conclusion):
            return without(case, len(case.assumptions) - 1, task.equivalent) or task.sufficient(case)
        return task.equivalent(case)

    return by_signs(goal) or _branch(kink, positive, then, goal)


def definedness_step(task: Task) -> Step | None:
    """The innermost operation that may be undefined gets an argument of the right sign, or a case of its own."""
    goal, atom, found = task.goal, task.atom, plain_signs(task.goal)
    for node in walk(atom.f) if found[atom.f] & UNDEFINED else ():
        if node.size == 1 and calculus.is_partial(node) and found[node] & UNDEFINED:
            signs = AT_LEAST if calculus.needs_no_negative(node) else DEFINED
            needed = Atom(
                node.args[0], signs & ~ZERO if calculus.needs_no_zero(node) or calculus.has_jump(node) else signs
            )
            if needed in goal.assumptions:
                return None
            return partial(cases if atom.signs & UNDEFINED else cut, goal, needed, task.equivalent)
    return None


def tidying_step(task: Task) -> Step | None:
    f, equal = task.atom.f, partial(by_identity, defined=task.equivalent)
    if (plain := tidied(f)) != f and not plain_signs(task.goal)[f] & UNDEFINED:
        return partial(replacing, task.goal, f, plain, equal, task.equivalent)
    return None


def by_sides(task: Task) -> Proved | None:
    """An assumption g != 0 is two cases."""
    for atom in assumed_atoms(task.goal):
        if atom.signs == NONZERO:
            return cases(task.goal, Atom(atom.f, POSITIVE), task.equivalent)
    return None


def by_factors_of_equation(task: Task) -> Proved | None:
    """An assumption g*h = 0 is two cases: g = 0, and h = 0."""
    for index, atom in enumerate(task.goal.assumptions):
        if isinstance(atom, Atom) and atom.signs == ZERO and is_small(atom.f):
            view = Quotients([atom.f])
            numerator, denominator = view.of(atom.f)
            if denominator.is_constant() and len(factors := numerator.factor()[1]) > 1:
                first = factors[0][0] ** factors[0][1]
                return _by_either_factor(task, index, view.graph(first), view.graph(numerator / denominator / first))
    return None


def _by_either_factor(task: Task, index: int, g: Node, h: Node) -> Proved | None:
    def cases_for(goal: Entails) -> Proved | None:
        rest = partial(without, index=len(goal.assumptions) - 1, prover=task.sufficient)
        return cases(goal, Atom(g, ZERO), rest, lambda case: cut(case, Atom(h, ZERO), by_signs, rest))

    factored, equation = Atom(build.mul(g, h), ZERO), task.goal.assumptions[index]
    assert isinstance(equation, Atom)
    if factored == equation:
        if index == len(task.goal.assumptions) - 1:
            return cases_for(task.goal)
        factored = Atom(build.mul(h, g), ZERO)
    return cut(
        task.goal,
        factored,
        lambda goal: as_form(task.on(goal), equation.f),
        partial(without, index=index, prover=cases_for),
    )


def by_signs_of_variables(task: Task) -> Proved | None:
    for name in used(variables(task.goal), task.atom.f) if task.effort and task.goal.assumptions else ():
        if task.seen(name) & NONZERO == NONZERO:
            return cases(task.goal, Atom(name, AT_LEAST), task.sufficient)
    return None


def by_defined_assumptions(task: Task) -> Proved | None:
    """An assumption that a comparison fails says more once its sides are known to be defined."""
    for atom in assumed_atoms(task.goal):
        if atom.signs & UNDEFINED and task.is_likely(defined := Atom(atom.f, DEFINED)):
            return cut(task.goal, defined, task.sufficient, task.equivalent)
    return None


def by_contraposition(task: Task) -> Proved | None:
    """Where the conclusion fails, so does an assumption that is an equation, or is more involved."""
    goal, atom = task.goal, task.atom
    for index, assumed in reversed(list(enumerate(goal.assumptions))):
        if not isinstance(assumed, Atom) or is_constant(assumed.f):
            continue
        if assumed.signs & DEFINED == ZERO or len(walk(assumed.f)) > len(walk(atom.f)):
            refuted = partial(without, index=index, prover=task.sufficient)
            absurd = partial(using, facts=[Atom(assumed.f, DEFINED & ~assumed.signs)], prover=refuted, then=by_signs)
            if proof := absurd(goal) if atom == FALSE else cases(goal, atom, by_signs, absurd):
                return proof
    return None


def idle_step(task: Task) -> Step | None:
    """Drop an assumption that says nothing, such as an equation that has been solved."""
    for index, atom in enumerate(task.goal.assumptions):
        may_be_idle = isinstance(atom, Atom) and atom.signs & ZERO and task.samples.seen(atom.f, ()) == ZERO
        if may_be_idle and task.samples.meeting([atom])[:ROUND].all():
            return partial(without, task.goal, index, task.equivalent)
    return None


def _is_bound(task: Task) -> bool:
    names = used(variables(task.goal), task.atom.f)
    return len(names) == 1 and is_small(task.atom.f) and bool(affine_in(task.atom.f, names[0]))


def by_sampled_bounds(task: Task) -> Proved | None:
    """Ends for an unbounded box, where samples suggest that curved or joint assumptions keep every variable bounded."""
    goal, points = task.goal, task.samples.points
    inside, guesses = points[task.samples.meeting(goal.assumptions)], []
    for (axis, side), sign in product(enumerate(goal.domain.box), (-1, 1)) if len(inside) else ():
        if sign * side[sign > 0] == math.inf:
            most = Fraction((sign * inside[:, axis]).max())
            reach = max(abs(most), Fraction(1, 10))
            if (sign * points[:, axis] > float(most + 2 * reach)).sum() < 30:
                return None
            guesses.append((axis, sign, [simplest(Interval(most + reach * k / 4, most + reach * k)) for k in (1, 8)]))
    for axis, sign, bounds in guesses[:1] if not _is_bound(task) else ():
        for bound in bounds:
            beyond = Atom(build.sub(variables(goal)[axis], sign * bound), AT_MOST if sign > 0 else AT_LEAST)
            if proof := task.sufficient(goal.showing(beyond)):
                return narrowed(goal, axis, sign * bound, sign < 0, lambda _: proof, task.equivalent)  # noqa: B023
    return None
