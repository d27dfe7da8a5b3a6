import json
from fractions import Fraction

import oracle
import pytest

import analytic_check as ac

ZEROS = json.loads((oracle.DATA / "cases/zeros.json").read_text())
TAYLOR = json.loads((oracle.DATA / "cases/taylor.json").read_text())


def meets(enclosure, rounded, digits):
    truth = Fraction(rounded)
    slack = abs(truth) / 10 ** (digits - 1)
    return enclosure.lo - slack <= truth <= enclosure.hi + slack


@pytest.mark.parametrize("case", ZEROS, ids=lambda case: f"{case['id']}-{case['kind']}")
def test_zeros_are_right_and_replay_in_mpmath(case):
    result = ac.zeros(case["expr"], case["on"], timeout=None)
    assert (result.verdict, result.unresolved) == (case["verdict"], [])
    for found, truth in zip(result.zeros, case["zeros"] or [], strict=True):
        assert meets(found, truth["at"], 40)
        assert found.multiplicity == truth["multiplicity"]
    assert ac.verify(result, "mpmath").reason is None


@pytest.mark.parametrize("case", TAYLOR, ids=lambda case: case["id"])
def test_coefficients_are_right_and_replay_in_mpmath(case):
    result = ac.taylor(case["expr"], case["at"], case["order"], digits=50, timeout=None)
    for found, truth in zip(result.coefficients, case["coefficients"], strict=True):
        assert meets(found, truth, 60)
        assert found.hi - found.lo <= abs(Fraction(truth)) / 10**50
    assert ac.verify(result, "mpmath").reason is None
