"""Exact volumes and linear programs, against Qhull, HiGHS and closed forms."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection

from analytic_check import limits
from analytic_check.numbers import Interval
from analytic_check.search.regions.linear_programs import HIGHS_FROM, Program, inner_point, value_at
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.volume.polytope_volume import volume


def in_cube(n, *half_spaces, strict=False):
    return Polytope((Interval(Fraction(0), Fraction(1)),) * n, half_spaces, (strict,) * len(half_spaces))


def around_the_centre(random, n, count, size):
    """Small entries make planes that repeat, and that meet in the cube's corners."""
    slopes = random.integers(-size, size + 1, (count, n))
    offsets = -slopes.sum(axis=1) + random.integers(1, size + 1, count)
    return in_cube(n, *map(tuple, np.column_stack([offsets, 2 * slopes]).tolist()))


@pytest.mark.parametrize("n", [2, 3, 4, 5])
@pytest.mark.parametrize("size", [1, 2, 1000])
def test_volume_agrees_with_qhull(n, size):
    random = np.random.default_rng([n, size])
    for _ in range(4):
        polytope = around_the_centre(random, n, 5, size)
        rows = np.array([row for row in Program(polytope).rows if any(row[1:])], dtype=float)
        corners = HalfspaceIntersection(-np.roll(rows, -1, axis=1), np.full(n, 0.5)).intersections
        lo, hi = volume(polytope)
        assert lo == hi
        assert float(lo) == pytest.approx(ConvexHull(corners, qhull_options="QJ").volume, rel=1e-6)


@pytest.mark.parametrize("n", [1, 2, 4, 6])
def test_the_two_sides_of_a_wall_add_up_exactly(n):
    random = np.random.default_rng(n)
    for size in (1, 3, 10**6):
        whole = around_the_centre(random, n, 2, size).cut(0, Fraction(2, 3))[0]
        sides = whole.sides_of(tuple(random.integers(-size, size + 1, n + 1).tolist()[:-1] + [1]))
        assert sum(volume(side).lo for side in sides) == volume(whole).lo > 0


@pytest.mark.parametrize("n", range(1, 8))
def test_a_corner_of_the_cube_is_a_simplex(n):
    assert volume(in_cube(n, (1, *[-1] * n))) == (Fraction(1, math.factorial(n)),) * 2


@pytest.mark.parametrize("half_spaces", [[(-1, 2, 0), (1, -2, 0)], [(-3, 1, 1)], [(0, -1, -1)], [(-1, 0, 0)]])
def test_flat_and_empty_polytopes_have_no_volume(half_spaces):
    assert volume(in_cube(2, *half_spaces)) == (0, 0)


def test_too_much_work_leaves_the_volume_of_the_box(monkeypatch):
    monkeypatch.setattr(limits, "POLYTOPE_WORK", 10)
    assert volume(in_cube(4, (17, -5, -6, -7, -8))) == (0, 1)


@pytest.mark.parametrize("n", [2, 4, HIGHS_FROM])
def test_multipliers_prove_the_optimum_exactly(n):
    random = np.random.default_rng(n)
    for size in (1, 2, 1000) * 3:
        polytope, objective = around_the_centre(random, n, 8, size), tuple(random.integers(-9, 10, n + 1).tolist())
        found, half_spaces = Program(polytope).maximise(objective), np.array(polytope.half_spaces, dtype=float)
        assert all(value_at(half_space, found.point) >= 0 for half_space in polytope.half_spaces)
        assert polytope.upper_bound(objective, found.multipliers) == value_at(objective, found.point)
        peer = linprog(-np.array(objective[1:]), A_ub=-half_spaces[:, 1:], b_ub=half_spaces[:, 0], bounds=(0, 1))
        assert float(value_at(objective, found.point)) == pytest.approx(objective[0] - peer.fun)


@pytest.mark.parametrize("n", [2, HIGHS_FROM])
def test_a_slab_far_thinner_than_floats_has_a_point_and_its_opposite_has_none(n):
    big, rest = 10**60, [0] * (n - 2)
    lower = (-big, 3 * big, big, *rest)
    slab = in_cube(n, lower, (big + 1, -3 * big, -big, *rest), strict=True)
    assert all(value_at(half_space, inner_point(slab).point) > 0 for half_space in slab.half_spaces)
    for offset in (big, big - 1):
        empty = in_cube(n, lower, (offset, -3 * big, -big, *rest), strict=True)
        assert inner_point(empty).point is None
        assert empty.is_empty(inner_point(empty).multipliers)


def test_a_closed_face_is_not_empty():
    face = in_cube(2, (-1, 3, 0), (1, -3, 0))
    assert inner_point(face).point[0] == Fraction(1, 3)
    assert not face.is_empty({0: Fraction(1), 1: Fraction(1)})
