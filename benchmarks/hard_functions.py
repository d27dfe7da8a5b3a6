"""Right, wrong and undecided answers on the functions with known zeros, beside sympy's.

sympy gets `equals` for "is it zero?" and `solveset` for the zeros, and is not asked for multiplicities. It has no
question for "is it analytic?", so those cases are left out of its count.
"""

import json
import signal
from collections import Counter
from fractions import Fraction

import harness
import sympy as sp

import analytic_check as ac

SECONDS = 5


class TooSlow(BaseException):
    pass


def ours(case):
    result = ac.zeros(case["expr"], case["on"], timeout=20)
    if not result.decided:
        return "undecided"
    found = [(float(zero), zero.multiplicity) for zero in result.zeros]
    truth = [(float(Fraction(zero["at"])), zero["multiplicity"]) for zero in case["zeros"] or ()]
    same = len(found) == len(truth) and all(
        m == n and abs(a - b) <= 1e-14 * abs(b) for (a, m), (b, n) in zip(found, truth, strict=True)
    )
    return "right" if result.verdict == case["verdict"] and same else "wrong"


def theirs(case):
    network = ac.Network.from_expressions(case["expr"])
    (h,), (x,) = network.outputs, network.inputs
    on = sp.Interval(*map(sp.Rational, case["on"]))
    if case["verdict"] == "zero" and h.equals(0):
        return "right"
    found = sp.solveset(h, x, on)
    if found == on:
        return "right" if case["verdict"] == "zero" else "wrong"
    if found is not sp.EmptySet and not isinstance(found, sp.FiniteSet):
        return "undecided"
    values, truth = (
        sorted(sp.re(sp.N(zero, 45)) for zero in found),
        [sp.Float(z["at"], 45) for z in case["zeros"] or ()],
    )
    same = len(values) == len(truth) and all(
        abs(a - b) <= 1e-30 * (1 + abs(b)) for a, b in zip(values, truth, strict=True)
    )
    return "right" if case["verdict"] == "nonzero" and same else "wrong"


def within_time(solver, case):
    def stop(*_):
        raise TooSlow

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        return solver(case)
    except (TooSlow, Exception):
        return "undecided"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    cases = json.loads((harness.DATA / "cases/zeros.json").read_text())
    analytic = [case for case in cases if case["verdict"] != "not_analytic"]
    runs = [
        ("analytic-check", cases, ours),
        ("analytic-check, analytic functions", analytic, ours),
        (f"sympy {sp.__version__}, the same, {SECONDS} s each", analytic, lambda case: within_time(theirs, case)),
    ]
    rows = []
    for name, chosen, solver in runs:
        counts, seconds = harness.timed(Counter, map(solver, chosen))
        rows.append((name, len(chosen), counts["right"], counts["wrong"], counts["undecided"], f"{seconds:.0f}"))
    harness.table(["tool", "functions", "right", "wrong", "undecided", "seconds"], rows)
