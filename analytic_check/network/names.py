"""The names of weights."""

import itertools
from collections.abc import Iterator, Sequence


def element_names(name: str, shape: Sequence[int]) -> Iterator[str]:
    """W1_0_0, W1_0_1, ... in row order. A scalar keeps its own name."""
    return ("_".join([name, *map(str, index)]) for index in itertools.product(*map(range, shape)))
