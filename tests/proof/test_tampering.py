"""A certificate counts only if it is valid, and answers the step's own question as the step expects."""

import json

import pytest

import analytic_check as ac
from analytic_check.proof_graph.folder import load_folder
from analytic_check.proof_graph.replay import Replay

TARGET = "certificates/isolated-zeros.alone.json"
H = "tanh(x) - x + x^3/3"


def edited(change):
    def tamper(path):
        certificate = json.loads(path.read_text())
        change(certificate)
        path.write_text(json.dumps(certificate))

    return tamper


def linked_outside(path):
    outside = path.parents[2] / "outside.json"
    path.rename(outside)
    path.symlink_to(outside)


def made_a_folder(path):
    path.unlink()
    path.mkdir()


TAMPERINGS = {
    "missing": lambda path: path.unlink(),
    "is missing": made_a_folder,
    "empty": lambda path: path.write_text(""),
    "not JSON": lambda path: path.write_bytes(path.read_bytes()[:100]),
    "must be an object": lambda path: path.write_text("[]"),
    "no claim": edited(lambda c: c["claims"].clear()),
    "holds 2": edited(lambda c: c["claims"].append(c["claims"][0])),
    r"claim 1 (zeros)": edited(lambda c: c["claims"][0]["statement"]["zeros"][0].update(multiplicity=3)),
    "another network": lambda path: ac.zeros("x^5", on=(-1, 1)).save(path),
    "its on is": lambda path: ac.zeros(H, on=("-0.5", 1)).save(path),
    "its digits is": lambda path: ac.zeros(H, on=(-1, 1), digits=3).save(path),
    "its direction is": lambda path: ac.zeros(H, on=(-1, 1), at=0, direction="0.5").save(path),
    "holds 0": lambda path: ac.taylor(H, at=0, order=5).save(path),
    "leads out": linked_outside,
}


@pytest.mark.parametrize("cause", TAMPERINGS)
def test_a_bad_certificate_fails_its_step_and_leaves_the_next_unsupported(paper_copy, cause):
    TAMPERINGS[cause](paper_copy / TARGET)
    proof = Replay(load_folder(paper_copy)).proof(["theorem-1"])
    assert [step.status for step in proof.steps] == ["defined", "failed", "unsupported"]
    complaint = proof["isolated-zeros"].complaint
    assert cause in complaint and "step isolated-zeros" in complaint and TARGET in complaint


def test_failure_spreads_to_all_that_rests_on_it_but_a_refutation_stands(paper, paper_copy, run):
    (paper_copy / TARGET).unlink()
    status, out, _ = run("prove", paper_copy, "--json")
    found = json.loads(out)
    assert (status, found["ok"]) == (1, False)
    for step in found["steps"]:
        expected = paper.folder.step(step["id"]).expected
        if "isolated-zeros" in paper.folder.rests_on(step["id"]) and expected != "refuted":
            expected = "unsupported"
        assert step["status"] == ("failed" if step["id"] == "isolated-zeros" else expected)


def test_a_counterexample_without_its_certificate_refutes_nothing(paper_copy, run):
    (paper_copy / "certificates/parameter-count.fourteen-weights.json").unlink()
    status, out, _ = run("prove", paper_copy, "--step", "parameter-count")
    assert status == 1
    assert "! FAILED  parameter-count" in out and "the certificate is missing" in out and "REFUTED" not in out


@pytest.mark.parametrize(
    ("step", "old", "new", "status", "cause"),
    [
        ("parameter-count", '"refuted"', '"proved"', "refuted", "expects proved"),
        ("parameter-count", "[[counterexample]]", "[[claim]]", "instance", "[[counterexample]]"),
        ("parameter-count", "data = [[0, 0]]", "data = [[1, 0]]", "failed", "its data is"),
        ("parameter-count", '"y = 0"', '"y = 1"', "failed", "another constraint"),
        ("parameter-count", '"-2:2"', '"-3:3"', "failed", "its box is"),
        ("parameter-count", "columns = 14", "columns = 15", "failed", "columns = 14"),
        ("parameter-count", "columns = 14", "colums = 14", "failed", "no colums"),
        ("parameter-count", '"tanh"', '"gelu"', "failed", "another network"),
        ("definition-1", '">= 1.55"', '">= 1.6"', "failed", "radius"),
        ("definition-2", 'expect = "no"', 'expect = "yes"', "failed", "verdict = no"),
        ("isolated-zeros", '"-1e-15:1e-15"', '"0.1:0.2"', "failed", "zeros[0]"),
        ("isolated-zeros", '"cited"', '"proved"', "instance", "prose"),
        ("closure", '"cited"', '"proved"', "failed", "makes no claim"),
        ("closure", '"cited"', '"refuted"', "failed", "makes no claim"),
        ("limit-step", '"(1 - eta)*u"', '"(1 + eta)*u"', "failed", "its after is"),
        ("relu-regions", ", within_pattern = true", "", "failed", "within_pattern"),
    ],
)
def test_a_step_file_cannot_claim_more_than_its_certificates(paper_copy, step, old, new, status, cause):
    path = paper_copy / "steps" / f"{step}.toml"
    path.write_text(path.read_text().replace(old, new))
    result = Replay(load_folder(paper_copy)).step(step)
    assert (result.status, result.ok) == (status, False)
    assert cause in result.complaint
