"""Every fault is an InputError that names its cause."""

import random
import shutil

import numpy as np
import onnx
import pytest
from oracle import DATA

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model import read_model

MODELS = DATA / "models"
NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("[pool] y = Hardmax(x)", {}, r"unsupported op Hardmax \(node 'pool'\)"),
        ("y = local.Relu(x)", {}, "unsupported op local.Relu"),
        ("y = Floor(x)", {}, "Floor.*infinitely many jumps"),
        ("i = Cast<to=7>(x); y = Cast<to=1>(i)", {}, "Cast.*to an integer"),
        ("y = Relu<alpha=0.1>(x)", {}, "attribute 'alpha' is not supported"),
        ("y = ReduceSum<axes=[1]>(x)", {}, "attribute 'axes' is not supported in opset 18"),
        ("y = ReduceMean(x, a)", {"a": [1], "opset": 13}, "input 1 is not supported in opset 13"),
        ("y = Elu<alpha=1>(x)", {}, "wrong type"),
        ('y = Gelu<approximate="fast">(x)', {}, "'fast' is not supported"),
        ("y = Softmax<axis=2>(x)", {}, "axis 2 is out of range"),
        ("y = Add(x)", {}, "input 1 is missing"),
        ("y = Add(x, w)", {"w": (5,)}, r"\[1, 6\] and \[5\] do not broadcast"),
        ("y = MatMul(x, w)", {"w": (1, 2)}, "cannot be multiplied"),
        ("y = Gather<axis=1>(x, i)", {"i": 6}, "Gather.*out of bounds"),
        ('y = Einsum<equation="ab->c">(x)', {}, "malformed"),
        ("y = ScatterElements<axis=1>(x, i, w)", {"i": [[1, -5]], "w": (1, 2)}, "twice"),
        ("y = Expand(x, s)", {"s": [10**6, 10**6, 1]}, "size of a tensor is limited"),
        ("y = MatMul(x, w)", {"w": np.full((6, 1), NAN, "f")}, "'w' holds NaN"),
        ("y = Mul(x, w)", {"w": INF}, "'w' holds infinite"),
        ("y = Max(x, w)", {"w": INF}, "'w' holds infinite"),
        ("c = Cast<to=10>(w); y = Mul(x, c)", {"w": 1e9}, "holds infinite"),
        ("l = Log(x); c = IsNaN(l); y = Where(c, x, l)", {}, "may be undefined"),
        ('y = Dropout(x, "", t)', {"t": True}, "training mode"),
        ("y = BatchNormalization<training_mode=1>(x, w, w, w, w)", {"w": (6,)}, "training mode"),
        (
            "c = Greater(x, w); y = If(c) <then_branch = t () => (float[] p) { p = Neg(x) }, "
            "else_branch = e () => (float[] p) { p = Abs(x) }>",
            {"w": 0.0, "inputs": "float[1] x"},
            "constant condition",
        ),
        ("y = Relu(x)", {"opset": 6}, "opset 6"),
        ("y = Relu(x)", {"opset": 99}, "opset 99"),
        ("y = Relu(z)", {}, "'z' is used before"),
        ("y = Relu(x); y = Tanh(x)", {}, "two tensors are named 'y'"),
        ("y = Relu(x)", {"inputs": "float[N,M] x"}, "no fixed width"),
        ("y = Cast<to=1>(x)", {"inputs": "int64[1,2] x"}, "not a tensor of floats"),
        ("y = Add(x, t)", {"inputs": "float[2,1] x, float[3,1] t"}, "different batch sizes"),
        ("y = ArgMax(x)", {"outputs": "int64[1] y"}, "no output of floats"),
        (
            "y = local.Again(x)",
            {"functions": '<domain: "local", opset_import: ["local" : 1]> Again (x) => (y) { y = local.Again(x) }'},
            "nesting",
        ),
    ],
)
def test_a_faulty_graph(workshop, body, options, message):
    with pytest.raises(InputError, match=message):
        workshop.read(body, **options)


def test_too_many_weights(workshop):
    proto = workshop.model("y = MatMul(x, w)", w=(6, 1))
    proto.graph.initializer[0].dims[1] = 10**7
    with pytest.raises(InputError, match="number of weights in a model is limited"):
        read_model(workshop.save(proto))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"x,y\n1,2\n", "not an ONNX file"), (b"PK\x03\x04", "torch.save"), (None, "cannot read")],
)
def test_a_file_of_another_kind(workshop, content, message):
    if content is not None:
        workshop.path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_model(workshop.path)


def test_the_broken_keras_export_gets_advice():
    with pytest.raises(InputError, match="Erfc.*approximate=True.*Normalization.*Rescaling"):
        read_model(MODELS / "invalid/keras_default_gelu_normalization.onnx")


@pytest.mark.parametrize(("name", "hint"), [("body.5.bais", "did you mean 'body.5.bias'"), ("?", "are 'body.1.bias'")])
def test_an_unknown_tensor(name, hint):
    with pytest.raises(InputError, match=f"unknown tensor.*{hint}"):
        read_model(MODELS / "iris_nohead.onnx", fixed=[name])


def test_external_data_that_is_missing_or_cut(workshop):
    shutil.copy(MODELS / "iris_softmax.onnx", workshop.path)
    with pytest.raises(InputError, match="'iris_softmax.onnx.data' is missing"):
        read_model(workshop.path)
    (workshop.folder / "iris_softmax.onnx.data").write_bytes((MODELS / "iris_softmax.onnx.data").read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        read_model(workshop.path)


@pytest.mark.parametrize("location", ["../weights", "{outside}", "link"])
def test_external_data_outside_the_folder(tmp_path, location):
    outside, folder = tmp_path / "weights", tmp_path / "model"
    shutil.copy(MODELS / "iris_softmax.onnx.data", outside)
    folder.mkdir()
    (folder / "link").symlink_to(outside)
    proto = onnx.load(MODELS / "iris_softmax.onnx", load_external_data=False)
    for entry in (entry for tensor in proto.graph.initializer for entry in tensor.external_data):
        entry.value = location.format(outside=outside) if entry.key == "location" else entry.value
    (folder / "model.onnx").write_bytes(proto.SerializeToString())
    with pytest.raises(InputError, match="outside the model's folder"):
        read_model(folder / "model.onnx")


def test_a_file_cut_anywhere_is_refused(workshop):
    content = (MODELS / "cancel_exact.onnx").read_bytes()
    for length in range(1, len(content)):
        workshop.path.write_bytes(content[:length])
        with pytest.raises(InputError, match="cut short"):
            read_model(workshop.path)


@pytest.mark.parametrize("name", ["dynamo_shuffled", "script_completed", "sklearn_binary"])
def test_corruption_never_gives_another_exception(workshop, name):
    content, chance, refused = (DATA / f"exports/{name}.onnx").read_bytes(), random.Random(0), 0
    for _ in range(150):
        changed = bytearray(content)
        changed[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
        workshop.path.write_bytes(changed)
        try:
            read_model(workshop.path)
        except InputError:
            refused += 1
    assert refused > 40
