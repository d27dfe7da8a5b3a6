"""Certified answers on whether a neural network satisfies a constraint exactly."""

import importlib
from typing import Any

from analytic_check.errors import InputError

# Imported on first use, so that a small command starts at once.
_HOMES = {
    "Network": "api.network",
    "audit": "api.audit",
    "bound": "api.bound",
    "load": "api.network",
    "mlp": "api.network",
    "prove": "proof_graph.replay",
    "taylor": "api.taylor",
    "verify": "api.verify",
    "zeros": "api.zeros",
}

__all__ = ["InputError", "Network", "audit", "bound", "load", "mlp", "prove", "taylor", "verify", "zeros"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
