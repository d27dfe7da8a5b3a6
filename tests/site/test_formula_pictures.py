"""Pictures of lemmas and of exact coefficients show the right values."""

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.errors import NotProved
from analytic_check.readers.values import read_range
from analytic_check.report import draw_branches, draw_formulas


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


def drawn_weights(h):
    ((figure, text),) = draw_branches.branches(ac.zeros(h, parameters="a, w")._claims, read_range("-3:3"))
    points = np.concatenate([np.empty((0, 2)), *(line.get_xydata() for line in figure.axes[0].lines)])
    return points[np.isfinite(points).all(axis=1)], text


def test_the_weights_that_make_h_zero_are_drawn_as_points_and_curves():
    points, text = drawn_weights("a*tanh(w*x) + tanh(x)")
    assert points == pytest.approx(np.array([[-1, 1], [1, -1]])) and "exactly when $a = -1" in text
    points, _ = drawn_weights("(a*w - 1)*x")
    assert len(points) > 300 and points.prod(axis=1) == pytest.approx(1, abs=1e-3)
    points, _ = drawn_weights("a*(sin(x + w) - cos(x))")
    assert len(off_axis := points[abs(points[:, 0]) > 0.01]) > 60 and off_axis[:, 1] == pytest.approx(np.pi / 2, 1e-4)


def test_a_set_that_is_empty_or_may_be_larger_says_so():
    points, text = drawn_weights("tanh(x) + a*x + w")
    assert not points.size and "for no weights" in text
    assert "at least when" in drawn_weights("a*relu(w*x) - relu(x)")[1]
