"""Taylor coefficients, and the radius of convergence."""

from analytic_check.theories.taylor import plane, rules, series, terms
from analytic_check.theories.taylor.formulas import Condition, HasFormulas, read_formulas, unmet
from analytic_check.theories.taylor.jets import Jets
from analytic_check.theories.taylor.laurent import Laurent, TooShort
from analytic_check.theories.taylor.line import is_narrow, read_line
from analytic_check.theories.taylor.rules import ORIGIN, HasRadius, HasSeries, at_origin
from analytic_check.theories.taylor.words import (
    condition_text,
    formula_text,
    is_axis,
    line_words,
    place_words,
    radius_words,
    weights_words,
)
