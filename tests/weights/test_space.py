"""Claims on all interpolants and on all runs: other networks, false neighbours and forged evidence."""

import json

import pytest

import analytic_check as ac
from analytic_check.elaborate.weight_space import reduced
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Field, read_problem
from analytic_check.network import build
from analytic_check.proof_graph.folder import load_folder, paper_folder
from analytic_check.proof_graph.regenerate import certificate_for
from analytic_check.search.lemma import prover
from analytic_check.theories.weights import STEP_SIZE, formula_json
from tests.forging import assert_rejected, edited


def claim_of(folder, outputs, question, keys, parameters="ab"):
    (folder / "steps").mkdir()
    (folder / "steps" / "s.toml").write_text(
        f'title = "t"\nstatement = "s"\nstatus = "proved"\n'
        f"[network.n]\noutputs = {json.dumps(outputs)}\nparameters = {json.dumps(list(parameters))}\n"
        f'[[claim]]\nname = "c"\nnetwork = "n"\nquestion = "{question}"\nexpect = "yes"\n{keys}'
    )
    return load_folder(folder).step("s").claims[0]


@pytest.mark.parametrize(
    ("outputs", "question", "keys", "words"),
    [
        ("a*x + b", "connected", 'data = [[1, 2]]\nchart.b = "2 - a"', "path-connected"),
        ("a*x + b", "connected", "data = [[0, 1], [1, 3]]\nchart = { a = 2, b = 1 }", "not empty"),
        ("a*b*x", "connected", 'data = [[1, 1]]\nrestrict = "0 < a < 3"\nchart.b = "1/a"', "each of [a, 3 - a] > 0"),
        ("a*exp(b*x)", "connected", 'data = [[1, 1]]\nchart.b = "-log(a)"\nconvex = "a > 0"', "path-connected"),
        ("a*b*x", "regular", "data = [[1, 1]]", "has rank 1"),
        ("a^2 + b^2 + x", "regular", "data = [[0, 1]]", "has rank 1"),
        ("a*x + tanh(b)", "regular", "data = [[0, 0.5], [1, 3]]", "has rank 2"),
        ("a*b*x", "regular", 'data = [[1, 0]]\nrestrict = "a > 0"', "with a > 0"),
        (
            "a*x + b",
            "converges",
            'data = [[1, 2]]\nsteps = "0:0.5"\nwhere.p = "abs(a + b - 2)/2"\npotential = { a = "p", b = "p" }',
            "0 < eta < 0.5",
        ),
        ("a*sigmoid(b*x)", "avoids", 'data = [[1, 0]]\nsteps = "0:1"', "only if it did at the start"),
        ("a*x + b", "avoids", 'data = [[1, 2]]\nsteps = "0:0.5"', "only if it did at the start"),
    ],
)
def test_a_true_claim_is_certified(tmp_path, outputs, question, keys, words):
    certificate = json.loads(certificate_for(claim_of(tmp_path, outputs, question, keys)))
    found = ac.verify(certificate, arithmetic="mpmath")
    assert found.valid and certificate["format"] == 2
    assert words in " ".join(str(found).split())


@pytest.mark.parametrize(
    ("outputs", "question", "keys", "cause"),
    [
        # Two branches of a hyperbola, two lines, no point, and no point in the set.
        ("a*b*x", "connected", 'data = [[1, 1]]\nchart.b = "1/a"', "1/a is defined"),
        ("a*b*x", "connected", 'data = [[1, 1]]\nchart.b = "1/a"\nconvex = "a > 0"', "not shown that a > 0"),
        ("a^2*x + 0*b", "connected", "data = [[1, 1]]\nchart.a = 1", "not shown"),
        ("a^2*x + 0*b", "connected", "data = [[1, -1]]", "not shown"),
        ("a*x + b", "connected", 'data = [[0, 0]]\nrestrict = "b > 0"\nchart.b = 0', "not shown that 0 > 0"),
        ("a*x + b", "connected", 'data = [[0, 0]]\nrestrict = "1 < a < 0"\nchart.b = 0', "no weights were found"),
        ("a*x + b", "connected", 'data = [[0, 0]]\nrestrict = "a^2 > 1"\nchart.b = 0', "not shown"),
        ("a*x + b", "connected", 'data = [[0, 0]]\nconvex = "a^2 > 1"\nchart.b = 0', "must be affine"),
        ("a*x + b", "connected", 'data = [[0, 0]]\nchart.b = "0*x"', "uses the input"),
        ("a*b*x", "regular", "data = [[1, 0]]", "not shown that factor0 = 0"),
        ("a*x + b", "regular", "data = [[0, 0], [1, 1], [2, 2]]", "not shown"),
        ("relu(a) + b + x", "regular", "data = [[0, 0]]", "kink"),
        # The graph of this derivative is undefined, which must not pass for independent rows.
        ("relu(x*sqrt(1 + a^2 + b^2))", "regular", "data = [[0, 0]]", "kink"),
        ("a + 0*b + x", "converges", 'data = [[0, 0]]\nsteps = "0:2"\npotential.a = "abs(a)"', "not shown"),
        ("a + 0*b + x", "converges", 'data = [[0, 0]]\nsteps = "0:1"', "not shown"),
        ("a + 0*b + x", "converges", 'data = [[0, 0]]\nsteps = "0:1"\npotential.a = "abs(a) - 1"', "not shown"),
        # Every run converges, but to the mean of two labels.
        ("a + 0*b*x", "converges", 'data = [[0, 1], [1, -1]]\nsteps = "0:0.5"\npotential.a = "abs(a)"', "not shown"),
        ("a + 0*b + x", "avoids", 'data = [[0, 0]]\nsteps = "0:1.5"', "not shown"),
    ],
)
def test_a_false_claim_gets_no_certificate(tmp_path, monkeypatch, outputs, question, keys, cause):
    monkeypatch.setattr(prover, "_ROUNDS", ((2, 20),) * 4)
    with pytest.raises(NotProved, match=cause):
        certificate_for(claim_of(tmp_path, outputs, question, keys))


@pytest.mark.parametrize(
    ("question", "keys", "cause"),
    [
        ("regular", 'data = [[1, 0]]\nrestrict = "a >= 0"', "so that the set is open"),
        ("regular", 'data = [[1, 0]]\nrestrict = "a > 1 or a < 0"', "so that the set is open"),
        ("regular", "data = [[1, 0], [1, 0]]", "repeated"),
        ("connected", "data = [[1, 0]]\nchart.c = 0", "not a learned tensor"),
        ("connected", "data = [[1, 0]]\nchart.a = [0, 1]", "one for each of its 1 weights"),
        ("converges", 'data = [[1, 0]]\nsteps = "-1:1"', "positive step sizes"),
        ("avoids", 'data = [[1, 0]]\nsteps = "0:1"\nrestrict = "a > 0"', "unknown key 'restrict'"),
    ],
)
def test_a_malformed_claim_is_refused_on_reading(tmp_path, question, keys, cause):
    with pytest.raises(InputError, match=cause):
        claim_of(tmp_path, "a*x + b", question, keys)


def stored(name):
    return json.loads((paper_folder() / "certificates" / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("theorem-3.neuron-connected", "statement.data.0.1", "1"),
        ("theorem-3.neuron-connected", "statement.learned", ["a", "b"]),
        ("theorem-3.neuron-connected", "statement.verdict", "no"),
        ("theorem-3.neuron-connected", "evidence.lemmas", lambda proofs: proofs[:1]),
        ("theorem-3.neuron-connected", "evidence.lemmas.1", None),
        ("theorem-3.neuron-connected", "evidence.point", ["0"]),
        ("theorem-3.neuron-connected", "evidence.faces", [["0", "0", "0", "0"]]),
        ("theorem-3.neuron-connected", "evidence.faces", [["0", "0", "1", "1"]]),
        ("theorem-3.neuron-connected", "evidence.faces", [["1"]]),
        ("theorem-3.neuron-regular", "statement.data", [["1", "0"], ["2", "0"]]),
        ("theorem-3.neuron-regular", "evidence.lemmas", []),
        ("remark-1.connected", "statement.positive", None),
        ("remark-1.connected", "evidence.faces", []),
        ("remark-1.connected", "evidence.point.0", "0"),
        ("remark-1.regular", "statement.positive", None),
        ("corollary-1.neuron-converges", "statement.steps.1", "2.001"),
        ("corollary-1.neuron-converges", "statement.steps.0", "-1"),
        ("corollary-1.neuron-converges", "statement.steps", ["1", "1"]),
        ("corollary-1.neuron-converges", "statement.data.0.1", "1"),
        ("corollary-1.neuron-converges", "evidence.lemmas", lambda proofs: proofs[:1]),
        ("corollary-1.neuron-converges", "evidence.potentials", [{"op": "const", "values": ["0", "0", "0"]}]),
        ("corollary-1.neuron-converges", "evidence.potentials", [{"op": "const", "values": ["0"]}]),
        ("limit-step.line-converges", "statement.steps.1", "3"),
        ("limit-step.line-avoids", "statement.steps.1", "1.001"),
        ("limit-step.line-avoids", "kind", "converges"),
    ],
)
def test_a_forged_certificate_is_rejected(name, path, value):
    assert_rejected(edited(stored(name), f"claims.0.{path}", value))


def test_a_chart_with_a_jump_is_refused():
    certificate = stored("theorem-3.neuron-connected")
    problem, (claim,) = read_problem(Field(certificate["subject"], "subject")), certificate["claims"]
    a, b, w = (problem.weights[name] for name in "abw")
    for chart, cause in ([build.where(w, 1, -1), b, w], "continuous"), ([STEP_SIZE, b, w], "eta"), ([a], "each weight"):
        choices = {**claim["evidence"], "chart": formula_json(problem, build.concat(chart))}
        with pytest.raises(NotProved, match=cause):
            reduced("connected", problem, claim["statement"], Field(choices, "evidence"))
