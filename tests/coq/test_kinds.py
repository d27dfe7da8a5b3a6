"""Coq accepts the export of each kind of claim, and refuses it once a constant makes it false."""

import pytest

import analytic_check as ac

# A result, and a change to its export that makes the theorem false.
CASES = {
    "bound": (lambda: ac.bound("sin(x) - x", box="0:1"), ("sin x - x", "sin x - 2 * x")),
}


@pytest.fixture(scope="module")
def complaints(coq):
    texts = []
    for result, (old, new) in CASES.values():
        text = coq.exported(result())
        assert old in text, text
        texts += [text, text.replace(old, new)]
    found = coq.complaints(texts)
    return dict(zip(CASES, zip(found[::2], found[1::2], strict=True), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_coq_accepts_the_theorem_and_refuses_a_false_one(complaints, case):
    of_true, of_false = complaints[case]
    assert of_true is None
    assert of_false and "Syntax" not in of_false and "was not found" not in of_false
