"""What the two optional files of a proof folder share: pictures.toml and exercises.toml."""

import os

from analytic_check.proof_graph.model import ProofFolder
from analytic_check.proof_graph.tables import Table, as_text, inside


def entries(folder: ProofFolder, file: str, key: str) -> list[Table]:
    """The tables [[key]] of the file, and none if the folder has no such file."""
    if not os.path.lexists(folder.path / file):
        return []
    top = Table.load(inside(folder.path, file), folder.notation.read)
    tables = top.tables(key)
    top.require_all_known()
    return tables


def step_of(table: Table, folder: ProofFolder) -> str:
    return table.read("step", lambda name: folder.step(as_text(name)).id)
