"""Files that a release wrote or accepted. Every later release must read them unchanged: never regenerate them.

They are in `format_1` and `format_2`, where `batches` has one certificate to a line. A certificate is replayed in every
arithmetic, unless `arithmetics.json` lists fewer: in the others its release was slow. The pytest plugin also collects
each step of `format_1/lemmas` as a test.
"""

import hashlib
import json
from pathlib import Path

import pytest

import analytic_check as ac
from analytic_check.elaborate.claims import THEORIES

FORMATS = sorted(Path(__file__).parents[1].glob("format_*"))


def samples_in(folder):
    fewer = json.loads((folder / "arithmetics.json").read_text())
    samples = {path.stem: path.read_bytes() for path in sorted(folder.glob("certificates/*.json"))} | {
        f"{path.stem}-{number}": line
        for path in sorted(folder.glob("batches/*.jsonl"))
        for number, line in enumerate(path.read_bytes().splitlines(), 1)
    }
    everywhere = ["auto", "arb", "mpmath"]
    return {f"{folder.name}/{name}": (sample, fewer.get(name, everywhere)) for name, sample in samples.items()}


SAMPLES = {name: entry for folder in FORMATS for name, entry in samples_in(folder).items()}
STATUSES = [path for folder in FORMATS for path in sorted(folder.glob("statuses/*.json"))]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_released_certificate_replays_whole(name):
    sample, arithmetics = SAMPLES[name]
    stated = [(claim["kind"], claim["statement"]) for claim in json.loads(sample)["claims"]]
    for arithmetic in arithmetics:
        found = ac.verify(json.loads(sample), arithmetic)
        assert found.valid, f"{arithmetic}: {found.reason}"
        assert [(claim["kind"], claim["statement"]) for claim in found.claims] == stated


def test_every_kind_of_claim_has_a_sample():
    in_proofs = [path.read_bytes() for folder in FORMATS for path in folder.glob("*/certificates/*.json")]
    samples = [*in_proofs, *(sample for sample, _ in SAMPLES.values())]
    assert {claim["kind"] for sample in samples for claim in json.loads(sample)["claims"]} == set(THEORIES)


@pytest.mark.parametrize("statuses", STATUSES, ids=lambda path: f"{path.parents[1].name}/{path.stem}")
def test_a_released_proof_folder_keeps_its_statuses(statuses):
    proof = ac.prove(statuses.parents[1] / statuses.stem)
    assert {step.id: step.status for step in proof.steps} == json.loads(statuses.read_text())
    assert proof.ok


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_no_sample_was_edited_or_removed(folder):
    recorded = {name: digest for digest, name in map(str.split, (folder / "SHA256SUMS").read_text().splitlines())}
    samples = [path for path in folder.glob("*/**/*") if path.is_file() and "__pycache__" not in path.parts]
    found = {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in samples}
    assert found == recorded
