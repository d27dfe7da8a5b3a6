"""Finding the relations between inputs and outputs that make some interpolation equations follow from the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.backends.reverse import jacobian
from analytic_check.errors import NotProved
from analytic_check.kernel import Json, graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite
from analytic_check.network.interpreter import run
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.fitting.dependencies import at_random, dependencies
from analytic_check.search.fitting.features import Features, find_features
from analytic_check.search.fitting.least_squares import pivots
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, Interpolant, relations
from analytic_check.wording.formulas import expression_text

_FEW = 12  # with at most so many inputs or outputs, their products are tried too


@dataclass(frozen=True)
class Enforced:
    """A relation that the architecture imposes. Without `identity` it does so only on the branches in use."""

    relation: Node
    identity: Json | None

    def evidence(self, point: Interpolant, bits: int) -> Json:
        identity, fit = self.identity, point.fit
        if identity is None:
            with AUTO.at(bits, smooth=True) as enclosures:
                network = relations.on_branches(fit, enclosures, point.weights.enclosed(enclosures))
            identity = _identity(self.relation, fit, network)
        if identity is None:
            raise NotProved("a relation between the outputs fails on the interpolant's branches")
        return {"relation": graph_json(self.relation), "on_branches": self.identity is None, "identity": identity}


@dataclass(frozen=True)
class Forced:
    """A relation of the labels, linear in no more features than there are rows."""

    relation: Node
    features: Features
    on_branches: bool

    def anchors(self, fit: Fit, weights: np.ndarray) -> np.ndarray:
        return np.sort(pivots(fit.on_rows(self.features.linear.features, Plain(), weights[None]).T))

    def evidence(self, point: Interpolant, anchors: np.ndarray) -> Json:
        form = self.features.evidence(point.fit, point.fit.box)
        if form is None:
            raise NotProved("a relation between the labels is not shown to be linear in the last layer")
        return {
            "relation": graph_json(self.relation),
            "on_branches": self.on_branches,
            "anchors": anchors.tolist(),
            **form,
        }


def find_enforced(fit: Fit) -> list[Enforced]:
    """Independent relations that hold for all weights: the audited ones, and any of a few common shapes."""
    problem, row = fit.problem, relations.row_of(fit.problem)
    samples = at_random(relations.along(row, problem), fit, draws=8, points=40 + row.size)
    if len(samples) < 2 * row.size:
        return []
    branches = branches_at(fit, fit.stored(Plain())[0])
    found: list[Enforced] = []
    for relation in (*_audited(fit), *_satisfied_by(samples, fit, nonlinear=True)):
        typical = np.median(np.abs(run(relation, Plain(), {row: samples})))
        if typical < 1e-9 * (1 + np.median(np.abs(samples))) and _adds_rank(relation, found, fit, samples[:1]):
            identity = _identity(relation, fit, problem.network)
            if identity is not None or (branches != problem.network and _identity(relation, fit, branches) is not None):
                found.append(Enforced(relation, identity))
    return found


def branches_at(fit: Fit, weights: np.ndarray) -> Node:
    with AUTO.at(53, smooth=True) as enclosures:
        return relations.on_branches(fit, enclosures, enclosures.floats(weights[None]))


def find_forced(fit: Fit, enforced: Sequence[Enforced], branches: Node | None = None) -> list[Forced]:
    """Independent relations of the labels, the audited ones first, for the network or for some branches of it."""
    table = fit.table(Plain())
    without_inputs = np.where(np.arange(table.shape[1]) < fit.problem.inputs, 0, table)
    found: list[Forced] = []
    for relation in (*_audited(fit), *(g for rows in (without_inputs, table) for g in _satisfied_by(rows, fit, False))):
        if _adds_rank(relation, [*enforced, *found], fit, table[:1]) and holds_on_labels(relation, fit):
            features = find_features(relations.along(relation, fit.problem, branches), fit)
            if features and features.can_vanish and features.size <= len(fit.rows):
                found.append(Forced(relation, features, branches is not None))
    return sorted(found, key=lambda forced: forced.features.size)


def holds_on_labels(relation: Node, fit: Fit) -> bool:
    return all(sign == 0 for sign in relations.signs_on_data(relation, fit, AUTO))


def kept_equations(fit: Fit, implied: Sequence[tuple[Node, np.ndarray]]) -> np.ndarray:
    """The equations that are left if each relation replaces one in each of its rows."""
    kept = np.ones((len(fit.rows), fit.problem.network.size), dtype=bool)
    if implied:
        slopes = _slopes([relation for relation, _ in implied], fit, fit.table(Plain()))
        applies = np.array([np.isin(np.arange(len(fit.rows)), rows) for _, rows in implied]).T
        for row in np.flatnonzero(applies.any(axis=1)):
            kept[row, pivots(slopes[row][applies[row]])] = False
    return np.flatnonzero(kept)


def relation_text(relation: Node, fit: Fit) -> str:
    x, row = fit.problem.x, relations.row_of(fit.problem)
    elements = build.concat([x, build.call(x, fit.problem.network.size)])

    def named(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op == "gather":
            return build.gather(args, node.attr)
        return elements if node == row else node.with_args(args)

    text = expression_text(rewrite(relation, named), 120)
    return f"{text} = 0" if text else "a relation between the outputs"


def _identity(relation: Node, fit: Fit, network: Node) -> Json | None:
    return find_identity(relations.along(relation, fit.problem, network), fit.box, fit.tensors)


def _audited(fit: Fit) -> list[Node]:
    pairs = zip(relations.of_constraints(fit.problem), fit.problem.relations, strict=True)
    return [relation for relation, kind in pairs if relation is not None and kind == "="]


def _satisfied_by(samples: np.ndarray, fit: Fit, nonlinear: bool) -> Iterator[Node]:
    """Relations that these rows seem to satisfy: affine ones first, then those with squares or exponentials."""
    row = relations.row_of(fit.problem)
    elements = [build.element(row, index) for index in range(row.size)]
    one, x, y = build.const(1), elements[: fit.problem.inputs], elements[fit.problem.inputs :]
    families = [[one, *x, *y]]
    if nonlinear:
        pairs = combinations_with_replacement(y, 2) if len(y) <= _FEW else zip(y, y, strict=True)
        squares = [build.power(value, 2) for value in x if len(x) <= _FEW]
        families.append([one, *x, *y, *squares, *(build.mul(a, b) for a, b in pairs)])
        families.append([one, *(build.apply("exp", value) for value in y)])
    for terms in families:
        values = run(build.concat(terms), Plain(), {row: samples})
        values = values[np.isfinite(values).all(axis=1)]
        for index, shares in dependencies(values).items() if len(values) else ():
            if terms[index] in x:
                continue
            # The constant comes last, as people write it.
            shares = {**shares, index: Fraction(-1)}
            yield build.add_all(build.mul(-shares[j], terms[j]) for j in sorted(shares, key=lambda j: (j == 0, j)))


def _slopes(graphs: Sequence[Node], fit: Fit, rows: np.ndarray) -> np.ndarray:
    """The relations' derivatives in the outputs, of shape (rows, relations, outputs)."""
    row = relations.row_of(fit.problem)
    wanted = np.arange(len(rows) * len(graphs)), np.arange(fit.problem.inputs, row.size)
    slopes = jacobian(build.concat(graphs), Plain(), {row: rows}, [row], *wanted)[1]
    return np.nan_to_num(slopes, posinf=0, neginf=0).reshape(len(rows), len(graphs), -1)


def _adds_rank(relation: Node, found: Sequence[Enforced | Forced], fit: Fit, at: np.ndarray) -> bool:
    (slopes,) = _slopes([*(known.relation for known in found), relation], fit, at)
    return bool(np.linalg.matrix_rank(slopes, tol=1e-8) == len(slopes))
