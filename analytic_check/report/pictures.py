"""A proof folder's pictures, from pictures.toml. Each panel is drawn from one certificate that the replay accepted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analytic_check.errors import InputError
from analytic_check.kernel import Claim, Json
from analytic_check.proof_graph.results import Check, Proof
from analytic_check.proof_graph.tables import Table, as_text
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import read_number, read_point, read_range
from analytic_check.report import draw_branches, draw_formulas, draw_functions, draw_weights
from analytic_check.report.canvas import Drawing, house_style, svg_of
from analytic_check.report.extras import entries, step_of
from analytic_check.report.slider import slider_frames

PICTURES = "pictures.toml"


@dataclass(frozen=True)
class _Kind:
    claim: str | None  # the kind of claim that it shows; None if it needs only the network
    draw: Callable[
        ..., Iterator[Any]
    ]  # from the claims and the settings, a figure, Drawing or slider's frames for each
    settings: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    optional: dict[str, Callable[[Any], Any]] = field(default_factory=dict)  # settings that may be None
    is_symbolic: bool = False  # for `zeros`, whether the claim is about symbolic weights


KINDS = {
    "coefficients": _Kind("taylor", draw_functions.coefficients),
    "equations": _Kind("taylor", draw_formulas.equations, optional={"on": read_range}),
    "weights": _Kind("zeros", draw_branches.branches, optional={"on": read_range}, is_symbolic=True),
    "lemma": _Kind("lemma", draw_formulas.lemma, {"on": read_range}, {"tail": read_range}),
    "poles": _Kind("taylor", draw_functions.poles),
    "zeros": _Kind("zeros", draw_functions.zeros),
    "manifold": _Kind("interpolant", draw_weights.manifold),
    "interpolants": _Kind("interpolant", draw_weights.interpolants, {"on": read_range}),
    "descent": _Kind(None, draw_weights.descent, {"rate": read_number, "limit": read_point}),
    "slider": _Kind("zeros", slider_frames, {"weight": as_text, "by": read_number}),
}


@dataclass(frozen=True)
class Panel:
    step: str
    check: Check
    label: str
    file: str  # in the site


@dataclass(frozen=True)
class Picture:
    source: str  # its place in the file, for messages
    number: int
    title: str
    step: str
    caption: str
    panels: list[Panel]
    images: dict[str, bytes]  # by their files
    texts: dict[str, str]  # by the same names
    sliders: list[Json]

    @property
    def is_drawn(self) -> bool:
        return bool(self.images or self.texts or self.sliders)


def read_pictures(proof: Proof) -> list[Picture]:
    tables = entries(proof.folder, PICTURES, "picture")
    return [_picture(table, number, proof) for number, table in enumerate(tables, 1)]


def _picture(table: Table, number: int, proof: Proof) -> Picture:
    name, step = table.choice("kind", KINDS), step_of(table, proof.folder)
    kind, title, caption = KINDS[name], table.markup("title"), table.markup("caption", "")
    settings = {key: table.read(key, reader) for key, reader in kind.settings.items()}
    settings |= {key: table.read(key, reader, None) for key, reader in kind.optional.items()}
    panels = [_panel(entry, f"pictures/{number}-{i}.svg", proof) for i, entry in enumerate(table.tables("panel"), 1)]
    if not panels:
        raise table.error("", "a picture needs at least one [[picture.panel]]")
    table.require_all_known()
    images: dict[str, bytes] = {}
    texts, sliders = {}, []
    # The caption speaks of all panels, so one faulty certificate withholds the whole picture.
    if all(panel.check.certified for panel in panels):
        with table.blaming(), house_style(), np.errstate(all="ignore"):
            drawn = kind.draw([_claim(panel.check.certified, kind) for panel in panels], **settings)
            try:
                if name == "slider":
                    sliders = list(drawn)
                else:
                    for panel, made in zip(panels, drawn, strict=True):
                        figure, texts[panel.file] = made if isinstance(made, Drawing) else Drawing(made)
                        images |= {panel.file: svg_of(figure)} if figure else {}
            except (ArithmeticError, ValueError) as error:
                raise InputError(f"it cannot be drawn: {error}") from None
    return Picture(
        f"{table.file}: {table.path}, for step {step}", number, title, step, caption, panels, images, texts, sliders
    )


def _panel(table: Table, file: str, proof: Proof) -> Panel:
    def find(reference: Any) -> tuple[str, Check]:
        step, _, name = as_text(reference).partition(".")
        checks = {check.claim.name: check for check in proof[proof.folder.step(step).id].checks}
        if name not in checks:
            raise InputError(
                f"write STEP.CLAIM; {step} has no claim {quoted(name)}, only {', '.join(checks) or 'none'}"
            )
        return step, checks[name]

    panel = Panel(*table.read("claim", find), table.markup("label"), file)
    table.require_all_known()
    return panel


def _claim(certified: Sequence[Claim], kind: _Kind) -> Claim:
    for claim in certified:
        if kind.claim == claim.kind == "zeros":
            if ("zero_when" in claim.statement) != kind.is_symbolic:
                wanted, found = ("symbolic", "stored") if kind.is_symbolic else ("stored", "symbolic")
                raise InputError(f"this picture is for {wanted} weights, and a panel's claim is about {found} ones")
            if "box" in claim.statement:
                raise InputError("this picture draws h along a line, and a panel's claim is about a box")
        if kind.claim in (None, claim.kind):
            return claim
    raise InputError(f"this picture shows claims of the kind {kind.claim}, and a panel's is {certified[0].kind}")
