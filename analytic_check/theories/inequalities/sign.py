"""Every element of h is defined and strictly positive, or strictly negative, on the whole box."""

from functools import partial

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_cover
from analytic_check.kernel.fields import Field
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import enclose

SIGNS = {"positive": 1, "negative": -1}


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    test = partial(has_sign, problem.h, SIGNS[statement["verdict"].text(SIGNS)])
    require_cover(statement["box"].box(problem.inputs), evidence, test, context)


def has_sign(h: Node, sign: int, enclosures: Enclosures, cells: Cells) -> np.ndarray:
    (span,) = enclose([h], enclosures, cells)
    return (span.finite() & (span.signs() == sign)).all(axis=1)
