"""Coq accepts the export of each kind of claim, and refuses it once a constant makes it false."""

from pathlib import Path

import analytic_check as ac

PAPER = Path(__file__).parents[2] / "proofs" / "unlearnability" / "certificates"
WEIGHTS = [[[1, -2], [3, 0.5]], [[0.25, -1]]]


def paper(name):
    return lambda: PAPER / f"{name}.json"


def bound(*arguments, **options):
    return lambda: ac.bound(*arguments, gap="0.1", **options)


def of_network(activation):
    return lambda: ac.bound(ac.mlp([2, 2, 1], activation, weights=WEIGHTS), constraint="y = 0", box=(0, 1), gap="0.1")


def audited(constraint, head=None):
    net = ac.mlp([1, 1, 2], "tanh", head=head, weights=[[[3]], [[5], [7]]])
    return lambda: ac.audit(net, constraint, box=(-1, 1))


def zeros(h, on):
    return lambda: ac.zeros(h, on=on)


def taylor(h, at, **options):
    return lambda: ac.taylor(h, at=at, order=4, **options)


# A result, the kind that is tested, and a change to its export that makes the theorem false.
CASES = {
    "upper bound": (bound("sin(x) - x", box="0:1"), "bound", "sin x - x", "sin x - 2 * x"),
    "lower bound": (bound("sin(x)/3", box="0:1"), "bound", "1 / 3", "1 / 4"),
    "bound with an infinite end": (bound("x*exp(-x)/3", box="0:inf"), "bound", "1 / 3", "1 / 2"),
    "bound with an overflow": (bound("tanh(500*x) - x/3", box="0.1:2"), "bound", "1 / 3", "1 / 300"),
    "bound on a network": (of_network("tanh"), "bound", "1 / 4 *", "3 / 4 *"),
    "bound on GELU": (of_network("gelu"), "bound", "1 / 4 *", "- 3 / 4 *"),
    "sign": (paper("theorem-1.relu-positive"), "sign", "1 / 1000", "- 1 / 1000"),
    "inductive bias": (audited("sum(y) = 1", "softmax"), "inductive_bias", " x - 1.", " x - 2."),
    "no inductive bias": (audited("y[0] <= 6"), "inductive_bias", " x - 6.", " x - 6000."),
    "satisfied": (audited("y[0] <= 6"), "satisfied", " x - 6.", " x - 4."),
    "not satisfied": (audited("y[0] <= 4"), "satisfied", "5 * tanh", "3 * tanh"),
    "identity": (paper("linear-form.substitution"), "identity", " x - 1.", " x - 2."),
    "forced": (paper("theorem-3.neuron-all-good"), "forced", "1 = 0.", "1 = 1."),
    "descent": (paper("corollary-1.neuron-step"), "descent", "(2 - eta", "(3 - eta"),
    "rank too high": (paper("regular-labels.singular-point"), "rank", "stored 1", "stored 2"),
    "rank elsewhere": (paper("nonsingular-step.neuron"), "rank", "stored := [1; 0; 1]", "stored := [0; 0; 100]"),
    "rank too low": (paper("linear-form.too-many-rows"), "rank", "stored 5", "stored 4"),
    "identically zero": (zeros("tanh(x) - 2*sigmoid(2*x) + 1", "-2:2"), "zeros", ") + 1.", ") + 2."),
    "no zeros": (zeros("cos(x) - 3/2", "-4:4"), "zeros", "3 / 2", "1 / 2"),
    "simple zeros": (zeros("cos(x) - x/5", "-4:2"), "zeros", "1 / 5", "1 / 6"),
    "no other zero": (zeros("cos(x) - x/5", "-1.7:2"), "zeros", "-17 / 10", "-37 / 10"),
    "multiplicity": (zeros("sin(x) - x", "-1:1"), "zeros", "z1 3", "z1 2"),
    "a double zero at pi": (zeros("cos(x) + 1", "1:4"), "zeros", "cos x + 1", "cos x + 1 / 2"),
    "a zero at an exact end": (zeros("3*sin(x)", "0:pi"), "zeros", "t <= PI", "t <= 2 * PI"),
    "zeros on the whole line": (zeros("exp(x) - 7", "-inf:inf"), "zeros", "x - 7", "x - 8"),
    "coefficients": (taylor("gelu(x) + log(3 + x)", 1), "taylor", "(3 + x)", "(4 + x)"),
    "formulas": (taylor("a*tanh(7*x)/b", 0, exact=True, parameters="a,b"), "taylor", "7 * x", "8 * x"),
}


def module_of(text, kind):
    """The file with only this claim."""
    head, *modules = text.split("\n\n(* ")
    return "\n\n(* ".join([head, *(module for module in modules if f"\nModule {kind}.\n" in module)])


def test_coq_accepts_each_theorem_and_refuses_a_false_one(coq):
    texts = []
    for result, kind, old, new in CASES.values():
        text = module_of(coq.exported(result(), kind), kind)
        assert old in text.partition("\nModule ")[2], (kind, old)
        texts += [text, text.replace(old, new)]
    found = coq.complaints(texts)
    assert not {case: complaint for case, complaint in zip(CASES, found[::2], strict=True) if complaint}
    refusals = dict(zip(CASES, found[1::2], strict=True))
    assert not [case for case, why in refusals.items() if not why or "Syntax" in why or "was not found" in why]
