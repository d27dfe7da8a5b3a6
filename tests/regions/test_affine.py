"""Exact affine forms."""

from fractions import Fraction

import numpy as np
import pytest

from analytic_check import limits
from analytic_check.errors import NotProved
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.regions.affine import Affine, Forms

X = build.inputs(1)


def affine(f):
    forms = run(f, Affine(), {X: Forms.of([[Fraction(0)], [Fraction(1)]])})
    return [Fraction(n, forms.denominator) for n in forms.written(2)[:, 0]] if forms.known[0] else None


@pytest.mark.parametrize(
    "text, form",
    [
        ("(x + 1)/2 + 3*x", ["1/2", "7/2"]),
        ("(x - x + 2)*(x + 1)", [2, 2]),
        ("(x - x + 2)^-1", ["1/2", 0]),
        ("(x - x)^2", [0, 0]),
        *((text, None) for text in ("(x + 1)*x", "x^2", "sin(x)*2", "2*sin(x)", "x + pi", "(x - x + 2)^(1/2)")),
        ("(x - x)^-1", None),
    ],
)
def test_an_affine_form_is_known_only_for_an_affine_function(text, form):
    f = read_expression(text)[0]
    products = [build.matmul(f, build.const(1), (1, 1, 1)), build.matmul(build.const(1), f, (1, 1, 1))]
    assert [affine(g) for g in (f, *products)] == [form and list(map(Fraction, form))] * 3


def test_affine_forms_refuse_curves_and_numbers_that_are_too_long(monkeypatch):
    assert affine(build.matmul(X, X, (1, 1, 1))) is None
    one = Forms.of([[Fraction(1)] * 3])
    assert Affine().switched(np.array([-1, 0, 1]), one, one).known.tolist() == [True, False, True]
    long = [read_expression(text)[0] for text in ("(x - x + 3)^-99", "-2^40*(2^40*x)", "(x/2^40)/2^40")]
    monkeypatch.setattr(limits, "NUMBER_BITS", 64)
    for function in long:
        with pytest.raises(NotProved, match="too long"):
            affine(function)
