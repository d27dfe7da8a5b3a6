"""What a prover returns."""

from dataclasses import dataclass

from analytic_check.errors import printable
from analytic_check.kernel.claims import Claim


@dataclass(frozen=True)
class Answer:
    """The kernel's claim, or None for "undecided", with the reason in plain words. Only the claim is certified."""

    claim: Claim | None
    reason: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", printable(self.reason))  # it may hold names from users' files

    @property
    def verdict(self) -> str:
        return self.claim.statement["verdict"] if self.claim else "undecided"
