"""Real exports, made by tools/export_test_models.py."""

import re

import pytest
from oracle import DATA

from analytic_check.network.graph import walk, weights_of
from analytic_check.readers.onnx_model import read_model

EXPORTS = DATA / "exports"
# The numbers of trainable parameters, as the frameworks count them. A projection's matrix has 4 more.
LEARNED = {
    **dict.fromkeys(["completed", "kinked", "rsqrt", "shuffled", "smooth", "softmax_by_hand"], 44),
    "normalised": 55,
    "projection": 48,
    "stream": 25,
}
COUNTS = {f"{exporter}_{name}": count for exporter in ("dynamo", "script") for name, count in LEARNED.items()} | {
    "keras_kinked": 20,
    "keras_normalised": 41,
    "sklearn_binary": 21,
    "sklearn_double": 26,
    "sklearn_unit": 21,
}


@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_the_function_and_the_learned_weights(workshop, name, count):
    model = workshop.check_file(EXPORTS / f"{name}.onnx")
    assert sum(node.size for node in weights_of(model.output).values()) == count


@pytest.mark.parametrize("name", ["keras_kinked", "script_kinked"])
def test_continuous_activations_have_no_jump(name):
    assert "where" not in {node.op for node in walk(read_model(EXPORTS / f"{name}.onnx").output)}


@pytest.mark.parametrize(("name", "fixed"), [("script", "a"), ("dynamo", "a"), ("dynamo", "permute")])
def test_a_folded_transpose_is_fixed_with_its_matrix(name, fixed):
    model = read_model(EXPORTS / f"{name}_projection.onnx", fixed=[fixed])
    assert set(model.learned) == {"body.0.weight", "body.0.bias", "body.2.weight", "body.2.bias"}


def test_the_files_hold_no_path():
    assert {path.stem for path in EXPORTS.glob("*.onnx")} >= set(COUNTS)
    assert not [name for name in COUNTS if re.search(rb"\.py\b|site-packages", (EXPORTS / f"{name}.onnx").read_bytes())]
