"""A proof's graph as a TikZ picture, laid out as on the site."""

from collections.abc import Collection

from analytic_check.export.latex.text import plain
from analytic_check.proof_graph.results import Proof
from analytic_check.report.graph import arranged
from analytic_check.report.graph_layout import Place
from analytic_check.report.statuses import ARROWS

_PAGE = 470, 600  # in points; a picture is at most this large, and is then fitted to the line
_LARGEST = 0.6  # points for a unit of the layout


def graph_tikz(proof: Proof, shown: Collection[str] | None = None) -> str:
    layout, boxes, arrows = arranged(proof, shown)
    scale = min(_LARGEST, _PAGE[0] / layout.width, _PAGE[1] / layout.height)

    def at(place: Place) -> str:
        return f"({place[0] * scale:.2f},{-place[1] * scale:.2f})"

    def label(corner: Place, down: float, size: float, width: float, colour: str, text: str) -> str:
        start = at((corner[0] + 9, corner[1] + down))
        return rf"\AClabel{{{start}}}{{{colour}}}{{{size * scale / 10:.3f}}}{{{(width - 18) * scale:.2f}pt}}{{{text}}}"

    lines = []
    for arrow in arrows:
        look, ends = ARROWS[arrow["kind"]], (arrow["tail"], arrow["head"])
        start, *rest = map(at, layout.curves[ends])
        curve = "".join(" .. controls {} and {} .. {}".format(*rest[i : i + 3]) for i in range(0, len(rest), 3))
        style = f"AC{arrow['kind']}, line width={look.width * scale:.2f}pt"
        head = [tuple(map(float, point.split(","))) for point in arrow["point"].split()]
        lines.append(rf"\draw[{style}] {start}{curve};")
        lines.append(rf"\fill[AC{arrow['kind']}] {' -- '.join(at((x, y)) for x, y in head)} -- cycle;")
    for name, box in boxes.items():
        corner, status, is_fault = layout.corners[name], box.result.status, box.tag == "root fault"
        ink = f"AC{status}ink"
        border = "ACrepairink" if box.tag == "repair" else ink
        width = (4 if box.tag else 2 if box.main else 0.7) * scale
        style = f"draw={border}, fill={ink if is_fault else f'AC{status}paper'}, line width={width:.2f}pt"
        far = at((corner[0] + box.width, corner[1] + box.height))
        lines.append(rf"\path[{style}, rounded corners={6 * scale:.2f}pt] {at(corner)} rectangle {far};")
        black, ink = ("white", "white") if is_fault else ("black", ink)
        tag = rf"\textbf{{{box.tag}}}"
        if box.title:
            rows = [(16, ink, tag)] * bool(box.tag) + [(19, black, rf"\textbf{{{plain(t)}}}") for t in box.title]
            lines += [
                label(corner, 21 * i, size, box.width, colour, text) for i, (size, colour, text) in enumerate(rows, 1)
            ]
            lines.append(label(corner, box.height - 8, 15, box.width, ink, f"{plain(name)}: {status}"))
        else:
            lines.append(label(corner, 18, 17, box.width, black, r"\bfseries " * box.main + plain(name)))
            lines.append(label(corner, 35, 14, box.width, ink, f"{tag}, " * bool(box.tag) + status))
    return "\n".join([r"\ACfit{\linewidth}{\begin{tikzpicture}[x=1pt, y=1pt]", *lines, r"\end{tikzpicture}}"])
