"""Each hypothesis of these rules is needed."""

from fractions import Fraction
from itertools import product

import numpy as np
import oracle
import pytest
from forging import assert_rejected, edited
from shorthand import between, f, field

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import (
    Analytic,
    Defined,
    Domain,
    Nonnegative,
    Zero,
    constants,
    evaluation,
    ranges,
    signs,
    structure,
)
from analytic_check.kernel.fields import tensor_json
from analytic_check.kernel.graph_format import graph_json, problem_json, read_function, read_graph
from analytic_check.kernel.identities import around
from analytic_check.kernel.ranges import INF, Range, Ranges
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.interpreter import run
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.problem import Constraint, Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.covers.rational_signs import rational_signs

X = build.inputs(1)
ZERO = Fraction(0)
ONE = Fraction(1)


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def certificate(function, kind, statement, evidence, relation="="):
    problem = Problem(function, 1, (Constraint(build.call(X, function.size), relation),))
    claim = {"kind": kind, "statement": statement, "evidence": evidence}
    return {"format": 1, "subject": problem_json(problem), "claims": [claim]}


W = build.weight("w", ())


CONTEXT = Context()


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


ARB = reals.arb_reals()


POINTS = [Fraction(p) for p in ("-40", "-4", "-3", "-1", "-1/3", "0", "1/4", "1", "3", "4", "40")]


SIDES = [(lo, hi) for lo in (-INF, *POINTS) for hi in (*POINTS, INF) if lo <= hi]


FEW = [(lo, hi) for lo in (-INF, -2, 0, 1) for hi in (-1, 0, 3, INF) if lo <= hi]


EXPONENTS = ("0", "2", "3", "9", "10", "65", "-1", "-2", "-3", "1/2", "-1/2", "3/2", "1/3", "-2/3")


FUNCTIONS = [build.apply(name, X) for name in PRIMITIVES] + [build.power(X, Fraction(q)) for q in EXPONENTS]


@pytest.fixture(autouse=True)
def precision():
    with ARB.precision(64), np.errstate(all="ignore"):
        yield


def ranges_of(sides):
    return Range.of(*zip(*sides, strict=True))


def members(side):
    return [p for p in (-1000, -2, -1, 0, 1, 3, 1000) if side[0] <= p <= side[1]]


@pytest.mark.parametrize(
    "graph, work, values, most",
    [(build.apply("exp", X), 300**2 * 201, 10**9, 300), (build.mul(build.const([2] * 99), X), 300**2 * 100, 10**9, 300)]
    + [(build.add(X, 1), 10**15, 300 * 3, 300)],
    ids=["functions", "products", "values"],
)
def test_a_precision_is_limited_by_the_work_and_the_memory_that_it_takes(graph, work, values, most, monkeypatch):
    monkeypatch.setattr(limits, "PRECISE_WORK", work)
    monkeypatch.setattr(limits, "PRECISE_BITS", values)
    assert field(most - 20).bits(graph) == most - 20
    with refused("limited"):
        field(most + 1).bits(graph)


def test_the_neighbourhood_of_a_point_does_not_leave_a_flat_side():
    assert around((ONE,), (between(1, 1),), 64) == (between(1, 1),)


def test_a_long_tensor_that_is_not_of_floats_is_written_exactly():
    values = [Fraction(k, 3) for k in range(20)]
    assert list(field(tensor_json(Tensor(values))).tensor().fractions) == values


def test_a_jump_inside_a_condition_leaves_no_derivative():
    falling = build.where(build.where(X, 1, -1), -1, 1)
    plain = {"by": "ranges", "facts": [], "cases": []}
    proof = {"by": "monotonicity", "axis": 0, "rising": True, "defined": {}, "slope": plain, "face": plain}
    statement = {"box": [["-1", "1"]], "verdict": "yes", "witness": None}
    evidence = {"defined": {}, "holds": {"inequalities": proof}}
    assert_rejected(certificate(falling, "satisfied", statement, evidence, ">="), "not shown to be defined")


@pytest.mark.parametrize("swapped", [False, True])
def test_a_large_zero_matrix_times_undefined_stays_undefined(swapped):
    values = np.ones((64, 64))
    values[1, 1] = np.nan
    with Arithmetic("arb").at(64) as balls:
        factors = balls.floats(values), balls.floats(np.zeros((64, 64)))
        finite = balls.finite(balls.dot(*factors[::-1]).T if swapped else balls.dot(*factors))
    assert not finite[1].any()
    assert finite[2:].all()


def test_a_small_certificate_cannot_demand_a_million_values_at_the_highest_precision():
    column = build.add(X, build.const(np.arange(1000.0)))
    function = build.total(build.apply("erfc", build.matmul(column, column, (1000, 1, 1000))))
    statement = {"box": [["0", "1"]], "verdict": "no", "witness": {"x": ["1/3"], "h": {"lo": "1", "hi": "2"}}}
    assert_rejected(certificate(function, "satisfied", statement, {"bits": limits.BITS}), "bits is limited")


def test_short_numbers_cannot_spell_out_gigabytes(monkeypatch):
    monkeypatch.setattr(limits, "SPELLED_BITS", 10**6)
    statement = {"box": [["0", "1"]], "verdict": "yes"}
    forged = edited(certificate(build.const(1), "analytic", statement, {}), "subject.network.0.values", ["1e99999"] * 9)
    assert_rejected(forged, "exponents spell out")


def test_gathering_cannot_repeat_a_huge_number_without_end(monkeypatch):
    monkeypatch.setattr(limits, "SPELLED_BITS", 10**6)
    copies = [{"op": "const", "values": ["1e99999"]}, {"op": "gather", "args": [0], "indices": [0] * 9}]
    valid = certificate(X, "analytic", {"box": [["0", "1"]], "verdict": "yes"}, {})
    assert_rejected(edited(valid, "subject.constraints.0.residual", copies), "bits in a tensor")


@pytest.mark.parametrize(
    "h, lo, hi, smooth",
    [
        (f("1/x"), 0, 1, False),
        (f("1/x"), -1, 0, False),
        (f("sqrt(x)"), "-1/8", 1, False),
        (f("sqrt(-x)"), -1, "1/8", False),
        (f("relu(x)"), 0, 0, True),
        (build.concat([X, f("1/x")]), -1, 1, False),
        (build.power(build.concat([f("exp(x)"), X]), -1), -1, 1, False),
    ],
)
def test_signs_do_not_overlook_a_singularity(h, lo, hi, smooth):
    with other_refused("not shown to be"):
        evaluation.by_signs((Analytic if smooth else Defined)(h, Domain((between(lo, hi),))))


@pytest.mark.parametrize("text, lo, hi", [("sqrt(x)", 0, 1), ("sqrt(-x)", -1, 0), ("1/x", 1, 2)])
def test_signs_suffice_up_to_the_edge_of_a_domain(text, lo, hi):
    assert not evaluation.by_signs(Defined(f(text), Domain((between(lo, hi),)))).premises


def test_a_function_in_evidence_brings_no_weights_of_its_own():
    assert read_function(field(graph_json(W, [W])), 1, [W]) == W
    with other_refused("cannot hold a weight"):
        read_function(field(graph_json(W)), 1)


def test_a_graph_cannot_be_longer_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "NODES", 2)
    with other_refused("limited"):
        read_graph(field([{"op": "pi"}] * 3))


def test_a_claim_cannot_cite_one_about_another_subject():
    statement = {"box": [["-1", "1"]], "verdict": "yes"}
    other = certify(Problem.of_function(X, 1), "analytic", statement, {})
    own = certify(problem := Problem.of_function(f("sin(x)"), 1), "analytic", statement, {})
    with other_refused("another subject"):
        certify(problem, "analytic", statement, {}, [own, other])


@pytest.mark.parametrize("side", [(-2, 0), (0, 2)])
def test_the_end_of_a_range_at_zero_is_no_range_of_its_own(side):
    with ARB.precision(64):
        found = Ranges(ARB).power(Range.of(*side), Fraction(-1))
    assert found.hi[0] < 0 if side[0] else found.lo[0] > 0


def test_exact_signs_need_every_slope_and_know_no_power_zero():
    x = build.inputs(2)
    long = build.mul(2**3997, build.power(build.element(x, 0), 8))  # only its slope is too long
    box = (Interval(Fraction(0), Fraction(1)), Interval(Fraction(-1), Fraction(1)))
    for function in (build.add(long, build.element(x, 1)), build.sub(build.element(x, 1), build.power(x, 0))):
        up, _ = rational_signs(walk(build.sqrt(function)), [box]).get(function, (np.zeros(1), None))
        assert not up.any()


@pytest.mark.parametrize("with_balls", [True, False])
@pytest.mark.parametrize("f", FUNCTIONS, ids=lambda f: str(f.attr))
def test_the_range_of_a_function_holds_its_values(f, with_balls, monkeypatch):
    monkeypatch.setattr(ranges, "_BALL_SIZE", 512 * with_balls)
    values = {p: oracle.exact(y) for p in POINTS if (y := oracle.evaluate(f, [p])[0]) == y}
    for side, lo, hi in zip(SIDES, *run(f, Ranges(ARB), {X: ranges_of(SIDES)}), strict=True):
        inside = [y for p, y in values.items() if side[0] <= p <= side[1]]
        assert all(lo <= y + abs(y) / 10**50 and y - abs(y) / 10**50 <= hi for y in inside), side
        assert lo <= hi and lo < INF and hi > -INF, side


@pytest.mark.parametrize("exact_size", [100, 0])
def test_ranges_of_sums_products_and_choices_hold_their_values(exact_size, monkeypatch):
    monkeypatch.setattr(ranges, "_EXACT_SIZE", exact_size)
    interpreter = Ranges(ARB)
    for first, second in product(FEW, repeat=2):
        a, b = ranges_of([first]), ranges_of([second])
        found = interpreter.add(a, b), interpreter.mul(a, b), interpreter.matmul(a, b, (1, 1, 1))
        found += interpreter.where(a, b, ranges_of([(1, 3)])), interpreter.where(a, ranges_of([(1, 3)]), b)
        for x, y, z in product(members(first), members(second), (1, 3)):
            values = x + y, x * y, x * y, y if x > 0 else z, z if x > 0 else y
            assert all(r.lo[0] <= value <= r.hi[0] for r, value in zip(found, values, strict=True))
    constant = interpreter.const(Tensor(values := np.array([-0.5, 0, 2])))
    assert (constant.lo <= values).all() and (values <= constant.hi).all() and constant.lo[1] == constant.hi[1]


def test_a_fact_narrows_a_range_unless_it_contradicts_it():
    for fact, expected in [
        ((1, INF), (1, 3)),
        ((-INF, 1), (0, 1)),
        ((3, 4), (3, 3)),
        ((4, 5), (0, 3)),
        ((-2, -1), (0, 3)),
    ]:
        assert tuple(end[0] for end in ranges_of([(0, 3)]).narrowed(0, *fact)) == expected


@pytest.mark.parametrize("size", [Fraction(1, 3**900), 1 + Fraction(1, 3**900), Fraction(3**900)], ids=range(3))
def test_long_ends_are_shortened_outwards(size):
    for value in (size, -size):
        (lo,), (hi,) = Range.of(value, value)
        assert lo < value < hi


@pytest.mark.parametrize(
    "text", ["x - x^2", "x^2 - x", "x^2 - 1/4", "x^3 + x^2", "(1 - x)*(x + 1/2)", "1/x", "x^0 - x"]
)
def test_exact_signs_under_a_root_hold_on_the_whole_box(text):
    f, ends = read_expression(text)[0], [Fraction(k, 4) for k in range(-6, 7) if k % 3 != 2]
    boxes = [(Interval(lo, hi),) for lo in ends for hi in ends if lo < hi]
    values = {x: oracle.evaluate(f, [x])[0] for x in (Fraction(k, 8) for k in range(-12, 13))}
    nothing = [np.zeros((len(boxes), 1), bool)] * 2
    for (side,), up, down in zip(boxes, *rational_signs(walk(build.sqrt(f)), boxes).get(f, nothing), strict=True):
        assert all((y >= 0 or not up) and (y <= 0 or not down) for x, y in values.items() if side.holds(x))


def test_the_sign_of_a_sum_of_products_is_among_the_flags():
    interpreter, sets = signs.Signs(False), {1: [-1, -2], 2: [0], 3: [-1, 0], 4: [1, 2], 6: [0, 1], 7: [-1, 0, 1]}
    for a, b in product(sets, repeat=2):
        (found,) = interpreter.matmul(np.array([a, b], np.uint8), np.array([4, 4], np.uint8), (1, 2, 1))
        sums = np.add.outer(sets[a], sets[b]).ravel()
        assert (signs.flags(sums < 0, sums == 0, sums > 0) & found).all()
    for tensor in (Tensor([Fraction(-1, 3), 0, Fraction(1, 3)]), Tensor(np.array([-0.5, 0, 0.5]))):
        assert interpreter.const(tensor).tolist() == [signs.NEGATIVE, signs.ZERO, signs.POSITIVE]


def test_exact_signs_follow_chosen_elements_and_stop_at_long_numbers():
    pair = build.concat([X, build.neg(X)])
    up, down = rational_signs(walk(pair), [(Interval(Fraction(-1), Fraction(2)),)])[pair]
    assert not up.any() and not down.any()
    assert X not in rational_signs([X], [(Interval(Fraction(0), Fraction(3**3000)),)])


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("f", FUNCTIONS, ids=lambda f: str(f.attr))
def test_the_flags_of_a_function_hold_its_signs_and_no_other(f, smooth):
    values = {p: oracle.evaluate(f, [p])[0] for p in POINTS}
    for flag, points in ((signs.NEGATIVE, POINTS[:5]), (signs.ZERO, POINTS[5:6]), (signs.POSITIVE, POINTS[6:])):
        (found,) = run(f, signs.Signs(smooth), {X: np.array([flag], np.uint8)})
        taken = {signs.TROUBLE if y != y else 1 << 1 + (y > 0) - (y < 0) for y in map(values.get, points)}
        assert all(found & sign for sign in taken)
        assert len(taken) > 1 or smooth or f.attr == "log" or found == sum(taken)


def test_the_flags_of_a_choice_are_those_of_the_branches_that_can_be_taken():
    conditions = np.array([signs.NEGATIVE, signs.ZERO, signs.POSITIVE, signs.ANY], np.uint8)
    found = signs.Signs(False).where(conditions, np.uint8(signs.POSITIVE), np.uint8(signs.NEGATIVE))
    assert found.tolist() == [signs.NEGATIVE, signs.NEGATIVE, signs.POSITIVE, signs.NEGATIVE | signs.POSITIVE]


@pytest.mark.parametrize(
    "read",
    [
        lambda: field(["1", "2"]).point(3),
        lambda: field(["2", "1"]).range(),
        lambda: field({"lo": "2", "hi": "1"}).enclosure(),
        lambda: constants.read_side(field(["2", "1"])),
        lambda: constants.read_constant(field(graph_json(build.const([1, 2])))),
        lambda: field(True).integer(0, 1),
        lambda: field(0.5).integer(0, 1),
        lambda: field("false").flag(),
        lambda: field("ab").items(),
    ],
)
def test_a_field_of_the_wrong_type_size_or_order_is_refused(read):
    with pytest.raises(NotProved):
        read()


def test_the_bits_that_exponents_spell_out_add_up_over_a_whole_document(monkeypatch):
    monkeypatch.setattr(limits, "SPELLED_BITS", 10**6)
    assert field([["1e99999"]] * 3).items()[0].point()
    with pytest.raises(NotProved):
        [row.point() for row in field([["1e99999"]] * 4).items()]


def test_a_zero_is_what_makes_a_function_not_negative():
    domain = Domain((between(0, 1),))
    assert structure.from_zero(Nonnegative(X, domain)).premises == (Zero(X, domain),)


def test_a_box_gains_no_side():
    with pytest.raises(NotProved):
        Domain((between(0, 1),)).with_side(1, ZERO, ONE)


@pytest.mark.parametrize("side", [(ZERO, ONE), (ONE, ONE), (-INF, INF), (build.PI, ONE), (ONE, build.PI)])
def test_the_ends_of_a_side_are_read_as_they_were_written(side):
    assert constants.read_side(field(*constants.sides_json([side]))) == side
    assert constants.are_rational(side) == (side in [(0, 1), (1, 1)])
