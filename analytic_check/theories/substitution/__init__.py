"""Bounds on deep networks, by backward substitution and by branching on inputs and units."""

from analytic_check.theories.substitution.branching import (
    WEIGHT_UNIT,
    Cells,
    Confined,
    Multipliers,
    begun,
    branched,
    by_no_cells,
    raised,
    regrouped,
    rejoined,
    singled_out,
    tightened,
)
from analytic_check.theories.substitution.clauses import (
    Below,
    Clauses,
    by_excesses,
    by_shortfalls,
    defined_by_excesses,
    violation_below,
)
from analytic_check.theories.substitution.layers import Layers, is_layered
from analytic_check.theories.substitution.polygons import Polygon
from analytic_check.theories.substitution.twins import by_twins
