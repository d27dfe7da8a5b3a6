"""Formulas in a network's weights."""

from analytic_check.theories.weights.formulas import STEP_SIZE, formula_json, no_input, read_formula
from analytic_check.theories.weights.identities import descent_gap, formula_gap, remainder
from analytic_check.theories.weights.rank import Map, eliminated, read_map
from analytic_check.theories.weights.runs import Runs
from analytic_check.theories.weights.space import Space
from analytic_check.theories.weights.words import weights_words
