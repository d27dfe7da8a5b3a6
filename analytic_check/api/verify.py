"""`ac.verify`."""

import json
import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from analytic_check import budget, files
from analytic_check.api.network import Network, load, read_let
from analytic_check.api.result import Report, Result, reading, time_limit
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.certificate import parse, replay, replayed_ahead
from analytic_check.errors import InputError, NotProved, OutOfTime, printable, require
from analytic_check.kernel import Claim, Json
from analytic_check.network.notation import Given
from analytic_check.network.problem import Model, Problem
from analytic_check.options import option
from analytic_check.readers.glossary import as_given, with_free_inputs
from analytic_check.readers.values import described
from analytic_check.readers.vnnlib import cases_json, read_property
from analytic_check.search.executors import executor_for
from analytic_check.wording.subject import subject_lines


def verify(
    certificate: Any,
    arithmetic: str = "auto",
    *,
    model: Any = None,
    output: str | Sequence[str] | None = None,
    timeout: float | None = None,
    example: Any = None,
    let: Any = None,
    property: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> "Verification":
    """Replay a certificate: a path, a parsed dict, a result, or a list of these.

    With `model`, a Network or what `load` takes, the certificate must also be about exactly that network.
    With `let`, as for `audit`, these names must stand for exactly these values in it.
    With `property`, a VNN-LIB file, every claim must answer exactly that property.
    With `jobs` or `scheduler`, workers replay parts of it, and are trusted to run the kernel.
    """
    sources = list(certificate) if isinstance(certificate, list | tuple) else [certificate]
    if not sources:
        raise InputError("there is no certificate to verify")
    choice = Arithmetic(arithmetic)
    _ = choice.reals  # a missing library is the user's setup, and must not pass for a faulty certificate
    if output and model is None:
        raise InputError(f"{option('output')} belongs with {option('model')}")
    claims: list[Claim] = []
    name = ""
    with time_limit(timeout), executor_for(jobs, scheduler):
        try:
            with reading():
                network = model if model is None or isinstance(model, Network) else load(model, output, example=example)
                named = read_let(let, output, example)
                contents = list(map(_content, sources))
            ahead = replayed_ahead(contents, choice)
            for source, content in zip(sources, contents, strict=True):
                name = f"{source}: " if isinstance(source, str | os.PathLike) else ""
                # A replay that is cut short leaves nothing to state, so Ctrl-C stops it at once.
                with budget.searching(1):
                    replayed = ahead.get(content) or budget.undisturbed(partial(replay, parse(content), choice))
                claims += replayed
                _require_about(replayed[0].problem, network, named)
                if property is not None:
                    _require_answer(replayed, property)
        except (NotProved, OutOfTime) as why:
            return Verification(False if isinstance(why, NotProved) else None, [], f"{name}{why}")
    return Verification(True, claims, None)


def _require_about(subject: Problem, network: Network | None, named: Mapping[str, Given | Model]) -> None:
    notation = subject.notation
    if network:
        model = with_free_inputs(network.model, len(notation.free) if notation else 0)
        same = (subject.network, subject.inputs) == (model.output, model.inputs)
        require(same, "the certificate is about another network than the model")
    for entry in as_given(named):
        require(notation and entry in notation.given, f"in the certificate, {entry.name} does not have that value")


def _require_answer(claims: Sequence[Claim], path: str | os.PathLike[str]) -> None:
    require(all(claim.kind == "vnnlib" for claim in claims), "the certificate is not about a VNN-LIB property")
    cases = cases_json(read_property(path, claims[0].problem.inputs, claims[0].problem.network.size))
    require(all(claim.statement["cases"] == cases for claim in claims), "the certificate is about another property")


def _content(source: Any) -> bytes:
    if isinstance(source, str | os.PathLike):
        return files.read_bytes(source)
    source = source.certificate if isinstance(source, Result) else source
    if source is None:
        raise InputError("nothing was decided, so there is no certificate to verify")
    if not isinstance(source, Mapping):
        raise InputError(f"a certificate is a path, a dict or a result, not {described(source)}")
    try:
        return json.dumps(dict(source)).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the certificate is not JSON: {error}") from None


class Verification(Report):
    """`valid` is None if the time ran out. `claims` has the kind and statement of each claim, once all are valid."""

    def __init__(self, valid: bool | None, claims: Sequence[Claim], reason: str | None) -> None:
        self.valid, self.reason, self._claims = valid, reason, claims
        self.claims = [{"kind": claim.kind, "statement": claim.statement} for claim in claims]

    def __bool__(self) -> bool:
        return bool(self.valid)

    def to_json(self) -> Json:
        return {"valid": self.valid, "claims": deepcopy(self.claims), "reason": self.reason}

    def __str__(self) -> str:
        if not self.valid:
            return f"{'undecided' if self.valid is None else 'invalid'}: {printable(self.reason or '')}"
        lines, subject = ["valid"], None
        for claim in self._claims:
            if claim.problem is not subject:
                lines += subject_lines(subject := claim.problem)
            lines.append(f"    {claim.kind}: {claim.describe()}")
        return "\n".join(lines)
