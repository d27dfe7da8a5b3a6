"""The sample exports against their manifest."""

import json

import mpmath as mp
import pytest
from oracle import DATA, evaluate

from analytic_check.network.graph import walk, weights_of
from analytic_check.readers.onnx_model import read_model

MODELS = DATA / "models"
CASES = json.loads((MODELS / "manifest.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["model"])
def test_the_probe_matches_to_28_digits(case):
    model = read_model(MODELS / case["model"], [case["output"]] if case["output"] else [], case["fixed"])
    assert model.inputs == len(case["box"])
    with mp.workdps(40):
        for found, truth in zip(evaluate(model.output, case["probe"]["x"], 40), case["probe"]["y"], strict=True):
            assert abs(found / mp.mpf(truth) - 1) < 1e-28


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("iris_nohead", 795),
        ("iris_softmax", 795),
        ("acnet_gelu", 243),
        ("meansub3_softplus_bn", 75),
        ("meansub4_mish_layernorm", 112),
        ("keras_gelu_softmax", 179),
        ("siren_cos_sin", 337),
        ("skl_pipeline_regressor", 75),
        ("skl_classifier_zipmap", 67),
        ("fnormalize_origin", 50),
        ("unit_sqrt_gelutanh", 75),
    ],
)
def test_the_number_of_learned_weights(name, count):
    model = read_model(MODELS / f"{name}.onnx")
    assert sum(node.size for node in weights_of(model.output).values()) == count


def test_a_dense_layer_is_one_product_and_one_sum():
    operations = [node.op for node in walk(read_model(MODELS / "narrow_f64.onnx").output)]
    assert [op for op in operations if op not in ("const", "weight")] == [
        *("input", "matmul", "add", "apply"),
        *("matmul", "add", "apply"),
        *("matmul", "add"),
    ]


def test_labels_name_nodes_and_stored_constants():
    model = read_model(MODELS / "relu_exp_logsoftmax.onnx")
    assert model.labels[model.output] == "Exp (node '/Exp')"
    assert model.labels[model.output.args[0]] == "LogSoftmax (node '/LogSoftmax')"
    model = read_model(MODELS / "meansub3_softplus_bn.onnx")
    assert model.labels[model.output.args[1]] == "val_11"


def test_fixed_names_leave_the_graph_alone():
    plain = read_model(MODELS / "iris_nohead.onnx")
    model = read_model(MODELS / "iris_nohead.onnx", fixed=["body.5.bias", "body.0.mu"])
    assert model.output == plain.output
    assert set(plain.learned) - set(model.learned) == model.fixed == {"body.5.bias"}
