"""Checked claims in words. A referee reads these, so they are trusted: they say all that a rule checked, and no more.

Each theory's module has a function for each of its kinds, named after the kind, that takes the problem and the
statement. `subject` says what the claims are about.
"""

import importlib
from collections.abc import Mapping
from typing import Any

from analytic_check.network.problem import Problem

Statement = Mapping[str, Any]

_THEORIES = {
    "series": ("taylor", "zeros", "analytic"),
    "bounds": ("bound", "sign", "satisfied", "inductive_bias"),
    "fitting": ("interpolant", "learnability", "rank", "forced", "descent", "basin", "identity"),
    "regions": ("volume",),
}


def describe(problem: Problem, kind: str, statement: Statement) -> str:
    (theory,) = (theory for theory, kinds in _THEORIES.items() if kind in kinds)
    return getattr(importlib.import_module(f"{__name__}.{theory}"), kind)(problem, statement)
