"""A network as the prompt and a notebook show it."""

import html
from collections.abc import Mapping

from analytic_check.network.graph import Node
from analytic_check.network.problem import Model
from analytic_check.wording.formulas import expression_text
from analytic_check.wording.numerals import count

_SHOWN_TENSORS = 20


def as_text(model: Model, tensors: Mapping[str, Node]) -> str:
    formula = expression_text(model.output, 120)
    return f"<Network with {_summary(model, tensors)}{f': y = {formula}' if formula else ''}>"


def as_html(model: Model, tensors: Mapping[str, Node]) -> str:
    formula = expression_text(model.output)
    rows = [
        (name, " × ".join(map(str, tensor.attr[1])) or "1", _role(model, name, tensor))
        for name, tensor in tensors.items()
    ]
    rows[_SHOWN_TENSORS:] = [(f"and {len(rows) - _SHOWN_TENSORS} more", "", "")] * (len(rows) > _SHOWN_TENSORS)
    body = "".join("<tr>" + "".join(f"<td>{html.escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return (
        f"<p><strong>Network</strong> with {_summary(model, tensors)}</p>"
        + (f"<p><code>y = {html.escape(formula)}</code></p>" if formula else "")
        + (f"<table><tr><th>tensor</th><th>shape</th><th>value</th></tr>{body}</table>" if rows else "")
    )


def _summary(model: Model, tensors: Mapping[str, Node]) -> str:
    stored = sum(tensor.size for tensor in tensors.values() if tensor.args)
    symbolic = sum(tensor.size for tensor in tensors.values()) - stored
    amounts = [(model.inputs, "input"), (model.output.size, "output")]
    amounts += [(stored, "stored weight"), (symbolic, "symbolic weight")]
    return ", ".join(count(amount, noun) for amount, noun in amounts if amount)


def _role(model: Model, name: str, tensor: Node) -> str:
    return ("stored" if tensor.args else "symbolic") + ", fixed" * (name in model.fixed)
