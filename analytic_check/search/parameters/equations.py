"""What is known of the weights in one case, and proofs of what follows from it by algebra."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple

from analytic_check.elaborate.lemma import function_json
from analytic_check.kernel import Poly
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.search.lemma.prover import Search
from analytic_check.search.lemma.steps import by
from analytic_check.search.lemma.task import by_identity, by_signs
from analytic_check.search.parameters.polynomials import WeightAlgebra
from analytic_check.theories.lemma import ZERO, Atom, Entails
from analytic_check.theories.parameters import Branch, IfZero

Multiples = list[tuple[Poly, Node]]  # of values that are assumed to be zero


class Equation(NamedTuple):
    """The graph is zero. The polynomial is its value once the solved weights are substituted."""

    graph: Node
    p: Poly


@dataclass(frozen=True, eq=False)
class Case:
    algebra: WeightAlgebra
    weights: dict[Node, Poly]  # each in terms of those that are not solved for
    solved: tuple[tuple[Node, Node], ...] = ()  # a weight and its value, in the order of substitution
    equations: tuple[Equation, ...] = ()
    nonzero: tuple[Node, ...] = ()
    _values: dict[Node, Poly] = field(default_factory=dict)

    @classmethod
    def of_branch(cls, algebra: WeightAlgebra, branch: Branch) -> "Case":
        case, others = cls(algebra, algebra.weights), []
        for left, right in branch:
            is_free = left in algebra.weights and left not in dict(case.solved)
            if is_free and not algebra.weights[left].atoms() & algebra.symbols_in(case.value(right)):
                case = case.solving(left, right)
            else:
                others.append(build.sub(left, right))
        return replace(case, equations=tuple(Equation(f, p) for f in others if (p := case.value(f))))

    def value(self, f: Node) -> Poly:
        if f not in self._values:
            self._values[f] = self.algebra.of(f, self.weights)
        return self._values[f]

    def solving(self, weight: Node, value: Node) -> "Case":
        """It has no equations, since they must be simplified again."""
        solved, weights = (*self.solved, (weight, value)), dict(self.algebra.weights)
        for earlier, formula in reversed(solved):
            weights[earlier] = self.algebra.of(formula, weights)
        return Case(self.algebra, weights, solved, (), self.nonzero)

    def reduced(self, p: Poly) -> tuple[Poly, Multiples]:
        """A remainder, and the multiples that add up with it to p."""
        quotients, rest = self.algebra.divided(p, [equation.p for equation in self.equations])
        return rest, [(q, equation.graph) for q, equation in zip(quotients, self.equations, strict=True) if q]

    def makes_zero(self, f: Node) -> bool:
        return self.algebra.seems_zero(self.reduced(self.value(f))[0])

    def hidden_zeros(self) -> Iterator[tuple[Poly, Multiples]]:
        """Zeros that division may miss: Buchberger's S-polynomials, and sin^2 + cos^2 - 1."""
        algebra = self.algebra
        for first, second in combinations(self.equations, 2):
            (a, inverse_a), (b, inverse_b) = algebra.leading(first.p), algebra.leading(second.p)
            if a.keys() & b.keys():
                common = algebra.term({atom: max(a.get(atom, 0), b.get(atom, 0)) for atom in {*a, *b}})
                u, v = common * inverse_a, -common * inverse_b
                yield u * first.p + v * second.p, [(u, first.graph), (v, second.graph)]
        for atom in sorted({atom for equation in self.equations for atom in equation.p.atoms()}):
            name, angle = algebra.calls.get(atom, ("", algebra.pi))
            if name in ("sin", "cos"):
                yield algebra.power(algebra.sin(angle), 2) + algebra.power(algebra.cos(angle), 2) - 1, []

    def branch(self) -> Branch:
        algebra, solved = self.algebra, dict(self.solved)
        relations = [(weight, algebra.graph(p)) for weight, p in self.weights.items() if weight in solved]
        for _, p in self.equations:
            p *= (1 if p.terms[max(p.terms, key=len)] > 0 else -1) / algebra.content(p)
            relations.append((algebra.graph(p - p.terms.get((), 0)), build.const(-p.terms.get((), 0))))
        return tuple(relations)

    def places(self, goal: Entails | IfZero) -> list[int]:
        """Of the solved equations among the goal's assumptions."""
        return [_place(goal, build.sub(weight, value)) for weight, value in self.solved]

    def prove_zero(self, goal: Entails, multiples: Sequence[tuple[Poly, Node]] | None = None) -> Any:
        assert isinstance(goal.conclusion, Atom)
        if multiples is None:
            multiples = self.reduced(self.value(goal.conclusion.f))[1]
        listed = [
            {"factor": function_json(goal, self.algebra.graph(q)), "assumption": _place(goal, f)} for q, f in multiples
        ]
        return by(goal, "equations", _by_algebra, multiples=listed, solved=self.places(goal))

    def prove_all_zero(self, goal: Entails) -> Any:
        return by(goal, "conjunction", self.prove_zero)


def _place(goal: Entails | IfZero, zero: Node) -> int:
    return goal.assumptions.index(Atom(zero, ZERO))


def plainly(goal: Entails) -> Any:
    return by_signs(goal) or Search().prove(goal, range(1))


def _by_algebra(goal: Entails) -> Any:
    return by_identity(goal, plainly)
