"""Sorting the activation regions of a piecewise network into good and bad, for their exact volumes."""

from contextlib import suppress

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.kernel import Json
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.regions.curved_regions import find_good
from analytic_check.search.regions.partition import Search, Step
from analytic_check.search.volume.null_sets import find_null
from analytic_check.theories.regions import Classifier, Region, with_pattern
from analytic_check.theories.violation import Holds
from analytic_check.theories.volume import has_null_kinks, without_steps

_PATIENCE = 32  # regions that may stay open, if no other has been decided


class RegionSearch:
    def __init__(self, holds: Holds) -> None:
        self.classifier, self.reason, self.undecided = Classifier(holds), "", 0
        self.search, self._defined = Search(self.classifier, self._verdict), None
        with suppress(OutOfTime), budget.searching(0.2):
            self._defined = find_regular(without_steps(holds.f), holds.domain.box, False, 20_000)

    def run(self) -> Json:
        """Evidence for `by_regions`, with what the search did not reach left open."""
        try:
            self.search.run()
        except OutOfTime as error:
            self.reason = f"{error} after {self.search.regions:,} regions"
        except (NotProved, InputError) as error:
            self.reason = str(error)
        return {"steps": self.search.steps()} | ({} if self._defined is None else {"defined": self._defined})

    def _verdict(self, region: Region) -> Step:
        classifier = self.classifier
        if classifier.is_bad(region):
            return ["bad"]
        details, unsettled = find_good(classifier, region)
        if not unsettled.any() and self._defined is not None and has_null_kinks(region):
            return ["good", *details]
        equalities = np.flatnonzero(unsettled & (np.array(classifier.relations) == "="))
        if not classifier.eps and len(equalities):
            formula = with_pattern(classifier.h, region.pattern)
            if null := find_null(formula, equalities.tolist(), classifier.partition.cell(region), 64):
                return ["null", null]
        self.undecided += 1
        if self.undecided > _PATIENCE + self.search.regions // 2:
            raise NotProved("most regions are not polytopes on which h is affine")
        return ["open"]
