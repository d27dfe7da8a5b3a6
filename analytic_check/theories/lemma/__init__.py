"""Lemmas: formulas in real variables that hold under hypotheses."""

from analytic_check.theories.lemma.cells import EntailsOnCells
from analytic_check.theories.lemma.claim import meaning, sequent, sequent_of
from analytic_check.theories.lemma.conditions import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    SIGNS,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Condition,
    Entails,
    Some,
    at,
    atoms_of,
    complement,
    replaced,
    rewritten,
)
from analytic_check.theories.lemma.intervals import (
    Approach,
    SignBetween,
    critical_arguments,
    expanded_signs,
    innermost_waves,
    sufficient_signs,
    used_operations,
)
from analytic_check.theories.lemma.logic import possible_signs
from analytic_check.theories.lemma.statement import Lemma, read_statement
from analytic_check.theories.lemma.two_points import MOVING
from analytic_check.theories.lemma.words import lemma_words, value_words
