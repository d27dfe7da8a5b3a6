"""Lemmas: formulas in real variables that hold under hypotheses."""

from analytic_check.theories.lemma.claim import meaning, sequent
from analytic_check.theories.lemma.conditions import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Condition,
    Entails,
    Some,
    atoms_of,
    complement,
)
from analytic_check.theories.lemma.statement import Lemma
from analytic_check.theories.lemma.words import lemma_words, value_words
