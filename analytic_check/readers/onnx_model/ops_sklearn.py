"""The ops of the ai.onnx.ml domain that skl2onnx writes for dense networks and linear models."""

import numpy as np
from onnx import AttributeProto, TensorProto

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.continuity import is_total
from analytic_check.readers.onnx_model.ops_layout import joined
from analytic_check.readers.onnx_model.ops_linear import product
from analytic_check.readers.onnx_model.ops_normalisation import unit_vectors
from analytic_check.readers.onnx_model.ops_reduction import softmax
from analytic_check.readers.onnx_model.values import (
    ClassLabel,
    Real,
    Tensor,
    as_real,
    compared,
    from_floats,
    indicator,
    moved,
)

_OF_CLASSIFIER = ("coefficients", "intercepts")


def _numbers(call: Call, name: str, learned: bool = False) -> Real:
    values = np.array(call.attribute(name, AttributeProto.FLOATS, required=True))
    return as_real(from_floats(f"{call.step.outputs[0]}.{name}", values, TensorProto.FLOAT, learned))


@op("ai.onnx.ml.Scaler")
def _scaler(call: Call) -> Real:
    x, offset, scale = call.real(0), _numbers(call, "offset"), _numbers(call, "scale")
    if x.ndim not in (1, 2) or not {offset.size, scale.size} <= {1, x.shape[-1]}:
        raise InputError("its statistics do not fit its input")
    return (x - offset) * scale


@op("ai.onnx.ml.Normalizer")
def _normalizer(call: Call) -> Real:
    x, norm = call.real(0), call.string("norm", "MAX")
    if norm not in ("L1", "L2") or x.ndim not in (1, 2):
        raise InputError("only the L1 and L2 norms of rows are supported")
    return unit_vectors(x, x.ndim - 1, int(norm[1]))


@op("ai.onnx.ml.Binarizer")
def _binarizer(call: Call) -> Real:
    return indicator(compared(call.real(0), call.number("threshold", 0)), 1, 0)


@op("ai.onnx.ml.Imputer", moves=True)
def _imputer(call: Call) -> Real:
    call.ignore("imputed_value_floats")
    if not (np.isnan(call.float32("replaced_value_float", 0)) and is_total(call.real(0).node)):
        raise InputError("only an imputer of missing inputs (NaN) is supported")
    return call.real(0)


@op("ai.onnx.ml.LinearRegressor")
def _linear_regressor(call: Call) -> Real:
    call.choice("post_transform", "NONE")
    x, targets = call.real(0), call.integer("targets", 1)
    matrix = _numbers(call, "coefficients", learned=True).reshape([targets, x.shape[-1]])
    result = product(x if x.ndim > 1 else x[None], matrix.transpose())
    if "intercepts" not in call.step.attributes:
        return result
    return result + _numbers(call, "intercepts", learned=True).reshape([targets])


@op("ai.onnx.ml.LinearClassifier")
def _linear_classifier(call: Call) -> list[Tensor]:
    call.ignore("classlabels_ints", "classlabels_strings", "multi_class")  # the scores do not depend on them
    x, transform = call.real(0).moved(np.atleast_2d), call.choice("post_transform", "NONE", "SOFTMAX", "LOGISTIC")
    stored = {name: np.array(call.attribute(name, AttributeProto.FLOATS, required=True)) for name in _OF_CLASSIFIER}
    if (classes := len(stored["intercepts"])) < 2:
        raise InputError("runtimes disagree on a classifier with one row of coefficients")
    # For two classes scikit-learn trains one row w, which is exported as the rows -w and w.
    is_binary = classes == 2 and not any(values.reshape(2, -1).sum(axis=0).any() for values in stored.values())
    matrix, bias = (
        as_real(from_floats(f"{call.step.outputs[0]}.{name}", values[len(values) // 2 * is_binary :], 0, True))
        for name, values in stored.items()
    )
    scores = product(x, matrix.reshape([bias.size, -1]).transpose()) + bias
    scores = as_real(joined([-scores, scores], 1)) if is_binary else scores
    if transform != "NONE":
        scores = softmax(scores, [1]) if transform == "SOFTMAX" else scores.apply("sigmoid")
    return [ClassLabel(call.step.outputs[0], np.full(x.shape[0], np.nan)), scores]


@op("ai.onnx.ml.ArrayFeatureExtractor", moves=True)
def _feature_extractor(call: Call) -> Tensor:
    if min(columns := call.listed(1)) < 0:
        raise InputError("an index is negative")
    return moved(call.tensor(0), lambda a: np.atleast_2d(a)[..., columns])


@op("ai.onnx.ml.FeatureVectorizer", moves=True)
def _feature_vectorizer(call: Call) -> Tensor:
    parts = [as_real(value).moved(np.atleast_2d) for value in call.tensors()]
    if [part.shape[1:] for part in parts] != [(size,) for size in call.integers("inputdimensions") or []]:
        raise InputError("its dimensions do not fit its inputs")
    return joined(parts, 1)


@op("ai.onnx.ml.ZipMap", moves=True)
def _zip_map(call: Call) -> Real:
    call.ignore("classlabels_int64s", "classlabels_strings")  # y keeps the order of the classes
    return call.real(0)
