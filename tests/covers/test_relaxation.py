"""The relaxation holds the true values on every cell, in every arithmetic, and is tight on small cells."""

import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import PastLimit
from analytic_check.network import build, calculus
from analytic_check.network.activations import ACTIVATIONS
from analytic_check.network.graph import walk
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.numbers import Interval
from analytic_check.search.plain import sample
from analytic_check.theories.covers.activations import tabulated, whole_activations
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.local_models import NODES
from analytic_check.theories.covers.rational_signs import rational_signs
from analytic_check.theories.covers.relaxing import enclose, relaxations
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.taylor.taylor_form import taylor_range

EXPONENTS = [Fraction(q) for q in ("0", "2", "3", "6", "-1", "-2", "1/2", "-1/2", "7/3")]


def random_graph(rng, inputs):
    def constant(size):
        return build.const([Fraction(rng.randint(-9, 9), rng.choice([3, 4, 8])) for _ in range(size)])

    def sized(size):
        parts = rng.sample(pool, 2)
        return build.gather(parts, [rng.randrange(sum(p.size for p in parts)) for _ in range(size)])

    pool = [build.inputs(inputs), constant(2)]
    for _ in range(rng.randint(3, 9)):
        a = rng.choice([pool[0], *pool[2:], pool[-1] if len(pool) > 2 else pool[0]])
        b = rng.choice([sized(a.size), sized(1), constant(a.size)])
        makers = [
            lambda a, b: build.add(a, b),
            lambda a, b: build.mul(*rng.sample([a, b], 2)),
            lambda a, b: build.apply(rng.choice(list(PRIMITIVES)), a),
            lambda a, b: rng.choice(list(ACTIVATIONS.values()))(a),
            lambda a, b: build.power(a, rng.choice(EXPONENTS)),
            lambda a, b: build.where(*rng.sample([a, b, sized(1)], 3)),
            lambda a, b: build.matmul(a, constant(3 * a.size), (1, a.size, 3)),
            lambda a, b: build.matmul(constant(4), sized(4), (2, 2, 2)),
            lambda a, b: build.matmul(sized(4), rng.choice([sized(2), constant(2)]), (2, 2, 1)),
        ]
        pool.append(rng.choice(makers)(a, b))
    return build.concat([pool[-1], build.total(sized(5)), build.total(build.mul(pool[-1], sized(1)))])


def random_cells(rng, inputs, count):
    box = tuple(
        Interval(Fraction(rng.randint(-8, 1), 4), Fraction(rng.randint(1, 6), rng.choice([2, 3])))
        for _ in range(inputs)
    )
    depth = np.array([[rng.randint(0, 2) + extra for _ in box] for extra in rng.choices([0, 1, 3, 9], k=count)])
    return Cells(box, np.array([[rng.randrange(1 << d) for d in row] for row in depth.tolist()]), depth)


def random_network(rng, inputs):
    """Small weights, so that every layer's local models matter."""
    value = build.inputs(inputs)
    for name in rng.choices(["gelu", "swish", "mish", "tanh", "softplus"], k=rng.randint(1, 3)):
        weights = build.const([Fraction(rng.randint(-9, 9), 8) for _ in range(3 * value.size)])
        value = ACTIVATIONS[name](build.matmul(value, weights, (1, value.size, 3)))
    return build.concat([value, build.total(build.mul(value, build.element(value, 0)))])


def check_containment(seed, arithmetic, bits, count, method="plain", graph=random_graph):
    rng = random.Random(seed)
    inputs = rng.randint(1, 3)
    root, cells = graph(rng, inputs), random_cells(rng, inputs, count)
    with Arithmetic(arithmetic).at(bits) as enclosures:
        (relaxed,) = relaxations([root], enclosures, cells, method)
        lows, highs = relaxed.span(root).bounds()
    known = np.isfinite(lows)
    for box, lo, hi, defined in zip(cells.boxes(), lows, highs, known, strict=True):
        # Floats find the most extreme of many points, and the oracle judges those.
        shares = np.random.default_rng(seed).integers(-16, 81, (150, inputs)).clip(0, 64)
        values = sample(
            root, np.array([s.lo for s in box], float) + np.array([s.width for s in box], float) * shares / 64
        )
        suspects = np.flatnonzero((defined & ~((lo <= values) & (values <= hi))).any(axis=1))
        for row in shares[suspects[:3]].tolist():
            truth = oracle.evaluate(root, [s.lo + s.width * k / 64 for s, k in zip(box, row, strict=True)])
            for i in np.flatnonzero(defined):
                assert lo[i] <= truth[i] or mp.almosteq(lo[i], truth[i], 1e-50), (seed, box, i)
                assert truth[i] <= hi[i] or mp.almosteq(hi[i], truth[i], 1e-50), (seed, box, i)
    return known.mean()


@pytest.mark.parametrize(
    "arithmetic, bits, graphs, count", [("auto", 53, 150, 10), ("arb", 64, 40, 3), ("mpmath", 64, 15, 2)]
)
def test_ranges_hold_the_true_values(arithmetic, bits, graphs, count):
    with mp.workdps(60):
        assert np.mean([check_containment(seed, arithmetic, bits, count) for seed in range(graphs)]) > 0.5


@pytest.mark.parametrize("method", ["whole", "quadratic"])
@pytest.mark.parametrize("graph", [random_graph, random_network])
@pytest.mark.parametrize("arithmetic, bits, graphs, count", [("auto", 53, 60, 10), ("arb", 64, 6, 2)])
def test_tighter_ranges_hold_the_true_values(arithmetic, bits, graphs, count, graph, method):
    with mp.workdps(60):
        assert (
            np.mean([check_containment(seed, arithmetic, bits, count, method, graph) for seed in range(graphs)]) > 0.5
        )


@pytest.mark.parametrize("name", ["gelu", "swish", "mish"])
def test_the_table_of_an_activation_holds_its_values_and_fifth_derivatives(name):
    root = ACTIVATIONS[name](build.inputs(2))
    function = fifth = whole_activations(root)[root].function
    for _ in range(5):
        fifth = calculus.partial(fifth, 1, 0)
    ends = np.sort(np.random.default_rng(0).normal(0, 3, (40, 1)) + [[0, 0.2]] * np.arange(40)[:, None] / 4)
    ends[::2] = np.round(ends[::2] * 16) / 16
    with Arithmetic().at(53) as e:
        span, size = tabulated(function, Span(e, e.floats(ends[:, :1]), e.floats(ends[:, 1:])))
        for (a, b), lo, hi, most in zip(ends, *span.bounds(), e.bounds(size)[1], strict=True):
            values, derivatives = (sample(f, np.linspace(a, b, 200)[:, None]) for f in (function, fifth))
            assert lo <= values.min() and values.max() <= hi and np.abs(derivatives).max() <= most < np.inf
        for a, b in ((0, 2.0**41), (-(2.0**41), 0), (np.nan, 1)):
            beyond = Span(e, e.floats(np.full((1, 1), a)), e.floats(np.full((1, 1), b)))
            assert not tabulated(function, beyond)[0].finite().any()


def test_only_smooth_functions_of_one_vector_are_taken_whole():
    x = build.inputs(2)
    wave, other = build.apply("sin", x), build.gather([x], [1, 0])
    assert whole_activations(root := build.mul(x, wave))[root].argument == x
    for factor in (other, build.apply("relu", x), build.apply("log", x), build.mul(x, build.const([1, 2]))):
        assert not whole_activations(build.mul(factor, wave))


@pytest.mark.parametrize("name", [n for n, f in PRIMITIVES.items() if f.fifth_derivative and not f.positive_only])
def test_the_bounds_on_fifth_derivatives_are_sharp(name):
    derivative = build.apply(name, build.inputs(1))
    for _ in range(5):
        derivative = calculus.partial(derivative, 1, 0)
    largest = np.abs(sample(derivative, np.linspace(-8, 8, 16001)[:, None])).max()
    assert 0.99 < largest / PRIMITIVES[name].fifth_derivative <= 1 + 1e-12


def test_the_product_of_distances_to_the_nodes_is_small():
    t = np.linspace(-1, 1, 4001)
    assert np.abs(np.prod([t - float(node) for node in NODES], axis=0)).max() < 1 / 12 - 0.0004


def test_the_excess_width_is_of_third_order():
    x = build.inputs(2)
    s, t = build.total(x), build.element(x, 0)
    root = build.sub(build.mul(build.apply("exp", s), build.apply("exp", t)), build.apply("exp", build.add(s, t)))
    box = (Interval(Fraction(0), Fraction(1)),) * 2
    with Arithmetic().at(53) as enclosures:
        lo, hi = enclose([root], enclosures, Cells(box, np.zeros((2, 2), int), np.array([[5, 5], [8, 8]])))[0].bounds()
    assert (hi - lo)[1] < (hi - lo)[0] / 400


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_a_range_can_end_exactly_at_zero(arithmetic):
    x = build.inputs(2)
    roots = [build.sqrt(build.total(build.power(x, 2))), build.sqrt(ACTIVATIONS["abs"](x))]
    with Arithmetic(arithmetic).at(53) as enclosures:
        spans = enclose(roots, enclosures, Cells.whole((Interval(Fraction(-7, 10), Fraction(1)),) * 2))
        assert all(span.at_least(0).all() for span in spans)


def test_exact_signs_are_true():
    rng, x, shown = random.Random(0), build.inputs(2), 0
    for _ in range(60):
        a, b, c = (build.const([Fraction(rng.randint(-4, 4), 3) for _ in range(size)]) for size in (2, 4, 2))
        mixed = build.matmul(b, build.power(build.add(x, c), rng.randint(1, 3)), (2, 2, 1))
        argument, boxes = build.add(build.mul(x, a), build.mul(mixed, x)), random_cells(rng, 2, 4).boxes()
        up, down = rational_signs(walk(build.sqrt(argument)), boxes)[argument]
        for row, box in enumerate(boxes):
            grid = np.stack(np.meshgrid(*(np.linspace(float(s.lo), float(s.hi), 9) for s in box)), axis=-1)
            values = sample(argument, grid.reshape(-1, 2))
            assert (values[:, up[row]] > -1e-12).all() and (values[:, down[row]] < 1e-12).all()
        shown += up.sum() + down.sum()
    assert shown > 200


def test_taylor_forms_hold_the_true_values():
    finite = 0
    for seed in range(40):
        rng = random.Random(seed)
        root, cells = random_graph(rng, 1), random_cells(rng, 1, 2)
        with Arithmetic("arb").at(64) as enclosures:
            ranges = enclosures.ends(taylor_range(root, enclosures, *cells.ends(enclosures)))
        for row, (side,) in enumerate(cells.boxes()):
            for point in (side.lo, side.mid + side.width / 7, side.hi):
                for found, truth in zip(ranges[row * root.size :], oracle.evaluate(root, [point]), strict=False):
                    finite += found is not None
                    assert found is None or found.padded(50).holds(oracle.exact(truth)) or abs(truth) < 1e-55
    assert finite > 300


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_zero_times_an_undefined_value_has_no_range(arithmetic):
    x = build.inputs(1)
    bad = build.apply("log", build.broadcast(x, 20))
    roots = [build.mul(0, bad), build.matmul(bad, build.const(np.zeros(400)), (1, 20, 20)), build.power(bad, 0)]
    roots += [build.apply(name, bad) for name in PRIMITIVES] + [build.where(bad, x, x), build.mul(bad, build.sub(x, x))]
    with Arithmetic(arithmetic).at(53) as enclosures:
        spans = enclose(roots, enclosures, Cells.whole((Interval(Fraction(-1), Fraction(1)),)))
        assert not any(span.finite().any() or span.at_most(9).any() or span.at_least(-9).any() for span in spans)


def test_a_quadratic_relaxation_in_many_inputs_is_refused_at_once():
    cells = Cells.whole((Interval(Fraction(0), Fraction(1)),) * 1500)
    with Arithmetic().at(53) as floats, pytest.raises(PastLimit, match="quadratic"):
        next(relaxations([build.apply("tanh", build.inputs(1500))], floats, cells, "quadratic"))
