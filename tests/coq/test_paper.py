"""The paper's export, built as a user builds it."""

import re
import subprocess
from pathlib import Path

import pytest

import analytic_check as ac

# Those of the standard library's real numbers and logic, and of the machine integers and floats that Interval uses.
LIBRARIES = (
    *("ClassicalDedekindReals", "FunctionalExtensionality", "Classical_Prop"),
    *("PrimInt63", "Uint63", "Sint63", "PrimFloat", "FloatAxioms"),
)


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    return folder, ac.export(to="coq", out=folder)


def assumptions(folder, theorems):
    requires = "".join(f"From Claims Require {file}.\n" for file in {name.split(".")[0] for name in theorems})
    uses = "".join(f"let _ := @Claims.{name} in " for name in theorems).replace("let _ ", "let used ")
    (folder / "everything.v").write_text(f"{requires}Definition all := {uses}tt.\nPrint Assumptions all.\n")
    run = subprocess.run(["coqc", "-Q", ".", "Claims", "everything.v"], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return set(re.findall(r"(?m)^(\S+)", run.stdout)) - {"Axioms:"}


def test_coq_proves_the_claims_of_the_paper_from_no_axiom_of_ours(coq, paper):
    folder, done = paper
    build = "coq_makefile -f _CoqProject -o Makefile && make -k -j2"
    run = subprocess.run(build, shell=True, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    found = assumptions(
        folder, [entry["theorem"] for entry in (*done.exported, *done.counterexamples) if entry["theorem"]]
    )
    assert "ClassicalDedekindReals.sig_forall_dec" in found and "PrimFloat.float" in found
    assert not [name for name in found if name.split(".")[0] not in LIBRARIES]


def test_each_claim_is_exported_or_skipped_for_its_kind(paper):
    folder, done = paper
    claims = [
        (f"{s.id}.{c.claim.name}", claim.kind) for s in ac.prove().steps for c in s.checks for claim in c.certified
    ]
    assert sorted((entry["claim"], entry["kind"]) for entry in (*done.exported, *done.skipped)) == sorted(claims)
    assert len(done.exported) > 115 and all(entry["reason"] for entry in done.skipped)
    whole = {"sign", "inductive_bias", "satisfied", "bound", "identity", "forced", "descent", "rank", "taylor"}
    assert not [entry for entry in done.skipped if entry["kind"] in whole]
    for path in folder.glob("*.v"):
        code = re.sub(r"(?s)\(\*.*?\*\)", "", path.read_text("utf-8"))
        assert not re.search(r"\b(Admitted|admit|Axioms?|Parameters?|Conjecture|Unset)\b", code)
    for entry in done.exported:
        text = (folder / entry["file"]).read_text("utf-8").partition(f"\nModule {entry['theorem'].split('.')[1]}.\n")[0]
        assert ("WEAKER THAN THE CLAIM" in text[text.rindex("(* ") :]) == bool(entry["omits"])


def test_the_manual_quotes_the_export(paper):
    manual = (Path(__file__).parents[2] / "docs" / "coq.md").read_text("utf-8")
    quoted = re.search(r"(?s)```coq\n(.*?)\n```", manual)[1].split("\n\n")
    assert len(quoted) == 3 and all(line in (paper[0] / "theorem_3.v").read_text("utf-8") for line in quoted)
