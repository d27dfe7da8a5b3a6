"""What users write and read: sympy, symbols, warnings, errors and the assertion."""

import json

import pytest
import sympy as sp

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.testing import assert_lemma

U, V = sp.symbols("u v")


@pytest.mark.parametrize(
    ("assumption", "statement", "verdict"),
    [
        ("positive", lambda t: sp.tanh(t) < t, "yes"),
        ("nonnegative", lambda t: sp.tanh(t) < t, "no"),
        ("nonnegative", lambda t: sp.tanh(t) <= t, "yes"),
        ("negative", lambda t: sp.tanh(t) > t, "yes"),
        ("nonpositive", lambda t: sp.tanh(t) >= t, "yes"),
        ("nonzero", lambda t: sp.cosh(t) > 1, "yes"),
        ("real", lambda t: sp.cosh(t) > 1, "no"),
    ],
)
def test_a_symbols_assumptions_are_hypotheses(assumption, statement, verdict):
    assert ac.lemma(statement(sp.Symbol("t", **{assumption: True}))).verdict == verdict


def test_sympy_logic_and_text_can_be_mixed():
    assert ac.lemma(sp.Implies(sp.Eq(U * V, 0), sp.Eq(U, 0) | sp.Eq(V, 0))).verdict == "yes"
    assert ac.lemma(sp.Equivalent(U < V, sp.exp(U) < sp.exp(V))).verdict == "yes"
    assert ac.lemma(sp.Equivalent(U > 1, U > 0)).verdict == "no"
    assert ac.lemma(U * V > 0, assume=["u > 0", V > 0]).verdict == "yes"
    assert ac.lemma("u*v > 0", assume=U > 0).verdict == "no"


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("tanh(t) - t", "`zeros` or `bound`"),
        (sp.tanh(U) - U, "`zeros` or `bound`"),
        ("|t| >= 0", "abs"),
        ("t >= ", "a value is needed"),
        ("t > 0 and", "a value is needed"),
        (U == V, "Eq"),
        (sp.exp(sp.Symbol("t", real=True)) > 0, "reduced to True"),
        (sp.Symbol("n", integer=True) ** 2 >= sp.Symbol("n", integer=True), "real values"),
        (sp.Symbol("e") > 0, "cannot be named"),
        (sp.Xor(U > 0, V > 0), "Xor"),
        (None, "text or a sympy relation"),
    ],
)
def test_a_bad_statement_gets_its_cause(statement, words):
    with pytest.raises(ac.InputError, match=words):
        ac.lemma(statement)


def test_mathematical_signs_are_read():
    assert ac.lemma("u ≥ 1 ∧ ¬ v ≤ 0 ⇒ u*v > 0 ∨ u ≠ u").verdict == "yes"
    assert ac.lemma("u ≥ 1 ∨ ¬ v ≤ 0 ⇒ u*v > 0").verdict == "no"


@pytest.mark.parametrize(
    ("statement", "assume"),
    [("t = 5", ["t > 1", "t < 0"]), ("u > 7", ["u^2 + v^2 <= 1", "u + v >= 2"]), ("tanh(t) > 1 => t = 5", [])],
)
def test_hypotheses_that_nothing_meets_get_a_warning(statement, assume, capsys):
    words = ["lemma", statement, *(word for hypothesis in assume for word in ("--assume", hypothesis))]
    assert main(words) == 0
    assert "warning: no point meets the hypotheses" in capsys.readouterr().out
    main([*words, "--json"])
    assert json.loads(capsys.readouterr().out)["warning"].startswith("no point meets")


def test_hypotheses_that_are_met_at_no_closed_form_get_a_weaker_warning():
    assert ac.lemma("t^2 >= 0", "cos(t) = t").warning.startswith("no point that meets the hypotheses was found")
    assert ac.lemma("t^2 >= 0", "t^2 = 2").warning is None


def test_an_undecided_answer_names_the_part_that_is_stuck():
    result = ac.lemma("t^2 >= 0 and cos(t) != t", "t > 0", timeout=300)
    assert (result.verdict, result.certificate) == ("undecided", None)
    assert "cos(t) - t != 0 where t > 0" in result.reason and "0.7" in result.reason


def test_assert_lemma():
    assert assert_lemma("tanh(t) <= t", "t >= 0").verdict == "yes"
    with pytest.raises(AssertionError, match="not true\n.*at t = "):
        assert_lemma("tanh(t) <= t")
    with pytest.raises(AssertionError, match="undecided whether it is true"):
        assert_lemma("cos(t) != t", timeout=0.05)
    with pytest.warns(UserWarning, match="no point meets"):
        assert_lemma("t = 1", "t^2 < 0")
