"""Looking at the parts of a function."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from types import MappingProxyType

import numpy as np

from analytic_check.network import build
from analytic_check.network.graph import Node, products, rational, rewrite, walk
from analytic_check.numbers import Interval
from analytic_check.search.plain import sample
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, ZERO, Atom, Entails, atoms_of, possible_signs
from analytic_check.wording.formulas import with_scalars

AT_LEAST, AT_MOST, NONZERO = ZERO | POSITIVE, ZERO | NEGATIVE, NEGATIVE | POSITIVE
FALSE = Atom(build.const(0), POSITIVE)
# f(-t) = sign*f(t) + shift
SYMMETRIES = {"tanh": (-1, 0), "sin": (-1, 0), "atan": (-1, 0), "cos": (1, 0), "sigmoid": (-1, 1), "erfc": (-1, 2)}
_SMALL = 600  # multiplications in a graph that is worth writing out element by element


def mirrored(signs: int) -> int:
    """The signs of -f."""
    return signs & ~(NEGATIVE | POSITIVE) | (signs & NEGATIVE and POSITIVE) | (signs & POSITIVE and NEGATIVE)


def variables(goal: Entails) -> list[Node]:
    x = build.inputs(len(goal.domain.box))
    return [build.element(x, axis) for axis in range(x.size)]


def used(among: list[Node], *functions: Node) -> list[Node]:
    """The variables that the functions depend on."""
    nodes = walk(*functions, stop=among)
    is_whole = any(node.op == "input" and node not in among for node in nodes)
    return among if is_whole else [variable for variable in among if variable in nodes]


def is_constant(f: Node) -> bool:
    return not any(node.op == "input" or (node.op == "weight" and not node.args) for node in walk(f))


def approximately(constant: Node) -> float:
    return float(sample(constant, np.zeros((1, 1)))[0, 0])


def is_scalar(*functions: Node) -> bool:
    """Whether they are written with single numbers alone."""
    return all(
        (node.size == 1 or node.op == "input") and (node.op == "gather" or all(arg.size == 1 for arg in node.args))
        for node in walk(*functions)
    ) and all(node.args[0].op == "input" for node in walk(*functions) if node.op == "gather")


def is_small(*functions: Node) -> bool:
    return products(walk(*functions)) <= _SMALL


def tidied(f: Node) -> Node:
    """With scalars alone, and without the multiples of 0 that a derivative carries. It is f where that is defined."""

    def rebuilt(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op == "mul" and any(rational(arg) == 0 for arg in args):
            return build.const(0)
        if node.op == "power":
            return build.power(args[0], node.attr)
        return getattr(build, node.op)(*args) if node.op in ("add", "mul") else node.with_args(args)

    return rewrite(f if is_scalar(f) else with_scalars(walk(f)), rebuilt) if is_small(f) else f


@lru_cache(maxsize=16)
def plain_signs(goal: Entails) -> Mapping[Node, int]:
    """The signs that the rule `by_signs` sees for each single number in the goal."""
    return MappingProxyType({node: int(flags[0]) for node, flags in possible_signs(goal).items()})


def assumed_atoms(goal: Entails) -> list[Atom]:
    """Each with no sign that it plainly cannot have."""
    found = plain_signs(goal)
    return [Atom(atom.f, found[atom.f]) for atom in goal.assumptions if isinstance(atom, Atom)]


def within_side(variable: Node, side: Interval) -> list[Atom]:
    """One atom for each finite end."""
    ends = zip(side, (AT_LEAST, AT_MOST), strict=True)
    return [Atom(build.sub(variable, end), signs) for end, signs in ends if not isinstance(end, float)]


def functions_of(goal: Entails) -> list[Node]:
    return [atom.f for atom in atoms_of(goal.conclusion, *goal.assumptions)]


def product(factors: Iterable[Node | Fraction | int]) -> Node:
    result = build.const(1)
    for factor in factors:
        result = build.mul(result, factor)
    return result
