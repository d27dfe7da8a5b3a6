"""Whether the architecture enforces the constraints once its fixed constants move by as much as rounding moves them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.kernel.propositions import Domain, Encloses
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite, substitute, walk, without_values
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval, Point
from analytic_check.theories.audit import words
from analytic_check.theories.audit.inductive_bias import learned_in
from analytic_check.theories.violation import FAILING_SIGNS, Holds
from analytic_check.wording import Statement
from analytic_check.wording.numerals import listed
from analytic_check.wording.subject import constant_words, stored_words

TOLERANCE = Fraction(1, 10**5)
_NEAR = "by at most 1e-5 of its largest entry"


def fixed_constants(problem: Problem, learned: Collection[str]) -> list[Node]:
    """The network's stored numbers outside the learned tensors. An exponent is part of its operation."""
    return [node for node in walk(without_values(problem.network, learned)) if node.op == "const"]


def reach(constant: Node) -> Fraction:
    tensor = constant.attr
    return TOLERANCE * (Fraction(abs(tensor.nearest).max()) if tensor.is_float else max(map(abs, tensor.fractions)))


def with_constants(problem: Problem, learned: Collection[str], values: Mapping[Node, Node]) -> Problem:
    require(all(old.size == new.size for old, new in values.items()), "a constant changes its size")

    def changed(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op != "weight" or node.attr[0] in learned:
            return values.get(node) or node.with_args(args)
        value = substitute(args[0], values)
        return node if value == args[0] else value

    return Problem(rewrite(problem.network, changed), problem.inputs, problem.constraints)


def _moves(problem: Problem, learned: Collection[str], statement: Field) -> dict[Node, Node]:
    constants, entries = fixed_constants(problem, learned), statement["constants"].items()
    moves = {constants[e["place"].integer(0, len(constants) - 1)]: read_function(e["value"], 0) for e in entries}
    require(len(moves) == len(entries), "a constant moves twice")
    return moves


@dataclass(frozen=True)
class CanFailNearby(Proposition):
    """However each fixed constant moves within its `reach`, some learned values break a constraint on the domain."""

    problem: Problem
    domain: Domain
    learned: tuple[str, ...]


def _words(problem: Problem, statement: Statement) -> str:
    if statement["verdict"] == "no":
        failure = words.inductive_bias(problem, statement)
        return f"however each fixed constant of the network moves, {_NEAR}, {failure}"
    moves = _moves(problem, statement["learned"], Field(statement, "statement"))
    holds = words.holds_words(with_constants(problem, statement["learned"], moves), statement)
    if not moves:
        return f"with no constant moved, {holds}"
    moved = listed(list(moves), lambda old: f"{constant_words(problem, old)} becomes {stored_words(moves[old])}")
    return f"once {moved}, which moves each {_NEAR}, {holds}"


@meaning_of("up_to_rounding", _words)
def meaning(problem: Problem, statement: Field) -> list[Proposition]:
    domain, learned = Domain(statement["box"].box(problem.inputs)), learned_in(problem, statement)
    if statement["verdict"].text(("yes", "no")) == "no":
        return [CanFailNearby(problem, domain, learned)]
    moves = _moves(problem, learned, statement)
    moved, anywhere = with_constants(problem, learned, moves), Domain.at((Fraction(0),))
    near = (Encloses(build.sub(new, old), anywhere, Interval(-reach(old), reach(old))) for old, new in moves.items())
    return [Holds(without_values(moved.h, learned), domain, moved.relations), *near]


@rule(CanFailNearby)
def by_witness(
    goal: CanFailNearby, values: Mapping[str, Node], point: Point, element: int, bits: int, arithmetic: Arithmetic
) -> tuple[()]:
    """One choice of learned values fails at one point, with each constant widened to a ball."""
    require(set(values) <= set(goal.learned), "the witness changes a tensor that is not learned")
    require(goal.domain.covers(Domain.at(point)), "the witness lies outside the box")
    # As weights, the constants pass through differentiation unfolded.
    constants = fixed_constants(goal.problem, goal.learned)
    symbols = {old: build.weight(f"constant {old.digest.hex()}", (old.size,)) for old in constants}
    changed = with_constants(goal.problem.with_weights(values), goal.learned, symbols)
    with arithmetic.at(bits) as balls:
        given = {changed.x: balls.points([point])}
        for old, symbol in symbols.items():
            given[symbol] = balls.const(old.attr) + balls.hull(balls.number(-reach(old)), balls.number(reach(old)))
        sign = balls.signs(run(build.element(changed.h, element), balls, given))[0, 0]
    require(
        sign in FAILING_SIGNS[changed.relations[element]], "the witness is not shown to fail for all such constants"
    )
    return ()
