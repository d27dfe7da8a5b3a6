"""The layer that enforces a constraint, or nearly does, in words."""

from collections.abc import Collection

from analytic_check.network.graph import dependents, moving_nodes, walk
from analytic_check.network.problem import Model

_MASK = -1e4
_PLUMBING = (
    "Reshape",
    "Identity",
    "Cast",
    "Squeeze",
    "Unsqueeze",
    "Flatten",
    "Transpose",
    "ZipMap",
    "Expand",
    "Gather",
)


def finite_mask(model: Model) -> str | None:
    """In words, a huge negative constant that is added before an exponential, as if it were minus infinity."""
    sums = (node.args[0] for node in walk(model.output) if node.op == "apply" and node.attr == "exp")
    terms = (term for node in sums if node.op in ("add", "gather") for term in node.args if term.op == "const")
    if (least := min((term.attr.nearest.min() for term in terms), default=0)) > _MASK:
        return None
    return (
        f"the model masks with {least:.3g}, which over the reals leaves a tiny share, where minus infinity leaves none"
    )


def enforcing_layer(model: Model, learned: Collection[str]) -> str | None:
    """The operations that come after every learned tensor."""
    order = walk(model.output)
    tensors = [node for node in order if node.op == "weight" and node.attr[0] in learned]
    moving = moving_nodes(order)
    parameters = dependents(order, set(tensors).__contains__) - moving
    body = set(walk(*(node for node in moving if any(arg in parameters for arg in node.args))))
    head = [node for node in order if node in moving and node not in body]
    if not tensors or not head:
        return None
    labels = list(dict.fromkeys(model.labels[node] for node in head if node in model.labels))
    labels = [label for label in labels if not label.startswith(_PLUMBING)] or labels
    if len(labels) > 2:
        return f"the head ({', '.join(dict.fromkeys(label.split()[0] for label in labels))}) that ends in {labels[-1]}"
    return " and ".join(labels) or f"the head after {tensors[-1].attr[0]}"
