"""Reading a proof folder: steps/*.toml, and perhaps proof.toml."""

import difflib
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import networkx as nx

from analytic_check.errors import InputError
from analytic_check.proof_graph.lemmas import with_lemma_claims
from analytic_check.proof_graph.model import Chapter, ProofFolder, Step, graph_of
from analytic_check.proof_graph.notation import read_notation
from analytic_check.proof_graph.step_file import read_step
from analytic_check.proof_graph.subjects import read_networks
from analytic_check.proof_graph.tables import Table, inside
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import described

FOLDER_FILE = "proof.toml"
STEPS = "steps"


def shipped_folders() -> dict[str, Path]:
    """By name. They are inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    proofs = package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"
    return {file.parent.name: file.parent for file in sorted(proofs.glob(f"*/{FOLDER_FILE}"))}


def paper_folder() -> Path:
    return shipped_folders()["unlearnability"]


def step_files(folder: str | os.PathLike[str]) -> list[Path]:
    # Editors and archivers leave hidden copies behind.
    return sorted(path for path in Path(folder, STEPS).glob("*.toml") if not path.name.startswith("."))


def is_proof_folder(path: str | os.PathLike[str]) -> bool:
    return os.path.isdir(Path(path, STEPS)) and bool(step_files(path))


def find_folder(path: str | os.PathLike[str] | None) -> Path:
    """By default the paper's. The name of a shipped proof stands for it, unless something has that path."""
    if not isinstance(path, str | os.PathLike | None):
        raise InputError(f"a proof is the path of a folder, not {described(path)}")
    root = paper_folder() if path is None else Path(path)
    if not os.path.lexists(root):
        root = shipped_folders().get(os.fspath(path or ""), root)
    if not os.path.isdir(root):
        raise InputError(f"{root} is not a folder, nor one of the shipped proofs: {', '.join(shipped_folders())}")
    if not is_proof_folder(root):
        raise InputError(f"{root} is not a proof folder: it has no step file {STEPS}/NAME.toml")
    return root


def load_folder(path: str | os.PathLike[str] | None = None) -> ProofFolder:
    """A folder's steps. Certificates are not opened."""
    root = find_folder(path)
    cover = Table({}, root / FOLDER_FILE)
    if os.path.lexists(cover.file):
        cover = Table.load(inside(root, FOLDER_FILE))
    notation = read_notation(cover, root)
    cover.notation, networks = notation.read, read_networks(cover, root)
    tables = (Table.load(inside(root, f"{STEPS}/{file.name}"), notation.read) for file in step_files(root))
    steps = {table.file.stem: read_step(table, root, networks, notation) for table in tables}
    chapters = _chapters(cover, _dependency_order(steps))
    title, finding = cover.markup("title", root.resolve().name), cover.markup("finding", "")
    main = cover.texts("main", ())
    _require_steps(main, steps, f"{cover.file}: main")
    story = _story(cover.table("story"), steps)
    cover.require_all_known()
    ordered = {name: with_lemma_claims(steps[name], steps) for chapter in chapters for name in chapter.steps}
    return ProofFolder(root, title, finding, main, chapters, ordered, story, notation)


def _story(table: Table, steps: Mapping[str, Step]) -> dict[str, tuple[str, str]]:
    story = {}
    for role in (role for role in ("claim", "fault", "counterexample", "repair") if role in table):
        part = table.table(role)
        name, _ = story[role] = part.text("step"), part.markup("says", "")
        part.require_all_known()
        _require_steps([name], steps, f"{table.file}: {part.path}.step")
        # A wrong status beside a counterexample is for the replay to report.
        is_refuted = steps[name].expected == "refuted" or any(claim.refutes for claim in steps[name].claims)
        if role in ("fault", "counterexample") and not is_refuted:
            raise part.error("step", f"{name} is not a refuted step")
        if role == "repair" and not steps[name].replaces:
            raise part.error("step", f"{name} replaces no step")
    table.require_all_known()
    return story


def _require_steps(names: Sequence[str], known: Collection[str], place: str) -> None:
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name[:80], known, 1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise InputError(f"{place}: there is no step named {quoted(name)}{hint}")
        if names.count(name) > 1:
            raise InputError(f"{place}: the step {name!r} is listed twice")


def _dependency_order(steps: Mapping[str, Step]) -> list[str]:
    for step in steps.values():
        _require_steps(step.depends_on, steps, f"{step.path}: depends_on")
        _require_steps(step.replaces, steps, f"{step.path}: replaces")
        if step.id in step.replaces:
            raise InputError(f"{step.path}: replaces: the step {step.id!r} cannot replace itself")
    graph = graph_of(steps)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [name for name, _ in nx.find_cycle(graph.reverse())]
        chain = " -> ".join([*cycle, cycle[0]])
        raise InputError(f"{steps[cycle[0]].path}: depends_on: the steps form a cycle: {chain}")
    return list(nx.lexicographical_topological_sort(graph))


def _chapters(cover: Table, order: list[str]) -> tuple[Chapter, ...]:
    chapters: list[Chapter] = []
    listed: list[str] = []
    for table in cover.tables("chapter"):
        chapters.append(Chapter(table.markup("title"), table.texts("steps")))
        table.require_all_known()
        listed += chapters[-1].steps
        _require_steps(listed, order, f"{cover.file}: {table.path}.steps")
    rest = tuple(name for name in order if name not in listed)
    return (*chapters, Chapter("Further steps" if chapters else "Steps", rest)) if rest else tuple(chapters)
