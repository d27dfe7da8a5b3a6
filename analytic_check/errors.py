"""The exceptions that cross layers."""


class InputError(ValueError):
    """The user's input is malformed, or past a limit. The message names the cause."""


class PastLimit(InputError):
    """The input may be well formed, and is too large."""


class NotProved(Exception):
    """Evidence does not establish a claim. A prover tries something else; a replay says "invalid"."""


class OutOfTime(Exception):
    """Work was stopped from outside, which says nothing about the question. As it stands, by the time limit."""

    words = "the time limit was reached"

    def __str__(self) -> str:
        return super().__str__() or self.words


class Interrupted(OutOfTime):
    words = "interrupted"


class Disturbed(OutOfTime):
    words = "another thread changed flint.ctx during the computation"


def printable(text: str) -> str:
    """Text from users' files as part of one line, with escapes for what could break it or steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def as_block(message: str) -> str:
    """A message whose later lines, which may come from a user's file, cannot pass for messages of their own."""
    return "\n  | ".join(map(printable, message.split("\n")))


def require(condition: object, reason: str) -> None:
    if not condition:
        raise NotProved(reason)
