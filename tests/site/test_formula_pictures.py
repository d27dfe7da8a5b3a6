"""Pictures of lemmas and of exact coefficients show the right values."""

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.errors import NotProved
from analytic_check.readers.values import read_range
from analytic_check.report import draw_formulas


def test_the_tail_is_drawn_past_the_precision_of_floats():
    claims = ac.lemma("1 - tanh(t) <= 2*exp(-2*t)", "not t < 0")._claims
    (figure,) = draw_formulas.lemma(claims, read_range("-1:2"), read_range("10:200"))
    t, distance = figure.axes[1].lines[0].get_data()
    assert distance == pytest.approx(np.log10(2) - 4 * t / np.log(10))
    assert figure.axes[0].get_legend_handles_labels()[1] == ["1 - tanh(t)", "2*exp(-2*t)", "outside the hypotheses"]


def test_a_lemma_in_two_variables_is_refused():
    with pytest.raises(NotProved, match="exactly one variable"):
        list(draw_formulas.lemma(ac.lemma("a^2 + b^2 >= 0")._claims, read_range("0:1"), None))


def test_a_coefficient_is_drawn_where_it_vanishes_and_not_at_its_pole():
    claims = ac.taylor("x*(w - 1/(a - 0.3))", at=0, order=2, parameters="a, w")._claims
    ((figure, text),) = draw_formulas.equations(claims, read_range("-2:2"))
    a, w = np.concatenate([line.get_xydata() for line in figure.axes[0].lines]).T
    assert np.isfinite(a).sum() > 300 and np.nanmax(np.abs(w * (a - 0.3) - 1)) < 0.01
    assert "c_{1}" in text and "c_{2}" not in text and "This holds where" in text
