"""The batches of signs that one search, or one check, has proved."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.kernel import Fact, Json
from analytic_check.network.graph import Node
from analytic_check.numbers import Interval
from analytic_check.theories.zeros import cells as rules
from analytic_check.theories.zeros.propositions import Row

Model = tuple[int, int]  # degree and bits


class KnownSigns:
    """Rows are filed under the precision that gave them, so that evidence which names it will replay."""

    def __init__(self, arithmetic: Arithmetic = AUTO) -> None:
        self.arithmetic = arithmetic
        self._facts: dict[Any, Fact] = {}
        self._rows: dict[tuple, dict[tuple, Row]] = defaultdict(dict)
        self._whole: dict[tuple[Node, Interval], Row | None] = {}
        self._seen: dict[Node, dict[int, Fraction]] = defaultdict(dict)  # a point with each sign

    def keep(self, fact: Fact) -> Any:
        """The conclusion, for another rule to cite."""
        self._facts[fact.conclusion] = self.closed(fact)
        return fact.conclusion

    def closed(self, step: Fact) -> Fact:
        facts = [self._facts[premise] for premise in step.premises if premise in self._facts]
        return step.given(*facts) if facts else step

    def at(self, f: Node, points: Iterable[Fraction], bits: int, retry: bool = True) -> list[Row]:
        """Rounding differs between arithmetics, so a doubt gets one more try with more bits."""
        keyed = [(point.as_integer_ratio(), point) for point in points]
        rows = self._rows[f, bits, retry]
        if missing := {key: point for key, point in keyed if key not in rows}:
            if retry:
                rows.update(zip(missing, self.at(f, missing.values(), bits, False), strict=True))
                doubtful = {key: point for key, point in missing.items() if not value(rows[key])}
                rows.update(zip(doubtful, self.at(f, doubtful.values(), 2 * bits, False), strict=True))
            else:
                batch = self.keep(rules.by_evaluation(f, list(missing.values()), bits, self.arithmetic))
                rows.update((key, Row(batch, i)) for i, key in enumerate(missing))
                self._seen[f].update((sign, point) for point, sign in batch.rows if sign)
        return [rows[key] for key, _ in keyed]

    def signs(self, f: Node, points: Iterable[Fraction], bits: int, retry: bool = True) -> list[int]:
        """Certain signs, or 0."""
        return [value(row) for row in self.at(f, points, bits, retry)]

    def never_zero(self, f: Node, on: Interval) -> Row | None:
        """If the signs of its parts show it."""
        if (f, on) not in self._whole:
            is_shown = sum(map(on.holds, self._seen[f].values())) < 2 and rules.never_zero(f, on)
            self._whole[f, on] = Row(self.keep(rules.by_signs(f, on)), 0) if is_shown else None
        return self._whole[f, on]

    def examine(
        self, f: Node, cells: Sequence[Interval], orders: Sequence[int], model: Model, show: Callable | None = None
    ) -> list[int | None]:
        """For each cell, the first of these derivatives that is shown to have no zero on it."""
        batch = self.keep(rules.by_taylor_models(f, cells, orders, model, self.arithmetic, show))
        shown = ((_key(cell, order), Row(batch, i)) for i, (cell, order) in enumerate(batch.rows) if order is not None)
        self._rows[f, model].update(shown)
        return [order for _, order in batch.rows]

    def on(self, f: Node, cells: Sequence[Interval], order: int, model: Model) -> list[Row | None]:
        """For each cell, the row that says that this derivative has no zero on it, if that can be shown."""
        rows, keys = self._rows[f, model], [_key(cell, order) for cell in cells]
        if missing := [cell for cell, key in zip(cells, keys, strict=True) if key not in rows]:
            self.examine(f, missing, [order], model)
        return [rows.get(key) for key in keys]


class WithSigns(list[list[Json]]):
    """The `cells` of evidence, with the facts that the search for them has got, which need not be proved twice."""

    def __init__(self, covers: Iterable[list[Json]], known: KnownSigns) -> None:
        super().__init__(covers)
        self.known = known


def value(row: Row) -> Any:
    return row.batch.rows[row.place][1]


def _key(cell: Interval, order: int) -> tuple:
    """Much quicker to hash than rationals."""
    return order, cell.lo.as_integer_ratio(), cell.hi.as_integer_ratio()
