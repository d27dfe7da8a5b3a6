"""Factoring equations and splitting into cases, until in each case h is zero or the equations contradict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from analytic_check import budget
from analytic_check.errors import NotProved
from analytic_check.kernel import Poly
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.search.algebra.factoring import irreducible_factors
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.lemma.task import by_signs
from analytic_check.search.lemma.terms import product
from analytic_check.search.parameters.consequences import Consequence, written
from analytic_check.search.parameters.equations import Case, Equation, Multiples, plainly
from analytic_check.search.parameters.polynomials import STEPS, WeightAlgebra
from analytic_check.search.parameters.roots import Roots, find_roots
from analytic_check.theories.lemma import atoms_of
from analytic_check.theories.parameters import Branch, IfZero, condition_of

Zeros = tuple[Node, ...]  # values that are assumed to be zero, and have not yet been used
_MOST_NESTED, _MOST_EQUATIONS, _MOST_TERMS = 80, 12, 150


class _Factor(NamedTuple):
    graph: Node
    p: Poly
    solution: tuple[Node, Node] | None = None  # the graph is this weight less this value


def _unproved(goal: IfZero) -> None:
    return None


class Tree:
    """Each method gives a prover for its case, to be run once the branches are chosen from the leaves."""

    def __init__(
        self, algebra: WeightAlgebra, wanted: Zeros, more: Callable[[Case], Consequence | None], most_cases: int
    ) -> None:
        self._algebra, self._wanted, self._more, self._cases_left = algebra, wanted, more, most_cases
        self.leaves: list[Case] = []  # in which all that is wanted is zero
        self.stuck: list[Case] = []
        self._roots: dict[Node, Roots | None] = {}
        self._covering: dict[Case, Branch] = {}
        self._depth = 0

    def explore(self, case: Case, zeros: Zeros = ()) -> Prover:
        budget.tick()
        self._algebra.steps_left, self._cases_left = STEPS, self._cases_left - 1
        self._depth += 1
        try:
            is_small = self._depth + len(case.nonzero) < _MOST_NESTED and len(case.equations) <= _MOST_EQUATIONS
            prover = self._step(case, zeros) if is_small and self._cases_left > 0 else None
        except NotProved:
            prover = None
        finally:
            self._depth -= 1
        self.stuck += [case] * (prover is None)
        return prover or _unproved

    def _step(self, case: Case, zeros: Zeros) -> Prover | None:
        algebra = self._algebra
        for value in case.nonzero:
            if case.makes_zero(value):
                return partial(_contradiction, value, case.prove_zero, by_signs)
        for i, value in enumerate(zeros):
            if prover := self._using(case, case.value(value), [(algebra.lift(1), value)], zeros[i + 1 :]):
                return prover
        is_leaf = all(map(case.makes_zero, self._wanted))
        for p, multiples in case.hidden_zeros():
            # A leaf needs no more equations, unless they show that it is empty.
            is_useful = not is_leaf or not algebra.symbols_in(case.reduced(p)[0])
            if is_useful and (prover := self._using(case, p, multiples, ())):
                return prover
        if is_leaf:
            self.leaves.append(case)
            return partial(self._in_branch, case)
        if not (found := self._more(case)):
            return None
        provers = [self.explore(case, values) for values in found.alternatives]
        return lambda goal: found.prove(goal, provers)

    def _using(self, case: Case, p: Poly, multiples: Multiples, zeros: Zeros) -> Prover | None:
        """p is the sum of the multiples, so a factor of its remainder is zero. None if that is nothing new."""
        algebra = self._algebra
        rest, taken = case.reduced(p)
        if algebra.seems_zero(rest):
            return None
        if len(rest) > _MOST_TERMS:
            raise NotProved("the equations grow too long")
        scale, factors = algebra.lift(1), []
        for q, n in irreducible_factors(rest):
            if n < 0 or algebra.is_invertible(q):
                scale *= algebra.power(q, -n)
            else:
                factor, unit = self._factor(q)
                factors.append((factor, n))
                scale *= algebra.power(unit, -n)
        factors.sort(key=lambda pair: (len(pair[0].p), pair[0].solution is None))
        multiples = [(q * scale, f) for q, f in (*multiples, *((-q, f) for q, f in taken))]
        value = product(build.power(factor.graph, n) for factor, n in factors)
        otherwise = partial(_contradiction, value, partial(case.prove_zero, multiples=multiples), by_signs)
        return self._one_of(case, [factor for factor, _ in factors], zeros, otherwise)

    def _factor(self, p: Poly) -> tuple[_Factor, Poly]:
        """p as a factor times a unit. If it can, the factor gives one weight in terms of the others."""
        algebra = self._algebra
        for atom in sorted(p.atoms() & algebra.weight_at.keys(), key=lambda a: (a in algebra.outer, a), reverse=True):
            parts, others = p.collect(atom), p.atoms() - {atom}
            is_linear = set(parts) - {0} == {1} and not any(atom in algebra.symbols_of(a) for a in others)
            if is_linear and algebra.is_invertible(parts[1]):
                q, weight = p * algebra.power(parts[1], -1), algebra.weight_at[atom]
                value = algebra.graph(algebra.weights[weight] - q)
                return _Factor(build.sub(weight, value), q, (weight, value)), parts[1]
        return _Factor(algebra.graph(p), p), algebra.lift(1)

    def _one_of(self, case: Case, factors: Sequence[_Factor], zeros: Zeros, otherwise: Prover) -> Prover:
        if not factors:
            return otherwise
        value = factors[0].graph
        if_zero = self._with_zero(case, factors[0], zeros)
        if_not = self._one_of(replace(case, nonzero=(*case.nonzero, value)), factors[1:], zeros, otherwise)
        return lambda goal: by(goal, "cases", plainly, if_zero, if_not, value=written(goal, value))

    def _with_zero(self, case: Case, factor: _Factor, zeros: Zeros) -> Prover:
        algebra, (graph, p, solution) = self._algebra, factor
        if solution:
            return self.explore(case.solving(*solution), (*(equation.graph for equation in case.equations), *zeros))
        if graph not in self._roots:
            self._roots[graph] = find_roots(algebra, graph, p)
        if roots := self._roots[graph]:
            otherwise = partial(_contradiction, graph, by_signs, roots.prove_nonzero)
            values = [_Factor(build.sub(*root), p, root) for root in roots.values]
            return self._one_of(case, values, (graph, *zeros), otherwise)
        again = tuple(e.graph for e in case.equations if algebra.divisible_part(e.p, algebra.leading(p)[0]))
        equations = (*(e for e in case.equations if e.graph not in again), Equation(graph, p))
        return self.explore(replace(case, equations=equations), (*again, *zeros))

    def branches(self, is_sufficient: Callable[[Branch], bool]) -> list[Branch]:
        """Of the leaves, without those that lie in another."""
        chosen: dict[Branch, Case] = {}
        for leaf in sorted(self.leaves, key=lambda leaf: len(leaf.solved) + len(leaf.equations)):
            self._algebra.steps_left = STEPS
            if not any(lies_in(leaf, branch) for branch in chosen) and is_sufficient(branch := leaf.branch()):
                chosen[branch] = leaf
        for leaf in self.leaves:
            self._algebra.steps_left = STEPS
            # The last, so that a branch which lies in a later one is not used.
            if (covering := next((b for b in reversed(chosen) if lies_in(leaf, b)), None)) is not None:
                self._covering[leaf] = covering
        return [branch for branch in chosen if branch in self._covering.values()]

    def _in_branch(self, leaf: Case, goal: IfZero) -> Any:
        self._algebra.steps_left = STEPS
        if leaf not in self._covering:
            return None
        return by(goal, "branch", leaf.prove_all_zero, index=goal.branches.index(condition_of(self._covering[leaf])))


def lies_in(case: Case, branch: Branch) -> bool:
    return all(case.makes_zero(atom.f) for atom in atoms_of(condition_of(branch)))


def _contradiction(value: Node, is_zero: Prover, is_not: Prover, goal: IfZero) -> Any:
    return by(goal, "contradiction", is_zero, is_not, value=written(goal, value))
