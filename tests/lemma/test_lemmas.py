"""Lemmas of each kind, from text to a certificate that replays."""

import json
import random
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

import analytic_check as ac

CASES = json.loads((Path(__file__).parents[1] / "data" / "lemmas.json").read_text())
# The benchmark runs them all.
SAMPLE = [case for place, case in enumerate(CASES) if place % 6 == 1 and case["kind"] != "hard"]


def decided(statement, assume=()):
    result = ac.lemma(statement, assume, timeout=300)
    assert result.decided, result
    assert ac.verify(result.certificate).valid
    return result


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case["lemma"])
def test_cases(case):
    result = decided(case["lemma"], case["assume"])
    assert (result.verdict, result.warning) == ("yes" if case["holds"] else "no", None)


@pytest.mark.parametrize(
    ("statement", "assume", "point"),
    [
        ("(t^2 - 3)^2 > 0", ["t > 0"], {"t": sp.sqrt(3)}),
        ("exp(t) != 3", [], {"t": sp.log(3)}),
        ("log(t) != 1", ["t > 0"], {"t": sp.E}),
        ("sin(t) < 1", ["0 < t < 3"], {"t": sp.pi / 2}),
        ("1/(10*t - 1) != 0", [], {"t": sp.Rational(1, 10)}),
        ("u*v < 1/2", ["u^2 + v^2 = 1", "u > 0"], {"u": 1 / sp.sqrt(2), "v": 1 / sp.sqrt(2)}),
    ],
)
def test_the_only_counterexample_is_found_and_sympy_reads_it_exactly(statement, assume, point):
    found = decided(statement, assume).counterexample
    assert {name: sp.sympify(text) for name, text in found.items()} == point
    assert all(ac.lemma(f"{text} = {text}").verdict == "yes" for text in found.values())


def linear(generator):
    return "({}*u + {}*v + {})".format(generator.randint(1, 3), *(generator.randint(-3, 3) for _ in range(2)))


@pytest.mark.parametrize("seed", range(6))
def test_planted_squares(seed):
    generator = random.Random(seed)
    u, v = (Fraction(generator.randint(-9, 9), generator.randint(1, 4)) for _ in range(2))
    squares = sp.expand(sp.sympify(f"(u - {u})**2 + {generator.randint(1, 5)}*(v - {v} + {seed}*(u - {u}))**2"))
    assert decided(f"{squares} >= 0").verdict == "yes"
    point = decided(f"{squares} > 0").counterexample
    assert (Fraction(point["u"]), Fraction(point["v"])) == (u, v)


@pytest.mark.parametrize("seed", range(6))
def test_planted_lipschitz_constants(seed):
    generator = random.Random(seed)
    name, slope = generator.choice([("tanh", 1), ("sigmoid", Fraction(1, 4)), ("sin", 1), ("atan", 1)])
    scale, shift = generator.randint(1, 4), generator.randint(-2, 2)
    rise = f"abs({name}({scale}*u + {shift}) - {name}({scale}*v + {shift}))"
    assert decided(f"{rise} <= {scale * slope}*abs(u - v)").verdict == "yes"
    assert decided(f"{rise} <= {scale * slope * Fraction(95, 100)}*abs(u - v)").verdict == "no"


@pytest.mark.parametrize("seed", range(6))
def test_planted_consequences_of_hypotheses(seed):
    generator = random.Random(seed)
    first, second = linear(generator), linear(generator)
    combined = sp.expand(sp.sympify(f"{generator.randint(1, 4)}*{first}*{second} + {first} + 1"))
    assert decided(f"{combined} > 0", [f"{first} >= 0", f"{second} >= 0"]).verdict == "yes"
    point = decided(f"{combined} < 1", [f"{first} >= 0"]).counterexample
    assert sp.sympify(first).subs(point) >= 0 and combined.subs(point) >= 1


@pytest.mark.parametrize(
    ("true", "assume", "change"),
    [
        ("abs(tanh(u) - tanh(v)) <= abs(u - v)", [], lambda s: s["lemma"].update(relation="<")),
        ("u*v <= 1/2", ["u^2 + v^2 <= 1"], lambda s: s.update({"assume": []})),
        ("tanh(u) + sin(v) <= 1.3", ["u^2 + v^2 <= 1"], lambda s: s["assume"][0].update(relation=">=")),
        ("tanh(a*t) < a*t", ["a > 0", "t > 0"], lambda s: s["assume"][0].update(relation=">=")),
    ],
)
def test_a_proof_does_not_replay_for_a_false_neighbour(true, assume, change):
    certificate = decided(true, assume).certificate
    change(certificate["claims"][0]["statement"])
    assert not ac.verify(certificate).valid


@pytest.mark.parametrize("statement", ["log(log(t)) < 12", "1/log(t) > 1e-12"])
def test_a_counterexample_past_the_range_of_floats(statement):
    assert decided(statement, ["t > 3"]).verdict == "no"


def test_numbers_past_the_range_of_floats():
    assert decided("exp(1/t^3) >= 1", ["t > 1e400"]).verdict == "yes"
    assert decided("1e400*u^2 >= v", ["v <= -1e400"]).verdict == "yes"
