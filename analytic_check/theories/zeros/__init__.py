"""Counting the zeros of a function of one input."""

from analytic_check.theories.zeros.counting import product_of
from analytic_check.theories.zeros.propositions import Factors, HasZeros
from analytic_check.theories.zeros.taylor_models import TaylorModels
from analytic_check.theories.zeros.words import unresolved_words
