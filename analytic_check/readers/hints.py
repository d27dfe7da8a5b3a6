"""The likely fix for a name or a character that the language does not have."""

import difflib
import re
from collections.abc import Collection

from analytic_check.options import option

_REWRITES = {
    "log10": "log(x)/log(10)",
    "log2": "log(x)/log(2)",
    "lg": "log(x)/log(10)",
    "exp2": "2^x",
    "pow": "a^b",
    "power": "a^b",
    "square": "x^2",
    "cbrt": "x^(1/3)",
    "sinc": "sin(x)/x",
    "logit": "log(x/(1 - x))",
    "norm": "sqrt(sum(y^2))",
    "dot": "sum(a*b)",
    "grad": "diff(y[0], x[0]) for each derivative",
    "derivative": "diff(y[0], x[0])",
    "laplacian": "diff(y[0], x[0], 2) + diff(y[0], x[1], 2)",
}

FOR_STATEMENT = "To prove a statement, use `analytic-check lemma`; for a constraint on a model, `analytic-check audit`."

FOR_SYMBOL = {
    "|": "Write abs(x) for |x|.",
    "{": "Use round brackets: exp(2*x), x^(1/3).",
    "\\": "Write plain text, not LaTeX: sin(x), (a)/(b).",
    "$": "Write plain text, not LaTeX: sin(x), (a)/(b).",
    "√": "Write sqrt(x).",
    "'": "Leave out quotes. In a constraint a derivative is diff(y[0], x[0]).",
    '"': "Leave out the quotes.",
    "∂": "In a constraint a derivative is diff(y[0], x[0]).",
    "∇": "In a constraint the divergence is div(y).",
    "∑": "Write sum(y).",
    "!": "There is no factorial; write its value.",
    "%": "There is no remainder or percent sign; write 5% as 0.05.",
    "//": "Divide with a single /.",
    ":": "A colon belongs in a slice, like y[0:2]. Divide with /.",
    "=>": "Write >=.",
    "=<": "Write <=.",
    **dict.fromkeys(("<", ">", "!="), FOR_STATEMENT),
    "≈": "Write =, or state a tolerance: abs(a - b) <= 1e-6.",
}


def for_name(name: str, known: Collection[str], functions: Collection[str], is_called: bool) -> str:
    lowered = name.lower()[:40]
    if name.lower().endswith(".onnx"):
        return (
            "A model file needs --constraint, with audit, bound, zeros or taylor; in Python, load(path).residual(...)."
        )
    if rewrite := _REWRITES.get(lowered):
        return f"Write {rewrite}."
    if (match := re.fullmatch(r"([xy])_?([0-9]+)", lowered)) and match[1] in known:
        return f"Write {match[1]}[{match[2]}]; indices count from 0."
    if (last := lowered.rpartition(".")[2]) in functions or last in known:
        return f"Write {last}."
    for variable in known:
        if lowered.endswith(variable) and (function := lowered.removesuffix(variable)) in functions:
            return f"Write {function}({variable})."
        if lowered.startswith(variable) and (rest := lowered.removeprefix(variable)) in (*known, *functions):
            return f"Write {variable}*{rest}."
    candidates = list(functions if is_called else known)
    shuffled = [candidate for candidate in candidates if sorted(candidate) == sorted(lowered)]
    if close := shuffled or difflib.get_close_matches(lowered, candidates, 1, 0.7):
        return f"Did you mean {close[0]}?"
    ways = option("let") if is_called else f"{option('names')}, {option('let')} or {option('free')}"
    add = f" Add one with {ways}." * ("f" in functions)
    more = ", and more" * (len(candidates) > 30)
    return f"The {'functions' if is_called else 'names'} here are {', '.join(candidates[:30])}{more}.{add}"
