"""The hypotheses of a refuted statement, held against its counterexample."""

import json
import re
import shutil

import pytest

import analytic_check as ac
from analytic_check.errors import InputError
from analytic_check.proof_graph.folder import load_folder, paper_folder
from analytic_check.proof_graph.regenerate import certificate_for

FULLY = {"theorem-3", "remark-1", "corollary-1", "limit-step"}


@pytest.fixture
def alone(tmp_path):
    """One of the paper's steps alone, with a claim dropped, or with the text of one claim or of the head changed."""

    def copy(step, claim=None, old="", new=None):
        head, *claims = re.split(r"(?m)^(?=\[\[)", (paper_folder() / "steps" / f"{step}.toml").read_text())
        blocks = [re.sub(r"(?m)^(depends_on|cites) = .*\n", "", head), *claims]
        place = next(i for i, block in enumerate(blocks) if claim is None or f'name = "{claim}"\n' in block)
        assert old in blocks[place]
        blocks[place] = "" if new is None else blocks[place].replace(old, new)
        for name in ("steps", "certificates"):
            (tmp_path / name).mkdir()
        (tmp_path / "steps" / f"{step}.toml").write_text("".join(blocks))
        for path in (paper_folder() / "certificates").glob(f"{step}.*"):
            shutil.copy(path, tmp_path / "certificates")
        for changed in load_folder(tmp_path).step(step).claims:
            if changed.name == claim:
                (tmp_path / changed.certificate).write_bytes(certificate_for(changed))
        return tmp_path

    return copy


def test_the_main_refutations_leave_nothing_to_prose(paper):
    steps = {step["id"]: step for step in paper.proof().to_json()["steps"]}
    assert {name for name, step in steps.items() if step["fully_refuted"]} == FULLY
    assert not any(steps[name]["prose"] for name in FULLY)
    found = steps["theorem-3"]["refutation"]
    assert {row["name"]: row["claims"] for row in found["hypotheses"]} == {
        "analytic": [],
        "regular": ["neuron-regular"],
        "no-bias": ["neuron-no-bias"],
        "p > m + 1": [],
        "connected": ["neuron-connected"],
    }
    assert found["example"]["network"] == "y = a*sigmoid(w*x + b)"
    assert all(name.startswith("quadratic") for name in steps["theorem-3"]["illustrations"])
    theorem = set(paper.folder.step("theorem-3").hypotheses)
    assert set(paper.folder.step("corollary-1").hypotheses) == theorem | {"converges"}
    assert set(paper.folder.step("remark-1").hypotheses) == theorem - {"p > m + 1"} | {"p > mk + 1"}


@pytest.mark.parametrize(
    ("step", "claim", "old", "new", "cause"),
    [
        ("theorem-3", "neuron-connected", "", None, "`connected`.*no accepted claim of the kind connected"),
        ("theorem-3", "neuron-regular", "", None, "`regular`"),
        ("theorem-3", "neuron-no-bias", "", None, "`no-bias`"),
        ("theorem-3", "neuron-all-good", "", None, "`good-is-null`"),
        ("corollary-1", "neuron-converges", "", None, "`converges`, `limit-violates`"),
        ("limit-step", "line-avoids", "", None, "`avoids`"),
        ("theorem-3", "neuron-regular", "[[counterexample]]", "[[illustration]]", "`regular`"),
        ("theorem-3", "neuron-regular", "[[1, 0]]", "[[2, 0]]", "differ in their data"),
        ("theorem-3", "neuron-regular", "expect", 'restrict = "w > 0"\nexpect', "differ in their restriction"),
        ("theorem-3", "neuron-no-bias", '"y = 0"', '"y = 1"', "differ in their constraint"),
        ("theorem-3", "neuron-no-bias", '"-2:2"', '"3:4"', "differ in their box"),
        ("theorem-3", "neuron-no-bias", '"neuron"', '"quadratic"', "differ in their network"),
        ("limit-step", "line-avoids", '"0:1"', '"1:2"', "differ in their step sizes"),
        ("remark-1", "no-bias", "W1 = [[1]]", "W1 = [[-1]]", "not shown to meet the restriction"),
        ("remark-1", "no-bias", '"satisfied"', '"inductive_bias"', "`no-bias`.*of the kind satisfied"),
        ("limit-step", None, '"null"', '"p > m + 1"', "p = 2, m = 1"),
    ],
)
def test_a_step_with_a_hypothesis_missing_is_not_refuted(alone, step, claim, old, new, cause):
    result = ac.prove(alone(step, claim, old, new))[step]
    assert all(check.certified for check in result.checks)
    assert result.status == "failed" and not result.fully_refuted
    assert re.search(cause, result.cause)


@pytest.mark.parametrize(
    ("output", "constraint", "box", "multiplier", "cause"),
    [
        ("a*(1 + x^2)", "y = 0", "-1:1", "1 + x^2", None),
        ("a*(1 + abs(x))", "y = 0", "-1:1", "1 + abs(x)", "the network may have a kink"),
        ("a + 0*x", "y = 0", "0:1", "1", "interior of the box"),
        ("a + 0*x", "x*y = 0", "-1:1", "x", "in the outputs alone"),
        ("a + 0*x", "y*abs(y) = 0", "-1:1", "abs(a)", "the constraint may have a kink"),
    ],
)
def test_the_setting_is_checked(write_steps, output, constraint, box, multiplier, cause):
    common = 'network = "n"\ndata = [[0, 0]]\nexpect = "yes"\n'
    folder = write_steps(
        s=f'status = "refuted"\nhypotheses = ["analytic"]\nconclusion = "good-is-null"\n'
        f'[network.n]\noutputs = "{output}"\nparameters = ["a"]\n'
        f'[[counterexample]]\nname = "good"\nquestion = "forced"\nconstraint = "{constraint}"\nbox = "{box}"\n'
        f'multipliers = "{multiplier}"\n{common}'
        f'[[counterexample]]\nname = "regular"\nquestion = "regular"\n{common}'
        f'[[counterexample]]\nname = "connected"\nquestion = "connected"\nchart.a = 0\n{common}'
    )
    result = ac.prove(folder, regenerate=True)["s"]
    assert result.fully_refuted if cause is None else result.status == "failed" and cause in result.cause


def test_every_view_shows_what_is_missing(alone, run, tmp_path_factory):
    folder, site = alone("theorem-3", "neuron-connected"), tmp_path_factory.mktemp("site") / "site"
    status, out, _ = run("prove", folder, "--step", "theorem-3")
    assert status == 1 and "! MISSING M is connected" in out and "Fully refuted" not in out
    assert "Further illustration quadratic-all-good" in out
    (step,) = json.loads(run("prove", folder, "--json")[1])["steps"]
    assert [row["name"] for row in step["refutation"]["hypotheses"] if not row["established"]] == ["connected"]
    run("report", folder, "-o", site)
    page = (site / "steps" / "theorem-3.html").read_text()
    assert "Not fully refuted" in page and "Missing:" in page and "Further illustration" in page


def test_a_step_that_leaves_something_to_prose_is_refuted_but_not_fully(alone, run):
    folder = alone("theorem-3", None, ', "connected"]', ']\nprose = ["The labels are in general position."]')
    status, out, _ = run("prove", folder)
    assert status == 0 and "Refuted in part by prose: theorem-3" in out and "Fully refuted" not in out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"connected"]', '"compact"]', "'compact' is not one of analytic"),
        ('conclusion = "good-is-null"', "", "'conclusion' is missing"),
    ],
)
def test_an_unknown_hypothesis_or_no_conclusion_is_an_error(alone, old, new, cause):
    with pytest.raises(InputError, match=cause):
        alone("theorem-3", None, old, new)


def test_an_undefined_witness_does_not_show_that_there_is_no_bias(write_steps):
    common = 'network = "n"\ndata = [[1, 0]]\nsteps = "0:1"\npotential.a = "abs(a)"\nexpect = "yes"\n'
    audited = 'network = "n"\nconstraint = "y - y + 0/x = 0"\nbox = "-1:1"\n'
    folder = write_steps(
        s='status = "refuted"\nhypotheses = ["no-bias"]\nconclusion = "limit-avoids"\n'
        '[network.n]\noutputs = "a*x"\nparameters = ["a"]\n'
        f'[[counterexample]]\nname = "runs"\nquestion = "converges"\n{common}'
        f'[[counterexample]]\nname = "fails"\nquestion = "satisfied"\nweights.a = 1\nexpect = "no"\n{audited}'
        f'[[claim]]\nname = "enforced"\nquestion = "inductive_bias"\nexpect = "yes"\n{audited}'
    )
    result = ac.prove(folder, regenerate=True)["s"]
    assert all(check.certified for check in result.checks)
    assert result.status == "failed" and "`no-bias`" in result.cause and "undefined" in result.cause


def test_a_certificate_cannot_rename_the_parts_of_the_example(alone):
    folder = alone("theorem-3", None, "", "")
    path = folder / "certificates" / "theorem-3.neuron-all-good.json"
    sigmoid = [{"op": "input", "size": 1}, {"op": "apply", "args": [0], "function": "sigmoid"}]
    names = {"inputs": [["x", 1]], "outputs": [["y", 1]], "free": []}
    content = json.loads(path.read_text()) | {"format": 2}
    content["subject"]["names"] = names | {"given": [{"name": "softmax", "value": sigmoid, "columns": 0}]}
    path.write_text(json.dumps(content))
    assert ac.verify(path).valid
    result = ac.prove(folder)["theorem-3"]
    assert result.status == "failed" and "other names" in result.cause
