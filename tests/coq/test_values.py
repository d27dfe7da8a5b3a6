"""The exported function is ours: Coq encloses its value where we do."""

from fractions import Fraction

import analytic_check as ac
from analytic_check.network.activations import ACTIVATIONS

BESIDES = ["x^(1/3)", "x^(-3/2)", "pi/x^2", "max(x, 1/2)"]
# Inside every function's domain, and on both sides of the kinks.
ARGUMENTS = {"acosh": "2 + x", **dict.fromkeys(("log", "sqrt"), "1 + x")}
POINTS = [Fraction(-7, 8), Fraction(1, 4), Fraction(3, 4)]
ENCLOSE = """
Ltac refute H := exfalso; revert H; first [apply Rle_not_lt | intros H; apply H; clear H]; interval.
Ltac enclose :=
  cbv -[Rplus Rminus Rmult Rdiv Ropp IZR pow exp ln sin cos atan sqrt Rabs PI erfc Rlt Rle Rlt_dec]; without_erfc;
  repeat match goal with |- context [Rlt_dec ?a ?b] => let H := fresh in destruct (Rlt_dec a b) as [H | H]; try refute H; clear H end;
  interval.
"""


def test_coq_encloses_the_values_of_every_function(coq):
    calls = [f"{name}({ARGUMENTS.get(name, 'x')})" for name in ACTIVATIONS]
    calls += [formula.replace("x", "(1 + x)").replace("ma(1 + x)", "max") for formula in BESIDES]
    functions = [" + ".join(f"{k}*{call}" for k, call in enumerate(calls[i::4], 1)) for i in range(4)]
    net = ac.mlp([2, 2, 2], "mish", head="softmax", weights=[[[1, -2], [3, 0.5]], [[0.25, -1], [2, 3]]])
    texts = []
    for h in [*functions, net.residual("y[1] = x[0]*diff(y[0], x[1])")]:
        line = {} if isinstance(h, str) else {"direction": [1, 0]}
        values = [ac.taylor(h, at=[x, 1] if line else x, order=0, **line) for x in POINTS]
        text = coq.exported(ac.taylor(h, at=[POINTS[1], 1] if line else POINTS[1], order=0, **line))
        text = text[: text.index("Definition atoms")].replace(
            "Import ListNotations.", "From Claims Require Import Erfc.\nImport ListNotations."
        )
        for x, value in zip(POINTS, values, strict=True):
            gap = f"along ({x - POINTS[1]}) - ({value.coefficients[0].lo})"
            text += f"{ENCLOSE * (x == POINTS[0])}Goal -1e-5 <= {gap} <= 1e-5. Proof. enclose. Qed.\n"
        texts.append(f"From Interval Require Import Tactic.\n{text}End taylor.\n")
    *found, of_another = coq.complaints([*texts, texts[-1].replace("mish (", "swish (")])
    assert found == [None] * len(texts)
    assert "Numerical evaluation failed" in of_another
