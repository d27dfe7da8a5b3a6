"""The story that the site and the terminal open with."""

from dataclasses import replace

import pytest

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.proof_graph.story import story_of


@pytest.fixture(scope="module")
def paper():
    return ac.prove()


def told(proof):
    return {part.role: part.step.id for part in story_of(proof)}


def test_the_terminal_tells_it_in_one_screen(paper):
    lines = str(paper).splitlines()
    assert len(lines) < 24 and lines[-1].startswith("OK")
    assert any(line.startswith("The step that breaks") and "parameter-count" in line for line in lines)
    assert all(step.id in str(paper) for step in paper.steps if step.status == "refuted")


def test_the_graph_alone_gives_a_story(paper):
    found = told(replace(paper, folder=replace(paper.folder, story={})))
    assert (found["claim"], found["fault"], found["repair"]) == ("corollary-1", "parameter-count", "wide-networks")


def test_a_sound_proof_has_only_a_claim_and_a_spoiled_one_has_no_story(proof):
    assert told(ac.prove(proof)) == {"claim": "top"}
    (proof / "certificates" / "base.odd.json").unlink()
    assert told(ac.prove(proof)) == {}


def test_all_lists_every_step(proof, capsys):
    with open(proof / "proof.toml", "a") as file:
        file.write('[story]\nclaim.step = "top"')
    assert main(["prove", str(proof)]) == 0 and "apart" not in capsys.readouterr().out
    assert main(["prove", str(proof), "--all"]) == 0 and "apart" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('fault.step = "base"', "not a refuted step"),
        ('repair.step = "base"', "replaces no step"),
        ('claim.step = "bass"', "did you mean 'base'"),
        ('moral.step = "base"', "unknown key"),
    ],
)
def test_a_story_that_the_steps_do_not_bear_out_is_refused(proof, line, cause):
    (proof / "proof.toml").write_text(f"[story]\n{line}")
    with pytest.raises(ac.InputError, match=cause):
        ac.prove(proof)
