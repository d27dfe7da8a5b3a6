"""Ways for h to be identically zero that are worth trying, though they need not be all."""

from collections.abc import Iterator
from itertools import combinations

from analytic_check.kernel import Poly
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.search.parameters.consequences import Consequence
from analytic_check.search.parameters.equations import Case


def guesses(h: Node, most_solved: int, case: Case) -> Consequence | None:
    """Each function of the input has the coefficient 0; or a unit is constant; or two are equal or opposite."""
    algebra = case.algebra

    def coefficients(p: Poly, with_constant: bool = True) -> tuple[Node, ...]:
        parts = p.coefficients(algebra.moving_atoms(p))
        return tuple(algebra.graph(part) for m, part in parts.items() if m or with_constant)

    def calls(p: Poly) -> Iterator[tuple[int, tuple[str, Poly]]]:
        for a in algebra.moving_atoms(p):
            name, argument = algebra.calls.get(a, (algebra.atoms[a].kind, algebra.atoms[a].body))
            yield from () if argument is None else [(a, (name, argument)), *calls(argument)]

    residuals = [case.reduced(case.value(build.element(h, i)))[0] for i in range(h.size)]
    found = [tuple(value for p in residuals for value in coefficients(p))]
    if len(case.solved) + len(case.equations) <= most_solved:
        units = [call for _, call in sorted({a: call for p in residuals for a, call in calls(p)}.items())]
        for (name, p), (other, q) in combinations(units, 2):
            found += [coefficients(p - q), coefficients(p + q)] if name == other else []
        found += [coefficients(p, False) for _, p in units]
    return Consequence([values for values in found if not all(map(case.makes_zero, values))], lambda *_: None)
