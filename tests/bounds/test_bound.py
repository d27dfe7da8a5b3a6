"""The answers of `bound`, against known maxima and an independent evaluator."""

import json
from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest
import sympy as sp

import analytic_check as ac
from analytic_check import budget
from analytic_check.api.network import Network
from analytic_check.cli.main import main
from analytic_check.errors import OutOfTime
from analytic_check.search.bounds.frontier import Frontier
from analytic_check.search.plain import sample

MODELS = oracle.DATA / "models"
MANIFEST = {case["model"]: case for case in json.loads((MODELS / "manifest.json").read_text())}


def assert_reached(result):
    found = result.max_violation
    assert all(side.holds(x) for side, x in zip(result.box, found.x, strict=True))
    if found.lo:
        assert max(abs(oracle.exact(value)) for value in oracle.evaluate(result.problem.h, found.x, 200)) >= found.lo


def assert_within_gap(result, gap="0.01"):
    assert result.decided and result.max_violation.hi <= (1 + Fraction(gap)) * result.max_violation.lo
    assert_reached(result)


@pytest.mark.parametrize(
    "text, box, truth",
    [
        ("tanh(x) - x", "-1:1", lambda: 1 - mp.tanh(1)),
        ("x[0] * x[1] * exp(-x[0] - x[1])", "0:4", lambda: mp.exp(-2)),
        ("x[0]", "0:2,0:1", lambda: 2),
        ("x[0] * x[1]", "1/3:1/3", lambda: mp.mpf(1) / 9),
        ("3", "0:1", lambda: 3),
        ("abs(x) - 0.9", "-1:0.3", lambda: "0.9"),
        ("sqrt(x)", "0:1", lambda: 1),
        ("sqrt(1 - x^2)", "-1:1", lambda: 1),
        ("sqrt(x - 0.1)", "0.1:1.1", lambda: 1),
        ("sqrt(x - x^2)", "0:1", lambda: "0.5"),
        ("x * log(x)", "1e-300:1", lambda: 1 / mp.e),
        ("exp(-1e12 * (x - 1/pi)^2)", "-1:1", lambda: 1),
        ("1 / (x^2 + 1e-40)", "-1:0.7", lambda: "1e40"),
        ("exp(1000 * x)", "0:1", lambda: mp.exp(1000)),
        ("exp(-1000 - x^2)", "-1:2", lambda: mp.exp(-1000)),
        ("x - 1", "1:1.00000000000000000000000001", lambda: "1e-26"),
        ("tanh(x) - 2*sigmoid(2*x) + 1 + 1e-60*x", "-1:1", lambda: "1e-60"),
        ("sin(x) - x + x^3/6", "-1e-9:1e-9", lambda: mp.sin("1e-9") - mp.mpf("1e-9") + mp.mpf("1e-27") / 6),
    ],
)
def test_the_maximum_is_enclosed_and_replays_in_every_arithmetic(text, box, truth):
    result = ac.bound(text, box)
    assert_within_gap(result)
    with mp.workdps(120):
        value = oracle.exact(mp.mpf(truth()))
    slack = value / 10**60
    assert result.max_violation.lo - slack <= value <= result.max_violation.hi + slack
    for arithmetic in ("auto", "arb", "mpmath"):
        assert ac.verify(result.certificate, arithmetic=arithmetic).valid


@pytest.mark.parametrize("name", [name for name, case in MANIFEST.items() if len(case["box"]) <= 4])
def test_trained_models(name):
    case = MANIFEST[name]
    h = ac.load(MODELS / name, case["output"], case["fixed"]).residual(case["constraint"])
    result = ac.bound(h, [[str(end) for end in side] for side in case["box"]])
    assert_within_gap(result)
    assert result.max_violation.hi >= Fraction(str(case["sampled_max_violation"]))
    assert (result.max_violation.hi == 0) == case["zero_on_box"]
    assert ac.verify(result.certificate).valid


@pytest.mark.parametrize("activation", ["tanh", "relu", "gelu", "softplus", "sin", "mish"])
def test_no_sample_of_a_random_network_exceeds_the_bound(activation):
    rng, net = np.random.default_rng(len(activation)), ac.mlp([3, 6, 5, 2], activation)
    net = net.with_weights({name: rng.normal(size=shape) * 0.7 for name, shape in net.shapes.items()})
    result = ac.bound(net.residual(["y[0] = x[1]", "y[1] * y[0] = 0"]), "-1:1")
    assert_within_gap(result)
    assert (
        np.abs(sample(result.problem.h, rng.uniform(-1.2, 1.2, (20_000, 3)).clip(-1, 1))).max()
        <= result.max_violation.hi
    )


def test_a_softmax_head_plus_a_tiny_term_gets_its_gap():
    result = ac.bound(ac.load(MODELS / "relu_exp_logsoftmax.onnx").residual("sum(y) = 1 + 1e-30"), "-1:1")
    assert result.decided and result.max_violation.lo <= Fraction("1e-30") <= result.max_violation.hi


def test_a_gap_beyond_float64_is_met():
    result = ac.bound("x * sin(x)", "0:3", gap="1e-20")
    assert_within_gap(result, "1e-20")
    assert ac.verify(result.certificate, arithmetic="mpmath").valid


@pytest.mark.parametrize("text, box", [("tanh(x) - 2*sigmoid(2*x) + 1", "-1:1"), ("relu(x) - x", "1:2"), ("0", "0:1")])
def test_an_identity_gives_exactly_zero(text, box):
    result = ac.bound(text, box)
    assert result.decided and result.max_violation.hi == 0 and ac.verify(result.certificate).valid


@pytest.mark.parametrize(
    "constraints, shortfall",
    [(["y[0] >= -1"], 0), (["y[0]^2 >= 0"], 0), (["y[0] <= 0.5"], "0.5"), (["y[0] <= 0.5", "y[0] >= -0.2"], "0.8")],
)
def test_an_inequality_is_judged_by_its_shortfall(constraints, shortfall):
    result = ac.bound(Network.from_expressions("sin(3*x)").residual(constraints), "-1:1")
    assert result.decided and result.max_violation.lo <= Fraction(shortfall) <= result.max_violation.hi


@pytest.mark.parametrize(
    "text, box, words", [("1/x", "-1:1", "pole"), ("tan(x)", "0:2", "pole"), ("log(x)", "-1:1", "log")]
)
def test_a_singularity_is_reported(text, box, words):
    result = ac.bound(text, box)
    assert result.max_violation.hi is None and result.singularity and words in result.reason
    assert_reached(result)
    assert ac.verify(result.certificate).valid


@pytest.mark.parametrize(
    "text, tol, within",
    [
        ("sin(3*x)", "1.001", True),
        ("sin(3*x)", "1", True),
        ("sin(3*x)", "0.999999999999", False),
        ("x^2", "1", True),
        ("sin(x)^2 + cos(x)^2 - 1", "0", True),
        ("1e-80 * x", "0", False),
        ("tan(2*x)", "1e9", False),
        ("x/x - 1", "1", False),
    ],
)
def test_a_tolerance_sets_the_exit_status(text, tol, within, capsys):
    assert main(["bound", text, "--box", "-1:1", "--tol", tol, "--json"]) == (0 if within else 1)
    assert json.loads(capsys.readouterr().out)["within_tol"] is within


@pytest.mark.parametrize("rounds", [0, 3])
def test_a_search_that_is_cut_short_certifies_the_bounds_so_far(rounds, monkeypatch):
    measure = Frontier.measure

    def until_the_deadline(self, *batch):
        if self.rounds > rounds:
            raise OutOfTime("the time limit was reached")
        return measure(self, *batch)

    monkeypatch.setattr(Frontier, "measure", until_the_deadline)
    result = ac.bound(ac.load(MODELS / "iris_nohead.onnx").residual("sum(y) = 1"), "0:7")
    assert not result.decided and "time limit" in str(result)
    assert result.max_violation.hi > 2 * result.max_violation.lo > 0
    assert ac.verify(result.certificate).valid


def test_a_deadline_that_has_passed_still_gives_a_certificate():
    result = ac.bound("sin(x)", "0:1", timeout=1e-9)
    assert not result.decided and result.to_json()["max_violation"] == {"lo": "0", "hi": None, "x": ["0"]}
    assert ac.verify(result.certificate).valid


def test_the_search_shows_its_gap_and_repeats_exactly():
    messages = []
    with budget.reporting_to(messages.append):
        first = ac.bound("sin(5*x[0]) * x[1] * x[0]", "-1:1")
    assert any("gap" in message for message in messages)
    assert first.certificate == ac.bound("sin(5*x[0]) * x[1] * x[0]", "-1:1").certificate


@pytest.mark.parametrize(
    "option, value, words",
    [
        ("--gap", "-0.1", "gap cannot be negative"),
        ("--tol", "-1", "tolerance cannot be negative"),
        ("--volume", "-1", "cannot be negative"),
        ("--gap", "wide", "the gap"),
        ("--jobs", "0", "number of jobs"),
        ("--box", "1:0", "1"),
    ],
)
def test_bad_input_exits_2(option, value, words, capsys):
    assert main(["bound", "x", "--box", "0:1", option, value]) == 2
    assert words in capsys.readouterr().err


def test_weights_without_values_are_refused():
    with pytest.raises(ac.InputError, match="no value"):
        ac.bound(ac.mlp([1, 2, 1], "tanh"), "0:1")


@pytest.mark.parametrize("ranges", [lambda: zip([0, 0], [1, 2], strict=True), lambda: map(sp.Interval, [0, 0], [1, 2])])
def test_the_box_counts_the_inputs_in_any_form(ranges):
    assert ac.bound("sum(x)", ranges()).max_violation.x == (1, 2)


def test_an_inequality_with_room_is_covered_before_any_exact_prover_runs(monkeypatch):
    monkeypatch.setattr("analytic_check.search.bounds.bound.decide_satisfied", None)
    monkeypatch.setattr("analytic_check.search.bounds.bound._USUAL_SECONDS", 1e6)
    h = ac.Network.from_expressions("sin(5*x[0])*sin(7*x[1]) + x[0]*x[1]/9").residual("y <= 1.08")
    found = ac.bound(h, "-1:1", tol=0, timeout=None)
    assert found.within_tol and found.cells > 3 and ac.verify(found.certificate).valid
