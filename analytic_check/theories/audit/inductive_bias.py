"""The constraints hold wherever h is defined, for all values of the learned tensors; or some values break one."""

from analytic_check.elaborate.evidence import Context
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.theories.audit.holding import require_holds
from analytic_check.theories.audit.witness import violation


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    box = statement["box"].box(problem.inputs)
    learned = [item.text(problem.weights) for item in statement["learned"].items()]
    require(len(set(learned)) == len(learned), "a learned tensor is listed twice")
    require(all(tensor.args or name in learned for name, tensor in problem.weights.items()), "a symbol is not learned")
    if statement["verdict"].text(("yes", "no")) == "yes":
        require_holds(problem, box, {problem.weights[name] for name in learned}, evidence, context)
        return
    stored = walk(*(value for tensor in problem.weights.values() for value in tensor.args))
    values = {name: read_function(field, 0, stored) for name, field in evidence["weights"].entries().items()}
    require(set(values) <= set(learned), "the witness changes a tensor that is not learned")
    point, index = evidence["x"].point(problem.inputs), evidence["element"].integer(0, problem.h.size - 1)
    changed = problem.with_weights(values)
    violation(changed, box, point, index, evidence["bits"].bits(changed.h), context)
