"""How the time to audit div(y) = 0, and to replay the certificate, grows with the width of a tanh network."""

import sys
import tempfile
from pathlib import Path

from harness import DATA, table, timed

import analytic_check as ac

sys.path.insert(0, str(DATA.parent))
from audit.networks import Graph, orthogonal_neurons, stream_function  # noqa: E402

KINDS = {
    "plain, 2-w-w-2": lambda g, w: g.mlp([2, w, w, 2])("x"),
    "stream function, 2-w-1": lambda g, w: stream_function(g, [w]),
    "stream function, 2-w-w-1": lambda g, w: stream_function(g, [w, w]),
    "stream function, 2-w-w-w-w-1": lambda g, w: stream_function(g, [w] * 4),
    "by stored weights, 2-w-2": lambda g, w: orthogonal_neurons(g, w, "Tanh"),
    "one weight off by 2^-45": lambda g, w: orthogonal_neurons(g, w, "Tanh", 2**-45),
}
WIDTHS = (8, 16, 32, 64, 128)


def measured(build, width):
    g = Graph(width)
    with tempfile.TemporaryDirectory() as folder:
        net = g.network(build(g, width), Path(folder))
    result, audit_time = timed(ac.audit, net, "div(y) = 0", box="-1:1", timeout=None)
    replay, replay_time = timed(ac.verify, result.certificate)
    assert replay.valid
    return f"{result.inductive_bias.verdict}, {result.satisfied.verdict}", f"{audit_time:.2f} / {replay_time:.2f}"


rows = []
for name, build in KINDS.items():
    verdicts, times = zip(*(measured(build, width) for width in WIDTHS), strict=True)
    rows.append([name, "; ".join(dict.fromkeys(verdicts)), *times])
print("CPU seconds to audit / to replay\n")
table(["network", "inductive bias, satisfied", *(f"w = {width}" for width in WIDTHS)], rows)
