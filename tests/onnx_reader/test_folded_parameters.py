"""Exports of a small net and a scalar parameter g or buffer b, where s is sigmoid(net(x)).

gain and zero: (1 + g) s, at g = -0.2 and 0. one: g s, at g = 1. shift: s + g, at g = 0. expo: s^(1 + g).
cap: min(net(x), g). inner: sigmoid((1 + g) net(x)). raw: a gain on the input. buffer: (1 - b) s. bn: s, with a norm.
script is dynamo=False, and plain is optimize=False.
"""

import onnx
import pytest
from oracle import DATA

import analytic_check as ac


def audited(name, **options):
    return ac.audit(ac.load(DATA / "folded" / f"{name}.onnx"), "y <= 1", (-1, 1), **options)


@pytest.mark.parametrize(
    "name",
    [
        "script_gain",
        "script_zero",
        "script_expo",
        "script_cap",
        "script_raw",
        "dynamo_one",
        "dynamo_shift",
        "dynamo_expo",
    ],
)
def test_a_verdict_that_rests_on_a_folded_parameter_is_not_yes(name):
    result = audited(name, timeout=20)
    assert result.inductive_bias.verdict == "undecided"
    assert "do_constant_folding=False" in result.inductive_bias.reason
    assert "inductive_bias" not in [claim["kind"] for claim in ac.verify(result).claims]


@pytest.mark.parametrize("name", ["dynamo_gain", "plain_zero"])
def test_a_parameter_that_the_file_shows_is_learned(name):
    assert audited(name).inductive_bias.verdict == "no"


@pytest.mark.parametrize("name", ["script_inner", "script_bn", "dynamo_bn", "dynamo_buffer"])
def test_folding_that_the_verdict_does_not_rest_on(name):
    assert audited(name).inductive_bias.verdict == "yes"


@pytest.mark.parametrize(("name", "fixed"), [("script_buffer", "onnx::Mul_13"), ("dynamo_one", "g")])
def test_the_user_can_say_that_it_is_never_trained(name, fixed):
    assert f"fixed={[fixed]}" in audited(name).inductive_bias.reason
    assert audited(name, fixed=fixed).inductive_bias.verdict == "yes"
    network = ac.load(DATA / "folded" / f"{name}.onnx", fixed=fixed)
    assert ac.audit(network, "y <= 1", (-1, 1)).inductive_bias.verdict == "yes"


def test_a_weight_that_is_rounded_to_whole_numbers_may_change(workshop):
    path = workshop.save(workshop.model("r = Round(w); y = MatMul(x, r)", "float[1,2] x", w=(2, 1)))
    assert ac.audit(path, "y <= 10", (-1, 1)).inductive_bias.verdict == "undecided"


def test_a_dynamo_export_whose_notes_were_stripped(workshop):
    proto = onnx.load(DATA / "folded" / "dynamo_gain.onnx")
    del proto.graph.metadata_props[:], proto.graph.value_info[:]
    assert ac.audit(workshop.save(proto), "y <= 1", (-1, 1)).inductive_bias.verdict == "undecided"
