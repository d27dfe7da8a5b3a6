"""The claims of `audit`, `bound` and `zeros` with exact or infinite ends, hypotheses and logic."""

from analytic_check.theories.domains.claims import (
    CanBeFalse,
    by_witness,
    constraint_of,
    satisfied_meaning,
    zeros_meaning,
)
from analytic_check.theories.domains.rules import (
    GROWTHS,
    AnalyticOn,
    SingularIn,
    Unbounded,
    by_exact_place,
    by_hazards,
    by_outer_box,
    by_place,
    by_strict_shares,
    excesses,
    freed,
    within,
)
from analytic_check.theories.domains.scope import Scope
from analytic_check.theories.domains.zeros import Recurring, by_middle
