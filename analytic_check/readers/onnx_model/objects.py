"""Models that come straight from Python: an `onnx.ModelProto`, a scikit-learn estimator or a PyTorch module."""

import copy
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network.problem import Model
from analytic_check.readers.onnx_model.protos import Proto
from analytic_check.readers.onnx_model.read import read_proto
from analytic_check.readers.values import model_library


def read_object(source: Any, outputs: Sequence[str], fixed: Sequence[str], example: Any) -> Model:
    library = model_library(source)
    if library != "torch":
        return read_proto(
            _of_estimator(source) if library == "sklearn" else copy.deepcopy(source), Path(), outputs, fixed
        )
    _need("onnxscript", "torch")
    from analytic_check.readers.onnx_model.torch_modules import export

    proto, learned = export(source, example)
    return read_proto(proto, Path(), outputs or [info.name for info in proto.graph.output], fixed, learned)


def _need(package: str, extra: str) -> None:
    if not find_spec(package):
        raise InputError(f"this model needs {package}: install it, or analytic-check's extra [{extra}]")


def _of_estimator(estimator: Any) -> Proto:
    _need("skl2onnx", "sklearn")
    from skl2onnx import to_onnx

    name = type(estimator).__name__
    if not (width := getattr(estimator, "n_features_in_", None)):
        raise InputError(f"the {name} is not fitted; call its fit first")
    try:
        return to_onnx(estimator, np.zeros((1, width)))  # in float64, which keeps the coefficients exact
    except Exception as error:  # a converter may raise anything
        raise InputError(f"skl2onnx cannot convert the {name}: {str(error).strip()[:300]}") from error
