"""The claim `zeros` about weights without a value, in words."""

from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, symbols_in
from analytic_check.network.problem import Problem
from analytic_check.theories.parameters.statement import Question, read_branches
from analytic_check.theories.taylor.words import BARE_NAMES, exact_text
from analytic_check.wording import Statement
from analytic_check.wording.formulas import fingerprint
from analytic_check.wording.names import name_words
from analytic_check.wording.numerals import box_words
from analytic_check.wording.subject import data_words

_LONGEST = 20_000


def zeros(problem: Problem, statement: Statement) -> str:
    if statement["verdict"] == "zero" or not statement["zero_when"]:
        return heading(problem, statement)
    listed = (" and ".join(branch) or "always" for branch in branches_words(problem, statement))
    return f"{heading(problem, statement)}: {'; or '.join(listed)}"


def heading(problem: Problem, statement: Statement) -> str:
    """All but the branches."""
    place = f"on {box_words([statement['on']], 40)}" if statement["on"] else "at every real input"
    wanted = f"h is defined and 0 {place}"
    wanted += f", and the network fits the {data_words(problem, statement)}," if statement["data"] else ""
    if statement["verdict"] == "zero":
        return f"{wanted} for all values of the symbolic weights"
    if not statement["zero_when"]:
        return f"there are no values of the symbolic weights for which {wanted.removesuffix(',')}"
    if statement["verdict"] == "depends":
        return f"for some weights, but not all, {wanted.removesuffix(',')}. That is so exactly when"
    return f"{wanted} {'exactly when' if statement['complete'] else 'at least when'}"


def branches_words(problem: Problem, statement: Statement) -> list[list[str]]:
    field = Field(statement, "statement")
    branches = read_branches(field["zero_when"], Question.read(problem, field).weights)
    return [[" = ".join(map(_side_words, sides)) for sides in branch] for branch in branches]


def _side_words(side: Node) -> str:
    """A weight may be called e, so the number is written exp(1). A name that could pass for more gets quotes."""
    names = {weight: weight.attr[0] for weight in symbols_in(side)}
    shown = {weight: name_words(name) for weight, name in names.items() if name not in BARE_NAMES}
    shown[build.apply("exp", 1)] = "exp(1)"
    named = substitute(side, {node: build.weight(name, ()) for node, name in shown.items()})
    return exact_text(named, _LONGEST) or f"(too long to show, {fingerprint(side)})"
