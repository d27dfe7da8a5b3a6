"""Evidence that a function is defined, or analytic, on a box."""

from functools import lru_cache

from analytic_check.kernel.claims import Json
from analytic_check.kernel.regularity import hazards, is_regular
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Box
from analytic_check.provers.cover import by_blame, find_cover


@lru_cache(maxsize=8)
def find_regular(h: Node, box: Box, smooth: bool, most_cells: int = 200_000) -> Json | None:
    """Evidence for `kernel.regularity.require_regular`."""
    hazardous = hazards(h, box, smooth)
    if not hazardous:
        return {}
    if any(node.op == "weight" and not node.args for node in walk(h)):
        return None
    choose = by_blame(build.concat(node.args[0] for node in hazardous), smooth)
    # One input gives few cells at each depth, so a near miss there is worth following much further.
    bits, halvings = (4096, 1100) if len(box) == 1 else (512, 200)
    cover = find_cover(box, is_regular(h, hazardous), smooth, choose, most_cells, bits, halvings)
    return cover and {"cover": cover}
