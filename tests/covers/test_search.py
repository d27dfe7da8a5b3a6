"""Covers leave no gap, replay in every arithmetic, and reject forgeries."""

import zlib
from fractions import Fraction

import numpy as np
import pytest

from analytic_check.api.subjects import problem_of
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.covers import cover_json, covered, read_cover
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, StrictSign
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.numbers import Interval
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.search.covers.tree import Tree
from analytic_check.theories.covers import PRECISIONS, Cells, cell_test, leaves

SPLIT = len(PRECISIONS)


def box_of(*sides):
    return tuple(Interval(*map(Fraction, side.split(":"))) for side in sides)


def positive(text, *sides):
    return StrictSign(problem_of(text).h, Domain(box_of(*sides)), (1,))


def found(goal, **options):
    return find_cover(goal.domain.box, cell_test(goal).passes, **options)


def leaves_of(box, evidence):
    return leaves(Cells.whole(box), read_cover(Field(evidence, "cover"), box))


def packed(codes):
    return Field({"tree": binary_json(zlib.compress(bytes(codes)))}, "cover")


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
@pytest.mark.parametrize(
    "text, sides",
    [
        ("x[0]^2 - x[0]*x[1] + sin(x[1])^2 + 0.01", ["-1:1", "-1/3:1"]),
        ("exp(x) - x - 1 + 1e-30", ["-1:0.7"]),
        ("x - 1", ["1.0000000000000000000000001:1.0000000000000000000000002"]),
        ("log(x) - 900", ["1e400:1e401"]),
        ("x", ["1e-400:1"]),
        ("x[0] - x[1] + 1e-40", ["1/3:1/3", "1/3:1/3"]),
        ("sqrt(1 - x^2) + 1", ["-1:1"]),
    ],
)
def test_a_found_cover_replays(text, sides, arithmetic):
    goal = positive(text, *sides)
    evidence = Field(dict(found(goal, most_cells=5000)), "cover")
    assert not covered(goal, evidence, Context(Arithmetic(arithmetic))).premises
    evidence.require_all_read()


@pytest.mark.parametrize("text", ["x^2 - 1e-20", "x^2", "1 / x^2"])
def test_a_false_claim_has_no_cover(text):
    failed = []
    assert found(positive(text, "-1:2"), most_halvings=80, on_failure=failed.append) is None
    assert abs(failed[0].boxes()[0][0].mid) < 1e-9


def test_branching_leaves_idle_inputs_alone():
    text, box = "sin(5*x[0])^2 + cos(5*x[0])^2 - 0.99 + 0*x[7]", box_of(*["-1:1"] * 8)
    evidence = found(positive(text, *["-1:1"] * 8), choose=by_looseness(problem_of(text).h), most_cells=500)
    assert not any(cells.depth[:, 1:].any() for _, cells in leaves_of(box, evidence))


def test_leaves_tile_the_box():
    rng, box = np.random.default_rng(0), box_of("0:1", "-1/3:1", "2:5")
    tree, nodes, cells = Tree(Cells.whole(box)), np.zeros(1, int), Cells.whole(box)
    for _ in range(200):
        chosen = rng.permutation(len(nodes))[:2]
        axes = rng.integers(0, 3, len(chosen))
        nodes, cells = tree.split(nodes[chosen], axes), cells[chosen].halves(axes)
    assert tree.cells(nodes).boxes() == cells.boxes()
    evidence = cover_json(tree.codes(tree.is_leaf(np.arange(tree.size)), np.zeros(tree.size, int)), box)
    parts = [part for _, batch in leaves_of(box, evidence) for part in batch.boxes()]
    assert sum(a.width * b.width * c.width for a, b, c in parts) == 4
    for point in [[side.lo + side.width * Fraction(rng.random()) for side in box] for _ in range(20)] + [
        [side.mid for side in cells.boxes()[0]]
    ]:
        assert sum(all(map(Interval.holds, part, point)) for part in parts) == 1


@pytest.mark.parametrize("sides", [["0:1", "-3:5/4"], ["1/3:0.7", "-1e-3:1e9"]])
@pytest.mark.parametrize("arithmetic", ["auto", "arb"])
def test_the_ends_of_cells_are_rounded_outwards(sides, arithmetic):
    cells = Cells.whole(box_of(*sides))
    for level in range(130):
        cells = cells.halves(np.array([level % 2]))[slice(level % 3 % 2, level % 3 % 2 + 1)]
        for some in (cells, cells.centres()):
            with Arithmetic(arithmetic).at(53) as enclosures:
                lows, highs = (enclosures.ends(end) for end in some.ends(enclosures))
            assert all(lo.hi <= s.lo and s.hi <= hi.lo for lo, s, hi in zip(lows, some.boxes()[0], highs, strict=True))


@pytest.mark.parametrize(
    "codes",
    [[], [SPLIT], [SPLIT, 0], [0, 0], [0, SPLIT, 0], [SPLIT + 1, 0, 0], [SPLIT] * 99_999 + [0] * 100_000],
    ids=["empty", "no halves", "one half", "two roots", "orphans", "no such axis", "a bomb"],
)
def test_a_malformed_tree_is_rejected(codes):
    with pytest.raises(NotProved):
        covered(positive("x + 1", "0:1"), packed(codes), Context())


@pytest.mark.parametrize("content", [b"", b"tree", zlib.compress(b"\0")[:-1], zlib.compress(b"\0") + b"\0"])
def test_damaged_bytes_are_rejected(content):
    with pytest.raises(NotProved):
        covered(positive("x + 1", "0:1"), Field({"tree": binary_json(content)}, "cover"), Context())


def test_one_failing_leaf_is_enough_to_reject():
    covered(positive("1.001 - x", "0:1"), packed([SPLIT, 0, 1]), Context())
    with pytest.raises(NotProved, match="not shown"):
        covered(positive("1 - x", "0:1"), packed([SPLIT, 0, 1]), Context())


def test_a_tree_cannot_be_written_with_a_gap():
    tree = Tree(Cells.whole(box_of("0:1")))
    tree.split(np.zeros(1, int), np.zeros(1, int))
    with pytest.raises(NotProved, match="gap"):
        tree.codes(np.array([False, True, False]), np.zeros(3, int))


def test_a_million_cells_are_stored_compactly():
    box = box_of("0:1", "0:1")
    tree, nodes = Tree(Cells.whole(box)), np.zeros(1, int)
    for level in range(20):
        nodes = tree.split(nodes, np.full(len(nodes), level % 2))
    evidence = cover_json(tree.codes(np.arange(tree.size) >= nodes[0], np.zeros(tree.size, np.uint8)), box)
    assert len(evidence["tree"]) < 500_000
    assert next(leaves_of(box, evidence))[1].halvings().tolist()[0] == 20


def test_a_deep_cell_beside_a_shallow_one_keeps_its_index():
    tree, first, second = Tree(Cells.whole(box_of("0:1", "0:1")).halves(np.zeros(1, int))), 0, 1
    for level in range(70):
        _, first, _, second = tree.split(np.array([first, second]), np.array([0, level % 2]))
    assert tree.cells(np.array([first, second, 1])).index[:, 0].tolist() == [2**70 - 1, 2**36 - 1, 1]


@pytest.mark.parametrize("inputs", [2, 250])
def test_a_cover_remembers_the_axis_of_each_bisection(inputs):
    box = box_of("0:1") * inputs
    tree = Tree(Cells.whole(box))
    tree.split(np.array([0]), np.array([inputs - 1]))
    ((_, cells),) = leaves_of(box, cover_json(tree.codes(np.arange(3) > 0, np.zeros(3)), box))
    assert cells.depth[:, -1].tolist() == [1, 1]
