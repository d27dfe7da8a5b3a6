"""Constraints that are enforced up to the rounding of constants, and lies about them."""

from fractions import Fraction

import numpy as np
import pytest
from audit.written import DENSE, saved
from forging import assert_rejected, edited
from oracle import DATA

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.kernel import graph_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import to_text
from analytic_check.testing import assert_enforced
from analytic_check.theories.audit import rounding

RANDOM = np.random.default_rng(3)
MATRIX = np.round(RANDOM.normal(size=(2, 5)), 3)
TARGET = np.array([0.7, -1.3])
LINEAR = "; ".join(
    " + ".join(f"({a})*y[{j}]" for j, a in enumerate(row)) + f" = {b}" for row, b in zip(MATRIX, TARGET, strict=True)
)
INVERSE = np.linalg.pinv(MATRIX)
NULL = np.linalg.svd(MATRIX)[2][2:]
THIRD = to_text(Fraction(float(np.float32(1 / 3))))


def last(result):
    return {**result.certificate, "claims": result.certificate["claims"][-1:]}


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(
    "head, tensors",
    [
        ("r = Gemm(z, M, d) s = MatMul(r, Q) y = Sub(z, s)", {"M": MATRIX.T, "d": -TARGET, "Q": INVERSE.T}),
        (
            "r = Gemm<transB=1>(z, M, d) s = Gemm<transB=1>(r, Q) y = Sub(z, s)",
            {"M": MATRIX, "d": -TARGET, "Q": INVERSE},
        ),
        ("y = Gemm(z, P, o)", {"P": np.eye(5) - INVERSE @ MATRIX, "o": INVERSE @ TARGET}),
        ("y = Gemm(z, N, o)", {"N": NULL, "o": INVERSE @ TARGET + NULL[0]}),
    ],
    ids=["pseudo-inverse", "transposed", "projection", "null space"],
)
def test_stored_linear_algebra_is_made_exact(tmp_path, head, tensors, kind):
    free = {"B": (4, 3), "b": (3,)} if "N" in tensors else {}
    path = saved(tmp_path, DENSE + head, outputs=5, **free, **{name: kind(value) for name, value in tensors.items()})
    result = assert_enforced(path, LINEAR, "-1:1", fixed=list(tensors), up_to_rounding=True)
    assert result.inductive_bias.verdict == "no" and "up_to_rounding=True" in result.inductive_bias.reason
    assert result.up_to_rounding.moved == sorted(tensors)
    assert result.certificate["format"] == 2 and ac.verify(result.certificate, arithmetic="mpmath").valid


def test_a_plain_no_names_the_buffers_and_the_flag(tmp_path):
    tensors = {"P": np.float32(np.eye(5) - INVERSE @ MATRIX), "o": np.float32(INVERSE @ TARGET)}
    result = ac.audit(saved(tmp_path, DENSE + "y = Gemm(z, P, o)", outputs=5, **tensors), LINEAR, "-1:1")
    assert "up_to_rounding=True, fixed=['P', 'o']" in result.inductive_bias.reason
    assert result.up_to_rounding is None and result.certificate["format"] == 1


@pytest.mark.parametrize(
    "stored, exact",
    [(np.pi, "pi"), (2 * np.pi, "2*pi"), (0.5**0.5, "sqrt(1/2)"), (1 / np.pi, "1/pi"), (0.1234567, "0.1234567")],
)
def test_a_rounded_number_inside_a_function(tmp_path, stored, exact):
    path = saved(tmp_path, DENSE + "u = Mul(x, k) s = Sin(u) o = Sub(z, z) y = Add(o, s)", k=np.float32(stored))
    result = ac.audit(path, f"y[0] = sin({exact}*x[0])", "-1:1", up_to_rounding=True)
    assert (result.inductive_bias.verdict, result.up_to_rounding.verdict) == ("no", "yes")
    assert result.up_to_rounding.moved == ["k"]


def test_a_number_in_two_tensors_is_not_said_to_move_in_one(tmp_path):
    third = np.float32([1 / 3, 1 / 3])
    path = saved(tmp_path, DENSE + "s = Softmax(z) u = Mul(s, k) y = Mul(u, m)", k=third, m=third)
    result = ac.audit(path, "sum(y) = 1/9", "-1:1", fixed=["k", "m"], up_to_rounding=True, timeout=60)
    assert result.up_to_rounding.verdict == "yes" and "once [~0.3333" in str(ac.verify(result.certificate))
    assert result.up_to_rounding.moved == ["k", "m"]


def scaled_softmax(folder, scale, **options):
    path = saved(folder, DENSE + "s = Softmax(z) y = Mul(s, k)", k=scale)
    return ac.audit(path, "sum(y) = 1/3", "-1:1", up_to_rounding=True, timeout=20, **options)


def test_a_constant_that_is_too_far_off_is_a_no(tmp_path):
    result = scaled_softmax(tmp_path, 0.3334)
    assert (result.up_to_rounding.verdict, result.up_to_rounding.moved) == ("no", [])
    assert "up_to_rounding=True" not in result.inductive_bias.reason and ac.verify(result.certificate).valid


def test_an_enforced_constraint_moves_nothing(tmp_path):
    result = assert_enforced(saved(tmp_path, DENSE + "y = Softmax(z)"), "sum(y) = 1", "-1:1", up_to_rounding=True)
    assert result.up_to_rounding.moved == [] and ac.verify(result.certificate).valid


def test_lucky_weights_are_not_rounding(tmp_path):
    path = saved(tmp_path, DENSE + "y = Mul(z, k)", B=np.tile([1.0, -1.0], (4, 1)), b=[1.5, 1.5], k=np.float32(1 / 3))
    with pytest.raises(AssertionError, match="not enforced by the architecture up to rounding"):
        assert_enforced(path, "sum(y) = 1", "-1:1", up_to_rounding=True)


def test_a_constant_cannot_move_further_than_stated(tmp_path):
    certificate = last(scaled_softmax(tmp_path, np.float32(1 / 3)))
    assert ac.verify(certificate).valid
    stored = next(node for node in certificate["subject"]["network"] if node.get("values") == [THIRD])
    place = certificate["subject"]["network"].index(stored)
    assert ac.verify(edited(certificate, f"subject.network.{place}.values", ["0.333336"])).valid
    assert_rejected(edited(certificate, f"subject.network.{place}.values", ["0.333337"]), "at most 1e-5")
    assert_rejected(edited(certificate, "claims.0.statement.constants", []))
    assert_rejected(edited(certificate, "claims.0.statement.constants", lambda moves: moves * 2), "moves twice")
    assert_rejected(edited(certificate, "claims.0.statement.constants.0.value", [{"op": "input", "size": 1}]), "inputs")
    assert_rejected(edited(certificate, "format", 1), "format 2")


def test_a_violation_that_rounding_explains_proves_no_no(tmp_path):
    certificate = scaled_softmax(tmp_path, np.float32(1 / 3)).certificate
    (bias,) = (claim for claim in certificate["claims"] if claim["kind"] == "inductive_bias")
    assert_rejected({**certificate, "claims": [{**bias, "kind": "up_to_rounding"}]}, "for all such constants")


def test_require_asks_for_the_answer(tmp_path):
    path = saved(tmp_path, DENSE + "s = Softmax(z) y = Mul(s, k)", k=np.float32(1 / 3))
    words = ["audit", str(path), "--constraint", "sum(y) = 1/3", "--box", "-1:1", "--require"]
    assert (main([*words, "up_to_rounding"]), main([*words, "inductive_bias"])) == (0, 1)


def test_a_buffer_is_fixed_by_its_name_in_the_module():
    path, laws = DATA / "buffered_projection.onnx", "y[0] + 2*y[1] - y[3] <= x[0]; y[1] + 3*y[2] + y[3] <= x[1]"
    result = assert_enforced(path, laws, "-1:1", fixed=["A", "P"], up_to_rounding=True)
    assert result.up_to_rounding.moved == ["permute_1"]
    assert ac.load(path, fixed=["A", "P"]).model.learned == result.inductive_bias.learned


def test_a_new_value_is_not_named_after_a_tensor_that_stores_it():
    """With the scale tied to the learned w, as "k becomes w" would say, the constraint is false."""
    k, w = build.weight("k", (), build.const(Fraction(THIRD))), build.weight("w", (), build.const(Fraction(1, 3)))
    x = build.inputs(1)
    residual = build.sub(build.mul(3, build.call(x, 1)), 1)
    problem = Problem(build.add(k, build.mul(0, w)), 1, (Constraint(residual),))
    moves = [{"place": 0, "value": graph_json(w.args[0])}]
    statement = {"box": [["0", "1"]], "learned": ["w"], "verdict": "yes", "constants": moves}
    stated = rounding.meaning(problem, statement).conclusion
    assert stated.words(problem, statement).startswith("once k becomes 1/3, ")
