"""The share of a box on which the violation is at most eps, from the exact volumes of activation regions."""

import math
from collections.abc import Iterable
from fractions import Fraction

from analytic_check import numbers
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_regular
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.calculus import has_jump
from analytic_check.network.graph import Node, rewrite
from analytic_check.numbers import Interval
from analytic_check.theories.regions.partition import Region
from analytic_check.theories.regions.patterns import with_pattern
from analytic_check.theories.regions.regions import Judge
from analytic_check.theories.volume.null_sets import equality, require_null
from analytic_check.theories.volume.polytope_volume import volume

_EXACT_BITS, _ROUNDED = 4096, 1 << 256


def share_by_regions(judge: Judge, evidence: Field, context: Context) -> Interval:
    h, relations, partition = judge.problem.h, judge.problem.relations, judge.partition
    if defined := "defined" in evidence:
        require_regular(without_steps(h), partition.box, False, evidence["defined"], context)
    good, unknown, any_bad = [], [], False
    for region, verdict, details in partition.leaves(evidence["steps"]):
        if verdict == "good":
            require(defined and has_null_kinks(region), "h is not shown to be defined almost everywhere in a region")
            judge.require_good(region, details, context)
            good.append(region.polytope)
        elif verdict == "open":
            unknown.append(region.polytope)
        elif verdict == "null":
            require(not judge.eps and len(details) == 1, "a null set of zeros says nothing about a positive eps")
            f = equality(with_pattern(h, region.pattern), relations, details[0]["element"])
            require_null(f, partition.cell(region), details[0], context)
        else:
            require(verdict == "bad" and judge.is_bad(region), "a region is not shown to be bad")
        any_bad |= verdict in ("bad", "null")
    if not (any_bad or unknown):
        return Interval(Fraction(1), Fraction(1))
    lo, hi = total(map(volume, good))
    return Interval(lo, min(hi + total(map(volume, unknown)).hi, Fraction(1)))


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
