"""Short ways to the exact algebra."""

from analytic_check.elaborate.zero_test import Simplifier, prove_zero
from analytic_check.kernel import Exact, Vanishes
from analytic_check.kernel.algebra.values import Values


def exact(algebra):
    return Exact(algebra, Simplifier())


def is_zero(p, hypothesis=None):
    fact = prove_zero(Vanishes(p, hypothesis))
    return fact is not None and not fact.premises


def value_at(p, ball):
    """With that ball for the first symbol."""

    class AtPoint(Values):
        def _real_base(self, index):
            return ball if index == 2 else super()._real_base(index)

    return AtPoint(p.ring, p.ring.values.reals).of(p)
