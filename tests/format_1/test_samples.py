"""Files that the first release wrote or accepted. Every later release must read them unchanged: never regenerate them.

`batches` has one certificate to a line. A certificate is replayed in every arithmetic, unless `arithmetics.json` lists
fewer: in the others the release was slow. The pytest plugin also collects each step of `lemmas` as a test.
"""

import hashlib
import json
from pathlib import Path

import pytest

import analytic_check as ac

HERE = Path(__file__).parent
ARITHMETICS = json.loads((HERE / "arithmetics.json").read_text())
SAMPLES = {path.stem: path.read_bytes() for path in sorted(HERE.glob("certificates/*.json"))} | {
    f"{path.stem}-{number}": line
    for path in sorted(HERE.glob("batches/*.jsonl"))
    for number, line in enumerate(path.read_bytes().splitlines(), 1)
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_released_certificate_replays_whole(name):
    stated = [(claim["kind"], claim["statement"]) for claim in json.loads(SAMPLES[name])["claims"]]
    for arithmetic in ARITHMETICS.get(name, ["auto", "arb", "mpmath"]):
        found = ac.verify(json.loads(SAMPLES[name]), arithmetic)
        assert found.valid, f"{arithmetic}: {found.reason}"
        assert [(claim["kind"], claim["statement"]) for claim in found.claims] == stated


def test_every_released_kind_of_claim_has_a_sample():
    kinds = {claim["kind"] for sample in SAMPLES.values() for claim in json.loads(sample)["claims"]}
    assert kinds == {
        *("taylor", "zeros", "analytic", "inductive_bias", "satisfied", "interpolant", "learnability", "bound"),
        *("volume", "identity", "sign", "rank", "forced", "descent", "basin"),
    }


@pytest.mark.parametrize("folder", ["lemmas", "unlearnability"])
def test_a_released_proof_folder_keeps_its_statuses(folder):
    proof = ac.prove(HERE / folder)
    assert {step.id: step.status for step in proof.steps} == json.loads((HERE / f"statuses/{folder}.json").read_text())
    assert proof.ok


def test_no_sample_was_edited_or_removed():
    recorded = {name: digest for digest, name in map(str.split, (HERE / "SHA256SUMS").read_text().splitlines())}
    samples = [path for path in HERE.glob("*/**/*") if path.is_file() and "__pycache__" not in path.parts]
    found = {path.relative_to(HERE).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in samples}
    assert found == recorded
