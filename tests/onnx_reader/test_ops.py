"""Each op against onnxruntime, or against onnx's reference evaluator where onnxruntime lacks it."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from analytic_check.readers.onnx_model.call import OPS

CUBE = "float[1,2,3,4] x"
INF = float("inf")


def floats(*values):
    return np.array(values, np.float32)


def case(body, **options):
    return pytest.param(body, options, id=f"{body[:70]} {options.get('opset', '')}")


UNARY = """Identity Neg Abs Relu Sigmoid Tanh Exp Log Sqrt Reciprocal Sin Cos Tan Sinh Cosh Asin Acos Atan Asinh Acosh
Atanh Erf Softplus Softsign Mish Elu Selu Celu LeakyRelu ThresholdedRelu HardSigmoid HardSwish Shrink Sign Dropout Clip
Elu<alpha=0.3> Selu<alpha=2.0,gamma=0.7> Celu<alpha=0.6> LeakyRelu<alpha=-1.5> ThresholdedRelu<alpha=0.0>
HardSigmoid<alpha=0.7,beta=0.1> Shrink<bias=0.5> Shrink<bias=1.0,lambd=0.2>
LpNormalization LpNormalization<p=1>"""
REDUCTIONS = ["Sum", "Mean", "SumSquare", "L1", "L2", "LogSum", "LogSumExp", "Prod", "Max", "Min"]

ELEMENTWISE = [
    *(case(f"y = {op}(x)") for op in UNARY.split()),
    case("y = Gelu(x)", opset=20),
    case('y = Gelu<approximate="tanh">(x)', opset=20),
    case("y = Swish<alpha=1.7>(x)", opset=24),
    case("y = PRelu(x, s)", inputs=CUBE, s=(3, 1)),
    *(case(f"y = {op}(x, w)", inputs="float[1,3,1] x", w=(2, 1, 4)) for op in ("Add", "Sub", "Mul", "Div")),
    *(case(f"n = Neg(x); y = {op}(w, x, n, c)", w=(6,), c=0.2) for op in ("Sum", "Mean", "Max", "Min")),
    case("y = Clip(x, a, b)", a=-0.5, b=1.0),
    case("y = Clip(x, a, b)", a=1.0, b=-0.5),
    case('y = Clip(x, "", b)', b=0.1),
    case("y = Clip(x, a, b)", a=-3e38, b=0.5),
    case("y = Clip(x, a, b)", a=0.0, b=INF),
    case("y = Max(x, a)", a=floats(-INF, 0, 1, -INF, -1, 0)),
    case("y = Clip<min=-0.2>(x)", opset=9),
    case("y = Clip<min=-3.4028235e38, max=0.3>(x)", opset=10),
    case("y = Pow(x, p)", p=3.0),
    case("y = Pow(x, p)", p=floats(2, 0.5, -1, 2, 0, 1.5)),
    case("y = Pow(x, p)", p=[[2], [3]]),
    case("y = Pow(b, x)", b=2.0),
    case("a = Floor(c); b = Ceil(c); d = Round(c); y = Sum(x, a, b, d)", c=floats(-2.5, -0.5, 0.5, 1.5, 2.2, 3)),
]
LOGIC = [
    *(
        case(f"r = Relu(x); c = {op}(r, zero); y = Where(c, w, x)", zero=0.0, w=(6,))
        for op in ("Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Equal")
    ),
    *(
        case(f"a = Greater(x, w); b = LessOrEqual(x, v); n = Not(b); c = {op}(a, n); y = Cast<to=1>(c)", w=(6,), v=0.1)
        for op in ("And", "Or", "Xor", "Equal")
    ),
    case("c = Greater(x, z); d = Less(x, z); e = Concat<axis=1>(c, d); y = Cast<to=1>(e)", z=0.1),
    case("c = Greater(x, z); d = ReduceMax(c); y = Where(d, x, z)", z=1.0, opset=20),
    case("r = Relu(x); c = Cast<to=9>(r); y = Where(c, x, w)", w=(6,)),
    case("l = Log(x); y = Where(c, l, x)", c=np.array([True, False] * 3)),
    case("a = IsNaN(x); b = IsInf(x); c = Or(a, b); y = Where(c, z, x)", z=0.0),
]
LINEAR = [
    case("y = Gemm(x, w)", w=(6, 2)),
    case("y = Gemm<alpha=0.3, beta=-2.0, transB=1>(x, w, b)", w=(2, 6), b=(1, 2)),
    case("y = Gemm<transA=1>(x, w, b)", w=(1, 2), b=(6, 1)),
    case("y = Gemm<transA=1, transB=1>(w, x, b)", w=(6, 2), b=()),
    *(case("y = MatMul(x, w)", inputs=CUBE, w=shape) for shape in [(4,), (4, 2), (2, 4, 1), (3, 1, 4, 2)]),
    *(case("y = MatMul(w, x)", inputs=CUBE, w=shape) for shape in [(3,), (2, 3), (2, 2, 3)]),
    case("y = MatMul(x, w)", inputs="float[3] x", w=(3, 2)),
    case("y = MatMul(x, x)", inputs="float[3] x"),
    *(
        case(f'y = Einsum<equation="{equation}">(x, w)', inputs=CUBE, w=shape)
        for equation, shape in {
            "abcd,ed->abce": (2, 4),
            "...d, d": (4,),
            "abcd,bd->ca": (2, 4),
            "a...d,...e->e...a": (2, 3, 2),
            "zbcd,ed": (2, 4),
            "abcd,cc->bd": (3, 3),
            "abcd,e->": (2,),
        }.items()
    ),
    case('y = Einsum<equation="bi,oij,bj->bo">(x, w, x)', w=(2, 6, 6)),
    case('y = Einsum<equation="bii->b">(x)', inputs="float[1,3,3] x"),
]
REDUCING = [
    *(case(f"y = Reduce{op}(x, axes)", inputs=CUBE, axes=[-1, 1]) for op in REDUCTIONS),
    *(case(f"y = Reduce{op}<axes=[2], keepdims=0>(x)", inputs=CUBE, opset=11) for op in REDUCTIONS),
    case("s = ReduceSum(x); y = Div(x, s)", opset=13),
    case("y = ReduceMean<noop_with_empty_axes=1>(x)"),
    *(case(f"y = {op}(x)", inputs=CUBE, opset=opset) for op in ("Softmax", "LogSoftmax") for opset in (11, 13)),
    *(case("y = Softmax<axis=-2>(x)", inputs=CUBE, opset=opset) for opset in (12, 13)),
    *(
        case(f"y = CumSum<exclusive={exclusive}, reverse={reverse}>(x, axis)", inputs=CUBE, axis=-2)
        for exclusive in (0, 1)
        for reverse in (0, 1)
    ),
]
NORMALISING = [
    case("y = LayerNormalization(x, g)", g=(6,)),
    case("y = LayerNormalization<axis=2, epsilon=0.1>(x, g, b)", inputs=CUBE, g=(3, 4), b=(3, 4)),
    case("n, m, s = LayerNormalization(x, g); y = Concat<axis=1>(n, m, s)", g=(6,)),
    case("y = RMSNormalization(x, g)", g=(6,), opset=23),
    *(
        case("y = BatchNormalization(x, g, b, m, v)", inputs=CUBE, g=(2,), b=(2,), m=(2,), v=floats(1e-4, 2), opset=n)
        for n in (7, 9, 15)
    ),
    case("y = InstanceNormalization(x, g, b)", inputs=CUBE, g=(2,), b=(2,)),
    case("y = GlobalAveragePool(x)", inputs=CUBE),
    case("y = GlobalMaxPool(x)", inputs=CUBE),
    case("y = GroupNormalization<num_groups=2>(x, g, b)", inputs="float[1,6,2] x", g=(6,), b=(6,), opset=21),
]
MOVING = [
    case("r = Reshape(x, s); y = Softmax(r)", inputs=CUBE, s=[0, -1, 0]),
    *(case(f"r = Flatten{axis}(x); y = Softmax(r)", inputs=CUBE) for axis in ("", "<axis=-1>", "<axis=4>")),
    case("r = Squeeze(x); y = Softmax<axis=0>(r)", inputs=CUBE),
    case("r = Unsqueeze(x, a); s = Squeeze(r, b); y = Add(s, x)", a=[-1, 0], b=[1]),
    case("r = Unsqueeze<axes=[2]>(x); s = Squeeze<axes=[0]>(r); y = Add(s, x)", opset=11),
    case("y = Transpose(x)", inputs=CUBE),
    case("y = Transpose<perm=[0,3,1,2]>(x)", inputs=CUBE),
    case("y = Expand(x, s)", s=[2, 2, 1]),
    case("y = Tile(x, s)", s=[2, 2]),
    case("t = Tanh(x); y = Concat<axis=-2>(x, w, t, x)", inputs=CUBE, w=(1, 2, 1, 4)),
    case("a, b = Split<axis=1>(x); y = Sub(a, b)", opset=13),
    case("a, b = Split<axis=-1, split=[1,5]>(x); y = Sub(a, b)", opset=11),
    case("a, b = Split<axis=1>(x, s); y = Sub(a, b)", s=[5, 1]),
    case("a, b, y = Split<num_outputs=3>(x)", inputs="float[7] x"),
    case("y = Slice<starts=[1], ends=[99], axes=[1]>(x)", opset=9),
    case("y = Slice(x, s, e)", inputs=CUBE, s=[0, 1, -2], e=[1, 2**63 - 1, -1]),
    *(
        case("y = Slice(x, s, e, a, d)", s=[start], e=[end], a=[-1], d=[step])
        for start, end, step in [(-1, -(2**63), -1), (99, 0, -2), (-99, -99, -1), (-99, 5, 3)]
    ),
    case("n = Slice(x, s, s, s); y = Concat<axis=1>(n, x)", s=[1]),
    case("y = Pad(x, p)", p=[0, 2, 1, -1]),
    case("y = Pad(x, p, v, a)", p=[1, 2], v=0.7, a=[-1]),
    case("y = Pad<pads=[0,1,0,1], value=2.0>(x)", opset=10),
    *(case(f'y = Pad<mode="{mode}">(x, p)', p=[0, 2, 0, 3], opset=19) for mode in ("reflect", "edge", "wrap")),
    case("y = Trilu(x)", inputs=CUBE),
    case("y = Trilu<upper=0>(x, k)", inputs=CUBE, k=-1),
    case("y = Gather<axis=-1>(x, i)", inputs=CUBE, i=[[0, -1], [2, 2]]),
    case("y = Gather(x, i)", inputs="float[4] x", i=-2),
    case("y = GatherElements<axis=2>(x, i)", inputs=CUBE, i=[[[[0, -1], [2, 1]]]]),
    case("y = GatherND(x, i)", inputs=CUBE, i=[[0, 1, -1], [0, 0, 1]]),
    case("y = GatherND<batch_dims=2>(x, i)", inputs=CUBE, i=[[[2], [0]]]),
    case("y = Compress<axis=1>(x, c)", c=np.array([False, True, True])),
    case("y = ScatterND(x, i, u)", inputs=CUBE, i=[[0, 1, -1], [0, 0, 1]], u=(2, 4)),
    case("y = Scatter<axis=1>(x, i, u)", i=[[4, 0]], u=(1, 2), opset=9),
    *(
        case(f'y = ScatterElements<axis=1, reduction="{how}">(w, i, x)', w=(1, 3), i=[[0, 2, 2, -1, 0, 2]])
        for how in ("add", "mul", "max", "min")
    ),
    case("s = SplitToSequence<axis=1, keepdims=0>(x); y = ConcatFromSequence<axis=0, new_axis=1>(s)"),
    case("s = SplitToSequence<axis=1>(x, n); y = SequenceAt(s, i)", n=4, i=-1),
    case(
        "s = SplitToSequence<axis=1>(x, n); t = SequenceErase(s, i); y = ConcatFromSequence<axis=1>(t)",
        n=[1, 2, 3],
        i=1,
    ),
    case("s = SequenceConstruct(x, x); t = SequenceInsert(s, w, i); y = ConcatFromSequence<axis=0>(t)", w=(1, 6), i=-1),
    case("s = SequenceEmpty(); t = SequenceInsert(s, x); n = SequenceLength(t); y = Gather<axis=1>(x, n)"),
]
CONSTANT = [
    case("s = Shape<start=-1>(x); h = Div(s, two); m = Mod(s, h); y = Slice(x, m, h, one)", two=[2], one=[1]),
    case("i = Div(a, b); y = Gather<axis=1>(x, i)", a=[-7, 7], b=[2, -2]),
    case("n = Size(x); f = Cast<to=1>(n); r = Sqrt(f); y = Div(x, r)"),
    case("s = Shape(x); c = ConstantOfShape(s); d = ConstantOfShape<value=float[1]{0.3}>(s); y = Sum(x, c, d)"),
    case("s = Shape(x); c = Equal(s, one); t = Where(c, two, s); y = Expand(x, t)", one=1, two=2),
    case("i = Range(a, b, d); y = Gather<axis=1>(x, i)", a=5, b=0, d=-2),
    case("r = Range(a, b, d); y = Mul(x, r)", a=1.0, b=3.9, d=0.5),
    case("e = EyeLike<k=1>(w); y = MatMul(x, e)", w=(6, 3)),
    case("i = NonZero(m); y = Gather<axis=1>(x, i)", m=[0, 1, 1]),
    case("i = Cast<to=7>(f); y = Gather<axis=1>(x, i)", f=floats(-1.9, 2.9)),
    case("c = CastLike(n, x); y = Mul(x, c)", n=3),
    case("a = Constant<value_float=0.1>(); b = Constant<value_ints=[3,2]>(); r = Reshape(x, b); y = Mul(r, a)"),
    case(
        "c = Greater(a, b); y = If(c) <then_branch = t () => (float[] p) { p = Tanh(x) }, "
        "else_branch = e () => (float[] p) { p = Floor(x) }>",
        a=2,
        b=1,
    ),
    case(
        "t = Tanh(x); y = If(c) <then_branch = t () => (float[] p) { p = Floor(x) }, "
        "else_branch = e () => (float[] p) { k = Constant<value_float=2.0>(); p = Mul(t, k) }>",
        c=False,
    ),
]
SKLEARN = [
    case("y = ai.onnx.ml.Scaler<offset=[1.0, 2.0], scale=[0.1, 3.0]>(x)", inputs="float[1,2] x"),
    *(case(f'y = ai.onnx.ml.Normalizer<norm="{norm}">(x)') for norm in ("L1", "L2")),
    case("y = ai.onnx.ml.Binarizer<threshold=0.2>(x)"),
    case("y = ai.onnx.ml.ArrayFeatureExtractor(x, i)", i=[4, 1]),
    case("t = Tanh(x); y = ai.onnx.ml.FeatureVectorizer<inputdimensions=[6, 6]>(t, x)"),
    case(
        "y = ai.onnx.ml.LinearRegressor<coefficients=[1.0, 2.0, 3.0, 4.0], intercepts=[0.5, 0.1], targets=2>(x)",
        inputs="float[1,2] x",
    ),
]
IMAGE = "float[1,4,5,4] x"
WINDOWS = [
    case("y = Conv(x, w, b)", inputs="float[1,2,5] x", w=(3, 2, 2), b=(3,)),
    case("y = Conv<strides=[2,1], pads=[1,0,2,1], dilations=[1,2]>(x, w)", inputs=IMAGE, w=(2, 4, 3, 2)),
    case("y = Conv<group=2>(x, w, b)", inputs="float[2,4,3,3] x", w=(6, 2, 2, 2), b=(6,)),
    case('y = Conv<group=4, auto_pad="SAME_LOWER", strides=[2,3]>(x, w)', inputs=IMAGE, w=(4, 1, 2, 3)),
    case('y = Conv<auto_pad="SAME_UPPER">(x, w)', inputs="float[1,1,2,3,2] x", w=(2, 1, 2, 2, 2)),
    case("y = ConvTranspose<strides=[3], pads=[1,2], output_padding=[1]>(x, w)", inputs="float[2,2,3] x", w=(2, 3, 2)),
    case("y = ConvTranspose<group=2, dilations=[2,1]>(x, w, b)", inputs="float[1,4,2,2] x", w=(4, 3, 2, 2), b=(6,)),
    case('y = ConvTranspose<auto_pad="SAME_UPPER", strides=[2]>(x, w)', inputs="float[1,1,3] x", w=(1, 2, 3)),
    case("y = ConvTranspose<output_shape=[6], strides=[2]>(x, w)", inputs="float[1,1,3] x", w=(1, 2, 3)),
    *(
        case(f"y = {op}kernel_shape=[3,2], {attributes}>(x)", inputs="float[2,2,5,4] x", opset=22)
        for op in ("MaxPool<", "AveragePool<", "AveragePool<count_include_pad=1, ", "LpPool<p=3, ")
        for attributes in ("strides=[2,2], pads=[1,1,0,1], ceil_mode=1", "dilations=[1,2]", 'auto_pad="SAME_LOWER"')
    ),
    case("r = Relu(x); y = MaxPool<kernel_shape=[2], pads=[1,1]>(r)", inputs="float[1,2,5] x"),
    case("y = GlobalLpPool(x)", inputs=CUBE),
]


def recurrent(op, gates, attributes="", more="", ways=1, **tensors):
    """Its outputs end to end, for three steps of two inputs and a state of two."""
    names = ["a", "b", "c"][: 2 + (op == "LSTM")]
    body = f"t = Transpose<perm=[1,0,2]>(x); {','.join(names)} = {op}<hidden_size=2{attributes}>(t, w, r{more}); "
    body += "".join(f"f{name} = Flatten<axis=0>({name}); " for name in names)
    body += f"y = Concat<axis=1>({','.join('f' + name for name in names)})"
    return case(body, inputs="float[1,3,2] x", w=(ways, 2 * gates, 2), r=(ways, 2 * gates, 2), **tensors)


BOTH = ', direction="bidirectional"'
RECURRENT = [
    recurrent("RNN", 1),
    recurrent("RNN", 1, BOTH + ', activations=["Relu", "Softsign"]', ', u, "", h', 2, u=(2, 4), h=(2, 1, 2)),
    recurrent("GRU", 3, ', direction="reverse"', ", u, n", u=(1, 12), n=np.array([3], np.int32)),
    recurrent("GRU", 3, BOTH + ", linear_before_reset=1", ', u, "", h', 2, u=(2, 12), h=(2, 1, 2)),
    recurrent("GRU", 3, ', activations=["HardSigmoid", "Elu"], activation_alpha=[0.2, 0.7], activation_beta=[0.5]'),
    recurrent("LSTM", 4),
    recurrent("LSTM", 4, BOTH, ', u, "", h, m, p', 2, u=(2, 16), h=(2, 1, 2), m=(2, 1, 2), p=(2, 6)),
]
SCORES, CAUSAL = "float[1,3,3] x", np.tri(3, dtype=bool)
MASKS = [
    case("s = Add(x, m); y = Softmax(s)", inputs=SCORES, m=floats([0, -INF, -INF], [0.5, 0, -INF], [1, 2, 3])),
    case("s = Where(c, x, m); t = Div(s, k); y = Softmax<axis=1>(t)", inputs=SCORES, c=CAUSAL, m=-INF, k=2.0),
    case("m = Where(c, z, n); s = Add(m, x); y = Softmax(s)", inputs=SCORES, c=CAUSAL, n=-INF, z=0.0),
    case(
        "e = Expand(n, d); m = Trilu(e, k); s = Add(x, m); t = Transpose<perm=[0,2,1]>(s); p = Softmax(t); "
        "c = IsNaN(p); y = Where(c, z, p)",
        inputs=SCORES,
        n=-INF,
        d=[3, 3],
        k=1,
        z=0.0,
    ),
    case("y = Attention<is_causal=1>(x, x, x)", inputs=CUBE, opset=23),
    case("y = Attention(x, k, v, m)", inputs=CUBE, k=(1, 1, 3, 4), v=(1, 1, 3, 2), m=CAUSAL, opset=23),
    case(
        "y = Attention<q_num_heads=2, kv_num_heads=2, scale=0.3>(x, x, x, m)",
        inputs="float[1,3,4] x",
        m=(3, 3),
        opset=23,
    ),
]
CLASSIFIERS = [
    case(
        f'l, y = ai.onnx.ml.LinearClassifier<{numbers}, post_transform="{transform}">(x)',
        inputs="float[1,2] x",
    )
    for transform in ("NONE", "SOFTMAX", "LOGISTIC")
    for numbers in (
        "classlabels_ints=[0,1], coefficients=[-1.0, 2.0, 1.0, -2.0], intercepts=[0.5, -0.5]",
        "classlabels_ints=[0,1,2], coefficients=[1.0, 2.0, 3.0, -4.0, 0.5, 0.1], intercepts=[0.5, 0.1, -1.0]",
    )
]
NEWEST = [
    case("y = CumProd<exclusive=1>(x, axis)", axis=1, opset=26),
    case("y = SwiGLU<alpha=0.5>(x, w)", w=(1, 6), opset=28),
    case("y = GeGLU(x, w)", w=(1, 6), opset=29),
    case("y = Expm1(x)", opset=29),
    case("y = Log1p(x)", opset=29),
    case("y = Gemm<transA=1>(x, w, b)", inputs=CUBE, w=(3, 2), b=(2,), opset=29),
]
CASES = ELEMENTWISE + LOGIC + LINEAR + REDUCING + NORMALISING + MOVING + CONSTANT + SKLEARN
CASES += WINDOWS + RECURRENT + MASKS + CLASSIFIERS


@pytest.mark.parametrize(("body", "options"), CASES)
def test_against_onnxruntime(workshop, body, options):
    workshop.check(body, **options)


@pytest.mark.parametrize(("body", "options"), NEWEST)
def test_against_the_reference_evaluator(workshop, body, options):
    if options["opset"] > onnx.defs.onnx_opset_version():
        pytest.skip("the installed onnx does not know this opset")
    workshop.check_file(workshop.save(workshop.model(body, **options)), reference=True)


def test_every_op_has_a_case():
    words = set(re.findall(r"[\w.]+", " ".join(param.values[0] for param in CASES + NEWEST)))
    assert set(OPS) - words == {"ai.onnx.ml.ZipMap", "ai.onnx.ml.Imputer"}  # these are in the real exports


def test_the_reference_page_lists_the_ops():
    page = (Path(__file__).parents[2] / "docs/onnx.md").read_text()
    listed = set(re.findall(r"`(\w+)`", page[page.index("## Ops") : page.index("### Meaning")]))
    assert listed == {name.rpartition(".")[2] for name in OPS} | {"Constant", "If"}
