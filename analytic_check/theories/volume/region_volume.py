"""The fraction of a box on which the violation is at most eps, from the exact volumes of activation regions."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from analytic_check import numbers
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference
from analytic_check.kernel.propositions import Defined
from analytic_check.network import build
from analytic_check.network.calculus import has_jump
from analytic_check.network.graph import Node, rewrite
from analytic_check.numbers import Interval, Point
from analytic_check.theories.regions.classifier import Classifier, Good
from analytic_check.theories.regions.partition import Region
from analytic_check.theories.regions.patterns import with_pattern
from analytic_check.theories.violation import Holds
from analytic_check.theories.volume.null_sets import equality, null_zeros
from analytic_check.theories.volume.polytope_volume import volume
from analytic_check.theories.volume.propositions import EVERYTHING, Volume

_EXACT_BITS, _ROUNDED = 4096, 1 << 256


class Null(NamedTuple):
    """Ends a region in which that equality holds only on a null set. Its formula there is not zero at the point."""

    element: int
    point: Point


@inference
def by_polytopes(holds: Holds, steps: Iterable[object], arithmetic: Arithmetic) -> tuple[Volume, list[Proposition]]:
    """The regions cover the box and overlap only in faces. Each ends as `Good`, `Null`, "bad" or "open"."""
    classifier, h = Classifier(holds), holds.f
    good, unknown, premises, any_bad = [], [], list[Proposition](), False
    for region, leaf in classifier.partition.leaves(steps):
        if isinstance(leaf, Good):
            require(has_null_kinks(region), "h is not shown to be defined almost everywhere in a region")
            premises += classifier.premises(region, leaf, arithmetic)
            good.append(region.polytope)
        elif isinstance(leaf, Null):
            require(not holds.eps, "a null set of zeros says nothing about a positive eps")
            f = equality(with_pattern(h, region.pattern), holds.relations, leaf.element)
            premises += null_zeros(f, classifier.partition.cell(region), leaf.point)
            any_bad = True
        elif leaf == "open":
            unknown.append(region.polytope)
        else:
            require(leaf == "bad" and classifier.is_bad(region), "a region is not shown to be bad")
            any_bad = True
    premises += [Defined(without_steps(h), holds.domain)] if good else []
    if not (any_bad or unknown):
        return Volume(holds, EVERYTHING), premises
    lo, hi = total(map(volume, good))
    return Volume(holds, Interval(lo, min(hi + total(map(volume, unknown)).hi, Fraction(1)))), premises


def without_steps(h: Node) -> Node:
    """Defined wherever h is, and also at the kinks under its derivatives."""
    return rewrite(h, lambda node, args: build.where(args[0], 1, 0) if has_jump(node) else node.with_args(args))


def has_null_kinks(region: Region) -> bool:
    """Each step, which is undefined at 0, has an affine argument other than the zero function."""
    arguments = (region.values[node.args[0]] for node in region.pattern if has_jump(node))
    return all((forms.known & forms.nonzero).all() for forms in arguments)


def total(volumes: Iterable[Interval]) -> Interval:
    """Exact until the denominators grow long, and rounded outwards from then on."""
    lo = hi = Fraction(0)
    for part in volumes:
        lo, hi = lo + part.lo, hi + part.hi
        if max(map(numbers.size_in_bits, (lo, hi))) > _EXACT_BITS:
            lo, hi = Fraction(math.floor(lo * _ROUNDED), _ROUNDED), Fraction(math.ceil(hi * _ROUNDED), _ROUNDED)
    return Interval(lo, hi)
