"""The activation regions of a piecewise network."""

from analytic_check.theories.regions.classifier import Classifier
from analytic_check.theories.regions.partition import Cut, Region
from analytic_check.theories.regions.patterns import (
    Pattern,
    Vanishing,
    as_pattern,
    signs_on_cells,
    switches,
    with_pattern,
)
from analytic_check.theories.regions.polytopes import Multipliers, Polytope, Row, negated
from analytic_check.theories.regions.rules import HoldsUnlessListed
