"""The one way in for a fact that another process made. Only `jobs` and `scheduler` lead here, and no certificate does.

The sender is trusted to run this same kernel. Its messages are pickles, so it could do anything to us anyway.
"""

import hashlib
import io
import pickle
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from analytic_check.errors import require
from analytic_check.kernel.facts import Fact, Proposition, Step, _fact
from analytic_check.network.graph import Node


def sent(value: object) -> tuple[bytes, set[Node]]:
    """The value, with a digest in place of each graph; and those graphs, of which the receiver may hold some."""
    content, graphs = io.BytesIO(), set[Node]()

    class Sender(pickle.Pickler):
        def persistent_id(self, part: object) -> bytes | None:
            if not isinstance(part, Node):
                return None
            graphs.add(part)
            return part.digest

        def reducer_override(self, part: object) -> Any:
            if type(part) is not Fact:
                return NotImplemented
            return _from_worker, (part.conclusion, part.premises, sorted({step.rule for step in part.steps()}))

    Sender(content).dump(value)
    return _release() + content.getvalue(), graphs


def received(content: bytes, graphs: Iterable[Node]) -> Any:
    require(content.startswith(_release()), "the other process runs another version of analytic-check")
    by_digest = {graph.digest: graph for graph in graphs}

    class Receiver(pickle.Unpickler):
        def persistent_load(self, digest: bytes) -> Node:
            return by_digest[digest]

    return Receiver(io.BytesIO(content.removeprefix(_release()))).load()


def _from_worker(conclusion: Proposition, premises: tuple[Proposition, ...], rules: list[str]) -> Fact:
    """Of the sender's steps, only the names of the rules are kept."""
    step = Step("kernel.transfer.from_worker", conclusion, premises)
    return _fact(conclusion, premises, (step, *(Step(name, None, ()) for name in rules)))


@cache
def _release() -> bytes:
    """A digest of the core, with the modules beneath it, and the theories."""
    root, layers = Path(__file__).parents[1], ("network", "backends", "kernel", "theories")
    files = [*root.glob("*.py"), *(path for layer in layers for path in (root / layer).rglob("*.py"))]
    paths = sorted(path.as_posix() for path in files)
    return hashlib.sha256("".join(Path(path).read_text("utf-8") for path in paths).encode()).digest()
