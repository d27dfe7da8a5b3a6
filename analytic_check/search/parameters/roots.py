"""The real zeros of one irreducible factor, where they can be listed."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from analytic_check.elaborate.lemma import function_json
from analytic_check.kernel import Domain, Poly, graph_json
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS
from analytic_check.network.graph import Node, symbols_in
from analytic_check.numbers import REALS
from analytic_check.search.lemma.prover import Search
from analytic_check.search.lemma.steps import by
from analytic_check.search.lemma.task import briefly, by_signs
from analytic_check.search.lemma.terms import NONZERO, approximately
from analytic_check.search.parameters.equations import plainly
from analytic_check.search.parameters.polynomials import WeightAlgebra
from analytic_check.search.plain import sample
from analytic_check.theories.lemma import Atom, Entails, replaced

_INVERSES = {
    "tanh": lambda y: build.div(build.apply("log", build.div(build.add(1, y), build.sub(1, y))), 2),
    "sigmoid": lambda y: build.apply("log", build.div(y, build.sub(1, y))),
    "softplus": lambda y: build.apply("log", build.sub(build.apply("exp", y), 1)),
    "exp": ACTIVATIONS["log"],
    "log": ACTIVATIONS["exp"],
    "atan": ACTIVATIONS["tan"],
}


class Roots(NamedTuple):
    """Unless one of these weights has its value, the factor is not zero. The lemma says so in new variables."""

    values: list[tuple[Node, Node]]
    weights: list[Node]
    lemma: Entails
    proof: Any

    def prove_nonzero(self, goal: Entails) -> Any:
        atoms = [a for a in (*self.lemma.assumptions, self.lemma.conclusion) if isinstance(a, Atom)]
        *assume, show = ({"function": graph_json(atom.f), "signs": atom.signs} for atom in atoms)
        values = function_json(goal, build.concat(self.weights or [0]))
        provers = lambda _: self.proof, lambda part: by(part, "conjunction", by_signs), plainly
        return by(goal, "generalising", *provers, values=values, assume=assume, show=show)


def find_roots(algebra: WeightAlgebra, f: Node, p: Poly) -> Roots | None:
    weights = symbols_in(f)
    x = build.inputs(max(len(weights), 1))
    variables = {weight: build.element(x, i) for i, weight in enumerate(weights)}
    g, random = replaced(f, variables), np.random.default_rng(0)
    seen = sample(g, random.normal(size=(600, x.size)) * random.choice([0.3, 1, 4], (600, x.size)))
    guesses: list[list[tuple[Node, Node]]] = [[]] * (not (seen > 0).any() or not (seen < 0).any())
    at_zero = [[(weight, build.const(0))] for weight in weights if guesses or len(weights) == 1]
    if len(weights) == 1 and (values := closed_forms(algebra, p)):
        guesses, at_zero = [[(weights[0], value) for value in values]], []
    is_periodic = any(algebra.calls.get(a, ("",))[0] in ("sin", "cos") for a in p.atoms())
    has_root_at_zero = abs(float(sample(g, np.zeros((1, x.size)))[0, 0])) < 1e-12
    for guess in guesses + at_zero * (has_root_at_zero and not is_periodic):
        others = tuple(Atom(build.sub(variables[weight], value), NONZERO) for weight, value in guess)
        lemma = Entails(Domain((REALS,) * x.size), others, Atom(g, NONZERO))
        if proof := briefly(lambda: Search().prove(lemma, range(1)), 0.1):  # noqa: B023
            return Roots(guess, weights, lemma, proof)
    return None


def closed_forms(algebra: WeightAlgebra, p: Poly) -> list[Node]:
    """Real roots of a function of one weight, if it is a simple polynomial in one invertible atom."""
    atoms = [atom for atom in p.atoms() if algebra.symbols_of(atom)]
    if len(atoms) != 1:
        return []
    name, argument = algebra.calls.get(atoms[0], (algebra.atoms[atoms[0]].kind, algebra.atoms[atoms[0]].body))
    values = [value for value in _roots_in(algebra, p, atoms[0]) if np.isfinite(approximately(value))]
    if name == "symbol":
        return [algebra.graph(algebra.of(value, {})) for value in values]
    inner = [_INVERSES[name](value) for value in values if name in _INVERSES]
    inner = [value for value in inner if np.isfinite(approximately(value))]
    return [root for value in inner for root in closed_forms(algebra, argument - algebra.of(value, {}))]


def _roots_in(algebra: WeightAlgebra, p: Poly, atom: int) -> Iterator[Node]:
    parts = {Fraction(e): algebra.graph(part) for e, part in p.collect(atom).items()}
    top, c = max(parts), parts.get(Fraction(0), build.const(0))
    if top > 0 and set(parts) <= {0, top}:
        ratio = build.div(build.neg(c), parts[top])
        if top == 1 or not approximately(ratio):
            yield ratio
        for sign in (1, -1) if top != 1 else ():
            if (size := build.mul(ratio, sign**top.numerator)) and approximately(size) > 0:
                yield build.mul(sign, build.power(size, 1 / top))
    elif set(parts) == {0, 1, 2}:
        a, b = parts[Fraction(2)], parts[Fraction(1)]
        root = build.sqrt(build.sub(build.mul(b, b), build.mul(4, build.mul(a, c))))
        yield from (build.div(build.sub(side, b), build.mul(2, a)) for side in (root, build.neg(root)))
