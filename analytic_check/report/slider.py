"""The figure to play with: h along a line, for each position of one weight. The page only shows these frames."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from analytic_check.errors import require
from analytic_check.kernel import Claim, Json
from analytic_check.network.graph import weights_of
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.network.names import element_names
from analytic_check.report.draw_functions import line_of
from analytic_check.search.domains.boxes import range_to_draw
from analytic_check.search.plain import Plain

NOTCHES = 25  # on each side of the stored value
HEIGHT = 1000  # curves are stored as integers up to this
_POINTS, _FINER = 241, 20
_ROUNDING = 1e-12


def slider_frames(claims: Sequence[Claim], weight: str, by: Fraction) -> Iterator[Json]:
    """The weight moves by up to `by` to either side of its value in the certificate."""
    require(by > 0, "by must be positive")
    for claim in claims:
        h, (start, end) = line_of(claim), map(float, range_to_draw(claim))
        places = {
            name: (tensor, index)
            for tensor in weights_of(h).values()
            for index, name in enumerate(element_names(*tensor.attr))
        }
        require(weight in places, f"there is no such weight; there are {', '.join(list(places)[:12]) or 'none'}")
        tensor, index = places[weight]
        t = np.linspace(start, end, (_POINTS - 1) * _FINER + 1)
        values = np.repeat(run(tensor, Plain(), {}), 2 * NOTCHES + 1, axis=0)
        values[:, index] += np.arange(-NOTCHES, NOTCHES + 1) * float(by) / NOTCHES
        curves = np.array([np.resize(run(h, Plain(), {T: t[:, None], tensor: row[None]}), len(t)) for row in values])
        require(np.isfinite(curves).all(), "h is not finite for every position of the weight")
        reach = max(float(np.abs(curves).max()), 1e3 * _ROUNDING)
        frames = [
            {
                "weight": f"{value:.6g}",
                "curve": np.rint(curve[::_FINER] / reach * HEIGHT).astype(int).tolist(),
                **zeros_in(curve),
                "largest": f"{np.abs(curve).max():.2g}",
            }
            for value, curve in zip(values[:, index], curves, strict=True)
        ]
        yield {"weight": weight, "on": [start, end], "reach": reach, "height": HEIGHT, "frames": frames}


def zeros_in(curve: np.ndarray) -> Json:
    """Where the curve seems to be zero, as fractions of its range: single points, and stretches."""
    size, last = np.abs(curve), len(curve) - 1
    small = size < _ROUNDING
    points: list[float] = []
    unclear: list[float] = []
    stretches = []
    for start, stop in np.flatnonzero(np.diff(np.pad(small, 1))).reshape(-1, 2):
        # Rounding error also hides the neighbourhood of a multiple zero, which is no stretch.
        if stop - start == len(curve) or (stop - start > 3 and _leaves_sharply(size, start, stop)):
            stretches.append([start / last, (stop - 1) / last])
        else:
            (points if stop - start <= _FINER else unclear).append(
                0 if start == 0 else last if stop > last else (start + stop - 1) / 2
            )
    clear = ~small[:-1] & ~small[1:]
    crosses = clear & (np.sign(curve[:-1]) != np.sign(curve[1:]))
    points += list(np.flatnonzero(crosses) + 0.5)
    before, here, after = size[:-2], size[1:-1], size[2:]
    # Where the curve touches zero, its value is no larger than the change from one sample to the next.
    touches = (here < before) & (here <= after) & (2 * here <= np.maximum(before, after))
    one_sign = clear & ~crosses
    points += list(np.flatnonzero(touches & one_sign[:-1] & one_sign[1:]) + 1)
    return {
        "points": np.round(np.sort(points) / last, 4).tolist(),
        "stretches": np.round(stretches, 4).tolist(),
        "unclear": len(unclear),
    }


def _leaves_sharply(size: np.ndarray, start: int, stop: int) -> bool:
    """Whether the curve leaves the axis as at a kink, and does not creep out of the rounding error."""
    return bool(size[max(start - 2, 0) : stop + 2].max() > 1e3 * _ROUNDING)
