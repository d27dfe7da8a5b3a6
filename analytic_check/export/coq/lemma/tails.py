"""Elementary bounds on a function, which are sharp as its argument runs out to an end."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from analytic_check.export.coq import signs
from analytic_check.export.coq.lemma.linear import Polynomials
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import ONE, PI, Term, apply, number


class Bound(NamedTuple):
    term: Term
    lemma: str  # with places for the arguments, and then for the proofs of the conditions
    arguments: list[Term]
    conditions: list[tuple[Term, Signs]]
    relation: str = "<="


def sharp_bound(polynomials: Polynomials, z: Term, way: int, far: int, size: Callable[[Term], Any]) -> Iterator[Bound]:
    """One or none, from above if the way is 1. `far` is the sign of the argument at the end, and `size` a term's."""
    (u,), half = z.args, f"proj{1 + (way > 0)}"
    name, gaussian = "right" if far > 0 else "left", apply("exp", -(u**2))
    if z.op in ("sin", "cos"):
        yield Bound(number(way), f"({half} ({z.op}_range {{}}))", [u], [])
    elif z.op == "erfc" and way != far:
        yield Bound(number(1 + way), f"({half} (erfc_range {{}}))", [u], [], "<")
    elif z.op == "erfc":
        limit = gaussian if far > 0 else number(2) - gaussian
        yield Bound(limit, f"({half} (erfc_{name} {{}} {{}}))", [u], [(u, frozenset([0, far]))])
    elif z.op == "atan":
        limit = (PI / 2 if far > 0 else -(PI / 2)) - (u / (ONE + u**2) if way == far else ONE / u)
        yield Bound(limit, f"({half} (atan_{name} {{}} {{}}))", [u], [(u, frozenset([far]))])
    elif len(p := polynomials.of(u)) > 1:
        terms = (polynomials.written(p.ring.of_terms({m: c})) for m, c in p.terms.items())
        m = max(terms, key=size)
        limit, lemma = apply("ln", m) + (u - m) / (m if way > 0 else u), "ln_above" if way > 0 else "ln_below"
        yield Bound(limit, f"({lemma} {{}} {{}} {{}} {{}})", [u, m], [(u, signs.POSITIVE), (m, signs.POSITIVE)])
