"""Coq accepts the export of lemmas of each kind, and refuses it once a constant makes it false."""

import json
import re
from pathlib import Path

import pytest

import analytic_check as ac

_DATA = json.loads((Path(__file__).parents[1] / "data" / "lemmas.json").read_text())
_SLOW = "gelu_tanh"
LEMMAS = [
    *((case["lemma"], case["assume"]) for case in _DATA[:43] if _SLOW not in case["lemma"]),
    ("softplus(t) < exp(t)", []),
    ("cos(t) >= 0", ["-pi/2 <= t <= pi/2"]),
    ("atan(t) <= t", ["t >= 0"]),
    ("sqrt(u + v) <= sqrt(u) + sqrt(v)", ["u >= 0", "v >= 0"]),
    ("sin(t) <= t", ["t >= 0"]),
    ("tanh(atanh(t)) = t", ["abs(t) < 1"]),
    ("(a*p + b*q + c*r)^2 <= (a^2 + b^2 + c^2)*(p^2 + q^2 + r^2)", []),
    ("abs(tanh(t + h) - tanh(t)) <= abs(h)", []),
    ("tanh(u) + sin(v) <= 1.4", ["u^2 + v^2 <= 1"]),
    ("t > 0 => log(t) < t", []),
    ("pi < 22/7", []),
    ("1/(t^2 - 2) != 0", []),
    ("(t^2 - 3)^2 > 0", ["t > 0"]),
    ("hole + point1 + Hyp1 + z1 + first > 0", ["hole > 0", "point1 + Hyp1 + z1 + first >= 0"]),
]
# A true or a refuted lemma, and a change to its export that makes the theorem false.
CHANGES = [
    ("exp(t) >= 1 + t", [], "1 + t", "2 + t"),
    ("mish(t) >= -0.31", [], "31 / 100", "30 / 100"),
    ("tanh(t) < t", ["t > 0"], "0 < t ->", "0 <= t ->"),
    ("u*v <= 1/2", ["u^2 + v^2 <= 1"], "1 / 2", "49 / 100"),
    ("tanh(u) <= tanh(v) + 1/7", ["u <= v"], "+ 1 / 7", "- 1 / 7"),
    ("t/t = 1", ["t != 0"], "t <> 0 ->", "t <> 1 ->"),
    ("log(t) <= 5", ["t > 0"], "<= 5", "<= 5000"),
]

# Constraints on the plane whose evidence is that of a lemma, and a change that makes the theorem false.
CONSTRAINTS = [
    ("x[0]*x[1] <= 1/2", "x[0]^2 + x[1]^2 <= 1", "1 / 2", "1 / 3"),
    ("tanh(x[0]) - tanh(x[1]) <= (x[0] - x[1])*8/7", "x[0] >= x[1]", "1 / 7", "1 / 70"),
    ("y >= 2/5 or x[0] + x[1] <= 0", None, "2 / 5", "3 / 5"),
]


def exported(out, statement, assume=()):
    done = ac.export(ac.lemma(statement, assume), to="coq", out=out)
    return done.skipped or " ".join((out / "certificate.v").read_text("utf-8").split())


def theorem(text):
    return re.search(r"Theorem claim : (.*?)\. Proof", text)[1]


@pytest.fixture(scope="module")
def complaints(coq):
    texts = [coq.exported(ac.lemma(*lemma, timeout=300)) for lemma in LEMMAS]
    net = ac.mlp([2, 1, 1], "sigmoid", weights=[[[1, 1]], [[1]]], biases=[[0], [0]])
    cases = [(ac.lemma(statement, assume, timeout=300), "lemma", *change) for statement, assume, *change in CHANGES]
    for constraint, assume, *change in CONSTRAINTS:
        cases.append((ac.audit(net, constraint, box="-inf:inf", assume=assume, timeout=300), "satisfied", *change))
    for result, kind, old, new in cases:
        text = coq.exported(result, kind)
        assert old in text, text
        texts += [text, text.replace(old, new)]
    return coq.complaints(texts)


@pytest.mark.parametrize("place", range(len(LEMMAS)), ids=[statement for statement, _ in LEMMAS])
def test_coq_accepts_a_lemma_or_its_counterexample(complaints, place):
    assert complaints[place] is None


@pytest.mark.parametrize("place", range(len(CHANGES + CONSTRAINTS)), ids=[case[0] for case in CHANGES + CONSTRAINTS])
def test_coq_refuses_a_false_theorem(complaints, place):
    of_true, of_false = complaints[len(LEMMAS) + 2 * place :][:2]
    assert of_true is None
    assert of_false and "Syntax" not in of_false and "was not found" not in of_false


@pytest.mark.parametrize(
    ("statement", "assume", "expected"),
    [
        ("tanh(h*t) < h*t", ["h > 0", "t > 0"], "forall h t : R, 0 < h -> 0 < t -> tanh (h * t) < h * t"),
        ("log(t)/t < 1", ["t > 0"], "forall t : R, 0 < t -> (0 < t /\\ t <> 0) /\\ ln t / t < 1"),
        ("t/t = 1", [], "~ (0 <> 0 /\\ 0 / 0 = 1)"),
    ],
)
def test_the_theorem_says_what_the_lemma_does_and_that_it_is_defined(tmp_path, statement, assume, expected):
    assert theorem(exported(tmp_path / "out", statement, assume)) == expected


def test_a_lemma_without_a_sure_proof_is_left_out_with_the_reason(tmp_path):
    (entry,) = exported(tmp_path / "out", "sin(t) + cos(t) <= sqrt(2)")
    assert "no method that shows" in entry["reason"]


STEPS = {
    "tail": 'lemma = "1 - tanh(t) <= 2*exp(-2*t)"',
    "family": 'lemma = "1 - tanh(m*s) <= 3*exp(-2*m*s)"\nfor.m = [2, 3]\ndepends_on = ["tail"]',
    "known": 'lemma = "sin(cos(t)) < cos(sin(t))"',
    "near": 'lemma = "sin(cos(2*s)) < cos(sin(2*s)) + d"\nassume = "d >= 0"\ndepends_on = ["known"]',
    "far": 'lemma = "sin(cos(2*s)) < cos(sin(2*s)) + exp(s) + d"\nassume = "d >= 0"\ndepends_on = ["near"]',
}


def test_a_step_uses_the_theorems_of_others_and_shows_what_is_assumed(coq, tmp_path):
    def write(**statuses):
        for name, text in STEPS.items():
            status = statuses.get(name, "proved")
            (tmp_path / "proof" / "steps" / f"{name}.toml").write_text(f'title = "A"\nstatus = "{status}"\n{text}\n')

    (tmp_path / "proof" / "steps").mkdir(parents=True)
    write()
    assert ac.prove(tmp_path / "proof", regenerate=True).ok
    write(known="assumed", near="follows", far="follows")
    (tmp_path / "proof" / "certificates" / "known.lemma.json").unlink()
    done = ac.export(tmp_path / "proof", to="coq", out=tmp_path / "out")
    assert (len(done.exported), done.skipped, done.complaints) == (5, [], [])
    texts = {name: (tmp_path / "out" / f"{name}.v").read_text("utf-8") for name in ("tail", "family", "near", "far")}
    assert texts["family"].count("Claims.tail.lemma.claim") == 2 and "Claims.near.lemma.claim" in texts["far"]
    assert "(forall t : R, sin (cos t) < cos (sin t)) ->" in theorem(" ".join(texts["far"].split()))
    for name, text in texts.items():
        assert coq.complaint(text, name) is None
