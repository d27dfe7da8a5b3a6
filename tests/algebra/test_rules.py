"""Each hypothesis of these rules is needed."""

from fractions import Fraction

import pytest
from forging import assert_rejected
from shorthand import between, f, field

import analytic_check as ac
from analytic_check import budget, limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain, Zero
from analytic_check.kernel.algebra import backwards
from analytic_check.kernel.algebra.exact import row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import TooHard
from analytic_check.kernel.graph_format import problem_json
from analytic_check.kernel.identities import around
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Constraint, Problem
from analytic_check.readers.expressions import read_expression

X = build.inputs(1)


def certificate(function, kind, statement, evidence, relation="="):
    problem = Problem(function, 1, (Constraint(build.call(X, function.size), relation),))
    claim = {"kind": kind, "statement": statement, "evidence": evidence}
    return {"format": 1, "subject": problem_json(problem), "claims": [claim]}


def identity_certificate(function, identity):
    statement = {"box": [["1", "2"]], "verdict": "yes", "witness": None}
    return certificate(function, "satisfied", statement, {"defined": {}, "holds": {"identity": identity}})


W = build.weight("w", ())


CONTEXT = Context()


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


ARB = reals.arb_reals()


@pytest.fixture
def algebra():
    with ARB.precision(64):
        yield Algebra(ARB)


@pytest.mark.parametrize("place", [0, 1])
def test_regrouping_needs_every_element_to_vanish(place):
    factors = [Fraction(1), Fraction(1)]

    def claim():
        function = build.sub(build.mul(X, build.add(X, build.const(factors))), build.add(build.mul(X, X), X))
        return identity_certificate(function, {"cuts": [], "backwards": []})

    assert ac.verify(claim()).valid
    factors[place] += Fraction(1, 10**60)
    assert_rejected(claim(), "does not give zero")


def test_regrouping_names_only_nodes_that_exist():
    function = build.sub(build.mul(X, build.add(X, 1)), build.add(build.mul(X, X), X))
    last = len(walk(function)) - 1
    assert ac.verify(identity_certificate(function, {"cuts": [], "backwards": [last]})).valid
    assert_rejected(identity_certificate(function, {"cuts": [], "backwards": [last + 1]}), "backwards")


def test_products_with_zero_count_as_work():
    zeros = Node("mul", (build.const(0), build.broadcast(X, 40)))
    table = build.matmul(zeros, zeros, (40, 1, 40))
    with AUTO.reals.precision(64):
        algebra = Algebra(AUTO.reals, 6000)
        root = build.matmul(table, zeros, (40, 40, 1))
        found = backwards.elements(
            root,
            {root},
            backwards.Naming(algebra, Simplifier()),
            {table: row([algebra.lift(0)] * 1600), X: row([algebra.pi])},
        )
        with pytest.raises(TooHard):
            list(found)


def test_proofs_cannot_nest_without_end():
    inverse = build.power(build.add(X, 1), -1)
    towers = build.mul(X, inverse), build.sub(1, inverse)
    for _ in range(2 * limits.NESTED_PROOFS):
        towers = [build.apply("exp", build.mul(Fraction(-13, 5), tower)) for tower in towers]
    assert_rejected(identity_certificate(build.sub(*towers), {"cuts": []}), "nested proofs")


def test_an_identity_near_a_point_needs_both_algebra_and_analyticity():
    evidence = {"cuts": [], "near": ["1/2"], "bits": 64, "analytic": {}}
    identity(Zero(f("abs(x) - x"), Domain((between("1/4", 1),))), field(evidence), CONTEXT)
    for text, reason in (("abs(x) - x", "analytic"), ("x - 1/2", "algebra")):
        with refused(reason):
            identity(Zero(f(text), Domain((between(-1, 1),))), field(evidence), CONTEXT)


def test_an_identity_near_a_point_needs_every_coordinate_in_the_box():
    evidence, zero = (
        {"cuts": [], "near": ["0", "5"], "bits": 64, "analytic": {}},
        read_expression("x[0] - x[0] + 0*x[1]")[0],
    )
    with refused("outside the box"):
        identity(Zero(zero, Domain((between(-1, 1),) * 2)), field(evidence), CONTEXT)


@pytest.mark.parametrize("x", [0, 1, -1])
def test_the_neighbourhood_of_a_point_is_open(x):
    (side,) = around((Fraction(x),), (between(-1, 1),), 64)
    assert side.lo < x < side.hi


@pytest.mark.parametrize("h", [build.concat([0, X]), build.add(X, 0), build.mul(2, X), W])
def test_an_identity_holds_for_every_element_and_every_weight(h):
    with refused("algebra"):
        identity(Zero(h, Domain((between(-1, 1),))), field({"cuts": []}), CONTEXT)


def test_a_common_factor_with_one_atom_that_may_vanish_brings_no_pole(algebra):
    x, y = algebra.symbol(), algebra.symbol()
    for p in (algebra.pi * x + algebra.pi * y, x * algebra.exp(y) + y * algebra.exp(y), x * y * (x + y)):
        assert algebra.is_total(algebra.factor(p)[2])


def test_a_long_step_looks_at_the_clock(algebra, monkeypatch):
    looks = []
    monkeypatch.setattr(budget, "tick", lambda: looks.append(1))
    algebra.steps_left = 1000
    algebra.spend(100)
    assert looks
