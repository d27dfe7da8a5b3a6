"""Which tensors count as learned."""

import numpy as np
import pytest

from analytic_check.readers.onnx_model import read_model


def test_input_scaling_is_fixed_and_a_later_scale_is_learned(workshop):
    body = (
        "a = Sub(x, m); b = Div(a, s); c = MatMul(b, w); d = Tanh(c); e = Mul(d, g); f = Add(e, h); y = Add(f, third)"
    )
    model = workshop.read(body, m=(6,), s=(6,), w=(6, 3), g=(3,), h=(3,), third=1 / 3)
    assert set(model.learned) == {"w", "g", "h"}


def test_a_first_layer_written_as_a_product_and_a_last_bias_of_one_number(workshop):
    body = "a = Mul(x, w); b = Add(a, c); t = Tanh(b); m = MatMul(t, v); y = Add(m, d)"
    model = workshop.read(body, "float[1,1] x", w=(4,), c=(4,), v=(4, 1), d=(1,))
    assert set(model.learned) == {"w", "c", "v", "d"}


def test_running_statistics_are_fixed_even_if_they_share_a_tensor(workshop):
    model = workshop.read("y = BatchNormalization(x, g, b, m, g)", g=np.ones(6, "f"), b=(6,), m=(6,))
    assert set(model.learned) == {"g", "b"}


def test_a_weight_is_learned_through_arithmetic_and_its_scalars_are_not(workshop):
    body = "p = Pow(v, two); n = ReduceSum(p); e = Add(n, tiny); w = Div(v, e); y = MatMul(x, w)"
    assert workshop.read(body, v=(6, 2), two=2.0, tiny=1e-3).learned == ["v"]


def test_a_weight_is_the_same_in_all_its_uses(workshop):
    """A stream function uses a column of its first layer again, here as a factor on the raw input."""
    body = "a = MatMul(x, w); column = Gather<axis=1>(w, i); b = Mul(x, column); y = Add(a, b)"
    model = workshop.read(body, w=(6, 6), i=0)
    assert model.learned == ["w"]
    assert model.output.args[1].args[1].args[0].op == "weight"


@pytest.mark.parametrize(
    ("name", "learned"),
    [
        ("act.a", True),
        ("temperature", True),
        ("dense/ReadVariableOp:0", True),
        ("val_3", False),
        ("net.0.omega_0", False),
    ],
)
def test_a_scalar_is_judged_by_its_name(workshop, name, learned):
    model = workshop.read(f'm = MatMul(x, w); y = Mul(m, "{name}")', w=(6, 2), **{name: 1.5})
    assert (name in model.learned) == learned


def test_constant_nodes_are_weights_unless_pytorch_wrote_them_beside_its_parameters(workshop):
    constant = '"{0}" = Constant<value=float[2,2]{{1,2,3,4}}>(); m = MatMul(x, "{0}"); '
    assert workshop.read(constant.format("k") + "y = MatMul(m, w)", "float[1,2] x", w=(2, 2)).learned == ["k", "w"]
    traced = constant.format("/Constant_output_0")
    assert workshop.read(traced + "y = MatMul(m, w)", "float[1,2] x", w=(2, 2)).learned == ["w"]
    assert workshop.read(traced + "y = Tanh(m)", "float[1,2] x").learned == ["/Constant_output_0"]


def test_equal_parameters_that_pytorch_stored_once_are_not_tied(workshop):
    body = '"b.bias" = Identity("a.bias"); t = Gemm(x, w, "a.bias"); y = Gemm(t, w, "b.bias")'
    proto = workshop.model(body, w=(6, 6), **{"a.bias": (6,)})
    assert set(read_model(workshop.save(proto)).learned) == {"w", "a.bias"}
    proto.graph.node[0].name = "Identity_0"
    assert set(read_model(workshop.save(proto)).learned) == {"w", "a.bias", "b.bias"}


def test_the_notes_of_the_dynamo_exporter_tell_parameters_from_literals(workshop):
    body = "s = Softmax(x); t = Mul(s, a); u = Mul(t, exp); v = Mul(u, c); w = Add(v, neg); y = Add(w, clone)"
    proto = workshop.model(body, a=1.5, exp=2.5, c=3.5, neg=(6,), clone=(6,))
    assert set(read_model(workshop.save(proto)).learned) == {"neg", "clone"}
    kinds = {"a": "PARAMETER", "p": "PARAMETER", "c": "BUFFER", "b": "BUFFER", "lifted_tensor_0": "CONSTANT_TENSOR"}
    signature = "\n".join(f"_{name}: {kind} target='{name}'" for name, kind in kinds.items())
    proto.graph.metadata_props.add(key="pkg.torch.export.ExportedProgram.graph_signature", value=signature)
    for name, sources in {"exp": ["p"], "neg": ["b", "val_1"], "clone": ["lifted_tensor_0"]}.items():
        notes = proto.graph.value_info.add(name=name).metadata_props
        notes.add(key="pkg.onnxscript.optimizer.folded_from", value=str(sources))
    assert set(read_model(workshop.save(proto)).learned) == {"a", "exp", "neg"}


def test_a_scalar_in_a_constant_node_is_fixed(workshop):
    assert workshop.read(
        "beta = Constant<value_float=2.0>(); m = MatMul(x, w); y = Mul(m, beta)", w=(6, 2)
    ).learned == ["w"]


def test_the_transformers_of_a_scikit_learn_pipeline_are_fixed(workshop):
    body = "p = MatMul(x, transform_matrix); s = Mul(p, Mu_Mulcst); m = MatMul(s, coefficient); y = Add(m, intercepts)"
    proto = workshop.model(body, transform_matrix=(6, 4), Mu_Mulcst=(4,), coefficient=(4, 2), intercepts=(1, 2))
    proto.producer_name = "skl2onnx"
    assert read_model(workshop.save(proto)).learned == ["coefficient", "intercepts"]
