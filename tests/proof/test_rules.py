"""The kinds of claim that proof folders add. Each lie is one edit from a valid certificate."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import analytic_check as ac
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.certificate import replay
from analytic_check.errors import NotProved
from analytic_check.kernel.claims import certify
from analytic_check.numbers import Interval
from analytic_check.proof_graph.folder import paper_folder
from analytic_check.readers.expressions import read_formula
from analytic_check.search.fitting.basin import prove_basin
from analytic_check.search.inequalities.sign import prove_sign
from analytic_check.search.weights import formulas as in_weights
from analytic_check.search.weights.rank import prove_rank
from analytic_check.theories.fitting.fit import Fit, interpolant_of
from analytic_check.theories.weights.formulas import STEP_SIZE

UNIT = (Interval(Fraction(-1), Fraction(1)),)
ZERO = [{"op": "const", "values": ["0"]}]


def certificate(name):
    return json.loads((paper_folder() / "certificates" / f"{name}.json").read_text())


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
    ("linear-form.substitution", stating(formula=ZERO), "exact algebra"),
    ("linear-form.substitution", stating(learned=["W1", "W1"]), "twice"),
    ("linear-form.substitution", stating(verdict="no"), "verdict"),
    ("activation-identities.derivatives", stating(formula=ZERO), "as many elements"),
    ("theorem-3.neuron-all-good", stating(data=[["1", "0.5"]]), "exact algebra"),
    ("theorem-3.neuron-all-good", stating(data=[["2", "0"]]), "exact algebra"),
    ("theorem-3.neuron-all-good", showing(multipliers=ZERO), "exact algebra"),
    ("theorem-3.quadratic-all-good", lambda claims: claims[0]["statement"]["data"].pop(), "multipliers are needed"),
    ("corollary-1.neuron-step", stating(data=[["1", "1"]]), "exact algebra"),
    ("corollary-1.neuron-step", stating(learned=["a", "w"]), "exact algebra"),
    ("corollary-1.neuron-step", stating(after=ZERO), "one value"),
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


@pytest.mark.parametrize("arithmetic", ["auto", "mpmath"])
@pytest.mark.parametrize(("name", "lie", "reason"), LIES)
def test_a_lie_is_rejected(name, lie, reason, arithmetic):

    forged = certificate(name)
    lie(forged["claims"])
    with pytest.raises(NotProved, match=reason):
        replay(forged, Arithmetic(arithmetic))


def setup(formula, parameters, rows, weights=None):
    net = ac.Network.from_expressions(formula, parameters=parameters)
    problem = (net.with_weights(weights) if weights else net).problem("y = 0")
    names = {"x": problem.x, "eta": STEP_SIZE, **problem.weights}
    fit = Fit(problem, tuple(parameters), tuple(tuple(map(Fraction, row)) for row in rows))
    return fit, lambda text: read_formula(text, names)


def test_a_multiplier_with_a_pole_forces_nothing():
    # At w = 0 the datum is fitted by any a, and the network is a x.
    fit, read = setup("a*(w + x)", ["a", "w"], [[0, 0]])
    with pytest.raises(NotProved, match="undefined"):
        in_weights.prove_forced(fit, UNIT, read("(w + x)/w"))


def test_a_formula_that_is_nowhere_defined_equals_nothing():
    fit, read = setup("a*x", ["a"], [[0, 0]])
    with pytest.raises(NotProved, match="undefined"):
        in_weights.prove_identity(fit.problem, UNIT, ["a"], read("a*x + 0*log(-1 - a^2)"))


def test_an_identity_must_hold_beyond_the_stored_weights():
    fit, read = setup("a*x", ["a"], [[0, 0]], {"a": 1})
    fixed = in_weights.prove_identity(fit.problem, UNIT, [], read("x"))
    with pytest.raises(NotProved, match="exact algebra"):
        certify(fit.problem, "identity", {**fixed.statement, "learned": ["a"]}, fixed.evidence)


@pytest.mark.parametrize(
    ("formula", "name", "after", "reason"),
    [("relu(a*x)", "a", "a", "kink"), ("eta*x", "eta", "eta", "step size"), ("a*x", "a", "a*(1 - eta) + x", "input")],
)
def test_descent_refuses_what_its_lemma_does_not_cover(formula, name, after, reason):
    fit, read = setup(formula, [name], [[1, 0]])
    with pytest.raises(NotProved, match=reason):
        in_weights.prove_descent(fit, {}, read(name), read(after))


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


@pytest.mark.parametrize("formula", ["x^2", "x", "1/x^2", "2 + 0*log(x)"])
def test_a_zero_or_a_gap_leaves_no_strict_sign(formula):
    with pytest.raises(NotProved):
        prove_sign(ac.Network.from_expressions(formula).problem("y = 0"), UNIT)


def narrow_basin():

    return replay(certificate("stable-limits.narrow-basin"))


def test_runs_from_the_edge_of_a_basin_do_what_it_says():
    interpolant, _, basin = narrow_basin()
    point = interpolant_of(interpolant.problem, interpolant.statement, interpolant.evidence)
    stored = {tensor.attr[0]: part[0] for tensor, part in point.fit.split(point.weights.centre[None]).items()}
    centre = np.concatenate([stored[name] for name in ("W1", "b1", "W2", "b2")])
    step, start, radius = (float(basin.statement[key]) for key in ("step", "start", "radius"))
    x, labels = np.array([0.0, 1.0]), np.eye(2)
    for direction in np.random.default_rng(0).normal(size=(5, 6)):
        theta = centre + start * direction / np.linalg.norm(direction)
        for _ in range(1000):
            hidden = np.tanh(theta[0] * x + theta[1])
            errors = np.outer(hidden, theta[2:4]) + theta[4:] - labels
            back = errors @ theta[2:4] * (1 - hidden**2)
            theta = theta - step * np.array([back @ x, back.sum(), *(hidden @ errors), *errors.sum(axis=0)])
            assert np.linalg.norm(theta - centre) <= radius
        assert abs(errors).max() < 1e-13 and abs(theta[2:4].sum()) < 1e-12


def test_an_unstable_step_has_no_basin():
    with pytest.raises(NotProved, match="too long"):
        prove_basin(*narrow_basin()[:2], Fraction(1))
