"""The exported function is ours: Coq encloses its value where we do."""

from fractions import Fraction

import analytic_check as ac
from analytic_check.export.coq.module import Module, Subject
from analytic_check.kernel import Field, read_problem
from analytic_check.network.activations import ACTIVATIONS

BESIDES = ["(1 + x)^(1/3)", "(1 + x)^(-3/2)", "pi/x^2", "max(x, 1/2)"]
# Inside every function's domain, and on both sides of the kinks.
ARGUMENTS = {"acosh": "2 + x", **dict.fromkeys(("log", "sqrt"), "1 + x")}
POINTS = [Fraction(-7, 8), Fraction(1, 4), Fraction(3, 4)]
ENCLOSE = """
From Coq Require Import Reals.
From Interval Require Import Tactic.
From Claims Require Import Definitions Rules Erfc.
Open Scope R_scope.
Ltac refute H := exfalso; revert H; first [apply Rle_not_lt | intros H; apply H; clear H]; interval.
Ltac enclose :=
  cbv -[Rplus Rminus Rmult Rdiv Ropp IZR pow exp ln sin cos atan sqrt Rabs PI erfc Rlt Rle Rlt_dec]; without_erfc;
  repeat match goal with |- context [Rlt_dec ?a ?b] => let H := fresh in destruct (Rlt_dec a b) as [H | H];
    try refute H; clear H end;
  interval.
"""


def enclosing(h, points):
    """The definitions that an export has for h, and its value at each point."""
    values = [ac.taylor(h, at=point, direction=[1] * len(point), order=0) for point in points]
    module = Module("file", "module")
    (term,) = Subject(module, read_problem(Field(values[0].certificate["subject"], "subject"))).h
    gaps = [term.attr(*point) - value.coefficients[0].lo for point, value in zip(points, values, strict=True)]
    goals = [f"Goal -1e-5 <= {module.text(gap)} <= 1e-5. Proof. enclose. Qed." for gap in gaps]
    return "\n".join([ENCLOSE, *(line for line in module.lines if line.startswith("Definition")), *goals, ""])


def test_coq_encloses_the_values_of_every_function(coq):
    calls = [f"{name}({ARGUMENTS.get(name, 'x')})" for name in ACTIVATIONS]
    calls += BESIDES
    functions = [" + ".join(f"{k}*{call}" for k, call in enumerate(calls[i::4], 1)) for i in range(4)]
    net = ac.mlp([2, 2, 2], "mish", head="softmax", weights=[[[1, -2], [3, 0.5]], [[0.25, -1], [2, 3]]])
    cases = [(h, [[x] for x in POINTS]) for h in functions]
    cases.append((net.residual("y[1] = x[0]*diff(y[0], x[1])"), [[x, 1] for x in POINTS]))
    texts = [enclosing(h, points) for h, points in cases]
    *found, of_another = coq.complaints([*texts, texts[-1].replace("mish (", "swish (")])
    assert found == [None] * len(texts)
    assert "Numerical evaluation failed" in of_another
