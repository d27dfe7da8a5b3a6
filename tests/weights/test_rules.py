"""Each hypothesis of these rules is needed."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

import analytic_check as ac
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate.certificate import replay
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Defined, Domain, Zero
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import weights_of, without_values
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_formula
from analytic_check.search.weights import formulas
from analytic_check.search.weights.rank import prove_rank
from analytic_check.theories.fitting import Fit
from analytic_check.theories.weights import formulas as in_weights
from analytic_check.theories.weights import identities, rank
from analytic_check.theories.weights.formulas import STEP_SIZE

X = build.inputs(1)
ZERO = Fraction(0)
ONE = Fraction(1)


W = build.weight("w", (), build.const(1))


BOX = (Interval(-ONE, ONE),)


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


LINE = Problem.of_function(build.mul(W, X), 1)


FIT = Fit(LINE, ("w",), ((ONE, ONE),))
DATA = {"learned": ["w"], "data": [["1", "1"]]}


def field(value):
    return Field(value, "evidence")


ZERO_FORMULA = [{"op": "const", "values": ["0"]}]


def certificate(name):
    return json.loads((Path(__file__).parents[1] / "format_1/unlearnability/certificates" / f"{name}.json").read_text())


def stating(**changes):
    return lambda claims: claims[-1]["statement"].update(changes)


def showing(**changes):
    return lambda claims: claims[-1]["evidence"].update(changes)


def overstated_rank(claims):
    statement, pivots = claims[-1]["statement"], claims[-1]["evidence"]["pivots"]
    statement.update(rank=2, verdict="full")
    pivots.append([1 - pivots[0][0], 0])
    del claims[-1]["evidence"]["rest"]


def understated_rank(claims):
    claims[-1]["statement"].update(rank=3, verdict="deficient")
    claims[-1]["evidence"]["pivots"].pop()
    claims[-1]["evidence"]["rest"] = {"cuts": []}


def repeated_pivot(claims):
    pivots = claims[-1]["evidence"]["pivots"]
    pivots[-1] = pivots[0]


def learned_without_its_claim(claims):
    claims[-1]["statement"]["verdict"] = "learned"
    del claims[-1]["evidence"]["witness"]


def violated_though_learned(claims):
    claims[-1]["statement"]["verdict"] = "violated"
    claims[-1]["evidence"]["witness"] = ["2"]


LIES = [
    ("theorem-1.relu-positive", stating(verdict="negative"), "not shown"),
    ("theorem-1.relu-positive", stating(box=[["0", "1"]]), "not shown"),
    ("sublevel-volume.fifth-derivative", stating(box=[["-0.1", "0.1"]]), "not shown"),
    ("linear-form.substitution", stating(formula=ZERO_FORMULA), "exact algebra"),
    ("linear-form.substitution", stating(learned=["W1", "W1"]), "twice"),
    ("linear-form.substitution", stating(verdict="no"), "verdict"),
    ("activation-identities.derivatives", stating(formula=ZERO_FORMULA), "as many elements"),
    ("theorem-3.neuron-all-good", stating(data=[["1", "0.5"]]), "exact algebra"),
    ("theorem-3.neuron-all-good", stating(data=[["2", "0"]]), "exact algebra"),
    ("theorem-3.neuron-all-good", showing(multipliers=ZERO_FORMULA), "exact algebra"),
    ("theorem-3.quadratic-all-good", lambda claims: claims[0]["statement"]["data"].pop(), "multipliers are needed"),
    ("corollary-1.neuron-step", stating(data=[["1", "1"]]), "exact algebra"),
    ("corollary-1.neuron-step", stating(learned=["a", "w"]), "exact algebra"),
    ("corollary-1.neuron-step", stating(after=ZERO_FORMULA), "one value"),
    ("weight-decay.one-step", stating(decay={}), "exact algebra"),
    ("weight-decay.one-step", stating(decay={"W2": "0.02", "b2": "0.02"}), "exact algebra"),
    ("weight-decay.one-step", stating(decay={"W9": "1"}), "learned tensor"),
    ("theorem-2.exact-point", stating(data=[["0", "1", "0"], ["1", "1e-60", "1"]]), "exact algebra"),
    ("theorem-2.exact-point", stating(columns=7), "columns"),
    ("theorem-2.exact-point", stating(verdict="deficient"), "verdict"),
    ("theorem-2.exact-point", understated_rank, "exact algebra"),
    ("theorem-2.exact-point", repeated_pivot, "pivot may be zero"),
    ("regular-labels.singular-point", overstated_rank, "pivot may be zero"),
    ("wide-networks.one-more-point", stating(inputs=[["-1"], ["0"], ["1"], ["1"]]), "pivot may be zero"),
    ("limit-step.line-nonsingular", stating(step="1"), "pivot may be zero"),
    ("stable-limits.narrow-basin", stating(step="0.5"), "within the radius"),
    ("stable-limits.narrow-basin", stating(step="0.5", start="1e-30"), "shrink"),
    ("stable-limits.narrow-basin", stating(step="-0.125"), "positive"),
    ("stable-limits.narrow-basin", stating(start="0.001"), "within the radius"),
    ("stable-limits.narrow-basin", stating(radius="0.5"), "norm|shrink"),
    ("stable-limits.narrow-basin", stating(box=[["-3", "3"]]), "no earlier claim"),
    ("stable-limits.narrow-basin", showing(contraction="1.5"), "q < 1"),
    ("stable-limits.narrow-basin", showing(contraction="0.9"), "shrink"),
    ("stable-limits.narrow-basin", showing(jacobian_norm="2"), "norm may be larger"),
    ("stable-limits.narrow-basin", lambda claims: claims[1]["statement"].update(radius="1e-9"), "no earlier claim"),
    ("stable-limits.narrow-basin", violated_though_learned, "may hold at the witness"),
    ("stable-limits.wide-basin", learned_without_its_claim, "no earlier claim"),
    ("stable-limits.wide-basin", showing(witness=["1"]), "may hold at the witness"),
    ("stable-limits.wide-basin", showing(witness=["3"]), "outside the box"),
    ("stable-limits.wide-basin", lambda claims: claims.pop(0), "earlier claim must certify"),
]


def setup(formula, parameters, rows, weights=None):
    net = ac.Network.from_expressions(formula, parameters=parameters)
    problem = (net.with_weights(weights) if weights else net).problem("y = 0")
    names = {"x": problem.x, "eta": STEP_SIZE, **problem.weights}
    fit = Fit(problem, tuple(parameters), tuple(tuple(map(Fraction, row)) for row in rows))
    return fit, lambda text: read_formula(text, names)


def test_one_element_with_a_pole_is_enough():
    problem = function(W, build.div(W, X))
    with refused("undefined"):
        formulas.prove_identity(problem, (Interval(ONE, ONE),), ["w"], problem.h)


def test_an_identity_means_symbols_for_exactly_the_learned_tensors():
    v = build.weight("v", (), build.const(2))
    problem = function(build.mul(v, W))
    statement = {"verdict": "yes", "box": [["-1", "1"]], "learned": ["w"], "formula": ZERO_FORMULA}
    defined, zero = identities.identity(problem, statement).premises
    assert (type(defined), type(zero), defined.f, zero.domain) == (Defined, Zero, zero.f, Domain(BOX))
    assert weights_of(zero.f) == {"v": v, "w": build.weight("w", ())}


def test_multipliers_leave_an_identity_that_is_defined():
    goal = identities.ForcedByData(FIT, BOX)
    rest = without_values(identities.remainder(FIT, X), ["w"])
    assert identities.by_multipliers(goal, X).premises == (Defined(rest, Domain(BOX)), Zero(rest, Domain(BOX)))
    with pytest.raises(InputError, match="two different tensors"):
        identities.by_multipliers(goal, build.weight("w", (), build.const(2)))


def test_a_rank_is_the_number_of_pivots():
    function = rank.read_map(LINE, field({**DATA, "of": "fit"}))
    with refused("one pivot"):
        rank.by_elimination(rank.HasRank(function, BOX, 1), [], 64, AUTO)
    step = rank.by_elimination(rank.HasRank(function, BOX, 0), [], 64, AUTO)
    assert step.premises == (Zero(function.jacobian, Domain(BOX)),)


def test_a_rank_needs_every_output_and_its_jacobian_defined():
    statement = {"of": "outputs", "inputs": [["1"], ["0"]], "learned": ["w"], "rows": 2, "columns": 1, "rank": 1}
    with refused("kink or a pole"):
        problem = function(build.add(W, build.apply("log", build.apply("sin", X))))
        certify(problem, "rank", {**statement, "verdict": "deficient"}, {"pivots": [[0, 0]], "bits": 64})


def test_a_jacobian_needs_weights_and_inputs():
    with refused("no tensor is learned"):
        in_weights.slopes(W, [])
    with refused("no tensor is learned"):
        rank.read_map(LINE, field({**DATA, "of": "fit", "learned": []}))
    with refused("no inputs"):
        rank.read_map(LINE, field({"of": "outputs", "inputs": [], "learned": ["w"]}))


def test_a_quantity_after_a_step_is_defined_for_all_weights():
    with refused("may be undefined"):
        formulas.prove_descent(FIT, {}, *[build.add(1, build.mul(0, build.power(W, -1)))] * 2)


@pytest.mark.parametrize("arithmetic", ["auto", "mpmath"])
@pytest.mark.parametrize(("name", "lie", "reason"), LIES)
def test_a_lie_is_rejected(name, lie, reason, arithmetic):

    forged = certificate(name)
    lie(forged["claims"])
    with pytest.raises(NotProved, match=reason):
        replay(forged, Arithmetic(arithmetic))


def test_a_multiplier_with_a_pole_forces_nothing():
    # At w = 0 the datum is fitted by any a, and the network is a x.
    fit, read = setup("a*(w + x)", ["a", "w"], [[0, 0]])
    with pytest.raises(NotProved, match="undefined"):
        formulas.prove_forced(fit, BOX, read("(w + x)/w"))


def test_a_formula_that_is_nowhere_defined_equals_nothing():
    fit, read = setup("a*x", ["a"], [[0, 0]])
    with pytest.raises(NotProved, match="undefined"):
        formulas.prove_identity(fit.problem, BOX, ["a"], read("a*x + 0*log(-1 - a^2)"))


def test_an_identity_must_hold_beyond_the_stored_weights():
    fit, read = setup("a*x", ["a"], [[0, 0]], {"a": 1})
    fixed = formulas.prove_identity(fit.problem, BOX, [], read("x"))
    with pytest.raises(NotProved, match="exact algebra"):
        certify(fit.problem, "identity", {**fixed.statement, "learned": ["a"]}, fixed.evidence)


@pytest.mark.parametrize(
    ("formula", "name", "after", "reason"),
    [("relu(a*x)", "a", "a", "kink"), ("eta*x", "eta", "eta", "step size"), ("a*x", "a", "a*(1 - eta) + x", "input")],
)
def test_descent_refuses_what_its_lemma_does_not_cover(formula, name, after, reason):
    fit, read = setup(formula, [name], [[1, 0]])
    with pytest.raises(NotProved, match=reason):
        graphs = {"quantities": read(name), "after": read(after)}
        statement = {key: in_weights.formula_json(fit.problem, graph) for key, graph in graphs.items()}
        certify(fit.problem, "descent", {**fit.to_json(), **statement, "decay": {}, "verdict": "yes"}, {"cuts": []})


def test_there_is_no_jacobian_at_a_kink():
    fit, _ = setup("relu(a*x) + b", ["a", "b"], [[1, 0]], {"a": 0, "b": 0})
    statement = {"of": "fit", **fit.to_json(), "rows": 1, "columns": 2, "rank": 1, "verdict": "full"}
    with pytest.raises(NotProved, match="kink"):
        certify(fit.problem, "rank", statement, {"bits": 128, "pivots": [[0, 1]], "fit": {"cuts": []}})


def test_a_tiny_pivot_counts():
    fit, _ = setup("a + b*(1 + 1e-100*x)", ["a", "b"], [[0, 0], [1, 0]], {"a": 0, "b": 0})
    assert prove_rank(fit.problem, {"of": "fit", **fit.to_json()}).statement["rank"] == 2


@pytest.mark.parametrize("seed", range(8))
def test_ranks_agree_with_sympy(seed):
    random = np.random.default_rng(seed)
    net = ac.mlp([1, 2, 2], "t^2")
    values, points = random.integers(-1, 2, len(net.parameters)).tolist(), random.integers(-2, 3, 4).tolist()
    outputs = sp.Matrix([y.subs(net.inputs[0], x) for x in points for y in net.outputs])
    jacobian = outputs.jacobian(net.parameters).subs(dict(zip(net.parameters, values, strict=True)))
    question = {"of": "outputs", "inputs": [[str(x)] for x in points], "learned": list(net.shapes)}
    assert prove_rank(net.with_weights(values).problem("y = 0"), question).statement["rank"] == jacobian.rank()
