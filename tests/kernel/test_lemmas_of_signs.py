"""Proofs of inequalities, regions, bounds and volumes, written out with exactly one step that does not hold."""

import zlib
from fractions import Fraction

import pytest

from analytic_check import limits
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.claims import Context, certify
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.audit.holding import require_holds
from analytic_check.theories.inequalities.inequality import (
    MOST_CASES,
    gradient_and_pivots,
    on_only_axis,
    require_nonnegative,
)
from analytic_check.theories.regions.patterns import require_vanishing
from analytic_check.theories.regions.polytopes import Polytope

X, W = build.inputs(1), build.weight("w", ())
PAIR, SIDE, POINT = build.concat([X, X]), Interval(Fraction(-1), Fraction(1)), Interval(Fraction(0), Fraction(0))
ONE_CELL, EXACT = {"tree": binary_json(zlib.compress(bytes(1)))}, {"cuts": []}
RANGES = {"by": "ranges", "facts": [], "cases": []}


def f(text):
    return read_expression(text, inputs=1)[0] if isinstance(text, str) else text


def field(value):
    return Field(value, "evidence")


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def form(text):
    return {"by": "form", "form": graph_json(f(text)), "defined": {}, "identity": EXACT, "proof": RANGES}


def rising(up=True):
    return {"by": "monotonicity", "axis": 0, "rising": up, "defined": {}, "slope": RANGES, "face": RANGES}


def shift(function, start="x", end="x + 1"):
    graphs = {key: graph_json(f(text)) for key, text in (("function", function), ("start", start), ("end", end))}
    return {"by": "shift", **graphs, "shift": ["1"], "defined": {}, "identity": EXACT, "apart": EXACT}


def convex(at):
    return {"by": "convexity", "at": [at], "analytic": {}, "pivots": RANGES, "flat": EXACT, "value": RANGES}


NO_ZEROS = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": []}
NO_ZEROS["cells"] = [[{"to": "1", "order": 0, "degree": 2, "bits": 64}]]

LIES = {
    "too many cases": ("x^2", {**RANGES, "cases": [{"node": 0, "element": 0}] * (MOST_CASES + 1)}, "limited"),
    "ranges for one element of two": (build.concat([X, f("x^2")]), RANGES, "ranges do not"),
    "ranges for one case of two": ("x", {**RANGES, "cases": [{"node": 0, "element": 0}]}, "ranges do not"),
    "algebra for one element of two": (build.concat([X, f("x^2")]), {"by": "algebra", "cuts": []}, "algebra does not"),
    "a cover for one element of two": (
        build.concat([X, f("x + 2")]),
        {"by": "cover", "cover": ONE_CELL},
        "cover's cell",
    ),
    "an identity that is none": ("x", {"by": "identity", "identity": EXACT}, "algebra"),
    "a false element": (build.concat([f("x^2"), X]), {"by": "elements", "proofs": [RANGES] * 2}, "ranges do not"),
    "a false half": ("x", {"by": "split", "axis": 0, "at": "0", "proofs": [RANGES] * 2}, "ranges do not"),
    "a form of another size": (PAIR, form("x"), "another size"),
    "a form that is negative too": ("x", form("x"), "ranges do not"),
    "a slope across a pole": ("-1/x", rising(), "defined"),
    "a slope of the wrong sign": ("-x", rising(), "ranges do not"),
    "a negative face": ("x", rising(), "ranges do not"),
    "a shift of two functions": ("x - x", shift(PAIR), "shift has the wrong size"),
    "a shift from two points": ("x - x", shift("x", start=PAIR), "shift has the wrong size"),
    "a shift to two points": ("x - x", shift("x", end=PAIR), "shift has the wrong size"),
    "a shift between pairs": ("x - x", shift("x", PAIR, PAIR), "shift has the wrong size"),
    "a shift that is undefined": ("x - x + 1", shift("x", "log(x)", "log(x) + 1"), "defined"),
    "a shift that is another function": ("x", shift("x"), "algebra"),
    "a shift of a falling function": ("x - x - 1", shift("-x"), "rise"),
    "a shift across a jump": (
        build.sub(build.where(f("x + 1"), 0, 1), build.where(X, 0, 1)),
        shift(build.where(X, 0, 1)),
        "rise",
    ),
    "convexity across a kink": ("-abs(x - 1/2)*relu(x - 1/2)", convex("0"), "analytic"),
    "a least point with a slope": ("x", convex("1"), "algebra"),
    "a least value below zero": ("x^2 - 1", convex("0"), "ranges do not"),
    "zeros that are left out": ("x", {"by": "zeros", "zeros": [], "count": NO_ZEROS}, "may vanish"),
}


@pytest.mark.parametrize("g, proof, reason", LIES.values(), ids=LIES)
def test_a_false_step_is_refused(g, proof, reason):
    with refused(reason):
        require_nonnegative(f(g), (SIDE,), field(proof), Context())


def test_a_proof_is_not_nested_without_end():
    with refused("nested too deeply"):
        require_nonnegative(f("x^2"), (SIDE,), Field(RANGES, "proof." * (limits.NESTING + 1)), Context())


@pytest.mark.parametrize("lemma", [gradient_and_pivots, on_only_axis])
@pytest.mark.parametrize("g, box", [(PAIR, (SIDE,)), (X, (POINT,)), (build.total(build.inputs(9)), (SIDE,) * 9)])
def test_convexity_and_zeros_are_for_one_function_of_few_inputs(lemma, g, box):
    with refused("one (known )?function"):
        lemma(g, box)


def test_zeros_are_not_counted_for_unknown_weights():
    with refused("known function"):
        on_only_axis(build.add(W, X), (SIDE,))


def problem(text, relation="="):
    return Problem(f(text), 1, (Constraint(build.call(X, 1), relation),))


@pytest.mark.parametrize(
    "h, steps, reason",
    [
        (build.add(build.weight("v", (), build.const(1)), W), [], "other weights"),
        ("x + 2", [], "leave out a region"),
        ("x + 2", [["good"], ["good"]], "belongs to no region"),
        ("x - 2", [["good"]], "not shown to hold"),
    ],
)
def test_regions_are_all_there_and_all_good(h, steps, reason):
    with refused(reason):
        require_holds(problem(h, ">="), (SIDE,), (), field({"regions": {"steps": steps}}), Context())


def test_a_partition_has_a_limited_number_of_steps(monkeypatch):
    monkeypatch.setattr(limits, "REGION_STEPS", 0)
    with refused("limited"):
        require_holds(problem("x + 2", ">="), (SIDE,), (), field({"regions": {"steps": [["good"]]}}), Context())


def test_a_pattern_names_an_element():
    with refused("names no element"):
        require_vanishing(X, {}, (SIDE,), field({"elements": [], "identity": EXACT}), Context())


def test_a_cut_lies_in_its_region_and_no_multiplier_is_negative():
    polytope = Polytope((SIDE,), ((0, 1), (1, 1)), (False, False))
    for at in (-2, 2):
        with refused("misses"):
            polytope.cut(0, Fraction(at))
    assert [part.box for part in polytope.cut(0, SIDE.lo)] == [(Interval(SIDE.lo, SIDE.lo),), (SIDE,)]
    assert polytope.read_multipliers(field([[0, "0"]])) == {0: 0}
    with refused("negative multiplier"):
        polytope.read_multipliers(field([[0, "1"], [1, "-1"]]))


BOX = [["-1", "1"]]
NULL = {"element": 0, "analytic": {}, "x": ["0"], "bits": 64}
RATE = {"element": 0, "directions": [["1"]] * 10, "cover": ONE_CELL}


def regions(*steps):
    return {"regions": {"defined": {}, "steps": list(steps)}}


@pytest.mark.parametrize(
    "h, changes, evidence, reason",
    [
        ("x", {"eps": "-1"}, {}, "cannot be negative"),
        ("x", {"volume": {"lo": "-1", "hi": "1"}}, {}, "from 0 to 1"),
        ("0*log(x)", {}, {"defined": {}, "holds": {"identity": EXACT}}, "defined"),
        ("x", {}, {"defined": {}, "holds": {"identity": EXACT}}, "algebra"),
        ("x", {"rate": {"constant": "1", "order": 1}}, {"rate": RATE}, "too many directions"),
        ("x + 2", {}, regions(["good"]), "not shown to hold"),
        ("x + 2", {}, regions(["worse"]), "not shown to be bad"),
        ("x + 2", {}, regions(["null", NULL, NULL]), "null set"),
        ("0*x", {}, regions(["null", NULL]), "differ from zero"),
    ],
)
def test_a_volume_rests_on_each_of_its_steps(h, changes, evidence, reason):
    with refused(reason):
        certify(problem(h), "volume", {"box": BOX, "eps": "0", "volume": {"lo": "0", "hi": "1"}, **changes}, evidence)


@pytest.mark.parametrize(
    "h, lo, hi, more, reason",
    [
        ("x", "-1", None, {}, "0 <= lo <= hi"),
        ("x", "1/2", "1/4", {}, "0 <= lo <= hi"),
        ("log(-x)", "1/2", None, {}, "reach lo"),
        ("log(x + 2)", "0", None, {"singularity": "undefined"}, "in the domain"),
        ("x", "0", None, {"gap": "1"}, "within the gap"),
        ("0*x", "0", "0", {"gap": "-1"}, "within the gap"),
        ("x", "0", None, {"tol": "1", "within_tol": True}, "within the tolerance"),
    ],
)
def test_a_bound_states_nothing_that_its_numbers_do_not_give(h, lo, hi, more, reason):
    subject, statement = problem(h), {"box": BOX, "max_violation": {"lo": lo, "hi": hi, "x": ["1"]}, **more}
    singularity = {"node": len(walk(subject.h)) - 1, "element": 0, "bits": 64, "at": ["0"]}
    holds = {"box": BOX, "verdict": "yes", "witness": None}, {"defined": {}, "holds": {"identity": EXACT}}
    earlier = [certify(subject, "satisfied", *holds)] if hi == "0" else []
    with refused(reason):
        certify(subject, "bound", statement, {"bits": 64, "singularity": singularity}, earlier)
