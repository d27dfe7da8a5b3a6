"""Lies one edit from a true certificate, and each side condition of the rules on scopes."""

import math
from fractions import Fraction
from functools import cache

import pytest
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, constant_json
from analytic_check.network import build
from analytic_check.network.activations import softmax
from analytic_check.network.lines import T
from analytic_check.numbers import REALS, Interval
from analytic_check.readers.constants import read_exact
from analytic_check.theories.domains import rules, zeros
from analytic_check.theories.domains.scope import compared
from analytic_check.theories.lemma import All, Entails

QUESTIONS = {
    "ends": lambda: ac.zeros("sin(x)", "0:pi"),
    "line": lambda: ac.zeros("x - 1"),
    "open": lambda: ac.zeros("sin(x)"),
    "vanishing": lambda: ac.zeros("relu(x) - x", "pi:inf"),
    "pole": lambda: ac.zeros("tan(x)", "0:pi/2"),
    "sup": lambda: ac.bound("x", "0:pi"),
    "cut": lambda: ac.bound("x", "0:inf", assume="x <= 2"),
    "growing": lambda: ac.bound("x", "0:inf"),
    "strict": lambda: ac.audit("relu(x)", "y > 0", "-1:pi", assume="x > 0"),
    "fails": lambda: ac.audit("sin(x)", "y > 0", "1:pi"),
    "plain": lambda: ac.audit("x^2", "y = 0", "0:0"),
}


@cache
def certificate(name):
    found = QUESTIONS[name]()
    assert found.decided and ac.verify(found).valid
    return found.certificate


def exact(text):
    return constant_json(read_exact(text))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("ends", "statement.on.1", exact("pi - 1e-30")),
        ("ends", "statement.on.1", exact("2*pi")),
        ("ends", "statement.on.1", "inf"),
        ("ends", "statement.on.0", "1e-40"),
        ("ends", "statement.on.0", exact("pi")),
        ("ends", "statement.zeros.1", ...),
        ("ends", "statement.infinitely_many", True),
        ("line", "statement.on.0", "2"),
        ("line", "statement.zeros", []),
        ("line", "evidence.range", ["2", "4"]),
        ("open", "statement.unresolved", []),
        ("open", "statement.unresolved.1.at_most", 5),
        ("open", "statement.unresolved.1.lo", "100"),
        ("open", "statement.infinitely_many", False),
        ("open", "evidence.recurring.period", "-6"),
        ("open", "evidence.recurring.period", "0"),
        ("open", "evidence.recurring.above", "-1"),
        ("open", "evidence.recurring.below", "1"),
        ("open", "evidence.recurring.waves", []),
        ("open", "evidence.recurring.ray", ["0", "1"]),
        ("vanishing", "statement.on.0", "-inf"),
        ("vanishing", "statement.on.0", exact("-pi")),
        ("pole", "statement.on.1", exact("pi/2 - 1e-30")),
        ("pole", "statement.singularity", {"lo": "1", "hi": "1.5"}),
        ("sup", "statement.box.0.1", exact("2*pi")),
        ("sup", "statement.box.0.1", exact("e")),
        ("sup", "statement.box.0.1", "inf"),
        ("sup", "statement.box.0.0", constant_json(build.apply("log", -1))),
        ("sup", "statement.max_violation.hi", "3.141591"),
        ("cut", "statement.assume", ...),
        ("cut", "statement.box.0.0", "-inf"),
        ("cut", "statement.max_violation.x", ["3"]),
        ("growing", "statement.box.0.1", exact("exp(100)")),
        ("growing", "statement.box.0.1", "1e9"),
        ("growing", "evidence.unbounded.factor", "0"),
        ("growing", "evidence.unbounded.curve", exact("pi")),
        ("fails", "statement.box.0.0", exact("1 + pi")),
    ],
)
def test_a_lie_about_the_first_claim_is_rejected(name, path, value):
    place = 1 if name == "fails" else 0
    assert_rejected(edited(certificate(name), f"claims.{place}.{path}", value))


@pytest.mark.parametrize("claim", range(3))
def test_no_answer_of_an_audit_survives_without_its_hypothesis(claim):
    assert_rejected(edited(certificate("strict"), f"claims.{claim}.statement.assume", ...))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("claims.1.statement.box.0.1", exact("pi - 1e-30")),
        ("claims.2.statement.box.0.1", exact("pi - 1e-30")),
        ("claims.2.statement.witness.h", {"lo": "-2", "hi": "-1"}),
        ("claims.2.statement.witness.h", None),
        ("subject.formula.relation", ">="),
        ("format", 1),
    ],
)
def test_a_witness_must_lie_in_the_domain_and_fail(path, value):
    assert_rejected(edited(certificate("fails"), path, value))


def test_a_claim_on_plain_relations_cannot_pass_for_one_on_a_formula():
    subject = certificate("fails")["subject"]
    assert_rejected(edited(certificate("plain"), "subject", subject))
    assert_rejected(edited(certificate("sup"), "subject", subject), "no strict relation or logic")


LINE, UNIT = Domain((REALS,)), (Interval(Fraction(0), Fraction(1)),)
ANYTHING = Entails(LINE, (), compared(T, ">", 0))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda: rules.by_outer_box(ANYTHING, [REALS], UNIT), "leaves out points"),
        (lambda: rules.by_outer_box(ANYTHING, [(-math.inf, build.PI)], UNIT), "not assumed"),
        (lambda: rules.by_outer_box(ANYTHING.assuming(compared(T, "<=", T)), [(-math.inf, T)], UNIT), "leaves out"),
        (lambda: rules.by_whole_box(ANYTHING, T, (">=",), Fraction(0)), "not that bound"),
        (lambda: rules.by_strict_shares(ANYTHING, softmax(T)), "not a vector over its sum"),
        (lambda: rules.by_strict_shares(ANYTHING, build.concat([T, T])), "not a vector over its sum"),
        (lambda: rules.by_place(rules.SingularIn(T, Domain(UNIT), All(())), (REALS,)), "outside the box"),
        (lambda: rules.by_exact_place(rules.SingularIn(T, LINE, All(())), [T]), "must be constant"),
        (lambda: zeros.by_middle(zeros.ZerosBetween(T, (T, math.inf), ()), UNIT[0]), "a constant is needed"),
        (lambda: zeros.by_recurring_signs(zeros.Recurring(T, UNIT[0]), [], 1, 0, 0, REALS), "no such infinite end"),
        (lambda: zeros.by_recurring_signs(zeros.Recurring(T, REALS), [], T, 0, 0, REALS), "a constant is needed"),
    ],
)
def test_a_side_condition(step, cause):
    with pytest.raises(NotProved, match=cause):
        step()


def test_a_zero_that_is_counted_lies_in_no_unresolved_tail():
    words = str(ac.verify(ac.zeros("sin(pi*x^2/64)", timeout=None)))
    assert "exactly 9 zeros outside" in words and "x = 16 (" in words
    assert "(-inf, -16) holds" in words and "(16, inf) holds" in words
