"""Lemmas remember their latest results, so that checking what a search has just computed costs nothing."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

Lemma = TypeVar("Lemma", bound=Callable[..., Any])

_lemmas: list[Any] = []


def remembering(results: int) -> Callable[[Lemma], Lemma]:
    def decorate(lemma: Lemma) -> Lemma:
        _lemmas.append(lru_cache(results)(lemma))
        return _lemmas[-1]

    return decorate


def forget() -> None:
    """A replay starts afresh, so that it says the same here as in any other process."""
    for lemma in _lemmas:
        lemma.cache_clear()
