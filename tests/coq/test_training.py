"""Coq on all interpolants and all runs, and on the theorem that puts a counterexample together."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import analytic_check as ac
from analytic_check.export.coq.project import PRELUDE
from analytic_check.proof_graph.folder import paper_folder
from analytic_check.proof_graph.regenerate import certificate_for
from tests.weights.test_space import claim_of

POTENTIALS = 'where.p = "abs(a + b - 2)/2"\npotential = { a = "p", b = "p" }'

# The outputs, the claim, and a change to its export that makes the theorem false.
CASES = {
    "connected": (
        ("a*b*x", "connected", 'data = [[1, 1]]\nrestrict = "0 < a < 3"\nchart.b = "1/a"'),
        ("0 < item weights 0", "-1 < item weights 0"),
    ),
    "a logarithm in the chart": (
        ("a*exp(b*x)", "connected", 'data = [[1, 1]]\nchart.b = "-log(a)"\nconvex = "a > 0"'),
        ("a * exp", "0 * exp"),
    ),
    "a kink in the chart": (
        ("(a - b)*x", "connected", 'data = [[1, 0]]\nchart.a = "relu(b) - relu(-b)"'),
        ("([1], [0])", "([0], [1])"),
    ),
    "regular": (("a*b*x", "regular", "data = [[1, 1]]"), ("([1], [1])", "([1], [0])")),
    "two rows": (("a*x + tanh(b)", "regular", "data = [[0, 0.5], [1, 3]]"), ("a * x +", "0 * x +")),
    "converges": (
        ("a*x + b", "converges", 'data = [[1, 2]]\nsteps = "0:0.5"\n' + POTENTIALS),
        ("eta < 1 / 2", "eta < 2"),
    ),
    "avoids": (("a*x + b", "avoids", 'data = [[1, 2]]\nsteps = "0:0.5"'), ("eta < 1 / 2", "eta < 1")),
    "names that Coq knows": (
        ("S*x + O", "connected", 'data = [[1, 2]]\nchart.O = "2 - S"', "SO"),
        ("[2])]", "[2]); ([1], [3])]"),
    ),
}

# Each of these makes the counterexample's theorem false.
CHANGES = [
    ("a * sigmoid (w * x + b).", "a * sigmoid (w * x + b) + 1 - x."),
    ("([1], [0])", "([1], [1])"),
    ("-3 < x", "1 < x"),
    ("x = 0.\n", "x = 1.\n"),
    ("+ 1)%nat", "+ 2)%nat"),
    ("eta < 2", "eta < 20"),
    ("weights => True", "weights => item weights 0 = 0"),
]

# The words can fail to hold, and a step is the one that we mean.
MEANINGS = """
From Coq Require Import Reals List Lra.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions Rules Training.
Import ListNotations.
Open Scope R_scope.

Goal ~ path_connected (fun p => item p 0 <> 0).
Proof.
  intros H. destruct (H [-1] [1]) as (path & A & B & K); try (cbn; lra).
  destruct (Ranalysis5.IVT_interv (fun t => item (path t) 0) 0 1) as (t & T & Z); rewrite ?A, ?B; try (cbn; lra).
  - intros t T. now apply continuity_pt_filterlim, K.
  - now apply (K t T).
Qed.

Definition square :=
  {| weight_count := 1; allowed := fun _ => True; outputs := fun p _ => [item p 0 ^ 2]; data := [([0], [0])] |}.

Goal ~ regular square [0].
Proof.
  intros (J & D & row & B & Free & _). specialize (B O (le_n _)). apply Nat.lt_1_r in B.
  assert (Z : entry J 0 0 = 0).
  { rewrite <- (is_derive_unique _ _ _ (D O (le_n _) O (le_n _))).
    change (Derive (fun t => t ^ 2 - 0) 0 = 0). apply is_derive_unique. auto_derive; trivial. ring. }
  apply R1_neq_R0. refine (Free (fun _ => 1) _ O (le_n _)). intros j ->%Nat.lt_1_r. simpl. rewrite B, Z. ring.
Qed.

Goal forall eta a, run square eta [a] 1 = [a - eta * (2 * a ^ 3)].
Proof.
  intros. change ([a - eta * Derive (fun t => ((t ^ 2 - 0) ^ 2 + 0) / 2) a] = [a - eta * (2 * a ^ 3)]).
  do 3 f_equal. apply is_derive_unique. auto_derive; trivial. field.
Qed.
"""


def is_refusal(complaint):
    return complaint and "Syntax" not in complaint and "was not found" not in complaint


@pytest.fixture(scope="module")
def complaints(coq, tmp_path_factory):
    texts = []
    for claim, (old, new) in CASES.values():
        text = coq.exported(json.loads(certificate_for(claim_of(tmp_path_factory.mktemp("step"), *claim))))
        assert old in text, text
        texts += [text, text.replace(old, new)]
    *found, meanings = coq.complaints([*texts, MEANINGS])
    return dict(zip(CASES, zip(found[::2], found[1::2], strict=True), strict=True)) | {"meanings": meanings}


@pytest.mark.parametrize("case", CASES)
def test_coq_accepts_the_theorem_and_refuses_a_false_one(complaints, case):
    of_true, of_false = complaints[case]
    assert of_true is None
    assert is_refusal(of_false)


def test_the_words_mean_what_they_say(complaints):
    assert complaints["meanings"] is None


def neuron(folder, step, old="", new=""):
    """One of the paper's steps by itself, with only the claims that settle its hypotheses."""
    head, *claims = re.split(r"(?m)^(?=\[\[)", (paper_folder() / "steps" / f"{step}.toml").read_text())
    kept = [claim for claim in claims if re.search(r'"neuron-(all-good|connected|regular|converges|no-bias)"', claim)]
    for name in ("steps", "certificates"):
        (folder / name).mkdir()
    text = re.sub(r"(?m)^(depends_on|cites) = .*\n", "", head) + "".join(kept)
    (folder / "steps" / f"{step}.toml").write_text(text.replace(old, new))
    for name in re.findall(r'(?m)^name = "(.*)"', text):
        shutil.copy(paper_folder() / "certificates" / f"{step}.{name}.json", folder / "certificates")
    return ac.export(folder, to="coq", out=folder / "coq")


def test_the_counterexample_is_one_theorem_which_any_false_constant_breaks(coq, tmp_path):
    done = neuron(tmp_path, "corollary-1")
    (entry,) = done.to_json()["counterexamples"]
    assert not done.skipped and entry["theorem"] == "counterexamples.corollary_1.claim" and "analytic" in entry["omits"]
    assert (tmp_path / "coq" / "_CoqProject").read_text().split()[-1] == "counterexamples.v"
    text = (tmp_path / "coq" / "counterexamples.v").read_text()
    theorem = " ".join(text[text.index("Theorem claim") :].partition("Proof.")[0].split())
    for part in (
        "(weight_count example > length (data example) + 1)%nat",
        "~ has_inductive_bias example good",
        "(exists weights, interpolant example weights) /\\ path_connected (interpolant example)",
        "interpolant example weights -> regular example weights",
        "interpolant example limit /\\ good limit",
    ):
        assert part in theorem
    assert coq.complaint((tmp_path / "coq" / "corollary_1.v").read_text(), "corollary_1") is None
    assert all(old in text for old, _ in CHANGES)
    of_true, *of_false = coq.complaints([text, *(text.replace(*change) for change in CHANGES)])
    assert of_true is None
    assert all(map(is_refusal, of_false))


def test_the_manual_quotes_the_theorem_of_the_paper(tmp_path):
    neuron(tmp_path, "theorem-3")
    theorem = re.search(r"(?s)Theorem claim.*?(?=Proof)", (tmp_path / "coq" / "counterexamples.v").read_text())[0]
    assert theorem in (Path(__file__).parents[2] / "docs" / "proof-folders.md").read_text("utf-8")


def test_a_step_with_a_hypothesis_missing_gets_no_such_theorem(tmp_path):
    name = '\nname = "neuron-regular"'
    done = neuron(tmp_path, "theorem-3", f"[[counterexample]]{name}", f"[[illustration]]{name}")
    assert done.complaints and not done.counterexamples and not (tmp_path / "coq" / "counterexamples.v").exists()


def test_no_file_of_the_prelude_hides_a_name_of_another():
    pattern = r"(?m)^(?:Definition|Fixpoint|Lemma|Theorem|Inductive|Record|Ltac) (\w+)"
    names = Counter(name for path in PRELUDE.iterdir() for name in re.findall(pattern, path.read_text("utf-8")))
    assert not [name for name, count in names.items() if count > 1]
