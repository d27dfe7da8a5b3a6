"""On what share of the box is the violation at most eps?"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check import budget, limits
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.volume import by_regions, from_earlier
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Claim, Domain, Field, Json, box_json, graph_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, has_text, last_place, round_down, round_up, size_in_bits, to_text
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.algebra.simplify import simplified
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.answer import Answer
from analytic_check.search.audit.holds import find_holds
from analytic_check.search.audit.witness import easy_witness
from analytic_check.search.regions.partition import is_affordable
from analytic_check.search.regions.patterns import looks_zero, signs_at
from analytic_check.search.sampling import samples
from analytic_check.search.volume.cell_volume import CellVolumes
from analytic_check.search.volume.null_sets import find_null, find_rate
from analytic_check.search.volume.region_volume import RegionSearch
from analytic_check.theories.regions import switches
from analytic_check.theories.violation import Holds
from analytic_check.theories.volume import EVERYTHING, NOTHING

_FEW_REGIONS, _FEW_INPUTS = 1_200, 8  # patterns among the samples, up to which exact volumes come first
_EXACT_BITS = 200  # a longer exact share is stated as a narrow enclosure


def measure(problem: Problem, box: Box, eps: Fraction, gap: Fraction, earlier: Sequence[Claim] = ()) -> Answer:
    """The reason is empty unless the enclosure is wider than the gap."""
    search = _Search(problem, box, eps, gap, Context(earlier=tuple(earlier)))
    with budget.watching() as stops, suppress(OutOfTime), budget.searching(0.55):
        search.run()
    try:
        claim = budget.undisturbed(lambda: certify(problem, "volume", search.statement(), search.evidence, earlier))
    except OutOfTime as error:
        return Answer.failed(error)
    reason = "; ".join(filter(None, search.reasons)) or str(stops[0] if stops else "the search fell short of the gap")
    return Answer(claim, "" if search.is_done() else reason)


class _Search:
    def __init__(self, problem: Problem, box: Box, eps: Fraction, gap: Fraction, context: Context) -> None:
        self.problem, self.box, self.eps, self.gap, self.context = problem, box, eps, gap, context
        self.share, self.reasons = Interval(Fraction(0), Fraction(1)), list[str]()
        self.holds = Holds(problem.h, Domain(box), tuple(problem.relations), eps)
        self.function, self.form = problem.h, Json()
        self.evidence: Json = {}
        self.further: Json = {}

    def statement(self) -> Json:
        return {"box": box_json(self.box), "eps": to_text(self.eps), "volume": self.share.to_json(), **self.further}

    def is_done(self) -> bool:
        return self.share.width <= self.gap

    def _narrow(self, share: Interval) -> bool:
        before, self.share = self.share, Interval(max(self.share.lo, share.lo), min(self.share.hi, share.hi))
        return self.share != before

    def run(self) -> None:
        if from_earlier(self.holds, self.context):
            self._narrow(EVERYTHING)
        equalities = [i for i, relation in enumerate(self.problem.relations) if relation == "="]
        null = None
        with suppress(OutOfTime), budget.searching(0.2):
            null = find_null(self.problem.h, equalities, self.box)
        if null:
            self.evidence["null"], self.further["tends_to_zero"] = null, True
            self._narrow(self.share if self.eps else NOTHING)
        elif self.share != EVERYTHING and not easy_witness(self.problem, self.box, climb=False):
            with suppress(OutOfTime), budget.searching(0.3):
                self._try_holding()
        if self.share != EVERYTHING or null:
            with suppress(OutOfTime, NotProved), budget.searching(0.2):
                self._simplify()
        if self.share.width:
            with budget.searching(0.8 if null else 1):
                self._enclose()
        if null:
            with budget.searching(0.8):
                self._add_rate(null["element"])

    def _try_holding(self) -> None:
        holds = find_holds(self.problem, self.box)
        if holds is not None and (defined := find_regular(self.problem.h, self.box, False)) is not None:
            self.evidence |= {"holds": holds, "defined": defined}
            self._narrow(EVERYTHING)

    def _simplify(self) -> None:
        """An h at the level of rounding noise is enclosed far better with its cancellations carried out."""
        h = self.problem.h
        if not looks_zero(h, samples(self.box, 32)).any() or (form := simplified(h, self.box)) in (None, h):
            return
        defined = find_regular(h, self.box, False)
        if form and defined is not None and (identity := find_identity(build.sub(h, form), self.box)):
            self.function = form
            self.form = {"defined": defined, "form": graph_json(form, walk(h)), "identity": identity}

    def _enclose(self) -> None:
        exact = is_affordable(self.problem)
        if exact and self._has_few_regions():
            with suppress(OutOfTime), budget.searching(0.7):
                self._by_regions()
            if not self.is_done():
                self._by_cells()
        elif exact and switches(self.problem.h):
            with budget.searching(0.6):
                self._by_cells()
            if not self.is_done():
                self._by_regions()
        else:
            self._by_cells()

    def _has_few_regions(self) -> bool:
        h = self.problem.h
        if not switches(h):
            # Sums and products alone may well be affine, which is one region.
            return not any(node.op in ("apply", "power", "pi") for node in walk(h))
        patterns = np.unique(signs_at(h, samples(self.box, 4096)), axis=0)
        return len(self.box) <= _FEW_INPUTS and len(patterns) <= _FEW_REGIONS

    def _by_regions(self) -> None:
        # The rest of the time is for the volumes, which the statement needs.
        with budget.searching(0.55):
            search = RegionSearch(self.holds)
            evidence = search.run()
        self.reasons += [search.reason]
        fact = by_regions(self.holds, Field(evidence, "regions"), self.context)
        share = fact.conclusion.range
        if max(map(size_in_bits, share)) > _EXACT_BITS:
            digits = 20 if share.width * 10**20 < share.hi else 6
            share = Interval(round_down(share.lo, digits), round_up(share.hi, digits))
        if all(map(has_text, share)) and self._narrow(share):
            self.evidence["regions"] = Proved(evidence, fact)

    def _by_cells(self) -> None:
        survey = CellVolumes(self.problem, self.function, self.box, self.eps)
        survey.narrow(self.gap * Fraction(9, 10), limits.VOLUME_CELLS)
        self.reasons += [survey.reason]
        if self._narrow(_with_slack(survey.share)):
            self.evidence["cells"] = {**self.form, **survey.evidence()}

    def _add_rate(self, element: int) -> None:
        if found := find_rate(build.element(self.function, element), self.box):
            rate, evidence = found
            self.further["rate"], self.evidence["rate"] = rate, {**self.form, **evidence, "element": element}
            self._narrow(
                Interval(
                    Fraction(0), _root_above(Fraction(rate["constant"]) ** rate["order"] * self.eps, rate["order"])
                )
            )


def _with_slack(share: Interval) -> Interval:
    """Short, and with room for another arithmetic, which finds slightly different parts of the cells in doubt."""
    if not share.width:
        return share
    unit = last_place(share.width, 3)
    slack = share.width / 40
    lo, hi = (share.lo - slack) // unit * unit, -(-(share.hi + slack) // unit) * unit
    return Interval(max(lo, Fraction(0)), min(hi, Fraction(1)))


def _root_above(value: Fraction, order: int) -> Fraction:
    if not value:
        return value
    lo, hi = Fraction(0), Fraction(2) ** ((value.numerator.bit_length() - value.denominator.bit_length()) // order + 2)
    for _ in range(16):
        middle = (lo + hi) / 2
        lo, hi = (lo, middle) if middle**order >= value else (middle, hi)
    return round_up(hi, 3)
