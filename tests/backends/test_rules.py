"""Each hypothesis of these rules is needed."""

from itertools import product

import numpy as np
import pytest

from analytic_check.backends import float_functions
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.backends.float_balls import Balls


def test_a_wide_ball_is_not_treated_like_the_thin_one_beside_it():
    with AUTO.at(53) as e:
        assert e.bounds(e.apply("exp", Balls(np.zeros(2), np.array([0.0, 1.0]))))[1][1] >= np.e
        assert np.array(e.bounds(Balls(np.array([1, np.nan])))).tolist() == [[1, -np.inf], [1, np.inf]]


def test_a_table_fills_in_a_new_column_beside_a_known_one():
    table = float_functions._TaylorTable(lambda t: t.exp(), -1, 1)
    table(np.zeros(1))
    assert table(np.array([0.0, 1.0])).mid == pytest.approx([1, np.e])


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_products_of_matrices_for_each_kind_of_batch(arithmetic):
    rng = np.random.default_rng(0)
    with Arithmetic(arithmetic).at(53) as e:
        for (p, q, r), m, n in product([(2, 3, 1), (2, 3, 2), (6, 6, 6)], (1, 2), (1, 2)):
            a, b = rng.integers(-3, 4, (m, p, q)) * 1.0, rng.integers(-3, 4, (n, q, r)) * 1.0
            found = e.matmul(e.floats(a.reshape(m, -1)), e.floats(b.reshape(n, -1)), (p, q, r))
            assert e.approximate(found).tolist() == (a @ b).reshape(-1, p * r).tolist()


@pytest.mark.parametrize("arithmetic, size", [*product(["auto", "arb", "mpmath"], [2, 7]), ("arb", 70)])
def test_an_undefined_entry_spoils_its_row_or_column_even_against_zeros(arithmetic, size):
    spoilt, zeros = np.ones((size, size)), np.zeros((size, size))
    spoilt[0, 0] = np.nan
    with Arithmetic(arithmetic).at(53) as e:
        assert not e.finite(e.dot(e.floats(spoilt), e.floats(zeros)))[0].any()
        assert not e.finite(e.dot(e.floats(zeros), e.floats(spoilt)))[:, 0].any()
