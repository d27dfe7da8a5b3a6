"""Fitted scikit-learn estimators."""

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.search.plain import sample
from analytic_check.testing import assert_enforced

pytest.importorskip("skl2onnx", reason="skl2onnx is an optional extra")
from sklearn import linear_model, neural_network, pipeline, preprocessing, tree  # noqa: E402

X = np.random.default_rng(0).normal(size=(60, 2))
CLASSES = np.arange(60) % 3
pytestmark = pytest.mark.filterwarnings("ignore:.*converge")


@pytest.mark.parametrize("classifier", [linear_model.LogisticRegression(), neural_network.MLPClassifier(4, max_iter=9)])
def test_probabilities_sum_to_one(classifier):
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), classifier).fit(X, CLASSES)
    assert assert_enforced(model, "sum(y) = 1", (-1, 1)).inductive_bias.learned
    assert np.allclose(sample(ac.load(model).model.output, X), model.predict_proba(X), rtol=1e-13, atol=0)


@pytest.mark.parametrize(
    "regressor", [linear_model.Ridge(), neural_network.MLPRegressor(hidden_layer_sizes=4, max_iter=9)]
)
def test_a_regressor_keeps_its_exact_coefficients(regressor):
    model = regressor.fit(X, np.c_[X[:, 0], 1 - X[:, 0]])
    assert ac.audit(model, "sum(y) = 1", (-1, 1)).inductive_bias.verdict == "no"
    assert np.allclose(sample(ac.load(model).model.output, X), model.predict(X), rtol=0, atol=1e-13)


def test_what_cannot_be_read_is_refused():
    with pytest.raises(ac.InputError, match="not fitted"):
        ac.load(linear_model.Ridge())
    with pytest.raises(ac.InputError, match="unsupported op|cannot convert"):
        ac.load(tree.DecisionTreeRegressor().fit(X, CLASSES))
