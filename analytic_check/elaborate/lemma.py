"""Evidence for `Entails`: a tree of steps, each of which names a rule, its choices, and a proof of each premise."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from analytic_check import limits
from analytic_check.elaborate import if_zero, intervals
from analytic_check.elaborate.analytic import undefined_at
from analytic_check.elaborate.coefficients import has_formulas
from analytic_check.elaborate.covers import covered, regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.errors import require
from analytic_check.kernel import (
    Analytic,
    Defined,
    Domain,
    Fact,
    Field,
    Follows,
    Json,
    Nonnegative,
    Proposition,
    StrictSign,
    Undefined,
    Zero,
    evaluation,
    graph_json,
    read_function,
)
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS
from analytic_check.theories.lemma import cells, claim, logic, rewriting, two_points
from analytic_check.theories.lemma.conditions import EVERY_SIGN, Atom, Entails, atoms_of
from analytic_check.theories.lemma.intervals import SignBetween
from analytic_check.theories.parameters import IfZero
from analytic_check.theories.taylor import HasFormulas


def lemma_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claim.meaning(problem, statement)
    return step.given(proved(step.premises[0], evidence, context))


def _followed(goal: Follows, evidence: Field, context: Context) -> Fact:
    return proved(goal.conclusion, evidence, replace(context, given=goal.given)).discharging(goal.given)


@elaborator
def entailed(goal: Entails | SignBetween | IfZero, evidence: Field, context: Context) -> Fact:
    require(evidence.path.count(".") <= limits.NESTING, "a proof of a lemma is nested too deeply")
    step = applied(goal, evidence, context)
    proofs = evidence["proofs"].items(len(step.premises))
    # A premise without a proof stays a premise, which only a given lemma can.
    pairs = zip(step.premises, proofs, strict=True)
    return step.given(*(proved(premise, proof, context) for premise, proof in pairs if not proof.is_null()))


def applied(goal: Entails | SignBetween | IfZero, choices: Field, context: Context) -> Fact:
    """The one step at the root of the evidence."""
    steps = _STEPS_FOR[type(goal)]
    return steps[choices["by"].text(steps)](goal, choices, context)


def proved(goal: Proposition, evidence: Field, context: Context) -> Fact:
    return _ELABORATORS[type(goal)](goal, evidence, context)


@elaborator
def _signed(goal: StrictSign, evidence: Field, context: Context) -> Fact:
    if "cover" in evidence:
        return covered(goal, evidence["cover"], context)
    return evaluation.by_balls(goal, evidence["bits"].bits(goal.f), context.arithmetic)


def shared_nodes(goal: Entails) -> list[Node]:
    """A graph in a step names these by their places."""
    return walk(*(atom.f for atom in atoms_of(goal.conclusion, *goal.assumptions)))


def function_json(goal: Entails, f: Node) -> list[Json]:
    return graph_json(f, shared_nodes(goal))


def _function(goal: Entails, field: Field) -> Node:
    return read_function(field, len(goal.domain.box), shared_nodes(goal))


def _signs(field: Field) -> int:
    return field.integer(0, EVERY_SIGN)


def _atom(goal: Entails, choices: Field) -> Atom:
    return Atom(_function(goal, choices["function"]), _signs(choices["signs"]))


def _index(field: Field, items: Any) -> int:
    return field.integer(0, len(items) - 1)


def _by_generalising(goal: Entails, choices: Field, context: Context) -> Fact:
    """The more general lemma has inputs of its own, so its graphs share no node with the goal."""
    values = _function(goal, choices["values"])
    limits.at_most(values.size, limits.EXACT_MATRIX, "the number of new variables")
    *assumptions, conclusion = (
        Atom(read_function(item["function"], values.size), _signs(item["signs"]))
        for item in (*choices["assume"].items(), choices["show"])
    )
    return logic.by_instance(goal, Entails(Domain((REALS,) * values.size), tuple(assumptions), conclusion), values)


def _by_mean_value(goal: Entails, choices: Field, context: Context) -> Fact:
    f = read_function(choices["function"], len(goal.domain.box), [two_points.MOVING, *shared_nodes(goal)])
    start, end = (_function(goal, choices[key]) for key in ("start", "end"))
    return two_points.by_mean_value(goal, f, start, end, _signs(choices["slope"]), choices["apart"].flag())


def _by_equations(goal: Entails, choices: Field, context: Context) -> Fact:
    items = choices["multiples"].items()
    multiples = [(_function(goal, item["factor"]), _index(item["assumption"], goal.assumptions)) for item in items]
    return rewriting.by_equations(goal, multiples, choices["solved"].integers(0, len(goal.assumptions) - 1))


_STEPS: dict[str, Callable[[Any, Field, Context], Fact]] = {
    "conjunction": lambda goal, c, _: logic.by_conjunction(goal),
    "disjunction": lambda goal, c, _: logic.by_disjunction(
        goal, _index(c["part"], getattr(goal.conclusion, "parts", ()))
    ),
    "alternatives": lambda goal, c, _: logic.by_alternatives(goal, _index(c["assumption"], goal.assumptions)),
    "cut": lambda goal, c, _: logic.by_cut(goal, _atom(goal, c)),
    "cases": lambda goal, c, _: logic.by_cases(goal, _atom(goal, c)),
    "intersection": lambda goal, c, _: logic.by_intersection(goal, *map(_signs, c["signs"].items(2))),
    "narrowing": lambda goal, c, _: logic.by_narrowing(
        goal, _index(c["axis"], goal.domain.box), c["bound"].number(), c["lower"].flag()
    ),
    "given": lambda goal, c, context: logic.by_instance(
        goal, context.given[_index(c["lemma"], context.given)], _function(goal, c["values"])
    ),
    "weakening": lambda goal, c, _: logic.by_weakening(goal, _index(c["assumption"], goal.assumptions)),
    "generalising": _by_generalising,
    "replacing": lambda goal, c, _: rewriting.by_replacing(
        goal, _function(goal, c["old"]), _function(goal, c["new"]), c["everywhere"].flag()
    ),
    "branch": lambda goal, c, _: rewriting.by_branch(goal, _function(goal, c["kink"]), c["positive"].flag()),
    "equations": _by_equations,
    "mean value": _by_mean_value,
    "cells": lambda goal, c, _: cells.by_cells(goal),
    "signs": lambda goal, c, _: logic.by_signs(goal),
    "pieces": intervals.by_pieces,
    "closure": lambda goal, c, _: logic.by_closure(goal),
}

_STEPS_FOR: dict[type, dict[str, Any]] = {Entails: _STEPS, SignBetween: intervals.STEPS, IfZero: if_zero.STEPS}

_ELABORATORS: dict[type, Callable[[Any, Field, Context], Fact]] = {
    Entails: entailed,
    SignBetween: entailed,
    IfZero: entailed,
    HasFormulas: has_formulas,
    cells.EntailsOnCells: covered,
    Follows: _followed,
    Defined: regular,
    Analytic: regular,
    Zero: identity,
    Nonnegative: nonnegative,
    StrictSign: _signed,
    Undefined: undefined_at,
}
