"""Multiplying out from the output down gives the same polynomials, whichever nodes it is asked to take."""

import random
from fractions import Fraction

import pytest
from algebra.polynomial import exact, is_zero
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.backends import reals
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.kernel.algebra import backwards
from analytic_check.kernel.algebra.exact import row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.interpreter import run

ARB, X = reals.arb_reals(), build.inputs(3)


def random_graph(generator, size, depth):
    def part(size):
        return random_graph(generator, size, depth - 1)

    kind = generator.choice(["add", "mul", "matmul", "matmul", "gather", "shared", "exp"]) if depth else None
    if kind in ("add", "mul"):
        return getattr(build, kind)(*generator.sample([part(size), part(generator.choice([1, size]))], 2))
    if kind == "matmul":
        p, q = generator.choice([p for p in range(1, size + 1) if size % p == 0]), generator.randint(1, 3)
        return build.matmul(part(p * q), part(q * size // p), (p, q, size // p))
    if kind == "gather":
        return build.gather([part(2), part(3), part(1)], generator.choices(range(6), k=size))
    if kind == "shared":
        return build.add(shared := part(size), build.mul(shared, part(size)))
    if kind == "exp":
        return build.apply("exp", random_graph(generator, size, 0))
    numbers = build.const([Fraction(generator.randint(-9, 9), 2) for _ in range(size)])
    return generator.choice([numbers, build.gather([X], generator.choices(range(3), k=size))])


@pytest.mark.parametrize("seed", range(60))
def test_any_choice_of_nodes_gives_the_same_polynomials(seed):
    generator = random.Random(seed)
    root = random_graph(generator, generator.choice([1, 2, 4, 6]), 3)
    share = generator.choice([0.6, 0.9, 1])
    top = {node for node in walk(root) if generator.random() < share}
    with ARB.precision(128):
        algebra = Algebra(ARB)
        given = {X: row([algebra.symbol() for _ in range(3)])}
        if seed % 3 == 0:
            cut = generator.choice(walk(root))
            given[cut] = row([algebra.symbol() for _ in range(cut.size)])
        pairs = zip(
            run(root, exact(algebra), given)[0],
            backwards.elements(root, top, backwards.Naming(algebra, Simplifier()), given),
            strict=True,
        )
        assert all(is_zero(forwards - back) for forwards, back in pairs)


def test_an_element_that_is_dropped_leaves_no_trace():
    root = build.element(build.mul(build.apply("log", X), X), 1)
    with ARB.precision(128):
        algebra = Algebra(ARB)
        x = [algebra.symbol() for _ in range(3)]
        (found,) = backwards.elements(root, set(walk(root)), backwards.Naming(algebra, Simplifier()), {X: row(x)})
        assert found.terms == (x[1] * algebra.log(x[1])).terms


@pytest.mark.parametrize("places", [[], [0], "all"])
def test_regrouping_proves_an_identity_and_no_near_identity(places):
    def regrouped(constant):
        result = ac.audit(ac.Network.from_expressions(["x*(x + 1)", "x^2 + x"]), "y[0] = y[1]", box="-1:1")
        other = ac.audit(ac.Network.from_expressions(["x*(x + 1)", f"x^2 + {constant}*x"]), "y[0] = y[1]", box="-1:1")
        claim = next(claim for claim in result.certificate["claims"] if "identity" in claim["evidence"])
        certificate = {**other.certificate, "claims": [claim]}
        listed = list(range(8)) if places == "all" else places
        return edited(certificate, "claims.0.evidence.identity", {"cuts": [], "backwards": listed})

    assert ac.verify(regrouped("1")).valid
    assert_rejected(regrouped("(1 + 1e-60)"), "does not give zero")
