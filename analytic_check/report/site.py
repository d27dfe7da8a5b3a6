"""A replayed proof as the files of a site."""

from collections import Counter
from importlib import resources
from typing import Any

from markupsafe import Markup

from analytic_check import files
from analytic_check.errors import InputError
from analytic_check.proof_graph.results import Check, Proof
from analytic_check.proof_graph.tables import inside
from analytic_check.readers.rendering import constraint_text, expression_text
from analytic_check.report.exercises import read_exercises
from analytic_check.report.graph import graph_svg
from analytic_check.report.markup import Typesetter
from analytic_check.report.pictures import read_pictures
from analytic_check.report.statuses import LOOKS
from analytic_check.report.templating import render

_SHOWN_ROWS = 6


def site_files(proof: Proof) -> dict[str, bytes]:
    """Every file of the site, by its relative path."""
    folder, certificates = proof.folder, _certificates(proof)
    exercises, pictures = read_exercises(folder), read_pictures(proof)
    counts = Counter(result.status for result in proof.steps)
    shared = {
        "proof": proof,
        "folder": folder,
        "results": {result.id: result for result in proof.steps},
        "counts": {status: counts[status] for status in LOOKS if counts[status]},
        "pictures": pictures,
        "exercises": exercises,
    }
    pages = {}

    def add(path: str, template: str, **values: Any) -> None:
        root = "../" * path.count("/")
        pages[path] = render(template, **shared, **values, root=root, page=path, typeset=Typesetter(folder.steps, root))

    for result in proof.steps:
        # The reader of step files admits only ids that are safe and distinct as file names.
        add(f"steps/{result.id}.html", "step.html", result=result, copied=certificates, subject_of=_subject)
    add("index.html", "index.html", graph=Markup(graph_svg(proof, linked=True)))
    add("reading.html", "reading.html")
    if pictures:
        add("pictures.html", "pictures.html")
    if exercises:
        add("exercises.html", "exercises.html")
    static = resources.files("analytic_check.report") / "static"
    return {
        **{f"static/{file.name}": file.read_bytes() for file in static.iterdir()},
        "static/statuses.css": render("statuses.css").encode(),
        **certificates,
        **{file: image for picture in pictures for file, image in picture.images.items()},
        **{path: page.encode() for path, page in pages.items()},
    }


def _certificates(proof: Proof) -> dict[str, bytes]:
    """Faulty ones too, so that a reader can see the fault."""
    found = {}
    for claim in (claim for result in proof.steps for claim in result.step.claims):
        try:
            if (path := inside(proof.folder.path, claim.certificate)).is_file():
                found[claim.certificate] = files.read_bytes(path)
        except InputError:
            continue  # the replay has failed its step, and says why
    return found


def _subject(check: Check) -> dict[str, str]:
    """What a certified check is about, from the certificate itself."""
    problem = check.certified[0].problem
    formula = expression_text(problem.network, 300)
    weights = sum(tensor.size for tensor in problem.weights.values())
    words = f"{problem.inputs:,} in, {problem.network.size:,} out, {weights:,} weights; too long to write out here"
    if "constraint" not in check.claim.written:
        subject = {"function": f"h = {formula}" if formula else words}
    else:
        constraints = "; ".join(constraint_text(constraint, problem.inputs) for constraint in problem.constraints)
        subject = {"network": f"y = {formula}" if formula else words, "constraint": constraints}
    if data := next((claim.statement["data"] for claim in check.certified if "data" in claim.statement), None):
        rows = [f"{_point(row[: problem.inputs])} ↦ {_point(row[problem.inputs :])}" for row in data[:_SHOWN_ROWS]]
        subject["data"] = "; ".join(rows) + f"; and {len(data) - len(rows):,} more rows" * (len(data) > len(rows))
    return subject


def _point(numbers: list[str]) -> str:
    return numbers[0] if len(numbers) == 1 else f"({', '.join(numbers)})"
