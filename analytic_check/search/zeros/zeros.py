"""Identically zero, isolated zeros, or not analytic."""

import time

from analytic_check import budget, limits
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.known_signs import KnownSigns
from analytic_check.errors import Disturbed, NotProved, OutOfTime
from analytic_check.kernel import Json
from analytic_check.numbers import Interval
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.singular import Singularity, regularity
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.taylor.line import Line
from analytic_check.search.zeros.isolation import Isolator
from analytic_check.search.zeros.probe import nonzero_witness

_LEAST_SECONDS = 0.02


def decide_zeros(line: Line, on: Interval, digits: int) -> Answer:
    return decided_in_time(lambda: _decide(line, on, digits))


def _decide(line: Line, on: Interval, digits: int) -> Answer:
    h, known = line.h, KnownSigns()

    def answer(verdict: str, found: Json, evidence: Json, reason: str) -> Answer:
        question = {**line.to_json(), "on": on.to_pair(), "digits": digits}
        statement = {**question, "verdict": verdict, "zeros": [], "unresolved": [], **found}
        return Answer(certify(line.problem, "zeros", statement, evidence), reason)

    with budget.searching(0.6):
        analytic = regularity(h, (on,))
    if isinstance(analytic, Singularity):
        place = {"singularity": analytic.place[0].to_json()}
        return answer("not_analytic", place, analytic.evidence, analytic.words.replace(" x = ", f" {line.variable} = "))
    if analytic is None:
        return Answer(None, "a denominator, kink or domain edge comes too near to be reached or ruled out")
    witness = nonzero_witness(h, on, (53, 128, 512), known)
    if not witness:
        with budget.searching(0.8):
            identity = find_identity(h, (on,), analytic=True)
        if identity:
            return answer("zero", {}, {"analytic": analytic, "identity": identity}, "exact algebra reduces it to 0")
        witness = nonzero_witness(h, on, (2048, 8192, limits.BITS // 2), known)
    if not witness:
        return Answer(None, "no value can be told from zero, and exact algebra does not reduce it to 0")
    isolator, best, checking = Isolator(h, on, digits, analytic, known), None, 0.0
    while True:
        with budget.within(budget.remaining() - checking):
            found = isolator.resume()
        listed = {
            "zeros": [{**enclosure.to_json(), "multiplicity": n} for enclosure, n in found.zeros],
            "unresolved": [{**region.to_json(), "at_most": n} for region, n in found.unresolved],
        }
        began = time.monotonic()
        try:
            with budget.portion(0.9):
                best = answer("nonzero", listed, {**found.evidence, "witness": witness}, found.reason)
        except Disturbed:
            raise
        except (OutOfTime, NotProved) as why:
            nothing = {"analytic": analytic, "cells": [[{"to": on.to_pair()[1], "order": None}]], "roots": []}
            unresolved = {"unresolved": [{**on.to_json(), "at_most": None}]}
            return best or answer("nonzero", unresolved, {**nothing, "witness": witness}, str(why))
        # The search goes on for as long as there would be time to check what it adds.
        checking = 1.25 * (time.monotonic() - began) + _LEAST_SECONDS
        if not (found.was_stopped and found.unresolved) or budget.spent() or budget.remaining() < 1.25 * checking:
            return best
