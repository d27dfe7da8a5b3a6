"""Each lemma must refuse a true proof that is moved to a false claim, and a proof with one part changed."""

from functools import cache

import pytest
from forging import assert_rejected, edited
from inequality_proofs import replay

import analytic_check as ac
from analytic_check.elaborate import audit
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import without_values
from analytic_check.readers.values import read_box
from analytic_check.search.audit.holds import find_holds
from analytic_check.search.inequalities import touching
from analytic_check.search.inequalities.inequality import Search
from analytic_check.theories.violation import Holds, slacks

RANGES = {"by": "ranges", "facts": [], "cases": []}
ZERO = {"by": "identity", "identity": {"cuts": []}}


def goal(formula, box):
    problem = ac.Network.from_expressions(formula).problem("y >= 0")
    return slacks(problem.h, problem.relations), read_box(box, problem.inputs)


def check(formula, box, proof):
    replay(*goal(formula, box), proof)


@cache
def proof_of(formula, box):
    return Search().prove(*goal(formula, box))


@pytest.mark.parametrize(
    ("lemma", "true", "box", "false", "other_box"),
    [
        ("ranges", "1 - tanh(x)^2", "-99:99", "0.999 - tanh(x)^2", None),
        ("ranges", "x * tanh(x)", "-1:2", "x * cos(x)", None),
        ("algebra", "x^2 - 2*x + 1", "-3:3", "x^2 - 2*x + 0.999999", None),
        ("algebra", "x - x^2", "0:1", None, "0:1.0001"),
        ("cover", "sin(3*x) + cos(3*x) + 1.5", "0:2", "sin(3*x) + cos(3*x) + 1.4", None),
        ("identity", "sin(x)^2 + cos(x)^2 - 1", "0:1", "sin(x)^2 + cos(x)^2 - 1 - 1e-50", None),
        ("monotonicity", "x - tanh(x)", "0:2", None, "-1e-9:2"),
        ("convexity", "exp(x) - 1 - x", "-1:2", "exp(x) - 1 - 1.000001*x", None),
        ("convexity", "exp(x) - 1 - x", "-1:2", "exp(x) - 1.000001 - x", None),
        ("convexity", "exp(x) - 1 - x", "-1:2", "1 + x - exp(x)", None),
        ("split", "cos(x) - 1 + x^2/2", "-3:2", "cos(x) - 1 + 0.499*x^2", None),
        ("elements", ("x * tanh(x)", "x - tanh(x)"), "0:2", ("x * tanh(x)", "tanh(x) - x"), None),
    ],
)
def test_a_proof_does_not_carry_over_to_a_false_claim(lemma, true, box, false, other_box):
    proof = proof_of(true, box)
    assert proof["by"] == lemma
    check(true, box, proof)
    with pytest.raises(NotProved):
        check(false or true, other_box or box, proof)


def test_convexity_needs_the_whole_hessian():
    proof = {"by": "convexity", "at": ["0", "0"], "analytic": {}, "pivots": RANGES, "value": RANGES}
    proof["flat"] = ZERO["identity"]
    check("x[0]^2 + x[1]^2 + 2*x[0]*x[1]", "-1:1", proof)
    with pytest.raises(NotProved, match="ranges do not give"):
        check("x[0]^2 + x[1]^2 + 2.001*x[0]*x[1]", "-1:1", proof)
    with pytest.raises(NotProved, match="outside"):
        check("x[0]^2 + x[1]^2 + 2*x[0]*x[1]", "1:2", proof)


def test_monotonicity_does_not_cross_a_pole_or_start_from_the_wrong_face():
    proof = {"by": "monotonicity", "axis": 0, "rising": True, "defined": {}, "slope": RANGES, "face": RANGES}
    check("-1/x", "-2:-1", proof)
    with pytest.raises(NotProved, match="defined"):
        check("-1/x", "-1:1", proof)
    with pytest.raises(NotProved, match="ranges do not give"):
        check("x", "-1:1", {**proof, "rising": False})


def test_a_branch_is_narrowed_only_by_its_own_threshold():
    x, box = build.inputs(1), read_box("-9:9", 1)
    replay(build.where(build.sub(x, 2), x, 1), box, RANGES)
    for false in (build.where(build.add(x, 2), x, 1), build.where(build.sub(x, 2), 1, x)):
        with pytest.raises(NotProved):
            replay(false, box, RANGES)


def test_a_fact_needs_its_own_proof():
    fact = {"node": 0, "element": 0, "bound": "0", "lower": True, "proof": RANGES}
    check("tanh(x)", "0:1", {**RANGES, "facts": [fact]})
    with pytest.raises(NotProved, match="ranges do not give"):
        check("tanh(x)", "-1:1", {**RANGES, "facts": [fact]})


def test_a_split_stays_inside_the_box():
    with pytest.raises(NotProved, match="outside"):
        check("x", "0:1", {"by": "split", "axis": 0, "at": "2", "proofs": [RANGES, RANGES]})


def test_another_form_must_be_equal_and_defined():
    def form(formula):
        written = ac.audit(formula, "y = y", box="1:2").certificate["subject"]["network"]
        return {"by": "form", "form": written, "defined": {}, "identity": ZERO["identity"], "proof": RANGES}

    check("x^2 - 2*x + 1", "-2:2", form("(x - 1)^2"))
    with pytest.raises(NotProved, match="algebra does not give zero"):
        check("x^2 - 2*x + 0.99", "-2:2", form("(x - 1)^2"))
    with pytest.raises(NotProved, match="defined"):
        check("x", "-2:2", form("sqrt(x)^2"))


@pytest.mark.parametrize(("formula", "reason"), [("(x - 1/3)^3 + 0*x", "changes sign"), ("-(x^2 - 2)^2", "that sign")])
def test_counted_zeros_must_be_even_and_the_sign_positive(formula, reason):
    assert touching.by_zeros(*goal("(x^2 - 2)^2", "0:2"), [])["by"] == "zeros"
    with pytest.raises(NotProved, match=reason):
        touching.by_zeros(*goal(formula, "0:2"), [])


def holds(problem, free, evidence):
    goal = Holds(without_values(problem.h, free), Domain(read_box("-1:1", 1)), problem.relations)
    assert not audit.holds(goal, Field(evidence, "holds"), Context()).premises


def test_a_shift_must_be_the_true_step_and_the_function_must_rise():
    net = ac.Network.from_expressions("relu(w^2 * x)", parameters=["w"])
    problem = net.problem("f(x + 1) >= y")
    evidence = find_holds(problem, read_box("-1:1", 1), [problem.weights["w"]])
    step = int(evidence["inequalities"]["shift"][0])
    holds(problem, ["w"], evidence)
    with pytest.raises(NotProved, match="algebra does not give zero"):
        holds(problem, ["w"], edited(evidence, "inequalities.shift", [str(2 * step)]))
    proof = evidence["inequalities"]
    backwards = {**proof, "start": proof["end"], "end": proof["start"], "shift": [str(-step)]}
    with pytest.raises(NotProved):
        holds(problem, ["w"], {"inequalities": backwards})
    with pytest.raises(NotProved):
        holds(net.problem("f(x - 1) >= y"), ["w"], evidence)


@pytest.mark.parametrize("formula", ["w * (x^2 - x + 1/2)", "w * (abs(x) + abs(x - 1/2) - 1/2)"])
def test_a_proof_for_the_stored_weights_is_none_for_all_weights(formula):
    problem = ac.Network.from_expressions(formula, parameters=["w"]).with_weights({"w": 1}).problem("y >= 0")
    evidence = find_holds(problem, read_box("-1:1", 1))
    holds(problem, [], evidence)
    with pytest.raises(NotProved, match="other weights"):
        holds(problem, ["w"], evidence)


@cache
def strict():
    net = ac.Network.from_expressions(["w * cos(x)", "x"], parameters=["w"]).with_weights({"w": 1})
    return ac.audit(net, ["y[0] >= 1/2", "y[1] = x"], box="-1:1").certificate


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("statement.margin", "0.041", "not shown"),
        ("statement.margin", "-1", "negative"),
        ("statement.weight_radius", "0.1", "not shown"),
        ("statement.weight_radius", "-1", "negative"),
        ("statement.weight_radius", ..., "not part of the format"),
        ("statement.learned", ["v"], "cannot be"),
        ("statement.margin", ..., "not part of the format"),
        ("evidence.holds", None, "nothing shows"),
    ],
)
def test_a_margin_cannot_be_overstated(path, value, reason):
    assert ac.verify(strict()).valid
    assert_rejected(edited(strict(), f"claims.-1.{path}", value), reason)
