"""Inputs, outputs, batches, functions, and the exactness and shape of the graph."""

import shutil
from fractions import Fraction

import mpmath as mp
import numpy as np
import onnx
import pytest
from oracle import DATA, evaluate, exact

from analytic_check.errors import InputError
from analytic_check.network.graph import walk, weights_of
from analytic_check.readers.onnx_model import read_model

DENSE = "a = Gemm<transB=1>(x, w, b); t = Tanh(a); m = MatMul(t, v); z = Add(m, c); "
MASKS = "c = Greater(x, one); d = Not(c); m = Cast<to=1>(c); k = Cast<to=1>(d); "
WEIGHTS = {"w": (4, 3), "b": (4,), "v": (4, 3), "c": (3,)}


def values(model, *x):
    return [exact(value) for value in evaluate(model.output, x)]


def test_several_inputs_lie_end_to_end(workshop):
    body = "u = Unsqueeze(t, one); y = Concat<axis=1>(u, x)"
    for batch in ("N", 1, 3):
        model = workshop.check(body, f"float[{batch},2] x, float[{batch}] t", one=[1])
        assert values(model, 1, 2, 3) == [3, 1, 2]


def test_an_initializer_that_is_listed_as_an_input_is_a_weight(workshop):
    model = workshop.read("y = MatMul(x, w)", "float[1,2] x, float[2,2] w", w=(2, 2))
    assert (model.inputs, model.learned) == (2, ["w"])


def test_only_the_chosen_output_is_read(workshop):
    outputs = "float[1,6] a, float[1,6] b, int64[1,1] label"
    path = workshop.save(workshop.model("a = Neg(x); b = Floor(x); label = ArgMax(x)", outputs=outputs))
    assert values(read_model(path, ["a"]), *range(6)) == [0, -1, -2, -3, -4, -5]
    for output, message in [
        (None, "one or more of 'a', 'b' with output="),
        ("label", "not a tensor of floats"),
        ("c", "exist"),
    ]:
        with pytest.raises(InputError, match=message):
            read_model(path, [output] if output else [])


@pytest.mark.parametrize(
    "head",
    [
        "y = Softmax(z)",
        "y = LayerNormalization(z, c, c)",
        "s = ReduceSum(x, last); y = Concat<axis=1>(z, s)",
        "y = Reshape(z, last)",
    ],
)
@pytest.mark.parametrize("batch", [3, 4])
def test_a_fixed_batch_gives_the_graph_of_one_sample(workshop, head, batch):
    one = workshop.read(DENSE + head, "float[1,3] x", last=[-1], **WEIGHTS)
    assert workshop.check(DENSE + head, f"float[{batch},3] x", last=[-1], **WEIGHTS).output == one.output


@pytest.mark.parametrize(
    "head",
    [
        'y = Einsum<equation="bi,bj->bij">(z, t)',
        'y = Einsum<equation="bi,bi->b">(z, x)',
        "y = ReduceMax(z, last)",
        "y = CumSum(z, last)",
        "s = Shape(z); k = ConstantOfShape<value=float[1]{2}>(s); y = Concat<axis=1>(k, z, k)",
        "s = Shape(z); k = Expand(c, s); e = Exp(k); g = Greater(z, k); y = Where(g, e, x)",
        "y = Gather<axis=1>(z, last)",
    ],
)
def test_a_fixed_batch_with_other_heads(workshop, head):
    workshop.check(DENSE + head, "float[3,3] x", last=[-1], **WEIGHTS)


def test_the_batch_may_be_the_last_axis_of_the_output(workshop):
    one = workshop.read(DENSE + "y = Identity(z)", "float[1,3] x", **WEIGHTS)
    assert workshop.read(DENSE + "y = Transpose(z)", "float[3,3] x", **WEIGHTS).output == one.output


@pytest.mark.parametrize(
    "head",
    [
        "y = Softmax<axis=0>(z)",
        "m0 = ReduceMean(z, first); y = Sub(z, m0)",
        "r = Gather(z, first); y = Add(z, r)",
        "y = Gather(z, order)",
        "y = MatMul(z, x)",
        "r = Transpose(z); y = Add(z, r)",
        "y = Add(z, square)",
        "y = Mul(z, val_0)",
        "y = CumSum(z, first)",
        "y = ReduceSum(z)",
    ],
)
def test_rows_that_mix_or_differ_are_refused(workshop, head):
    tensors = {"first": [0], "order": [0, 2, 1], "square": (3, 3), "val_0": (3, 1), **WEIGHTS}
    with pytest.raises(InputError, match="batch of 3 samples"):
        workshop.read(DENSE + head, "float[3,3] x", **tensors)


def test_a_constant_that_differs_between_rows_is_refused(workshop):
    with pytest.raises(InputError, match="batch of 2 samples.* near Sub"):
        workshop.read("y = Sub(x, mean)", "float[2,2] x", mean=(2, 1))


@pytest.mark.parametrize(("shape", "axis"), [("N", 0), ("1,T,2", 1), ("N,T,2", 1), ("3,T,2", 1)])
def test_values_may_not_mix_along_any_dynamic_axis(workshop, shape, axis):
    workshop.check("y = Tanh(x)", f"float[{shape}] x")
    with pytest.raises(InputError, match=f"axis {axis} of the input has no fixed size"):
        workshop.read(f"y = Softmax<axis={axis}>(x)", f"float[{shape}] x")


@pytest.mark.parametrize("rounding", ["k = Cast<to=7>(p)", "f = Floor(p); k = Cast<to=7>(f)"])
def test_an_index_that_depends_on_float_rounding_is_refused(workshop, rounding):
    body = f"n = Shape<start=1>(x); c = Cast<to=1>(n); p = Mul(c, share); {rounding}; y = Gather<axis=1>(x, k)"
    for share in (0.5, 0.75, 0.33):
        workshop.check(body, "float[1,10] x", share=share)
    with pytest.raises(InputError, match="depends on the rounding"):
        workshop.read(body, "float[1,10] x", share=0.7)


def test_local_functions_with_attributes_and_defaults(workshop):
    functions = """
        <domain: "local", opset_import: ["" : 18]>
        Unit <slope: float = 0.5> (t, w) => (y) { x = MatMul(t, w) y = LeakyRelu<alpha: float = @slope>(x) }
        <domain: "local", opset_import: ["" : 18, "local" : 1]>
        Pair <slope> (x, w) => (y) { t = local.Unit<slope: float = @slope>(x, w) y = local.Unit(t, w) }
    """
    model = workshop.check("t = local.Pair<slope=0.1>(x, w); y = local.Unit(t, w)", functions=functions, w=(6, 6))
    assert model.learned == ["w"]


@pytest.mark.parametrize(("kind", "layout"), [("float16", np.float16), ("float", np.float32), ("double", np.float64)])
@pytest.mark.parametrize("raw", [False, True])
def test_stored_numbers_are_exact(workshop, kind, layout, raw):
    numbers = np.array([-0.1, np.finfo(layout).smallest_subnormal], layout)
    proto = workshop.model("y = Mul(x, w)", f"{kind}[2] x")
    element_type = onnx.helper.np_dtype_to_tensor_dtype(numbers.dtype)
    proto.graph.initializer.append(
        onnx.helper.make_tensor("w", element_type, [2], numbers.tobytes() if raw else numbers, raw)
    )
    assert values(read_model(workshop.save(proto)), 1, 1) == [Fraction(float(number)) for number in numbers]


def test_attributes_are_float32(workshop):
    assert values(workshop.read("y = LeakyRelu(x)", "double[1] x"), -1) == [-Fraction(float(np.float32(0.01)))]


@pytest.mark.parametrize(
    ("to", "third"), [(1, Fraction(11184811, 2**25)), (10, Fraction(1365, 2**12)), (16, Fraction(171, 2**9))]
)
def test_a_cast_rounds_stored_numbers_and_no_computed_ones(workshop, to, third):
    for body in ("y = Mul(c, u)", "y = MatMul(c, u)"):
        for w in (np.array([1 / 3]), np.array([1 / 3, 1 / 3])):
            cast = f"c = Cast<to={to}>(w); u = Cast<to={to}>(x); "
            model = workshop.read(cast + body, f"double[{len(w)}] x", w=w)
            assert values(model, 1 + 2**-40, *[0] * (len(w) - 1))[0] == third * (1 + Fraction(1, 2**40))
    assert values(workshop.read(f"y = Cast<to={to}>(w)", w=1 / 3, inputs="double[1] x"), 0) == [third]


def test_arithmetic_on_constants_is_exact(workshop):
    model = workshop.read("t = Div(one, three); s = Sum(t, t, t); y = Mul(x, s)", "float[1] x", one=1.0, three=3.0)
    assert model.output.op == "input"


def test_a_selection_leaves_out_undefined_elements(workshop):
    model = workshop.read("l = Log(x); y = CumSum(l, axis)", "float[2] x", axis=0)
    first, second = evaluate(model.output, [1, -1])
    assert first == 0 and mp.isnan(second)


@pytest.mark.parametrize(
    ("body", "jumps"),
    [
        ("c = Greater(x, zero); n = Mul(x, half); y = Where(c, x, n)", False),
        ("c = Less(x, zero); n = Mul(w, x); y = Where(c, n, x)", False),
        ("c = GreaterOrEqual(x, zero); e = Exp(x); n = Sub(e, one); y = Where(c, x, n)", False),
        ("c = Less(zero, x); e = Elu(x); n = Mul(half, e); y = Where(c, e, n)", False),
        ("c = Greater(x, half); n = Sub(x, half); y = Where(c, n, zero)", False),
        ("c = LessOrEqual(x, one); l = Log(x); n = Sub(x, one); y = Where(c, n, l)", False),
        ("t = Cos(x); c = Greater(x, t); y = Where(c, t, x)", False),
        ("c = Greater(x, zero); m = Cast<to=1>(c); y = Mul(x, m)", False),
        ("c = Less(x, half); m = Cast<to=1>(c); n = Sub(x, half); y = Mul(m, n)", False),
        (MASKS + "s = Mul(x, x); a = Mul(m, x); b = Mul(s, k); y = Add(b, a)", False),
        (MASKS + "a = Mul(m, x); b = Mul(k, half); y = Add(a, b)", True),
        (MASKS + "l = Log(x); a = Mul(m, l); y = Add(a, k)", True),
        (MASKS + "l = Log(x); y = Mul(m, l)", True),
        ("c = Greater(x, half); y = Where(c, x, zero)", True),
        ("c = Greater(x, zero); e = Exp(x); y = Where(c, x, e)", True),
        ("c = Greater(x, one); s = Softplus(x); y = Where(c, x, s)", True),
        ("c = Greater(x, zero); s = ReduceSum(x); y = Where(c, s, zero)", True),
        ("c = Greater(x, zero); l = Log(w); n = Mul(x, l); y = Where(c, n, zero)", True),
        ("c = Greater(x, zero); r = Sqrt(x); y = Where(c, r, zero)", True),
        ("c = Greater(x, zero); q = Div(x, x); y = Where(c, q, one)", True),
    ],
)
def test_where_becomes_relu_only_if_its_branches_meet(workshop, body, jumps):
    model = workshop.check(body, zero=0.0, half=0.5, one=1.0, w=(6,))
    assert any(node.op == "where" for node in walk(model.output)) == jumps


def test_weight_matrices_are_never_copied(workshop):
    body = 'a = Gemm<transB=1>(x, w); t = Transpose(v); b = MatMul(a, t); y = Einsum<equation="bi,oi->bo">(b, u)'
    for batch in (1, 64):
        model = workshop.read(body, f"float[{batch},1000] x", w=(1000, 1000), v=(400, 1000), u=(2, 400))
        assert {node.op for node in walk(model.output)} == {"input", "const", "weight", "matmul"}
        assert sum(node.size for node in weights_of(model.output).values()) == 1_400_800


def test_external_data_that_has_a_second_link(tmp_path):
    shutil.copy(DATA / "models/iris_softmax.onnx", tmp_path)
    shutil.copy(DATA / "models/iris_softmax.onnx.data", tmp_path / "cached")
    (tmp_path / "iris_softmax.onnx.data").hardlink_to(tmp_path / "cached")
    assert read_model(tmp_path / "iris_softmax.onnx") == read_model(DATA / "models/iris_softmax.onnx")
