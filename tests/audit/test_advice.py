"""Advice has a cause, and is in the caller's terms."""

import numpy as np
import onnx
import pytest
from audit.written import DENSE, saved

import analytic_check as ac
from analytic_check.cli.main import main

SUM = "sum(y) = 1"
PROJECTION = DENSE + "m = MatMul(z, P) y = Add(m, c)"


def advice(path, **options):
    text = " ".join(str(ac.audit(path, SUM, "-1:1", **options)).split())
    return text.partition("What to change:")[2].partition("About:")[0]


def test_only_a_network_without_a_head_is_told_to_add_one(tmp_path):
    assert "add a head" in advice(saved(tmp_path, DENSE + "y = Identity(z)"))
    assert "change or extend Sigmoid" in advice(saved(tmp_path, DENSE + "y = Sigmoid(z)"))
    assert "name them with fixed=" in advice(saved(tmp_path, PROJECTION, P=np.eye(2) - 0.5, c=[0.5, 0.5]))


def test_a_slight_violation_of_unknown_cause_gets_no_advice(tmp_path):
    assert not advice(saved(tmp_path, DENSE + "s = Softmax(z) y = Mul(s, k)", k=1 + 1e-9))


def test_flags_on_the_command_line_and_keywords_in_python(tmp_path, capsys):
    path = saved(tmp_path, PROJECTION, P=np.eye(2) - 0.5, c=[0.5, 0.5])
    main(["audit", str(path), "--constraint", SUM, "--box", "-1:1", "--json"])
    assert "--fixed P --fixed c," in capsys.readouterr().out
    assert "--" not in str(ac.audit(path, SUM, "-1:1"))
    with pytest.raises(ac.InputError, match="box='-1:1', unless data="):
        ac.audit(path, SUM)


def test_a_sigmoid_is_not_blamed_on_a_softmax(tmp_path):
    result = ac.audit(saved(tmp_path, DENSE + "y = Sigmoid(z)"), SUM, data=[[0, 0, 0, 1]])
    assert result.interpolant.verdict == "no" and "softmax" not in str(result)


def test_a_proto_is_read_like_its_file_and_left_as_it_was(tmp_path):
    proto = onnx.load(path := saved(tmp_path, DENSE + "y = Softmax(z)"))
    assert ac.audit(proto, SUM, "-1:1").certificate == ac.audit(path, SUM, "-1:1").certificate
    assert proto == onnx.load(path)
