"""Each side condition and each premise of these rules is needed."""

from fractions import Fraction

import pytest
from shorthand import between, f

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.known_signs import KnownSigns
from analytic_check.errors import NotProved
from analytic_check.kernel import Analytic, Domain, Singular, Zero
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor.exact import HasCoefficients
from analytic_check.theories.zeros import cells, claim, counting, roots
from analytic_check.theories.zeros.propositions import AtMost, Factored, HasZeros, Nonvanishing, Roots, Row, Signs

X, OTHER = build.inputs(1), f("x + 5")
PAIR = build.concat([OTHER, X])
ON, NEAR = between(-1, 1), between("-1/8", "1/8")


def signs(*pairs, of=X):
    batch = Signs(of, tuple((Fraction(point), sign) for point, sign in pairs))
    return [Row(batch, i) for i in range(len(pairs))]


def ranges(kind, *triples, of=X):
    return kind(of, tuple((between(lo, hi), k) for lo, hi, k in triples))


def pieces(*triples, kind=Nonvanishing, of=X):
    batch = ranges(kind, *triples, of=of)
    return [Row(batch, i) for i in range(len(triples))]


def root(near=NEAR, orders=((X, 1),)):
    return Row(Roots(((near, orders),)), 0)


def test_a_sign_is_given_only_where_it_is_certain():
    fact = cells.by_evaluation(f("log(x)"), [Fraction(k, 2) for k in (-1, 1, 2, 3)], 64, AUTO)
    assert [sign for _, sign in fact.conclusion.rows] == [0, -1, 0, 1]


def test_a_cell_gets_the_first_order_that_has_a_sign():
    fact = cells.by_taylor_models(f("x^2 - 4"), [between(3, 4), between(1, 3), between(-3, 3)], (0, 1), (4, 64), AUTO)
    assert [order for _, order in fact.conclusion.rows] == [0, 1, None]


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: cells.by_evaluation(PAIR, [Fraction(0)], 64, AUTO),
        lambda: cells.by_taylor_models(PAIR, [ON], [0], (4, 53), AUTO),
        lambda: cells.by_taylor_models(OTHER, [ON], [-1], (4, 64), AUTO),
        lambda: cells.by_taylor_models(OTHER, [ON], [5], (4, 64), AUTO),
        lambda: cells.by_signs(X, ON),
        lambda: cells.by_signs(f("1 + relu(x)"), ON),
        lambda: cells.by_signs(build.concat([f("exp(x)"), X]), ON),
        lambda: counting.by_factors(X, ON, [(PAIR, 1)]),
        lambda: counting.by_factors(PAIR, ON, [(X, 1)]),
        lambda: counting.by_factors(X, ON, [(f("x^2"), Fraction(1, 2))]),
    ],
)
def test_a_function_or_an_order_of_the_wrong_kind_is_refused(attempt):
    with pytest.raises(NotProved):
        attempt()


def test_gluing_rests_on_every_piece():
    left, right = pieces((-1, 0, 1)), pieces((0, 1, 1))
    fact = cells.by_gluing(X, [(ON, 1, left + right)])
    assert fact.conclusion.rows == ((ON, 1),) and fact.premises == (left[0].batch, right[0].batch)


@pytest.mark.parametrize(
    "cell, rows",
    [
        (ON, pieces((0, 1, 0))),
        (ON, pieces((-1, 0, 0))),
        (ON, pieces((-1, "-1/2", 0), ("1/2", 1, 0))),
        (ON, pieces((-1, 1, 1))),
        (ON, pieces((-1, 1, None))),
        (ON, pieces((-1, 1, 0), of=OTHER)),
        (ON, pieces((-1, 1, 0), kind=AtMost)),
        (between(0, 0), []),
    ],
)
def test_gluing_cannot_hide_a_zero(cell, rows):
    with pytest.raises(NotProved):
        cells.by_gluing(X, [(cell, 0, rows)])


@pytest.mark.parametrize("left, right, count", [(1, 1, 0), (-1, -1, 0), (-1, 1, 1), (0, 1, 1), (0, 0, 1)])
def test_a_monotone_cell_is_empty_only_with_one_sign_at_both_ends(left, right, count):
    monotone, ends = ranges(Nonvanishing, (-1, 1, 1)), signs((-1, left), (1, right))
    fact = cells.by_rolle(monotone, [ends])
    assert fact.conclusion.rows == ((ON, count),) and fact.premises == (monotone, ends[0].batch)


@pytest.mark.parametrize(
    "kind, order, ends",
    [
        (Nonvanishing, 2, signs((-1, 1), (1, 1))),
        (Nonvanishing, 1, signs(("1/2", 1), (1, 1))),
        (Nonvanishing, 1, signs((-1, -1), ("-1/2", -1))),
        (Nonvanishing, 1, signs((-1, 1), (1, 1), of=OTHER)),
        (AtMost, 1, signs((-1, 1), (1, 1))),
    ],
)
def test_other_signs_do_not_empty_a_cell(kind, order, ends):
    with pytest.raises(NotProved):
        cells.by_rolle(ranges(kind, (-1, 1, order)), [ends])


def test_a_change_of_sign_rests_on_both_signs():
    ends = signs((-1, -1)) + signs((1, 1))
    fact = roots.by_change_of_sign(X, [ends])
    assert fact.conclusion.rows == ((ON, ((X, 1),)),) and fact.premises == (ends[0].batch, ends[1].batch)


@pytest.mark.parametrize(
    "ends", [signs((1, 1), (2, 1)), signs((1, 0), (2, 1)), signs((1, 1), (-1, -1)), signs((-6, -1), (-4, 1), of=OTHER)]
)
def test_there_is_no_root_without_a_change_of_sign(ends):
    with pytest.raises(NotProved):
        roots.by_change_of_sign(X, [ends])


def test_an_exact_point_must_exist_and_make_the_coefficients_zero():
    g, sine, zero = f("sin(x)^2"), f("sin(x)"), build.const(0)
    crossing = root(NEAR, ((sine, 1),))
    assert roots.at_exact_point(sine, zero, NEAR, [(g, 2)], crossing).premises == (
        HasCoefficients(g, sine, zero, NEAR, ((0, 0), (1, 0))),
        Analytic(sine, Domain((NEAR,))),
        crossing.batch,
    )
    for other in (None, root(ON, ((sine, 1),)), root(NEAR, ((X, 1),)), root(NEAR, ((sine, 0),))):
        with pytest.raises(NotProved, match="exist"):
            roots.at_exact_point(sine, zero, NEAR, [(g, 2)], other)


def test_factors_rest_on_an_identity_between_analytic_functions():
    factors, domain = [(X, 2), (OTHER, -1), (OTHER, 0)], Domain((ON,))
    fact, difference = counting.by_factors(X, ON, factors), build.sub(X, counting.product_of(factors))
    assert fact.conclusion == Factored(X, ON, ((X, 2),))
    assert fact.premises == (Analytic(difference, domain), Zero(difference, domain))
    assert counting.as_one_factor(X, ON).premises == (Analytic(X, domain),)


COUNT = {
    "zeros": ((NEAR, 1),),
    "unresolved": (),
    "factors": ((X, 1),),
    "witness": signs((1, 1))[0],
    "cover": ranges(AtMost, (-1, 1, 1)),
    "roots": [root()],
}


def counted(zeros, unresolved, factors, witness, cover, roots):
    return counting.by_counting(HasZeros(X, ON, zeros, unresolved), factors, witness, [cover], roots)


def test_a_count_rests_on_factors_cells_a_witness_and_roots():
    expected = Factored(X, ON, ((X, 1),)), COUNT["cover"], COUNT["witness"].batch, COUNT["roots"][0].batch
    assert counted(**COUNT).premises == expected


NONE = {"zeros": (), "roots": []}
LIES = {
    "an unknown sign": {"witness": signs((1, 0))[0]},
    "a witness elsewhere": {"witness": signs((2, 1))[0]},
    "a witness for another function": {"witness": signs((1, 1), of=OTHER)[0]},
    "a root elsewhere": {"zeros": ((between("1/4", "1/2"), 1),)},
    "a root of no factor": {"roots": [root(NEAR, ((X, 1), (OTHER, 1)))]},
    "a root of no order": {
        "zeros": ((NEAR, 0),),
        "roots": [root(NEAR, ((X, 0),))],
        "cover": ranges(AtMost, (-1, 1, 0)),
    },
    "another multiplicity": {"zeros": ((NEAR, 2),)},
    "one root twice": {"zeros": ((NEAR, 1),) * 2, "roots": [root()] * 2, "cover": ranges(AtMost, (-1, 1, 2))},
    "room for more": {"cover": ranges(AtMost, (-1, 1, 2))},
    "a root across two cells": {"cover": ranges(AtMost, (-1, "-1/16", 1), ("-1/16", 1, 0))},
    "cells of another function": {**NONE, "cover": ranges(AtMost, (-1, 1, 0), of=OTHER)},
    "cells of another kind": {"cover": ranges(Nonvanishing, (-1, 1, 1))},
    "a gap at the left": {**NONE, "cover": ranges(AtMost, ("1/2", 1, 0))},
    "a gap at the right": {**NONE, "cover": ranges(AtMost, (-1, "-1/2", 0))},
    "a gap inside": {**NONE, "cover": ranges(AtMost, (-1, "-1/2", 0), ("1/2", 1, 0))},
    "a range too wide": {**NONE, "unresolved": ((between(-2, 1), 1),)},
    "a range too narrow": {**NONE, "unresolved": ((between(-1, "-1/2"), 1),)},
    "too few unresolved": {**NONE, "unresolved": ((ON, 0),)},
    "a power left out": {**NONE, "unresolved": ((ON, 1),), "factors": ((X, 2),)},
    "a bound on an unknown number": {**NONE, "unresolved": ((ON, 9),), "cover": ranges(AtMost, (-1, 1, None))},
}


@pytest.mark.parametrize("lie", LIES.values(), ids=LIES)
def test_a_wrong_count_is_refused(lie):
    with pytest.raises(NotProved):
        counted(**COUNT | lie)


@pytest.mark.parametrize(
    "verdict, more, meaning",
    [
        ("zero", {}, (Analytic(X, Domain((ON,))), Zero(X, Domain((ON,))))),
        ("nonzero", {}, (HasZeros(X, ON, ()),)),
        ("not_analytic", {"singularity": NEAR.to_json()}, (Singular(X, (NEAR,)),)),
    ],
)
def test_a_claim_means_all_that_it_says(verdict, more, meaning):
    line = {"at": ["0"], "direction": ["1"], "on": ["-1", "1"], "digits": 5, "zeros": [], "unresolved": []}
    assert claim.zeros(Problem.of_function(X, 1), {**line, "verdict": verdict, **more}).premises == meaning


def test_a_sign_found_with_many_bits_does_not_excuse_evidence_with_few():
    known, g, point = KnownSigns(), f("exp(x) - 1 - x"), [Fraction(1, 10**30)]
    assert [known.signs(g, point, bits, retry) for bits, retry in ((512, False), (128, False), (128, True))] == [
        [1],
        [0],
        [1],
    ]
