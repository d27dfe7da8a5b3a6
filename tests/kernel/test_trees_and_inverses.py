"""The guards of covers and of Krawczyk's test, each on the smallest input that only it refuses."""

import zlib
from fractions import Fraction

import numpy as np
import pytest

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import NotProved
from analytic_check.kernel.claims import Context
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.audit.witness import violation
from analytic_check.theories.covers.cells import PRECISIONS, Tree, leaves, require_cover
from analytic_check.theories.covers.regularity import require_regular
from analytic_check.theories.fitting import krawczyk

BOX, HALVE, X = (Interval(Fraction(0), Fraction(1)),), len(PRECISIONS), build.inputs(1)
ONE_CELL = zlib.compress(bytes([0]))


def cover(content):
    return Field({"tree": binary_json(content)}, "cover")


def halved():
    tree = Tree(BOX)
    tree.split(np.array([0]), np.array([0]))
    return tree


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
        list(leaves(BOX * inputs, cover(content)))


def test_a_tree_is_not_read_beyond_the_depth(monkeypatch):
    monkeypatch.setattr(limits, "COVER_DEPTH", 0)
    with pytest.raises(NotProved, match="whole tree"):
        list(leaves(BOX, cover(zlib.compress(bytes([HALVE, 0, 0])))))


@pytest.mark.parametrize("answer", [np.ones((1, 1), bool), np.ones(1, int)], ids=["shape", "type"])
def test_a_test_of_cells_gives_truth_values(answer):
    with pytest.raises(NotProved, match="one truth value"):
        require_cover(BOX, cover(ONE_CELL), lambda *_: answer, Context())


POLE, NO_POLE = (build.power(build.add(X, shift), -1) for shift in (Fraction(-1, 3), 1))


@pytest.mark.parametrize(
    "h",
    [build.add(POLE, build.power(build.sub(2, X), -1)), build.power(build.concat([build.sub(2, X), X]), -1)],
    ids=["one hazard of two", "one element of two"],
)
def test_a_cover_keeps_every_hazard_clear(h):
    with pytest.raises(NotProved, match="not shown on the cover"):
        require_regular(h, BOX, False, Field({"cover": cover(ONE_CELL).value}, "evidence"), Context())


def test_a_pole_in_a_branch_that_is_not_taken_is_harmless():
    h, tree = build.where(build.sub(X, 5), POLE, NO_POLE), cover(zlib.compress(bytes([HALVE, 0, 0])))
    assert require_regular(h, BOX, True, Field({"cover": tree.value}, "evidence"), Context()) is None


def test_a_witness_is_in_the_box_in_every_coordinate():
    problem = Problem.of_function(build.total(build.inputs(2)), 2)
    with pytest.raises(NotProved, match="outside the box"):
        violation(problem, BOX * 2, (Fraction(1), Fraction(2)), 0, 64, Context())


@pytest.fixture(params=["auto", "arb"])
def e(request):
    with Arithmetic(request.param).at(53) as enclosures:
        yield enclosures


def matrix(e, lo, hi=None):
    return e.hull(*(e.floats(np.array(rows, float)) for rows in (lo, hi or lo)))


@pytest.mark.parametrize(
    "lo, hi",
    [
        ([[1, 0]], None),
        ([[1], [np.nan]], None),
        ([[1, 0], [0, -1]], [[1, 0], [0, 2]]),
        ([[1, 0], [0, 0]], [[1, 0], [0, 2]]),
        ([[1, -0.6, -0.6], [-0.6, 1, -0.6], [-0.6, -0.6, 1]], [[1, 0.6, 0.6], [0.6, 1, 0.6], [0.6, 0.6, 1]]),
    ],
    ids=["wide", "undefined", "singular inside", "singular at an end", "singular by a whole row"],
)
def test_an_enclosure_that_holds_a_singular_matrix_has_no_left_inverse(e, lo, hi):
    with pytest.raises(NotProved, match="full rank"):
        krawczyk.left_inverse(e, matrix(e, lo, hi), "A")


def test_the_norm_is_that_of_the_largest_row(e):
    assert 7 <= krawczyk.norm(e, matrix(e, [[1, 1], [-3, 1]], [[1, 1], [2, 4]])) < 7.001


def test_a_solution_is_bounded_for_the_worst_matrix(e):
    inverse = krawczyk.left_inverse(e, matrix(e, [[1]], [[3]]), "A")
    assert inverse.defect == pytest.approx(0.5) and 1 <= krawczyk.solution_bound(e, inverse, e.number(1)) < 1.001
    krawczyk.require_zero(e, inverse, e.number(1), 1.001)
    for radius in (0.9, krawczyk.solution_bound(e, inverse, e.number(1))):
        with pytest.raises(NotProved, match="within the radius"):
            krawczyk.require_zero(e, inverse, e.number(1), radius)


def test_the_bound_on_a_solution_is_rounded_up(e, monkeypatch):
    rng = np.random.default_rng(0)
    for step, defect in np.vstack([rng.uniform(least, [1, 1.5], (300, 2)) for least in (0, [0.9, 1.4])]).tolist():
        monkeypatch.setattr(krawczyk, "norm", lambda *_, step=step: step)
        bound = krawczyk.solution_bound(e, krawczyk.LeftInverse(np.eye(1), defect / 3), e.number(1))
        assert bound >= Fraction(step) / (1 - Fraction(defect / 3))
