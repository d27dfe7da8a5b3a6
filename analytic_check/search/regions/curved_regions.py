"""Regions in which h is analytic but not affine."""

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.kernel import Json
from analytic_check.search.regions.linear_programs import Program, multipliers_json
from analytic_check.search.regions.patterns import find_vanishing
from analytic_check.theories.regions import Classifier, Multipliers, Region, Row


def find_good(classifier: Classifier, region: Region) -> tuple[list[Json], np.ndarray]:
    """The details of a good region, and the elements of h that they leave unsettled."""
    details: list[Json] = []
    unsettled, h = classifier.unsettled(region), classifier.h
    if unsettled.any() and (zero := find_vanishing(h, region.pattern, classifier.partition.cell(region), unsettled)):
        details.append(zero)
        unsettled[zero["elements"]] = False
    if not unsettled.any() or not (classifier.eps or (np.array(classifier.relations)[unsettled] != "=").any()):
        return details, unsettled
    polytope, listed = region.polytope, []
    program = Program(polytope)

    def best(row: Row) -> Multipliers:
        # Not rounded, since a bound may be touched exactly, as by a clip.
        chosen = program.maximise(row).multipliers
        listed.append(multipliers_json(chosen))
        return chosen

    ranges = classifier.ranges(region, best)
    return [*details, {"ranges": listed}], unsettled & ~classifier.enclosed(region, ranges, AUTO)
