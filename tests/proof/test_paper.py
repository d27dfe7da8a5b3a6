"""The paper's proof: each step is a test."""

import json
import re
import subprocess
import sys

import pytest

import analytic_check as ac
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.certificate import parse
from analytic_check.errors import NotProved
from analytic_check.proof_graph.folder import load_folder, paper_folder, step_files
from analytic_check.proof_graph.matching import answering
from analytic_check.proof_graph.regenerate import certificate_for
from analytic_check.proof_graph.replay import checked
from analytic_check.proof_graph.text_view import overview

STEPS = [path.stem for path in step_files(paper_folder())]
MAIN = {
    "definition-1": "defined",
    "definition-2": "defined",
    "theorem-1": "cited",
    "theorem-2": "cited",
    "assumption-1": "assumed",
    "proposition-1": "instance",
    "lemma-1": "instance",
    "remark-1": "refuted",
    "theorem-3": "refuted",
    "corollary-1": "refuted",
}


@pytest.mark.parametrize("name", STEPS)
def test_step(paper, name):
    result = paper.step(name)
    assert result.ok, result.complaint


@pytest.mark.parametrize("name", STEPS)
def test_step_can_be_certified_afresh(paper, name):
    for claim in paper.folder.step(name).claims:
        assert checked(claim, parse(certificate_for(claim)), AUTO)


def test_the_ten_main_steps(paper):
    assert {name: paper.step(name).status for name in paper.folder.main} == MAIN


def test_only_what_the_paper_asserts_counts_among_its_errors(paper):
    refuted = {result.id for result in paper.proof().steps if result.status == "refuted"}
    from_the_count = {"parameter-count", "remark-1", "test-value", "theorem-3", "corollary-1"}
    assert refuted == {*from_the_count, "limit-step", "bias-is-necessary"}
    assert paper.step("regular-labels").status == "assumed"


@pytest.mark.parametrize(
    ("hypothesis", "users"),
    [
        ("assumption-1", {"theorem-3", "standard-networks"}),
        ("regular-labels", {"lemma-1", "remark-1", "theorem-3", "standard-networks"}),
    ],
)
def test_a_hypothesis_has_an_edge_to_each_step_that_assumes_it(paper, hypothesis, users):
    folder = paper.folder
    assert set(folder.graph.successors(hypothesis)) == users
    repairs = [step.id for step in folder.steps.values() if step.replaces]
    assert [name for name in repairs if hypothesis in folder.rests_on(name)] == ["standard-networks"]


def test_a_statement_that_stands_rests_on_each_step_that_it_names(paper):
    for step in paper.folder.steps.values():
        if step.expected != "refuted":
            assert set(re.findall(r"`([^`]*)`", step.statement)) <= set(paper.folder.rests_on(step.id)), step.id


@pytest.mark.parametrize(
    ("reference", "old", "new", "cause"),
    [
        ("zero-test.near-identity-series", "2.000000000001*x", "2*x", "coefficients"),
        ("zero-test.near-identity-series", "2.000000000001*x", "2.1*x", "coefficients"),
        ("zero-test.witness", "2.000000000001*x", "2*x", "verdict"),
        ("analytic-activations.tanh-at-5", "at = 5", "at = 4.8", "radius"),
        ("exact-interpolant.ripple-nearly-fits", "sin(1e9*a)", "sin(a)", "coefficients"),
        ("exact-interpolant.ripple-never-fits", "(2 + sin", "(0.5 + sin", "verdict"),
        ("limit-step.funnel-singular", '"u^2"', '"u"', "rank"),
        ("local-unlearnability.neuron", "a = 2,", "a = 2.1,", "distance"),
        ("symmetry-constraints.not-learned", "[[1, 0.25]]", "[[1.5, 0.25]]", "distance"),
    ],
)
def test_a_claim_fails_for_a_subject_that_makes_its_sentence_false(paper_copy, reference, old, new, cause):
    step, name = reference.split(".")
    path = paper_copy / "steps" / f"{step}.toml"
    path.write_text(path.read_text().replace(old, new))
    claim = next(claim for claim in load_folder(paper_copy).step(step).claims if claim.name == name)
    with pytest.raises(NotProved, match=f"its answer has {cause}"):
        certificate_for(claim)


def test_a_tiny_misfit_and_a_good_jacobian_do_not_make_an_interpolant():
    ripple = ac.Network.from_expressions("1e-9*(2 + sin(1e9*a))", parameters=["a"]).with_weights([0])
    assert ac.audit(ripple, "y = 0", box=(0, 1), data=[[0, 0]]).interpolant.verdict != "yes"


def test_each_refuted_step_has_a_repair_that_rests_on_nothing_refuted(paper):
    refuted = {result.id for result in paper.proof().steps if result.status == "refuted"}
    for name in refuted:
        repairs = paper.folder.repairs_of(name)
        assert repairs, name
        assert not any(refuted & {repair, *paper.folder.rests_on(repair)} for repair in repairs)


def test_no_certificate_can_stand_in_for_another(paper):
    checks = [check for result in paper.proof().steps for check in result.checks]
    # A theorem and its corollary ask the same of their neuron, and get the same certificate.
    checks = {(paper_folder() / check.claim.certificate).read_bytes(): check for check in checks}.values()
    for check in checks:
        for other in checks:
            if other is not check:
                with pytest.raises(NotProved):
                    answering(check.claim.question, check.claim.expect, other.certified)


def test_the_folder_holds_exactly_the_listed_certificates_and_each_stands_alone(paper):
    listed = {paper_folder() / path for step in paper.proof().to_json()["steps"] for path in step["certificates"]}
    assert listed == set((paper_folder() / "certificates").iterdir())
    assert ac.verify(sorted(listed)).valid


def test_steps_named_in_the_text_exist(paper):
    for step in paper.folder.steps.values():
        text = " ".join([step.statement, step.argument, *step.prose, *(claim.says for claim in step.claims)])
        assert set(re.findall(r"`([^`]*)`", text)) <= set(STEPS), step.id


def test_the_paper_replays_in_mpmath_without_flint():
    script = "import sys; sys.modules['flint'] = None; from analytic_check.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "prove", "--arithmetic", "mpmath", "--all"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    assert "OK: every step has the status" in done.stdout


def test_the_view_shows_the_chain_from_the_broken_step(paper):
    breaks = overview(paper.proof(), every_step=True).split("Where the proof breaks")[1]
    chain = [
        re.search(rf"(?m)^( *)(`-> )?x {name}:", breaks) for name in ("parameter-count", "test-value", "theorem-3")
    ]
    assert [match.start() for match in chain] == sorted(match.start() for match in chain)
    assert [bool(match[2]) for match in chain] == [False, True, True]
    assert paper.folder.step("parameter-count").why in " ".join(breaks.split())


def test_one_step_comes_with_what_it_rests_on(run):
    status, out, _ = run("prove", "--step", "theorem-1", "--json")
    assert status == 0
    assert [step["id"] for step in json.loads(out)["steps"]] == ["definition-1", "isolated-zeros", "theorem-1"]
    status, out, _ = run("prove", "--step", "theorem-1")
    assert "checked: h is analytic and identically zero" in out and "Left to prose" in out
