"""Whether constraints hold, for the stored weights or for all."""

from analytic_check.theories.audit.margin import HasMargin, margin_of, without_inequalities
from analytic_check.theories.audit.rounding import TOLERANCE, fixed_constants, with_constants
from analytic_check.theories.audit.words import witness_words
