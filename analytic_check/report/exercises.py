"""A proof folder's exercises, from exercises.toml. The site shows their code and never runs it."""

from dataclasses import dataclass

from analytic_check.proof_graph.model import ProofFolder
from analytic_check.report.extras import entries, step_of

EXERCISES = "exercises.toml"


@dataclass(frozen=True)
class Exercise:
    source: str  # its place in the file, for messages
    title: str
    step: str
    task: str
    solution: str
    language: str  # of `code`: shell or python
    code: str  # with which a student checks the answer
    prints: tuple[str, ...]  # pieces of that code's output


def read_exercises(folder: ProofFolder) -> list[Exercise]:
    exercises = []
    for table in entries(folder, EXERCISES, "exercise"):
        if ("shell" in table) == ("python" in table):
            raise table.error("", "an exercise has exactly one of the keys shell and python")
        language, step = "shell" if "shell" in table else "python", step_of(table, folder)
        exercises.append(
            Exercise(
                source=f"{table.file}: {table.path}, for step {step}",
                title=table.markup("title"),
                step=step,
                task=table.markup("task"),
                solution=table.markup("solution"),
                language=language,
                code=table.text(language),
                prints=table.texts("prints", ()),
            )
        )
        table.require_all_known()
    return exercises
