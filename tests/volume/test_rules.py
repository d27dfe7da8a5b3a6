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
from analytic_check.elaborate.volume import by_regions, largest_slopes
from analytic_check.errors import NotProved
from analytic_check.kernel import Analytic, Defined, Domain, Hypothesis, StrictSign, Zero
from analytic_check.kernel.fields import binary_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.regions.classifier import Good
from analytic_check.theories.regions.patterns import Vanishing
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.violation import Holds
from analytic_check.theories.volume import cell_fractions, null_sets, propositions, region_volume
from analytic_check.theories.volume.null_sets import DerivativeBounds
from analytic_check.theories.volume.polytope_volume import volume
from analytic_check.theories.volume.propositions import EVERYTHING, NOTHING, Rate, Volume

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
        return (
            cell_fractions.Sublevel(h, ["<="], eps, Vanishing(h), largest_slopes).on(e, Cells.whole(box))[:, 0]
            / cell_fractions.WHOLE
        )


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


ONE_CELL = cover(0)
EXACT = {"cuts": []}


def problem(text, relation="="):
    return Problem(f(text), 1, (Constraint(build.call(X, 1), relation),))


NULL = {"element": 0, "analytic": {}, "x": ["0"], "bits": 64}


RATE = {"element": 0, "directions": [["1"]] * 10, "cover": ONE_CELL}


def holds(h, eps=0, relation="="):
    return Holds(f(h), Domain(BOX), (relation,), Fraction(eps))


def regions(*steps):
    return {"regions": {"defined": {}, "steps": list(steps)}}


def test_a_rate_takes_the_least_slope_on_a_cell_in_either_direction(e):
    cells = Cells.whole((between(1, 2),))
    for text, direction in (("x^2", 1), ("x^2", -1), ("-x^2", 1)):
        derivatives = DerivativeBounds(f(text), [(Fraction(direction),)], 1)
        slopes = [part for part in derivatives.coefficients(e, cells) if part[0] == 1]
        only_slopes = SimpleNamespace(order=1, coefficients=lambda *_, slopes=slopes: slopes)
        assert DerivativeBounds.constants(only_slopes, e, cells, ONE) == pytest.approx([1])


def test_no_coefficient_is_known_where_the_function_may_not_be_analytic(e, monkeypatch):
    unknown, known = (Span(e, *[e.floats(np.full((1, 1), value))] * 2) for value in (np.nan, 1.0))
    monkeypatch.setattr("analytic_check.theories.volume.null_sets.enclose", lambda *_: [unknown, known])
    found = list(DerivativeBounds(f("x^2"), [(ONE,)], 2).coefficients(e, Cells.whole(BOX)))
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
    evidence = field({"defined": {}, "steps": [["cut", 0, "1/2"], ["good"], ["open"]]})
    assert by_regions(holds("0*x"), evidence, CONTEXT).conclusion.range == between("1/8", "1/2")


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


def test_the_fractions_of_all_batches_of_cells_add_up(monkeypatch):
    parts = np.array([[cell_fractions.WHOLE // 4], [cell_fractions.WHOLE // 2]])
    monkeypatch.setattr(cell_fractions.Sublevel, "on", lambda *_: parts)
    fact = cell_fractions.by_cells(holds(X), Vanishing(X), np.array([8, 0, 1]), largest_slopes, AUTO)
    assert fact.conclusion.range == between("1/4", "1/2")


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
            sublevel = cell_fractions.Sublevel(X, ["<="], third + share * tiny, Vanishing(X), largest_slopes)
            least, most = sublevel.of_run(relaxed, Cells.whole(sliver))[:, 0] / cell_fractions.WHOLE
        assert least <= share <= most


def test_the_part_of_a_cube_below_a_plane_is_rounded_outwards(e):
    lo, hi = cell_fractions._below(e, np.ones((1, 1)), Balls(np.zeros(1), np.full(1, 1 / 3)))[:, 0]
    assert (
        0 <= Fraction(cell_fractions.WHOLE, 3) - int(lo) < 2
        and 0 <= int(hi) - Fraction(2 * cell_fractions.WHOLE, 3) < 2
    )


def test_a_logarithm_is_restrictions_only_if_its_own_elements_are_all_chosen():
    pair = build.concat([X, X])
    logs = build.apply("log", pair)
    assert cell_fractions.domain_restrictions(build.gather([pair, logs], [0, 1, 2])) == []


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
    "box, hi, bounded", [(SIDES, "3/2", True), (SIDES, "2", False), (SIDES, None, False), ([["0", "1"]], "3/2", False)]
)
def test_only_a_bound_on_the_same_box_gives_the_whole_volume(box, hi, bounded):
    statement = {"box": box, "max_violation": {"lo": "0", "x": ["0"], "hi": hi}}
    earlier = certify(problem("x"), "bound", statement, {"cover": ONE_CELL} if hi else {})
    whole = {"box": SIDES, "eps": "3/2", "volume": {"lo": "1", "hi": "1"}}
    if bounded:
        assert certify(problem("x"), "volume", whole, {}, [earlier]).meaning == (Volume(holds(X, "3/2"), EVERYTHING),)
    else:
        with refused("lower bound"):
            certify(problem("x"), "volume", whole, {}, [earlier])


def test_a_rate_needs_a_positive_constant_and_one_from_every_cell():
    derivatives = DerivativeBounds(build.apply("relu", build.add(X, Fraction(1, 2))), [(ONE,)], 1)
    assert derivatives.ratio(BOX, np.array([8, 0, 0]), ONE, AUTO) is None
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
    sublevel = cell_fractions.Sublevel(
        h, ["="], Fraction(1, 2), Vanishing(h), largest_slopes, cell_fractions.domain_restrictions(h)
    )
    with AUTO.at(53) as e:
        least, most = sublevel.on(e, Cells.whole(BOX))[:, 0] / cell_fractions.WHOLE
    assert least <= share <= most


def test_only_a_root_or_logarithm_that_is_used_in_full_is_restrictions():
    logs = build.apply("log", build.concat([X, build.add(X, 5)]))
    assert cell_fractions.domain_restrictions(build.total(logs)) == [logs]
    for h in (build.element(logs, 1), build.where(X, build.concat([logs, X]), 1), build.power(X, 3)):
        assert cell_fractions.domain_restrictions(h) == []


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
        certify(problem(h), "volume", {"box": SIDES, "eps": "0", "volume": {"lo": "0", "hi": "1"}, **changes}, evidence)


def by_cells(goal, form, listed=(), choose=largest_slopes):
    return cell_fractions.by_cells(goal, Vanishing(f(form), listed), np.array([0]), choose, AUTO)


def by_derivatives(constant, form):
    return null_sets.by_derivatives(Rate(holds(X), Fraction(constant), 1), f(form), 0, [(ONE,)], np.array([0]), AUTO)


@pytest.mark.parametrize(
    "lie",
    [
        lambda: propositions.by_intersection(Volume(holds(X), EVERYTHING), [between(0, 1)]),
        lambda: propositions.by_intersection(Volume(holds(X, 1), NOTHING), []),
        lambda: propositions.from_holds(Volume(holds(X, 1), NOTHING)),
        lambda: propositions.from_rate(Volume(holds(X), EVERYTHING), ONE, 1),
        lambda: propositions.from_rate(Volume(holds(X, 1), NOTHING), ONE, 1),
        lambda: propositions.from_rate(Volume(holds(X), between(-2, -1)), ONE, 2),
        lambda: Rate(holds(X), ONE, 0),
        lambda: Volume(Holds(X, Domain(BOX, (Hypothesis(X, 0, 0, 0),)), ("=",)), EVERYTHING),
        lambda: null_sets.by_null_set(Volume(holds(X, 1), NOTHING), 0, (ONE,)),
        lambda: null_sets.by_null_set(Volume(holds(X), EVERYTHING), 0, (ONE,)),
        lambda: null_sets.by_null_set(Volume(holds(X, 0, ">="), NOTHING), 0, (ONE,)),
        lambda: null_sets.by_null_set(Volume(holds(X), NOTHING), -1, (ONE,)),
        lambda: null_sets.by_null_set(Volume(holds("relu(x - 2)"), NOTHING), 0, (3 * ONE,)),
        lambda: region_volume.by_polytopes(holds("tanh(x)", 1), [region_volume.Null(0, (ONE,))], AUTO),
        lambda: region_volume.by_polytopes(holds("0*x"), ["bad"], AUTO),
        lambda: by_derivatives("1/2", X),
        lambda: by_cells(holds(X), build.concat([X, X])),
        lambda: by_cells(holds(X, "1/2"), X, choose=lambda sizes: -sizes),
        lambda: by_cells(holds(X, "1/2"), X, choose=lambda sizes: sizes * np.inf),
        lambda: by_cells(holds(X, "1/2"), X, choose=lambda sizes: np.vstack([sizes, sizes])),
    ],
)
def test_each_side_condition_is_checked(lie):
    with pytest.raises(NotProved):
        lie()


@pytest.mark.parametrize("scale", [0, 0.5, 1, 3])
def test_any_choice_of_slopes_gives_a_true_range(scale):
    fact = by_cells(holds(X, "1/2", "<="), X, choose=lambda sizes: sizes * scale)
    assert fact.conclusion.range.holds(Fraction(3, 4))


def test_each_rule_leaves_the_premises_of_its_lemma():
    domain, null = Domain(BOX), Volume(holds(X), NOTHING)
    identity_theorem = Analytic(X, domain), StrictSign(X, Domain.at((ONE,)), (-1, 1))
    agreement = Defined(X, domain), Zero(build.sub(X, f("2*x")), domain)
    assert propositions.by_intersection(Volume(holds(X), between(0, "1/2")), [NOTHING]).premises == (null,)
    assert propositions.from_holds(Volume(holds(X), EVERYTHING)).premises == (Defined(X, domain), holds(X))
    assert propositions.from_rate(null, ONE, 2).premises == (Rate(holds(X), ONE, 2),)
    assert null_sets.by_null_set(null, 0, (ONE,)).premises == identity_theorem
    assert by_derivatives(9, "2*x").premises == by_cells(holds(X), "2*x").premises == agreement
    assert by_cells(holds(X), X, ((b"", (0,)),)).premises == (Zero(X, domain),)


def test_a_region_leaves_the_premises_of_its_last_step():
    h, domain = f("tanh(x)"), Domain(BOX)
    good, null = (
        region_volume.by_polytopes(holds(h), [leaf], AUTO) for leaf in (Good([[0]]), region_volume.Null(0, (ONE,)))
    )
    assert good.premises == (Zero(h, domain), Defined(h, domain))
    assert null.premises == (Analytic(h, domain), StrictSign(h, Domain.at((ONE,)), (-1, 1)))
