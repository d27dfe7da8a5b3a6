"""A function of one input as a product of powers, with the signs that each factor seems to have."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any

from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.network.graph import Node, walk
from analytic_check.network.lines import T
from analytic_check.numbers import REALS
from analytic_check.search.algebra.factoring import factored, written_factors
from analytic_check.search.algebra.normal_form import NormalForm
from analytic_check.search.lemma.special_points import Samples
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, ZERO
from analytic_check.theories.zeros import Factors

_BITS = 512


def signed_factors(f: Node, lo: Any, hi: Any) -> Iterator[list[tuple[Node, int, int]]]:
    """Each factorisation first with strict signs, and then with 0 allowed for the factors that are not divided by."""
    for factors in _factorisations(f):
        seen = [reduce(or_, Samples(g, lo, hi).signs) & (NEGATIVE | POSITIVE) for g, _ in factors]
        for zero in (0, ZERO):
            yield [(g, n, signs | zero * (n > 0)) for (g, n), signs in zip(factors, seen, strict=True)]


def _factorisations(f: Node) -> Iterator[Factors]:
    if sum(T in walk(g) for g, _ in written_factors(f)) > 1:
        yield written_factors(f)
    found = []
    with suppress(NotProved), AUTO.reals.precision(_BITS):
        form = NormalForm(f, (REALS,), (), False, True)
        found = [(form.graph_of(p), n) for p, n in factored(form, form.polynomials[0])]
    if found:
        yield found
