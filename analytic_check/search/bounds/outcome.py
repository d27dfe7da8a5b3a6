"""What a search for the largest violation gives back, and its progress in words."""

from dataclasses import dataclass
from fractions import Fraction

from analytic_check.errors import OutOfTime
from analytic_check.kernel import Claim
from analytic_check.numbers import brief, round_down, round_up

CHECKING_SECONDS = 5.0  # to state the bounds so far, when the search has used up the time


@dataclass(frozen=True)
class Bounds:
    """The claim of kind `bound` comes last, after any that it rests on. Only the claims are certified."""

    claims: tuple[Claim, ...]
    reason: str
    cells: int
    was_stopped: bool = False

    @classmethod
    def unknown(cls, stop: OutOfTime) -> "Bounds":
        return cls((), str(stop), 0, True)


def progress_words(lo: Fraction, hi: Fraction | None, cells: int) -> str:
    if hi is None:
        return f"largest violation at least {brief(lo, 6, round_down)}, no upper bound yet, {cells:,} cells"
    gap = f", gap {brief(100 * (hi / lo - 1), 3)}%" if lo else ""
    return f"largest violation from {brief(lo, 6, round_down)} to {brief(hi, 6, round_up)}{gap}, {cells:,} cells"
