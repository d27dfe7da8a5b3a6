"""Upper bounds on the number of zeros in cells, from signs. Each rule takes a batch."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import starmap

import numpy as np

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.evaluation import signs_on
from analytic_check.kernel.facts import Proposition, inference
from analytic_check.kernel.signs import TROUBLE, ZERO
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.theories.zeros.propositions import AtMost, Cited, Nonvanishing, Row, Signs
from analytic_check.theories.zeros.taylor_models import TaylorModels

Inferred = tuple[Proposition, Iterable[Proposition]]


@inference
def by_evaluation(f: Node, points: Sequence[Fraction], bits: int, arithmetic: Arithmetic) -> Inferred:
    """A ball that excludes 0 has the sign of the value in it."""
    require(f.size == 1, "signs are those of one function")
    with arithmetic.at(bits) as balls:
        signs = balls.signs(run(f, balls, {T: balls.points([[point] for point in points])}))[:, 0]
    return Signs(f, tuple(zip(points, np.broadcast_to(signs, len(points)).tolist(), strict=True))), ()


@inference
def by_taylor_models(
    f: Node,
    cells: Sequence[Interval],
    orders: Sequence[int],
    model: tuple[int, int],
    arithmetic: Arithmetic,
    show: Callable[[TaylorModels, Nonvanishing], object] | None = None,
) -> Inferred:
    """Each cell gets the first of the orders to which a model of this degree and precision gives a sign.

    A search may be shown the models once they have been used.
    """
    degree, bits = model
    require(f.size == 1, "signs are those of one function")
    require(all(0 <= order <= degree for order in orders), "a cell's model has too low a degree")
    with arithmetic.at(bits, smooth=True) as balls:
        models, found = TaylorModels(f, cells, degree, balls), np.full(len(cells), None)
        for order in reversed(orders):
            found[models.signs(order) != 0] = order
        conclusion = Nonvanishing(f, tuple(zip(starmap(Interval, cells), found.tolist(), strict=True)))
        if show:
            show(models, conclusion)
    return conclusion, ()


def never_zero(f: Node, on: Interval) -> bool:
    return f.size == 1 and not signs_on(f, (on,), True)[f][0] & (ZERO | TROUBLE)


@inference
def by_signs(f: Node, on: Interval) -> Inferred:
    """The signs of its parts keep f from 0 and from every singularity."""
    require(never_zero(f, on), "the function may vanish")
    return Nonvanishing(f, ((on, 0),)), ()


@inference
def by_gluing(f: Node, cells: Iterable[tuple[Interval, int | None, Sequence[Row]]]) -> Inferred:
    """A derivative has no zero on a cell if it has none on pieces that cover it, from left to right."""
    cited, rows = Cited(), []
    for cell, order, pieces in cells:
        reached = cell.lo
        for row in pieces:
            piece, shown = cited.read(row, Nonvanishing, f)
            require(shown == order and piece.lo <= reached, "a piece has another order, or leaves a gap")
            reached = piece.hi
        require(order is None or (len(pieces) and cell.hi <= reached), "the pieces do not cover their cell")
        rows.append((Interval(*cell), order))
    return Nonvanishing(f, tuple(rows)), cited.premises


@inference
def by_rolle(cells: Nonvanishing, ends: Sequence[Sequence[Row]]) -> Inferred:
    """Where its k-th derivative has no zero, f has at most k. If it is monotone with one sign at both ends, none."""
    require(type(cells) is Nonvanishing, "Rolle's theorem needs derivatives without zeros")
    cited, rows = Cited(), []
    for (cell, order), signs in zip(cells.rows, ends, strict=True):
        if signs:
            (lo, left), (hi, right) = (cited.read(row, Signs, cells.f) for row in signs)
            require(order == 1 and cell == (lo, hi), "the signs are not those at the ends of a monotone cell")
        rows.append((cell, 0 if signs and left * right > 0 else order))
    return AtMost(cells.f, tuple(rows)), [cells, *cited.premises]
