"""Time and memory for an exact interpolant, and its proof against a loop over python-flint's scalars."""

import multiprocessing
import resource
from fractions import Fraction

import harness
import numpy as np
from flint import arb, ctx

import analytic_check as ac
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate.claims import certify
from analytic_check.readers.data import read_data
from analytic_check.search.fitting.interpolant import InterpolantSearch
from analytic_check.search.plain import sample
from analytic_check.theories.fitting import Fit, interpolant_of

MODELS = harness.DATA / "models/benchmarks"


def find_interpolant(fit):
    return InterpolantSearch(fit, (), range(1, len(fit.rows) + 1)).answer()


def trained_fit(rows):
    net, data = ac.load(MODELS / "fit_8_32_256_3.onnx"), read_data(MODELS / "simplex200.csv", 8, 3)
    table = tuple(x + y for x, y in zip(data.x, data.y, strict=True))
    return Fit(net.problem("sum(y) = 1"), tuple(net.model.learned), table[:rows])


def random_fit(rows):
    """A random network, with its own outputs rounded to three places as the labels."""
    random, sizes = np.random.default_rng(0), [8, 64, 256, 3]
    layers = [
        (random.normal(size=(b, a)) * 2 / a**0.5, random.normal(size=b)) for a, b in zip(sizes, sizes[1:], strict=False)
    ]
    net, x = ac.mlp(sizes, "tanh", weights=layers), random.uniform(-1, 1, (rows, 8)).round(3)
    table = np.hstack([x, sample(net.model.output, x)])
    exact = tuple(tuple(Fraction(round(1000 * value), 1000) for value in row) for row in table.tolist())
    return Fit(net.problem("sum(y) = 1"), tuple(net.model.learned), exact)


def check(claim, arithmetic=AUTO):
    return certify(claim.problem, claim.kind, claim.statement, claim.evidence, (), arithmetic)


def growth(make, rows):
    fit = make(rows)
    answer, total = harness.timed(find_interpolant, fit)
    if not answer.claim:
        return f"{fit.equations:,} | {fit.size:,} | {total:.1f} s | undecided: {answer.reason} | |"
    proof, memory = harness.timed(check, answer.claim)[1], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    distance = answer.claim.statement["distance"]
    return f"{fit.equations:,} | {fit.size:,} | {total:.1f} s | {proof:.2f} s | {memory:,.0f} MB | {distance}"


def scalar_proof(point):
    """The same Krawczyk test on the same box, for a tanh network, with one arb for each number."""
    fit, weights, radius = point.fit, point.weights, point.weights.radii.max()
    widths = [fit.problem.inputs, *(tensor.size for tensor in fit.tensors if len(tensor.attr[1]) == 1)]
    places = {tensor: values[0] for tensor, values in fit.split(np.arange(fit.size)[None]).items()}
    matrices = [places[t].reshape(t.attr[1]).tolist() for t in fit.tensors if len(t.attr[1]) == 2]
    biases = [places[t].tolist() for t in fit.tensors if len(t.attr[1]) == 1]
    # For each weight: its layer, its unit, and the input that it multiplies. A bias multiplies a last input of 1.
    layout = [[[*row, b] for row, b in zip(m, bias, strict=True)] for m, bias in zip(matrices, biases, strict=True)]
    roles = {p: (k, i, j) for k, layer in enumerate(layout) for i, row in enumerate(layer) for j, p in enumerate(row)}
    middle = [arb(a) + arb(b) for a, b in zip(weights.centre.tolist(), weights.correction.tolist(), strict=True)]
    box = [value + arb(0, r) for value, r in zip(middle, weights.radii.tolist(), strict=True)]

    def forward(values, x):
        levels = [[*x, 1]]
        for layer in layout:
            sums = [sum(values[p] * a for p, a in zip(row, levels[-1], strict=True)) for row in layer]
            levels.append(sums if layer is layout[-1] else [*(s.tanh() for s in sums), 1])
        return levels

    residuals, jacobian, chosen = [], [], [roles[column] for column in point.columns.tolist()]
    for row in fit.rows:
        row = [arb(value.numerator) / value.denominator for value in row]
        x, labels = row[: widths[0]], row[widths[0] :]
        residuals += [y - label for y, label in zip(forward(middle, x)[-1], labels, strict=True)]
        levels = forward(box, x)
        for output in range(widths[-1]):
            pulls = [[arb(i == output) for i in range(widths[-1])]]
            for k in range(len(layout) - 1, 0, -1):
                pairs = list(zip(pulls[0], layout[k], strict=True))
                pulls.insert(
                    0, [sum(d * box[unit[j]] for d, unit in pairs) * (1 - a * a) for j, a in enumerate(levels[k][:-1])]
                )
            jacobian.append([pulls[k][i] * levels[k][j] for k, i, j in chosen])
    inverse = np.linalg.inv(np.array([[float(entry.mid()) for entry in row] for row in jacobian]).T).T
    columns = list(zip(*jacobian, strict=True))
    for i, row in enumerate(inverse.tolist()):
        row = list(map(arb, row))
        defect = sum(abs((i == j) - sum(map(arb.__mul__, row, column))) for j, column in enumerate(columns))
        assert abs(sum(map(arb.__mul__, row, residuals))) + defect * radius < radius


def against_scalars():
    claim = find_interpolant(trained_fit(50)).claim
    ours = min(harness.timed(check, claim)[1] for _ in range(3))
    with ctx.workprec(max(64, claim.evidence["residual_bits"])):
        peer = harness.timed(scalar_proof, interpolant_of(claim))[1]
    print("| proof of 150 equations | time | relative |\n|---|---|---|")
    rows = [("the kernel", ours), ("the kernel, `--arithmetic arb`", harness.timed(check, claim, Arithmetic("arb"))[1])]
    for name, seconds in [*rows, ("a loop over python-flint scalars", peer)]:
        print(f"| {name} | {seconds:.2f} s | {seconds / ours:.0f}x |")


def main():
    against_scalars()
    print("\n| network | equations | weights | search and proof | proof | peak memory | distance |")
    print("|---" * 7 + "|")
    cases = [("fit_8_32_256_3", trained_fit, rows) for rows in (50, 100, 200)]
    cases += [("random 8-64-256-3", random_fit, rows) for rows in (200, 400, 1000)]
    for name, make, rows in cases:
        # A fresh process for each, so that the peak memory is its own.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"| {name} | {pool.apply(growth, (make, rows))} |", flush=True)


if __name__ == "__main__":
    main()
