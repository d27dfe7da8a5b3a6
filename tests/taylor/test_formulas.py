"""The rule for coefficients that are formulas in the weights."""

import pytest

from analytic_check.backends.choice import AUTO, NAMES, Arithmetic
from analytic_check.elaborate.coefficients import has_formulas
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Field
from analytic_check.network import build
from analytic_check.readers.expressions import read_expression
from analytic_check.search.taylor.formulas import find_formulas
from analytic_check.theories.taylor import Condition, HasFormulas
from analytic_check.theories.taylor.formulas import by_exact_series


def f(text):
    return read_expression(text, ["a", "w", "b"])[0]


def goal(h, values, positive=(), nonzero=(), removable=False):
    conditions = [*(Condition(f(g), True) for g in positive), *(Condition(f(g), False) for g in nonzero)]
    return HasFormulas(f(h), tuple(map(f, values)), tuple(conditions), removable)


def holds(*arguments, extra=4, arithmetic="auto", **options):
    evidence = Field({"bits": 128, "named": [], "extra_terms": extra}, "evidence")
    try:
        return not has_formulas(goal(*arguments, **options), evidence, Context(Arithmetic(arithmetic))).premises
    except NotProved:
        return False


@pytest.mark.parametrize("arithmetic", NAMES)
def test_a_formula_counts_by_its_value(arithmetic):
    assert holds("a*tanh(w*x + b)", ["a*tanh(b)", "a*w/cosh(b)^2"], arithmetic=arithmetic)
    assert not holds("a*tanh(w*x + b)", ["a*tanh(b)", "a*w*(1 + tanh(b)^2)"], arithmetic=arithmetic)
    assert not holds("a*tanh(w*x + b)", ["a*tanh(w)"], arithmetic=arithmetic)


def test_a_singularity_needs_its_condition():
    log = "log(a + x)", ["log(a)", "1/a"]
    assert holds(*log, positive=["2*a"])
    assert not holds(*log) and not holds(*log, nonzero=["a"]) and not holds(*log, positive=["-a"])
    assert not holds(*log, positive=["a*b"]) and not holds(*log, positive=["a^2"])
    assert holds("x/a", ["0"], nonzero=["a*b"]) and not holds("x/(a*b)", ["0"], nonzero=["a"])
    assert not holds("x/a", ["0"], nonzero=["a + b"]) and not holds("x/a", ["0"], nonzero=["a - a"])
    assert holds("relu(x + b)", ["relu(b)"], nonzero=["b"]) and not holds("relu(x + b)", ["relu(b)"])
    assert not holds("abs(x)", ["0"]) and not holds("sqrt(x^2)", ["0"]) and not holds("0*log(x - 1)", ["0"])


def test_a_formula_must_be_defined_and_constant():
    assert not holds("a", ["a*b/b"]) and not holds("a", ["a + 0*log(-1)"]) and not holds("a", ["a + x"])
    assert not holds("a", ["a + 0/(b - b)"], removable=True)


def test_only_what_is_removable_is_removed():
    sinc = "sin(x)/x", ["1", "0", "-1/6"]
    assert holds(*sinc, removable=True) and not holds(*sinc)
    for h in ("1/x", "cos(x)/x", "exp(-1/x^2)", "abs(x)/x", "sqrt(x^2)", "x*log(x)", "sqrt(1/x^(-2))", "0/(x - x)"):
        assert not holds(h, ["0"], removable=True)
    assert holds("x/sin(b*x)", ["1/b"], nonzero=["b"], removable=True)
    assert not holds("b*x/sin(b*x)", ["1"], removable=True)


@pytest.mark.parametrize("h", ["sum(1/[1, 1/x])", "sum(1/[exp(a), 1/x])", "sum([1 + x^2, 1/x]^(-2))"])
def test_a_pole_in_one_element_does_not_erase_another(h):
    assert not holds(h, ["0"], removable=True)


def test_terms_that_were_never_computed_are_not_zero():
    assert not holds("sin(x)/x", ["1", "0", "0"], removable=True, extra=0)
    assert not holds("x^3/x^3", ["0"], removable=True, extra=1) and holds("x^3/x^3", ["1"], removable=True, extra=6)


def test_what_the_choices_take_for_zero_is_left_to_prove():
    def premises(wanted, simplify, is_zero):
        return by_exact_series(wanted, 2, AUTO.reals, 10_000, simplify, is_zero, *[lambda *_: False] * 2).premises

    assert premises(goal("1 + x", ["0"]), lambda p, _: p, lambda p: False)
    assert premises(goal("x/(1 + 2*x)", ["1/2"], removable=True), lambda *_: None, lambda p: p.rational() == 1)


def test_no_element_is_overlooked():
    pair = HasFormulas(build.add(f("x"), build.const([0, 1])), (f("0"),))
    with pytest.raises(NotProved, match="more than one element"):
        by_exact_series(pair, 0, AUTO.reals, 1000, *[lambda *_: None] * 4)


def test_the_search_gives_a_fact_for_all_weights():
    fact = find_formulas(f("a*tanh(w*x) + tanh(x)"), 3).fact
    assert not fact.premises and not fact.conclusion.conditions
    assert fact.conclusion.values[:3] == (f("0"), f("a*w + 1"), f("0"))
