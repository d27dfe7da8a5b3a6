"""All zeros of an analytic function that is not identically zero, as evidence for `HasZeros`."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from analytic_check import budget
from analytic_check.elaborate.known_signs import KnownSigns, WithSigns
from analytic_check.errors import Disturbed, OutOfTime
from analytic_check.kernel import Json, graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Interval, to_text
from analytic_check.search.algebra.factoring import algebraic_factors, written_factors
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.zeros import roots as rooting
from analytic_check.search.zeros.probe import Probe
from analytic_check.search.zeros.roots import RECOGNITION_BITS, Root
from analytic_check.search.zeros.subdivision import Cell, Subdivision
from analytic_check.theories.zeros import Factors, product_of

Unresolved = tuple[Interval, int | None]

_PATIENCE = 700  # cells to try before exact algebra is asked for a better form
_MOST_CELLS = 10_000_000
_SEPARATION_DIGITS = 300


@dataclass
class Isolation:
    zeros: list[tuple[Interval, int]]
    unresolved: list[Unresolved]
    evidence: Json  # all but the witness
    reason: str
    was_stopped: bool = False


class Isolator:
    """`analytic` is the evidence that h is analytic on the range."""

    def __init__(self, h: Node, on: Interval, digits: int, analytic: Json, known: KnownSigns) -> None:
        self.h, self.on, self.digits, self.known = h, on, digits, known
        self._searches = [_Search(on, digits, [(h, 1)], {"analytic": analytic}, known)]
        self._factorings = 0  # how many have been tried

    def resume(self) -> Isolation:
        """Search on for a share of the time. What that does not reach is left unresolved."""
        try:
            with budget.searching(0.6):
                self._run()
        except Disturbed:
            raise
        except OutOfTime as why:
            return replace(min(self._searches, key=_Search.doubts).result(str(why)), was_stopped=True)
        return min(self._searches, key=_Search.doubts).result("the search reached its limit of cells")

    def _run(self) -> None:
        h, on, digits, searches = self.h, self.on, self.digits, self._searches
        if self._factorings == 0:
            searches[0] = _factored(h, on, digits, written_factors(h), self.known) or searches[0]
            self._factorings = 1
        if self._factorings == 1:
            searches[0].run(_PATIENCE)
            if searches[0].doubts() and (other := _factored(h, on, digits, algebraic_factors(h, on), self.known)):
                searches.insert(0, other)
            self._factorings = 2
        else:
            for search in searches:
                search.run(0)
        _race(searches)


def isolate(h: Node, on: Interval, digits: int, analytic: Json) -> Isolation:
    return Isolator(h, on, digits, analytic, KnownSigns()).resume()


def _race(searches: list["_Search"]) -> None:
    """The normal form may cancel less than h as it is written, or more. So they take turns."""
    effort = _PATIENCE
    while all(search.doubts() for search in searches) and any(s.doubts()[0] for s in searches) and effort < _MOST_CELLS:
        for search in searches:
            search.run(effort)
            if not search.doubts():
                return
        effort *= 2


def _factored(h: Node, on: Interval, digits: int, factors: Factors | None, known: KnownSigns) -> "_Search | None":
    if not factors or factors == [(h, 1)]:
        return None
    difference, shared = build.sub(h, product_of(factors)), walk(h)
    analytic = find_regular(difference, (on,), True)
    if analytic is None:
        return None
    # Where h is written as this product, the algebra need not look inside the factors.
    identity = find_identity(difference, (on,), analytic=True, first_cuts={f for f, _ in factors if f.op != "const"})
    written = [{"function": graph_json(f, shared), "power": n} for f, n in factors]
    evidence = {"factors": written, "analytic": analytic, "identity": identity}
    return _Search(on, digits, factors, evidence, known) if identity else None


class _Search:
    def __init__(self, on: Interval, digits: int, factors: Factors, evidence: Json, known: KnownSigns) -> None:
        self.factors, self.digits, self.evidence = [(f, n) for f, n in factors if n > 0], digits, evidence
        self.known, self.probes = known, {f: Probe(f, known) for f, _ in self.factors}
        self.parts = {f: Subdivision(probe, on, digits) for f, probe in self.probes.items()}
        self.roots: list[Root] = []
        self._fresh: list[Root] = []  # found, and perhaps not yet enclosed

    def _enclose_fresh(self) -> None:
        if waiting := [root for root in self._fresh if not root.enclosure]:
            rooting.enclose(waiting, self.digits, self.probes)
        self._fresh = []

    def run(self, cells: int) -> None:
        self._enclose_fresh()
        for part in self.parts.values():
            while part.pending and part.effort < cells:
                budget.progress(f"{len(self.roots)} zeros so far, {len(part.pending)} cells to go")
                part.advance()
                self._fresh, part.roots = part.roots, []
                self.roots += self._fresh
                self._enclose_fresh()
        self._separate()

    def doubts(self) -> tuple[Fraction | int, ...]:
        """Empty once every zero is known, and otherwise smaller for a search that has come further."""
        parts = self.parts.values()
        unexplored = sum(cell.range.width for part in parts for cell in part.pending)
        counts = unexplored, sum(bool(cell.doubt) for part in parts for cell in part.settled)
        lost = len(self.roots) - len(self._sound_roots())
        return (*counts, lost) if any(counts) or lost else ()

    def _clashes(self) -> list[tuple[Root, Root]]:
        placed = sorted((root for root in self.roots if root.enclosure), key=lambda root: root.enclosure or ())
        return [(a, b) for a, b in pairwise(placed) if a.enclosure and b.enclosure and a.enclosure.hi >= b.enclosure.lo]

    def _sound_roots(self) -> list[Root]:
        clashing = {root for pair in self._clashes() for root in pair}
        return [root for root in self.roots if root.enclosure and root not in clashing]

    def _separate(self) -> None:
        """Zeros of different factors either come apart with more digits, or are one point."""
        digits = self.digits
        while (clashes := self._clashes()) and digits < _SEPARATION_DIGITS:
            digits = min(4 * digits, _SEPARATION_DIGITS)
            rooting.enclose([root for pair in clashes for root in pair], digits, self.probes)
        tried: list[tuple[Root, Root]] = []
        while pair := next((pair for pair in self._clashes() if pair not in tried), None):
            tried.append(pair)
            a, b = sorted(pair, key=lambda root: root.pin is None)
            cell = Interval(max(a.cell.lo, b.cell.lo), min(a.cell.hi, b.cell.hi))
            if a.orders.keys() & b.orders.keys():
                continue
            if not a.pin:
                a.guess, _ = self.probes[next(iter(a.orders))].precise_zero(a.cell, a.guess, RECOGNITION_BITS, a.bits)
            orders = a.orders | b.orders
            joint = (a.pin and rooting.exact_root(orders, cell, a.guess, self.known, [a.pin])) or rooting.exact_root(
                orders, cell, a.guess, self.known
            )
            if joint:
                rooting.enclose([joint], self.digits, self.probes)
                self.roots = [root for root in self.roots if root not in pair] + [joint]

    def result(self, stopped: str) -> Isolation:
        cells = {
            f: sorted([*part.settled, *(replace(c, doubt=stopped) for c in part.pending)], key=lambda c: c.range.lo)
            for f, part in self.parts.items()
        }
        roots = self._sound_roots()
        lost = set(self.roots) - set(roots)
        # A zero that touches an unresolved range joins it, with its cell, which may draw in further zeros.
        while True:
            for root in lost:
                for cell in (cell for f in root.orders for cell in cells[f] if cell.range.covers(root.cell)):
                    cell.doubt = cell.doubt or "zeros of two factors cannot be told apart"
            unresolved = self._merged(cells)
            lost = {
                root for root in roots if any(_meet(root.enclosure or root.cell, region) for region, _ in unresolved)
            }
            if not lost:
                break
            roots = [root for root in roots if root not in lost]
        roots.sort(key=lambda root: root.guess)
        powers = [(root, sum(n * root.orders.get(f, 0) for f, n in self.factors)) for root in roots]
        evidence = {
            **self.evidence,
            "cells": WithSigns((_cells_json(cells[f]) for f, _ in self.factors), self.known),
            "roots": [self._root_json(root) for root in roots],
        }
        reason = "; ".join(dict.fromkeys(cell.doubt for cover in cells.values() for cell in cover if cell.doubt))
        return Isolation([(root.enclosure or root.cell, n) for root, n in powers], unresolved, evidence, reason)

    def _merged(self, cells: dict[Node, list[Cell]]) -> list[Unresolved]:
        doubtful = [(cell, n) for f, n in self.factors for cell in cells[f] if cell.doubt]
        merged: list[Unresolved] = []
        for cell, n in sorted(doubtful, key=lambda pair: pair[0].range):
            region, count = cell.range, None if cell.order is None else n * cell.order
            if merged and _meet(merged[-1][0], region):
                last, earlier = merged.pop()
                region = Interval(last.lo, max(last.hi, region.hi))
                count = None if count is None or earlier is None else count + earlier
            merged.append((region, count))
        return merged

    def _root_json(self, root: Root) -> Json:
        functions = [f for f, _ in self.factors]
        if not root.pin:
            return {"crossing": functions.index(next(iter(root.orders))), "bits": root.bits}
        function, constant = (graph_json(node, walk(*functions)) for node in root.pin)
        orders = [root.orders.get(f, 0) for f in functions]
        near = rooting.near_of(root).to_pair()
        return {"function": function, "equals": constant, "near": near, "orders": orders, "bits": root.bits}


def _meet(a: Interval, b: Interval) -> bool:
    return a.lo <= b.hi and b.lo <= a.hi


def _cells_json(cells: list[Cell]) -> list[Json]:
    entries, tier = [], None
    for cell in cells:
        entries.append(entry := {"to": to_text(cell.range.hi), "order": cell.order})
        if cell.order is not None and cell.tier != tier:
            entry["degree"], entry["bits"] = tier = cell.tier
    return entries
