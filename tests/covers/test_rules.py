"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction

import numpy as np
import pytest
from shorthand import between, field

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import leaves, require_cover, require_regular
from analytic_check.errors import NotProved
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.network import build
from analytic_check.numbers import Interval
from analytic_check.search.covers.tree import Tree
from analytic_check.theories.covers.cells import PRECISIONS, Cells

ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
CONTEXT = Context()


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


X = build.inputs(1)
ZERO = Fraction(0)


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}


OTHER_BOX = (Interval(Fraction(0), Fraction(1)),)
HALVE = len(PRECISIONS)


OTHER_ONE_CELL = zlib.compress(bytes([0]))


def cover(content):
    return Field({"tree": binary_json(content)}, "cover")


def halved():
    tree = Tree(OTHER_BOX)
    tree.split(np.array([0]), np.array([0]))
    return tree


POLE, NO_POLE = (build.power(build.add(X, shift), -1) for shift in (Fraction(-1, 3), 1))


@pytest.mark.parametrize("side", [between("1/3", 1), between(Fraction(1, 2**60), 1)], ids=["a third", "a long float"])
def test_the_ends_of_inner_cells_are_just_outside_them(e, side):
    cells = Cells((side,), np.arange(4)[:, None], np.full((4, 1), 2))
    for (cell,), lo, hi in zip(cells.boxes(), *(end.mid[:, 0].tolist() for end in cells.ends(e)), strict=True):
        assert cell.lo - 1e-14 < lo <= cell.lo and cell.hi <= hi < cell.hi + 1e-14


def test_a_deep_cell_beside_a_shallow_one_keeps_its_index():
    tree, first, second = Tree(BOX * 2), 1, 2
    tree.split(np.array([0]), np.array([0]))
    for level in range(70):
        _, first, _, second = tree.split(np.array([first, second]), np.array([0, level % 2]))
    assert tree.cells(np.array([first, second])).index[0, 0] == 2**70 - 1


@pytest.mark.parametrize("inputs", [2, 250])
def test_a_cover_remembers_the_axis_of_each_bisection(inputs):
    tree = Tree(BOX * inputs)
    tree.split(np.array([0]), np.array([inputs - 1]))
    ((_, cells),) = leaves(tree.box, field(tree.to_json(np.arange(3) > 0, np.zeros(3))))
    assert cells.depth[:, -1].tolist() == [1, 1]


def test_the_ends_of_a_cell_are_rounded_outwards_when_one_end_of_the_box_is_no_float(e):
    for side in (Interval(ZERO, Fraction(1, 3)), Interval(Fraction(1, 10), ONE)):
        lo, hi = Cells.whole((side,)).ends(e)
        assert lo.mid.item() <= side.lo and side.hi <= hi.mid.item()


def test_a_cell_may_pass_at_the_last_halving_that_a_replay_allows():
    depths = []

    def test(_, cells):
        depths.append(cells.depth.max())
        return cells.shares() == 3

    require_cover(BOX, field(ONE_CELL), test, CONTEXT)
    assert depths == [0, 1, 2, 3]


def test_a_cover_of_a_function_without_hazards_is_valid():
    assert require_regular(X, BOX, True, field({"cover": ONE_CELL}), CONTEXT) is None


@pytest.mark.parametrize(
    "nodes, axes, reason",
    [
        ([1, -1], [0, 0], "does not have"),
        ([1, 3], [0, 0], "does not have"),
        ([0, 1], [0, 0], "twice"),
        ([1, 1, 2], [0, 0, 0], "twice"),
        ([1, 2], [0, -1], "no axis"),
        ([1, 2], [0, 1], "no axis"),
    ],
)
def test_only_a_leaf_is_halved_and_only_once(nodes, axes, reason):
    with pytest.raises(NotProved, match=reason):
        halved().split(np.array(nodes), np.array(axes))


@pytest.mark.parametrize("node", [-1, 3])
def test_a_tree_has_only_its_own_cells(node):
    with pytest.raises(NotProved, match="no such cell"):
        halved().cells(np.array([1, node]))


def test_a_tree_stops_at_its_limit_of_cells(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 3)
    tree = halved()
    with pytest.raises(NotProved, match="limited"):
        tree.split(np.array([1]), np.array([0]))


def test_a_cover_is_not_written_with_a_gap_or_beyond_the_depth(monkeypatch):
    tree = halved()
    tree.split(np.array([1]), np.array([0]))
    with pytest.raises(NotProved, match="gap"):
        tree.to_json(np.arange(5) > 2, np.zeros(5))
    monkeypatch.setattr(limits, "COVER_DEPTH", 0)
    with pytest.raises(NotProved, match="gap"):
        tree.to_json(np.arange(5) > 1, np.zeros(5))


@pytest.mark.parametrize(
    "content, inputs, reason",
    [
        (OTHER_ONE_CELL[:-1], 1, "cut short"),
        (OTHER_ONE_CELL + b"\0", 1, "cut short"),
        (zlib.compress(bytes(3)), 300, "cut short"),
        (zlib.compress(bytes([0, 0])), 1, "whole tree"),
        (zlib.compress(bytes([HALVE, 0])), 1, "whole tree"),
    ],
    ids=["no checksum", "bytes after the end", "half a code", "a code too many", "a code too few"],
)
def test_a_cover_is_exactly_one_tree(content, inputs, reason):
    with pytest.raises(NotProved, match=reason):
        list(leaves(OTHER_BOX * inputs, cover(content)))


def test_a_tree_is_not_read_beyond_the_depth(monkeypatch):
    monkeypatch.setattr(limits, "COVER_DEPTH", 0)
    with pytest.raises(NotProved, match="in a row"):
        list(leaves(OTHER_BOX, cover(zlib.compress(bytes([HALVE, 0, 0])))))


@pytest.mark.parametrize("answer", [np.ones((1, 1), bool), np.ones(1, int)], ids=["shape", "type"])
def test_a_test_of_cells_gives_truth_values(answer):
    with pytest.raises(NotProved, match="one truth value"):
        require_cover(OTHER_BOX, cover(OTHER_ONE_CELL), lambda *_: answer, Context())


@pytest.mark.parametrize(
    "h",
    [
        build.add(POLE, build.power(build.sub(2, X), -1)),
        build.power(build.concat([build.sub(2, X), X]), -1),
    ],
    ids=["one hazard of two", "one element of two"],
)
def test_a_cover_keeps_every_hazard_clear(h):
    with pytest.raises(NotProved, match="not shown on the cover"):
        require_regular(h, OTHER_BOX, False, Field({"cover": cover(OTHER_ONE_CELL).value}, "evidence"), Context())


def test_a_pole_in_a_branch_that_is_not_taken_is_harmless():
    h, tree = build.where(build.sub(X, 5), POLE, NO_POLE), cover(zlib.compress(bytes([HALVE, 0, 0])))
    assert require_regular(h, OTHER_BOX, True, Field({"cover": tree.value}, "evidence"), Context()) is None
