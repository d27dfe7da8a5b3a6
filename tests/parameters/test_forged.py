"""Lies about the weights for which h is zero, and steps that lack a hypothesis."""

from fractions import Fraction
from functools import cache

import pytest
from forging import assert_rejected, edited, leaves
from shorthand import between, f

import analytic_check as ac
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain
from analytic_check.network import build
from analytic_check.network.lines import T
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS
from analytic_check.search.lemma.task import by_identity
from analytic_check.theories.lemma import POSITIVE, ZERO, All, Atom, Entails, Some, rewriting
from analytic_check.theories.parameters import Derivative, IfZero, Segment, Unit, branches_json, rules

STATEMENT, PROOFS = "claims.0.statement", "claims.0.evidence.proofs"
A, W = build.weight("a", ()), build.weight("w", ())
ZERO_NODE, ONE = build.const(0), build.const(1)
AXIS = Segment(0, (Fraction(0),), (Fraction(1),))
WHOLE = Derivative(0, ())


@cache
def certificate(h="a*tanh(w*x) + tanh(x)", parameters="a, w"):
    return ac.zeros(h, parameters=parameters, timeout=None).certificate


def paths(found, key):
    return [path for path in leaves(found) if path.endswith(f".{key}")]


@pytest.mark.parametrize("h", ["a*tanh(w*x) + tanh(x)", "a*sin(w*x) + sin(x)"])
def test_a_dropped_branch(h):
    lie = edited(edited(certificate(h), f"{STATEMENT}.zero_when.1", ...), f"{PROOFS}.1", ...)
    assert_rejected(lie)
    for path in paths(lie, "index"):
        lie = edited(lie, path, 0)
    assert_rejected(lie, "does not give zero")


def test_a_false_branch():
    lie = edited(certificate(), f"{STATEMENT}.zero_when", lambda old: [*old, [old[0][0], old[1][1]]])
    assert_rejected(edited(lie, PROOFS, lambda old: [*old[:2], old[0], *old[2:]]), "does not give zero")


def test_a_branch_without_one_of_its_equations():
    assert_rejected(edited(certificate(), f"{STATEMENT}.zero_when.0.1", ...))


def test_a_wrong_coefficient():
    found = certificate("a*sin(w*x) + sin(x)")
    for path in paths(found, "coefficients"):
        lie = edited(found, f"{path}.0", [{"op": "const", "values": ["1"]}])
        assert_rejected(lie, "a coefficient is not shown to equal its formula")
        assert_rejected(edited(found, f"{path}.-1", [{"op": "const", "values": ["1"]}]), "a coefficient")
    assert paths(found, "coefficients")


def test_a_wrong_or_missing_unit():
    found = certificate()
    first = paths(found, "units")[0]
    assert_rejected(edited(found, f"{first}.0.terms.0.times", [{"op": "const", "values": ["2"]}]), "give zero")
    assert_rejected(edited(found, f"{first}.1", ...))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("verdict", "zero"),
        ("verdict", "nonzero"),
        ("complete", False),
        ("data", [["1", "1"]]),
        ("on", ["5", "6"]),
        ("on", ["0", "0"]),
        ("zero_at", ...),
        ("zero_at.branch", 1),
        ("not_zero_at.x", ["0"]),
        ("not_zero_at.weights", [[{"op": "const", "values": [value]}] for value in ("-1", "1")]),
    ],
)
def test_a_changed_statement(path, value):
    assert_rejected(edited(certificate(), f"{STATEMENT}.{path}", value))


def test_some_branches_cannot_pass_for_all():
    found = certificate("a*relu(w*x) - relu(x)")
    assert_rejected(edited(found, f"{STATEMENT}.complete", True))
    assert_rejected(edited(found, f"{STATEMENT}.verdict", "depends"), "needs all the branches")


def goal(h="tanh(x)", box=REALS):
    return IfZero(f(h), (box,), (), ())


@pytest.mark.parametrize("entire", ["tanh(x)", "sigmoid(x)", "softplus(x)", "atan(x)", "1/(1 + x^2)", "exp(relu(x))"])
def test_a_part_with_singularities_is_not_entire(entire):
    with pytest.raises(NotProved, match="entire"):
        rules.by_poles(goal(), WHOLE, [Unit((ONE,), ZERO_NODE, {((0,), 1): ONE})], f(entire))


@pytest.mark.parametrize(
    "unit",
    [
        Unit((T,), ZERO_NODE, {((0,), 1): ONE}),
        Unit((ONE,), T, {((0,), 1): ONE}),
        Unit((ONE,), ZERO_NODE, {((0,), 1): T}),
        Unit((ONE,), ZERO_NODE, {((0,), 0): ONE}),
        Unit((ONE,), ZERO_NODE, {((-1,), 1): ONE}),
        Unit((ONE, ONE), ZERO_NODE, {((0,), 1): ONE}),
        Unit((ONE,), ZERO_NODE, {((0, 1), 1): ONE}),
    ],
)
def test_a_unit_has_constant_parts_and_a_pole(unit):
    with pytest.raises(NotProved):
        rules.by_poles(goal(), WHOLE, [Unit((W,), A, {((0,), 1): ONE}), unit], ZERO_NODE)


def test_poles_leave_every_exception_open():
    units = [Unit((W,), ONE, {((0,), 1): A}), Unit((ONE,), A, {((0,), 1): ONE})]
    _, *cases = rules.by_poles(goal(), WHOLE, units, ZERO_NODE).premises
    assert [[atom.f for atom in case.assumptions] for case in cases] == [
        [A],
        [W],
        [build.sub(W, 1), build.sub(1, A)],
        [build.add(W, 1), build.add(1, A)],
    ]


@pytest.mark.parametrize("rule", [rules.by_mish_poles, rules.by_gaussians])
def test_only_tanh_may_have_powers(rule):
    """exp(-u^2)^4 is the unit with twice the slope."""
    with pytest.raises(NotProved, match="powers"):
        rule(goal(), WHOLE, [Unit((ONE,), ZERO_NODE, {((0,), 4): ONE})], ZERO_NODE)


@pytest.mark.parametrize(("rule", "rest"), [(rules.by_mish_poles, "mish(x)"), (rules.by_gaussians, "exp(-x^2)")])
def test_no_unit_hides_in_the_entire_part(rule, rest):
    with pytest.raises(NotProved, match="may cancel a unit"):
        rule(goal(), WHOLE, [Unit((ONE,), ZERO_NODE, {((0,), 1): ONE})], f(rest))


def test_opposite_gaussians_can_cancel_and_opposite_mish_units_cannot():
    units = [Unit((W,), ONE, {((0,), 1): A}), Unit((ONE,), A, {((0,), 1): ONE})]
    tanh, gaussian, mish = (
        rule(goal(), WHOLE, units, ZERO_NODE).premises[1:]
        for rule in (rules.by_poles, rules.by_gaussians, rules.by_mish_poles)
    )
    assert gaussian == tanh and mish == tanh[:-1]


@pytest.mark.parametrize("h", ["a*tanh(w*x) + tanh(x)", "a*gelu(w*x) + gelu(x) - x"])
def test_units_cannot_pass_for_those_of_mish(h):
    """That would drop the branch in which they are opposite."""
    lie = certificate(h)
    for path in paths(lie, "units"):
        lie = edited(lie, path.replace(".units", ".by"), "mish_poles")
    assert lie != certificate(h)
    assert_rejected(lie)


def test_units_can_cancel_on_a_box_with_no_interior():
    with pytest.raises(NotProved, match="no interior"):
        rules.by_poles(goal(box=between(1, 1)), WHOLE, [Unit((ONE,), ZERO_NODE, {((0,), 1): ONE})], ZERO_NODE)


def test_a_segment_stays_in_the_box():
    with pytest.raises(NotProved, match="leaves the box"):
        rules.by_coefficient(goal("relu(x - 1/2)", between(0, "1/2")), AXIS, [], [ZERO_NODE])


def test_a_case_is_about_the_weights_alone_and_is_defined():
    with pytest.raises(NotProved, match="depends on the input"):
        rules.by_cases(goal(), T)
    assert rules.by_cases(goal(), build.power(A, -1)).premises[0].assumptions == ()


def test_other_branches_must_hold_and_must_give_the_goal():
    other = All((Atom(A, ZERO),))
    first, second = rules.by_branches(goal(), (other,)).premises
    assert (first.branches, second.assumptions, second.branches) == ((other,), other.parts, ())


def test_only_equations_are_combined_or_substituted():
    wanted = Entails(Domain((REALS,)), (Atom(A, ZERO | POSITIVE), Atom(build.sub(W, 1), ZERO)), Atom(A, ZERO))
    for multiples, solved in (([(ONE, 0)], []), ([], [0])):
        with pytest.raises(NotProved, match="no equation"):
            rewriting.by_equations(wanted, multiples, solved)
    # The multiple of a zero must be defined.
    quotient = build.power(build.sub(W, 1), -1)
    (rest,) = rewriting.by_equations(wanted.showing(Atom(ONE, ZERO)), [(quotient, 1)], []).premises
    assert by_identity(rest) is None


@pytest.mark.parametrize("jump", [lambda t: build.apply("step", t), lambda t: build.where(t, 1, 0)])
def test_a_jump_in_a_branch_does_not_pass_for_heaviside(jump):
    """heaviside(0) is 1/2, and neither of these is. So the branch never holds, and its words must not either."""
    equation = jump(build.mul(0, A)), build.const(Fraction(1, 2))
    zero_when = branches_json([(equation,)], [A])
    statement = {"on": None, "data": [], "zero_when": zero_when, "verdict": "undecided", "complete": False}
    evidence = {"proofs": [{"by": "signs", "proofs": []}]}
    words = certify(Problem.of_function(build.mul(A, T), 1), "zeros", statement, evidence).describe()
    assert words.endswith(("when: step(0*a) = 1/2", "when: (1 if 0*a > 0 else 0) = 1/2"))


def test_a_disjunction_is_no_branch():
    with pytest.raises(NotProved, match="a branch is a conjunction"):
        rules.by_branches(goal(), (Some((Atom(A, ZERO), Atom(W, ZERO))),))
