"""Time against the number of activation regions: the exact share of the box on which a random ReLU network is >= 0."""

import json

import harness
import numpy as np

import analytic_check as ac
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.volume import by_regions
from analytic_check.kernel import Domain
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.readers.values import read_box
from analytic_check.search.plain import sample
from analytic_check.search.volume.region_volume import RegionSearch
from analytic_check.theories.violation import Holds

SHAPES = (
    [2, 8, 8, 1],
    [2, 16, 16, 1],
    [2, 32, 32, 1],
    [2, 64, 64, 1],
    [3, 16, 16, 1],
    [4, 8, 8, 1],
    [6, 6, 1],
    [8, 3, 1],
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


def row(widths: list[int]) -> list[str]:
    problem = random_problem(widths)
    holds = Holds(problem.h, Domain(read_box("-1:1", widths[0])), tuple(problem.relations))
    survey = RegionSearch(holds)
    evidence, search = harness.timed(survey.run)
    fact, check = harness.timed(by_regions, holds, Field(evidence, "regions"), Context())
    share, regions, size = fact.conclusion.range, survey.search.regions, len(json.dumps(evidence)) / 1000
    ends = f"{float(share.lo):.6f}" + f" to {float(share.hi):.6f}" * (share.width > 1e-20)
    times = [f"{search:.2f} s", f"{check:.2f} s", f"{(search + check) / regions * 1000:.1f} ms"]
    return ["-".join(map(str, widths)), f"{regions:,}", *times, f"{size:,.0f} kB", ends]


if __name__ == "__main__":
    header = ["network", "regions", "search", "check, with volumes", "for each region", "evidence", "share"]
    harness.table(header, map(row, SHAPES))
