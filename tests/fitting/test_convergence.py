"""Noisy training whose last layer has converged, and lies about it."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from audit.written import DENSE, saved
from fitting.cases import decimals, network, random_layers, simplex_data
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.api.subjects import network_of
from analytic_check.elaborate.certificate import certificate_json
from analytic_check.readers.data import read_data
from analytic_check.readers.values import read_box
from analytic_check.search.fitting.convergence import decide_at_convergence
from analytic_check.theories.fitting import Fit

SUM = "sum(y) = 1"


def decided(net, constraint, x, y, fixed=()):
    problem = network_of(net).problem(constraint)
    learned = [name for name in network_of(net).model.learned if name not in fixed]
    fit = Fit(problem, tuple(learned), tuple(map(tuple, np.hstack([x, y]))))
    answer = decide_at_convergence(fit, read_box((-1, 1), problem.inputs), range(len(x)), [])
    assert not answer.claim or ac.verify(certificate_json([answer.claim])).valid
    return answer


def noisy(rows=200, outputs=3):
    return simplex_data(np.random.default_rng(0), rows, 2, outputs)


def mlp(*sizes, **options):
    return network(random_layers(np.random.default_rng(0), sizes), **options)


@pytest.mark.parametrize("activation", ["tanh", "softplus", "sin"])
def test_noisy_labels_that_sum_to_one_force_it(activation):
    answer = decided(mlp(2, 8, 12, 3, activation=activation), SUM, *noisy())
    assert answer.verdict == "learned" and "least squares" in answer.reason and "gradient descent" in answer.reason


def test_several_laws_and_a_rescaled_output(tmp_path):
    path = saved(tmp_path, DENSE + "s = Mul(z, scale) y = Add(s, mean)", outputs=3, scale=[0.3, 7, 2], mean=[1, 0.1, 5])
    x, y = noisy()
    y[:, 1], y[:, 2] = 2 * y[:, 0], 1 - 3 * y[:, 0]
    assert decided(path, "sum(y) = 1; y[1] = 2*y[0]", x, y, ("scale", "mean")).verdict == "learned"


def test_a_law_in_the_inputs_needs_a_path_from_them(tmp_path):
    x, y = noisy(outputs=2)
    y[:, 1] = x[:, 0] + x[:, 1] - y[:, 0]
    assert decided(saved(tmp_path, DENSE + "y = Add(z, x)"), "sum(y) = sum(x)", x, y).verdict == "learned"
    assert decided(saved(tmp_path, DENSE + "y = Gemm(x, S, z)", S=(2, 2)), "sum(y) = sum(x)", x, y).verdict == "learned"
    assert "cannot make h vanish" in decided(mlp(2, 4, 2), "sum(y) = sum(x)", x, y).reason


def test_a_dead_unit_needs_no_rows_but_must_be_dead_on_the_box(tmp_path):
    body = DENSE.replace("Tanh", "Relu") + "y = Identity(z)"
    x, y = noisy(outputs=2)
    assert decided(saved(tmp_path, body, a=[0.1, -0.1, 0.2, -9]), SUM, x, y).verdict == "learned"
    waking = saved(tmp_path, body, A=[[1, 0, 1, 1], [0, 1, 1, 0]], a=[0.1, -0.1, 0.2, -0.6])
    assert "not shown to be so on the box" in decided(waking, SUM, x / 2, y).reason


@pytest.mark.parametrize(
    "net, constraint, rows, reason",
    [
        (lambda: mlp(2, 12, 3), SUM, 12, "13 features"),
        (lambda: mlp(2, 4, 3), "sum(y) = 1.001", 50, "miss it by up to 0.001"),
        (lambda: mlp(2, 4, 3), "y[0] >= 0", 50, "linear"),
        (lambda: mlp(2, 4, 3), "sum(y)^2 = 1", 50, "linear"),
        (lambda: mlp(2, 4, 3, head="softplus"), SUM, 50, "not affine"),
    ],
)
def test_what_the_argument_does_not_cover_is_undecided(net, constraint, rows, reason):
    answer = decided(net(), constraint, *noisy(rows))
    assert answer.verdict == "undecided" and reason in answer.reason


def test_twin_units_are_not_independent(tmp_path):
    path = saved(tmp_path, DENSE + "y = Identity(z)", A=[[1, 1, 2, 3], [2, 2, 1, 0]], a=[1, 1, 0, 0])
    assert "independent" in decided(path, SUM, *noisy(outputs=2)).reason


def test_classes_stand_for_one_hot_labels(tmp_path):
    random = np.random.default_rng(0)
    table = np.c_[random.uniform(-1, 1, (5000, 2)), random.integers(0, 3, 5000)]
    np.savetxt(tmp_path / "rows.csv", table, fmt=["%.4f", "%.4f", "%d"], delimiter=",", header="a,b,class", comments="")
    result = ac.audit(mlp(2, 6, 3), SUM, data=tmp_path / "rows.csv", at_convergence=True)
    assert result.at_convergence.verdict == "learned" and ac.verify(result.certificate, arithmetic="mpmath").valid
    assert read_data((table[:2, :2], [2, 0]), 2, 3).y == ((0, 0, 1), (1, 0, 0))
    with pytest.raises(ac.InputError, match="classes 0 to 2"):
        read_data((table[:2, :2], [3, 1]), 2, 3)
    (tmp_path / "gap.csv").write_text("a,b,class\n0.5,0.25,0\n1.5,NaN,2\n")
    for data in (tmp_path / "gap.csv", ([[0.5, 0.25], [1.5, np.nan]], [0, 2])):
        with pytest.raises(ac.InputError, match="column 2.* (has 'NaN'|is nan)"):
            read_data(data, 2, 3)


def test_the_answer_needs_data():
    with pytest.raises(ac.InputError, match="data="):
        ac.audit(mlp(2, 4, 3), SUM, (-1, 1), at_convergence=True)


def test_an_enforced_constraint_needs_no_convergence(tmp_path):
    x = decimals(np.random.default_rng(0).uniform(-1, 1, (2, 2)))
    result = ac.audit(saved(tmp_path, DENSE + "y = Softmax(z)"), SUM, data=(x, [[0.5, 0.5]] * 2), at_convergence=True)
    assert "converged or not" in result.at_convergence.reason and ac.verify(result.certificate).valid


@cache
def valid():
    return certificate_json([decided(mlp(2, 4, 3), SUM, *noisy(30)).claim])


@pytest.mark.parametrize(
    "path, value, reason",
    [
        ("statement.radius", "1", "full rank"),
        ("statement.radius", "0", "radius"),
        ("statement.anchors", lambda rows: rows[1:], "full rank"),
        ("statement.anchors", lambda rows: [rows[1], *rows[1:]], "full rank"),
        ("statement.extent.0", ["0", "1"], "extent"),
        ("statement.last_layer", lambda names: names[1:], ""),
        ("statement.last_layer", ..., "not part of the format"),
        ("statement.verdict", "unlearnable", "cannot be"),
        ("evidence.equalities.0.c", ["1", "1", "0"], "algebra"),
        ("evidence.equalities.0.direction", {}, ""),
        ("evidence.equalities.0.idle", [1], "idle"),
    ],
)
def test_a_lie_is_rejected(path, value, reason):
    assert_rejected(edited(valid(), f"claims.0.{path}", value), reason)


def test_the_features_cannot_move_with_the_last_layer():
    certificate = valid()
    learned = certificate["claims"][0]["statement"]["learned"]
    assert Fraction(certificate["claims"][0]["statement"]["radius"]) > 0
    assert_rejected(edited(certificate, "claims.0.statement.last_layer", learned))
