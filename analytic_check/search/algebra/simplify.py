"""Carrying out a function's exact cancellations, so that enclosures need not."""

import math
from collections.abc import Iterator
from contextlib import suppress

from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.identity import BITS
from analytic_check.errors import NotProved
from analytic_check.kernel import Poly, identities
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.numbers import Box
from analytic_check.search.algebra.cuts import cut_ladder, symbols_of
from analytic_check.search.algebra.normal_form import NormalForm
from analytic_check.search.points import generic_point

_HARMLESS_BITS = 10


def simplified(h: Node, box: Box) -> Node | None:
    """The form of h that cancels least, among those tried. It may hold only near one point: prove it before use."""
    best, least = None, math.inf
    for form, loss in _forms(h, box, symbols_of(h, ())):
        if best is None or loss < least - _HARMLESS_BITS:
            best, least = form, loss
        if least <= _HARMLESS_BITS:
            break
    return best


def _forms(h: Node, box: Box, symbols: frozenset[Node]) -> Iterator[tuple[Node, float]]:
    near = box if symbols else identities.around(generic_point(box, 0), box, 4 * BITS)
    for cuts in cut_ladder(h, symbols):
        for keep_waves in (False, True):
            forms = []
            with suppress(NotProved), AUTO.reals.precision(4 * BITS):
                form = NormalForm(h, near, cuts | symbols, not symbols, keep_waves)
                forms.append(_written(form, [(p, form.lift(1)) for p in form.polynomials]))
            with suppress(NotProved), AUTO.reals.precision(4 * BITS):
                if forms and forms[0][1] > _HARMLESS_BITS:
                    forms.append(_written(form, [_ratio(form, p) for p in form.polynomials]))
            yield from forms
            if forms:
                break


def _ratio(form: NormalForm, p: Poly) -> tuple[Poly, Poly]:
    numerator, outside = form.cleared(p)
    denominator = form.cleared(form.term({atom: -e for atom, e in outside.items()}))[0]
    if numerator and len(numerator) == len(denominator):
        # A softmax head plus a tiny term leaves a multiple of its own denominator.
        (c, m, rest), (d, n, other) = form.factor(numerator), form.factor(denominator)
        if rest.terms == other.terms:
            return form.term(m, c) * form.power(form.term(n, d), -1), form.lift(1)
    return numerator, form.term(outside)


def _written(form: NormalForm, ratios: list[tuple[Poly, Poly]]) -> tuple[Node, float]:
    graph = build.concat(build.mul(form.graph_of(p), form.graph_of(scale)) for p, scale in ratios)
    return graph, max(_lost_bits(form, p) for p, _ in ratios)


def _lost_bits(form: NormalForm, p: Poly) -> float:
    """How much smaller the sum is than its terms."""
    if len(p) <= 1 and not any(form.atoms[a].kind == "sum" and e > 0 for m in p.terms for a, e in m):
        return 0
    spelled = form.substitute(p, {a: form.atoms[a].body for a in p.atoms() if form.atoms[a].kind == "sum"})
    sizes = sum(abs(form.values.of(form.term(dict(m), c)).re) for m, c in spelled.terms.items())
    value = form.values.of(p).re
    return float((sizes / abs(value)).log()) / math.log(2) if spelled and reals.sign(value) else 10_000 + len(p)
