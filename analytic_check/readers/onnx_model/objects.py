"""Models that come straight from Python: an `onnx.ModelProto`, a scikit-learn estimator or a PyTorch module."""

import copy
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from analytic_check.errors import InputError
from analytic_check.network.problem import Model
from analytic_check.readers.onnx_model.exported import Sampler, check_values
from analytic_check.readers.onnx_model.read import read_proto
from analytic_check.readers.values import model_library


def read_object(source: Any, outputs: Sequence[str], fixed: Sequence[str], example: Any, sample: Sampler) -> Model:
    """`sample` gives a graph's values in floats."""
    if (library := model_library(source)) == "onnx":
        return read_proto(copy.deepcopy(source), Path(), outputs, fixed)
    if library == "torch":
        _need("onnxscript", "torch")
        from analytic_check.readers.onnx_model import torch_modules

        exported = torch_modules.export(source, example)
        outputs = outputs or [info.name for info in exported.proto.graph.output]
    else:
        _need("skl2onnx", "sklearn")
        from analytic_check.readers.onnx_model import estimators

        exported = estimators.export(source)
    model = read_proto(exported.proto, Path(), outputs, [*fixed, *exported.fixed], exported.learned)
    check_values(exported, model, sample)
    return model


def _need(package: str, extra: str) -> None:
    if not find_spec(package):
        raise InputError(f"this model needs {package}: install it, or analytic-check's extra [{extra}]")
