"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from shorthand import between, f, field

from analytic_check.backends.choice import AUTO
from analytic_check.backends.float_balls import Balls
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.fields import binary_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.regions.patterns import Vanishing
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.regions.regions import Judge
from analytic_check.theories.volume import claim as volume_rule
from analytic_check.theories.volume import region_volume, shares
from analytic_check.theories.volume.null_sets import Steepness
from analytic_check.theories.volume.polytope_volume import volume

X = build.inputs(1)
ZERO = Fraction(0)
ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
SIDES = [["-1", "1"]]
CONTEXT = Context()


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def cover(*codes):
    return {"tree": binary_json(zlib.compress(bytes(codes)))}


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


def share_of(h, box, eps):
    with AUTO.at(53) as e:
        return shares.Sublevel(h, ["<="], eps, Vanishing.none(h)).on(e, Cells.whole(box))[:, 0] / shares.WHOLE


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}
EXACT = {"cuts": []}


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def problem(text, relation="="):
    return Problem(f(text), 1, (Constraint(build.call(X, 1), relation),))


OTHER_BOX = [["-1", "1"]]


NULL = {"element": 0, "analytic": {}, "x": ["0"], "bits": 64}


RATE = {"element": 0, "directions": [["1"]] * 10, "cover": ONE_CELL}


def regions(*steps):
    return {"regions": {"defined": {}, "steps": list(steps)}}


def test_a_rate_takes_the_least_slope_on_a_cell_in_either_direction(e):
    cells = Cells.whole((between(1, 2),))
    for text, direction in (("x^2", 1), ("x^2", -1), ("-x^2", 1)):
        steepness = Steepness(f(text), [(Fraction(direction),)], 1)
        slopes = [part for part in steepness.coefficients(e, cells) if part[0] == 1]
        only_slopes = SimpleNamespace(order=1, coefficients=lambda *_, slopes=slopes: slopes)
        assert Steepness.constants(only_slopes, e, cells, ONE) == pytest.approx([1])


def test_no_coefficient_is_known_where_the_function_may_not_be_analytic(e, monkeypatch):
    unknown, known = (Span(e, *[e.floats(np.full((1, 1), value))] * 2) for value in (np.nan, 1.0))
    monkeypatch.setattr("analytic_check.theories.volume.null_sets.enclose", lambda *_: [unknown, known])
    found = list(Steepness(f("x^2"), [(ONE,)], 2).coefficients(e, Cells.whole(BOX)))
    assert len(found) == 3 and not any(span.finite().any() for *_, span in found)


def test_a_volume_is_measured_in_a_box_away_from_the_origin():
    assert volume(Polytope((between(1, 3),), ((-2, 1),), (False,))) == (1, 1)


def test_volumes_that_are_not_exact_add_up_end_by_end():
    assert region_volume.total([between(1, 2), between(4, 8)]) == (5, 10)
    tiny = Fraction(1, 3**3000)
    lo, hi = region_volume.total([Interval(1 + tiny, 2 + tiny)])
    assert 1 <= lo <= 1 + tiny and 2 + tiny <= hi < 2.1


def test_a_share_by_regions_keeps_the_doubt_about_each_volume(monkeypatch):
    monkeypatch.setattr(region_volume, "volume", lambda _: between("1/8", "1/4"))
    judge, steps = Judge(Problem.of_function(f("0*x"), 1), BOX, ZERO), [["cut", 0, "1/2"], ["good"], ["open"]]
    assert region_volume.share_by_regions(judge, field({"defined": {}, "steps": steps}), CONTEXT) == between(
        "1/8", "1/2"
    )


def test_a_rate_bounds_the_share_by_its_value_at_eps():
    def claim(hi):
        statement = {
            "box": SIDES,
            "eps": "1/100",
            "volume": {"lo": "0", "hi": hi},
            "rate": {"constant": "2", "order": 1},
        }
        evidence = {"rate": {"element": 0, "directions": [["1"]], "cover": cover(0)}}
        return certify(Problem.of_function(X, 1), "volume", statement, evidence)

    assert claim("1/50").kind == "volume"
    with refused("upper bound"):
        claim("1/200")


def test_the_shares_of_all_batches_of_cells_add_up():
    sublevel = SimpleNamespace(on=lambda *_: np.array([[shares.WHOLE // 4], [shares.WHOLE // 2]]))
    assert volume_rule._by_cells(sublevel, BOX, field(cover(8, 0, 1)), CONTEXT) == between("1/4", "1/2")


def test_a_slight_slope_and_the_rounding_of_a_cell_count_as_error():
    least, most = share_of(read_expression("x[0] + x[1]/100")[0], BOX * 2, ONE)
    assert least <= 1 - 1 / 800 <= most
    tiny, third = Fraction(1, 2**46), Fraction(1, 3)
    for share in (Fraction(1, 10), Fraction(9, 10)):
        sliver = (Interval(third, third + tiny),)
        with AUTO.at(53) as e:
            relaxed = next(relaxations([X], e, Cells.whole(sliver)))
            relaxed.forms[X].slope_norm.mid[...] *= 2
            relaxed.forms[X].slopes.mid[...] *= 2
            sublevel = shares.Sublevel(X, ["<="], third + share * tiny, Vanishing.none(X))
            least, most = sublevel.of_run(relaxed, Cells.whole(sliver))[:, 0] / shares.WHOLE
        assert least <= share <= most


def test_the_part_of_a_cube_below_a_plane_is_rounded_outwards(e):
    lo, hi = shares._below(e, np.ones((1, 1)), Balls(np.zeros(1), np.full(1, 1 / 3)))[:, 0]
    assert 0 <= Fraction(shares.WHOLE, 3) - int(lo) < 2 and 0 <= int(hi) - Fraction(2 * shares.WHOLE, 3) < 2


def test_a_logarithm_is_fatal_only_if_its_own_elements_are_all_chosen():
    pair = build.concat([X, X])
    logs = build.apply("log", pair)
    assert shares.fatal_operations(build.gather([pair, logs], [0, 1, 2])) == []


def test_a_value_that_only_reaches_eps_does_not_exceed_it():
    least, most = share_of(f("relu(x)"), BOX, ZERO)
    assert least <= 1 / 2 <= most


def test_a_polytope_between_opposite_walls_has_no_volume():
    square = (Interval(ZERO, ONE),) * 2
    assert volume(Polytope(square, ((-1, 1, 2), (1, -1, -2)), (False, False))) == (0, 0)
    assert (
        volume(Polytope(square, ((0, -1, -1),), (False,)))
        == volume(Polytope(square, ((0, -1, 0), (1, 0, 1)), (False,) * 2))
        == (0, 0)
    )
    assert volume(Polytope((square[0], Interval(ONE, ONE)), ((-1, 2, 1),), (False,))) == (0, 0)


def test_every_step_has_a_kink_of_no_volume():
    h = build.mul(0, build.apply("step", build.concat([build.add(X, 2), build.mul(0, X)])))
    statement = {"box": SIDES, "eps": "0", "volume": {"lo": "1", "hi": "1"}}
    with refused("almost everywhere"):
        certify(function(h), "volume", statement, {"regions": {"defined": {}, "steps": [["good"]]}})


@pytest.mark.parametrize(
    "kind, box, hi, bounded",
    [("bound", SIDES, "1", True), ("bound", SIDES, "2", False), ("bound", SIDES, None, False)]
    + [("bound", [["0", "1"]], "1", False), ("sign", SIDES, "1", False)],
)
def test_only_a_bound_on_the_same_box_gives_the_whole_volume(kind, box, hi, bounded):
    earlier = SimpleNamespace(kind=kind, statement={"box": box, "max_violation": {"hi": hi}})
    assert volume_rule.is_bounded(BOX, ONE, Context(earlier=(earlier,))) is bounded


def test_a_rate_needs_a_positive_constant_and_one_from_every_cell():
    cover = field({"tree": binary_json(zlib.compress(bytes([8, 0, 0])))})
    steepness = Steepness(build.apply("relu", build.add(X, Fraction(1, 2))), [(ONE,)], 1)
    assert volume_rule.rate_ratio(BOX, steepness, ONE, cover, CONTEXT) is None
    statement = {"box": SIDES, "eps": "0", "volume": {"lo": "0", "hi": "1"}, "rate": {"constant": "0", "order": 1}}
    with refused("must be positive"):
        certify(function(X), "volume", statement, {})


@pytest.mark.parametrize(
    "h, share",
    [
        (build.add(X, 1), 0.25),
        (build.sqrt(X), 0.125),
        (build.add(build.apply("relu", X), Fraction(1, 2)), 0.5),
        (build.apply("sigmoid", 0), 1),
        (build.power(X, 3), 0.5 ** (1 / 3)),
    ],
)
def test_the_share_of_a_cell_lies_between_its_bounds(h, share):
    sublevel = shares.Sublevel(h, ["="], Fraction(1, 2), Vanishing.none(h), shares.fatal_operations(h))
    with AUTO.at(53) as e:
        least, most = sublevel.on(e, Cells.whole(BOX))[:, 0] / shares.WHOLE
    assert least <= share <= most


def test_only_a_root_or_logarithm_that_is_used_in_full_is_fatal():
    logs = build.apply("log", build.concat([X, build.add(X, 5)]))
    assert shares.fatal_operations(build.total(logs)) == [logs]
    for h in (build.element(logs, 1), build.where(X, build.concat([logs, X]), 1), build.power(X, 3)):
        assert shares.fatal_operations(h) == []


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
    with other_refused(reason):
        certify(
            problem(h), "volume", {"box": OTHER_BOX, "eps": "0", "volume": {"lo": "0", "hi": "1"}, **changes}, evidence
        )
