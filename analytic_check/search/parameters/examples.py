"""Weights inside a branch and outside all, which show that the answer depends on them."""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from analytic_check import budget
from analytic_check.kernel import Json, Poly, graph_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.search.lemma.terms import approximately
from analytic_check.search.parameters.equations import Case
from analytic_check.search.parameters.polynomials import STEPS, WeightAlgebra
from analytic_check.search.parameters.roots import closed_forms
from analytic_check.theories.lemma import atoms_of, replaced
from analytic_check.theories.parameters import Branch, Question

_NUMBERS = [build.const(Fraction(text)) for text in ("1", "0", "2", "-1", "1/2")]
_ANGLES = [build.mul(build.PI, Fraction(text)) for text in ("1", "1/2", "-1/2")]
_MOST_TRIES = 200  # in one branch


def inside(algebra: WeightAlgebra, branches: Sequence[Branch]) -> Iterator[Json]:
    cases = [Case.of_branch(algebra, branch) for branch in branches]
    for index, case in sorted(enumerate(cases), key=lambda pair: len(pair[1].equations)):
        found = islice(_completions(case, [equation.graph for equation in case.equations]), _MOST_TRIES)
        if point := next(filter(None, found), None):
            yield {"branch": index, "weights": [graph_json(algebra.graph(p)) for p in point.weights.values()]}


def _completions(case: Case, zeros: list[Node]) -> Iterator[Case | None]:
    """With a value for every weight, or None for a dead end. Outer weights come last, to be solved for."""
    budget.tick()
    algebra = case.algebra
    algebra.steps_left = STEPS
    equations = [p for p in map(case.value, zeros) if not algebra.seems_zero(p)]
    free = [a for a, weight in algebra.weight_at.items() if weight not in dict(case.solved)]
    if not all(map(algebra.symbols_in, equations)) or not free:
        yield None if equations else case
        return
    atom = min(free, key=lambda a: a in algebra.outer)
    start = len(case.solved) % len(_NUMBERS)  # so that units start out different
    values = _NUMBERS[start:] + _NUMBERS[:start] + _ANGLES
    if single := next((p for p in equations if len(algebra.symbols_in(p)) == 1), None):
        (atom,) = algebra.symbols_in(single)
        values = closed_forms(algebra, single) or values
    elif solution := _linear_solution(case, equations):
        atom, values = solution
    elif not any(atom in algebra.symbols_in(p) for p in equations):
        values = values[:1]
    for value in values:
        yield from _completions(case.solving(algebra.weight_at[atom], value), zeros)


def _linear_solution(case: Case, equations: list[Poly]) -> tuple[int, list[Node]] | None:
    algebra = case.algebra
    for p in equations:
        for atom in sorted(p.atoms() & algebra.weight_at.keys()):
            parts = p.collect(atom)
            rest = parts.get(0, algebra.lift(0))
            is_linear = set(parts) - {0} == {1} and atom not in algebra.symbols_in(rest)
            if is_linear and not algebra.symbols_in(parts[1]) and not algebra.seems_zero(parts[1]):
                return atom, [build.div(algebra.graph(-rest), algebra.graph(parts[1]))]
    return None


def outside(question: Question) -> Iterator[Json]:
    chance, on = random.Random(0), question.on
    for _ in range(20):
        weights = [build.const(Fraction(chance.choice((-1, 1)) * chance.randint(1, 9), 4)) for _ in question.weights]
        shares = [Fraction(chance.randint(1, 15), 16) for _ in question.box]
        x = [on.lo + on.width * share if on else 4 * share - 2 for share in shares]
        there = {question.problem.x: build.const(x), **dict(zip(question.weights, weights, strict=True))}
        if any(abs(approximately(replaced(atom.f, there))) > 1e-12 for atom in atoms_of(question.wanted)):
            yield {"x": point_json(x), "weights": list(map(graph_json, weights))}
