"""The weights for which h is identically zero."""

from analytic_check.theories.parameters.claim import meaning
from analytic_check.theories.parameters.rules import (
    GAUSSIAN,
    MISH,
    TANH,
    Derivative,
    Family,
    IfZero,
    Segment,
    Unit,
    alternatives,
)
from analytic_check.theories.parameters.statement import Branch, Question, branches_json, condition_of, read_branches
from analytic_check.theories.parameters.words import branches_words, heading
