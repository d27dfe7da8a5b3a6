"""A graph is well formed, and its constructors and derivatives keep both its values and its domain."""

from fractions import Fraction

import numpy as np
import oracle
import pytest
from shorthand import f

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import activations, build, calculus
from analytic_check.network.formula import Comparison, Connective
from analytic_check.network.graph import Node, check_size, substitute
from analytic_check.network.lines import along
from analytic_check.network.problem import Constraint, Problem
from analytic_check.network.tensor import Tensor
from analytic_check.network.transposes import used_elements

X, PAIR, W = build.inputs(1), build.inputs(2), build.weight("w", (), build.const(1))
Y, TRUE = build.call(X, 1), Comparison(X, "=", X)


def values(node, *x):
    return [float(y) if y == y else None for y in oracle.evaluate(node, [Fraction(t) for t in x])]


def problem(*residuals, network=X, relation="="):
    return Problem(network, 1, (Constraint(Y), *(Constraint(residual, relation) for residual in residuals)))


MALFORMED = {
    "no input": lambda: build.inputs(0),
    "empty weight": lambda: build.weight("w", (2, 0)),
    "value of another size": lambda: build.weight("w", (2,), build.PI),
    "negative index": lambda: build.gather([PAIR], [1, -1]),
    "index past the end": lambda: build.gather([PAIR], [0, 2]),
    "negative shape": lambda: build.matmul(X, X, (-1, -1, -1)),
    "shape that does not fit": lambda: build.matmul(PAIR, X, (1, 2, 1)),
    "large exponent": lambda: build.power(X, -limits.POWER - Fraction(1, 2)),
    "long exponent": lambda: build.power(X, Fraction(1, 2**limits.NUMBER_LENGTH)),
    "long power": lambda: build.power(build.const([1, 2**100]), -9000),
    "large tensor": lambda: build.inputs(limits.ELEMENTS + 1),
    "infinite number": lambda: Tensor(np.array([1, np.inf])),
    "replacement of another size": lambda: substitute(f("sin(x)"), {X: PAIR}),
    "no constraint": lambda: Problem(X, 1, ()),
    "unknown relation": lambda: problem(Y, relation=">"),
    "call in a network": lambda: problem(network=Y),
    "weight in a constraint": lambda: problem(W),
    "other inputs": lambda: problem(PAIR),
    "derivative in no input": lambda: problem(build.diff(Y, 1)),
    "other outputs": lambda: problem(build.call(X, 2)),
    "unknown tensor": lambda: problem(network=W).with_weights({"v": build.PI}),
    "unknown comparison": lambda: Comparison(X, "~", X),
    "vectors that differ": lambda: Comparison(PAIR, "!=", PAIR),
    "unknown connective": lambda: Connective("xor", (TRUE, TRUE)),
    "implication of one": lambda: Connective("=>", (TRUE,)),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_what_is_malformed_is_refused(name):
    with pytest.raises(InputError):
        MALFORMED[name]()


def test_formulas_that_are_well_formed_are_accepted():
    parts = Comparison(X, "!=", build.PI), Comparison(PAIR, "<", X)
    assert Connective("and", parts).parts == parts


@pytest.mark.parametrize(
    "limit, most", [("NODES", 2), ("GRAPH_ELEMENTS", 100), ("FREE_ELEMENTS", 100), ("PRODUCTS", 100)]
)
def test_each_limit_on_the_size_of_a_graph_holds_alone(limit, most, monkeypatch):
    wide = build.apply("exp", build.broadcast(X, 100))
    check_size(wide)
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(InputError):
        check_size(wide)


def test_writing_out_a_constraint_is_limited(monkeypatch):
    nested = problem(build.call(build.call(Y, 1), 1), network=f("sin(exp(x))"))
    monkeypatch.setattr(limits, "NODES", 10)
    with pytest.raises(InputError):
        assert nested.h


def test_folded_constants_keep_their_values():
    signs, one = build.const([-2, 0, 3]), build.const(1)
    assert values(build.apply("relu", signs)) == [0, 0, 3]
    assert values(build.where(signs, build.const([1, 2, 3]), build.const([4, 5, 6]))) == [4, 5, 3]
    assert values(build.add(signs, one)) == [-1, 1, 4]
    assert values(build.power(signs, -1))[:2] == [-0.5, None]
    assert values(build.power(0, 0)) == [1]
    assert values(build.concat([one, X]), 7) == [1, 7]


def test_clamps_keep_their_ends():
    at = (-9, Fraction(1, 2), 9)
    assert [values(activations.hardtanh(X, -1, 2), x)[0] for x in at] == [-1, 0.5, 2]
    assert [values(activations.hardsigmoid(X, Fraction(1, 2), Fraction(1, 2)), x)[0] for x in at] == [0, 0.75, 1]


def test_a_derivative_is_undefined_where_its_function_is():
    assert values(calculus.partial(f("log(x)"), 1, 0), -1) == [None]
    assert not calculus.is_partial(Node("power", (X,), Fraction(0)))
    assert calculus.is_wave(f("sin(x)")) and not calculus.is_wave(f("exp(x)"))


def test_a_switch_has_its_own_branches():
    choice, ramp = build.where(X, W, build.PI), f("relu(x)")
    assert calculus.branches(choice, choice.args) == (W, build.PI)
    assert calculus.branches(ramp, ramp.args) == (X, build.const(0))


def test_a_line_may_move_only_some_inputs():
    assert values(along(PAIR, (Fraction(1), Fraction(2)), (Fraction(0), Fraction(3))), 1) == [1, 5]


def test_a_problem_knows_its_symbols_and_what_its_constraints_use():
    assert not problem(network=build.add(W, build.weight("v", ()))).has_values
    assert problem(build.add(Y, build.PI)).is_pointwise
    assert not problem(build.diff(Y, 0)).is_pointwise and not problem(build.call(build.neg(X), 1)).is_pointwise


def test_tensors_are_equal_when_their_numbers_are():
    assert Tensor(np.array([-0.0])) == Tensor([0]) != Tensor([1])
    huge = Tensor([1, 2**2000, -(2**2000)])
    assert not huge.is_float and huge.nearest.tolist() == [1, np.inf, -np.inf]


def test_one_element_of_a_product_uses_a_whole_row():
    product = build.matmul(PAIR, build.const([1, 2, 3, 4]), (1, 2, 2))
    assert used_elements(build.element(product, 0), {})[PAIR].all()
    product = build.matmul(build.const([1, 2, 3, 4]), PAIR, (2, 2, 1))
    assert used_elements(build.element(product, 0), {})[PAIR].all()
