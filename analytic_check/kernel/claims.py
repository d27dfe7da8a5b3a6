"""Claims: statements that a rule has accepted. Nothing outside the kernel can make one."""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from types import ModuleType
from typing import Any

from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.errors import require
from analytic_check.kernel import rules, wording
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem

Json = dict[str, Any]

_SEAL = object()


@dataclass(frozen=True)
class Claim:
    problem: Problem
    kind: str
    statement: Json
    evidence: Json
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes claims")

    def describe(self) -> str:
        return wording.describe(self.problem, self.kind, self.statement)


@dataclass(frozen=True)
class Context:
    arithmetic: Arithmetic = AUTO
    earlier: tuple[Claim, ...] = ()  # about the same problem, so that a rule may build on them


def kinds() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(rules.__path__)]


def _rule(kind: str) -> ModuleType:
    require(kind in kinds(), f"there is no kind of claim named {kind[:40]!r}")
    return importlib.import_module(f"{rules.__name__}.{kind}")


def certify(
    problem: Problem,
    kind: str,
    statement: Json,
    evidence: Json,
    earlier: Sequence[Claim] = (),
    arithmetic: Arithmetic = AUTO,
) -> Claim:
    """The claim, if the evidence proves the statement. Otherwise raises NotProved."""
    require(all(claim.problem == problem for claim in earlier), "an earlier claim is about another subject")
    fields = Field(statement, "statement"), Field(evidence, "evidence")
    _rule(kind).check(problem, *fields, Context(arithmetic, tuple(earlier)))
    for field in fields:
        field.require_all_read()
    return Claim(problem, kind, statement, evidence, _SEAL)
