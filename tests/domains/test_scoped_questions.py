"""`zeros`, `bound` and `audit` with exact and infinite ends, hypotheses and logic."""

import math
from fractions import Fraction

import pytest
import sympy as sp

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.testing import assert_enforced, assert_identically_zero, assert_satisfied, assert_within


def replayed(result):
    assert result.certificate["format"] == 2
    assert ac.verify(result).valid
    return result


@pytest.mark.parametrize(
    ("h", "on", "expected"),
    [
        ("sin(x)", "0:2*pi", [(0, 1), (math.pi, 1), (2 * math.pi, 1)]),
        ("(x^2 - 2)^2", (-sp.sqrt(2), sp.sqrt(2)), [(-math.sqrt(2), 2), (math.sqrt(2), 2)]),
        ("exp(x) - 3", "log(3):inf", [(math.log(3), 1)]),
        ("x - 3.14159265358979324", "0:pi", []),
        ("x - 3.14159265358979323", "0:pi", [(math.pi, 1)]),
        ("tanh(x) - tanh(2*x)", None, [(0, 1)]),
        ("x - 1e6", (-math.inf, math.inf), [(1e6, 1)]),
        ("1/(x^2 + x + 1)", None, []),
    ],
)
def test_every_zero_is_found(h, on, expected):
    found = replayed(ac.zeros(h, on))
    assert found.decided and not found.unresolved
    assert [(float(zero), zero.multiplicity) for zero in found.zeros] == [(pytest.approx(x), n) for x, n in expected]


@pytest.mark.parametrize(("h", "on"), [("sin(x)", None), ("x*sin(x) - 1", "0:inf"), ("sin(pi*x)^2", "-inf:0")])
def test_infinitely_many_zeros(h, on):
    found = replayed(ac.zeros(h, on))
    assert found.decided and found.to_json()["infinitely_many"] and "infinitely many zeros" in str(found)


def test_tails_that_are_not_settled_are_named():
    found = replayed(ac.zeros("sin(log(x))", "1:inf"))
    assert not found.decided and not found.infinitely_many
    assert found.unresolved[-1].hi == math.inf and "inf) holds an unknown number" in str(found)


@pytest.mark.parametrize(("h", "on", "place"), [("tan(x)", "0:pi/2", math.pi / 2), ("1/(x - 500)", None, 500)])
def test_a_singularity_at_an_exact_end_or_far_out(h, on, place):
    found = replayed(ac.zeros(h, on))
    assert found.verdict == "not_analytic" and float(found.singularity) == pytest.approx(place)


@pytest.mark.parametrize(
    ("h", "box", "assume", "largest"),
    [
        ("tanh(x)", "-inf:inf", None, 1),
        ("x*exp(-x)", "0:inf", None, 1 / math.e),
        ("x", "0:pi", None, math.pi),
        ("x[0] + x[1]", "-1:1", "sum(x^2) <= 1; x[1] >= -1", math.sqrt(2)),
        ("1/x", "0:inf", "x > 2", 0.5),
        (sp.Symbol("t") ** 2, "-3:3", sp.Abs(sp.Symbol("t")) < 2, 4),
    ],
)
def test_the_supremum_is_enclosed(h, box, assume, largest):
    found = replayed(ac.bound(h, box, assume=assume))
    assert found.decided and found.max_violation.lo <= largest <= found.max_violation.hi


@pytest.mark.parametrize(("h", "box"), [("softplus(x)", "0:inf"), ("log(x)", "1:inf"), ("x[0]*x[1]", "-inf:inf")])
def test_no_finite_bound(h, box):
    found = replayed(ac.bound(h, box, tol=1e30))
    assert found.unbounded and found.within_tol is False and "no finite bound" in str(found)


def test_the_violation_of_a_disjunction_is_that_of_its_best_part():
    found = ac.bound(ac.Network.from_expressions("x").residual("y < -1 or not y < 3"), "-5:5")
    assert found.max_violation.lo <= 2 <= found.max_violation.hi <= Fraction("2.02")
    assert "strict relation" in str(found)


@pytest.mark.parametrize(
    ("net", "constraint", "box", "assume", "verdicts"),
    [
        ("sin(x)", "y > 0", "1:pi", None, "yes no no"),
        ("sin(x)", "y >= 0", "0:pi", None, "yes yes yes"),
        ("relu(x)", "x > 0 => y > 0", "-inf:inf", None, "no yes yes"),
        ("relu(x)", "y > 0", "-inf:inf", "x > 0", "yes yes yes"),
        ("1/x", "y != 0", "-1:1", None, "no yes no"),
        ("x", "y < 1000", "0:inf", None, "yes no no"),
        (ac.mlp([2, 3, 3], "gelu", head="softmax"), "0 < y < 1 and sum(y) = 1", "-inf:inf", None, "yes yes yes"),
        (ac.mlp([1, 2, 1], "tanh"), "y != 1 and y > -1", "0:pi", "x < 2", "yes no undecided"),
    ],
)
def test_the_three_answers(net, constraint, box, assume, verdicts):
    found = replayed(ac.audit(net, constraint, box, assume=assume))
    assert " ".join(answer["verdict"] for answer in found.to_json().values()) == verdicts


def test_an_exact_witness_is_printed_as_text():
    assert ac.audit("sin(x)", "y > 0", "1:pi").satisfied.witness == {"x": ["pi"], "h": {"lo": "0", "hi": "0"}}


def test_hypotheses_that_nothing_meets_get_a_warning():
    assert "no point that meets" in ac.audit("x", "y = 7", "0:1", assume="x > 2").satisfied.reason
    assert "no point that meets" in ac.bound("x", "0:1", assume="x > 2").reason


def test_logic_in_sympy():
    net = ac.Network.from_expressions("x^2")
    (x,), (y,) = net.inputs, net.y
    assert_satisfied(net, sp.Implies(sp.Ne(x, 0), y > 0), (-sp.oo, sp.oo))
    assert ac.audit(net, y > 0, (-1, 1)).satisfied.verdict == "no"
    assert_satisfied(net, y > 0, (-1, 1), assume=x > 0)


def test_the_assertions_take_the_whole_language():
    assert_identically_zero("sin(x)^2 + cos(x)^2 - 1")
    assert_enforced(ac.mlp([1, 2, 1], head="sigmoid"), "y > 0", "-inf:inf", assume=["x > 0"])
    assert_within("x", "y = 0", "-inf:inf", 1, assume="x^2 <= 1")
    with pytest.raises(AssertionError, match="not within"):
        assert_within("x", "y = 0", "-inf:inf", 1000)
    with pytest.raises(AssertionError, match="not identically zero"):
        assert_identically_zero("sin(x)", "0:pi")


def test_a_question_of_the_first_release_keeps_its_format():
    assert ac.audit("x^2", "not y < 0 and y <= 1", "0:1").certificate["format"] == 2
    assert ac.audit("x^2", "0 <= y <= 1", "0:1", assume=[]).certificate["format"] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["bound", "x", "--box", "0:inf", "--volume", "1"], "--volume cannot be combined"),
        (["bound", "x", "--box", "0:1", "--assume", "x"], "a relation is missing"),
        (["bound", "tanh(x) < x", "--box", "0:1"], "analytic-check lemma"),
        (["zeros", "tanh(x) = x"], "analytic-check lemma"),
        (["audit", "tanh(x) <= x"], "analytic-check lemma"),
    ],
)
def test_what_is_refused(arguments, words, capsys):
    assert main(arguments) == 2
    assert words in capsys.readouterr().err


def test_data_need_a_rational_box():
    with pytest.raises(ac.InputError, match="data= cannot be combined"):
        ac.audit("x", "y = x", "0:inf", [[0, 0]])


@pytest.mark.parametrize("h", ["sin(x)", "1/(x - 20)"])
def test_the_whole_line_is_drawn_where_something_happens(h, tmp_path):
    assert main(["zeros", h, "--plot", str(tmp_path / "zeros.svg")]) == 0
    assert "<svg" in (tmp_path / "zeros.svg").read_text()
