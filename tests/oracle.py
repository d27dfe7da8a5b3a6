"""A plain mpmath evaluator for graphs, which shares no code with the package's arithmetic."""

from fractions import Fraction
from pathlib import Path

import mpmath as mp

from analytic_check.network.graph import walk

DATA = Path(__file__).parent / "data"

FUNCTIONS = {
    "log": lambda t: mp.log(t) if t > 0 else mp.nan,
    "sigmoid": lambda t: 1 / (1 + mp.exp(-t)),
    "softplus": lambda t: mp.log1p(mp.exp(t)),
    "relu": lambda t: max(t, mp.mpf(0)),
    "step": lambda t: mp.mpf(t > 0) if t else mp.nan,
}


def number(value):
    if isinstance(value, mp.mpf):
        return value
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def exact(value):
    sign, mantissa, exponent, _ = value._mpf_
    return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)


def _power(t, q):
    if mp.isnan(t) or (t == 0 and q < 0) or (t < 0 and q.denominator > 1):
        return mp.nan
    return t ** (int(q) if q.denominator == 1 else number(q))


def _value(node, args, x):
    if node.op in ("add", "mul", "where"):
        args = [arg * (node.size // len(arg)) for arg in args]
    match node.op:
        case "input":
            return [number(value) for value in x]
        case "const":
            return [number(value) for value in node.attr.fractions]
        case "pi":
            return [+mp.pi]
        case "weight":
            return args[0]
        case "gather":
            flat = [value for arg in args for value in arg]
            return [flat[i] for i in node.attr]
        case "add":
            return [a + b for a, b in zip(*args, strict=True)]
        case "mul":
            return [a * b for a, b in zip(*args, strict=True)]
        case "where":
            return [c if mp.isnan(c) else a if c > 0 else b for c, a, b in zip(*args, strict=True)]
        case "matmul":
            (p, q, r), (a, b) = node.attr, args
            return [sum(a[i * q + k] * b[k * r + j] for k in range(q)) for i in range(p) for j in range(r)]
        case "power":
            return [_power(t, node.attr) for t in args[0]]
    function = FUNCTIONS.get(node.attr) or getattr(mp, node.attr)
    return [t if mp.isnan(t) else function(t) for t in args[0]]


def evaluate(root, x=(), digits=60):
    """The root's elements at the input x, with NaN for an undefined one."""
    with mp.workdps(max(digits, mp.mp.dps)):
        values = {}
        for node in walk(root):
            values[node] = _value(node, [values[arg] for arg in node.args], x)
        return values[root]
