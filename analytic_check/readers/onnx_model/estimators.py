"""A fitted scikit-learn estimator or pipeline as an ONNX graph."""

import copy
import warnings
from typing import Any

import numpy as np
from onnx import helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import Pipeline

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.exported import Exported, Trial
from analytic_check.readers.onnx_model.protos import Proto

_METHODS = ("predict_proba", "decision_function", "predict", "transform")


def export(estimator: Any) -> Exported:
    name = type(estimator).__name__
    if not (width := getattr(estimator, "n_features_in_", None)):
        raise InputError(f"the {name} is not fitted; call its fit first")
    estimator = getattr(estimator, "best_estimator_", estimator)
    *before, (label, last) = estimator.steps if isinstance(estimator, Pipeline) else [(name, estimator)]
    is_linear = is_classifier(last) and isinstance(getattr(last, "coef_", None), np.ndarray)
    is_logistic = isinstance(last, LogisticRegression | LinearDiscriminantAnalysis) and len(last.classes_) == 2
    # skl2onnx refuses some linear classifiers, and writes the one row of two classes as two unrelated ones.
    is_rewritten = is_logistic or is_linear and not hasattr(last, "predict_proba") and not hasattr(last, "support_")
    written = _scores(last) if is_rewritten else copy.copy(last)
    if type(getattr(written, "intercept_", None)) is float:  # which skl2onnx cannot take
        written.intercept_ += np.zeros(len(np.atleast_2d(written.coef_)))
    converted = Pipeline([*before, (label, written)]) if before else written
    try:
        proto = to_onnx(converted, np.zeros((1, width)))  # in float64, which keeps the coefficients exact
        trials = _trials(estimator, width)
    except Exception as error:  # a converter may raise anything
        raise InputError(f"skl2onnx cannot convert the {name}: {str(error).strip()[:300]}") from error
    if is_logistic:
        _end_with_two_classes(proto.graph)
    has_intercept = all(value for key, value in last.get_params().items() if key.endswith("fit_intercept"))
    return Exported(proto, None, [] if has_intercept else _added_zeros(proto), trials)


def _scores(classifier: Any) -> Any:
    scores = LinearRegression()
    scores.coef_ = np.atleast_2d(classifier.coef_)
    scores.intercept_ = classifier.intercept_ + np.zeros(len(scores.coef_))
    return scores


def _end_with_two_classes(graph: Any) -> None:
    score, graph.output[0].name = graph.output[0].name, "output_probability"
    graph.output[0].type.tensor_type.shape.dim[1].dim_value = 2
    graph.node.append(helper.make_node("Neg", [score], ["opposite score"]))
    graph.node.append(helper.make_node("Concat", ["opposite score", score], ["both scores"], axis=1))
    graph.node.append(helper.make_node("Sigmoid", ["both scores"], [graph.output[0].name], "probabilities"))


def _added_zeros(proto: Proto) -> list[str]:
    """What stands for an intercept that is not fitted."""
    added = {name for node in proto.graph.node if node.op_type == "Add" for name in node.input}
    return [t.name for t in proto.graph.initializer if t.name in added and not numpy_helper.to_array(t).any()]


def _trials(estimator: Any, width: int) -> list[Trial]:
    method = getattr(estimator, next(name for name in _METHODS if hasattr(estimator, name)))
    with warnings.catch_warnings(action="ignore"):  # about the names of features
        return [Trial([x], [np.asarray(method(x))]) for x in np.random.default_rng(0).uniform(0.1, 1, (2, 1, width))]
