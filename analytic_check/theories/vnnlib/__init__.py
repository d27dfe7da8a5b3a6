"""Whether some input meets linear conditions on a network's inputs and outputs."""

from analytic_check.theories.vnnlib.claim import Unmet, by_bounds, meaning, unmet
