"""The command and its claim."""

import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from deep_networks import network, property_text, sampled
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.kernel import Domain, Nonnegative
from analytic_check.network import build
from analytic_check.numbers import Interval
from analytic_check.theories.vnnlib import Unmet, by_bounds

EXAMPLES = Path(__file__).parents[2] / "examples/relu"
MODEL, SAT, UNSAT = (str(EXAMPLES / name) for name in ("density.onnx", "negative.vnnlib", "corners.vnnlib"))


@pytest.fixture
def ask(tmp_path):
    def ask(net, *assertions, **options):
        net = ac.Network.from_expressions(net) if isinstance(net, str) else net
        path = tmp_path / "property.vnnlib"
        path.write_text(property_text(net.model.inputs, net.model.output.size, *assertions, **options))
        found = ac.vnnlib(net, path, timeout=30)
        assert ac.verify(found, property=path).valid
        return found

    return ask


@pytest.mark.parametrize(
    ("sizes", "activation"),
    [([3, 12, 12, 2], "relu"), ([20, 8, 6, 2], "relu"), ([3, 8, 2], "tanh"), ([2, 4, 2], "gelu")],
)
def test_both_sides_of_the_largest_value(ask, sizes, activation):
    net = network(sizes, activation)
    seen = (sampled(net) @ [1, -1]).max()
    assert ask(net, f"(>= (- Y_0 Y_1) {seen - 1e-4:.6f})").verdict == "sat"
    top = ac.bound(net.residual(f"y[0] - y[1] <= {seen - 1:.6f}"), (-1, 1)).max_violation.hi
    assert ask(net, f"(>= (- Y_0 Y_1) {seen - 1 + float(top) + 1e-3:.6f})").verdict == "unsat"


@pytest.mark.parametrize(
    ("net", "assertion", "verdict"),
    [
        ("relu(x)", "(<= Y_0 0)", "sat"),
        ("relu(x)", "(< Y_0 0)", "unsat"),
        ("x/10", "(>= Y_0 0.1)", "sat"),
        ("x/10", "(> Y_0 0.1)", "unsat"),
        ("x/10", "(>= Y_0 0.1000000000000000000001)", "unsat"),
        ("x/10", "(or (> Y_0 0.1) (<= Y_0 -0.2))", "unsat"),
        ("3*x", "(= Y_0 1)", "sat"),
        ("relu(x)", "(and (>= Y_0 0.5) (<= X_0 0.4))", "unsat"),
        ("relu(x)", "(> Y_0 (+ X_0 0.5))", "sat"),
        ("relu(x)", "(or (>= Y_0 5) (>= X_0 0.9))", "sat"),
        ("relu(x)", "(or (and (<= X_0 0) (>= Y_0 0.1)) (and (>= X_0 0.5) (<= Y_0 0.4)))", "unsat"),
        ("x*x", "(not (< Y_0 1.5))", "unsat"),
        ("log(x)", "(>= Y_0 -0.5)", "sat"),
    ],
)
def test_ties_and_logic(ask, net, assertion, verdict):
    assert ask(net, assertion).verdict == verdict


def test_a_softmax_head_on_many_inputs(ask):
    net = network([40, 16, 4], head="softmax")
    found = ask(net, "(or (>= Y_0 0.6) (<= Y_1 0.02))", ends=("-0.1", "0.1"))
    assert found.verdict == "unsat" and "branches" in found.certificate["claims"][0]["evidence"]["cases"][0]


def test_bounds_that_allow_no_input_get_a_warning(ask):
    found = ask("relu(x)", "(>= Y_0 0)", ends=(1, 0))
    assert found.verdict == "unsat" and "contradict" in found.warning


def test_other_contradictions_are_not_blamed_on_the_bounds(ask):
    assert ask("relu(x)", "(> Y_0 Y_0)").warning.startswith("the property's assertions contradict")


@pytest.mark.parametrize(
    ("ends", "assertion", "written"),
    [
        (("-1e308", "1e308"), "(<= Y_0 -5)", "unsat\n"),
        (("-1e400", "1e400"), "(>= Y_0 5)", "sat\n"),
        (("1e400", "1e400"), "true", "sat\n((X_0 1e400)\n (Y_0 1e400))\n"),
    ],
)
def test_numbers_past_the_range_of_floats(ask, ends, assertion, written):
    assert ask("relu(x)", assertion, ends=ends)._result_file().startswith(written)


def test_a_tie_in_an_array_still_needs_its_proof():
    goal = Unmet(build.inputs(1), Domain((Interval(Fraction(0), Fraction(1)),)), ((0,),), frozenset([0]))
    assert by_bounds(goal, np.array([0])).premises == (Nonnegative(build.neg(goal.f), goal.domain),)


def test_a_counterexample_that_float32_loses_says_so(ask):
    found = ask("relu(x + 1e9) - 1e9", "(>= Y_0 0.5)")
    assert found.verdict == "sat" and "over the reals" in found.warning


def test_the_result_file_holds_in_onnxruntime(tmp_path, capsys):
    assert main(["vnnlib", MODEL, SAT, "--result", str(tmp_path / "result"), "--json"]) == 0
    printed, text = json.loads(capsys.readouterr().out), (tmp_path / "result").read_text()
    values = dict(re.findall(r"\((\w+) ([^()\s]+)\)", text))
    assert text.startswith("sat\n((X_0 ") and list(values) == ["X_0", "X_1", "Y_0"] and printed["warning"] is None
    x = np.array([[values["X_0"], values["X_1"]]], np.float32)
    assert list(map(Fraction, printed["counterexample"]["x"])) == list(map(Fraction, x[0].tolist()))
    (y,) = onnxruntime.InferenceSession(MODEL).run(None, {"x": x})
    assert y.item() <= -0.01 and y.item() == pytest.approx(float(values["Y_0"]), abs=1e-6)
    assert main(["vnnlib", MODEL, UNSAT, "--result", str(tmp_path / "result")]) == 0
    assert (tmp_path / "result").read_text() == "unsat\n"


def test_a_timeout_is_written_as_one(tmp_path):
    assert main(["vnnlib", MODEL, UNSAT, "--result", str(tmp_path / "result"), "--timeout", "1e-6"]) == 3
    assert (tmp_path / "result").read_text() == "timeout\n"


@pytest.mark.parametrize("flag", ["--result", "--certificate"])
def test_no_output_replaces_the_property(tmp_path, flag):
    path = tmp_path / "p.vnnlib"
    path.write_text(text := Path(SAT).read_text())
    assert main(["vnnlib", MODEL, str(path), flag, str(path)]) == 2
    assert path.read_text() == text


def test_lies_are_rejected():
    sat, unsat = (ac.vnnlib(MODEL, path).certificate for path in (SAT, UNSAT))
    at, first = "claims.0.statement", "claims.0.statement.cases.0"
    assert_rejected(edited(sat, f"{at}.counterexample.x.0", "2"), "outside")
    assert_rejected(edited(sat, f"{at}.counterexample.x", ["0", "0"]), "sign")
    assert_rejected(edited(sat, f"{at}.counterexample.y.0", {"lo": "-2", "hi": "-1"}), "sign")
    assert_rejected(edited(sat, f"{first}.clauses.0.0.bound", "1"))
    assert_rejected(
        edited(edited(sat, f"{first}.clauses.0.0.bound", "1"), f"{first}.clauses.0.0.relation", ">"), "sign"
    )
    assert_rejected(edited(sat, f"{at}.verdict", "unsat"), "no counterexample")
    assert_rejected(edited(unsat, f"{first}.box", [["-1", "1"]] * 2), "leaf")
    assert_rejected(edited(unsat, f"{first}.clauses.0.0.bound", "-1"), "leaf")
    assert_rejected(edited(unsat, f"{first}.clauses.0", []), "no inequality")
    assert_rejected(edited(unsat, f"{first}.clauses.0.0.sum", {"Y_1": "1"}), "no variable")
    assert_rejected(edited(unsat, "claims.0.evidence.cases", lambda cases: cases[:1]), "2 entries")
    assert_rejected(edited(unsat, "claims.0.evidence.cases.0.ties", [0]), "strict")
    assert "another property" in ac.verify(unsat, property=SAT).reason
    assert all(ac.verify([sat, unsat], arithmetic).valid for arithmetic in ("arb", "mpmath"))
