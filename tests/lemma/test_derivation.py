"""Finding the instances of lemmas from which another follows."""

import random
from fractions import Fraction

import pytest

import analytic_check as ac
from analytic_check.elaborate.certificate import certificate_json
from analytic_check.readers.logic import read_lemma
from analytic_check.search.lemma.derivation import derive
from analytic_check.theories.lemma import Lemma


def lemma(text):
    statement, *hypotheses = text.split(" if ")
    return Lemma(*read_lemma(statement, hypotheses))


MONOTONE = "tanh(u) <= tanh(v) if u <= v"
LIPSCHITZ = "abs(sin(u) - sin(v)) <= abs(u - v)"
IDLE = "cos(t) <= 1"


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("sin(3*s) <= 4*s if s >= 0", ["sin(2*t) <= 2*t if t >= 0"]),
        ("tanh(s) >= s if s < 0", ["tanh(t) <= t if t >= 0"]),
        ("abs(tanh(s)) <= abs(s)", ["0 <= tanh(t) <= t if t >= 0"]),
        ("sin(sin(s)) <= s if 0 <= s <= 3", ["sin(t) <= t if t >= 0", "sin(t) >= 0 if 0 <= t <= 3"]),
        ("tanh(s) <= tanh(exp(s) - 1)", [MONOTONE, "exp(t) >= 1 + t"]),
        ("tanh(a*x) <= tanh(a*y) if 0 < a if x < y", [MONOTONE]),
        ("abs(sin(x + h) - sin(x))/h <= 1 if 0 < h", [LIPSCHITZ]),
        ("abs(sin(sin(a)) - sin(sin(b))) <= abs(b - a)", [LIPSCHITZ]),
        ("s > 1 => erf(s) > 0", ["t > 0 => erf(t) > 0"]),
        ("a*gelu(b) > -a if a > 0", ["gelu(t) >= -0.17"]),
        ("gelu(1) + gelu(2*b) != -1", ["gelu(t) >= -0.17"]),
        ("x*(softplus(2*x) - softplus(-2*x)) = 2*x^2", ["softplus(t) - softplus(-t) = t"]),
        ("2*sin(x)*cos(y) <= sin(x)^2 + cos(y)^2", ["2*a*b <= a^2 + b^2"]),
        ("diff(sigmoid(w*sigmoid(x)), x) <= w/16 if w >= 0", ["sigmoid(t)*(1 - sigmoid(t)) <= 1/4"]),
        ("t*pi^e <= t*e^pi if t >= 0", ["pi^e < e^pi"]),
    ],
)
def test_a_lemma_is_derived_from_just_those_that_it_needs(goal, given):
    claim = derive(lemma(goal), [lemma(text) for text in (IDLE, *given)], False)
    assert ac.verify(certificate_json([claim])).valid
    used = claim.statement["given"]
    assert len(used) == len(given) and all(lemma(text).formulas_json() in used for text in given)


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("tanh(s) <= s", "tanh(t) <= t if t >= 0"),
        ("tanh(s) < s if s >= 0", "tanh(t) <= t if t >= 0"),
        ("tanh(1/s) < 1", "tanh(t) < 1"),
        ("a*gelu(b) >= -a", "gelu(t) >= -0.17"),
    ],
)
def test_a_false_lemma_is_not_derived_from_a_true_one(goal, given):
    assert derive(lemma(goal), [lemma(given)], False) is None


@pytest.mark.parametrize("seed", range(4))
def test_planted_combinations_are_found_and_not_improved(seed):
    rng = random.Random(seed)
    weights = [Fraction(rng.randint(1, 999), rng.randint(1, 999)) for _ in range(3)]
    terms = " + ".join(
        f"{c}*sin({rng.randint(1, 9)}*{v} + {rng.randint(0, 9)})" for c, v in zip(weights, "xyz", strict=True)
    )
    given = [lemma("sin(t) <= 1")]
    assert derive(lemma(f"{terms} <= {sum(weights)}"), given, False)
    assert derive(lemma(f"{terms} <= {sum(weights)} - 1e-12"), given, False) is None
