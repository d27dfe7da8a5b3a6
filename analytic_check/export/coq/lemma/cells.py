"""Halving a box until `interval` shows the goal, or refutes a hypothesis, on each cell."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.export.coq import intervals, signs
from analytic_check.export.coq.lemma.context import Context
from analytic_check.export.coq.lemma.line import ends_of
from analytic_check.export.coq.terms import Skipped, Term, compare, variables_in, walk

Box = dict[Term, tuple[Fraction, Fraction]]

_SUBCELLS = 256  # into which a cell is cut, to see whether `interval` could take it whole
_MOST_DEPTH = 24


def box_around(context: Context, *terms: Term) -> Box:
    """Make the prover know both ends of each variable."""
    for x in variables_in(*terms):
        for side, end in ends_of(context, x).items():
            if end.term:
                relation = compare(x, ">=" if side < 0 else "<=", end.term)
                context.prover.assume(relation, context.show(relation))
        if x not in context.prover.bounds:
            raise Skipped
    return {x: context.prover.bounds[x][:2] for x in variables_in(*terms)}


def by_cells(context: Context, goal: Term, enough: Sequence[Term], depth: int = 0) -> None:
    """Each of `enough` gives the goal by linear arithmetic."""
    budget.tick()
    box = box_around(context, *enough)
    for term, wanted in map(signs.as_sign, enough):
        relation = signs.as_relation(term + 1 - 1, wanted)  # the facts may leave the term itself no sign
        if _seems_to_hold(relation, box) and context.tried(intervals.by_intervals, context.prover, relation):
            return context.know(relation)
    if not box or depth == _MOST_DEPTH:
        raise Skipped
    x = max(box, key=lambda x: box[x][1] - box[x][0])
    halves = [compare(x, relation, sum(box[x], Fraction(0)) / 2) for relation in ("<=", ">=")]
    return context.cases(goal, halves, lambda _: by_cells(context, goal, enough, depth + 1))


def _seems_to_hold(relation: Term, box: Box) -> bool:
    term, wanted = signs.as_sign(relation)
    if any(part.op in ("erfc", "heaviside", "if_positive", "real_power") for part in walk(term)):
        return False
    n, cells = max(round(_SUBCELLS ** (1 / max(len(box), 1))), 1), {}
    for places, (x, (lo, hi)) in zip(np.indices([n] * len(box)), box.items(), strict=True):
        cuts = np.linspace(float(lo), float(hi), n + 1)
        cells[x] = cuts[places], cuts[places + 1]
    least, most = intervals.ranges(intervals.elementary(term), cells)
    return bool((1 in wanted and (least > 0).all()) or (-1 in wanted and (most < 0).all()))
