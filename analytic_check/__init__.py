"""Certified answers on whether a neural network satisfies a constraint exactly."""

import importlib
from typing import TYPE_CHECKING, Any

from analytic_check.errors import InputError

# Imported on first use, so that a small command starts at once.
_HOMES = {
    "Network": "api.network",
    "audit": "api.audit",
    "bound": "api.bound",
    "export": "export.targets",
    "lemma": "api.lemma",
    "load": "api.network",
    "mlp": "api.network",
    "prove": "proof_graph.prove",
    "taylor": "api.taylor",
    "verify": "api.verify",
    "vnnlib": "api.vnnlib",
    "zeros": "api.zeros",
}

__all__ = [
    "InputError",
    "Network",
    "audit",
    "bound",
    "export",
    "lemma",
    "load",
    "mlp",
    "prove",
    "taylor",
    "verify",
    "vnnlib",
    "zeros",
]


if TYPE_CHECKING:
    from analytic_check.api.audit import audit
    from analytic_check.api.bound import bound
    from analytic_check.api.lemma import lemma
    from analytic_check.api.network import Network, load, mlp
    from analytic_check.api.taylor import taylor
    from analytic_check.api.verify import verify
    from analytic_check.api.vnnlib import vnnlib
    from analytic_check.api.zeros import zeros
    from analytic_check.export.targets import export
    from analytic_check.proof_graph.prove import prove
else:
    # A package is bound to its name when it is first imported, and would then hide the function.
    importlib.import_module(f"{__name__}.export")
    del export

    # Hidden from type checkers, which would otherwise accept any name.
    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
