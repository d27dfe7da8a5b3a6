"""Whatever the choices, no point above the level is lost; and no rule takes a step that it should not."""

import tracemalloc
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from deep_networks import below, network
from shorthand import f

from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate.branches import layers_of
from analytic_check.elaborate.slopes import Defaults
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain
from analytic_check.network import build
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import walk
from analytic_check.network.interpreter import trace
from analytic_check.network.transposes import transpose
from analytic_check.numbers import Interval
from analytic_check.search.plain import Plain, sample
from analytic_check.theories import substitution as rules
from analytic_check.theories.substitution import Below, Multipliers

CLAUSES = ((0,), (1, 2))


class Random(Defaults):
    def __init__(self, layers, rng, change=lambda chosen: chosen):
        super().__init__(layers, np.ones(1, bool))
        self.rng, self.change = rng, change

    def units(self, k, lo, hi):
        return self.rng.random(lo.shape) < 0.7

    def slopes(self, k, around):
        return self.rng.uniform(-0.2, 1.2, (2, *around.z.shape[1:]))

    def multipliers(self, cells):
        weights = np.array([[1, 0, 0], [0, 0.25, 0.75]])[cells.clause]
        under, over, duals = self.rng.uniform(-0.1, 1, (3, *cells.lo.shape))
        return self.change(Multipliers(np.arange(len(weights)), weights, under, over, (duals - 0.5) * (duals > 0.9)))


def begun(goal, arithmetic=AUTO):
    guide = Defaults(layers := layers_of(goal, arithmetic), np.ones(1, bool))
    return rules.begun(goal.f, goal.domain.box, goal.clauses, float(goal.level), guide, arithmetic).conclusion, layers


@pytest.mark.parametrize(
    ("activation", "arithmetic"),
    [(name, "auto") for name in ("relu", "leaky_relu", "tanh", "sigmoid", "sin", "elu", "t^2", "softmax")]
    + [("relu", "arb"), ("tanh", "arb"), ("relu", "mpmath")],
)
def test_random_choices_lose_no_point(activation, arithmetic):
    for seed in range(4 if arithmetic == "auto" else 1):
        hidden, head = ("relu", activation) if activation == "softmax" else (activation, None)
        rng, net = np.random.default_rng(seed), network([2, 4, 3, 3], hidden, seed, head)
        points = np.clip(rng.uniform(-1.2, 1.2, (500, 2)), -1, 1)
        outputs = sample(net.model.output, points)
        heights = np.stack([outputs[:, list(clause)].min(axis=1) for clause in CLAUSES], axis=1)
        known, layers = begun(goal := below(net, CLAUSES, np.median(heights)), Arithmetic(arithmetic))
        values = trace(layers.arguments, Plain(), {build.inputs(2): points})
        arguments = np.hstack([values[z] for z in layers.arguments])
        for _ in range(5 if arithmetic == "auto" else 2):
            known = rules.tightened(known, 0, Random(layers, rng), known.level).conclusion
            lo, hi, clause, peak, _ = known.batches[0]
            holds = ((lo[:, None] - 1e-13 <= arguments) & (arguments <= hi[:, None] + 1e-13)).all(axis=2)
            for point, place in np.argwhere(heights > known.level + 1e-12):
                assert (holds[:, point] & (clause == place) & (peak >= heights[point, place] - 1e-13)).any()
            columns, rows = rng.integers(0, lo.shape[1], len(lo)), np.arange(len(lo))
            at = np.nan_to_num(lo + (hi - lo) * rng.random(), posinf=0, neginf=0)[rows, columns]
            known = rules.branched(known, 0, columns, at, np.arange(2 * len(lo))).conclusion


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("relu(x + 2^60) - relu(2^60 + x/2)", Fraction(1, 2)),
        ("relu(x/3) - relu(x)*0.33333333333333333", Fraction(1, 3 * 10**17)),
        ("relu(relu(x*1e-200)*1e-200)*1e300*1e100", 1),
    ],
)
def test_what_rounding_hides_is_still_in_the_bound(text, truth):
    goal = Below(f(text), Domain((Interval(Fraction(0), Fraction(1)),)), ((0,),), Fraction(-1))
    try:
        known, layers = begun(goal)
    except NotProved:
        assert "1e300" in text
        return
    guide = Defaults(layers, np.ones(1, bool))
    guide.multipliers = lambda cells: None
    assert rules.tightened(known, 0, guide, -np.inf).conclusion.batches[0].peak[0] >= truth


@pytest.mark.parametrize(
    "text", ["relu(x) + 1/x", "relu(log(x))", "sqrt(x - 1/2)", "x*relu(x)", "relu(x) + 1/(1 - 1 + 0*pi)"]
)
def test_what_is_undefined_or_not_layered_is_refused(text):
    with pytest.raises((NotProved, ValueError)):
        begun(Below(f(text), Domain((Interval(Fraction(-1), Fraction(1)),)), ((0,),), Fraction(10**9)))


@pytest.mark.parametrize("weights", [[0, 0, 0], [0.5, 0, 0], [0, 1, 0], [2, -1, 0], [np.nan, 0, 0]])
def test_weights_must_be_a_convex_combination_of_the_clause(weights):
    known, layers = begun(below(network([2, 4, 3]), CLAUSES, 0))
    guide = Random(layers, np.random.default_rng(0), lambda chosen: chosen._replace(weights=[weights, [0, 1, 0]]))
    with pytest.raises(NotProved, match="convex"):
        rules.tightened(known, 0, guide, 0)


def test_no_cell_can_be_dropped():
    goal = below(network([2, 4, 3]), CLAUSES, -5)
    known, layers = begun(goal)
    with pytest.raises(NotProved, match="left out"):
        rules.regrouped(known, 0, 1, [0, 0], 2)
    assert len(rules.regrouped(known, 0, 1, [False, True], 2).conclusion.batches[0].label) == 2  # not a mask
    with pytest.raises(NotProved, match="may be cut off"):
        rules.tightened(known, 0, Random(layers, np.random.default_rng(0)), 5)
    with pytest.raises(NotProved, match="only rise"):
        rules.raised(known, -6)
    closed = rules.branched(known, 0, [-1, -1], [0, 0], []).conclusion
    for state in (known, closed):
        with pytest.raises(NotProved, match="every cell"):
            rules.by_no_cells(goal, state)
    with pytest.raises(ValueError, match="read-only"):
        known.batches[0].peak[0] = -9


def test_a_part_answers_only_for_its_own_cells():
    goal = below(network([2, 4, 3]), CLAUSES, 100)
    known, layers = begun(goal)
    known = rules.regrouped(known, 0, 1, [0, 1], 1).conclusion
    part = rules.tightened(rules.singled_out(known, 0).conclusion, 0, Random(layers, np.random.default_rng(0)), 0)
    done = rules.branched(part.conclusion, 0, [-1], [0], []).conclusion
    assert len(rules.rejoined(known, 0, done).conclusion.batches) == 1
    with pytest.raises(NotProved, match="other cells"):
        rules.rejoined(known, 1, done)
    with pytest.raises(NotProved, match="another question"):
        rules.by_no_cells(goal, done)
    with pytest.raises(NotProved, match="another question"):
        rules.rejoined(replace(known, clauses=((1,), (0,))), 0, done)
    assert rules.rejoined(known, 0, rules.raised(done, 200).conclusion).conclusion.level == 200


def test_a_part_rests_on_what_it_was_taken_from():
    """Otherwise the cells of one network could be settled with the layers of another."""
    (known, _), (other, _) = (begun(below(network([2, 4, 3], seed=seed), CLAUSES, 0)) for seed in (0, 1))
    forged = replace(other, f=known.f, batches=known.batches)
    assert rules.singled_out(forged, 0).premises == (forged,)


@pytest.mark.parametrize("clauses", [tuple((i,) for i in range(400)), (tuple(range(400)),)])
def test_a_small_goal_cannot_demand_much_memory(clauses):
    row = build.const(np.arange(300.0))
    wide = build.apply("relu", build.matmul(build.mul(row, build.inputs(1)), row, (300, 1, 300)))
    with pytest.raises(NotProved, match="too many or too long"):
        begun(Below(wide, Domain((Interval(Fraction(-1), Fraction(1)),)), clauses, Fraction(0)))


def test_one_element_that_is_repeated_often_takes_no_square_table():
    sources = np.concatenate([np.full(30_000, 7), np.arange(30_000), np.repeat([9, 2], 50)])
    node, adjoint = build.gather([build.inputs(30_001)], sources), np.arange(len(sources), dtype=float)
    tracemalloc.start()
    found, peak = transpose(Plain(), node, 0, adjoint[None]), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found[0].tolist() == np.bincount(sources, adjoint, 30_001).tolist() and peak < 50e6


def test_twins_leave_the_function_as_it_is():
    first, second = (network([2, 5, 5, 1], seed=seed).model.output for seed in (0, 1))
    goal = replace(below(network([2, 1]), ((0,),), 0), f=build.sub(first, second))
    relus = [node for node in walk(goal.f) if has_corner(node)]
    (rewritten,) = rules.by_twins(goal, [(relus[0], relus[2]), (relus[1], relus[3])]).premises
    points = np.random.default_rng(0).uniform(-3, 3, (500, 2))
    assert rewritten.f != goal.f
    assert sample(rewritten.f, points) == pytest.approx(sample(goal.f, points), abs=1e-12)
    with pytest.raises(NotProved, match="relus"):
        rules.by_twins(goal, [(relus[0].args[0], relus[2])])
