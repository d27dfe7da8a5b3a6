"""Sorting the activation regions of a piecewise network into good and bad, for their exact volumes."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.kernel import Json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.regions.curved_regions import find_good
from analytic_check.search.regions.partition import Search, Step
from analytic_check.search.volume.null_sets import find_null
from analytic_check.theories.regions.partition import Region
from analytic_check.theories.regions.patterns import with_pattern
from analytic_check.theories.regions.regions import Judge
from analytic_check.theories.volume.region_volume import has_null_kinks, without_steps

_PATIENCE = 32  # regions that may stay open, if no other has been decided


class RegionSurvey:
    def __init__(self, problem: Problem, box: Box, eps: Fraction) -> None:
        self.judge, self.reason, self.undecided = Judge(problem, box, eps), "", 0
        self.search, self._defined = Search(self.judge, self._verdict), None
        with suppress(OutOfTime), budget.searching(0.2):
            self._defined = find_regular(without_steps(problem.h), box, False, 20_000)

    def run(self) -> Json:
        """Evidence for `share_by_regions`, with what the search did not reach left open."""
        try:
            self.search.run()
        except OutOfTime as error:
            self.reason = f"{error} after {self.search.regions:,} regions"
        except (NotProved, InputError) as error:
            self.reason = str(error)
        return {"steps": self.search.steps()} | ({} if self._defined is None else {"defined": self._defined})

    def _verdict(self, region: Region) -> Step:
        judge = self.judge
        if judge.is_bad(region):
            return ["bad"]
        details, unsettled = find_good(judge, region)
        if not unsettled.any() and self._defined is not None and has_null_kinks(region):
            return ["good", *details]
        equalities = np.flatnonzero(unsettled & (np.array(judge.problem.relations) == "="))
        if not judge.eps and len(equalities):
            formula = with_pattern(judge.problem.h, region.pattern)
            if null := find_null(formula, equalities.tolist(), judge.partition.cell(region), 64):
                return ["null", null]
        self.undecided += 1
        if self.undecided > _PATIENCE + self.search.regions // 2:
            raise NotProved("most regions are not polytopes on which h is affine")
        return ["open"]
