"""A proof for all learned tensors says little of the architecture if a parameter hides among its constants."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from analytic_check.errors import InputError, NotProved
from analytic_check.network.graph import Node, substitute, weights_of
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box
from analytic_check.options import given
from analytic_check.search.answer import Answer
from analytic_check.search.audit.holds import find_holds
from analytic_check.theories.audit import with_constants

_EXPORT = "export with do_constant_folding=False, or with optimize=False for dynamo=True"


def despite_folding(
    bias: Answer,
    problem: Problem,
    box: Box,
    model: Model,
    moves: Mapping[Node, Node] | None = None,
    holds: Callable[[Problem, list[str]], object] | None = None,
) -> Answer:
    """The answer on inductive bias, or "undecided" if its "yes" may rest on the present value of a parameter.

    `moves` gives the exact values of constants, for an answer up to rounding. `holds` replaces the search for a
    proof on the box, for all values of the named tensors.
    """
    if bias.verdict != "yes":
        return bias
    hidden = model.hidden
    if removed := sorted(hidden.removed - model.fixed):
        doubt = f"the exporter removed {_listed(removed)}, as it does if one is 1 in a product, 0 in a sum or unused"
        return Answer(None, f"{doubt}; {_EXPORT}, or give {given(fixed=removed[:1])} if it plays no part")
    if not (names := sorted(hidden.values.keys() - model.fixed)):
        return bias
    if hidden.output is not None:
        tensors, known = weights_of(hidden.output), {**problem.weights, **hidden.values}
        settled = {node: known[name] for name, node in tensors.items() if name in known and name not in names}
        with suppress(NotProved, InputError):
            wider = replace(problem, network=substitute(hidden.output, settled))
            wider = with_constants(wider, wider.weights.keys() - model.fixed, moves) if moves else wider
            free = [name for name in wider.weights if name not in model.fixed]
            if holds(wider, free) if holds else find_holds(wider, box, {wider.weights[name] for name in free}):
                return bias
    return Answer(
        None,
        f"it holds at the stored value of {_listed(names)}, which may be a parameter or be folded from one, and "
        f"is not shown to hold for others; {_EXPORT}, or give {given(fixed=names[:1])} if it is never trained",
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)
