"""Time against the number of activation regions: the exact share of the box on which a random ReLU network is >= 0."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json  # noqa: E402
import time  # noqa: E402
from fractions import Fraction  # noqa: E402

import numpy as np  # noqa: E402

import analytic_check as ac  # noqa: E402
from analytic_check.kernel.claims import Context  # noqa: E402
from analytic_check.kernel.fields import Field  # noqa: E402
from analytic_check.kernel.region_volume import share_by_regions  # noqa: E402
from analytic_check.network.problem import Problem  # noqa: E402
from analytic_check.provers.plain import sample  # noqa: E402
from analytic_check.provers.region_volume import RegionSurvey  # noqa: E402
from analytic_check.readers.values import read_box  # noqa: E402

SHAPES = (
    [2, 8, 8, 1],
    [2, 16, 16, 1],
    [2, 32, 32, 1],
    [2, 64, 64, 1],
    [3, 16, 16, 1],
    [4, 8, 8, 1],
    [6, 6, 1],
    [8, 4, 1],
)


def random_problem(widths: list[int]) -> Problem:
    """With float32 weights, and a bound at about the median of the output."""
    random, net = np.random.default_rng(0), ac.mlp(widths, "relu")
    weights = {
        name: random.normal(0, shape[-1] ** -0.5, shape).astype(np.float32) for name, shape in net.shapes.items()
    }
    net = net.with_weights(weights)
    median = np.median(sample(net.problem("y[0] >= 0").h, random.uniform(-1, 1, (999, widths[0]))))
    return net.problem(f"y[0] >= {median:.3f}")


def main() -> None:
    print("| network | regions | search | check, with the volumes | for each region | evidence | share |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for widths in SHAPES:
        problem, start = random_problem(widths), time.process_time()
        survey = RegionSurvey(problem, read_box("-1:1", widths[0]), Fraction(0))
        evidence, found = survey.run(), time.process_time()
        share, checked = share_by_regions(survey.judge, Field(evidence, "regions"), Context()), time.process_time()
        regions, size = survey.search.regions, len(json.dumps(evidence)) / 1000
        ends = f"{float(share.lo):.6f}" + f" to {float(share.hi):.6f}" * (share.width > 1e-20)
        times = f"{found - start:.2f} s | {checked - found:.2f} s | {(checked - start) / regions * 1000:.1f} ms"
        print(f"| {'-'.join(map(str, widths))} | {regions:,} | {times} | {size:,.0f} kB | {ends} |", flush=True)


if __name__ == "__main__":
    main()
