import json
import re
from fractions import Fraction

import numpy as np
import oracle
import pytest

import analytic_check as ac

MODELS = oracle.DATA / "models"
MANIFEST = json.loads((MODELS / "manifest.json").read_text())


def audited(name):
    case = next(case for case in MANIFEST if case["model"].startswith(name))
    box = [[str(end) for end in side] for side in case["box"]]
    return ac.audit(ac.load(MODELS / case["model"], case["output"]), case["constraint"], box, timeout=None)


@pytest.mark.parametrize("case", MANIFEST, ids=lambda case: case["model"])
def test_real_exports_get_their_true_answers(case):
    result = audited(case["model"])
    truths = case["analytic_on_box"], case["inductive_bias"] is not False, case["zero_on_box"]
    assert [answer["verdict"] for answer in result.to_json().values()] == ["yes" if truth else "no" for truth in truths]
    assert ac.verify(result, model=MODELS / case["model"], output=case["output"]).reason is None
    assert not re.search(r"/home|/tmp|\.py|torch", json.dumps(result.certificate))


def test_a_certificate_is_not_about_a_model_one_ulp_away():
    found = ac.verify(audited("cancel_exact"), model=MODELS / "cancel_one_ulp.onnx")
    assert found.valid is False and "another network" in found.reason


def test_the_rounded_constant_is_named():
    result = audited("meansub3")
    assert "float32(1/3)" in result.satisfied.reason
    assert (
        Fraction(result.satisfied.witness["h"]["lo"])
        <= Fraction(1, 2**25)
        <= Fraction(result.satisfied.witness["h"]["hi"])
    )


def test_the_enforcing_layer_is_named():
    assert "Softmax" in audited("iris_softmax").inductive_bias.reason


def test_fixing_the_tensors_that_cancel_makes_it_architecture():
    result = ac.audit(MODELS / "cancel_exact.onnx", "sum(y) = 1", (-1, 1), fixed=["body.2.weight", "body.2.bias"])
    assert (result.inductive_bias.verdict, result.inductive_bias.learned) == ("yes", ["body.0.bias", "body.0.weight"])


@pytest.mark.parametrize("centre", [("0.3", "-0.2"), ("1/7", "0.91")])
def test_a_needle_away_from_the_origin_is_found(centre):
    u, v = f"(x[0] - ({centre[0]}))", f"(x[1] - ({centre[1]}))"
    z = [f"tanh(2*{u} + {v})", f"tanh({u} - 3*{v})"]
    norm = f"(1e-12 + relu(sqrt({z[0]}^2 + {z[1]}^2) - 1e-12))"
    result = ac.audit([f"{part}/{norm}" for part in z], "sum(y^2) = 1", (-1, 1))
    assert (result.analytic.verdict, result.satisfied.verdict) == ("no", "no")


def test_an_identity_with_a_hole_has_an_undefined_witness():
    result = ac.audit(["x[0]/sqrt(x[0]^2 + x[1]^2)", "x[1]/sqrt(x[0]^2 + x[1]^2)"], "sum(y^2) = 1", (-1, 1))
    assert result.inductive_bias.verdict == "yes"
    assert result.satisfied.witness == {"x": ["0", "0"], "h": None}


def test_relu_layers_whose_last_rows_cancel_are_satisfied():
    random = np.random.default_rng(0)
    last = random.integers(-8, 9, (2, 6)) / 8
    weights = [random.normal(size=(6, 2)), random.normal(size=(6, 6)), np.vstack([last, -last.sum(axis=0)])]
    net = ac.mlp(
        [2, 6, 6, 3], "relu", weights=weights, biases=[random.normal(size=6), random.normal(size=6), [0.5, 0.25, 0.25]]
    )
    assert [answer["verdict"] for answer in ac.audit(net, "sum(y) = 1", (-1, 1)).to_json().values()] == [
        "no",
        "no",
        "yes",
    ]


@pytest.mark.parametrize(
    "head, constraint, verdict",
    [
        ("softmax", "sum(y) = 1", "yes"),
        ("mean_subtraction", "sum(y) = 1", "yes"),
        ("unit_norm", "sum(y^2) = 1", "yes"),
        (None, "sum(y) = 1", "no"),
    ],
)
def test_symbolic_weights_are_all_learned(head, constraint, verdict):
    result = ac.audit(ac.mlp([2, 3, 3], "mish", head=head), constraint, (-1, 1))
    assert (result.inductive_bias.verdict, result.inductive_bias.learned) == (verdict, ["W1", "W2", "b1", "b2"])
    assert ac.verify(result, "mpmath").valid
