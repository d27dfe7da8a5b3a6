"""`ac.audit`."""

import os
import textwrap
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from analytic_check import budget
from analytic_check.api.network import Network, load
from analytic_check.api.result import Result, time_limit
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import box_json
from analytic_check.kernel.wording.formulas import constraint_text
from analytic_check.kernel.wording.names import name_words
from analytic_check.kernel.wording.numerals import box_words, listed
from analytic_check.kernel.wording.subject import data_words, subject_lines, where_defined
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval
from analytic_check.provers.answer import Answer
from analytic_check.provers.auditing.audit import audit_model
from analytic_check.readers.data import Data, read_data
from analytic_check.readers.values import read_box

# Keys that an answer has even when it is undecided.
_ALWAYS = {"satisfied": ("witness",), "interpolant": ("distance", "dimension", "reduced_dimension")}
_QUESTION = ("box", "data", "learned")


def audit(
    net: Any,
    constraint: Any,
    box: Any = None,
    data: Any = None,
    *,
    fixed: Iterable[str] = (),
    timeout: float | None = 60,
) -> "AuditResult":
    """Ask whether a network satisfies a constraint exactly, whether its architecture is why, and what data could teach.

    `net` is a Network, an ONNX file or formulas. `fixed` names further tensors that are not learned.

    >>> from analytic_check import mlp
    >>> audit(mlp([2, 3, 3], "tanh", head="softmax"), "sum(y) = 1", box=(-1, 1)).inductive_bias.verdict
    'yes'
    """
    with time_limit(timeout):
        network = network_of(net)
        problem, model = network.problem(constraint), network.model
        names = {fixed} if isinstance(fixed, str) else set(fixed)
        if unknown := sorted(names - set(problem.weights)):
            raise InputError(f"there is no tensor named {unknown[0]!r}; the tensors are {', '.join(problem.weights)}")
        model = replace(model, fixed=model.fixed | names)
        if any(not problem.weights[name].args for name in model.fixed & set(problem.weights)):
            raise InputError("a fixed tensor needs a value: give one with net.with_weights(...)")
        rows = None if data is None else read_data(data, problem.inputs, problem.network.size)
        if rows and not problem.has_values:
            raise InputError("fitting data starts from trained weights: give values with net.with_weights(...)")
        region = _box(box, rows, problem.inputs)
        with budget.within(max(budget.remaining(), 0) * (0.5 if rows else 1)):
            answers = audit_model(problem, region, model)
        if rows:
            answers |= _learning(problem, region, model.learned, rows, answers)
    return AuditResult(answers, problem, region, model.learned)


def network_of(net: Any) -> Network:
    if isinstance(net, Network):
        return net
    is_file = isinstance(net, os.PathLike) or (isinstance(net, str) and net.lower().endswith(".onnx"))
    return load(net) if is_file else Network.from_expressions(net)


def _box(box: Any, rows: Data | None, inputs: int) -> Box:
    if box is not None:
        return read_box(box, inputs)
    if rows is None:
        raise InputError("a box is needed, such as --box -1:1, unless --data gives one")
    return tuple(Interval(min(column), max(column)) for column in zip(*rows.x, strict=True))


def _learning(
    problem: Problem, box: Box, learned: list[str], rows: Data, earlier: dict[str, Answer]
) -> dict[str, Answer]:
    from analytic_check.provers.fitting.learning import learn

    try:
        found = learn(problem, box, learned, rows, [answer.claim for answer in earlier.values() if answer.claim])
    except (OutOfTime, NotProved) as why:
        found = (Answer(None, str(why)),) * 2
    return dict(zip(("interpolant", "learnability"), found, strict=True))


class AuditResult(Result):
    """Each answer is an attribute, with its JSON keys as attributes: `result.satisfied.verdict`."""

    analytic: SimpleNamespace
    inductive_bias: SimpleNamespace
    satisfied: SimpleNamespace
    interpolant: SimpleNamespace | None = None
    learnability: SimpleNamespace | None = None

    def __init__(self, answers: dict[str, Answer], problem: Problem, box: Box, learned: list[str]) -> None:
        super().__init__([answer.claim for answer in answers.values()])
        self._problem, self._box = problem, box
        self._answers: dict[str, Json] = {}
        for kind, answer in answers.items():
            stated = {k: v for k, v in (answer.claim.statement if answer.claim else {}).items() if k not in _QUESTION}
            self._answers[kind] = {"verdict": answer.verdict, "reason": answer.reason}
            self._answers[kind] |= dict.fromkeys(_ALWAYS.get(kind, ())) | stated
            if answer.claim and (kind, answer.verdict) in (("inductive_bias", "yes"), ("learnability", "enforced")):
                reason = answer.reason if learned else "it holds as the network stands, and no tensor is learned"
                self._answers[kind]["reason"] = reason + where_defined(problem, answer.claim.statement)
        self._answers["inductive_bias"]["learned"] = list(learned)
        for kind, found in self.to_json().items():
            setattr(self, kind, SimpleNamespace(**found))

    @property
    def decided(self) -> bool:
        return all(answer["verdict"] != "undecided" for answer in self._answers.values())

    def to_json(self) -> Json:
        return deepcopy(self._answers)

    def __str__(self) -> str:
        constraints = " and ".join(constraint_text(c, self._problem.inputs) for c in self._problem.constraints)
        rows = [(kind.replace("_", " "), a["verdict"], a["reason"]) for kind, a in self._answers.items()]
        width = max(len(verdict) for _, verdict, _ in rows)
        lines = [f"{textwrap.shorten(constraints, 200)} on {box_words(box_json(self._box))}"]
        lines += [_wrapped(f"  {kind:<14}  {verdict:<{width}}  ", reason) for kind, verdict, reason in rows]
        learned = self.inductive_bias.learned
        lines += [_wrapped("Learned tensors (correct with --fixed): ", listed(learned, name_words), 4)] * bool(learned)
        lines += [_wrapped("What to change: ", advice, 2) for advice in self._advice()]
        lines += ["About:", *subject_lines(self._problem)]
        statements = (claim.statement for claim in self._claims if "data" in claim.statement)
        lines += [f"  data: {data_words(self._problem, statement)}" for statement in statements]
        return "\n".join(lines)

    def _advice(self) -> list[str]:
        if self.inductive_bias.verdict != "no" or not self.inductive_bias.learned:
            return []
        if "rounded constant" in self.satisfied.reason:
            return ["use a constant that is exact in binary, or compute it in the graph by dividing by an integer."]
        if "it is enforced except where" in self.inductive_bias.reason:
            return ["remove the clamp, or require `satisfied` after each training: it checks that the clamp is idle."]
        if set(self._problem.relations) != {"="} and not self._problem.is_pointwise:
            remedy = "pass the weights through softplus or exp, so that their signs give the shape"
        elif set(self._problem.relations) != {"="}:
            remedy = "end the network in a function whose range fits, such as softplus, a square or softmax"
        elif not self._problem.is_pointwise:
            remedy = "build the network to have the property: differentiate a potential, or average over the symmetry"
        else:
            remedy = (
                "add a head that enforces it, such as softmax, a projection, or one output computed from the others"
            )
        start = "further training may break it; to keep it" if self.satisfied.verdict == "yes" else "to make it exact"
        advice = f"{start}, {remedy}." + " `bound` measures the violation." * (self.satisfied.verdict == "no")
        if "the exporter computed" in self.inductive_bias.reason:
            advice += " If the model is built so already, export it with optimize=False or do_constant_folding=False."
        return [advice]


def _wrapped(start: str, text: str, indent: int | None = None) -> str:
    margin = " " * (len(start) if indent is None else indent)
    return textwrap.fill(
        text, 110, initial_indent=start, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
