"""Lyapunov derivatives, which touch 0 at the equilibrium."""

from fractions import Fraction

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Nonnegative
from analytic_check.readers.expressions import read_expression
from analytic_check.readers.values import read_box
from analytic_check.search.bounds.frontier import positive_cover
from analytic_check.theories.bounds import by_no_shortfall

PENDULUM = ("x[1]", "-sin(x[0]) - x[1]")
CASCADE = ("x[1] - x[0]", "sin(x[2]) - x[1]", "x[0]*x[1]/4 - x[2]")


def question(field, root):
    """V is the squared length of a network that is near `root` x, and is 0 at the origin."""
    first = np.random.default_rng(0).normal(0, 0.3, (12, len(field)))
    last = np.array(root) @ np.linalg.pinv(first)
    rates = " + ".join(f"diff(sum(y^2), x[{i}])*({rate})" for i, rate in enumerate(field))
    return ac.mlp([len(field), 12, len(field)], "tanh", bias=False, weights=[first, last]), f"{rates} <= 0"


def lemmas(evidence):
    parts = evidence.values() if isinstance(evidence, dict) else evidence if isinstance(evidence, list) else []
    return {part for part in parts if isinstance(part, str)}.union(*map(lemmas, parts))


@pytest.mark.parametrize(
    "field, root, box",
    [(PENDULUM, [[1.1, 0.4], [0, 0.9]], "-1:1"), (CASCADE, np.eye(3), "-0.3:1,0:0.7,-1:1/3")],
)
def test_a_derivative_that_touches_zero_is_proved(field, root, box):
    found = ac.audit(*question(field, root), box)
    assert found.satisfied.verdict == "yes" and ac.verify(found.certificate).valid
    assert {"convexity", "cover"} <= lemmas(found.certificate["claims"][-1]["evidence"])


@pytest.mark.parametrize("push", ["2*x[0]*exp(-1e6*x[0]^2)", "9*exp(-1e3*((x[0] - 0.6)^2 + (x[1] - 0.3)^2))"])
def test_a_small_region_of_growth_is_found(push):
    found = ac.audit(*question((PENDULUM[0], f"{PENDULUM[1]} + {push}"), [[1.1, 0.4], [0, 0.9]]), "-1:1")
    assert found.satisfied.verdict == "no"


@pytest.mark.parametrize("text", ["sin(3*x) + 0.999", "(x - 1/3)^2 - 1e-40*exp(x)", "log(x + 0.5) + 9"])
def test_no_positive_cover_is_found_for_what_is_negative_or_undefined(text):
    assert positive_cover(read_expression(text)[0], read_box("-1:1", 1), 10_000) is None


def test_not_negative_needs_a_shortfall_of_zero_in_every_element():
    g, box = read_expression("sin(3*x) + 1.001")[0], read_box("-1:1", 1)
    (premise,) = by_no_shortfall(goal := Nonnegative(g, Domain(box))).premises
    assert (premise.hi, premise.violation.relations, premise.domain) == (Fraction(0), (">=",), goal.domain)
    fact = positive_cover(g, box, 10_000).fact
    assert fact.conclusion == goal and not fact.premises
    with pytest.raises(NotProved):
        by_no_shortfall(premise)
