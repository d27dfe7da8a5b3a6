"""The learned weights as the variables of a lemma: first each weight in turn, and then any others that it needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Analytic, Domain
from analytic_check.network import build
from analytic_check.network.calculus import derivative, is_analytic_everywhere
from analytic_check.network.graph import Node, products, rational, rewrite, substitute, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.lemma.conditions import POSITIVE, ZERO, All, Atom, Condition, Entails, joined
from analytic_check.theories.weights.formulas import STEP_SIZE, read_formula, residuals
from analytic_check.wording.formulas import with_scalars


@dataclass(frozen=True)
class Space:
    """Theta is the set of values of the learned weights at which each margin is positive, and M its interpolants."""

    fit: Fit
    margins: Node | None = None

    def __post_init__(self) -> None:
        require(self.fit.tensors, "no tensor is learned")
        limits.at_most(self.fit.size + self.fit.equations, limits.VARIABLES, "the number of weights and equations")

    @classmethod
    def read(cls, problem: Problem, statement: Field) -> "Space":
        margins = None if statement["positive"].is_null() else read_formula(problem, statement["positive"])
        return cls(Fit.read(problem, statement), margins)

    def variables(self, more: int = 0) -> tuple[list[Node], list[Node]]:
        """The weights, and so many others."""
        x = build.inputs(self.fit.size + more)
        each = [build.element(x, i) for i in range(x.size)]
        return each[: self.fit.size], each[self.fit.size :]

    def at(self, formula: Node, weights: Sequence[Node], step: Node | None = None) -> list[Node]:
        """Each element of a formula in the tensors and the step size, at these values."""
        left = iter(weights)
        values = {tensor: build.concat(islice(left, tensor.size)) for tensor in self.fit.tensors}
        values |= {STEP_SIZE: step} if step else {}
        for node in walk(formula, stop=values):
            is_free = node.op in ("input", "weight") and not node.args and node not in values
            require(not is_free, "a formula in the weights uses the input, eta or a tensor that has no value")
        order = walk(substitute(formula, values))
        limits.at_most(products(order), limits.NODES, "the number of operations on single weights")
        whole = rewrite(with_scalars(order), _folded)
        return [build.element(whole, i) for i in range(whole.size)]

    def errors(self, weights: Sequence[Node]) -> list[Node]:
        return self.at(residuals(self.fit), weights)

    def in_m(self, weights: Sequence[Node]) -> list[Atom]:
        margins = self.at(self.margins, weights) if self.margins else []
        return [*(Atom(margin, POSITIVE) for margin in margins), *(Atom(error, ZERO) for error in self.errors(weights))]

    def pulled_back(self, factors: Sequence[Node], weights: Sequence[Node]) -> list[Node]:
        """The row of factors times the Jacobian of the errors. The weights must be variables."""
        errors = self.errors(weights)
        return [dot(factors, [derivative(error, {weight: build.const(1)}) for error in errors]) for weight in weights]

    @property
    def smooth(self) -> Analytic:
        """At all weights the margins and the errors are analytic, and so are the graphs of the errors' derivatives."""
        weights, _ = self.variables()
        slopes = self.pulled_back([build.const(1)] * self.fit.equations, weights)
        f = build.concat([*(atom.f for atom in self.in_m(weights)), *slopes])
        return Analytic(f, Domain((REALS,) * len(weights)))


def for_all(variables: Sequence[Node], assumptions: Iterable[Condition], conclusions: Iterable[Condition]) -> Entails:
    return Entails(Domain((REALS,) * len(variables)), (), joined(All, conclusions)).assuming(*assumptions)


def dot(left: Iterable[Node], right: Iterable[Node]) -> Node:
    return build.add_all(_product(a, b) for a, b in zip(left, right, strict=True))


def _product(a: Node, b: Node) -> Node:
    is_zero = 0 in (rational(a), rational(b)) and is_analytic_everywhere(a) and is_analytic_everywhere(b)
    return build.const(0) if is_zero else build.mul(a, b)


def _folded(node: Node, args: tuple[Node, ...]) -> Node:
    return _product(*args) if node.op == "mul" else build.add(*args) if node.op == "add" else node.with_args(args)
