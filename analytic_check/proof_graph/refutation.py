"""Each hypothesis of a refuted statement, and its conclusion, held against the claims of its counterexample.

A step names them. What a name means, and which claims establish it, is fixed here and is not the author's to say.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Analytic, Claim, Defined, Domain, Field, Json, StrictSign, evaluation, read_constant
from analytic_check.network import build
from analytic_check.network.graph import substitute, walk, without_values
from analytic_check.numbers import REALS
from analytic_check.theories.fitting import Fit
from analytic_check.theories.weights import read_formula, weights_words
from analytic_check.wording.numerals import box_words
from analytic_check.wording.subject import data_words, subject_words

_VERDICTS = {
    **dict.fromkeys(("forced", "connected", "regular", "converges", "avoids"), "yes"),
    **dict.fromkeys(("inductive_bias", "satisfied"), "no"),
}
_BITS = 256


class Condition(NamedTuple):
    """A hypothesis, or the denial of the conclusion."""

    name: str
    says: str
    established: bool
    claims: tuple[str, ...]  # those that establish it
    note: str  # what the checker itself found, or why it is not established

    def to_json(self) -> Json:
        return {**self._asdict(), "claims": list(self.claims)}


@dataclass(frozen=True)
class Refutation:
    example: Mapping[str, str]  # each part in words, by its label
    hypotheses: tuple[Condition, ...]
    conclusion: Condition

    @property
    def gap(self) -> str | None:
        """Why the claims do not refute the statement."""
        missing: dict[str, list[str]] = {}
        for condition in (*self.hypotheses, self.conclusion):
            if not condition.established:
                missing.setdefault(condition.note, []).append(f"`{condition.name}`")
        return "; ".join(f"nothing settles {', '.join(names)}: {note}" for note, names in missing.items()) or None

    def to_json(self) -> Json:
        hypotheses = [condition.to_json() for condition in self.hypotheses]
        return {"example": dict(self.example), "hypotheses": hypotheses, "conclusion": self.conclusion.to_json()}


class _Example:
    """Claims that are all about one network, constraint, box, set of data, set of weights and range of step sizes."""

    def __init__(self, claims: Mapping[str, Claim], arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic
        self.claims = {name: c for name, c in claims.items() if _VERDICTS.get(c.kind, "") == c.statement.get("verdict")}
        with_data = [claim for claim in self.claims.values() if "data" in claim.statement]
        require(with_data, "the counterexample has no accepted claim on all interpolants or on all runs")
        first = min(with_data, key=lambda claim: claim.kind != "forced")
        self.fit = Fit.read(first.problem, Field(first.statement, "statement"))
        self.parts: Json = {}
        owners: dict[str, str] = {}
        for name, claim in self.claims.items():
            for part, value in self._parts_of(claim).items():
                is_same, owner = self.parts.setdefault(part, value) == value, owners.setdefault(part, name)
                require(is_same, f"the claims {owner} and {name} differ in their {part}")
        self.positive = self.parts.get("restriction of the weights")

    def _parts_of(self, claim: Claim) -> Json:
        stated, problem = claim.statement, claim.problem
        parts: Json = {"network": (without_values(problem.network, self.fit.learned), problem.inputs)}
        if "box" in stated:
            parts |= {
                "constraint": (problem.constraints, problem.formula),
                "box": (stated["box"], stated.get("assume")),
            }
        if "positive" in stated or "steps" in stated:
            parts["restriction of the weights"] = stated.get("positive")
        labels = {"learned": "learned tensors", "data": "data", "steps": "step sizes"}
        return parts | {label: stated[key] for key, label in labels.items() if key in stated}

    def words(self) -> dict[str, str]:
        problem, stated = self.fit.problem, {**self.fit.to_json(), "positive": self.positive}
        subject = subject_words(problem)
        words = {"network": (subject.get("network") or subject["function"]).replace("h = ", "y = ", 1)}
        if self.has("forced"):
            words["constraint"] = subject.get("constraint", "y = 0").partition("; h is ")[0]
            words["inputs"] = f"the interior of {box_words(self.parts['box'][0])}"
        return {**words, "data": data_words(problem, stated), "weights": f"all {weights_words(problem, stated)}"}

    def has(self, kind: str) -> bool:
        return any(claim.kind == kind for claim in self.claims.values())

    def of(self, *kinds: str) -> list[str]:
        """A claim of each kind."""
        names = {claim.kind: name for name, claim in self.claims.items()}
        for kind in kinds:
            require(kind in names, f"the counterexample has no accepted claim of the kind {kind}")
        return [names[kind] for kind in kinds]


Found = tuple[Sequence[str], str]


def _setting(example: _Example) -> Found:
    """The set of weights is open, since every claim that restricts it shows that its margins are analytic."""
    fit, (forced,) = example.fit, example.of("forced")
    problem, box = fit.problem, Field(example.claims[forced].statement["box"], "box").box(fit.problem.inputs)
    inputs = {row[: problem.inputs] for row in fit.rows}
    require(len(inputs) == len(fit.rows), "two rows of data have the same input")
    inside = all(side.lo < x < side.hi for row in inputs for side, x in zip(box, row, strict=True))
    require(inside, "the data are not all in the interior of the box")
    outputs = {build.call(problem.x, problem.network.size): build.weight("y", (problem.network.size,))}
    g = substitute(build.concat(constraint.residual for constraint in problem.constraints), outputs)
    is_plain = set(problem.relations) == {"="} and not any(node.op in ("input", "call", "diff") for node in walk(g))
    require(is_plain, "the constraint is not an equation in the outputs alone")
    for name, f in ("network", without_values(problem.network, fit.learned)), ("constraint", g):
        try:
            evaluation.by_signs(Analytic(f, Domain((REALS,) * problem.inputs)))
        except NotProved:
            raise NotProved(f"the {name} may have a kink or a pole") from None
    return (), "no operation can meet a kink or a pole, and the data are as required"


def _no_bias(example: _Example) -> Found:
    """The witness of `inductive_bias` may be any weights, so a restricted set needs stored ones that lie in it.

    `satisfied` also says no where h is undefined, which breaks no bias.
    """
    if example.positive is None and (example.has("inductive_bias") or not example.has("satisfied")):
        return example.of("inductive_bias"), ""
    (name,) = example.of("satisfied")
    problem, witness = example.claims[name].problem, Field(example.claims[name].statement["witness"], "witness")
    anywhere = Domain.at((Fraction(0),) * problem.inputs)

    def check(goal: Defined | StrictSign, fault: str) -> None:
        try:
            evaluation.by_balls(goal, _BITS, example.arithmetic)
        except NotProved:
            raise NotProved(fault) from None

    there = substitute(problem.h, {problem.x: build.concat(map(read_constant, witness["x"].items()))})
    check(Defined(there, anywhere), f"h may be undefined at the witness of the claim {name}")
    if example.positive is None:
        return [name], ""
    inside = StrictSign(read_formula(problem, Field(example.positive, "positive")), anywhere, (1,))
    check(inside, f"the stored weights of the claim {name} are not shown to meet the restriction")
    return [name], "its stored weights meet the restriction"


def _count(times_outputs: bool) -> Callable[[_Example], Found]:
    def check(example: _Example) -> Found:
        p, m, k = example.fit.size, len(example.fit.rows), example.fit.problem.network.size
        require(p > (m * k if times_outputs else m) + 1, counts := f"p = {p}, m = {m}, k = {k}")
        return (), counts

    return check


def _by(*kinds: str) -> Callable[[_Example], Found]:
    return lambda example: (example.of(*kinds), "")


HYPOTHESES = {
    "analytic": (
        "the network and the constraint are analytic on open sets, and the data have distinct inputs there",
        _setting,
    ),
    "regular": ("every point of M is regular", _by("regular")),
    "no-bias": ("there is no inductive bias", _no_bias),
    "p > m + 1": ("p > m + 1", _count(False)),
    "p > mk + 1": ("p > mk + 1", _count(True)),
    "connected": ("M is connected, and not empty", _by("connected")),
    "converges": ("every run of gradient descent converges to a point of M", _by("converges")),
    "null": ("M is null among all weights, as a manifold of lower dimension", _by("regular")),
    "avoids": ("a run that starts outside M is outside it at each finite time", _by("avoids")),
}
CONCLUSIONS = {
    "good-is-null": (
        "the good interpolants are not null in M: they are all of M, a manifold that is not empty",
        _by("forced", "regular", "connected"),
    ),
    "limit-violates": (
        "no limit violates the constraint: every run converges to a good point",
        _by("converges", "forced"),
    ),
    "limit-avoids": ("no limit avoids M: every run converges to a point of it", _by("converges")),
}


def refutation(
    hypotheses: Sequence[str], conclusion: str, claims: Mapping[str, Claim], arithmetic: Arithmetic
) -> Refutation:
    """`claims` are the accepted ones of the counterexample, by name."""
    try:
        example, fault = _Example(claims, arithmetic), ""
    except NotProved as error:
        example, fault = None, str(error)

    def condition(name: str, says: str, check: Callable[[_Example], Found]) -> Condition:
        try:
            if example is None:
                raise NotProved(fault)
            names, note = check(example)
        except NotProved as error:
            return Condition(name, says, False, (), str(error))
        return Condition(name, says, True, tuple(names), note)

    listed = tuple(condition(name, *HYPOTHESES[name]) for name in hypotheses)
    return Refutation(example.words() if example else {}, listed, condition(conclusion, *CONCLUSIONS[conclusion]))
