"""Linear conditions on a network's inputs and outputs, as the verification competition states them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.numbers import Box


@dataclass(frozen=True)
class Inequality:
    """The sum of coefficient * variable is at least the bound, or more if strict. Inputs come first, then outputs."""

    terms: tuple[tuple[int, Fraction], ...]
    bound: Fraction
    is_strict: bool


class Case(NamedTuple):
    """The input is in the box, and all the inequalities of some clause hold."""

    box: Box
    clauses: tuple[tuple[Inequality, ...], ...]

    def excesses(self, network: Node) -> tuple[Node, tuple[tuple[int, ...], ...]]:
        """Each distinct sum less its bound, and the clauses as places among those. No clause may be empty."""
        inputs = len(self.box)
        places = {each: i for i, each in enumerate(dict.fromkeys(each for clause in self.clauses for each in clause))}
        total = build.const([-each.bound for each in places])
        for source, start in ((build.inputs(inputs), 0), (network, inputs)):
            used = sorted({v for each in places for v, _ in each.terms if start <= v < start + source.size})
            if used:
                rows = (dict(each.terms) for each in places)
                matrix = build.const([row.get(v, 0) for row in rows for v in used])
                chosen = build.gather([source], np.array(used) - start)
                total = build.add(build.matmul(matrix, chosen, (len(places), len(used), 1)), total)
        return total, tuple(tuple(places[each] for each in clause) for clause in self.clauses)
