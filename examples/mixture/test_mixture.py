from pathlib import Path

from analytic_check.testing import assert_enforced, assert_within

HERE = Path(__file__).parent


def test_the_fractions_sum_to_one_whatever_training_does():
    assert_enforced(HERE / "softmax.onnx", "sum(y) = 1", box=(0, 1))


def test_the_plain_model_is_off_by_at_most_three_percent():
    assert_within(HERE / "plain.onnx", "sum(y) = 1", box=(0, 1), tol="0.03")
