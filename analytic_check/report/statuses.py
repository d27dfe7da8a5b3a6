"""How each status and each kind of arrow looks. A mark and a word go with every colour."""

from typing import NamedTuple


class Look(NamedTuple):
    mark: str
    ink: str
    paper: str
    meaning: str
    remains: str = "The statement is not established by this replay."  # for a reader to judge


LOOKS = {
    "proved": Look(
        "✓",
        "#166534",
        "#dff3e4",
        "its certificates cover the statement as written",
        "The step leaves no hypothesis to prose. The reader must judge whether its claims say what it states.",
    ),
    "instance": Look(
        "◐",
        "#0c5a8a",
        "#e3f0f9",
        "certified for the cases named, and not in general",
        "The general statement has no certificate. The certificates cover only the cases below.",
    ),
    "cited": Look(
        "§", "#5b4a8a", "#efecf8", "taken from the literature", "The statement itself is taken from the literature."
    ),
    "assumed": Look("?", "#7a5a00", "#fbf3d5", "a hypothesis", "The statement itself is a hypothesis."),
    "defined": Look(
        "≡",
        "#46505c",
        "#eef0f2",
        "a definition",
        "A definition needs no proof. That it is the intended one is for the reader to judge.",
    ),
    "refuted": Look(
        "✗",
        "#b42318",
        "#fde8e5",
        "a counterexample is certified",
        "That the certified facts below contradict the statement is for the reader to judge.",
    ),
    "unsupported": Look("⊘", "#9a4a08", "#fff1e0", "it rests on a refuted or failed step"),
    "follows": Look(
        "⇒",
        "#0f6b63",
        "#dcf2ef",
        "derived by the kernel from lemmas of which some are not proved",
        "The lemmas that it uses are taken as given.",
    ),
    "argued": Look(
        "¶",
        "#6b4a2b",
        "#f5ede4",
        "it has an argument in prose, and no certificate",
        "All of it: nothing checks its argument.",
    ),
    "failed": Look("!", "#86198f", "#fae3fb", "a certificate is missing, invalid, or about something else"),
    "undecided": Look("…", "#46505c", "#ffffff", "the replay was stopped before this was checked"),
}


class Arrow(NamedTuple):
    ink: str
    width: float
    dashes: str
    weight: int  # heavier arrows are laid out shorter
    meaning: str


ARROWS = {
    "rests": Arrow("#77828f", 1.4, "none", 1, "supports"),
    "broken": Arrow(LOOKS["refuted"].ink, 2.4, "7 4", 8, "is broken, and was to support"),
    "repair": Arrow(LOOKS["proved"].ink, 3, "2 3", 1, "is repaired by"),
}
