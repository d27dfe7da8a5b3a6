"""Fitted scikit-learn estimators."""

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.search.plain import sample
from analytic_check.testing import assert_enforced

pytest.importorskip("skl2onnx", reason="skl2onnx is an optional extra")
from sklearn import discriminant_analysis, linear_model, neural_network, pipeline, preprocessing, svm, tree  # noqa: E402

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


@pytest.mark.parametrize("kind", [linear_model.LogisticRegression, discriminant_analysis.LinearDiscriminantAnalysis])
def test_two_classes_share_one_row(kind):
    model = pipeline.make_pipeline(preprocessing.MinMaxScaler(), kind()).fit(X, X[:, 0] > X[:, 1] ** 2)
    assert assert_enforced(model, "sum(y) = 1", (-1, 1)).inductive_bias.learned == ["coef", "intercept"]
    assert np.allclose(sample(ac.load(model).model.output, X), model.predict_proba(X), rtol=0, atol=1e-13)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", [linear_model.RidgeClassifier, svm.LinearSVC])
def test_a_classifier_without_probabilities_gives_its_scores(kind, classes):
    model = kind().fit(X, CLASSES % classes)
    scores = model.decision_function(X).reshape(len(X), -1)
    assert np.allclose(sample(ac.load(model).model.output, X), scores, rtol=0, atol=1e-13)


def test_an_intercept_that_is_not_fitted_is_not_learned():
    assert_enforced(linear_model.Ridge(fit_intercept=False).fit(X, CLASSES), "f(-x) = -y", (-1, 1))
    assert_enforced(linear_model.LogisticRegression(fit_intercept=False).fit(X, CLASSES > 0), "f(-x) = 1 - y", (-1, 1))


def test_what_cannot_be_read_is_refused():
    with pytest.raises(ac.InputError, match="differs from the model's own values"):
        ac.load(neural_network.MLPClassifier(2, max_iter=2).fit(X, X > 0))
    with pytest.raises(ac.InputError, match="not fitted"):
        ac.load(linear_model.Ridge())
    with pytest.raises(ac.InputError, match="unsupported op|cannot convert"):
        ac.load(tree.DecisionTreeRegressor().fit(X, CLASSES))
