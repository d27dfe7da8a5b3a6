"""A proof folder as its files state it. Nothing here has been checked yet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx

from analytic_check.api.network import Network
from analytic_check.errors import InputError
from analytic_check.kernel import Claim, Json
from analytic_check.network.problem import Problem
from analytic_check.proof_graph.bibliography import Reference
from analytic_check.proof_graph.notation import Notation
from analytic_check.readers.typography import quoted
from analytic_check.theories.lemma import Lemma

CERTIFICATES = "certificates"
CERTIFIED = ("proved", "follows", "instance", "refuted")
DECLARED = ("cited", "assumed", "defined")
UNCHECKED = (*DECLARED, "argued")  # the statement itself needs no certificate
EXPECTABLE = (*CERTIFIED, *UNCHECKED, "unsupported")


@dataclass(frozen=True)
class Question:
    """What a certificate must be about."""

    kind: str
    problem: Problem
    asked: Mapping[str, Json]  # for each kind of claim that it must hold, the fields that state the question
    search: Callable[[], Json]  # finds a certificate, or raises NotProved with the reason
    unless_stated: Json = field(default_factory=dict)  # expected too, since any other value weakens the answer
    by_value: Mapping[str, Callable[[Claim], None]] = field(default_factory=dict)  # checks in place of expected fields


@dataclass(frozen=True)
class StepClaim:
    name: str
    says: str
    refutes: bool  # it belongs to a counterexample
    certificate: str  # relative to the folder
    network: Network | None  # a lemma has none
    question: Question
    expect: Json
    written: Mapping[str, Any]  # the table in the step file
    usable: tuple[tuple[str, Lemma], ...] = ()  # the lemmas that it may take as given, each with its step
    values: str = ""  # in a family, as in "m = 2"
    illustrates: bool = False  # it belongs to a further example, on which the refutation does not rest

    @property
    def role(self) -> str:
        return "Counterexample" if self.refutes else "Further illustration" if self.illustrates else "Claim"


@dataclass(frozen=True)
class Step:
    """`statement`, `argument`, `prose` and each claim's `says` may hold LaTeX in $...$. The rest is plain text."""

    id: str
    path: Path
    title: str
    place: str
    statement: str
    argument: str
    why: str  # for a refuted step, the cause in a line
    expected: str
    depends_on: tuple[str, ...]
    replaces: tuple[str, ...]
    prose: tuple[str, ...]  # what no certificate covers
    claims: tuple[StepClaim, ...]
    lemmas: Mapping[str, Lemma] = field(default_factory=dict)  # by their values, as in "m = 2"
    hypotheses: tuple[str, ...] = ()  # of a refuted statement, as `refutation` names them
    conclusion: str = ""
    cites: tuple[str, ...] = ()  # keys in the folder's bibliography
    typeset: str = ""  # the statement, with a lemma in LaTeX


@dataclass(frozen=True)
class Chapter:
    title: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class ProofFolder:
    path: Path
    title: str
    finding: str
    main: tuple[str, ...]
    chapters: tuple[Chapter, ...]  # the reading order; each step is in exactly one
    steps: Mapping[str, Step]  # in reading order
    story: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # for a role, its step and a sentence
    notation: Notation = field(default_factory=Notation, compare=False)

    @cached_property
    def graph(self) -> nx.DiGraph:
        """An edge leads from a step to each step that depends on it."""
        return graph_of(self.steps)

    def step(self, name: str) -> Step:
        if name not in self.steps:
            raise InputError(f"{self.path} has no step named {quoted(str(name))}")
        return self.steps[name]

    def rests_on(self, name: str) -> list[str]:
        """The steps under this one, at any depth, in reading order."""
        below = nx.ancestors(self.graph, self.step(name).id)
        return [other for other in self.steps if other in below]

    def references_of(self, name: str) -> list[Reference]:
        """Those under its key `cites`, and then those that its texts cite."""
        step = self.steps[name]
        texts = [step.statement, step.argument, *step.prose, *(claim.says for claim in step.claims)]
        return list(dict.fromkeys([*map(self.notation.reference, step.cites), *self.notation.cited_in(texts)]))

    def repairs_of(self, name: str) -> list[str]:
        return [step.id for step in self.steps.values() if name in step.replaces]


def graph_of(steps: Mapping[str, Step]) -> nx.DiGraph:
    graph = nx.DiGraph()
    graph.add_nodes_from(steps)
    graph.add_edges_from((below, step.id) for step in steps.values() for below in step.depends_on)
    return graph
