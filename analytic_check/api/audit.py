"""`ac.audit`."""

import os
import textwrap
from collections.abc import Callable, Iterable, Sized
from contextlib import nullcontext, suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import starmap
from types import SimpleNamespace
from typing import Any

from analytic_check import budget
from analytic_check.api.network import Network
from analytic_check.api.result import Result, reading, resolved, time_limit
from analytic_check.api.subjects import network_of
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.explain.advice import advice
from analytic_check.kernel import Claim, Json, are_rational, sides_json
from analytic_check.network.formula import Formula, with_sides
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box, Interval
from analytic_check.options import given, option
from analytic_check.readers.data import Data, extreme_rows, read_data
from analytic_check.readers.violations import violation_of
from analytic_check.search.answer import Answer
from analytic_check.search.audit.audit import Audit
from analytic_check.search.audit.explain import enforcing_layer
from analytic_check.wording.domains import domain_words
from analytic_check.wording.formulas import constraints_text
from analytic_check.wording.names import name_words
from analytic_check.wording.notation import with_input_words
from analytic_check.wording.numerals import listed, number
from analytic_check.wording.subject import data_words, subject_lines, where_defined

# Keys that an answer has even when it is undecided.
_ALWAYS = {"satisfied": ("witness",), "interpolant": ("distance", "dimension", "reduced_dimension")}
_ORDINARY, _LEARNING = ("analytic", "inductive_bias", "satisfied"), ("interpolant", "learnability")
_ROUNDING, _CONVERGENCE = ("up_to_rounding",), ("at_convergence",)
_QUESTION = ("box", "assume", "data", "learned", "constants", "anchors", "extent")
_LEAST_READING_SECONDS = 1


def audit(
    net: Any,
    constraint: Any,
    box: Any = None,
    data: Any = None,
    *,
    fixed: Iterable[str] = (),
    assume: Any = None,
    timeout: float | None = 60,
    up_to_rounding: bool = False,
    at_convergence: bool = False,
    output: Any = None,
    names: Any = None,
    let: Any = None,
    free: Any = None,
    example: Any = None,
) -> "AuditResult":
    """Ask whether a network satisfies a constraint exactly, whether its architecture is why, and what data could teach.

    `net` is a Network, formulas, or what `load` takes with `output` and `example`.
    `fixed` names tensors that are not learned.
    `up_to_rounding` and `at_convergence` each add the answer of that name; the second needs `data`.
    `assume` is a formula, or a list of them: the domain is the part of the box where all hold.
    `names`, such as "x,t -> u,v,p", names the inputs and outputs. `let` maps names to numbers, arrays, second
    models or their files. `free` maps the names of further variables to their ranges, or lists some that have none.

    >>> from analytic_check import mlp
    >>> audit(mlp([2, 3, 3], "tanh", head="softmax"), "sum(y) = 1", box=(-1, 1)).inductive_bias.verdict
    'yes'
    """
    if at_convergence and data is None:
        raise InputError(f"the answer at convergence is about training data: give {option('data')}")
    with time_limit(timeout):
        # Even an undecided result names the learned tensors, so a small model is read under any limit.
        is_short = timeout is not None and timeout < _LEAST_READING_SECONDS
        if is_short and not isinstance(net, Network):
            import analytic_check.readers.onnx_model  # noqa: F401  (loading onnx could use up that second)
        try:
            with budget.extended(_LEAST_READING_SECONDS) if is_short else nullcontext(), reading():
                network = network_of(resolved(net), example, output, names, let, free)
                problem, model = _subject(network, constraint, fixed)
                if data is not None and network._glossary.free:
                    raise InputError(f"{option('data')} cannot be combined with {option('free')}")
                if data is not None and not problem.has_values:
                    raise InputError("fitting data starts from trained weights: give values with net.with_weights(...)")
                read_rows = partial(read_data, data, problem.inputs, problem.network.size)
                rows = outline = None
                if data is not None:
                    # Bad data are refused at once, but a long file waits until the ordinary answers are found.
                    is_file = isinstance(data, str | os.PathLike) and os.path.isfile(data)
                    can_wait = is_file or isinstance(data, Sized) and not isinstance(data, str)
                    with suppress(OutOfTime), budget.searching(0.15 if can_wait else 1):
                        rows = read_rows()
                    if box is None and not rows:
                        budget.tick()
                        outline = extreme_rows(data, problem.inputs, problem.network.size)
                        rows = None if outline else read_rows()
                region, hypotheses = _box(box, rows or outline, network), network.hypotheses(assume)
                is_plain = are_rational(*region) and not (hypotheses or problem.formula)
                if (data is not None or up_to_rounding) and not is_plain:
                    raise InputError(
                        f"{option('up_to_rounding' if data is None else 'data')} cannot be combined with exact or"
                        f" infinite ends, {option('assume')}, strict relations or logic"
                    )
                for formula in hypotheses:
                    with_sides(formula, problem.written_out)  # which is part of reading
        except OutOfTime as stop:
            kinds = _ORDINARY + _ROUNDING * up_to_rounding + _LEARNING * (data is not None)
            kinds += _CONVERGENCE * at_convergence
            return AuditResult(dict.fromkeys(kinds, Answer.failed(stop)), None, (), None)
        if not is_plain:
            from analytic_check.search.domains.audit import audit_on
            from analytic_check.theories.domains import Scope

            return AuditResult(
                audit_on(problem, Scope(region, hypotheses), model), problem, region, model, (), hypotheses
            )
        questions = Audit(problem, region, model)
        with budget.portion(1 if data is None and not up_to_rounding else 0.5):
            questions.run()
            if up_to_rounding:
                questions.allow_rounding()
        learning = {}
        if data is not None:
            known = [answer.claim for answer in questions.answers.values() if answer.claim]
            learning = _learning(problem, region, model.learned, lambda: rows or read_rows(), known, at_convergence)
        questions.finish()
    return AuditResult(questions.answers | learning, problem, region, model, questions.moved)


def _subject(network: Network, constraint: Any, fixed: Iterable[str]) -> tuple[Problem, Model]:
    problem, model = network.problem(constraint), network.model
    names = {fixed} if isinstance(fixed, str) else set(fixed)
    names = {tensor for name in names for tensor in model.aliases.get(name, [name])} | names & set(problem.weights)
    if unknown := sorted(
        names - {*problem.weights, *model.hidden.values, *model.hidden.removed, *model.labels.values()}
    ):
        raise InputError(f"there is no tensor named {unknown[0]!r}; the tensors are {', '.join(problem.weights)}")
    model = replace(model, fixed=model.fixed | names)
    if any(not problem.weights[name].args for name in model.fixed & set(problem.weights)):
        raise InputError("a fixed tensor needs a value: give one with net.with_weights(...)")
    _ = problem.h  # writing out derivatives is part of reading
    return problem, model


def _box(box: Any, rows: Data | None, network: Network) -> Box:
    if box is not None:
        return tuple(starmap(Interval, network._sides(box)))
    if rows is None:
        raise InputError(f"a box is needed, such as {given(box='-1:1')}, unless {option('data')} gives one")
    return tuple(Interval(min(column), max(column)) for column in zip(*rows.x, strict=True))


def _learning(
    problem: Problem, box: Box, learned: list[str], rows: Callable[[], Data], earlier: list[Claim], converged: bool
) -> dict[str, Answer]:
    kinds = _LEARNING + _CONVERGENCE * converged
    try:
        with budget.searching(1):
            budget.tick()
            data = rows()
        from analytic_check.search.fitting.learning import learn

        found = learn(problem, box, learned, data, earlier, converged)
    except (OutOfTime, NotProved) as why:
        found = (Answer.failed(why),) * len(kinds)
    return dict(zip(kinds, found, strict=True))


class AuditResult(Result):
    """Each answer is an attribute, with its JSON keys as attributes: `result.satisfied.verdict`."""

    analytic: SimpleNamespace
    inductive_bias: SimpleNamespace
    satisfied: SimpleNamespace
    interpolant: SimpleNamespace | None = None
    learnability: SimpleNamespace | None = None
    up_to_rounding: SimpleNamespace | None = None
    at_convergence: SimpleNamespace | None = None

    def __init__(
        self,
        answers: dict[str, Answer],
        problem: Problem | None,
        box: Box,
        model: Model | None,
        moved: Iterable[str] = (),
        hypotheses: tuple[Formula, ...] = (),
    ) -> None:
        """There is no problem if the time ran out in reading it."""
        super().__init__([answer.claim for answer in answers.values()])
        self._problem, self._box, self._hypotheses = problem, box, hypotheses
        learned = model.learned if model else []
        self._head = enforcing_layer(model, learned) if model else None
        self._causes = {cause for answer in answers.values() for cause in answer.causes}
        self._answers: dict[str, Json] = {}
        for kind, answer in answers.items():
            stated = {k: v for k, v in (answer.claim.statement if answer.claim else {}).items() if k not in _QUESTION}
            self._answers[kind] = {"verdict": answer.verdict, "reason": with_input_words(problem, answer.reason)}
            self._answers[kind] |= dict.fromkeys(_ALWAYS.get(kind, ())) | stated
            if answer.claim and (kind, answer.verdict) in (("inductive_bias", "yes"), ("learnability", "enforced")):
                reason = answer.reason if learned else "it holds as the network stands, and no tensor is learned"
                self._answers[kind]["reason"] = reason + where_defined(answer.claim.problem, answer.claim.statement)
        if witness := self._answers["satisfied"]["witness"]:
            witness["x"] = [x if isinstance(x, str) else number(x) for x in witness["x"]]
        self._answers["inductive_bias"]["learned"] = list(learned)
        if "up_to_rounding" in answers:
            self._answers["up_to_rounding"]["moved"] = list(moved)
        for kind, found in self.to_json().items():
            setattr(self, kind, SimpleNamespace(**found))

    @property
    def decided(self) -> bool:
        return all(answer["verdict"] != "undecided" for answer in self._answers.values())

    def to_json(self) -> Json:
        return deepcopy(self._answers)

    def __str__(self) -> str:
        if not self._problem:
            return f"undecided: {self.satisfied.reason}, before the input was read"
        constraints = constraints_text(self._problem)
        rows = [(kind.replace("_", " "), a["verdict"], a["reason"]) for kind, a in self._answers.items()]
        width = max(len(verdict) for _, verdict, _ in rows)
        domain = domain_words(sides_json(self._box), self._hypotheses, self._problem.notation)
        lines = [f"{textwrap.shorten(constraints, 200)} on {domain}"]
        lines += [_wrapped(f"  {kind:<14}  {verdict:<{width}}  ", reason) for kind, verdict, reason in rows]
        learned = self.inductive_bias.learned
        lines += [
            _wrapped(f"Learned tensors (correct with {option('fixed')}): ", listed(learned, name_words), 4)
        ] * bool(learned)
        lines += [_wrapped("What to change: ", text, 2) for text in self._advice()]
        lines += ["About:", *subject_lines(self._problem)]
        statements = (claim.statement for claim in self._claims if "data" in claim.statement)
        lines += [f"  data: {data_words(self._problem, statement)}" for statement in statements]
        return "\n".join(lines)

    def _advice(self) -> list[str]:
        if self.up_to_rounding and self.up_to_rounding.verdict == "yes":
            return []
        if self.inductive_bias.verdict != "no" or not self.inductive_bias.learned or not self._problem:
            return []
        if self._problem.notation and not all(entry.value.is_constant for entry in self._problem.notation.given):
            return []  # no head makes a network follow a second model
        text = advice(violation_of(self._problem), self.satisfied.verdict, self._causes, self._head)
        return [text] if text else []


def _wrapped(start: str, text: str, indent: int | None = None) -> str:
    margin = " " * (len(start) if indent is None else indent)
    return textwrap.fill(
        text, 110, initial_indent=start, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
