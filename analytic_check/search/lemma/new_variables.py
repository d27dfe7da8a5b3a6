"""Proving a goal as an instance of a lemma in fewer variables."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from analytic_check.elaborate.evidence import Proved
from analytic_check.elaborate.lemma import function_json
from analytic_check.kernel import Json, graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.numbers import REALS, Interval
from analytic_check.search.lemma.quotients import affine_in
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.lemma.task import Task, as_form, by_signs
from analytic_check.search.lemma.terms import (
    AT_LEAST,
    AT_MOST,
    approximately,
    assumed_atoms,
    is_constant,
    tidied,
    used,
    variables,
    within_side,
)
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, ZERO, Atom, Entails, replaced

_T = build.inputs(1)


def instance(task: Task, values: Sequence[Node], assumed: Sequence[Atom], atom: Atom, prover: Prover) -> Proved | None:
    def written(atom: Atom) -> Json:
        return {"function": graph_json(atom.f), "signs": atom.signs}

    def closing(goal: Entails) -> Proved | None:
        form = replaced(atom.f, {build.inputs(len(values)): build.concat(values)})
        return by_signs(goal) or as_form(task.on(goal), form)

    lemma = {"assume": list(map(written, assumed)), "show": written(atom)}
    values_json = function_json(task.goal, build.concat(values))
    return by(task.goal, "generalising", prover, prover, closing, values=values_json, **lemma)


def without_idle_variables(task: Task) -> Proved | None:
    """Drops those that no chain of assumptions links to the conclusion."""
    goal, names = task.goal, variables(task.goal)
    atoms = assumed_atoms(goal)
    linked = set(used(names, task.atom.f))
    for _ in names:
        linked.update(*(own for atom in atoms if linked.intersection(own := used(names, atom.f))))
    if not 0 < len(linked) < len(names):
        return None
    kept, atoms = [name for name in names if name in linked], [a for a in atoms if linked >= set(used(names, a.f))]
    for name, side in zip(names, goal.domain.box, strict=True):
        atoms += within_side(name, side) if name in linked else []
    new = {name: build.element(build.inputs(len(kept)), i) for i, name in enumerate(kept)}
    *assumed, atom = (Atom(replaced(atom.f, new), atom.signs) for atom in (*atoms, task.atom))
    return instance(task, kept, assumed, atom, task.equivalent)


def by_one_term(task: Task) -> Proved | None:
    """f is a function g of one term, such as h*t, u - v or sigmoid(z), and g has the sign on that term's range."""
    f, line = task.atom.f, task.samples_on((REALS,))
    if len(task.goal.domain.box) == 1 or symbols_in(f):
        return None
    for term, g in _as_function_of_a_term(task):
        atom = Atom(g, task.atom.signs)
        lower, upper = (_bounds(task, term, side) for side in (1, -1))
        nonzero = [[], [Atom(_T, NEGATIVE | POSITIVE)]][: 1 + (task.seen(term) == NEGATIVE | POSITIVE)]
        ranges = [[*a, *b, *c] for c, a, b in product(nonzero, lower, upper)]
        likely = [bounds for bounds in ranges if not line.refute(bounds, atom)]
        for bounds in dict.fromkeys(map(tuple, [*likely[:1], *likely[-1:]])):
            if proof := instance(task, [term], bounds, atom, task.sufficient):
                return proof
        if likely:
            break
    return None


def _as_function_of_a_term(task: Task) -> Iterator[tuple[Node, Node]]:
    f, every = task.atom.f, variables(task.goal)
    names = used(every, f)
    if len(names) == 1:
        yield names[0], replaced(f, {names[0]: _T})
        return
    hole, parts = (
        build.weight("term", ()),
        [node for node in walk(f)[:-1] if node.size == 1 and used(every, node) == names],
    )
    for part in parts:
        if not used(every, g := replaced(f, {part: hole})) and not affine_in(g, hole):
            yield part, replaced(g, {hole: _T})
    pairs = [operation(*pair) for pair in combinations(names, 2) for operation in (build.sub, build.div, build.mul)]
    for term in dict.fromkeys([*parts[:6], *(pairs if len(names) == 2 else ())]):
        for name, other in product(names, (1, 0, -1)):
            fixed = {variable: build.const(other) for variable in names if variable != name}
            if line := affine_in(build.sub(replaced(term, fixed), hole), name):
                g = tidied(replaced(f, {**fixed, name: line[1]}))
                if not affine_in(g, hole) and not task.seen(build.sub(f, replaced(g, {hole: term}))) & ~ZERO:
                    yield term, replaced(g, {hole: _T})
                    return


def _bounds(task: Task, term: Node, side: int) -> list[list[Atom]]:
    """Likely bounds on the term from one side, as conditions on the new variable. The loosest come first."""
    goal = task.goal
    values = side * task.samples.values(term)[task.samples.meeting(goal.assumptions)]
    ends = [build.const(end) for ends in ((0, 1, -1), *goal.domain.box) for end in ends if not isinstance(end, float)]
    for atom, name in product(assumed_atoms(goal), variables(goal)):
        ends += [line[1]] if (line := affine_in(atom.f, name)) and is_constant(line[1]) else []
    if len(values) and 0.01 < abs(least := float(np.fmin.reduce(values))) < 100:
        ends.append(build.const(side * simplest(Interval(Fraction(least - 0.3 * abs(least)), Fraction(least)))))
    found = []
    for end in sorted(dict.fromkeys(ends), key=lambda end: side * approximately(end)):
        for signs in (AT_LEAST, POSITIVE) if side > 0 else (AT_MOST, NEGATIVE):
            if task.is_likely(Atom(build.sub(term, end), signs)):
                found.append([Atom(build.sub(_T, end), signs)])
    return [[], *found[-4:]]
