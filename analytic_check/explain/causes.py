"""The causes of answers. Code branches on these, and people read the reason beside them."""

from enum import Enum, auto

from analytic_check.errors import Disturbed, Interrupted, NotProved, OutOfTime


class Cause(Enum):
    # Of an undecided answer:
    TIME_LIMIT = auto()
    INTERRUPTED = auto()
    DISTURBED = auto()  # the host changed the arithmetic's settings
    NOT_FOUND = auto()  # the searches ended without evidence
    OBSTACLE = auto()  # something about the question, which more time would not change
    # Of any answer:
    KINK = auto()  # h differentiates a kink
    ROUNDED_CONSTANT = auto()
    SLIGHT_VIOLATION = auto()  # the stored weights miss it by no more than rounding could
    UNFIXED_BUFFER = auto()  # it is enforced if some stored tensors are never trained
    CLAMP = auto()  # it is enforced except where a clamp takes effect
    FOLDED_PARAMETER = auto()  # the exporter computed a tensor from parameters


STOPS = frozenset({Cause.TIME_LIMIT, Cause.INTERRUPTED, Cause.DISTURBED})


def cause_of(error: OutOfTime | NotProved) -> Cause:
    match error:
        case Interrupted():
            return Cause.INTERRUPTED
        case Disturbed():
            return Cause.DISTURBED
        case OutOfTime():
            return Cause.TIME_LIMIT
    return Cause.NOT_FOUND
