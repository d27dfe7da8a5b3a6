"""Sums over a finite index."""

import pytest

from analytic_check.errors import InputError
from analytic_check.readers.logic import read_lemma


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("sum(k*t^k, k, 1, 3)", "t + 2*t^2 + 3*t^3"),
        ("-sum(t - k, k, -1, 0)^2", "-((t + 1) + t)^2"),
        ("sum(t, k, 1, 0) + u", "u"),
        ("sum(sum(j*k, j, 1, k), k, 1, 1 + 1)", "7"),
        ("sum(k^2, k, -2, -2) + k", "4 + k"),
        ("sum(binomial(4, k), k, 0, 5) + factorial(4)", "40"),
        ("sum(diff(tanh(t), t, n), n, 1, 2)", "diff(tanh(t), t) + diff(tanh(t), t, 2)"),
        ("sum(max(t, k), k, 1, 1)", "max(t, 1)"),
    ],
)
def test_a_sum_is_its_terms(text, written):
    assert read_lemma(f"{text} > 0", []) == read_lemma(f"{written} > 0", [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sum(k, k, 1, n)", "an end of a sum must be a whole number"),
        ("sum(k, k, 1, 1/2)", "an end of a sum must be a whole number"),
        ("sum(k, k, 1)", "takes a term"),
        ("sum(, k, 1, 2)", "takes a term"),
        ("sum(sum(k, k, 1, 2), k, 1, 2)", "a name of its own"),
        ("sum(k, k, 1, 2", "unbalanced|unexpected|missing"),
        ("sum(k, k, 0, 1000)", "limited to 1,000"),
        ("sum(sum(sum(t, i, 1, 999), j, 1, 999), k, 1, 999)", "once written out"),
        ("factorial(t)", "one whole number"),
        ("binomial(3, -1)", "two whole numbers"),
    ],
)
def test_a_malformed_sum_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_lemma(f"{text} > 0", [])
