"""What a prover returns."""

from dataclasses import dataclass, replace

from analytic_check.errors import NotProved, OutOfTime, printable
from analytic_check.explain.causes import Cause, cause_of
from analytic_check.kernel import Claim


@dataclass(frozen=True)
class Answer:
    """The kernel's claim, or None for "undecided", with the reason in plain words. Only the claim is certified."""

    claim: Claim | None
    reason: str = ""
    causes: frozenset[Cause] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", printable(self.reason))  # it may hold names from users' files
        if not (self.claim or self.causes):
            object.__setattr__(self, "causes", frozenset({Cause.NOT_FOUND}))

    @classmethod
    def failed(cls, error: OutOfTime | NotProved) -> "Answer":
        return cls(None, str(error), frozenset({cause_of(error)}))

    @classmethod
    def obstructed(cls, reason: str, *causes: Cause) -> "Answer":
        """Undecided, however much time there is."""
        return cls(None, reason, frozenset({Cause.OBSTACLE, *causes}))

    def remarking(self, words: str, *causes: Cause) -> "Answer":
        return replace(self, reason=f"{self.reason}; {words}", causes=self.causes.union(causes))

    @property
    def verdict(self) -> str:
        return self.claim.statement["verdict"] if self.claim else "undecided"
