"""The claim whether some values of the learned weights fit the data exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.claims import Claim, Json, meaning_of
from analytic_check.kernel.facts import Fact, Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting import words
from analytic_check.theories.fitting.conflicts import Conflict
from analytic_check.theories.fitting.existence import Fits
from analytic_check.theories.fitting.fit import Fit, Interpolant

FIGURES = ("distance", "rank", "dimension", "reduced_dimension")


@dataclass(frozen=True)
class NearStored(Proposition):
    """Each weight of the point's box is within this distance of the stored one."""

    point: Interpolant
    distance: Fraction


@rule(NearStored)
def by_distance(goal: NearStored, arithmetic: Arithmetic) -> tuple[()]:
    require(goal.point.distance(arithmetic) <= goal.distance, "the distance may be larger")
    return ()


def interpolant(problem: Problem, stated: Json, locate: Callable[[Fit], Interpolant]) -> Fact:
    """A "yes" says only that there is such a point. Its meaning names one, which later claims can speak of."""

    @meaning_of("interpolant", words.interpolant)
    def meaning(problem: Problem, statement: Field) -> list[Proposition]:
        fit = Fit.read(problem, statement)
        if statement["verdict"].text(("yes", "no")) == "no":
            require(all(statement[key].is_null() for key in FIGURES), "without an interpolant there are no figures")
            rows = statement["conflicting_rows"].integers(1, len(fit.rows))
            return [Conflict(fit, frozenset(row - 1 for row in rows))]
        point = locate(fit)
        require(point.fit == fit, "the point is about other data or tensors")
        rank = len(point.equations)
        statement["rank"].integer(rank, rank)
        given, absent = ("dimension", "reduced_dimension")[:: 1 if rank == fit.equations else -1]
        statement[given].integer(fit.size - rank, fit.size - rank)
        require(statement[absent].is_null(), f"{absent} must be null")
        return [Fits.all_data(point), NearStored(point, statement["distance"].number())]

    return meaning(problem, stated)


def interpolant_of(*earlier: Claim) -> Interpolant:
    """The point that the one `interpolant` claim among these has proved to fit its data."""
    claims = [claim for claim in earlier if claim.kind == "interpolant"]
    require(len(claims) == 1, "one earlier claim must certify an interpolant")
    proved = claims[0].meaning[0]
    require(isinstance(proved, Fits), "no interpolant has been certified")
    return proved.point
