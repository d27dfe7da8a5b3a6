"""Proving `HasCoefficients`, which needs no evidence but a precision."""

from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.identity import closed, steps_at
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved
from analytic_check.kernel import Fact
from analytic_check.theories.taylor.exact import HasCoefficients, by_exact_jets


def exact_coefficients(goal: HasCoefficients, bits: int, arithmetic: Arithmetic) -> Fact:
    """Raises NotProved if exact algebra does not give the values."""
    simplifier, reals = Simplifier(), arithmetic.reals
    with reals.precision(arithmetic.working_bits(bits)):
        step = by_exact_jets(goal, reals, steps_at(bits), simplifier)
        try:
            return closed(step, simplifier)
        except NotProved as error:
            raise NotProved(f"a coefficient is not shown exact: {error}") from None
