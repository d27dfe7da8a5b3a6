"""The sign of a function of one input on a closed range, from the theories of covers, identities and inequalities."""

import math
from contextlib import suppress
from fractions import Fraction

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate import identity
from analytic_check.elaborate.evidence import Proved
from analytic_check.errors import NotProved
from analytic_check.kernel import Defined, Json, Nonnegative, StrictSign, Zero
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.covers.cover import find_cover
from analytic_check.search.inequalities import signs as exactly
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.lemma.steps import by, with_signs
from analytic_check.theories.covers import cell_test
from analytic_check.theories.lemma import DEFINED, NEGATIVE, POSITIVE, Entails, atoms_of

_CELLS = 60_000
_HALVINGS = 40  # beyond those that bring a long range down to length 1


def _allowed(goal: Entails) -> int:
    return next(atoms_of(goal.conclusion)).signs


def by_cover(goal: Entails, stuck: list[Fraction]) -> Json | None:
    """That f has an allowed sign other than 0, or only that it is defined. `stuck` gets the point of a failure."""

    def covered(part: StrictSign | Defined) -> Json | None:
        box = part.domain.box
        if isinstance(part, Defined):
            return find_regular(part.f, box, False, _CELLS)
        halvings = _HALVINGS + math.ceil(box[0].width).bit_length()
        cover = find_cover(
            box,
            cell_test(part).passes,
            most_cells=_CELLS,
            most_bits=4096,
            most_halvings=halvings,
            on_failure=lambda cell: stuck.append(cell.boxes()[0][0].mid),
        )
        return cover and {"cover": cover}

    signs = DEFINED if _allowed(goal) & DEFINED == DEFINED else _allowed(goal) & (NEGATIVE | POSITIVE)
    return with_signs(goal, signs, lambda part: by(part, "closure", covered)) if signs else None


def by_ranges(goal: Entails) -> Json | None:
    return by(goal, "closure", lambda part: exactly.by_ranges(part.f, part.domain.box))


def by_algebra(goal: Entails) -> Json | None:
    """For a goal that allows UNDEFINED and ZERO, and at most one more sign. The range may be unbounded."""

    def proof(part: Zero | Nonnegative) -> Json | None:
        if isinstance(part, Nonnegative):
            return exactly.tried(part, {"by": "algebra", "cuts": []})
        with suppress(NotProved):
            return Proved({"cuts": []}, identity.by_algebra(part, AUTO))
        return None

    return by(goal, "closure", proof)


def by_touching(goal: Entails) -> Json | None:
    """Likewise, for a bounded range, with every method of the theory of inequalities."""

    def proof(part: Zero | Nonnegative) -> Json | None:
        return (find_identity if isinstance(part, Zero) else Search().prove)(part.f, part.domain.box)

    return by(goal, "closure", proof)
