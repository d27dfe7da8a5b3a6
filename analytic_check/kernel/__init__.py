"""The core: propositions, facts, and the rules that every theory shares. It checks choices, and makes none.

Untrusted code reaches it through these names alone.
"""

from analytic_check.kernel import evaluation, identities, ranges, signs, structure
from analytic_check.kernel.algebra import vanishing
from analytic_check.kernel.algebra.exact import Exact, row, symbols_for
from analytic_check.kernel.algebra.functions import LONG, Algebra
from analytic_check.kernel.algebra.polynomials import TURN, Monomial, Poly, Rational, TooHard
from analytic_check.kernel.algebra.vanishing import Vanishes
from analytic_check.kernel.claims import Claim, Json, from_claim
from analytic_check.kernel.constants import (
    Constant,
    End,
    Side,
    are_rational,
    constant_json,
    read_constant,
    read_ends,
    read_side,
    sides_json,
)
from analytic_check.kernel.facts import Fact, Follows, Proposition
from analytic_check.kernel.fields import Field, binary_json, box_json, point_json, tensor_json
from analytic_check.kernel.graph_format import (
    graph_json,
    is_packed,
    problem_json,
    read_function,
    read_graph,
    read_problem,
)
from analytic_check.kernel.propositions import (
    Analytic,
    Defined,
    Domain,
    Encloses,
    Hypothesis,
    Nonnegative,
    Pointwise,
    Singular,
    StrictSign,
    Undefined,
    Zero,
)
from analytic_check.kernel.transfer import received, sent
