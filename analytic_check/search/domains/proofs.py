"""Evidence that something holds throughout a scope, or that a function is singular in it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TypeVar

from analytic_check import budget
from analytic_check.elaborate.domains import on_box
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.lemma import shared_nodes
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import (
    Analytic,
    Defined,
    Domain,
    Field,
    Json,
    Zero,
    box_json,
    constant_json,
    evaluation,
    sides_json,
)
from analytic_check.network.graph import Node, symbols_in
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.analytic.singular import Singularity, regularity
from analytic_check.search.audit.holds import find_holds
from analytic_check.search.domains.boxes import around, is_bounded, outer_box, window, windows
from analytic_check.search.domains.points import best_points, special_points, truth_at
from analytic_check.search.lemma.prover import prove
from analytic_check.search.lemma.steps import by
from analytic_check.theories.domains import (
    AnalyticOn,
    Scope,
    SingularIn,
    by_exact_place,
    by_hazards,
    by_outer_box,
    by_place,
    by_strict_shares,
    freed,
)
from analytic_check.theories.inequalities import is_shares
from analytic_check.theories.lemma import DEFINED, UNDEFINED, ZERO, All, Atom, Entails, atoms_of

EMPTY = "no point that meets the hypotheses was found, so this may hold only because there is none"

Goal = TypeVar("Goal", Entails, AnalyticOn)


def briefly(goal: Entails, share: float) -> Proved | None:
    with suppress(OutOfTime, NotProved), budget.searching(share):
        return prove(goal)
    return None


def each_proved(goals: Iterable[AnalyticOn | Entails]) -> list[Json] | None:
    proofs = []
    for goal in goals:
        if (proof := analytic_on(goal) if isinstance(goal, AnalyticOn) else prove(goal)) is None:
            return None
        proofs.append(proof)
    return proofs


def narrowed(goal: Goal, scope: Scope) -> tuple[Json, Goal]:
    """The evidence for a box with no exact end, and the goal on it."""
    box = outer_box(scope.sides)
    return {"box": sides_json(box)}, by_outer_box(goal, scope.sides, box).premises[0]


def _regular(f: Node, box: Box, smooth: bool) -> Json | None:
    if is_bounded(box):
        return find_regular(f, box, smooth)
    with suppress(NotProved):
        return Proved({}, evaluation.by_signs((Analytic if smooth else Defined)(f, Domain(box))))
    return None


def analytic_on(goal: AnalyticOn) -> Json | None:
    with suppress(OutOfTime), budget.searching(0.3 if goal.assumptions else 1):
        if (evidence := _regular(goal.f, goal.domain.box, True)) is not None:
            return {"analytic": evidence}
    proof = prove(*by_hazards(goal).premises)
    return {"proof": proof} if proof else None


def on_whole_box(
    goal: Entails, scope: Scope, problem: Problem, symbols: Sequence[str] | None = None, free: Sequence[str] = ()
) -> Json | None:
    """The first way of `throughout`, which uses no hypothesis and no search for lemmas."""
    start, inner = narrowed(goal, scope)
    start |= {"free": list(free)} if free else {}
    box, tensors = inner.domain.box, {problem.weights[name] for name in (*(symbols or ()), *free)}
    # Exact algebra does not depend on the box, so what it finds on a bounded one may hold on all.
    if not problem.formula and (is_bounded(box) or tensors or set(problem.relations) == {"="}):
        with suppress(OutOfTime, NotProved), budget.searching(0.3 if scope.hypotheses else 0.6):
            if holds := find_holds(problem, box if is_bounded(box) else window(box), tensors):
                evidence = {"holds": holds} | ({"defined": _regular(problem.h, box, False)} if symbols is None else {})
                on_box(inner, problem, Fraction(0), Field(start | evidence, "evidence"), Context(), symbols or ())
                return start | evidence
    return None


def throughout(
    goal: Entails, scope: Scope, problem: Problem, symbols: Sequence[str] | None = None, free: Sequence[str] = ()
) -> Json | None:
    """For the goal that the constraint holds; with `symbols`, that it is not false for any values of those tensors.

    The proof is for all values of the `free` tensors.
    """
    if evidence := on_whole_box(goal, scope, problem, symbols, free):
        return evidence
    start, inner = narrowed(goal, scope)
    start |= {"free": list(free)} if free else {}
    general = freed(inner, free)
    shares = [(place, node) for place, node in enumerate(shared_nodes(general)) if is_shares(node) and node.size > 1]
    for place, node in shares[-1:]:
        step = by_strict_shares(general, node)
        if step.premises[1] != general and all(both := list(map(_by_parts, step.premises))):
            return {**start, "shares": place, "proof": both}
    proof = _by_parts(general)
    return {**start, "proof": proof} if proof else None


def _by_parts(goal: Entails) -> Proved | None:
    """An equality about a network goes to the search for identities first, which knows where to cut it."""

    def identity(zero: Zero) -> Json | None:
        with suppress(OutOfTime), budget.searching(0.3):
            return find_identity(zero.f, zero.domain.box if is_bounded(zero.domain.box) else window(zero.domain.box))
        return None

    conclusion, proof = goal.conclusion, None
    if isinstance(conclusion, All) and any(atom.signs & DEFINED == ZERO for atom in atoms_of(conclusion)):
        return by(goal, "conjunction", _by_parts)
    if isinstance(conclusion, Atom) and conclusion.signs == ZERO | UNDEFINED:
        proof = by(goal, "closure", identity)
    elif isinstance(conclusion, Atom) and conclusion.signs == ZERO:
        proof = by(
            goal, "intersection", lambda part: by(part, "closure", identity), prove, signs=[ZERO | UNDEFINED, DEFINED]
        )
    return proof or prove(goal)


def singular_in(goal: SingularIn, scope: Scope, names_place: bool = True) -> tuple[Json, Singularity] | None:
    """The evidence, and the singularity. With `names_place`, the statement will confine the goal to its place."""
    if symbols_in(goal.f) or any(symbols_in(atom.f) for atom in atoms_of(goal.condition)):
        return None
    for box in _parts(goal, scope):
        with suppress(OutOfTime, NotProved), budget.searching(0.4):
            found = regularity(goal.f, box, smooth=not goal.is_undefined)
            if isinstance(found, Singularity):
                may_be_inside = truth_at(goal.condition, found.point) is not False
                if may_be_inside and (inside := prove(by_place(goal, found.place).premises[1])):
                    return {"place": box_json(found.place), "singular": found.evidence, "inside": inside}, found
            elif found is not None and is_bounded(scope.sides):
                break
    for point in special_points(scope, window(scope.sides)):
        if not any(isinstance(x, Node) for x in point) or truth_at(goal.condition, point) is False:
            continue
        with suppress(OutOfTime, NotProved), budget.searching(0.2):
            moved = by_exact_place(goal, point).premises[0]
            found = regularity(moved.f, moved.box, smooth=not goal.is_undefined)
            if not isinstance(found, Singularity):
                continue
            place = tuple(map(around, point))
            stated = replace(goal, domain=Domain(place)) if names_place else goal
            if inside := prove(by_exact_place(stated, point).premises[1]):
                evidence = {"point": list(map(constant_json, point)), "singular": found.evidence, "inside": inside}
                return evidence, replace(found, place=place)
    return None


def _parts(goal: SingularIn, scope: Scope) -> Iterator[Box]:
    """Whole windows, and then boxes around a point that lies deep in the scope."""
    yield from windows(scope.sides)
    if scope.hypotheses and isinstance(goal.condition, All):
        whole = window(scope.sides)
        for point in best_points(goal.condition.parts, goal.condition, whole)[:1]:
            for reaches in ([side.width / parts for side in whole] for parts in (3, 8, 24, 100)):
                sides = zip(point, reaches, whole, strict=True)
                yield tuple(Interval(max(x - reach, side.lo), min(x + reach, side.hi)) for x, reach, side in sides)


def may_be_empty(scope: Scope, problem: Problem) -> bool:
    """Whether no point was found that seems to meet the hypotheses."""
    inside = All(scope.conditions(problem))
    if not scope.hypotheses or any(symbols_in(atom.f) for atom in atoms_of(inside)):
        return False
    for box in windows(scope.sides):
        for point in (*islice(special_points(scope, box), 8), *best_points(inside.parts, inside, box)[:4]):
            if (truth := truth_at(inside, point)) or (truth is None and briefly(scope.at(problem, point), 0.2)):
                return False
    return True
