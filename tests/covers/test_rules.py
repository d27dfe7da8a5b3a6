"""Each hypothesis of these rules is needed."""

import math
import zlib
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from shorthand import between, f, field

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.covers import covered, read_cover
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Analytic, Defined, Domain, Nonnegative, StrictSign, binary_json
from analytic_check.network import build
from analytic_check.numbers import Interval
from analytic_check.theories.covers import PRECISIONS, Cells, CellTest, leaves, rules

X, BOX = build.inputs(1), (between(0, 1),)
UNIT, HALVE, ONE_CELL = Domain(BOX), len(PRECISIONS), zlib.compress(bytes(1))
POLE, NO_POLE = (build.power(build.add(X, shift), -1) for shift in (Fraction(-1, 3), 1))


@dataclass(frozen=True)
class Answers(CellTest):
    answer: object
    domain: Domain = UNIT

    def passes(self, enclosures, cells):
        return self.answer(cells)


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


def leaves_of(box, content):
    return leaves(Cells.whole(box), read_cover(field({"tree": binary_json(content)}), box))


def is_proved(goal, codes=(0,)):
    return not covered(goal, field({"tree": binary_json(zlib.compress(bytes(codes)))}), Context()).premises


@pytest.mark.parametrize("side", [between("1/3", 1), between(Fraction(1, 2**60), 1)], ids=["a third", "a long float"])
def test_the_ends_of_inner_cells_are_just_outside_them(e, side):
    cells = Cells((side,), np.arange(4)[:, None], np.full((4, 1), 2))
    for (cell,), lo, hi in zip(cells.boxes(), *(end.mid[:, 0].tolist() for end in cells.ends(e)), strict=True):
        assert cell.lo - 1e-14 < lo <= cell.lo and cell.hi <= hi < cell.hi + 1e-14


def test_the_ends_of_a_cell_are_rounded_outwards_when_one_end_of_the_box_is_no_float(e):
    for side in (between(0, "1/3"), between("1/10", 1)):
        lo, hi = Cells.whole((side,)).ends(e)
        assert lo.mid.item() <= side.lo and side.hi <= hi.mid.item()


@pytest.mark.parametrize(
    "content, inputs, reason",
    [
        (ONE_CELL[:-1], 1, "cut short"),
        (ONE_CELL + b"\0", 1, "cut short"),
        (zlib.compress(bytes(3)), 300, "cut short"),
        (zlib.compress(bytes([0, 0])), 1, "whole tree"),
        (zlib.compress(bytes([HALVE, 0])), 1, "whole tree"),
    ],
    ids=["no checksum", "bytes after the end", "half a code", "a code too many", "a code too few"],
)
def test_a_cover_is_exactly_one_tree(content, inputs, reason):
    with pytest.raises(NotProved, match=reason):
        list(leaves_of(BOX * inputs, content))


def test_a_tree_is_not_read_beyond_the_depth(monkeypatch):
    monkeypatch.setattr(limits, "COVER_DEPTH", 0)
    with pytest.raises(NotProved, match="in a row"):
        list(leaves_of(BOX, zlib.compress(bytes([HALVE, 0, 0]))))


def test_a_cell_may_pass_at_the_last_halving_that_a_replay_allows():
    assert is_proved(Answers(lambda cells: cells.halvings() == 3))
    with pytest.raises(NotProved):
        is_proved(Answers(lambda cells: cells.halvings() == 4))


@pytest.mark.parametrize("answer", [np.ones((1, 1), bool), np.ones(1, int)], ids=["shape", "type"])
def test_a_test_of_cells_gives_truth_values(answer):
    with pytest.raises(NotProved, match="one truth value"):
        is_proved(Answers(lambda _: answer))


@pytest.mark.parametrize(
    "goal",
    [
        Defined(build.add(POLE, build.power(build.sub(2, X), -1)), UNIT),
        Defined(build.power(build.concat([build.sub(2, X), X]), -1), UNIT),
        Analytic(f("abs(x - 1/3)"), UNIT),
        Nonnegative(f("x - 1/3"), UNIT),
        StrictSign(X, UNIT, (1,)),
        StrictSign(NO_POLE, UNIT, (-1,)),
        Nonnegative(f("2 - x"), Domain((Interval(Fraction(0), math.inf),))),
    ],
    ids=["one hazard of two", "one element of two", "a kink", "negative", "zero", "the other sign", "no end"],
)
def test_no_cover_proves_a_false_goal(goal):
    with pytest.raises(NotProved):
        is_proved(goal)


def test_a_function_without_hazards_or_with_a_pole_in_a_branch_not_taken_is_analytic():
    assert is_proved(Analytic(X, UNIT))
    assert is_proved(Analytic(build.where(build.sub(X, 5), POLE, NO_POLE), UNIT), [HALVE, 0, 0])


def test_the_cells_that_are_left_to_prove_cannot_be_changed():
    (left,) = rules.on_whole_box(Nonnegative(f("1/2 - x"), UNIT)).premises
    depth = left.cells.depth
    depth.flags.writeable = True
    depth[:] = 5
    assert rules.by_cover(left, np.zeros(1, int), AUTO).premises


def test_every_cell_has_its_own_name():
    rng, cells, boxes = np.random.default_rng(0), Cells.whole(BOX * 2), {}
    for _ in range(150):
        cells = cells.halves(rng.integers(0, 2, len(cells)))[rng.permutation(2 * len(cells))[:6]]
        for row, (name, box) in enumerate(zip(cells.names(), cells.boxes(), strict=True)):
            assert boxes.setdefault(name, box) == box and cells[row : row + 1].names()[0] == name
