"""How each status looks. A mark and a word go with every colour."""

from typing import NamedTuple


class Look(NamedTuple):
    mark: str
    ink: str
    paper: str
    meaning: str


LOOKS = {
    "proved": Look("✓", "#166534", "#dff3e4", "its certificates cover the statement as written"),
    "instance": Look("◐", "#0c5a8a", "#e3f0f9", "argued in prose, and certified for the networks named"),
    "cited": Look("§", "#5b4a8a", "#efecf8", "taken from the literature"),
    "assumed": Look("?", "#7a5a00", "#fbf3d5", "a hypothesis"),
    "defined": Look("≡", "#46505c", "#eef0f2", "a definition"),
    "refuted": Look("✗", "#b42318", "#fde8e5", "a counterexample is certified"),
    "unsupported": Look("⊘", "#9a4a08", "#fff1e0", "it rests on a refuted or failed step"),
    "follows": Look("⇒", "#0f6b63", "#dcf2ef", "derived by the kernel from lemmas of which some are not proved"),
    "argued": Look("¶", "#6b4a2b", "#f5ede4", "argued in prose, with no certificate"),
    "failed": Look("!", "#86198f", "#fae3fb", "a certificate is missing, invalid, or about something else"),
    "undecided": Look("…", "#46505c", "#ffffff", "the replay was stopped before this was checked"),
}
