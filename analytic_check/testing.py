"""Assertions that keep models and lemmas under test. Each returns its result, and "undecided" never passes."""

import warnings
from typing import Any

import analytic_check as ac
from analytic_check.api.audit import AuditResult
from analytic_check.api.bound import BoundResult
from analytic_check.api.lemma import LemmaResult
from analytic_check.api.zeros import ZerosResult
from analytic_check.numbers import brief
from analytic_check.readers.values import read_number

__all__ = ["assert_enforced", "assert_identically_zero", "assert_lemma", "assert_satisfied", "assert_within"]


def assert_enforced(net: Any, constraint: Any, box: Any, **options: Any) -> AuditResult:
    """The constraint holds on the box for all values of the learned weights. `options` go to `audit`.

    With `up_to_rounding=True`, the network's fixed constants may take the exact values that they round.
    """
    __tracebackhide__ = True
    result = ac.audit(net, constraint, box, **options)
    verdict = (result.up_to_rounding or result.inductive_bias).verdict
    what = "enforced by the architecture" + " up to rounding" * bool(result.up_to_rounding)
    _expect(verdict == "yes", what, verdict, result)
    return result


def assert_satisfied(net: Any, constraint: Any, box: Any, **options: Any) -> AuditResult:
    """The constraint holds exactly on the box for the stored weights. `options` go to `audit`."""
    __tracebackhide__ = True
    result = ac.audit(net, constraint, box, **options)
    _expect(result.satisfied.verdict == "yes", "satisfied", result.satisfied.verdict, result)
    return result


def assert_identically_zero(h: Any, on: Any = None, **options: Any) -> ZerosResult:
    """h is analytic and zero on the whole range or box. `options` go to `zeros`."""
    __tracebackhide__ = True
    result = ac.zeros(h, on, **options)
    witness = ""
    # With an exact end, the witness is not at hand, since it may lie just outside the range.
    is_line = isinstance(result, ZerosResult) and result._line
    if is_line and result._claims and (found := result._claims[0].evidence.get("witness")):
        witness = f"\nh is not zero at {result._line.variable} = {found['at']}"
    _expect(result.verdict == "zero", "identically zero", result.verdict, f"{result}{witness}")
    return result


def assert_within(net: Any, constraint: Any, box: Any, tol: Any, **options: Any) -> BoundResult:
    """The largest violation on the box is at most `tol`. `options` go to `bound`."""
    __tracebackhide__ = True
    result = ac.bound(net, box, tol=tol, constraint=constraint, **options)
    found, most = result.to_json()["max_violation"], read_number(tol)
    holds = found["hi"] is not None and read_number(found["hi"]) <= most
    is_beyond = result.unbounded or read_number(found["lo"]) > most
    _expect(holds, f"within {brief(most)}", "no" if is_beyond else "undecided", result)
    return result


def assert_lemma(statement: Any, assume: Any = (), **options: Any) -> LemmaResult:
    """The statement is defined and true wherever the hypotheses are. Hypotheses that seem empty give a warning."""
    __tracebackhide__ = True
    result = ac.lemma(statement, assume, **options)
    _expect(result.verdict == "yes", "true", result.verdict, result)
    if result.warning:
        warnings.warn(result.warning, stacklevel=2)
    return result


def _expect(holds: bool, what: str, verdict: str, details: object) -> None:
    __tracebackhide__ = True
    if not holds:
        raise AssertionError(
            f"{f'undecided whether it is {what}' if verdict == 'undecided' else f'not {what}'}\n{details}"
        )
