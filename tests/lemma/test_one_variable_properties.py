"""Random functions: an expansion holds the true value, and a planted lemma is proved exactly if it is true."""

import random
from fractions import Fraction

import pytest
from one_variable_cases import goals, replayed
from shorthand import f

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved
from analytic_check.kernel import Algebra, Exact
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.search.lemma.one_variable import prove_in_one_variable
from analytic_check.theories.lemma.expansions import Expansions
from analytic_check.theories.lemma.scales import ONE, as_scale, product

_FUNCTIONS = [
    "exp",
    "log",
    "sqrt",
    "sin",
    "cos",
    "atan",
    "erfc",
    "tanh",
    "sigmoid",
    "softplus",
    "relu",
    "abs",
    "gelu",
    "elu",
]


def random_text(generator, depth):
    if not depth:
        return generator.choice(["x", "x", "x", "(-x)", "(x/3)", "(2*x - 1)", "(1/x)", "x^2", "2", "(-1/2)", "pi"])
    a, b = random_text(generator, depth - 1), random_text(generator, generator.randrange(depth))
    forms = [
        f"({a} + {b})",
        f"({a} - {b})",
        f"({a}*{b})",
        f"({a}/({b} + 1/7))",
        f"({a})^{generator.choice([3, -2, 1.5])}",
    ]
    return generator.choice(forms) if generator.random() < 0.5 else f"{generator.choice(_FUNCTIONS)}({a})"


def scale_at(e, scale, s):
    def generator(g):
        return (generator(g - 1).log() if g else s) if isinstance(g, int) else scale_at(e, g, s)

    return sum((e.scales.value(c) * generator(g) for g, c in e.scales.logarithm(scale)), e.reals.exact(0)).exp()


@pytest.mark.parametrize("seed", range(6))
def test_an_expansion_holds_the_true_value(seed):
    generator, checked = random.Random(seed), 0
    for _ in range(80):
        g = f(text := random_text(generator, generator.randint(1, 4)))
        start, end = Fraction(generator.choice([2, 3, 4, 17, 50])), generator.choice([None, None, 0, 0, 1])
        unit = Fraction(generator.choice([1, -1, 3, -1 / 2]))
        with AUTO.at(400) as balls:
            e = Expansions(Exact(Algebra(AUTO.reals, 30_000, False), Simplifier()), start, generator.randint(1, 4))
            t = e.term(unit, product(ONE, as_scale(0), 1 if end is None else -1))
            try:
                value = e.of(g, e.add(e.term(end or 0), t))
                parts = [(scale, e.scales.value(c)) for scale, c in value.terms] + list(value.remainder)
            except NotProved:
                continue
            for s in (start, start * Fraction(11, 10), 2 * start, 9 * start):
                true = run(g, balls, {T: balls.points([(unit * s if end is None else end + unit / s,)])})[0, 0]
                enclosure = sum((c * scale_at(e, scale, e.reals.exact(s)) for scale, c in parts), e.reals.exact(0))
                assert not (true < enclosure or true > enclosure), (text, end, unit, s)
                checked += true.is_finite() and enclosure.is_finite()
    assert checked > 100


def planted(generator):
    """A function that is 0 at one point and positive elsewhere, and that point."""
    point = generator.choice(["0", "1", "(-3/2)", "sqrt(2)", "log(3)", "(pi/4)", "7"])
    u = f"({generator.choice(['1', '2', '-1/2', '-3'])}*(t - {point}))"
    touches = [f"exp({u}) - 1 - {u}", f"{u}*tanh({u})", f"cosh({u}) - 1 - {u}^2/2", f"abs({u}) - abs(atan({u}))"]
    weight = generator.choice(["1", "sigmoid(t)", "exp(-t^2)", "(2 + tanh(t))", "softplus(t)", "1/(1 + t^2)"])
    return f"({generator.choice(touches)})*{weight}", point


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_lemma_is_proved_exactly_if_it_is_true(seed):
    g, point = planted(random.Random(seed))
    for line in (f"{g} >= 0", f"{g} > 0 | t != {point}"):
        (goal,) = goals(line)
        assert replayed(goal, prove_in_one_variable(goal)), line
    for line in (f"{g} > 0", f"{g} >= 1e-30", f"{g} > 0 | t >= {point}", f"{g} = 0 | t > {point}"):
        assert not prove_in_one_variable(*goals(line)), line
