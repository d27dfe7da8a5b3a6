"""Proving the exact values of Taylor coefficients."""

from collections.abc import Sequence

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import closed, steps_at
from analytic_check.elaborate.zero_test import Simplifier, prove_zero, trying
from analytic_check.errors import NotProved
from analytic_check.kernel import Fact, Field, Poly, Vanishes
from analytic_check.network.graph import Node, walk
from analytic_check.theories.taylor.exact import HasCoefficients, by_exact_jets
from analytic_check.theories.taylor.formulas import HasFormulas, by_exact_series

_ZERO_TEST_STEPS = 200_000


def exact_coefficients(goal: HasCoefficients, bits: int, arithmetic: Arithmetic) -> Fact:
    """Raises NotProved if exact algebra does not give the values."""
    simplifier, reals = Simplifier(), arithmetic.reals
    with reals.precision(arithmetic.working_bits(bits)):
        step = by_exact_jets(goal, reals, steps_at(bits), simplifier)
        try:
            return closed(step, simplifier)
        except NotProved as error:
            raise NotProved(f"a coefficient is not shown exact: {error}") from None


@elaborator
def has_formulas(goal: HasFormulas, evidence: Field, context: Context) -> Fact:
    order, bits = walk(goal.f), evidence["bits"].bits(goal.f, *goal.values)
    named = {order[place] for place in evidence["named"].integers(0, len(order) - 1)}
    extra_terms = evidence["extra_terms"].integer(0, limits.CANCELLED_TERMS)
    simplifier, names, reals = Simplifier(), _Names(named, goal.values), context.arithmetic.reals
    with reals.precision(context.arithmetic.working_bits(bits)):
        step = by_exact_series(
            goal, extra_terms, reals, steps_at(bits), simplifier, _is_zero, names.in_f, names.in_formulas
        )
        try:
            return closed(step, simplifier)
        except NotProved as error:
            raise NotProved(f"a coefficient is not shown to equal its formula: {error}") from None


def _is_zero(p: Poly) -> bool:
    with trying(p.ring, _ZERO_TEST_STEPS):
        return not p or bool(prove_zero(Vanishes(p)))
    return False


class _Names:
    """Names the coefficients of some nodes of f, and in the formulas their multiples and the factors of divisors."""

    def __init__(self, named: set[Node], formulas: Sequence[Node]) -> None:
        self._named, self._divisors = named, set[Node]()
        self._bodies: dict[int, set[frozenset]] = {}  # by their number of terms
        for node in reversed(walk(*formulas)):
            if (node.op == "power" and node.attr < 0) or (node in self._divisors and node.op in ("mul", "power")):
                self._divisors.update(node.args)

    def in_f(self, node: Node, p: Poly) -> bool:
        if is_named := len(p) > 1 and node in self._named:
            self._bodies.setdefault(len(p), set()).add(p.ring.factor(p)[2].key())
        return is_named

    def in_formulas(self, node: Node, p: Poly) -> bool:
        return node in self._divisors or (len(p) in self._bodies and p.ring.factor(p)[2].key() in self._bodies[len(p)])
