"""Steps that hold a lemma: their statuses, what they use, and what a change breaks."""

import json

import pytest

import analytic_check as ac
from analytic_check.proof_graph.folder import load_folder
from analytic_check.proof_graph.regenerate import regenerate
from analytic_check.search.answer import Answer
from analytic_check.search.lemma import derivation

TAIL = 'lemma = "1 - tanh(t) <= 2*exp(-2*t)"\n'
SCALED = 'lemma = "1 - tanh(m*t) <= 3*exp(-2*m*t)"\nassume = ["t >= 0"]\nfor.m = [1, 2]\n'
WEAKER = 'lemma = "1 - tanh(2*s) <= 4*exp(-4*s)"\nassume = "s >= 1"\n'


def step(status, text, *depends_on):
    return f'status = "{status}"\ndepends_on = {json.dumps(depends_on)}\n{text}'


def statuses(folder):
    return {result.id: result.status for result in ac.prove(folder).steps}


def certified(folder):
    assert regenerate(load_folder(folder)).failures == []
    return folder


@pytest.fixture
def no_prover(monkeypatch):
    """As if the lemmas were out of the general prover's reach."""
    monkeypatch.setattr(derivation.Decision, "answer", lambda *_: Answer(None, "no proof was found"))
    monkeypatch.setattr(derivation, "prove", lambda _: None)


@pytest.fixture
def chain(write_steps, no_prover):
    return certified(
        write_steps(
            tail=step("cited", TAIL),
            other=step("assumed", 'lemma = "sin(t) <= 1"'),
            scaled=step("follows", SCALED, "tail", "other"),
            weaker=step("follows", WEAKER, "scaled"),
            apart=step("proved", 'lemma = "exp(t) > 0"', "tail"),
        )
    )


def test_a_status_is_computed_from_what_is_used(chain):
    proof = ac.prove(chain)
    assert proof.ok
    uses = {entry["id"]: entry["uses"] for entry in proof.to_json()["steps"] if entry["uses"]}
    assert uses == {"scaled": ["tail"], "weaker": ["scaled"]}
    assert len(proof["scaled"].checks) == 2
    assert "given that (for all real t, 1 - tanh(t) <= 2*exp(-2*t))" in str(
        ac.verify(chain / "certificates/scaled.lemma-2.json")
    )


def edit(folder, name, old, new):
    path = folder / "steps" / f"{name}.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "changed"),
    [
        ("tail", "2*exp", "2.5*exp", {"scaled": "failed", "weaker": "unsupported"}),
        ("tail", 'lemma = "', 'assume = "t > 5"\nlemma = "', {"scaled": "failed", "weaker": "unsupported"}),
        ("tail", " - tanh(t) <= ", "-tanh( t )<=", {}),
        ("other", "<= 1", "<= 2", {}),
        ("scaled", '"tail", ', "", {"scaled": "failed", "weaker": "unsupported"}),
        ("scaled", "3*exp", "4*exp", {"scaled": "failed", "weaker": "failed"}),
        ("weaker", '["scaled"]', '["tail"]', {"weaker": "failed"}),
        ("weaker", 'assume = "s >= 1"', "", {"weaker": "failed"}),
    ],
)
def test_a_change_fails_exactly_the_steps_that_used_it(chain, name, old, new, changed):
    before = statuses(chain)
    edit(chain, name, old, new)
    assert statuses(chain) == before | changed


def test_a_file_cannot_call_proved_what_rests_on_a_citation(chain):
    edit(chain, "scaled", '"follows"', '"proved"')
    edit(chain, "weaker", '"follows"', '"proved"')
    proof = ac.prove(chain)
    assert [proof[name].status for name in ("scaled", "weaker")] == ["follows"] * 2 and not proof.ok
    assert "it takes tail (cited) as given" in proof["scaled"].cause


def test_what_rests_on_proved_lemmas_is_proved(write_steps):
    folder = certified(write_steps(tail=step("proved", TAIL), scaled=step("proved", SCALED, "tail")))
    proof = ac.prove(folder)
    assert proof.ok and proof["scaled"].uses == ["tail"]
    (folder / "certificates/tail.lemma.json").unlink()
    assert statuses(folder) == {"tail": "failed", "scaled": "unsupported"}


def test_a_citation_is_not_used_where_the_prover_needs_none(write_steps):
    result = ac.prove(certified(write_steps(tail=step("cited", TAIL), scaled=step("proved", SCALED, "tail"))))["scaled"]
    assert result.ok and result.uses == []


def test_a_false_lemma_gets_its_counterexample_and_no_certificate(write_steps, run):
    folder = write_steps(
        given=step("assumed", 'lemma = "t^2 >= 1"'),
        family=step("follows", 'lemma = "t^2 >= m"\nfor.m = [0, 1]', "given"),
        wrong=step("refuted", 'lemma = "t^2 > 0"'),
    )
    status, _, err = run("prove", folder, "--regenerate")
    assert status == 1 and "claim lemma-2 (for m = 1): it is not true that" in err and "at t = " in err
    assert {path.name for path in (folder / "certificates").iterdir()} == {"family.lemma-1.json", "wrong.lemma.json"}
    assert statuses(folder) == {"given": "assumed", "family": "failed", "wrong": "refuted"}


def test_regeneration_warns_of_a_false_citation_and_of_empty_hypotheses(write_steps, run):
    folder = write_steps(a=step("cited", 'lemma = "t^2 >= 1"'), b=step("proved", 'lemma = "t > 5"\nassume = "t^2 < 0"'))
    status, _, err = run("prove", folder, "--regenerate")
    assert status == 0 and "step a: it is not true that" in err and "step b: no point meets the hypotheses" in err


def test_a_claim_takes_nothing_as_given(chain):
    claim = f'[[claim]]\nname = "lemma"\nquestion = "lemma"\nexpect = "yes"\n{WEAKER}'
    edit(chain, "weaker", WEAKER, claim)
    edit(chain, "weaker", '"follows"', '"proved"')
    assert "takes as given" in ac.prove(chain)["weaker"].cause


def test_steps_without_certificates(write_steps):
    folder = write_steps(
        a=step("argued", 'argument = "By induction."'), b=step("argued", ""), c=step("follows", "", "a")
    )
    assert statuses(folder) == {"a": "argued", "b": "assumed", "c": "failed"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (step("proved", 'lemma = "t +"'), "lemma: "),
        (step("proved", TAIL + "assume = [3]"), "assume: text in quotes"),
        (step("instance", TAIL), "status: a lemma is proved"),
        (step("assumed", 'assume = "t > 0"'), "assume: this key belongs with"),
        (step("proved", TAIL + "for.m = [1]"), "does not use 'm'"),
        (step("proved", TAIL + "for.exp = [1]"), "'exp' is taken"),
        (step("proved", TAIL + "for.t = []"), "for.t: list at least one"),
        (step("proved", TAIL + "for.t = [1, 1]"), "only once"),
        (step("proved", TAIL + "for.t = 1"), "a list is needed"),
        (step("proved", TAIL + "for.t = [true]"), "for.t: text in quotes"),
        (step("proved", TAIL + 'for.t = ["1) + (2"]'), "unbalanced"),
        (step("proved", TAIL + f"for.t = {list(range(201))}"), "limited to 200"),
        (step("proved", 'lemma = "a > 0"\nwhere = { a = "b", b = "1" }'), "'b' is used before"),
        (step("proved", 'lemma = "sum(k, k, 1, m) > 0"\nfor.m = [1, 0.5]'), "for m = 0.5: an end of a sum"),
    ],
)
def test_a_broken_lemma_is_refused_by_name_and_place(write_steps, text, cause):
    with pytest.raises(ac.InputError, match=f"a.toml.*{cause}"):
        load_folder(write_steps(a=text))


def test_a_family_may_range_over_functions_and_constants(write_steps):
    family = 'lemma = "s(c^2) > 0"\nfor.s = ["exp", "sigmoid"]\nfor.c = [-1, "pi/2"]'
    (entry,) = ac.prove(write_steps(a=step("cited", family))).to_json()["steps"]
    assert entry["lemmas"] == ["e > 0", "exp((pi/2)^2) > 0", "sigmoid(1) > 0", "sigmoid((pi/2)^2) > 0"]


def test_pytest_collects_a_step_without_a_statement(pytester):
    pytester.mkdir("steps").joinpath("tail.toml").write_text(f'title = "Tail"\nstatus = "follows"\n{TAIL}')
    pytester.runpytest("-p", "no:cacheprovider").assert_outcomes(failed=1)


def test_the_shipped_folder_on_tanh_is_found_by_name_and_mostly_proved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    proof = ac.prove("tanh-approximation")
    assert proof.ok, [result.complaint for result in proof.steps if not result.ok]
    assert {result.id for result in proof.steps if result.status != "proved"} == {"all-powers", "two-layers"}
    assert [proof[name].uses for name in ("product", "square")] == [["square"], ["cube-on-a-range"]]
    listed = {proof.folder.path / check.claim.certificate for result in proof.steps for check in result.checks}
    assert listed == set((proof.folder.path / "certificates").iterdir())
