"""The operator @, and matrices in formulas. A matrix is known by what it does to vectors, so (2*A) @ x is 2*(A @ x)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node

Map = Callable[[Node], Node]


@dataclass(frozen=True)
class Matrix:
    rows: int
    columns: int
    before: Map  # v to A @ v
    after: Map  # v to v @ A
    operations: int = 1

    def __post_init__(self) -> None:
        limits.at_most(self.operations, limits.NESTING // 2, "the number of operations on matrices alone")

    @classmethod
    def of(cls, value: Node, columns: int) -> "Matrix":
        p, q = value.size // columns, columns
        return cls(p, q, lambda v: build.matmul(value, v, (p, q, 1)), lambda v: build.matmul(v, value, (1, p, q)))

    @property
    def transposed(self) -> "Matrix":
        return Matrix(self.columns, self.rows, self.after, self.before, self.operations)

    def then(self, scale: Map) -> "Matrix":
        return replace(
            self,
            before=lambda v: scale(self.before(v)),
            after=lambda v: scale(self.after(v)),
            operations=self.operations + 1,
        )


Operand = Node | Matrix


def shape_words(a: Operand) -> str:
    if isinstance(a, Matrix):
        return f"a {a.rows} x {a.columns} matrix"
    return f"a vector of {a.size} elements" if a.size > 1 else "a number"


def vector(a: Operand) -> Node:
    if isinstance(a, Matrix):
        raise InputError(f"{shape_words(a)} stands where a vector is needed; multiply it with @, as in A @ x")
    return a


def negated(a: Operand) -> Operand:
    return a.then(build.neg) if isinstance(a, Matrix) else build.neg(a)


def product(a: Operand, b: Operand) -> Operand:
    """a @ b, as numpy has it."""
    if (a.columns if isinstance(a, Matrix) else a.size) != (b.rows if isinstance(b, Matrix) else b.size):
        sizes = [part.size for part in (a, b) if isinstance(part, Node)]
        fix = "; write * to multiply by a number" * (1 in sizes)
        if isinstance(a, Matrix) and sizes == [a.rows]:
            fix = "; A.T is the transpose of A"
        raise InputError(f"the sizes do not fit in @: {shape_words(a)} times {shape_words(b)}{fix}")
    if isinstance(a, Node):
        return b.after(a) if isinstance(b, Matrix) else build.matmul(a, b, (1, a.size, 1))
    if isinstance(b, Node):
        return a.before(b)
    count = a.operations + b.operations
    return Matrix(a.rows, b.columns, lambda v: a.before(b.before(v)), lambda v: b.after(a.after(v)), count)


def combined(operator: str, operation: Callable[[Node, Node], Node], a: Operand, b: Operand) -> Matrix:
    """A sum of matrices, or a multiple of one."""
    if isinstance(a, Matrix) and isinstance(b, Matrix):
        if operator in "+-" and (a.rows, a.columns) == (b.rows, b.columns):
            return replace(
                a,
                before=lambda v: operation(a.before(v), b.before(v)),
                after=lambda v: operation(a.after(v), b.after(v)),
                operations=a.operations + b.operations,
            )
    elif isinstance(a, Matrix) and isinstance(b, Node) and operator in "*/" and b.size == 1:
        return a.then(lambda v: operation(v, b))
    elif isinstance(a, Node) and isinstance(b, Matrix) and operator == "*" and a.size == 1:
        return b.then(lambda v: operation(a, v))
    raise InputError(f"{operator} cannot join {shape_words(a)} and {shape_words(b)}; a matrix product is written A @ x")
