"""Shares of a box, against closed forms and counts of samples, and forged claims about them."""

import copy
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import analytic_check as ac
from analytic_check import limits
from analytic_check.api.subjects import problem_of
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.readers.values import read_box
from analytic_check.search.plain import sample
from analytic_check.search.volume.volume import measure
from analytic_check.theories.violation import forbidden_signs

RAMP = "relu(x[0] + x[1] - 1)"


def posed(h, constraint=None):
    return ac.Network.from_expressions(h).problem(constraint) if constraint else problem_of(h)


def measured(problem, eps, box="-1:1", gap="0.01"):
    return measure(problem, read_box(box, problem.inputs), Fraction(eps), Fraction(gap))


@cache
def claim_for(h, eps, constraint=None, box="-1:1"):
    return measured(posed(h, constraint), eps, box).claim


def ends(claim):
    return tuple(Fraction(claim.statement["volume"][end]) for end in ("lo", "hi"))


def replay(claim, arithmetic):
    certify(claim.problem, "volume", claim.statement, claim.evidence, (), Arithmetic(arithmetic))


@pytest.mark.parametrize(
    "h, constraint, eps, share",
    [
        (RAMP, None, "0", "7/8"),
        (RAMP, None, "1/3", "17/18"),
        (f"tanh({RAMP})", None, "0", "7/8"),
        (RAMP, "y^2 + y = 0", "0", "7/8"),
        ("relu(x[0] + x[1] + x[2] + x[3] - 3)", None, "0", "383/384"),
        ("abs(x[0]) + abs(x[1]) + abs(x[2])", "y <= 1", "0", "1/6"),
        ("abs(x[0]) + abs(x[1])", ("y <= 1", "y >= 1/2"), "0", "3/8"),
        ("abs(x[0]) - x[1]", None, "0", "0"),
        ("relu(x) - relu(x - 1/3)", "diff(y, x) = 0", "0", "5/6"),
        ("relu(1e-30 - abs(x))", "y <= 0", "0", Fraction(10**30 - 1, 10**30)),
        ("sin(x)^2 + cos(x)^2 - 1", None, "0", "1"),
        ("x^2", "y >= 0", "0", "1"),
        ("tanh(x) - x", None, "0", "0"),
    ],
)
def test_exact_shares(h, constraint, eps, share):
    claim = claim_for(h, eps, constraint)
    assert ends(claim) == (Fraction(share),) * 2
    replay(claim, "mpmath")


@pytest.mark.parametrize(
    "h, constraint, eps, share",
    [
        ("x^2", None, "0.09", 0.3),
        ("x[0] * x[1]", None, "0.1", 0.1 * (1 + math.log(10))),
        ("x[0]^2 + x[1]^2 + x[2]^2 + x[3]^2", "y <= 1", "0", math.pi**2 / 32),
        ("relu(x[0]^2 + x[1]^2 - 1)", None, "0", math.pi / 4),
        ("sin(relu(x^2 - 0.5) - x^2 + 0.5)", None, "0", 1 - 0.5**0.5),
        ("sin(x)^2 + cos(x)^2 - 1 + 1e-40 * x^2", None, "25e-42", 0.5),
        ("1e-400 * sin(x)", None, "5e-401", math.pi / 6),
        ("1/x", None, "2", 0.5),
        ("log(x)", None, "1", (1 - 1 / math.e) / 2),
        ("0 * sqrt(x)", None, "0", 0.5),
    ],
)
def test_enclosed_shares(h, constraint, eps, share):
    lo, hi = ends(claim_for(h, eps, constraint))
    assert lo <= share <= hi <= lo + Fraction("0.01")


@pytest.mark.parametrize("arithmetic", ["arb", "mpmath"])
@pytest.mark.parametrize("h, eps", [("x^2", "0.09"), ("log(x)", "1"), ("sin(relu(x^2 - 0.5) - x^2 + 0.5)", "0")])
def test_cells_replay_in_other_arithmetics(h, eps, arithmetic):
    assert "cells" in claim_for(h, eps).evidence
    replay(claim_for(h, eps), arithmetic)


@pytest.mark.parametrize("seed", range(9))
def test_random_networks_agree_with_a_count_of_samples(seed):
    random, inputs = np.random.default_rng(seed), 1 + seed % 3
    activation = ("relu", ["relu", "tanh"], ["tanh", "relu"])[seed // 3]
    sizes = [inputs, 4, 3, 2]
    weights = [(random.normal(size=(b, a)), random.normal(size=b) / 2) for a, b in zip(sizes, sizes[1:], strict=False)]
    net, points = ac.mlp(sizes, activation, weights=weights), random.uniform(-1, 2, (100_000, inputs))
    middle = np.median(sample(net.model.output, points), axis=0)
    problem = net.problem([f"y[0] >= {middle[0]:.3f}", f"y[1] = {middle[1]:.3f}"])
    (negative, positive), values = forbidden_signs(problem.relations), sample(problem.h, points)
    violations = np.maximum(-values * negative, values * positive).max(axis=1)
    eps = f"{np.median(violations):.6f}"
    lo, hi = ends(measured(problem, eps, "-1:2", "0.05").claim)
    assert lo - 0.005 <= np.mean(violations <= float(eps)) <= hi + 0.005
    assert hi - lo <= (1e-19 if activation == "relu" else 0.05)


def test_a_derivative_under_a_dead_unit_is_not_counted_as_a_violation(monkeypatch):
    monkeypatch.setattr(limits, "VOLUME_CELLS", 50)
    assert ends(measured(posed("x + relu(relu(x))", "diff(y, x) >= 0"), "0.1", "-2:-1").claim)[1] == 1


def test_a_cell_narrower_than_floats_is_not_mistaken_for_its_rounding():
    claim = measured(posed("sin(x - 1)"), "25e-19", "1:1.00000000000000001").claim
    lo, hi = ends(claim)
    assert lo <= 0.25 <= hi <= lo + Fraction("0.01")


@pytest.mark.parametrize(
    "h, box, order, true_share",
    [
        ("sin(x)", "-1:1", 1, math.asin),
        ("x^3", "-1:1", 3, lambda eps: eps ** (1 / 3)),
        ("x[0] * x[1]", "-1:1", 2, lambda eps: eps * (1 - math.log(eps))),
        ("x[0] + x[1]/1000", "-1:1,0:1e-3", 1, lambda eps: 0.99 * eps),
        ("5*tanh(x) - 4*tanh(2*x) + tanh(3*x)", "-0.05:0.05", 5, lambda eps: min(1, 20 * (eps / 16) ** 0.2)),
    ],
)
def test_the_rate_bounds_the_share_at_every_threshold(h, box, order, true_share):
    statement = claim_for(h, "0", None, box).statement
    assert statement["tends_to_zero"] is True
    assert statement["rate"]["order"] == order
    for eps in (1e-30, 1e-8, 1e-3, 0.5):
        assert true_share(eps) <= float(statement["rate"]["constant"]) * eps ** (1 / order)
    assert float(statement["rate"]["constant"]) * 1e-8 ** (1 / order) < max(10 * true_share(1e-8), 1e-3)


def test_the_rate_sharpens_a_tiny_share():
    lo, hi = ends(claim_for("x^3", "1e-30"))
    assert lo <= 1e-10 <= hi < 1e-9


@pytest.mark.parametrize("h, constraint", [(RAMP, None), ("sin(x)^2 + cos(x)^2 - 1", None), ("x^2", "y >= 0")])
def test_only_a_nonzero_analytic_equality_tends_to_zero(h, constraint):
    assert "tends_to_zero" not in claim_for(h, "0", constraint).statement


def test_too_many_regions_and_cells_leave_the_bounds_so_far(monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_REGIONS", 2)
    monkeypatch.setattr(limits, "VOLUME_CELLS", 2)
    answer = measured(posed("abs(x[0] - 0.1) + abs(x[1] - 0.2)", "y >= 1/2"), 0)
    lo, hi = ends(answer.claim)
    assert 0 < lo <= Fraction(7, 8) <= hi
    assert hi - lo > 0.01
    assert "too many regions" in answer.reason


def test_bound_reports_the_share_and_its_certificate_verifies():
    result = ac.bound(RAMP, box=(-1, 1), volume=0)
    assert result.volume.lo == result.volume.hi == Fraction(7, 8)
    assert ac.verify(result.certificate, arithmetic="mpmath").valid


def setting(*path_and_value):
    *path, key, value = path_and_value

    def change(claim):
        for step in path:
            claim = claim[step]
        claim[key] = value(claim[key]) if callable(value) else value

    return change


def relabelled(old, new):
    return setting("evidence", "regions", "steps", lambda steps: [[new] if s[0] == old else s for s in steps])


@pytest.mark.parametrize(
    "h, eps, change",
    [
        (RAMP, "0", setting("statement", "volume", {"lo": "0.875000000000000000001", "hi": "1"})),
        (RAMP, "0", setting("statement", "volume", {"lo": "0", "hi": "0.874999999999999999999"})),
        (RAMP, "0", setting("statement", "volume", "hi", "2")),
        (RAMP, "0", setting("statement", "eps", "1e-30")),
        (RAMP, "0", setting("statement", "eps", "-1")),
        (RAMP, "0", setting("statement", "box", 0, ["-1", "1.001"])),
        (RAMP, "0", setting("statement", "tends_to_zero", True)),
        (RAMP, "0", setting("evidence", "regions", "steps", lambda steps: steps[:-1])),
        (RAMP, "0", relabelled("bad", "good")),
        (RAMP, "0", relabelled("bad", "open")),
        (RAMP, "0", relabelled("good", "bad")),
        (RAMP, "0", lambda claim: claim["evidence"]["regions"].pop("defined")),
        (RAMP, "0", lambda claim: claim["evidence"].pop("regions")),
        (f"tanh({RAMP})", "0", setting("statement", "eps", "0.1")),
        (f"tanh({RAMP})", "0", relabelled("null", "bad")),
        ("x^2", "0.09", setting("statement", "volume", {"lo": "0.301", "hi": "0.31"})),
        ("x^2", "0.09", setting("statement", "volume", {"lo": "0.29", "hi": "0.299"})),
        ("x^2", "0.09", setting("statement", "eps", "0.1")),
        ("x^2", "0.09", setting("evidence", "cells", "cover", "tree", "eJzjYAAAABIACQ==")),
        ("x^2", "0.09", setting("statement", "tends_to_zero", False)),
        ("x^2", "0.09", setting("evidence", "null", "x", ["0"])),
        ("x^2", "0.09", setting("evidence", "null", "x", ["2"])),
        ("x^2", "0.09", setting("statement", "rate", "constant", "0.99")),
        ("x^2", "0.09", setting("statement", "rate", "constant", "-9")),
        ("x^2", "0.09", setting("statement", "rate", "order", 1)),
        ("x^2", "0.09", setting("evidence", "rate", "directions", [["0"]])),
        ("x[0] * x[1]", "0", setting("evidence", "rate", "directions", [["1", "0"], ["0", "1"]])),
        ("x^3", "1e-30", setting("statement", "volume", "hi", "9e-11")),
        ("sin(relu(x^2 - 0.5) - x^2 + 0.5)", "0", setting("evidence", "cells", "patterns", 0, "signs", "?")),
        ("sin(relu(x^2 - 0.5) - x^2 + 0.5)", "0", setting("evidence", "cells", "patterns", [])),
    ],
)
def test_forged_claims_are_refused(h, eps, change):
    claim = claim_for(h, eps)
    forged = copy.deepcopy({"statement": claim.statement, "evidence": claim.evidence})
    change(forged)
    with pytest.raises(NotProved):
        certify(claim.problem, "volume", forged["statement"], forged["evidence"])


@pytest.mark.parametrize("h, constraint", [("x^2", "y >= 0"), ("relu(x)", "y = 0")])
def test_a_null_set_needs_an_analytic_equality(h, constraint):
    statement = {"box": [["-1", "1"]], "eps": "0", "volume": {"lo": "0", "hi": "0"}, "tends_to_zero": True}
    null = {"element": 0, "analytic": {}, "x": ["0.5"], "bits": 64}
    certify(posed("x^2"), "volume", statement, {"null": null})
    with pytest.raises(NotProved):
        certify(posed(h, constraint), "volume", statement, {"null": null})


@pytest.mark.parametrize(
    "h, constraint, steps",
    [
        ("0 * log(x)", "y = 0", [["good"]]),
        (
            "relu(relu(x))",
            "diff(y, x) >= 0",
            [["split", 0], ["open"], ["settle", [0, "-", [[0, "1"]]]], ["good"]],
        ),
    ],
)
def test_a_region_where_h_is_undefined_is_not_good(h, constraint, steps):
    statement = {"box": [["-1", "1"]], "eps": "0", "volume": {"lo": "1", "hi": "1"}}
    with pytest.raises(NotProved, match="defined"):
        certify(posed(h, constraint), "volume", statement, {"regions": {"steps": steps, "defined": {}}})
