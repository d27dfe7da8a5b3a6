"""Local models keep their stated errors, and relaxations hold functions on which they have little to spare."""

import re
from fractions import Fraction

import numpy as np
import pytest

from analytic_check.backends.choice import AUTO
from analytic_check.backends.float64 import Float64
from analytic_check.backends.float_balls import Balls
from analytic_check.backends.reverse import jacobian
from analytic_check.network import build
from analytic_check.network.interpreter import step
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.readers.expressions import read_expression
from analytic_check.search.plain import sample
from analytic_check.theories.covers.local_models import Modeller
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.spans import Spans
from analytic_check.theories.taylor.taylor_form import ORDER, taylor_range

X = build.inputs(3)
A, B, C = (build.element(X, i) for i in range(3))
NODES = [build.apply(name, A) for name in PRIMITIVES] + [build.mul(A, B), build.where(A, B, C)]
NODES += [build.power(A, Fraction(q)) for q in ("-2", "-1", "0", "1/2", "2", "3", "4", "5", "6", "7")]


class Careless(Float64):
    """Still correct, since a middle is only a choice. What is otherwise a rounding error becomes large."""

    def __init__(self, factor):
        self.smooth, self.factor = False, factor

    def middle(self, a):
        return Balls(a.mid * self.factor)

    def number(self, value):
        exact = super().number(value)
        return Balls(exact.mid, exact.radii() + 0.9 * np.abs(exact.mid))


@pytest.fixture(params=[1, 0.9, 1.1])
def e(request):
    with np.errstate(all="ignore"):
        yield Float64(False) if request.param == 1 else Careless(request.param)


def cells(inputs, count, points):
    """Ends, and points of each cell, many of them in its faces."""
    rng = np.random.default_rng(0)
    mid = rng.choice([0, 0.3, 1, 2], (count, inputs)) * rng.uniform(-1, 1, (count, inputs))
    radius = 2.0 ** rng.uniform(-5, 1, (count, 1)) * rng.uniform(0.3, 1, (count, inputs))
    return mid - radius, mid + radius, mid + radius * np.clip(rng.uniform(-1.6, 1.6, (points, count, inputs)), -1, 1)


def values_at(f, points):
    return sample(f, points.reshape(-1, points.shape[-1])).reshape(*points.shape[:-1], -1)


@pytest.mark.parametrize("node", NODES, ids=lambda node: f"{node.op} {node.attr}")
def test_the_rest_of_a_local_model_is_within_its_noise_and_its_error(e, node):
    lo, hi, points = cells(3, 200, 30)
    spans = Spans(e)
    args = [spans.of(e.floats(lo[:, [i]]), e.floats(hi[:, [i]])) for i in range(len(node.args))]
    value = step(spans, node, args).exact()
    model, known = Modeller(spans).model(node, args, value), value.finite()
    truth = values_at(node, points)
    offs = [values_at(term.argument, points) - term.pivot.mid for term in model.terms]
    rest = truth - model.level.mid - sum(term.slope.mid * off for term, off in zip(model.terms, offs, strict=True))
    slack = 1e-11 * (1 + np.abs(truth).max(axis=0))
    assert known.any() and (np.abs(rest) <= model.error.mid + slack)[:, known].all()
    if model.quadratic is not None:
        quadratic = model.quadratic.mid * offs[0] * offs[-1] - model.offset.mid
        assert (np.abs(rest - quadratic) <= model.quadratic_error.mid + slack)[:, known].all()


@pytest.mark.parametrize(
    "text",
    [
        *("a - a^2", "a^2 - a", "a*b - a", "(a + b)^2 - a^2 - b^2", "(a - b)^2 - a^2", "a^2*b - b", "(a^2)^2 - a^2"),
        *("(a^2 + b)^2 - b^2", "(a*b)*(a*b - 1)", "(a^2 - b)*(b^2 - a) - a*b", "a^3 - a", "a - a^3", "-2*a^3 + b^3"),
        *("relu(a) - a/2", "a/2 - relu(a) + b^2", "relu(a)^2 - a", "relu(a)*relu(b) - a*b", "relu(-3*a^2 + b) - b"),
        *("exp(-a^2) + a^2", "sin(a*b) - a*b", "tanh(-2*tanh(a)) + a", "(exp(a) - a)^2 - a^2", "abs(a)*b - b"),
        *("(abs(a) - abs(b))^2", "-(abs(a) + 1)^2 + a", "(relu(a) + b)*(relu(b) + a)", "(a + 3)^5 - 405*a"),
    ],
)
def test_a_relaxation_holds_the_values_on_each_cell(e, text):
    f = read_expression(re.sub(r"\ba\b", "x[0]", re.sub(r"\bb\b", "x[1]", text)), inputs=2)[0]
    lo, hi, points = cells(2, 150, 40)
    least, most = Relaxation([f], e, e.floats(lo), e.floats(hi), {}).span(f).bounds()
    values = values_at(f, points)
    assert np.isfinite(least).all() and (least - 1e-11 <= values).all() and (values <= most + 1e-11).all()


def test_a_taylor_form_keeps_its_remainder_and_knows_nothing_at_a_kink():
    with AUTO.at(64) as e:
        ends = e.number(-1), e.number(1)
        for text, value in ((f"x^{ORDER}", 1), (f"x^{ORDER + 1}", -1), ("5 + x", 4), ("5 + x", 6)):
            assert e.ends(taylor_range(read_expression(text)[0], e, *ends))[0].holds(value)
        assert not e.finite(taylor_range(read_expression("x + relu(x)^0")[0], e, *ends))


def test_a_taylor_form_is_centred_in_its_cell():
    with AUTO.at(64) as e:
        for text in ("(x - 5)^2", "1/(x - 9/4)"):
            f = read_expression(text)[0]
            (found,) = e.ends(taylor_range(f, e, e.number(4), e.number(5)))
            assert all(found.holds(y) for y in sample(f, np.array([[4.01], [4.99]])).ravel()) and found.width < 3


@pytest.mark.parametrize("q, largest", [("-1", 120), ("1/2", 105 / 32), ("6", 720 * 2)])
def test_the_fifth_derivative_of_a_power_is_bounded_between_the_nodes(q, largest):
    with AUTO.at(53) as e:
        bound = Modeller(Spans(e))._fifth_derivative(build.power(A, Fraction(q)), e.floats([[[1.0]], [[2.0]]]), None)
    assert bound.mid.item() == pytest.approx(largest)


def test_a_relaxation_adds_up_the_copies_of_an_element(e):
    cubes = build.power(build.inputs(2), 3)
    f = build.total(build.gather([cubes], [0, 1, 0, 0, 1]))
    lo, hi, points = cells(2, 100, 30)
    relaxed = Relaxation([f], e, e.floats(lo), e.floats(hi), {})
    (least, most), values = relaxed.span(f).bounds(), values_at(f, points)
    assert (least - 1e-11 <= values).all() and (values <= most + 1e-11).all()
    assert (relaxed.ends[0].mid == lo).all() and (relaxed.ends[1].mid == hi).all()
    assert relaxed._peak(e.floats([[1.0]]), Balls(np.zeros((1, 1)), np.ones((1, 1)))).mid >= 2


def test_the_derivatives_through_two_uses_of_a_value_add_up():
    with AUTO.at(53) as e:
        f = build.add(build.mul(2, X), build.mul(3, X))
        _, slopes = jacobian(f, e, {X: e.points([[1, 2, 3]])}, [X], np.arange(3), np.arange(3))
    assert (slopes.mid == 5 * np.eye(3)).all()
