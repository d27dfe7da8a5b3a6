"""Which arithmetic a check runs on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.float64 import Float64
from analytic_check.backends.float_balls import is_ieee
from analytic_check.backends.precise import Precise
from analytic_check.backends.reals import Reals, arb_reals, mpmath_reals
from analytic_check.errors import InputError

FLOAT_BITS = 53
NAMES = ("auto", "arb", "mpmath")


@dataclass(frozen=True)
class Arithmetic:
    """`auto` takes float64 enclosures for 53 bits and Arb beyond. `arb` and `mpmath` use nothing else."""

    name: str = "auto"

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f"the arithmetic is one of {', '.join(NAMES)}, not {self.name!r}")

    @property
    def reals(self) -> Reals:
        try:
            return mpmath_reals() if self.name == "mpmath" else arb_reals()
        except ImportError:
            raise InputError("python-flint is not installed: install it, or verify with --arithmetic mpmath") from None

    def working_bits(self, bits: int) -> int:
        # Evidence is found with `auto`. Spare bits keep another arithmetic's rounding from undoing it.
        return max(bits, 64) + (0 if self.name == "auto" else 32)

    @contextmanager
    def at(self, bits: int, smooth: bool = False) -> Iterator[Enclosures]:
        if self.name == "auto" and bits <= FLOAT_BITS and is_ieee():
            with np.errstate(all="ignore"):
                yield Float64(smooth)
        else:
            with self.reals.precision(self.working_bits(bits)), np.errstate(all="ignore"):
                yield Precise(self.reals, smooth)


AUTO = Arithmetic()
