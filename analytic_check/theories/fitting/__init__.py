"""Exact interpolants of data, and what they do with a constraint."""

from analytic_check.theories.fitting import relations, stationary
from analytic_check.theories.fitting.basin import step_matrices
from analytic_check.theories.fitting.conflicts import rows_out_of_range
from analytic_check.theories.fitting.fit import Fit, Interpolant, Weights, hull
from analytic_check.theories.fitting.interpolant import FIGURES, interpolant_of
from analytic_check.theories.fitting.krawczyk import Numerics
from analytic_check.theories.fitting.learnability import Unlearnable, analytic_throughout
from analytic_check.theories.fitting.learned import DefinedNear, inequalities_at, violation_bound
from analytic_check.theories.fitting.linear_form import LinearForm, is_affine, keeps_affine
