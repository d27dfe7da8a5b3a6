"""Deciding piecewise networks region by region, and refusing forged evidence."""

import copy
from fractions import Fraction

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.rationals import Rationals
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.regions import by_regions
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Constraint, Problem
from analytic_check.readers.values import read_box
from analytic_check.search.audit.witness import first_violation
from analytic_check.search.regions.regions import decide_by_regions
from analytic_check.theories.violation import Holds

TRIANGLE = "abs(x[0]) + abs(x[1]) - abs(x[0] + x[1])"
NEEDLE = "relu(1e-30 - abs(x[0] - x[1]/3 - 1/7))"


def posed(formula, constraint):
    problem = ac.Network.from_expressions(formula).problem(constraint)
    return problem, read_box("-1:1", problem.inputs)


def replay(problem, box, evidence, arithmetic="auto"):
    field = Field(evidence, "evidence")
    goal = Holds(problem.h, Domain(box), tuple(problem.relations))
    assert not by_regions(goal, field, Context(Arithmetic(arithmetic))).premises
    field.require_all_read()


def exact_h(problem, x):
    return run(problem.h, Rationals(), {problem.x: np.array([x], dtype=object)})[0].tolist()


@pytest.mark.parametrize(
    "formula, constraint",
    [
        (TRIANGLE, "y >= 0"),
        (f"tanh({TRIANGLE})", "y >= 0"),
        ("relu(relu(x[0] + x[1] - 1/3) + relu(-x[0] - x[1]) - 2)", "y = 0"),
        ("relu(x[0] + x[1] - 0.3) * relu(0.3 - x[0] - x[1])", "y = 0"),
        ("relu(x[0] + x[1]) - relu(x[0] + x[1] - 1)", "y^2 <= 1"),
        ("sin(3 * relu(x[0] + x[1])) + abs(x[0]) * x[1]", "y >= -1.1"),
        ("relu(x[0] - x[1]/3)", ["diff(y, x[0]) >= 0", "diff(y, x[0]) + 3 * diff(y, x[1]) = 0"]),
        ("relu(x^2 - 0.5) * relu(0.4 - x^2)", "y = 0"),
        ("relu(sin(x) + 2) - sin(x) - 2 + relu(x^2 - 0.5) * relu(0.4 - x^2)", "y = 0"),
    ],
)
def test_true_constraints_are_proved(formula, constraint):
    problem, box = posed(formula, constraint)
    evidence = decide_by_regions(problem, box)
    assert isinstance(evidence, dict)
    for arithmetic in ("auto", "mpmath"):
        replay(problem, box, evidence, arithmetic)


@pytest.mark.parametrize(
    "formula, constraint",
    [
        (NEEDLE, "y = 0"),
        (f"tanh({NEEDLE})", "y = 0"),
        (f"-({NEEDLE})^2", "y >= 0"),
        (TRIANGLE, "y <= 2 - 1e-50"),
        ("relu(x[0]^2 + x[1]^2 - 1) * relu(1.001 - x[0]^2 - x[1]^2)", "y = 0"),
    ],
)
def test_thin_violations_are_found(formula, constraint):
    problem, box = posed(formula, constraint)
    x = decide_by_regions(problem, box)
    assert isinstance(x, tuple)
    assert all(side.holds(v) for side, v in zip(box, x, strict=True))
    assert first_violation(problem, [x], (512,))


def test_a_smooth_network_is_left_to_other_provers():
    assert decide_by_regions(*posed("tanh(x)", "y <= 1")) is None


def jumping(on_the_line):
    """1 off the line 3 x[0] = x[1] + 1, and another number on it."""
    x = build.inputs(2)
    t = build.sub(build.mul(3, build.element(x, 0)), build.add(build.element(x, 1), 1))
    f = build.where(t, 1, build.where(build.neg(t), 1, on_the_line))
    return Problem(f, 2, (Constraint(build.call(x, 1), ">="),)), read_box("-1:1", 2)


def test_a_jump_on_a_line_alone_is_a_violation():
    x = decide_by_regions(*jumping(-1))
    assert 3 * x[0] == x[1] + 1
    evidence = decide_by_regions(*jumping(0))
    replay(*jumping(0), evidence)
    with pytest.raises(NotProved):
        replay(*jumping(-1), evidence)


def test_where_is_not_settled_as_on_where_its_condition_can_be_zero():
    steps = [["split", 0], ["split", 0], ["good"], ["good"], ["settle", [0, "+", [[0, "1"]]]], ["good"]]
    with pytest.raises(NotProved, match="multipliers"):
        replay(*jumping(-1), {"steps": steps})


def convex_pair(seed, inputs, error):
    """g(x) + g(-x) - 2 g(0) for a convex g. It is at least 0, and is 0 at the origin."""
    random = np.random.default_rng(seed)
    first, second = random.normal(size=(3, inputs)), np.abs(random.normal(size=(2, 3)))
    weights = [(first, random.normal(size=3) / 2), (second, random.normal(size=2)), np.abs(random.normal(size=(1, 2)))]
    opposite, origin = (", ".join(form.format(j) for j in range(inputs)) for form in ("-x[{}]", "0"))
    net = ac.mlp([inputs, 3, 2, 1], "relu", weights=weights)
    return net.problem(f"y[0] + f({opposite})[0] - 2 * f({origin})[0] >= {error}"), read_box("-1:1", inputs)


@pytest.mark.parametrize("seed, inputs", list(enumerate([1, 2, 2, 3, 5, 12])))
def test_random_convex_networks_touch_their_bound_exactly(seed, inputs):
    problem, box = convex_pair(seed, inputs, 0)
    replay(problem, box, decide_by_regions(problem, box), "mpmath")
    problem, box = convex_pair(seed, inputs, "1e-40")
    assert exact_h(problem, decide_by_regions(problem, box))[0] < 0


def edited(steps, name, change):
    steps = copy.deepcopy(steps)
    place = next(i for i, step in enumerate(steps) if step[0] == name)
    steps[place : place + 1] = change(steps[place])
    return {"steps": steps}


def with_multipliers(multipliers):
    return lambda step: [["settle", [*step[1][:2], multipliers], *step[2:]]]


@pytest.mark.parametrize(
    "name, change",
    [
        ("settle", with_multipliers([])),
        ("settle", with_multipliers([[0, "-2"]])),
        ("settle", with_multipliers([[0, "1e-9"]])),
        ("settle", with_multipliers([[7, "2"]])),
        ("settle", lambda step: [["settle", [step[1][0], "+-".replace(step[1][1], ""), step[1][2]]]]),
        ("settle", lambda step: []),
        ("good", lambda step: []),
        ("good", lambda step: [step, step]),
        ("good", lambda step: [["empty", []]]),
        ("good", lambda step: [["empty", [[0, "0"]]]]),
        ("good", lambda step: [["open"]]),
        ("good", lambda step: [["bad"]]),
        ("good", lambda step: [[]]),
        ("good", lambda step: [["split", 0], step, step]),
        ("good", lambda step: [["cut", 0, "2"], step, step]),
        ("good", lambda step: [["cut", 0, "0.5"], step]),
        ("split", lambda step: [["split", 9]]),
        ("split", lambda step: [["good"]]),
    ],
)
def test_forged_steps_are_refused(name, change):
    problem, box = posed(TRIANGLE, "y >= 0")
    with pytest.raises(NotProved):
        replay(problem, box, edited(decide_by_regions(problem, box)["steps"], name, change))


@pytest.mark.parametrize(
    "true, false, constraint",
    [
        (TRIANGLE, f"{TRIANGLE} - 1e-90", "y >= 0"),
        ("relu(x[0] + x[1]) - relu(x[0] + x[1] - 1)", "relu(x[0] + x[1]) - relu(x[0] + x[1] - 1.001)", "y^2 <= 1"),
        ("tanh(relu(x)) - tanh(relu(2*x)/2)", "tanh(relu(x)) - tanh(relu(2*x)/2.001)", "y = 0"),
        ("relu(x^2 - 0.5) * relu(0.4 - x^2)", "relu(x^2 - 0.5) * relu(0.5001 - x^2)", "y = 0"),
    ],
)
def test_evidence_does_not_carry_over_to_a_false_neighbour(true, false, constraint):
    evidence = decide_by_regions(*posed(true, constraint))
    replay(*posed(true, constraint), evidence)
    with pytest.raises(NotProved):
        replay(*posed(false, constraint), evidence)


@pytest.mark.parametrize("signs", ["???", "-??", "+", "x??"])
def test_a_forged_pattern_is_refused(signs):
    problem, box = posed("relu(sin(x) + 2) - sin(x) - 2 + relu(x^2 - 0.5) * relu(0.4 - x^2)", "y = 0")
    evidence = decide_by_regions(problem, box)
    evidence["patterns"][0]["signs"] = signs
    with pytest.raises(NotProved):
        replay(problem, box, evidence)


def test_a_side_of_no_width_is_a_constant():
    problem, _ = posed("relu(x[0] + x[1] - 4/3)", "y = 0")
    box = read_box("-1:1,1/3:1/3", 2)
    replay(problem, box, decide_by_regions(problem, box))
    assert decide_by_regions(problem, read_box("-1:1,0.34:0.34", 2))[1] == Fraction("0.34")
