"""The fraction of each cell on which the violation is at most eps."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import mul

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference
from analytic_check.kernel.propositions import Defined, Zero
from analytic_check.network import build
from analytic_check.network.calculus import needs_no_negative
from analytic_check.network.graph import Node
from analytic_check.network.transposes import used_elements
from analytic_check.numbers import Interval
from analytic_check.theories.covers.cells import Cells, leaves
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.regions.patterns import Vanishing
from analytic_check.theories.violation import Holds, forbidden_signs
from analytic_check.theories.volume.propositions import Volume

WHOLE = 1 << 30  # fractions of a cell are counted in these parts, so that their sums are exact
# From the sizes of the slopes, with a row for each input, to the sizes that are used. The rest counts as error.
ChooseSlopes = Callable[[np.ndarray], np.ndarray]


@inference
def by_cells(
    holds: Holds, vanishing: Vanishing, codes: np.ndarray, choose: ChooseSlopes, arithmetic: Arithmetic
) -> tuple[Volume, list[Proposition]]:
    """The cells fill the box and overlap only in faces. They are measured by the function of the patterns.

    Where that is another form of f and is undefined, nothing is known of f, so such points stay in doubt.
    """
    form, box = vanishing.h, holds.domain.bounded_box
    premises = [*vanishing.premises(box), *agreement(holds, form)]
    restrictions = domain_restrictions(form) if form == holds.f else []
    sublevel, lo, hi = (
        Sublevel(form, holds.relations, holds.eps, vanishing, choose, restrictions),
        Fraction(0),
        Fraction(0),
    )
    for bits, cells in leaves(Cells.whole(box), codes):
        with arithmetic.at(bits) as enclosures:
            least, most = sublevel.on(enclosures, cells)
        lo, hi = lo + summed(least, cells), hi + summed(most, cells)
    return Volume(holds, Interval(lo, hi)), premises


def agreement(holds: Holds, form: Node) -> list[Proposition]:
    """They imply that, wherever the form is defined on the box, f is too and has the same values."""
    f, domain = holds.f, holds.domain
    require(form.size == f.size, "the other form of h has another size")
    return [] if form == f else [Defined(f, domain), Zero(build.sub(f, form), domain)]


@dataclass(frozen=True)
class Sublevel:
    """The points at which the function is defined, and violates its relations by at most eps."""

    function: Node
    relations: Sequence[str]
    eps: Fraction
    vanishing: Vanishing
    choose: ChooseSlopes
    restrictions: Sequence[Node] = ()  # operations that leave h undefined if any of their elements is

    def on(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        """The least and the most parts of each cell that lie in the set, as two rows."""
        parts: list[np.ndarray] = []
        for relaxed in relaxations([self.function], enclosures, cells):
            start = sum(part.shape[1] for part in parts)
            parts.append(self.of_run(relaxed, cells[start : start + relaxed.cells]))
        return np.hstack(parts)

    def of_run(self, relaxed: Relaxation, cells: Cells) -> np.ndarray:
        span, e = relaxed.span(self.function), relaxed.e
        zero = self.vanishing.on(relaxed) & span.finite()
        outside = np.zeros((2, len(cells), self.function.size), np.int64)
        negative, positive = forbidden_signs(self.relations)
        for sign, side, forbidden in ((1, span, positive), (-1, -span, negative)):
            doubtful = forbidden & ~zero & ~side.at_most(self.eps)
            certain = doubtful & span.finite() & (e.signs(side.lo - e.number(self.eps)) > 0)
            exceeding = np.stack([certain, doubtful]) * WHOLE
            crossed = np.nonzero(doubtful & ~certain & span.finite())
            if len(crossed[0]) and relaxed.forms[self.function].slopes is not None:
                exceeding[:, crossed[0], crossed[1]] = self._exceeding(relaxed, cells, sign, *crossed)
            outside += exceeding
        for node in self.restrictions:
            outside[:, np.broadcast_to(_is_undefined(relaxed, node), len(cells))] = WHOLE
        return np.maximum(WHOLE - np.stack([outside[1].sum(axis=1), outside[0].max(axis=1)]), 0)

    def _exceeding(self, relaxed: Relaxation, cells: Cells, sign: int, rows: np.ndarray, columns: np.ndarray) -> Array:
        """An element is centre + slopes . u, give or take an error, so two planes bound where it exceeds eps."""
        e, form, size = relaxed.e, relaxed.forms[self.function], self.function.size
        blank = e.floats(np.zeros((len(cells), size)))
        slopes = (form.slopes + blank)[:, rows, columns]
        error = (blank if form.remainder is None else form.remainder + blank)[rows, columns]
        if adjoints := relaxed.adjoints(self.function):
            traced = e.concatenate([_traced_error(relaxed, weights) + blank[:, :1] for weights in adjoints])
            error = e.select(e.nonnegative(error - traced[rows, columns]), traced[rows, columns], error)
        near = np.array(self.choose(np.abs(e.approximate(slopes))), np.float64)
        usable = near.shape == (relaxed.inputs, len(rows)) and (np.isfinite(near) & (near >= 0)).all()
        require(usable, "each slope needs a finite size that is not negative")
        chosen = e.floats(np.where(e.signs(slopes) < 0, -near, near))
        misfit = e.magnitude(slopes - chosen) + e.magnitude(slopes) * _overhang(relaxed, cells)[rows].swapaxes(0, 1)
        error = error + misfit.sum(0)
        centre = (form.centre + blank)[rows, columns]
        excess = (centre if sign > 0 else -centre) - e.number(self.eps)[0]
        # By symmetry, slopes . u > -t on the same fraction as slopes . u < t.
        sizes = -np.sort(-near, axis=0).T
        return np.stack([_below(e, sizes, excess - error)[0], _below(e, sizes, excess + error)[1]])


def domain_restrictions(h: Node) -> list[Node]:
    """The logarithms and roots of which h uses every element, at every input.

    A step or a division at 0 is left out: under a unit that is off, it stands in a derivative that does exist.
    """
    return [node for node, used in used_elements(h, {}).items() if needs_no_negative(node) and used.all()]


def _is_undefined(relaxed: Relaxation, node: Node) -> np.ndarray:
    """The cells on all of which some element of the operation is undefined."""
    span = relaxed.forms[node.args[0]].span
    return np.asarray((span.signs() < 0 if node.op == "power" else span.at_most(0)).any(axis=1))


def _traced_error(relaxed: Relaxation, weights: dict[Node, Array]) -> Array:
    """Each local model's rest, with its weight in one element."""
    e = relaxed.e
    rests = ((e.magnitude(weight) * relaxed.models[node].error).sum(-1)[:, None] for node, weight in weights.items())
    return sum(rests, start=relaxed.zero)


def _overhang(relaxed: Relaxation, cells: Cells) -> Array:
    """How far the u of the relaxation, whose cell is rounded outwards, can be from the u of the true cell."""
    e, radii = relaxed.e, relaxed.forms[build.inputs(relaxed.inputs)].slope_norm
    widths = e.points([[side.width for side in cells.box]]) * e.floats(np.ldexp(1.0, -cells.depth))
    overhang = e.number(2) - widths * e.power(radii, Fraction(-1))
    return e.select(e.finite(overhang), e.magnitude(overhang), e.number(2))


def _below(e: Enclosures, sizes: np.ndarray, t: Array) -> np.ndarray:
    """Bounds on the parts of the cube [-1, 1]^n with sizes . u < t, by inclusion and exclusion over its corners."""
    parts, counts = np.array([[0], [WHOLE]]).repeat(len(sizes), axis=1), (sizes > 0).sum(axis=1)
    for k in np.unique(counts[counts > 0]).tolist():
        rows, corners = np.flatnonzero(counts == k), np.array(list(itertools.product((1.0, -1.0), repeat=k)))
        scale = e.power(e.floats(sizes[rows, :1]), Fraction(-1))
        a = e.floats(sizes[rows, :k]) * scale
        heights = e.apply("relu", t[rows][:, None] * scale + e.dot(a, e.floats(corners.T)))
        total = reduce(mul, [heights] * k, e.floats(corners.prod(axis=1)[None])).sum(-1)
        whole = reduce(mul, (a[:, j] for j in range(k)), e.number(math.factorial(k) << k)[0])
        lo, hi = np.clip(e.bounds(total * e.power(whole, Fraction(-1))), 0, 1)
        parts[:, rows] = np.floor(lo * WHOLE), np.ceil(hi * WHOLE)
    return parts


def summed(parts: np.ndarray, cells: Cells) -> Fraction:
    """The fraction of the box that these parts of the cells make up."""
    depths = cells.halvings()
    terms = (Fraction(int(parts[depths == depth].sum()), WHOLE << depth) for depth in np.unique(depths).tolist())
    return sum(terms, start=Fraction(0))
