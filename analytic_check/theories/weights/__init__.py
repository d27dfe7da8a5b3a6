"""Formulas in a network's weights."""

from analytic_check.theories.weights.formulas import STEP_SIZE, formula_json, no_input
from analytic_check.theories.weights.identities import descent_gap, formula_gap, remainder
from analytic_check.theories.weights.rank import Map, eliminated, read_map
