"""Files as the first release wrote them. Every later release must read them unchanged, so never regenerate them.

The pytest plugin also collects each step of `lemmas` as a test.
"""

import json
from pathlib import Path

import pytest

import analytic_check as ac
from analytic_check.kernel.claims import kinds

HERE = Path(__file__).parent
SAMPLES = sorted(HERE.glob("certificates/*.json"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_released_certificate_replays_whole(path):
    stated = [
        {"kind": claim["kind"], "statement": claim["statement"]} for claim in json.loads(path.read_text())["claims"]
    ]
    assert ac.verify(path).to_json() == {"valid": True, "claims": stated, "reason": None}


def test_every_kind_of_claim_has_a_sample():
    assert {claim["kind"] for path in SAMPLES for claim in json.loads(path.read_text())["claims"]} == set(kinds())


def test_a_released_proof_folder_keeps_its_statuses():
    proof = ac.prove(HERE / "lemmas")
    assert proof.ok and len(proof.steps) == 3
