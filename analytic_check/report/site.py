"""A replayed proof as the files of a site."""

from collections import Counter
from collections.abc import Collection
from importlib import resources
from typing import Any

from markupsafe import Markup

from analytic_check import files
from analytic_check.errors import InputError
from analytic_check.export.coq.coverage import Coverage
from analytic_check.proof_graph.model import Chapter
from analytic_check.proof_graph.results import Check, Proof, StepResult
from analytic_check.proof_graph.story import story_of
from analytic_check.proof_graph.tables import inside
from analytic_check.report.exercises import read_exercises
from analytic_check.report.graph import graph_svg, main_steps
from analytic_check.report.markup import Typesetter
from analytic_check.report.pictures import read_pictures
from analytic_check.report.statuses import LOOKS
from analytic_check.report.templating import render

_SLIDE_LENGTH = 600  # characters


def site_files(proof: Proof) -> dict[str, bytes]:
    """Every file of the site, by its relative path."""
    folder, certificates = proof.folder, _certificates(proof)
    exercises, pictures = read_exercises(folder), read_pictures(proof)
    counts = Counter(result.status for result in proof.steps)
    story, coq = story_of(proof), Coverage(proof)
    shares = {result.id: coq.share(result) for result in proof.steps}
    shared = {
        "proof": proof,
        "folder": folder,
        "results": {result.id: result for result in proof.steps},
        "counts": {status: counts[status] for status in LOOKS if counts[status]},
        "story": story,
        "coq": coq,
        "pictures": pictures,
        "exercises": exercises,
    }
    pages = {}

    def add(path: str, template: str, **values: Any) -> None:
        root = "../" * path.count("/")
        pages[path] = render(template, **shared, **values, root=root, page=path, typeset=Typesetter(folder, root))

    for result in proof.steps:
        # The reader of step files admits only ids that are safe and distinct as file names.
        add(f"steps/{result.id}.html", "step.html", result=result, copied=certificates)

    def graph(shown: Collection[str] | None = None) -> Markup:
        return Markup(graph_svg(proof, shown, linked=True, exports=shares))

    main = main_steps(proof)
    add(
        "index.html", "index.html", graph=graph, main=main, chapters=[_with_repaired(proof, c) for c in folder.chapters]
    )
    add("lecture.html", "lecture.html", for_slide=_for_slide)
    add("reading.html", "reading.html")
    add("coq.html", "coq.html")
    if pictures:
        add("pictures.html", "pictures.html")
    if exercises:
        add("exercises.html", "exercises.html")
    if folder.notation.references:
        add("references.html", "references.html")
    static = resources.files("analytic_check.report") / "static"
    return {
        **{f"static/{file.name}": file.read_bytes() for file in static.iterdir()},
        "static/statuses.css": render("statuses.css").encode(),
        **certificates,
        **{f"coq/{name}": text.encode() if isinstance(text, str) else text for name, text in coq.made.files.items()},
        **{file: image for picture in pictures for file, image in picture.images.items()},
        **{path: page.encode() for path, page in pages.items()},
    }


def _for_slide(result: StepResult) -> list[Check]:
    """Its first counterexample or accepted claim, if a room can read that. A later one would lack its context."""
    accepted = [check for check in result.checks if check.certified]
    telling = [check for check in accepted if check.claim.refutes] or accepted
    return [check for check in telling[:1] if sum(map(len, check.established)) <= _SLIDE_LENGTH]


def _with_repaired(proof: Proof, chapter: Chapter) -> set[str]:
    return {name for step in chapter.steps for name in (step, *proof.folder.steps[step].replaces)}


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
