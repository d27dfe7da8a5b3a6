"""Tensors' names in words. They come from users' files, so none may pass for anything but a name."""

import re
from collections.abc import Sequence

from analytic_check.network.problem import Problem
from analytic_check.wording.numerals import listed

_PLAIN = re.compile(r"(?:(?:[0-9]+\.)+[A-Za-z]{2}|[A-Za-z_])[A-Za-z0-9_.]*")
_RESERVED = ("x", "y", "h", "f", "t", "e", "pi", "eta")


def name_words(name: str) -> str:
    """The name, in quotes and with escapes unless it is plain. Spaces are escaped so that no line breaks inside it."""
    return name if _PLAIN.fullmatch(name) and name not in _RESERVED else ascii(name).replace(" ", r"\x20")


def names_words(names: Sequence[str]) -> str:
    return listed(names, name_words, 24)


def learned_words(problem: Problem, learned: Sequence[str]) -> str:
    """The tensors that move, and that the others do not."""
    others = any(tensor.args and name not in learned for name, tensor in problem.weights.items())
    return names_words(learned) + " (the other tensors as stored)" * others


def for_values(problem: Problem, learned: Sequence[str], quantifier: str = "all") -> str:
    if not learned:
        return f"with {'the stored weights and ' * bool(problem.weights)}no tensor learned"
    return f"for {quantifier} values of {learned_words(problem, learned)}"
