"""Subdividing a box, with tight enclosures on its cells."""

from analytic_check.theories.covers.activations import whole_activations
from analytic_check.theories.covers.cells import FLOAT_DEPTH, PRECISIONS, Cells, leaves
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.relaxing import METHODS, enclose, relaxations, values_per_cell
from analytic_check.theories.covers.rules import CellTest, cell_test, hazards
from analytic_check.theories.covers.spans import Span
