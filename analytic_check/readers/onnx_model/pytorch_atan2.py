"""atan2 as PyTorch's dynamo exporter writes it: atan(y / x), plus or minus pi if x < 0, and then 0 in place of NaN.

It relies on floats to give atan(y / 0) a value, so that NaN arises only at the origin.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from analytic_check.network import build
from analytic_check.readers.onnx_model.continuity import is_always_defined
from analytic_check.readers.onnx_model.program import Step
from analytic_check.readers.onnx_model.values import Real, Tensor, Value, compared, elementwise

# The op and the inputs of the step that computes each tensor, from the result backwards.
_PATTERN = {
    "angle": ("Where", "is_left", "turned", "atan"),
    "is_left": ("Less", "x", "zero"),
    "turned": ("Where", "is_above", "up", "down"),
    "is_above": ("Greater", "y", "other zero"),
    "up": ("Add", "atan", "pi"),
    "down": ("Sub", "atan", "other pi"),
    "atan": ("Atan", "slope"),
    "slope": ("Div", "y", "x"),
}


def exported_atan2(name: str, values: Mapping[str, Value], producers: Mapping[str, Step]) -> tuple[Real, Tensor] | None:
    """If the tensor is such an angle: a form of it that is defined at x = 0 too, and where it is NaN."""
    names = {"angle": name}
    for role, (op, *inputs) in _PATTERN.items():
        step = producers.get(names[role])
        if not step or (step.op, len(step.inputs)) != (op, len(inputs)):
            return None
        if any(names.setdefault(part, given) != given for part, given in zip(inputs, step.inputs, strict=True)):
            return None
    found = {role: value for role, given in names.items() if isinstance(value := values[given], Real)}
    if not {"angle", "x", "y", "pi", "other pi", "zero", "other zero"} <= found.keys():
        return None
    x, y, angle = found["x"], found["y"], found["angle"]
    zeros = (found[role].known() for role in ("zero", "other zero"))
    if any(zero is None or zero.any() for zero in zeros):
        return None
    if not all(is_always_defined(found[role].node) for role in ("x", "y", "pi", "other pi")):
        return None
    # The half angle has no division by x, so it can be enclosed across the y axis.
    square = x**2 + y**2
    right, left = ((y / (x + square ** Fraction(1, 2) * side)).apply("atan") * 2 for side in (1, -1))
    turned = elementwise(build.where, y, left + found["pi"], left - found["other pi"])
    extended = elementwise(build.where, -x, turned, right).broadcast_to(angle.shape)
    at_origin = compared(square.broadcast_to(angle.shape), 0, negated=True)
    return replace(extended, element_type=angle.element_type), at_origin
