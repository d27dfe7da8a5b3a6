import shutil
from pathlib import Path

import oracle
import pytest

from analytic_check.proof_graph.model import EXPECTABLE
from analytic_check.testing import assert_enforced, assert_identically_zero, assert_satisfied, assert_within

MODELS = oracle.DATA / "models"
EXAMPLE = Path(__file__).parents[2] / "examples/lemmas"
BEYOND = "(232 + 164*sqrt(2))^(1/5) + (232 - 164*sqrt(2))^(1/5) - 4"


def test_true_assertions_return_their_results():
    assert assert_enforced(MODELS / "iris_softmax.onnx", "sum(y) = 1", (0, 8)).certificate
    assert assert_satisfied(MODELS / "cancel_exact.onnx", "sum(y) = 1", (-1, 1)).certificate
    assert assert_identically_zero("gelu(x) - gelu(-x) - x", (-5, 5)).certificate
    assert assert_within(MODELS / "cancel_one_ulp.onnx", "sum(y) = 1", (-1, 1), "1e-8").certificate


@pytest.mark.parametrize(
    "assertion, arguments, shown",
    [
        (assert_enforced, (MODELS / "cancel_exact.onnx", "sum(y) = 1", (-1, 1)), r"(?s)not enforced.*body\.2.*x = \("),
        (assert_satisfied, (MODELS / "cancel_one_ulp.onnx", "sum(y) = 1", (-1, 1)), r"(?s)not satisfied.*x = \(1, 1\)"),
        (assert_identically_zero, ("mish(x) - mish(-x) - x", (-1, 1)), r"not zero at x = "),
        (assert_identically_zero, ("x/x - 1", (-1, 1)), r"not analytic"),
        (assert_within, (MODELS / "cancel_one_ulp.onnx", "sum(y) = 1", (-1, 1), "1e-9"), r"not within"),
        (assert_identically_zero, (BEYOND, (0, 1)), "undecided"),
        (assert_satisfied, (BEYOND, "y = 0", (0, 1)), "undecided"),
        (assert_enforced, (BEYOND, "y = 0", (0, 1)), "undecided"),
    ],
)
def test_false_and_undecided_assertions_fail_with_the_witness(assertion, arguments, shown):
    with pytest.raises(AssertionError, match=shown):
        assertion(*arguments)


def test_each_step_of_a_proof_folder_is_a_test(pytester):
    folder = shutil.copytree(EXAMPLE, pytester.path / "lemmas")
    pytester.mkdir("steps").joinpath("deploy.toml").write_text("name = 'not a proof'")
    steps = len(list(folder.glob("steps/*.toml")))
    pytester.runpytest_subprocess().assert_outcomes(passed=steps)
    shutil.rmtree(folder / "certificates")
    result = pytester.runpytest_subprocess()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*step * is failed*certificate is missing*"])


@pytest.mark.parametrize("start", ["  ", "\ufeff"])
def test_an_indented_step_is_collected(pytester, start):
    step = f'{start}statement = "It holds."\ntitle = "A step"\nstatus = "proved"\n'
    pytester.mkdir("steps").joinpath("a.toml").write_text(step, encoding="utf-8")
    pytester.runpytest_subprocess().assert_outcomes(failed=1)


@pytest.mark.parametrize("beside", ["other.toml", "proof.toml"])
@pytest.mark.parametrize(
    "step", ['statement = "SELECT 1"', 'statement = "SELECT 1"\nstatus = "active"', "[[claim]]\namount = 3", "\udcff"]
)
def test_another_projects_steps_are_left_alone(pytester, step, beside):
    pytester.mkdir("steps").joinpath("load.toml").write_text(step, errors="surrogateescape")
    (pytester.path / beside).touch()
    pytester.makepyfile("def test_theirs(): assert 1 + 1 == 2")
    pytester.runpytest().assert_outcomes(passed=1)


@pytest.mark.parametrize("status", EXPECTABLE)
def test_a_broken_step_of_any_status_fails(pytester, status):
    pytester.mkdir("steps").joinpath("a.toml").write_text(f'title = "A"\nstatus = "{status}"\nstatement = "unclosed')
    pytester.runpytest().assert_outcomes(failed=1)
