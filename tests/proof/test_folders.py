"""A user's own folder: statuses, broken files and regeneration."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import oracle
import pytest

import analytic_check as ac
from analytic_check.proof_graph.folder import is_proof_folder, load_folder
from analytic_check.proof_graph.regenerate import certificate_for, regenerate
from analytic_check.proof_graph.step_file import read_step

EXAMPLE = Path(__file__).parents[2] / "examples" / "lemmas"
ASSUMED = 'status = "assumed"\n'
POSITIVE = 'name = "c"\nfunction = "exp(x)"\nquestion = "sign"\nbox = "-1:1"\nexpect = "positive"\n'
PROVED = f'status = "proved"\n[[claim]]\n{POSITIVE}'
NEURON = 'status = "proved"\n[network.n]\noutputs = "a*tanh(w*x)"\nparameters = ["a", "w"]\n'
ON_NEURON = NEURON + '[[claim]]\nname = "c"\nnetwork = "n"\nexpect = "yes"\n'
FORCED = ON_NEURON + 'question = "forced"\nbox = "0:1"\n'
DESCENT = ON_NEURON + 'question = "descent"\ndata = [[1, 0]]\n'
RANK = ON_NEURON + 'question = "rank"\nweights = { a = 1, w = 1 }\n'


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_example_replays():
    assert is_proof_folder(EXAMPLE) and not is_proof_folder(EXAMPLE.parent)
    proof = ac.prove(EXAMPLE)
    assert proof.ok and sorted(step.status for step in proof.steps) == ["instance", "proved", "refuted"]


def test_a_step_may_expect_to_be_unsupported_but_only_if_it_is(write_steps):
    folder = write_steps(
        wrong=f'status = "refuted"\n[[counterexample]]\n{POSITIVE}',
        next='status = "unsupported"\ndepends_on = ["wrong"]',
        last='status = "cited"\ndepends_on = ["next"]',
        alone='status = "unsupported"',
    )
    regenerate(load_folder(folder))
    assert {step.id: (step.status, step.ok) for step in ac.prove(folder).steps} == {
        "wrong": ("refuted", True),
        "next": ("unsupported", True),
        "last": ("unsupported", False),
        "alone": ("assumed", False),
    }


def test_a_replay_that_runs_out_of_time_is_undecided(run):
    status, out, _ = run("prove", EXAMPLE, "--timeout", "1e-9", "--json")
    found = json.loads(out)
    assert (status, found["ok"], {step["status"] for step in found["steps"]}) == (3, False, {"undecided"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("status = ", "not TOML"),
        (ASSUMED + 'argument = "$\\sigma$"', "LaTeX between '''"),
        ("", "'status' is missing"),
        ('staus = "cited"', "is 'staus' meant"),
        ('status = "failed"', "status: 'failed' is not one of"),
        ("status = 3", "status: text in quotes"),
        (ASSUMED + 'depend_on = ["b"]', "unknown key 'depend_on'; did you mean 'depends_on'"),
        (ASSUMED + 'depends_on = ["nowhere"]', "depends_on: there is no step named 'nowhere'"),
        (ASSUMED + 'replaces = ["nowhere"]', "replaces: there is no step named 'nowhere'"),
        (ASSUMED + 'replaces = ["a"]', "cannot replace itself"),
        (ASSUMED + 'depends_on = ["a"]', "cycle: a -> a"),
        (ASSUMED + 'depends_on = ["b"]', "cycle: a -> b -> a"),
        (ASSUMED + "[claim]", "under a line [[claim]]"),
        (PROVED + "order = 3", "claim[1]: unknown key 'order'"),
        (PROVED + f"[[counterexample]]\n{POSITIVE}", "two claims are named 'c'"),
        (PROVED.replace('"c"', '"../c"'), "claim[1].name: '../c' cannot be a name"),
        (PROVED.replace("exp(x)", "exp(x"), "claim[1].function: unbalanced bracket"),
        (PROVED.replace("exp(x)", "__import__('os')"), "claim[1].function"),
        (PROVED.replace("-1:1", "1:-1"), "claim[1].box: the range 1:-1 is reversed"),
        (PROVED.replace('"-1:1"', "[0, inf]"), "finite"),
        (PROVED + 'assume = "x > 0"', "unknown key 'assume'"),
        (PROVED + 'constraint = "y > 0"', "the question sign takes no strict relation"),
        (PROVED.replace('"-1:1"', "2020-01-01"), "claim[1].box"),
        (PROVED.replace('"sign"', '"sine"'), "claim[1].question: 'sine' is not one of"),
        (PROVED.replace('"positive"', "{}"), "claim[1].expect: give the verdict"),
        (PROVED.replace('"positive"', '{ rank = ">= many" }'), "claim[1].expect"),
        (PROVED.replace('function = "exp(x)"', 'network = "n"'), "no table [network.NAME] for 'n'"),
        (PROVED.replace('function = "exp(x)"', ""), "give either function"),
        (ASSUMED + "[network.n]", "network.n: a network has exactly one of"),
        (ASSUMED + "[network]\nn = 3", "network.n: a table is needed"),
        (ASSUMED + '[network.n]\nlayers = [1, 2, 1]\nactivation = "tanhh"', "unknown activation"),
        (ASSUMED + "[network.n]\nlayers = [1, 2, 1]\nweights = { W7 = 1 }", "network.n.weights: "),
        (ASSUMED + '[network.n]\nonnx = "../model.onnx"', "leads out of the proof's folder"),
        (ASSUMED + '[network.n]\nonnx = "model.onnx"', "no file 'model.onnx'"),
        (ON_NEURON + 'question = "sign"\nbox = "0:1"', "give 'a' a value"),
        (FORCED + 'data = "/labels.csv"', "data: '/labels.csv' leads out"),
        (FORCED + 'data = "a\\u0000b"', "claim[1].data"),
        (FORCED + "data = [[1, 2, 3]]", "claim[1].data: in the data"),
        (FORCED + 'data = [[1, 0]]\nmultipliers = ["q"]', "claim[1].multipliers"),
        (FORCED + 'data = [[1, 0]]\nmultipliers = ["a = 1"]', "no relation"),
        (FORCED + 'constraint = "y >= 0"', "only equalities"),
        (DESCENT, "values after a step"),
        (DESCENT + 'after = { a = ["a", "w"] }', "differ in size"),
        (DESCENT + 'where = { a = "w" }', "'a' is taken"),
        (RANK, "either inputs or data"),
        (RANK + "inputs = [[1, 2]]", "1 coordinates each"),
        (RANK + 'inputs = [1]\nin = ["b"]', "'b' is not a learned tensor"),
        (RANK + "data = [[1, 0]]\nstep = 0", "step: it must be positive"),
    ],
)
def test_a_broken_step_file_is_refused_by_name_and_place(write_steps, run, text, cause):
    status, out, err = run("prove", write_steps(a=text, b=ASSUMED + 'depends_on = ["a"]'), "--json")
    assert (status, out) == (2, "")
    assert "a.toml" in err and cause in err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('main = ["b"]', "main: there is no step named 'b'"),
        ('[[chapter]]\ntitle = "One"\nsteps = ["a", "a"]', "listed twice"),
        ('titel = "Mine"', "did you mean 'title'"),
    ],
)
def test_a_broken_folder_file_is_refused(write_steps, text, cause):
    folder = write_steps(a=ASSUMED)
    (folder / "proof.toml").write_text(text)
    with pytest.raises(ac.InputError, match=f"proof.toml.*{cause}"):
        ac.prove(folder)


def test_other_bad_input(write_steps, tmp_path, run):
    for folder, cause in [(tmp_path / "none", "not a folder"), (tmp_path, "no step file"), (3, "path of a folder")]:
        with pytest.raises(ac.InputError, match=cause):
            ac.prove(folder)
    folder = write_steps(a=ASSUMED)
    assert run("prove", folder, "--step", "b")[0] == 2
    (folder / "steps" / "a.toml").write_bytes(b"title = '\xff'")
    with pytest.raises(ac.InputError, match="not UTF-8"):
        ac.prove(folder)


def test_a_title_cannot_steer_the_terminal(write_steps, run):
    folder = write_steps(a=ASSUMED)
    (folder / "proof.toml").write_text('title = "\\u001b[2J"')
    status, out, _ = run("prove", folder)
    assert status == 0 and "\x1b" not in out


def test_regeneration_gives_the_same_bytes_and_keeps_other_files(tmp_path, run):
    folder = shutil.copytree(EXAMPLE, tmp_path / "lemmas")
    made = []
    for _ in range(2):
        shutil.rmtree(folder / "certificates")
        (folder / "certificates").mkdir()
        (folder / "certificates" / "notes.txt").write_text("mine")
        assert run("prove", folder, "--regenerate")[0] == 0
        made.append(contents(folder))
    assert made[0] == made[1]
    assert set(made[0]) == {*contents(EXAMPLE), Path("certificates/notes.txt")}
    assert regenerate(load_folder(folder)) == ([], [], [], [])


def test_regeneration_writes_what_it_can_and_names_the_rest(write_steps, run):
    folder = write_steps(a=PROVED, b=PROVED.replace("exp(x)", "-exp(x)"), c=PROVED.replace("exp(x)", "x"))
    before = contents(folder)
    status, _, err = run("prove", folder, "--regenerate")
    assert status == 1 and set(contents(folder)) - set(before) == {Path("certificates/a.c.json")}
    assert "step b, claim c: its answer has verdict = negative" in err and "step c, claim c: " in err


def test_regeneration_that_runs_out_of_time_writes_nothing(write_steps, run):
    folder = write_steps(a=PROVED)
    assert run("prove", folder, "--regenerate", "--timeout", "1e-9")[0] == 3
    assert not (folder / "certificates").exists()


def test_regeneration_that_is_interrupted_keeps_what_it_made(write_steps, monkeypatch):
    def and_interrupt(claim):
        made = certificate_for(claim)
        signal.raise_signal(signal.SIGINT)
        return made

    folder = write_steps(a=PROVED, b=PROVED)
    monkeypatch.setattr("analytic_check.proof_graph.regenerate.certificate_for", and_interrupt)
    assert regenerate(load_folder(folder)) == (["certificates/a.c.json"], [], ["b.c"], [])
    assert ac.prove(folder)["a"].ok


@pytest.mark.parametrize("stop", ["interrupted", "time limit"])
def test_reading_a_folder_can_be_stopped(write_steps, monkeypatch, run, stop):
    def slowly(*arguments):
        signal.raise_signal(signal.SIGINT) if stop == "interrupted" else time.sleep(1.1)
        return read_step(*arguments)

    folder, timeout = write_steps(a=ASSUMED, b=ASSUMED), 600 if stop == "interrupted" else 0.01
    monkeypatch.setattr("analytic_check.proof_graph.folder.read_step", slowly)
    proof = ac.prove(folder, timeout=timeout)
    assert not proof.ok and [step.status for step in proof.steps] == ["undecided"] * 2 and stop in proof["a"].cause
    status, out, _ = run("prove", folder, "--timeout", timeout, "--step", "a")
    assert status == 3 and "not read" in out


def test_a_failed_swap_leaves_the_old_certificates(write_steps, monkeypatch):
    regenerate(load_folder(write_steps(a=PROVED)))
    folder = write_steps(a=PROVED.replace("exp(x)", "2 + x"))
    before, rename = contents(folder), os.rename

    def full_disk(source, target):
        if Path(source).name == "new":
            raise OSError(28, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "rename", full_disk)
    with pytest.raises(ac.InputError, match="No space left"):
        regenerate(load_folder(folder))
    assert contents(folder) == before


def test_a_step_about_an_onnx_file_fails_when_the_model_changes(write_steps):
    claim = 'name = "c"\nnetwork = "model"\nconstraint = "sum(y) = 1"\nbox = "0:1"\n'
    folder = write_steps(
        a=f'status = "proved"\n[[claim]]\n{claim}question = "inductive_bias"\nexpect = "yes"',
        b=f'status = "proved"\n[[claim]]\n{claim}question = "bound"\nexpect = {{ max_violation = 0 }}',
    )
    (folder / "proof.toml").write_text('[network.model]\nonnx = "model.onnx"')
    shutil.copy(oracle.DATA / "models" / "keras_gelu_softmax.onnx", folder / "model.onnx")
    regenerate(load_folder(folder))
    assert ac.prove(folder).ok
    shutil.copy(oracle.DATA / "models" / "iris_nohead.onnx", folder / "model.onnx")
    assert all("another network" in step.cause for step in ac.prove(folder).steps)


@pytest.mark.parametrize("function", ["x - x", "1/x"])
def test_no_zeros_does_not_match_a_function_that_is_zero_or_singular(write_steps, function):
    claim = f'[[claim]]\nname = "c"\nfunction = "{function}"\nquestion = "zeros"\non = "-1:1"\n'
    folder = write_steps(a=f'status = "proved"\n{claim}expect = {{ zeros = [] }}')
    (folder / "certificates").mkdir()
    ac.zeros(function, on=(-1, 1)).save(folder / "certificates/a.c.json")
    step = ac.prove(folder)["a"]
    assert step.status == "failed" and "verdict" in step.cause


@pytest.mark.parametrize(
    "claim",
    [
        'function = "sin(x)"\nquestion = "zeros"\non = "pi/2:3*pi/2"\nexpect = { zeros = [{ within = "3.1:3.2" }] }',
        'function = "exp(x) - 2"\nquestion = "zeros"\nexpect = { zeros = [{ multiplicity = 1 }] }',
        'function = "log(x)"\nquestion = "analytic"\nbox = [0, inf]\nassume = "x > 0"\nexpect = "yes"',
        'function = "tanh(x)"\nconstraint = "-1 < y < 1"\nquestion = "satisfied"\nbox = "-inf:inf"\nexpect = "yes"',
        'function = "x"\nquestion = "bound"\nbox = "0:pi"\nassume = "x < 0.1"\ntol = 0.2\nexpect.within_tol = true',
        'function = "x"\nconstraint = "y > 1"\nquestion = "bound"\nbox = "0:2"\nexpect.max_violation = "0.9:1.1"',
    ],
)
def test_a_claim_takes_the_whole_language(write_steps, claim):
    folder = write_steps(a=f'status = "proved"\n[[claim]]\nname = "c"\n{claim}')
    assert regenerate(load_folder(folder)).failures == [] and ac.prove(folder).ok


@pytest.mark.parametrize(
    "question", ['"satisfied"\nexpect = "yes"', '"inductive_bias"\nexpect = "yes"', '"bound"\nexpect.max_violation = 0']
)
def test_a_certificate_cannot_choose_its_own_hypotheses(write_steps, question):
    claim = f'status = "proved"\n[[claim]]\nname = "c"\nfunction = "x"\nconstraint = "y >= 0"\nquestion = {question}\n'
    folder = write_steps(a=claim + 'box = "-1:1"\nassume = "x >= 0"')
    assert regenerate(load_folder(folder)).failures == []
    for assume in ("", 'assume = "x >= -0.5"'):
        assert "its assume is" in ac.prove(write_steps(a=f'{claim}box = "-1:1"\n{assume}'))["a"].cause


def test_a_certificate_cannot_choose_its_own_tolerance(write_steps):
    claim = '[[claim]]\nname = "c"\nfunction = "x"\nquestion = "bound"\nbox = "0:1"\nexpect = { within_tol = true }'
    folder = write_steps(a=f'status = "proved"\n{claim}')
    (folder / "certificates").mkdir()
    ac.bound("x", box=(0, 1), tol=1000).save(folder / "certificates/a.c.json")
    assert "its tol is 1000" in ac.prove(folder)["a"].cause


@pytest.mark.parametrize("data", ["[[1, 0], [2, 0], [1, 0]]", '"rows.csv"'])
@pytest.mark.parametrize(
    "question",
    [
        'question = "descent"\nafter.a = "a"',
        'question = "rank"',
        'question = "rank"\nstep = 0.1',
        'question = "basin"\nstep = 0.1\nbox = "0:1"',
    ],
)
def test_a_repeated_row_is_not_dropped_from_a_loss_or_a_jacobian(write_steps, question, data):
    folder = write_steps(a=f"{ON_NEURON}weights = {{ a = 0, w = 1 }}\ndata = {data}\n{question}")
    (folder / "rows.csv").write_text("x,y\n1,0\n2,0\n1,0\n")
    with pytest.raises(ac.InputError, match="a row is repeated"):
        load_folder(folder)
    (folder / "rows.csv").write_text("x,y\n1,0\n2,0\n")
    step = folder / "steps/a.toml"
    step.write_text(step.read_text().replace(", [1, 0]]", "]"))
    assert load_folder(folder).step("a").claims


def test_fixed_tensors_stay_fixed_with_weights_as_inputs(write_steps):
    model = oracle.DATA / "models/cancel_exact.onnx"
    fixed, *learned = ac.load(model).model.learned
    network = f'[network.n]\nonnx = "m.onnx"\nfixed = "{fixed}"\nweights_as_inputs = true\n'
    claim = '[[claim]]\nname = "c"\nnetwork = "n"\nquestion = "inductive_bias"\nbox = "0:1"\nexpect = "no"'
    folder = write_steps(a=f'status = "proved"\n{network}{claim}')
    shutil.copy(model, folder / "m.onnx")
    assert load_folder(folder).step("a").claims[0].question.asked["inductive_bias"]["learned"] == learned
