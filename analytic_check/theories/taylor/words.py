"""Claims on analyticity, Taylor coefficients and zeros, in words."""

from collections.abc import Collection, Mapping, Sequence

from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS
from analytic_check.network.calculus import has_jump, is_piecewise
from analytic_check.network.graph import Node, rational, rewrite, substitute, symbols_in, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import brief, from_text, size_in_bits
from analytic_check.theories.taylor.formulas import Condition, read_formulas
from analytic_check.theories.taylor.terms import all_powers
from analytic_check.wording import Statement
from analytic_check.wording.formulas import expression_text, fingerprint
from analytic_check.wording.names import name_words
from analytic_check.wording.notation import input_words, line_parameter
from analytic_check.wording.numerals import count, equals, listed, lower, point_words
from analytic_check.wording.subject import SINGULAR

BARE_NAMES = ("e", "f", "h", "t", "eta")  # in a formula that is given out to be read back, a weight keeps these
_SHORT = 400
_RATIO_BITS = 2_000  # of a number that is written as a ratio, even if it has a decimal


def line_words(line: Statement, problem: Problem) -> str:
    """The line, with its parameter."""
    t = line_parameter(problem)

    def moved(name: str) -> str:
        step = line["weight_direction"][name]
        values = Field(dict(step) if isinstance(step, Mapping) else list(step), name).tensor().fractions
        return f"{t}*[{listed(values, brief, 32)}] added to {name_words(name)}"

    steps = listed(list(line.get("weight_direction", ())), moved)
    inputs = f"{input_words(problem)} = {point_words(line['at'], 15)}"
    if not steps or any(map(from_text, line["direction"])):
        inputs += f" + {t}*{point_words(line['direction'], 15)}"
    return f"along the line {inputs}" + f" with {steps}" * bool(steps)


def is_axis(line: Statement) -> bool:
    """Whether the line only moves the one input, at unit speed."""
    return list(map(from_text, line["direction"])) == [1] and not line.get("weight_direction")


def place_words(statement: Statement, problem: Problem) -> str:
    if "direction" not in statement or is_axis(statement):
        return f"at {input_words(problem)} = {point_words(statement['at'], 15)}"
    return f"at {line_parameter(problem)} = 0 {line_words(statement, problem)}"


def taylor(problem: Problem, statement: Statement) -> str:
    is_line, t = "direction" in statement, line_parameter(problem)
    line = f"{line_words(statement, problem)}, as a function of {t}, " if is_line and not is_axis(statement) else ""
    point = f"at {t} = 0" if line else place_words(statement, problem)
    if statement["verdict"] == "not_analytic":
        return f"{line}{SINGULAR} {point}"
    order, coefficients, digits = statement["order"], statement["coefficients"], statement["digits"]
    powers = all_powers(problem.inputs, order) if not is_line else []
    names = [f"c{list(p)}" for p in powers] or [f"c{k}" for k in range(order + 1)]
    found, weights = [], ""
    if "exact" in statement:
        values, conditions = read_formulas(problem, Field(statement, "statement"), len(names))
        weights = f"{weights_words(conditions)}, " if conditions or not problem.has_values else ""
        found.append(f" are {listed(range(len(names)), lambda k: f'{names[k]} = {_short(values[k])}', 8)}")
    if coefficients is not None:
        orders = [k for k, c in enumerate(coefficients) if from_text(c["lo"]) or from_text(c["hi"])]
        numbers = listed(orders, lambda k: f"{names[k]} {equals(coefficients[k], min(digits, 15))}", 8)
        others = ", and the others are exactly 0" * (len(orders) < len(coefficients))
        found.append(
            f", enclosed to {count(digits, 'digit')}, are {numbers}{others}" if orders else " are all exactly 0"
        )
    subject = "h has a continuation that is" if statement.get("removable") else "h is"
    radius = f", and its radius of convergence is {radius_words(statement)}" if is_line else ""
    series = f"its Taylor coefficients to order {order}{'; the same coefficients'.join(found)}"
    return f"{weights}{line}{subject} analytic {point}{radius}; {series}"


def weights_words(conditions: Sequence[Condition]) -> str:
    texts = (condition_text(condition, _SHORT, ()) for condition in conditions)
    return f"for all weights{' with ' * bool(conditions)}{' and '.join(texts)}"


def condition_text(condition: Condition, limit: int = _SHORT, bare: Collection[str] = BARE_NAMES) -> str:
    formula, positive = condition
    return f"{_by_elements(_quoted(formula, bare), limit) or _too_long(formula)} {'>' if positive else '!='} 0"


def formula_text(formula: Node, limit: int, bare: Collection[str] = BARE_NAMES) -> str | None:
    """For a formula of `HasFormulas`, in which the argument of a step is not 0. None if it is longer than the limit."""

    def in_language(node: Node, args: tuple[Node, ...]) -> Node:
        is_step = has_jump(node) or (node.op == "where" and list(map(rational, args[1:])) == [1, 0])
        return ACTIVATIONS["heaviside"](args[0]) if is_step else node.with_args(args)

    formula = _quoted(formula, bare)
    return exact_text(rewrite(formula, in_language) if any(map(is_piecewise, walk(formula))) else formula, limit)


def exact_text(formula: Node, limit: int) -> str | None:
    if (value := rational(formula)) is not None and size_in_bits(value) < _RATIO_BITS:
        return str(value)
    return _by_elements(formula, limit)


def _quoted(formula: Node, bare: Collection[str]) -> Node:
    """So that no weight passes for a number."""
    odd = [w for w in symbols_in(formula) if w.attr[0] not in (*bare, name_words(w.attr[0]))]
    return substitute(formula, {w: build.weight(name_words(w.attr[0]), w.attr[1]) for w in odd}) if odd else formula


def _by_elements(formula: Node, limit: int) -> str | None:
    return expression_text(formula, limit, by_elements=any(node.attr[1] for node in symbols_in(formula)))


def _short(formula: Node) -> str:
    return formula_text(formula, _SHORT, ()) or _too_long(formula)


def _too_long(formula: Node) -> str:
    return f"(a formula too long to show, {fingerprint(formula)})"


def radius_words(statement: Statement) -> str:
    if statement["entire"]:
        return "infinite"
    return f"at least {lower(statement['radius'])}" if from_text(statement["radius"] or "0") else "positive"
