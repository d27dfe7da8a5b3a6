"""Finding the pivots that give a Jacobian's exact rank."""

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Claim, Field, Json
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.weights.formulas import identity_evidence
from analytic_check.theories.weights import Map, eliminated, no_input, read_map

_BITS = (128, 512, 4096)


def prove_rank(problem: Problem, question: Json) -> Claim:
    """`question` holds the statement's fields but for the shape, the rank and the verdict."""
    function, box = read_map(problem, Field(question, "question")), no_input(problem)
    rows, columns = function.shape
    fit: Json = {}
    if question["of"] == "fit":
        fit["fit"] = identity_evidence(function.value, box, (), "the stored weights fit the data")
    for bits in _BITS:
        pivots, rest = _pivots(function, bits)
        evidence = {"bits": bits, "pivots": pivots, **fit}
        if len(pivots) < min(rows, columns):
            evidence["rest"] = find_identity(rest, box)
            if evidence["rest"] is None:
                continue
        verdict = "full" if len(pivots) == rows else "deficient"
        statement = {**question, "rows": rows, "columns": columns, "rank": len(pivots), "verdict": verdict}
        return certify(problem, "rank", statement, evidence)
    raise NotProved(f"the rank is at least {len(pivots)}, and exact algebra does not show that it is no more")


def _pivots(function: Map, bits: int) -> tuple[list[list[int]], Node]:
    """Complete pivoting, for as long as some entry is certainly not zero."""
    matrix, pivots = function.jacobian, []
    with AUTO.at(bits, smooth=True) as balls:
        values = run(matrix, balls, {})
        analytic = balls.finite(values).all() and balls.finite(run(function.source, balls, {})).all()
        require(analytic, "the stored weights may put the network on a kink or a pole")
        while (certain := balls.signs(values)[0] != 0).any():
            sizes = np.where(certain, np.abs(balls.approximate(values)[0]), -1)
            row, column = divmod(int(sizes.argmax()), function.shape[1])
            pivots.append([row, column])
            rest = eliminated(matrix, function.shape, row, column)[1]
            matrix, values = rest, run(rest, balls, {matrix: values})
    return pivots, matrix
