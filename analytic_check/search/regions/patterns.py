"""Finding activation patterns under which elements of h vanish."""

from contextlib import suppress

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.regions import SIGNS
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import trace
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.plain import Plain, sample
from analytic_check.search.sampling import samples
from analytic_check.theories.regions import Pattern, Vanishing, as_pattern, switches, with_pattern

_NOISE = 1e-9
_SMALL_SWITCH = 8  # elements of a larger switch are freed all together or not at all


def signs_at(h: Node, points: np.ndarray) -> np.ndarray:
    """The pattern at each point, by floats, with the switches end to end."""
    arguments = [node.args[0] for node in switches(h)]
    with np.errstate(all="ignore"):
        values = trace(arguments, Plain(), {build.inputs(points.shape[1]): points})
    parts = [np.broadcast_to(np.where(values[arg] > 0, 1, -1), (len(points), arg.size)) for arg in arguments]
    return np.hstack([np.zeros((len(points), 0)), *parts]).astype(np.int8)


def looks_zero(h: Node, points: np.ndarray) -> np.ndarray:
    """For each element, whether it is mere rounding noise at all the points at which it is defined."""
    values = sample(h, points)
    return ~(np.abs(values) > _NOISE).any(axis=0) & np.isfinite(values).any(axis=0)


def find_vanishing(h: Node, pattern: Pattern, box: Box, elements: np.ndarray) -> Json | None:
    """Evidence that those of the marked elements that look zero vanish under the pattern."""
    formula = with_pattern(h, pattern)
    chosen = np.flatnonzero(elements & looks_zero(formula, samples(box, 32))).tolist()
    identity = find_identity(build.gather([formula], chosen), box) if chosen else None
    return identity and {"elements": chosen, "identity": identity}


class Catalogue:
    """The patterns proved so far, and their evidence."""

    def __init__(self, h: Node, box: Box) -> None:
        self.h, self.box, self.vanishing = h, box, Vanishing(h)
        self.evidence: list[Json] = []
        self._tried: set[bytes] = set()
        self._points = samples(box, 64)

    def learn(self, patterns: np.ndarray, most: int = 32) -> bool:
        """Try to prove some of these rows of signs. Gives whether any was new."""
        known = len(self.evidence)
        for signs in np.unique(patterns, axis=0) if self.vanishing.switches else ():
            budget.tick()
            if signs.tobytes() not in self._tried and len(self.evidence) < known + most:
                self._tried.add(signs.tobytes())
                wanted = self._zeros(signs) & ~self.vanishing.under(signs[None])[0]
                if wanted.any() and not self._proved(self._general(signs, wanted), wanted):
                    self._proved(signs, wanted)
        return len(self.evidence) > known

    def _zeros(self, signs: np.ndarray) -> np.ndarray:
        return looks_zero(with_pattern(self.h, as_pattern(signs, self.vanishing.switches)), self._points)

    def _general(self, signs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Without the signs that do not seem to matter, so that one proof serves many regions."""
        for places in as_pattern(np.arange(len(signs)), self.vanishing.switches).values():
            for group in [places, *(places[:, None] if 1 < len(places) <= _SMALL_SWITCH else ())]:
                freer = signs.copy()
                freer[group] = 0
                if signs[group].any() and self._zeros(freer)[wanted].all():
                    signs = freer
        return signs

    def _proved(self, signs: np.ndarray, wanted: np.ndarray) -> bool:
        key, found = b"proof" + signs.tobytes() + wanted.tobytes(), None
        if key not in self._tried:
            self._tried.add(key)
            with suppress(OutOfTime), budget.searching(0.2):
                found = find_vanishing(self.h, as_pattern(signs, self.vanishing.switches), self.box, wanted)
        if found:
            self.vanishing = self.vanishing.extended(signs, found["elements"])
            self.evidence.append({"signs": "".join(SIGNS[sign + 1] for sign in signs), **found})
        return found is not None
