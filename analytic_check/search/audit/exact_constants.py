"""Guessing the exact numbers that a network's fixed constants were rounded from."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check import budget, numbers
from analytic_check.backends.rationals import Rationals
from analytic_check.errors import InputError, NotProved
from analytic_check.network import build
from analytic_check.network.graph import Node, moving_nodes, walk, weights_of
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Model, Problem
from analytic_check.search.exact_matrices import least_norm
from analytic_check.theories.audit import TOLERANCE, fixed_constants
from analytic_check.theories.fitting import relations

_MOST_ENTRIES, _MOST_SIMPLE = 10_000, 24
_PLAIN_NAMES = {"a right inverse": "a pseudo-inverse", "a null-space matrix": "a projection"}
_NEAR = float(TOLERANCE) / 2


class Guess(NamedTuple):
    value: Node
    words: str  # what the stored constant is, such as "float32(1/3)"


def rounded_constants(problem: Problem, learned: Collection[str]) -> list[Node]:
    """The fixed constants that may be rounded, in the order of a walk. Short dyadic numbers are meant as they are."""
    small = (node for node in fixed_constants(problem, learned) if node.attr.is_float and node.size <= _MOST_ENTRIES)
    return [node for node in small if not _is_short(node)]


def _is_short(constant: Node) -> bool:
    return not (np.frexp(constant.attr.nearest)[0] * 2**8 % 1).any()


def simple_guesses(problem: Problem, constants: Collection[Node]) -> dict[Node, Guess]:
    """Entry by entry: a number of the constraint, a simple fraction, its root, or a multiple of pi."""
    stated, guesses = _stated_numbers(problem), {}
    for node in constants:
        values, places = np.unique(node.attr.nearest, return_inverse=True)
        known = [_stated(value, stated) for value in values.tolist()]
        if len(values) <= _MOST_SIMPLE:
            known = [guess or _simple(value) for guess, value in zip(known, values.tolist(), strict=True)]
        parts = [guess.value if guess else build.const(Fraction(v)) for guess, v in zip(known, values, strict=True)]
        if (value := build.gather([build.concat(parts)], places)) != node:
            moved = [g.words for g, v in zip(known, values, strict=True) if g and g.value != build.const(Fraction(v))]
            guesses[node] = Guess(value, ", ".join(moved[:3]) + ", ..." * (len(moved) > 3))
    return guesses


def _stated_numbers(problem: Problem) -> dict[float, Fraction]:
    residuals = (constraint.residual for constraint in problem.constraints)
    found = {abs(value) for node in walk(*residuals) if node.op == "const" for value in node.attr.fractions}
    with np.errstate(over="ignore"):
        return {float(kind(float(v))): v for v in found if 0 < v < 10**38 for kind in (np.float32, np.float64)}


def _kind(value: float) -> type:
    with np.errstate(over="ignore"):
        return np.float32 if float(np.float32(value)) == value else np.float64


def _stated(value: float, stated: Mapping[float, Fraction]) -> Guess | None:
    if abs(value) not in stated:
        return None
    exact = stated[abs(value)] * (1 if value > 0 else -1)
    return Guess(build.const(exact), f"{_kind(value).__name__}({numbers.brief(exact)})")


def _simple(value: float) -> Guess | None:
    """The simple number of which this is the nearest float or next to it, but not the exact value."""
    kind, simple = _kind(value), Fraction(value).limit_denominator(1000)
    if simple == value or not 1e-4 < abs(value) < 1e4:
        return None
    sign, square = (-1 if value < 0 else 1), Fraction(value * value).limit_denominator(100)
    turns, per_turn = (Fraction(ratio).limit_denominator(24) for ratio in (value / np.pi, value * np.pi))
    forms = [
        (float(simple), build.const(simple), str(simple)),
        (sign * float(square) ** 0.5, build.mul(sign, build.sqrt(square)), f"{'-' * (value < 0)}sqrt({square})"),
        (float(turns) * np.pi, build.mul(turns, build.PI), "pi" if turns == 1 else f"{turns} pi"),
        (float(per_turn) / np.pi, build.div(per_turn, build.PI), f"({per_turn})/pi"),
    ]
    # Nearly any float32 is the nearest to some fraction with a long denominator, so those come last.
    forms = forms[1:] + forms[:1] if simple.denominator > 100 else forms
    rounded = (Guess(node, f"{kind.__name__}({text})") for near, node, text in forms if float(kind(near)) == value)
    # A projection such as I - 1/3 is rounded twice.
    is_close = abs(value - float(simple)) <= 2 * float(np.finfo(kind).eps) * abs(value) and simple.denominator <= 64
    return next(rounded, Guess(build.const(simple), f"about {kind.__name__}({simple})") if is_close else None)


def linear_guesses(problem: Problem, constants: Collection[Node], simple: Mapping[Node, Guess]) -> dict[Node, Guess]:
    """Constants T that nearly solve B T = R, for the constraint's matrix B or a stored one, moved to solve it.

    These are pseudo-inverses, projections, bases of null spaces and particular solutions.
    """
    guesses: dict[Node, Guess] = {}
    matrices = list(_constraint_matrix(problem))
    shapes = _shapes(problem, constants)
    for node in reversed(list(shapes)):
        exact = simple[node].value if node in simple else node
        if exact.op == "const":
            stored = (np.array(exact.attr.fractions, dtype=object).reshape(shape) for shape in shapes[node])
            matrices += [(b, None, node) for b in stored for b in (b, b.T) if len(b) < len(b.T)]
    stated = [0, *_stated_numbers(problem)]
    for node in (node for node in constants if not np.isin(np.abs(node.attr.nearest), stated).all()):
        budget.tick()
        layouts = [np.arange(node.size).reshape(shape) for shape in shapes.get(node, [(node.size, 1)])]
        tries = ((b, d, places) for b, d, source in matrices for p in layouts for places in (p, p.T) if source != node)
        for b, d, places in tries:
            if len(b.T) == len(places) and (solved := _solution(b, d, node, places)):
                guesses[node] = solved
                matrices = [matrix for matrix in matrices if matrix[2] != node]
                break
    return guesses


def _constraint_matrix(problem: Problem) -> Iterator[tuple[np.ndarray, np.ndarray | None, Node | None]]:
    """B and D, if the constraints are B y = D (x, 1) in rationals; and those of the equalities alone."""
    row, found = relations.row_of(problem), relations.of_constraints(problem)
    equalities = [g for g, relation in zip(found, problem.relations, strict=True) if relation == "="]
    for chosen in dict.fromkeys((tuple(filter(None, equalities)), tuple(filter(None, found)))):
        if chosen and row.size**2 * len(chosen) <= 100 * _MOST_ENTRIES:
            with suppress(NotProved):
                points = np.eye(row.size + 1, row.size, dtype=int).astype(object) * Fraction(1)
                values = run(build.concat(chosen), Rationals(), {row: points})
                slopes = (values[:-1] - values[-1]).T
                if len(values) > 1:
                    yield slopes[:, problem.inputs :], -np.c_[slopes[:, : problem.inputs], values[-1]], None


def _shapes(problem: Problem, constants: Collection[Node]) -> dict[Node, list[tuple[int, int]]]:
    """The shapes in which products read small fixed matrices, exact ones included."""
    order, shapes = walk(problem.network), {}
    moving = moving_nodes(order)
    for product in (node for node in order if node.op == "matmul"):
        for arg, shape in zip(product.args, (product.attr[:2], product.attr[1:]), strict=True):
            values = [] if arg in moving else [node for node in walk(arg) if node.op == "const"]
            is_exact = len(values) == 1 and _is_short(values[0])
            if (
                len(values) == 1
                and values[0].size == arg.size <= _MOST_ENTRIES
                and (is_exact or values[0] in constants)
            ):
                is_read_as_stored = all(node.op != "gather" for node in walk(arg))
                shapes[values[0]] = [shape] if is_read_as_stored else [shape[::-1], shape]
    return shapes


def _solution(b: np.ndarray, d: np.ndarray | None, node: Node, places: np.ndarray) -> Guess | None:
    """The matrix nearest to the node's entries at these places that B takes to I, 0, B, or columns of D."""
    t, near_b = node.attr.nearest[places], b.astype(float)
    inverse = np.linalg.pinv(near_b)
    targets = {"a null-space matrix": np.zeros((len(b), len(t.T)), dtype=int), "a projection": b}
    targets["a right inverse"] = np.eye(len(b), dtype=int)
    if d is not None:
        targets |= {"a particular solution": d[:, -1:], "a solution for each input": d[:, :-1]}
    for words, r in ((words, sign * r) for words, r in targets.items() for sign in (1, -1)):
        if r.shape == (len(b), len(t.T)) and _is_near(t + inverse @ (r.astype(float) - near_b @ t), t):
            start = np.array(node.attr.fractions, dtype=object)[places]
            for plain in (np.zeros(t.shape, np.int64), np.eye(len(t), len(t.T), dtype=np.int64)):
                if _is_near(plain + inverse @ (r.astype(float) - near_b @ plain), t):
                    start, words = plain.astype(object), _PLAIN_NAMES.get(words, words)
            with suppress(NotProved, InputError):
                solved = start + least_norm(b, r - b @ start)
                entries = solved.ravel()[np.argsort(places.ravel())]
                if all(map(numbers.has_text, entries)) and (value := build.const(entries)) != node:
                    return Guess(value, f"{_kind(t.flat[np.abs(t).argmax()]).__name__}({words})")
    return None


def _is_near(exact: np.ndarray, stored: np.ndarray) -> bool:
    return bool(np.abs(exact - stored).max() <= _NEAR * np.abs(stored).max())


def tensor_names(problem: Problem, model: Model, constant: Node) -> list[str]:
    """Equal constants are one node, so it moves in every fixed tensor that holds it."""
    holders = [name for name, tensor in weights_of(problem.network).items() if constant in walk(tensor)]
    labels = [model.labels[constant]] if constant in model.labels else []
    return [name for name in holders if name in model.fixed] or holders or labels
