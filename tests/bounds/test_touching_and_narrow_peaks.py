"""Maxima that equal the tolerance, and peaks too thin to sample."""

from copy import deepcopy
from fractions import Fraction

import pytest

import analytic_check as ac


@pytest.mark.parametrize(
    ("h", "box", "tol"),
    [
        ("x/10", "0:1", "0.1"),
        ("-x^2/3", "-1:1", "1/3"),
        ("exp(-x^2)/10", "-1:2", "0.1"),
        ("relu(x[0] + x[1] - 0.3)", "0:1", "1.7"),
    ],
)
def test_a_maximum_equal_to_the_tolerance_is_within_it(h, box, tol):
    result = ac.bound(h, box, tol=tol)
    assert (result.within_tol, result.max_violation.hi) == (True, Fraction(tol))
    assert ac.verify(result.certificate).valid
    assert ac.bound(h, box, tol=Fraction(tol) - Fraction(1, 10**30)).within_tol is False


@pytest.mark.parametrize("h", ["x/10", "-x/10"])
def test_a_proof_of_touching_serves_no_other_claim(h):
    certificate = ac.bound(h, "0:1", tol="0.1").certificate
    assert "holds" in certificate["claims"][-1]["evidence"]
    lower, wider = deepcopy(certificate), deepcopy(certificate)
    lower["claims"][-1]["statement"]["max_violation"]["hi"] = "0.09999999999999999999999"
    wider["claims"][-1]["statement"]["box"] = [["-2", "1"]]
    assert not ac.verify(lower).valid
    assert not ac.verify(wider).valid


def test_a_gap_of_zero_stops_at_the_last_digit():
    result = ac.bound("sin(x)", "0:1", gap=0)
    assert not result.decided
    assert "exact in binary" in result.reason
    assert result.max_violation.hi - result.max_violation.lo < 1e-13


def test_a_peak_whose_foot_underflows():
    result = ac.bound("exp(-20000*((x[0] - 0.3)^2 + (x[1] - 0.77)^2 + (x[2] + 0.1)^2))", "-1:1")
    assert result.decided
    assert result.max_violation.lo <= 1 <= result.max_violation.hi
