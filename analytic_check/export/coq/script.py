"""One proof, written forwards: each step adds a hypothesis, and the last gives the goal as a term of those.

A method that proves something gives that term as text, or raises Skipped. No Coq runs here, so it writes a tactic only
after it has done the tactic's work itself.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any, TypeVar

from analytic_check import budget, limits
from analytic_check.export.coq import printing
from analytic_check.export.coq.terms import FUNCTIONS, Skipped, Term, TooLarge, walk

Result = TypeVar("Result")

_SECONDS_PER_CHARACTER = 1e-5


class Script:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.facts: dict[Term, str] = {}  # propositions, with their proofs
        self.names: dict[Term, str] = {}  # local definitions
        self.bounds: dict[Term, tuple[Fraction, Fraction, str]] = {}  # with a hypothesis `lo <= term <= hi`
        self.memory: dict[Any, Any] = {}  # what a prover has found in this scope
        self.seconds = 0.0  # that Coq is estimated to need
        self.most_cells = 200_000  # in one call of `interval`
        self._count = 0

    def fresh(self, stem: str = "Hyp") -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def spend(self, seconds: float) -> None:
        budget.tick()
        self.seconds += seconds
        if self.seconds > limits.COQ_SECONDS:
            raise TooLarge(f"an export is limited to proofs that Coq should check in {limits.COQ_SECONDS} seconds")

    def do(self, tactic: str) -> None:
        self.spend(len(tactic) * _SECONDS_PER_CHARACTER)
        self.lines.append(f"{tactic}.")

    def text(self, term: Term, level: int = 0) -> str:
        """Each call of a function gets a local name, so that the text grows as the graph does, and not as its tree."""
        for part in walk(term, stop=lambda t: t in self.names or t.op == "text"):
            if part not in self.names and (part.op in FUNCTIONS or part.op == "atom"):
                self.do(f"pose ({(name := self.fresh('tm'))} := {printing.text(part, self.names)})")
                self.names[part] = name
        return printing.text(term, self.names, level)

    def have(self, proposition: Term, tactic: str, seconds: float = 0) -> str:
        """The name of a new hypothesis."""
        self.spend(seconds)
        statement, name = self.text(proposition, 200), self.fresh()
        self.do(f"assert ({name} : {statement}) by ({tactic})")
        self.facts[proposition] = name
        return name

    def note(self, proposition: Term, proof: str) -> str:
        return self.have(proposition, f"exact {proof}")

    @contextmanager
    def scope(self) -> Iterator[None]:
        """For the lines of a subgoal, whose hypotheses and names end with it."""
        before = self._known()
        try:
            yield
        finally:
            self.facts, self.names, self.bounds, self.memory = before

    @contextmanager
    def showing(self, proposition: Term) -> Iterator[str]:
        """The lines of the block must close this goal. After it, the name is that of a hypothesis."""
        statement, name = self.text(proposition, 200), self.fresh()
        self.do(f"assert ({name} : {statement})")
        self.lines.append("{")
        with self.scope():
            yield name
        self.lines.append("}")
        self.facts[proposition] = name

    @contextmanager
    def trial(self) -> Iterator[None]:
        """A block that raises Skipped leaves no trace in the script."""
        length, seconds, before = len(self.lines), self.seconds, self._known()
        try:
            yield
        except Skipped:
            del self.lines[length:]
            self.seconds, (self.facts, self.names, self.bounds, self.memory) = seconds, before
            raise

    def attempt(self, step: Callable[..., Result], *arguments: Any) -> Result | None:
        """None if the step raises Skipped."""
        with suppress(Skipped), self.trial():
            return step(*arguments)
        return None

    def _known(self) -> tuple[dict, dict, dict, dict]:
        return dict(self.facts), dict(self.names), dict(self.bounds), dict(self.memory)


def paired(proofs: list[str]) -> str:
    """The proof of a conjunction."""
    return "".join(f"(conj {proof} " for proof in proofs[:-1]) + (proofs or ["Logic.I"])[-1] + ")" * len(proofs[1:])
