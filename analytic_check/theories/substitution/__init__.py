"""Bounds on deep networks, by backward substitution and by branching on inputs and units."""

from analytic_check.theories.substitution.branching import (
    WEIGHT_UNIT,
    Below,
    Cells,
    Clauses,
    Confined,
    Multipliers,
    begun,
    branched,
    by_no_cells,
    raised,
    regrouped,
    tightened,
)
from analytic_check.theories.substitution.layers import Layers, is_layered
from analytic_check.theories.substitution.polygons import Polygon
