"""Exporting needs no Coq."""

import json
import re
import shutil
from pathlib import Path

import pytest
import sympy

import analytic_check as ac
from analytic_check import limits
from analytic_check.cli.main import main

HOSTILE = 'one *) Axiom wrong : False. (* "two é \\ (*) {0}'
STEP = """
title = '{0}'
statement = '{0}'
status = "instance"

[network.net]
outputs = "Qed*tanh(R*x) + fun*PI"
parameters = ["Qed", "R", "fun", "PI"]
weights = {{ Qed = 1, R = 2, fun = 0, PI = 3 }}

[[claim]]
name = "end"
says = '{0}'
question = "taylor"
network = "net"
at = "0"
order = 3
weight_direction = {{ Qed = 1, R = 1, fun = 1, PI = 1 }}
expect = "analytic"

[[claim]]
name = "kink"
question = "zeros"
function = "relu(x)"
on = "-1:1"
expect = "not_analytic"
"""


@pytest.fixture(scope="module")
def proof(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proof")
    (folder / "steps").mkdir()
    (folder / "proof.toml").write_text('title = "A proof"\n')
    (folder / "steps" / "rules.toml").write_text(STEP.format(HOSTILE.replace("\\", "")), "utf-8")
    assert ac.prove(folder, regenerate=True).ok
    return folder


def test_the_json_lists_what_is_exported_and_what_is_not(proof, tmp_path, capsys):
    assert main(["export", str(proof), "--to", "coq", "-o", str(tmp_path), "--json"]) == 0
    done = json.loads(capsys.readouterr().out)
    (exported,), (skipped,) = done["exported"], done["skipped"]
    assert (exported["claim"], exported["kind"], exported["file"]) == ("rules.end", "taylor", "rules_2.v")
    assert "analytic" in exported["omits"] and "rules_2.v" in (tmp_path / "_CoqProject").read_text().split()
    assert skipped["claim"] == "rules.kink" and skipped["reason"] in (tmp_path / "README.txt").read_text()


def test_names_and_text_stay_text(coq, proof, tmp_path):
    ac.export(proof, to="coq", out=tmp_path)
    weights = sympy.Symbol(HOSTILE), sympy.Symbol("exp"), sympy.Symbol("t")
    h = weights[0] * sympy.exp(weights[1] * sympy.Symbol("x")) + weights[2]
    texts = [
        (tmp_path / "rules_2.v").read_text("utf-8"),
        coq.exported(ac.taylor(h, 0, 2, exact=True, parameters=weights)),
    ]
    assert all("Axiom wrong" in " ".join(text.replace("\\x20", " ").split()) for text in texts)
    assert coq.complaints([f"{text}Fail Check wrong.\n" for text in texts]) == [None, None]


def test_prove_and_the_site_say_what_exports_and_not_that_coq_ran(proof, tmp_path, capsys):
    assert main(["prove", str(proof), "--step", "rules"]) == 0 == main(["report", str(proof), "-o", str(tmp_path)])
    printed = " ".join(capsys.readouterr().out.split())
    assert "Coq export in part: end; no export: kink" in printed
    pages = [re.sub("<.*?>", "", (tmp_path / page).read_text("utf-8")) for page in ("steps/rules.html", "coq.html")]
    for text in (printed, *pages):
        assert "exports as rules_2.end_2.claim, which leaves out that h is analytic" in text
        assert "no export: Coq" in text
    index = (tmp_path / "index.html").read_text("utf-8")
    summary = "1 of 2 claims can be exported for Coq to check, 1 of them in part. Coq was not run here."
    assert summary in printed and summary in index and "Coq 1/2*" in index
    assert "Theorem claim" in (tmp_path / "coq" / "rules_2.v").read_text("utf-8")


def test_a_claim_whose_certificate_fails_has_no_export(proof, tmp_path):
    folder = shutil.copytree(proof, tmp_path / "proof")
    Path(folder, "certificates", "rules.end.json").write_text("{}")
    done = ac.export(folder, to="coq", out=tmp_path / "out")
    assert done.complaints and not done.exported and "not accepted" in done.skipped[0]["reason"]


def test_a_false_certificate_is_refused(tmp_path):
    with pytest.raises(ac.InputError, match="not valid"):
        ac.export(Path(__file__).parents[1] / "data" / "false" / "false-sum.json", to="coq", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_large_network_is_skipped_by_the_limit(tmp_path):
    result = ac.audit(ac.mlp([2, 80, 80, 3], "tanh", head="softmax"), "sum(y) = 1", box=(0, 1))
    done = ac.export(result, to="coq", out=tmp_path)
    reasons = {entry["kind"]: entry["reason"] for entry in done.skipped}
    assert not done.exported and f"limited to {limits.COQ_PRODUCTS:,} operations" in reasons["inductive_bias"]
