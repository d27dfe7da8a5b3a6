"""The rules that do not yet make facts, and their way to those that do."""

import importlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate import covers, identity
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Analytic, Defined, Domain, Fact, Field, Json, Zero
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network.graph import Node, without_values
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.covers import cells
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.rules import CellTest

Test = Callable[[Enclosures, Cells], np.ndarray]


def require_identity(
    h: Node, box: Box, free: Collection[Node], evidence: Field, context: Context, analytic: bool = False
) -> None:
    goal = Zero(without_values(h, {tensor.attr[0] for tensor in free}), Domain(box))
    identity.identity(goal, evidence, context, free, analytic)


def vanishes(h: Node, box: Box, cuts: frozenset[Node], enclose: bool, bits: int, arithmetic: Arithmetic) -> bool:
    try:
        return bool(identity.by_algebra(Zero(h, Domain(box)), arithmetic, cuts, bits, enclose))
    except NotProved:
        return False


def require_regular(h: Node, box: Box, smooth: bool, evidence: Field, context: Context) -> None:
    covers.regular((Analytic if smooth else Defined)(h, Domain(box)), evidence, context)


@dataclass(frozen=True)
class AnyTest(CellTest):
    domain: Domain
    test: Test
    is_smooth: bool

    @property
    def smooth(self) -> bool:
        return self.is_smooth

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        return self.test(enclosures, cells)


def require_cover(box: Box, evidence: Field, test: Test, context: Context, smooth: bool = False) -> None:
    covers.covered(AnyTest(Domain(box), test, smooth), evidence, context)


def leaves(box: Box, evidence: Field) -> Iterator[tuple[int, Cells]]:
    return cells.leaves(Cells.whole(box), covers.read_cover(evidence, box))


_HOMES = {
    **{kind: f"{kind}.claim" for kind in ("taylor", "zeros", "analytic", "volume")},
    **{kind: f"audit.{kind}" for kind in ("inductive_bias", "satisfied")},
    **{kind: f"fitting.{kind}" for kind in ("interpolant", "learnability", "basin")},
    **{kind: f"weights.{kind}" for kind in ("identity", "forced", "descent", "rank")},
}


def sealed(problem: Problem, kind: str, statement: Json, check: Callable[[Field], Any]) -> Fact:
    words = getattr(importlib.import_module(f"analytic_check.theories.{_HOMES[kind].split('.')[0]}.words"), kind)
    if kind == "analytic" and isinstance(statement, dict) and statement.get("verdict") == "yes":
        step = meaning_of(kind, words)(
            lambda _, field: check(field) or [Analytic(problem.h, Domain(field["box"].box(problem.inputs)))]
        )(problem, statement)
        return step.given(checked(step.premises[0], lambda: None))
    return meaning_of(kind, words)(lambda _, field: check(field) or ())(problem, statement)


def __getattr__(name: str) -> Any:
    if (kind := name.removesuffix("_claim")) not in _HOMES:
        raise AttributeError(name)
    check = importlib.import_module(f"analytic_check.theories.{_HOMES[kind]}").check
    return lambda problem, statement, evidence, context: sealed(
        problem, kind, statement, lambda field: check(problem, field, evidence, context)
    )


@rule(Proposition)
def checked(goal: Proposition, check: Callable[..., None], *arguments: Any) -> tuple[()]:
    check(*arguments)
    return ()


def require_zeros(h: Node, on: Any, zeros: list, unresolved: list, evidence: Field, context: Context) -> None:
    module = importlib.import_module("analytic_check.elaborate.zero_count")
    module.has_zeros(module.HasZeros(h, on, tuple(zeros), tuple(unresolved)), evidence, context)


def has_exact_coefficients(f: Node, pin: Any, near: Any, values: Any, bits: int, arithmetic: Arithmetic) -> bool:
    module = importlib.import_module("analytic_check.elaborate.coefficients")
    try:
        return bool(module.exact_coefficients(module.HasCoefficients(f, *pin, near, tuple(values)), bits, arithmetic))
    except NotProved:
        return False
