"""Evidence for `Holds` by activation regions or patterns."""

from collections.abc import Callable, Iterator

import numpy as np

from analytic_check import budget, limits
from analytic_check.elaborate.covers import covered
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.errors import require
from analytic_check.kernel import Fact, Field
from analytic_check.network.graph import Node
from analytic_check.theories.regions import rules
from analytic_check.theories.regions.classifier import Good
from analytic_check.theories.regions.partition import Cut, Empty, Leaf, Settle, Split, Step
from analytic_check.theories.regions.patterns import Vanishing
from analytic_check.theories.regions.polytopes import Multipliers
from analytic_check.theories.violation import Holds

SIGNS = "-?+"
Prover = Callable[..., Fact]  # of one premise


@elaborator
def by_regions(goal: Holds, evidence: Field, context: Context) -> Fact:
    provers: list[Prover] = []
    if "cover" in evidence:
        provers.append(prover(covered, evidence["cover"], context))
        return proved(rules.by_patterns(goal, read_patterns(goal.f, evidence["patterns"], provers, context)), provers)
    steps = read_steps(
        evidence["steps"], lambda name, details: read_good(details, provers, context) if name == "good" else None
    )
    return proved(rules.by_partition(goal, steps, context.arithmetic), provers)


def prover(elaborate: Prover, evidence: Field, context: Context) -> Prover:
    return lambda goal: elaborate(goal, evidence, context)


def proved(step: Fact, provers: list[Prover]) -> Fact:
    """The readers list a prover for each of the first premises, in the rule's order."""
    return step.given(*(prove(premise) for prove, premise in zip(provers, step.premises, strict=False)))


def read_patterns(h: Node, evidence: Field, provers: list[Prover], context: Context) -> Vanishing:
    listed = []
    for item in evidence.items():
        text = item["signs"].text()
        require(set(text) <= set(SIGNS), f"{item.path} is not a pattern of h")
        signs = np.array([SIGNS.index(sign) - 1 for sign in text], np.int8)
        listed.append((signs.tobytes(), _read_elements(item, provers, context)))
    return Vanishing(h, tuple(listed))


def read_steps(evidence: Field, read_leaf: Callable[[str, list[Field]], Leaf]) -> Iterator[Step | Leaf]:
    """One at a time, as the rule takes them."""
    items = evidence.items()
    require(len(items) <= limits.REGION_STEPS, f"a partition is limited to {limits.REGION_STEPS:,} steps")
    for done, item in enumerate(items):
        require(parts := item.items(), f"{item.path} belongs to no region")
        name, details = parts[0].text(), parts[1:]
        if name == "empty":
            yield Empty(_read_multipliers(item.items(2)[1]))
        elif name == "cut":
            _, axis, at = item.items(3)
            yield Cut(read_index(axis), at.number())
        elif name == "split":
            yield Split(read_index(item.items(2)[1]))
        elif name == "settle":
            entries = (entry.items(3) for entry in details)
            yield Settle(
                [(read_index(i), SIGNS.index(s.text(("+", "-"))) - 1, _read_multipliers(m)) for i, s, m in entries]
            )
        else:
            budget.progress(f"checked {done:,} of {len(items):,} steps over the regions")
            yield read_leaf(name, details)


def read_good(details: list[Field], provers: list[Prover], context: Context) -> Good:
    return Good(
        [_read_elements(detail, provers, context) for detail in details if "ranges" not in detail],
        [list(map(_read_multipliers, detail["ranges"].items())) for detail in details if "ranges" in detail],
    )


def read_index(field: Field) -> int:
    return field.integer(0, limits.ELEMENTS)


def _read_elements(evidence: Field, provers: list[Prover], context: Context) -> tuple[int, ...]:
    provers.append(prover(identity, evidence["identity"], context))
    return tuple(map(read_index, evidence["elements"].items()))


def _read_multipliers(field: Field) -> Multipliers:
    return {read_index(place): weight.number() for place, weight in (item.items(2) for item in field.items())}
