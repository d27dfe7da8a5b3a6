"""Needles, stored projections, batches whose rows mix, and ReLU networks that start with dead units."""

import numpy as np
import onnx
import onnx.parser
import pytest
from audit.written import DENSE, saved

import analytic_check as ac
from analytic_check.search.algebra import identity


def test_a_kink_and_a_violation_that_only_a_needle_reaches(tmp_path):
    slopes = 1000 * np.array([[1, 0.6, -1, -0.6], [-0.3, 1, 0.3, -1]])
    needle = "u = Gemm(x, W, w) v = Tanh(u) q = Gemm(v, V, c) r = Relu(q) n = MatMul(r, U) s = Softmax(z) y = Add(s, n)"
    tensors = {"W": slopes, "w": -np.array([0.21, 0.81]) @ slopes - 3, "V": np.full((4, 1), -20), "c": [-75]}
    result = ac.audit(saved(tmp_path, DENSE + needle, U=[[1, 0]], **tensors), "sum(y) = 1", "-1:1")
    assert (result.analytic.verdict, result.satisfied.verdict) == ("no", "no")
    assert ac.verify(result.certificate).valid


def test_the_reason_names_a_stored_projection(tmp_path):
    path = saved(tmp_path, DENSE + "m = MatMul(z, P) y = Add(m, c)", P=np.eye(2) - 0.5, c=[0.5, 0.5])
    assert "fixed=['P', 'c']," in ac.audit(path, "sum(y) = 1", "-1:1").inductive_bias.reason
    assert ac.audit(path, "sum(y) = 1", "-1:1", fixed=["P", "c"]).inductive_bias.verdict == "yes"


def test_the_reason_names_a_clamp_that_spoils_a_normalisation(tmp_path):
    head = "n = ReduceL2<keepdims=1>(z, last) c = Clip(n, eps) y = Div(z, c)"
    path = saved(tmp_path, "last = Constant<value_ints=[-1]>() " + DENSE + head, b=[40, 40], eps=1e-12)
    result = ac.audit(path, "sum(y^2) = 1", "-1:1")
    assert (result.inductive_bias.verdict, result.satisfied.verdict) == ("no", "yes")
    assert "enforced except where" in result.inductive_bias.reason and "remove the clamp" in str(result)


def test_the_reason_names_a_tensor_that_the_exporter_folded(tmp_path):
    model = onnx.load(path := saved(tmp_path, "y = MatMul(x, S)", S=[[0, 3], [-3, 0]]))
    model.graph.initializer[-1].name = model.graph.node[0].input[1] = "onnx::MatMul_6"
    onnx.save(model, path)
    result = ac.audit(path, "sum(x*y) = 0", "-1:1")
    assert "the exporter computed onnx::MatMul_6" in result.inductive_bias.reason and "optimize=False" in str(result)


def test_a_projection_that_is_rounded_twice_is_named(tmp_path):
    third = np.float32(1 / 3)
    head = "m = MatMul(z, P) y = Add(m, c)"
    path = saved(tmp_path, DENSE + head, outputs=3, P=np.eye(3, dtype=np.float32) - third, c=[third] * 3)
    assert "float32(2/3)" in ac.audit(path, "sum(y) = 1", "-1:1").satisfied.reason


@pytest.mark.parametrize("head", ["e = Exp(z) s = ReduceSum(e) y = Div(e, s)", "y = Softmax<axis=0>(z)"])
def test_a_dynamic_batch_whose_rows_mix_is_refused(tmp_path, head):
    with pytest.raises(ac.InputError, match="mixes them"):
        ac.load(saved(tmp_path, DENSE + head))
    ac.load(saved(tmp_path, DENSE + head, batch=1))


def test_dead_units_are_woken_to_fit_the_data(tmp_path):
    body = "p = Gemm(x, A, a) t = Relu(p) y = Gemm(t, B, b)"
    path = saved(tmp_path, body, inputs=1, A=[[0.1, -0.1, 0.1, -0.1]], a=[-0.2] * 4)
    result = ac.audit(path, "sum(y) = 1", data=[[-1, 0.25, 0.75], [1, 0.5, 0.5]])
    assert result.interpolant.verdict == "yes"
    assert ac.verify(result.certificate).valid


def test_dead_units_do_not_count_towards_the_threshold(tmp_path):
    body = "p = Gemm(x, A, a) t = Relu(p) y = Gemm(t, B, b)"
    path = saved(tmp_path, body, inputs=1, A=[[1, 0.1, 0.1, 0.1]], a=[3, -2, -2, -2])
    found = ac.audit(path, "sum(y) = 1", data=[[-1, 0.25, 0.75], [1, 0.5, 0.5]]).learnability
    assert found.verdict == "learned"
    assert "less 3 that are always off" in found.reason
    assert "below the threshold" not in found.reason


def test_a_deep_network_is_not_evaluated_once_for_each_layer(monkeypatch):
    test, calls = identity._clearly_nonzero, []
    monkeypatch.setattr(identity, "_clearly_nonzero", lambda *arguments: calls.append(1) or test(*arguments))
    assert ac.audit(ac.mlp([2, *[3] * 60, 3]), "sum(y) = 1", (-1, 1)).inductive_bias.verdict == "no"
    assert len(calls) < 10
    calls.clear()
    assert ac.audit(ac.mlp([1, *[2] * 30, 1], bias=False), "f(-x) = -y", (-1, 1)).inductive_bias.verdict == "yes"
    assert len(calls) < 25
