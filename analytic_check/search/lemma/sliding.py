"""Moving one part of f to a place where f is simpler, with the mean value theorem for the change on the way."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, permutations
from typing import NamedTuple

from analytic_check.elaborate.evidence import Proved
from analytic_check.elaborate.lemma import function_json, shared_nodes
from analytic_check.kernel import graph_json
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, walk
from analytic_check.search.lemma.quotients import Quotients, affine_in
from analytic_check.search.lemma.steps import by
from analytic_check.search.lemma.task import Task, as_form, cases
from analytic_check.search.lemma.terms import (
    AT_LEAST,
    NONZERO,
    assumed_atoms,
    is_constant,
    mirrored,
    tidied,
    used,
    variables,
)
from analytic_check.theories.lemma import MOVING, NEGATIVE, POSITIVE, UNDEFINED, ZERO, Atom, Entails, replaced

_MOST_ARGUMENTS = 6


class _Slide(NamedTuple):
    part: Node
    target: Node
    moving: Node  # f, with MOVING for the part

    @property
    def face(self) -> Node:
        return replaced(self.moving, {MOVING: self.target})


def by_sliding(task: Task, most: float = math.inf) -> Proved | None:
    """For a goal f >= 0, f > 0 or f = 0. Only slopes up to the `most` difficulty are tried."""
    f, signs = task.atom.f, task.atom.signs
    if any(node.op == "where" or calculus.has_jump(node) for node in walk(f)):
        return None
    moves = _moves(task) if most else permutations(used(variables(task.goal), f), 2)
    slides = [_Slide(a, b, replaced(f, {b: b, a: MOVING})) for a, b in dict.fromkeys(moves) if a != b]
    slides = [slide for slide in slides if MOVING in walk(slide.moving) and not task.seen(slide.face) & ~(signs | ZERO)]
    ranks = {slide: rank for slide in slides if (rank := _difficulty(task, slide)) <= most}
    slides = sorted(ranks, key=lambda slide: (ranks[slide], task.seen(_gap(slide)) & NONZERO == NONZERO))
    for slide in islice(filter(partial(_is_monotone, task), slides), 2 + task.effort):
        if task.seen(_gap(slide)) & NONZERO == NONZERO:
            proof = cases(task.goal, Atom(_gap(slide), AT_LEAST), partial(_slid, task, slide))
        else:
            proof = _slid(task, slide, task.goal)
        if proof:
            return proof
    return None


def _difficulty(task: Task, slide: _Slide) -> int:
    """About how many terms of the slope leave its sign in doubt, and 1 more if f is not 0 at the target."""
    slope, names = tidied(calculus.derivative(slide.moving, {MOVING: build.const(1)})), variables(task.goal)
    rest = int(bool(task.seen(slide.face) & POSITIVE))
    if not used(names, slope):
        return rest
    view = Quotients([slope])
    factors = [p for p, n in view.of(slope)[0].factor()[1] if n % 2]
    applied = [g for g in view.occurring(*factors) if g.op == "apply"]
    return 2 + rest + 2 * sum(len(p) - 1 for p in factors) + 4 * len(applied)


def _gap(slide: _Slide) -> Node:
    return build.sub(slide.part, slide.target)


def _moves(task: Task) -> Iterator[tuple[Node, Node]]:
    """An argument to another, and a variable to another, to a bound, to 0 or 1, or to where f may be least."""
    f, goal = task.atom.f, task.goal
    order, names = walk(f), used(variables(goal), f)
    uses = Counter(arg for node in order for arg in node.args)
    applied = {node.args[0] for node in order if node.op in ("apply", "power")}
    arguments = [n for n in order if n.size == 1 and (n in applied or uses[n] > 1) and not is_constant(n)]
    arguments.sort(key=lambda node: (node not in applied or node.op == "apply", len(walk(node))))
    yield from permutations(names, 2)
    for a, b in permutations(dict.fromkeys([*arguments[:_MOST_ARGUMENTS], *names]), 2):
        if not task.seen(replaced(f, {b: b, a: b})) & NONZERO:
            yield a, b
    for variable, side in zip(variables(goal), goal.domain.box, strict=True):
        if variable in names:
            ends = [end for end in (*side, Fraction(0), Fraction(1)) if not isinstance(end, float) and side.holds(end)]
            yield from ((variable, build.const(end)) for end in ends)
            for atom in assumed_atoms(goal):
                if (line := affine_in(atom.f, variable)) and set(used(variables(goal), line[1])) <= set(names):
                    yield variable, line[1]
            for argument in arguments[:_MOST_ARGUMENTS] if task.effort else ():
                yield from (
                    (variable, line[1]) for c in (0, 1) if (line := affine_in(build.sub(argument, c), variable))
                )
            meetings = (affine_in(build.sub(a, b), variable) for a, b in combinations(arguments[:_MOST_ARGUMENTS], 2))
            yield from ((variable, line[1]) for line in (_stationary(f, variable), *meetings) if line)


def _stationary(f: Node, variable: Node) -> tuple[Node, Node] | None:
    """Where the slope in the variable is 0, if it is affine in the variable, its exponential or its logarithm."""
    slope = calculus.derivative(f, {variable: build.const(1)})
    for name, inverse in (("exp", "log"), ("log", "exp")):
        line = affine_in(replaced(slope, {build.apply(name, variable): MOVING}), MOVING)
        if line and variable not in walk(line[1]):
            return line[0], build.apply(inverse, line[1])
    return affine_in(slope, variable)


def _is_monotone(task: Task, slide: _Slide) -> bool:
    slope = calculus.derivative(slide.moving, {MOVING: build.const(1)})
    for share in (Fraction(15, 16), Fraction(3, 8), Fraction(1, 32)):
        inside = replaced(slope, {MOVING: build.add(slide.target, build.mul(share, _gap(slide)))})
        if task.seen(build.mul(inside, _gap(slide))) & ~(task.atom.signs | ZERO | UNDEFINED):
            return False
    return bool(task.seen(_gap(slide)) & NONZERO)


def _slid(task: Task, slide: _Slide, goal: Entails) -> Proved | None:
    task, signs = task.on(goal), task.atom.signs
    is_up = not task.seen(_gap(slide)) & NEGATIVE
    start, end = (slide.target, slide.part) if is_up else (slide.part, slide.target)
    rise = build.sub(replaced(slide.moving, {MOVING: end}), replaced(slide.moving, {MOVING: start}))
    apart = signs == POSITIVE and not task.is_likely(Atom(slide.face, POSITIVE))
    slope, face = (signs, signs | ZERO) if apart else (signs | ZERO, signs)
    form = build.add(rise if is_up else build.neg(rise), slide.face)

    def closing(last: Entails) -> Proved | None:
        # The face does not need the rise, which would only distract its search.
        def on_face(part: Entails) -> Proved | None:
            is_added = len(part.assumptions) > len(goal.assumptions)
            return by(part, "weakening", task.sufficient, assumption=len(goal.assumptions)) if is_added else None

        return as_form(
            Task(last, task.samples_on, task.equivalent, on_face, task.effort), form, [Atom(slide.face, face)]
        )

    return by(
        goal,
        "mean value",
        task.sufficient,
        task.sufficient,
        task.sufficient,
        closing,
        function=graph_json(slide.moving, [MOVING, *shared_nodes(goal)]),
        start=function_json(goal, start),
        end=function_json(goal, end),
        slope=slope if is_up else mirrored(slope),
        apart=apart,
    )
