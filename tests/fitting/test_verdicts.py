import json
from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest
from fitting.cases import (
    checked,
    decimals,
    fitted,
    network,
    random_layers,
    simplex_case,
    simplex_data,
    trained,
)
from fitting.examples import INPUTS, SUM, dead_unit_case, odd_network, satisfying_case, table

import analytic_check as ac
from analytic_check import budget, limits
from analytic_check.network import build
from analytic_check.network.problem import Model
from analytic_check.readers.data import read_data
from analytic_check.readers.values import read_box
from analytic_check.search.fitting.learning import learn
from analytic_check.theories.fitting import interpolant_of

MODELS = oracle.DATA / "models"


def verdicts(pair):
    return tuple(answer.verdict for answer in pair)


class Builder:
    """Layers with random stored weights, for architectures that `mlp` does not make."""

    def __init__(self, inputs, seed=0):
        self.random, self.x, self.count = np.random.default_rng(seed), build.inputs(inputs), 0

    def weight(self, size, scale=1.0):
        self.count += 1
        return build.weight(f"w{self.count}", (size,), build.const(scale * self.random.normal(size=size)))

    def dense(self, z, width, scale=1.0):
        product = build.matmul(z, self.weight(z.size * width, scale), (1, z.size, width))
        return build.add(product, self.weight(width, scale / 2))

    def hidden(self, width):
        return build.apply("tanh", self.dense(self.x, width))

    def network(self, output):
        return ac.Network(Model(output, self.x.size))


@pytest.mark.parametrize(
    "case",
    [c for c in json.loads((MODELS / "manifest.json").read_text()) if c["learnability"]],
    ids=lambda c: c["model"],
)
def test_trained_models(case):
    box = [tuple(map(str, side)) for side in case["box"]]
    result = ac.audit(MODELS / case["model"], case["constraint"], box, MODELS / case["data"], timeout=None)
    assert result.learnability.verdict == case["learnability"]
    assert Fraction(result.interpolant.distance) < 1e-3
    figures = {
        "iris_nohead.onnx": (45, 750, None),
        "narrow_cancel_f64.onnx": (29, None, 102),
        "iris_softmax.onnx": (30, None, 765),
    }
    found = result.interpolant.rank, result.interpolant.dimension, result.interpolant.reduced_dimension
    assert found == figures.get(case["model"], found)
    assert ac.verify(result.certificate).valid


@pytest.mark.parametrize("fit", [fitted, trained])
@pytest.mark.parametrize(
    "sizes, activation", [([1, 2, 2], "tanh"), ([2, 5, 3], "tanh"), ([3, 8, 4, 3], "softplus"), ([2, 6, 2], "sin")]
)
def test_the_threshold(sizes, activation, fit):
    width = sizes[-2]
    for seed, (rows, truth) in enumerate([(width - 1, "unlearnable"), (width, "unlearnable"), (width + 1, "learned")]):
        net, x, y = simplex_case(seed, sizes, rows, activation, fit)
        interpolant, learnability = checked(net, SUM, x, y)
        assert learnability.verdict == truth
        assert f"last hidden width {width} against {rows} row" in learnability.reason
        assert learnability.reason.endswith("on the data" if truth == "learned" else "cannot force the constraint")
        assert interpolant.claim.statement["dimension"] == sum(map(np.prod, net.shapes.values())) - rows * sizes[-1]


def test_an_independent_solver_finds_its_root_in_the_certified_box():
    net, x, y = simplex_case(3, [1, 2, 2], 3, fit=trained)
    claim = checked(net, SUM, x, y)[0].claim
    point = interpolant_of(claim)

    def outputs(free, at):
        weights = np.array([mp.mpf(value) for value in point.weights.centre], dtype=object)
        weights[point.columns] = free
        w = {tensor.attr[0]: values[0] for tensor, values in point.fit.split(weights[None]).items()}
        return w["W2"].reshape(2, 2) @ np.vectorize(mp.tanh)(w["W1"] * oracle.number(at) + w["b1"]) + w["b2"]

    def residuals(*free):
        return [
            v - oracle.number(label)
            for at, row in zip(x[:, 0], y, strict=True)
            for v, label in zip(outputs(free, at), row, strict=True)
        ]

    with mp.workdps(60):
        start = point.weights.centre[point.columns].tolist()
        root = list(mp.findroot(residuals, start))
        assert (
            max(abs(a - b - c) for a, b, c in zip(root, start, point.weights.correction[point.columns], strict=True))
            < point.weights.radii.max()
        )
        assert abs(sum(outputs(root, "0.77")) - 1) < 1e-45


def test_ill_conditioned_features_get_a_precise_centre():
    net, x, y = simplex_case(1, [1, 8, 3], 9)
    interpolant, learnability = checked(net, SUM, x, y)
    assert learnability.verdict == "learned" and interpolant.claim.evidence["residual_bits"] > 53


def test_unlearnable_though_the_stored_weights_satisfy_it():
    net, x, y = satisfying_case()
    result = ac.audit(net, SUM, (-1, 1), (x, y))
    assert (result.satisfied.verdict, result.learnability.verdict) == ("yes", "unlearnable")
    assert result.certificate["claims"][-1]["evidence"]["witness"]["column"] is not None


def test_a_squared_constraint_is_flat_where_it_holds():
    net, x, y = satisfying_case()
    interpolant, learnability = checked(net, "(sum(y) - 1)^2 = 0", x, y)
    assert learnability.verdict == "unlearnable" and Fraction(interpolant.claim.statement["distance"]) < 1e-4


@pytest.mark.parametrize(
    "constraint", ["div(y) = 0", "diff(y[0], x[1]) = diff(y[1], x[0])", "f(-x[0], x[1])[0] = y[0]"]
)
def test_functional_constraints(constraint):
    net, x, y = simplex_case(0, [2, 6, 2], 4)
    assert verdicts(checked(net, constraint, x, y)) == ("yes", "unlearnable")


def test_several_constraints_are_learned_only_if_all_are():
    random = np.random.default_rng(0)
    x, free = decimals(random.uniform(-1, 1, (7, 2))), decimals(random.uniform(0, 1, (7, 1)))
    y = np.hstack([free, 2 * free, 1 - 3 * free])
    net = network(trained(random_layers(random, [2, 6, 3, 3]), x, y))
    interpolant, learnability = checked(net, [SUM, "y[1] = 2*y[0]"], x, y)
    assert learnability.verdict == "learned" and interpolant.claim.statement["rank"] == 7 + 4 + 4
    assert checked(net, [SUM, "diff(y[0], x[0]) = 0"], x, y)[1].verdict == "unlearnable"


def conserving_data(rows):
    random = np.random.default_rng(1)
    x, first = decimals(random.uniform(-1, 1, (rows, 2))), decimals(random.uniform(-1, 1, (rows, 1)))
    return x, np.hstack([first, x.sum(axis=1, keepdims=True) - first])


@pytest.mark.parametrize("skip, threshold", [("learned", 6), ("identity", 4)])
def test_conservation_with_a_skip_connection(skip, threshold):
    b = Builder(2)
    net = b.network(build.add(b.dense(b.hidden(3), 2), b.dense(b.x, 2) if skip == "learned" else b.x))
    for rows, truth in ((threshold - 1, "unlearnable"), (threshold, "learned"), (threshold + 1, "learned")):
        assert checked(net, "sum(y) = sum(x)", *conserving_data(rows))[1].verdict == truth


def test_conservation_without_a_skip_connection():
    b = Builder(2)
    learnability = checked(b.network(b.dense(b.hidden(4), 2)), "sum(y) = sum(x)", *conserving_data(5))[1]
    assert learnability.verdict == "unlearnable" and "cannot cancel" in learnability.reason


def test_layer_norm_takes_one_feature_away():
    b = Builder(2)
    z = b.hidden(4)
    centred = build.sub(z, build.div(build.total(z), 4))
    spread = build.sqrt(build.add(build.div(build.total(build.power(centred, 2)), 4), Fraction(1, 10**5)))
    net = b.network(b.dense(build.add(build.mul(build.div(centred, spread), b.weight(4)), b.weight(4)), 2))
    for rows, truth in ((3, "unlearnable"), (4, "learned"), (5, "learned")):
        learnability = checked(net, SUM, *simplex_data(np.random.default_rng(0), rows, 2, 2))[1]
        assert learnability.verdict == truth and not learnability.claim.statement.get("within_pattern")


def test_no_bias_needs_no_constant_feature():
    net = ac.Network.from_expressions(["u*sigmoid(w*x + b)", "v*sigmoid(w*x + b)"], ["x"], ["u", "v", "w", "b"])
    assert verdicts(checked(net.with_weights([2, 3, 1, 0]), "y[0] = y[1]", table([1]), table([1, 1]))) == (
        "yes",
        "learned",
    )


def test_a_single_output_can_be_forced():
    net = ac.Network.from_expressions("a*sigmoid(w*x + b)", ["x"], ["a", "w", "b"]).with_weights([1, 1, 0])
    assert verdicts(checked(net, "y = 0", table([1]), table([0]))) == ("yes", "learned")
    assert verdicts(checked(net, "y = 1", table([1]), table([1]))) == ("yes", "unlearnable")


def test_a_good_component_below_the_threshold_is_not_called_unlearnable():
    # With no inner weights the network is constant, and so are all the interpolants around it.
    net = network([[np.zeros((2, 1)), np.zeros(2)], [np.eye(2), np.array([0.5, 0.5])]])
    assert verdicts(checked(net, SUM, table([0], [1]), table([0.5, 0.5], [0.5, 0.5]))) == ("yes", "undecided")


def test_a_fixed_last_layer_is_not_taken_for_a_free_one():
    net, x, y = simplex_case(0, [2, 6, 3, 2], 4, fit=trained)
    result = ac.audit(net, SUM, (-1, 1), (x, y), fixed=["W3", "b3"])
    assert result.interpolant.dimension == 18 + 21 - 8
    assert result.learnability.verdict == "unlearnable" and "hidden width" not in result.learnability.reason


UNIT_LABELS = table([0.6, 0.8], [0.28, 0.96], [0.8, 0.6])
HEADS = {
    "unit norm": (lambda z: build.div(z, build.sqrt(build.total(build.power(z, 2)))), UNIT_LABELS),
    "clamped norm": (
        lambda z: build.div(z, build.maximum(build.sqrt(build.total(build.power(z, 2))), Fraction(1, 10**12))),
        UNIT_LABELS,
    ),
    "softmax": (
        lambda z: build.div(build.apply("exp", z), build.total(build.apply("exp", z))),
        table([0.2, 0.8], [0.5, 0.5], [0.7, 0.3]),
    ),
    "conserving": (
        lambda z: build.concat([build.element(z, 0), build.sub(build.inputs(1), build.element(z, 0))]),
        table([0.2, -0.7], [0.3, -0.2], [0.1, 0.6]),
    ),
}


@pytest.mark.parametrize("name", HEADS)
def test_a_head_makes_equations_redundant_whatever_is_audited(name):
    (head, y), b = HEADS[name], Builder(1, seed=2)
    interpolant, learnability = checked(b.network(head(b.dense(b.hidden(5), 2))), "diff(y[0], x) = 0", INPUTS, y)
    stated = interpolant.claim.statement
    assert (stated["rank"], stated["dimension"], stated["reduced_dimension"]) == (3, None, 19)
    assert learnability.verdict == "unlearnable"


@pytest.mark.parametrize("name", HEADS)
def test_labels_against_a_head(name):
    (head, y), b = HEADS[name], Builder(1, seed=2)
    y = y + table([0, 0], [0, "1e-20"], [0, 0])
    interpolant = checked(b.network(head(b.dense(b.hidden(5), 2))), "y[0] = 0", INPUTS, y)[0]
    if name == "clamped norm":
        assert interpolant.verdict == "undecided" and "do not do so exactly" in interpolant.reason
    else:
        assert interpolant.claim.statement["conflicting_rows"] == [2] and "rounding" in interpolant.reason


def test_rows_are_named_as_in_the_file(tmp_path):
    (tmp_path / "rows.csv").write_text("x,y0,y1\n0.5,0.2,0.8\n0.5,0.2,0.8\n0.1,0.3,0.7\n0.5,0.4,0.6\n")
    result = ac.audit(simplex_case(0, [1, 4, 2], 3)[0], SUM, data=tmp_path / "rows.csv")
    assert result.interpolant.verdict == "no" and "rows 2 and 5" in result.interpolant.reason
    assert result.learnability.verdict == "undecided"


def test_a_softmax_never_reaches_one_hot_labels():
    net = network(random_layers(np.random.default_rng(0), [1, 4, 2]), head="softmax")
    result = ac.audit(net, SUM, data=(INPUTS, table([0.5, 0.5], [1, 0], [0, 1])))
    assert (result.interpolant.conflicting_rows, result.learnability.verdict) == ([2, 3], "enforced")


def test_an_odd_network_ties_rows_together():
    x = table([-1], [-0.5], [0], [0.5], [1])
    interpolant = checked(odd_network(), "y = x", x, x**3)[0]
    assert (interpolant.claim.statement["rank"], interpolant.claim.statement["reduced_dimension"]) == (2, 22)
    assert checked(odd_network(), "y = x", x[1:], x[1:] ** 2)[0].claim.statement["conflicting_rows"] == [1, 3]


def test_labels_exact_only_up_to_rounding():
    net, x, y = simplex_case(0, [2, 3, 2], 4)
    y[1, 0] += Fraction(1, 10**12)
    learnability = checked(net, SUM, x, y)[1]
    assert learnability.verdict == "unlearnable" and "up to rounding" in learnability.reason
    assert 1e-12 < Fraction(learnability.claim.statement["violation_bound"]) < 1e-8


def test_rounded_labels_past_the_threshold_get_the_inexact_bound():
    rows = np.loadtxt(MODELS / "simplex12.csv", delimiter=",", skiprows=1)
    result = ac.audit(MODELS / "narrow_cancel_f64.onnx", SUM, data=rows * (1 + 1e-15))
    assert result.learnability.verdict != "learned" and "up to rounding" in result.learnability.reason
    assert "at most" in result.learnability.reason


def test_relu_is_answered_within_its_pattern():
    net, x, y = simplex_case(0, [2, 16, 2], 5, "relu", trained)
    learnability = checked(net, SUM, x, y)[1]
    assert learnability.claim.statement["within_pattern"] and "activation pattern" in learnability.reason


@pytest.mark.parametrize("bias, truth", [(-1.5, "learned"), (-0.99, "unlearnable")])
def test_a_unit_that_the_data_do_not_reach(bias, truth):
    net, x, y = dead_unit_case(bias)
    interpolant, learnability = checked(net, SUM, x, y)
    assert (interpolant.claim.statement["rank"], learnability.verdict) == (7, truth)


@pytest.mark.parametrize(
    "constraints, rows, truth",
    [
        (["y[0] >= -5"], 3, "learned"),
        (["diff(y[0], x) <= 50", SUM], 5, "learned"),
        (["y[0] >= -5", SUM], 3, "unlearnable"),
        (["diff(y[0], x) >= 50"], 3, "undecided"),
        (["y[0] >= 0.99"], 3, "undecided"),
    ],
)
def test_inequalities_are_learned_on_an_open_set_and_never_unlearnable(constraints, rows, truth):
    x, first = decimals(np.linspace(-1, 1, rows)[:, None]), decimals(np.linspace(0.2, 0.7, rows)[:, None] ** 2)
    y = np.hstack([first, 1 - first])
    net = network(fitted(random_layers(np.random.default_rng(0), [1, 4, 2]), x, y))
    assert verdicts(checked(net, constraints, x, y)) == ("yes", truth)


def test_a_pole_in_the_box_is_never_learned():
    net = ac.Network.from_expressions(["u/(x + w)", "v/(x + w)"], ["x"], ["u", "v", "w"]).with_weights([1, 1, 0])
    assert checked(net, "y[0] = y[1]", table([1]), table([1, 1]))[1].verdict != "learned"
    assert checked(net, "y[0] = y[1]", table([1]), table([1, 1]), [("1/2", 2)])[1].verdict == "learned"


@pytest.mark.parametrize(
    "formula, rows, cause",
    [
        ("a*x + b", [(0, 0), (1, 1), (2, 3.14159)], "more equations"),
        ("a^2 + b^2*x^2 + 1", [(0, 0.5)], "did not converge"),
        ("a*relu(b*x - b) + b", [(1, 1)], "kink"),
        ("a*log(x) + b", [(-1, 1)], "undefined"),
    ],
)
def test_undecided_says_why(formula, rows, cause):
    net = ac.Network.from_expressions(formula, ["x"], ["a", "b"]).with_weights([1, 1])
    rows = table(*rows)
    interpolant, learnability = checked(net, "y = 0", rows[:, :1], rows[:, 1:])
    assert (interpolant.verdict, learnability.verdict) == ("undecided", "undecided") and cause in interpolant.reason


def test_the_limit_on_equations(monkeypatch):
    monkeypatch.setattr(limits, "EQUATIONS", 5)
    net, x, y = simplex_case(0, [2, 4, 2], 3)
    interpolant = checked(net, SUM, x, y)[0]
    assert interpolant.verdict == "undecided" and "limited to 5" in interpolant.reason


def test_progress_and_the_deadline():
    net, x, y = simplex_case(0, [2, 4, 2], 3, fit=trained)
    messages = []
    with budget.reporting_to(messages.append):
        checked(net, SUM, x, y)
    assert any("fitting 6 equations" in message for message in messages)
    data = read_data(np.hstack([x, y]).tolist(), 2, 2)
    with budget.within(0):
        pair = learn(net.problem(SUM), read_box((-1, 1), 2), net.model.learned, data, [])
    assert verdicts(pair) == ("undecided", "undecided") and "time limit" in pair[0].reason
