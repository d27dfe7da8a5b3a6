"""The layers against the cases that the onnx package defines for every runtime."""

import importlib
import re

import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnxruntime import InferenceSession

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.readers.onnx_model import read_model
from analytic_check.search.plain import Plain

# For each module of cases, the reasons for which some of them are refused.
REFUSED = {
    **dict.fromkeys(["conv", "convtranspose", "lppool", "rnn", "gru", "lstm"], "$^"),
    "averagepool": "runtimes disagree on auto_pad with dilations",
    "maxpool": "not a tensor of floats|output 1 is not supported",
    "attention": "softcap|(input|output) [1-6] is not supported|whole row|mask does not fit|attribute .* is not",
}


def cases_of(name, monkeypatch):
    module, found = importlib.import_module(f"onnx.backend.test.case.node.{name}"), []
    monkeypatch.setattr(
        module, "expect", lambda node, inputs, outputs, name, **_: found.append((node, inputs, outputs))
    )
    for holder in [value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__]:
        for export in [key for key in vars(holder) if key.startswith("export") and "_3d_default" not in key]:
            np.random.seed(0)
            getattr(holder, export)()
    return found


def as_model(node, inputs):
    """The first input is flat, so that none of its axes is read as a batch, and the others are stored."""
    first, *others = filter(None, node.input)
    stored = [
        *map(numpy_helper.from_array, inputs[1:], others),
        numpy_helper.from_array(np.array(inputs[0].shape), "s_"),
    ]
    x = helper.make_tensor_value_info("x_", helper.np_dtype_to_tensor_dtype(inputs[0].dtype), [inputs[0].size])
    outputs = [helper.make_tensor_value_info(name, 1, None) for name in node.output if name]
    graph = helper.make_graph([helper.make_node("Reshape", ["x_", "s_"], [first]), node], "g", [x], outputs, stored)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)]), [info.name for info in outputs]


@pytest.mark.parametrize("name", REFUSED)
def test_against_the_cases_of_onnx(workshop, monkeypatch, name):
    agreed = 0
    for node, inputs, outputs in cases_of(name, monkeypatch):
        proto, names = as_model(node, inputs)
        if {"ceil_mode", "count_include_pad"} <= {attribute.name for attribute in node.attribute if attribute.i}:
            # Some of these cases count what hangs over the padding, which neither onnxruntime nor PyTorch does.
            proto.ir_version = 10
            outputs = InferenceSession(proto.SerializeToString()).run(None, {"x_": inputs[0].ravel()})
        try:
            model = read_model(workshop.save(proto), names)
        except InputError as error:
            assert re.search(REFUSED[name], str(error))
            continue
        found = run(model.output, Plain(), {build.inputs(model.inputs): inputs[0].astype(float).reshape(1, -1)})
        expected, tolerance = (
            np.hstack([np.ravel(y).astype(float) for y in outputs]),
            1e-4 if inputs[0].itemsize > 2 else 2e-2,
        )
        np.testing.assert_allclose(np.ravel(found), expected, tolerance, tolerance, err_msg=str(node))
        agreed += 1
    assert agreed >= 3
