"""The claim `zeros` in words."""

from analytic_check.kernel.constants import read_ends
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.numbers import brief, from_text, round_down, round_up
from analytic_check.theories.taylor.words import is_axis, line_words
from analytic_check.wording import Statement
from analytic_check.wording.notation import input_words, line_parameter
from analytic_check.wording.numerals import box_words, count, equals, listed
from analytic_check.wording.subject import SINGULAR


def zeros(problem: Problem, statement: Statement) -> str:
    is_plain = is_axis(statement) and not from_text(statement["at"][0])
    variable = input_words(problem) if is_plain else line_parameter(problem)
    line = "" if is_plain else f"{line_words(statement, problem)}, as a function of {variable}, "
    on = f"{'on' if is_plain else f'for {variable} in'} {box_words([statement['on']])}"
    if statement["verdict"] == "zero":
        return f"{line}h is analytic and identically zero {on}"
    if statement["verdict"] == "not_analytic":
        return f"{line}{on}, {SINGULAR} at a point where {variable} {equals(statement['singularity'])}"
    found, digits = statement["zeros"], statement["digits"]
    places = listed(
        found, lambda zero: f"{variable} {equals(zero, min(digits, 15))} (multiplicity {zero['multiplicity']})"
    )
    words = f"exactly {count(len(found), 'zero')}" if found else "no zeros"
    words += " outside the unresolved ranges" * bool(statement["unresolved"])
    words += f", enclosed to {count(digits, 'digit')}: {places}" * bool(found)
    if statement["unresolved"]:
        words += f"; unresolved: {listed(statement['unresolved'], unresolved_words)}"
    return f"{line}h is analytic and not identically zero {on}, and has {words}"


def unresolved_words(region: Statement) -> str:
    most = "an unknown number of zeros" if region["at_most"] is None else f"at most {count(region['at_most'], 'zero')}"
    lo, hi = read_ends(Field(region["lo"], "lo"), Field(region["hi"], "hi"))
    first = "-inf" if isinstance(lo, float) else brief(lo, 20, round_down)
    last = "inf" if isinstance(hi, float) else brief(hi, 20, round_up)
    # A tail is open: a zero at its start belongs to the middle, and is counted there.
    opening, closing = "()" if first == "-inf" or last == "inf" else "[]"
    return f"{opening}{first}, {last}{closing} holds {most}"
