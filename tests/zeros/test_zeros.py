"""Further functions of each hard kind, and near relatives of each identity that must not be called zero."""

import math
from fractions import Fraction

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analytic_check as ac

ROWS = [
    [part.strip() for part in line.split("|")]
    for line in (oracle.DATA / "cases/kinds.txt").read_text().splitlines()[1:]
]
IDENTITIES = [(h, on) for h, on, answer in ROWS if answer == "z"]


@pytest.mark.parametrize("h, on, answer", ROWS)
def test_each_kind_is_decided(h, on, answer):
    result = ac.zeros(h, on, timeout=None)
    assert result.verdict == {"z": "zero", "n": "not_analytic"}.get(answer, "nonzero")
    assert result.unresolved == []
    if answer.startswith("*"):
        assert len(result.zeros) == int(answer[1:])
    elif result.verdict == "nonzero":
        assert ",".join(str(zero.multiplicity) for zero in result.zeros) == answer


@pytest.mark.parametrize("h, on", IDENTITIES)
def test_the_evidence_of_an_identity_does_not_prove_its_neighbour(h, on):
    certificate = ac.zeros(h, on).certificate
    assert ac.verify(certificate, "mpmath").valid
    nodes = certificate["subject"]["network"]
    nodes += [{"op": "const", "values": ["1e-900"]}, {"op": "add", "args": [len(nodes) - 1, len(nodes)]}]
    assert ac.verify(certificate).valid is False


@pytest.mark.parametrize(
    "h, on",
    [
        ("sqrt(1 - sin(x)^2) - cos(x)", "2:4"),
        ("sqrt(x^2 + 2*x + 1) - x - 1", "-3:-2"),
        ("atan(x) + atan(1/x) - pi/2", "-4:-1"),
        ("2*atan(x) - atan(2*x/(1 - x^2))", "2:3"),
        ("sqrt(x^4 - 2*x^2 + 1) - x^2 + 1", "-0.5:0.5"),
        ("(x^2)^(3/2) - x^3", "-2:-1"),
        ("relu(x) - x", "-2:-1"),
        ("(20 + 14*sqrt(2))^(1/3) + (20 - 14*sqrt(2))^(1/3) + 2", "0:1"),
        ("mish(x) - mish(-x) - x", "1:2"),
    ],
)
def test_an_identity_on_another_branch_is_not_zero(h, on):
    result = ac.zeros(h, on)
    assert (result.verdict, result.zeros) == ("nonzero", [])


@pytest.mark.parametrize("width", range(2, 9))
def test_flat_nets_have_one_zero_of_high_order(width):
    terms = [f"({(-1) ** (width - j) * j * math.comb(2 * width, width - j)})*tanh({j}*x)" for j in range(1, width + 1)]
    result = ac.zeros("+".join(terms), "-1:1")
    assert [(zero.lo, zero.hi, zero.multiplicity) for zero in result.zeros] == [(0, 0, 2 * width - 1)]


@pytest.mark.parametrize(
    "h, on, place, cause",
    [
        ("tan(x)", "1:2", math.pi / 2, "pole"),
        ("1/(1 - sin(x))", "0:3", math.pi / 2, "pole"),
        ("(x^2 - 1)/(x - 1)", "0:3", 1, "removable"),
        ("abs(x^2 - 2)", "0:3", math.sqrt(2), "kink"),
        ("sqrt(1 - x^2)", "0:1", 1, "domain"),
    ],
)
def test_a_singularity_is_named_and_placed(h, on, place, cause):
    result = ac.zeros(h, on)
    assert float(result.singularity) == pytest.approx(place, abs=1e-12)
    assert cause in result.reason


def test_an_identity_beyond_the_algebra_is_undecided_with_a_reason():
    result = ac.zeros("(232 + 164*sqrt(2))^(1/5) + (232 - 164*sqrt(2))^(1/5) - 4", "0:1")
    assert (result.verdict, result.certificate, result.decided) == ("undecided", None, False)
    assert "exact algebra" in result.reason


def test_a_double_zero_beyond_the_algebra_is_bounded():
    four = "((232 + 164*sqrt(2))^(1/5) + (232 - 164*sqrt(2))^(1/5))"
    result = ac.zeros(f"(x^2 - 4*x + {four})*(x - 5)", "0:6")
    (region,) = result.unresolved
    assert 2 in region and region.at_most == 2
    assert [5 in zero for zero in result.zeros] == [True]
    assert ac.verify(result).valid


SHAPES = ["({u})", "tanh({u})", "sinh({u})", "(exp({u}) - 1)", "atan({u})", "erf({u})", "(2*sigmoid({u}) - 1)"]
ARGUMENTS = ["x", "2*x - 1/3", "tanh(x) + x^2", "gelu(x - 1)", "sin(x)/3", "softplus(-x)"]
TEMPLATES = [
    "tanh({u}) - 2*sigmoid(2*({u})) + 1",
    "sin(2*({u})) - 2*sin({u})*cos({u})",
    "swish({u}) - swish(-({u})) - ({u})",
    "cosh({u})^2 - sinh({u})^2 - 1",
    "log(exp({u})) - ({u})",
]


@given(
    st.dictionaries(
        st.fractions(-2, 2, max_denominator=9), st.tuples(st.sampled_from(SHAPES), st.integers(1, 3)), max_size=3
    ),
    st.sampled_from(TEMPLATES),
    st.sampled_from(ARGUMENTS),
    st.integers(1, 12),
)
def test_planted_zeros_are_found(planted, template, argument, digits):
    factors = [f"{shape.format(u=f'x - ({root})')}^{n}" for root, (shape, n) in planted.items()]
    h = "*".join(["(2 + sin(3*x))", *factors]) + f" + ({template.format(u=argument)})"
    result = ac.zeros(h, (-2, 2), digits, timeout=None)
    assert result.decided
    for zero, (root, (_, n)) in zip(result.zeros, sorted(planted.items()), strict=True):
        assert Fraction(root) in zero and zero.multiplicity == n


@given(st.lists(st.tuples(st.sampled_from(TEMPLATES), st.sampled_from(ARGUMENTS)), min_size=1, max_size=3))
def test_planted_identities_are_proved(parts):
    h = " + ".join(f"exp({k}*x)*({template.format(u=u)})" for k, (template, u) in enumerate(parts))
    assert ac.zeros(h, (-1, 2)).verdict == "zero"


@pytest.mark.parametrize("h, on", [("tanh(x) - tanh(2*x)", "-100000:100000"), ("sigmoid(x) - 1", "-1e9:1e9")])
def test_a_function_that_is_saturated_on_most_of_a_wide_range_is_not_zero(h, on):
    assert ac.zeros(h, on, timeout=10).verdict == "nonzero"
