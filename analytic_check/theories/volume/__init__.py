"""The fraction of a box on which the violation is small."""

from analytic_check.theories.volume.cell_fractions import WHOLE, Sublevel, domain_restrictions, summed
from analytic_check.theories.volume.null_sets import DerivativeBounds
from analytic_check.theories.volume.propositions import EVERYTHING, NOTHING
from analytic_check.theories.volume.region_volume import has_null_kinks, without_steps
