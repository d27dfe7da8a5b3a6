"""The weights that PyTorch's exporters copy, merge or drop, in files of the form that they write."""

import numpy as np
import pytest

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model import read_model

RANDOM = np.random.default_rng(0).normal(size=(6, 6)).astype("f")
ZEROS, ONES = np.zeros(6, "f"), np.ones(6, "f")
FIRST, SECOND = "onnx::MatMul_1", "onnx::MatMul_2"


def learned(workshop, proto):
    return set(workshop.check_file(workshop.save(proto)).learned)


def traced(workshop, body, node_names, **tensors):
    proto = workshop.model(body, **tensors)
    proto.producer_name = "pytorch"
    for node, name in zip(proto.graph.node, node_names.split(), strict=False):
        node.name = name
    return proto


def noted(workshop, body, calls, attributes, folded=(), **tensors):
    """An attribute named p_... is a parameter, and any other a buffer."""
    proto = workshop.model(body, **tensors)
    lines = [
        f"{name}: {'PARAMETER' if name[0] == 'p' else 'BUFFER'} target='{name[2:]}'" for name in attributes.split()
    ]
    proto.graph.metadata_props.add(key="pkg.torch.export.ExportedProgram.graph_signature", value="\n".join(lines))
    for node, call in zip(proto.graph.node, calls, strict=False):
        function, arguments = call.split(" ", 1)
        note = f"%{node.output[0]} = call_function[target=torch.ops.aten.{function}.default](args = ({arguments}))"
        node.metadata_props.add(key="pkg.torch.onnx.fx_node", value=note)
    for name, source in dict(folded).items():
        notes = proto.graph.value_info.add(name=name).metadata_props
        notes.add(key="pkg.onnxscript.optimizer.folded_from", value=str([source]))
    return proto


@pytest.mark.parametrize(
    ("values", "module", "tied"),
    [
        (RANDOM, "fc_1", True),
        (RANDOM, "other", True),
        (0 * RANDOM, "fc_1", True),
        (np.eye(6, dtype="f"), "other", False),
    ],
)
def test_a_traced_weight_that_is_used_twice_is_one_tensor(workshop, values, module, tied):
    body = f'"{SECOND}" = Identity("{FIRST}"); t = MatMul(x, "{FIRST}"); y = MatMul(t, "{SECOND}")'
    proto = traced(workshop, body, f"Identity_0 /fc/MatMul /{module}/MatMul", **{FIRST: values})
    assert learned(workshop, proto) == ({FIRST} if tied else {FIRST, SECOND})
    assert (read_model(workshop.path, fixed=[SECOND]).learned == []) == tied


def test_traced_clones_stay_apart(workshop):
    body = f'"{SECOND}" = Identity("{FIRST}"); c = Identity(b); t = Gemm(x, "{FIRST}", b); y = Gemm(t, "{SECOND}", c)'
    proto = traced(workshop, body, "Identity_0 Identity_1 /fc/Gemm /clone/Gemm", b=(6,), **{FIRST: RANDOM})
    assert learned(workshop, proto) == {FIRST, SECOND, "b", "c"}


@pytest.mark.parametrize(("name", "is_learned"), [("alpha", True), ("eps", False), ("/Constant_output_0", False)])
def test_a_traced_scalar_with_a_name_of_its_own_is_learned(workshop, name, is_learned):
    proto = traced(workshop, f'm = MatMul(x, w); y = Mul(m, "{name}")', "/MatMul /Mul", w=(6, 2), **{name: 1.5})
    assert (name in learned(workshop, proto)) == is_learned


@pytest.mark.parametrize(("source", "expected"), [("a", {"val_1"}), ("b", {"val_1", "val_2"})])
def test_folded_tensors_are_tied_if_they_have_the_same_source(workshop, source, expected):
    body, folded = "t = MatMul(x, val_1); y = MatMul(t, val_2)", {"val_1": "a", "val_2": source}
    assert learned(workshop, noted(workshop, body, [], "p_a p_b", folded, val_1=RANDOM, val_2=RANDOM)) == expected


def test_a_dropped_bias_of_zeros_is_restored(workshop):
    body = "t = Gemm<transB=1>(x, w); u = Gemm<transB=1>(x, w); s = Add(t, u); y = Gemm<transB=1>(s, v)"
    calls = ["linear %x, %p_w, %p_b", "linear %x, %p_w, %p_b", "add %t, %u", "linear %s, %p_v"]
    assert learned(workshop, noted(workshop, body, calls, "p_w p_b p_v", w=(4, 6), v=(2, 4))) == {"w", "b", "v"}


def test_merged_parameters_are_told_apart(workshop):
    body = "t = LayerNormalization(x, g, b); y = LayerNormalization(t, g, b)"
    calls = ["layer_norm %x, [6], %p_g, %p_b", "layer_norm %t, [6], %p_h, %p_c"]
    assert learned(workshop, noted(workshop, body, calls, "p_g p_b p_h p_c", g=ONES, b=ZEROS)) == set("gbhc")


def test_merged_folded_parameters_are_told_apart(workshop):
    body, calls = "t = MatMul(x, val_1); y = MatMul(t, val_1)", ["linear %x, %p_a", "linear %t, %p_b"]
    proto = noted(workshop, body, calls, "p_a p_b", {"val_1": "a"}, val_1=RANDOM)
    assert learned(workshop, proto) == {"val_1", "val_1:b"}


@pytest.mark.parametrize(
    ("step", "call", "is_constant"),
    [
        ("LayerNormalization(x, g)", "layer_norm %x, [6], None, None", True),
        ("Div(x, g)", "div %x, %b_std", True),
        ("Mul(x, g)", "mul %x, %clone", False),
    ],
)
def test_a_constant_that_was_merged_with_a_parameter_stays_constant(workshop, step, call, is_constant):
    body = f"y = {step}; other = LayerNormalization(x, g)"
    proto = noted(workshop, body, [call, "layer_norm %x, [6], %p_g, None"], "p_g b_std", g=ONES)
    assert learned(workshop, proto) == (set() if is_constant else {"g"})


def test_a_layer_that_was_fused_with_a_norm_keeps_its_weights(workshop):
    body, calls = "y = Gemm(x, w, b); other = Gemm(x, w, b)", ["batch_norm %t, %b_m, %b_v", "linear %x, %p_w, %p_b"]
    assert learned(workshop, noted(workshop, body, calls, "p_w p_b b_m b_v", w=(6, 2), b=(2,))) == {"w", "b"}


@pytest.mark.parametrize(("attribute", "is_learned"), [("p_gate", True), ("p_x_std", False), ("b_gate", False)])
def test_a_parameter_that_meets_the_raw_input_is_learned_unless_it_is_a_statistic(workshop, attribute, is_learned):
    name = attribute[2:]
    proto = noted(workshop, f"y = Mul(x, {name})", [], attribute, **{name: (6,)})
    assert (name in learned(workshop, proto)) == is_learned


def test_a_restored_bias_has_a_size_limit(workshop):
    proto = noted(workshop, "y = Gemm(x, w)", ["linear %x, %p_w, %p_b"], "p_w p_b", w=(6, 2))
    proto.graph.initializer[0].dims[1] = 2**40
    with pytest.raises(InputError, match="limited"):
        read_model(workshop.save(proto))
