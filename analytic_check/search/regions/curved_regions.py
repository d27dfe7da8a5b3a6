"""Regions in which h is analytic but not affine."""

import numpy as np

from analytic_check.elaborate.evidence import Context
from analytic_check.kernel import Json
from analytic_check.search.regions.linear_programs import Program, multipliers_json
from analytic_check.search.regions.patterns import find_vanishing
from analytic_check.theories.regions.partition import Region
from analytic_check.theories.regions.polytopes import Multipliers, Row
from analytic_check.theories.regions.regions import Judge


def find_good(judge: Judge, region: Region) -> tuple[list[Json], np.ndarray]:
    """Details for `Judge.require_good`, and the elements of h that they leave unsettled."""
    details: list[Json] = []
    unsettled, h = judge.unsettled(region), judge.problem.h
    if unsettled.any() and (zero := find_vanishing(h, region.pattern, judge.partition.cell(region), unsettled)):
        details.append(zero)
        unsettled[zero["elements"]] = False
    if not unsettled.any() or not (judge.eps or (np.array(judge.problem.relations)[unsettled] != "=").any()):
        return details, unsettled
    polytope, listed = region.polytope, []
    program = Program(polytope)

    def best(row: Row) -> Multipliers:
        # Not rounded, since a bound may be touched exactly, as by a clip.
        chosen = program.maximise(row).multipliers
        listed.append(multipliers_json(chosen))
        return chosen

    ranges = judge.ranges(region, best)
    return [*details, {"ranges": listed}], unsettled & ~judge.enclosed(region, ranges, Context())
