"""The values that flow between steps.

A real tensor is a view of a flat graph node, so that moving its elements is numpy's work on indices and adds nothing
to the graph. Integers and truth values that do not depend on the input or on weights are plain numpy arrays.
Integers that do, such as a mask, are real tensors with an integer element type.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Union

import numpy as np
from onnx import TensorProto, helper

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node

Shape = Sequence[int]
Move = Callable[[np.ndarray], Any]
Term = Union["Real", Fraction, int]


def checked(shape: Shape) -> tuple[int, ...]:
    """The shape, if a tensor that large may be allocated."""
    if min(shape, default=0) < 0:
        raise InputError(f"{list(shape)} is not a shape")
    limits.at_most(math.prod(max(int(n), 1) for n in shape), limits.ELEMENTS, "the size of a tensor")
    return tuple(map(int, shape))


def common_shape(*shapes: Shape) -> tuple[int, ...]:
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError(f"the shapes {' and '.join(str(list(s)) for s in shapes)} do not broadcast") from None
    return checked(shape)


@dataclass(frozen=True, eq=False)
class Real:
    node: Node
    index: np.ndarray  # for each element of the tensor, its place in the node
    element_type: int = 0  # 0 until the tracer has filled it in

    @classmethod
    def of(cls, node: Node, shape: Shape) -> "Real":
        """The node's elements in row order, or its only element everywhere."""
        return cls(node, np.zeros(shape, np.int64) if node.size == 1 else np.arange(node.size).reshape(shape))

    @classmethod
    def number(cls, value: Term) -> "Real":
        return value if isinstance(value, Real) else cls.of(build.const(value), ())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.index.shape

    @property
    def ndim(self) -> int:
        return self.index.ndim

    @property
    def size(self) -> int:
        return self.index.size

    @property
    def is_whole(self) -> bool:
        """Whether the tensor is its node as it stands, in row order."""
        return self.size == self.node.size and np.array_equal(self.index.ravel(), np.arange(self.size))

    def flat(self) -> Node:
        if not self.size:
            raise InputError("arithmetic on an empty tensor is not supported")
        return self.node if self.is_whole else build.gather([self.node], self.index)

    def spread(self, shape: Shape) -> Node:
        """The node for an element-wise operation whose result has this shape."""
        if self.size and (self.index == self.index.flat[0]).all():
            return build.element(self.node, self.index.flat[0])
        return self.broadcast_to(shape).flat()

    def moved(self, move: Move) -> "Real":
        return replace(self, index=np.asarray(move(self.index)))

    def reshape(self, shape: Shape) -> "Real":
        return self.moved(lambda index: index.reshape(shape))

    def broadcast_to(self, shape: Shape) -> "Real":
        return self.moved(lambda index: np.broadcast_to(index, shape))

    def transpose(self, axes: Sequence[int] | None = None) -> "Real":
        return self.moved(lambda index: index.transpose(axes))

    def __getitem__(self, key: Any) -> "Real":
        return self.moved(lambda index: index[key])

    def as_constant(self) -> "Real":
        """With a learned tensor's stored numbers in its place, for a use that is never learned."""
        return replace(self, node=self.node.args[0]) if self.node.op == "weight" and self.node.args else self

    def known(self) -> np.ndarray | None:
        """The elements as Fractions, if they are rational constants."""
        if not self.size:
            return np.empty(self.shape, object)
        node = self.flat()
        return np.array(node.attr.fractions, object).reshape(self.shape) if node.op == "const" else None

    def map(self, function: Callable[[Node], Node]) -> "Real":
        return elementwise(function, self)

    def apply(self, name: str) -> "Real":
        return self.map(lambda t: build.apply(name, t))

    def __pow__(self, exponent: Fraction | int) -> "Real":
        return self.map(lambda t: build.power(t, exponent))

    def __neg__(self) -> "Real":
        return self.map(build.neg)

    def __add__(self, other: Term) -> "Real":
        return elementwise(build.add, self, other)

    def __sub__(self, other: Term) -> "Real":
        return self + -Real.number(other)

    def __mul__(self, other: Term) -> "Real":
        return elementwise(build.mul, self, other)

    def __truediv__(self, other: Term) -> "Real":
        return self * Real.number(other) ** -1


def elementwise(function: Callable[..., Node], *terms: Term) -> Real:
    reals = [Real.number(term) for term in terms]
    shape = common_shape(*(real.shape for real in reals))
    return Real.of(function(*(real.spread(shape) for real in reals)), shape)


@dataclass(frozen=True, eq=False)
class Condition:
    """Truth values that depend on real ones: left > right, or the opposite if `negated`."""

    left: Real
    right: Real  # of the same shape
    negated: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.left.shape

    def choose(self, if_true: Term, if_false: Term) -> Real:
        branches = (if_false, if_true) if self.negated else (if_true, if_false)
        return elementwise(build.where, self.left - self.right, *branches)


@dataclass(frozen=True, eq=False)
class NonFinite:
    """A stored tensor with a NaN or an infinity. It can only be a bound that never applies, or a mask."""

    name: str
    values: np.ndarray
    learned: Real | None = field(default=None, kw_only=True)  # its finite elements, if they are a learned tensor's

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def error(self) -> InputError:
        return InputError(
            f"the tensor {self.name!r} holds {'NaN' if np.isnan(self.values).any() else 'infinite'} values"
        )


@dataclass(frozen=True, eq=False)
class Masked(NonFinite):
    """Minus infinity in fixed places, as attention scores have before their softmax, and `rest` in the others.

    `values` is NaN in those others, so that an op that knows nothing of masks refuses it.
    """

    rest: Real

    @classmethod
    def of(cls, name: str, rest: Real, hidden: np.ndarray) -> "Masked":
        return cls(name, np.where(np.broadcast_to(hidden, rest.shape), -math.inf, math.nan), rest)

    @property
    def hidden(self) -> np.ndarray:
        return np.isneginf(self.values)

    def error(self) -> InputError:
        return InputError(f"minus infinity, from the tensor {self.name!r}, is supported only as a mask before Softmax")


class ClassLabel(NonFinite):
    """A classifier's choice, which no op can use."""

    def error(self) -> InputError:
        return InputError(f"the class label {self.name!r} cannot be checked; use the scores")


Tensor = Real | Condition | NonFinite | np.ndarray
Value = Tensor | tuple[Tensor, ...]  # a tuple is an ONNX sequence


def from_floats(name: str, values: np.ndarray, element_type: int, learned: bool = False) -> Real | NonFinite:
    if not np.isfinite(values).all():
        finite = np.where(np.isfinite(values), values, 0)
        # Zeros and infinities make a plain mask, but other numbers may be a bias that was folded into one.
        weights = as_real(from_floats(name, finite, element_type, True)) if learned and finite.any() else None
        return NonFinite(name, values, learned=weights)
    node = build.const(np.asarray(values) if values.size else 0)
    if learned and values.size:
        node = build.weight(name, values.shape, node)
    return replace(Real.of(node, values.shape), element_type=element_type)


def as_real(value: Value) -> Real:
    if isinstance(value, Real):
        return value
    raise value.error() if isinstance(value, NonFinite) else InputError("a tensor of floats is expected")


def unmasked_parts(value: Value) -> tuple[Real, np.ndarray]:
    """Reals, and the places in which the tensor is minus infinity instead."""
    if isinstance(value, Masked):
        return value.rest, value.hidden
    if isinstance(value, NonFinite) and (value.values < math.inf).all():
        hidden = np.asarray(np.isneginf(value.values))
        return value.learned or as_real(from_floats(value.name, np.where(hidden, 0.0, value.values), 0)), hidden
    return as_real(value), np.zeros(as_real(value).shape, bool)


def masked(rest: Real, hidden: np.ndarray, sources: Sequence[Tensor]) -> Real | Masked:
    names = (source.name for source in sources if isinstance(source, NonFinite))
    return Masked.of(next(names), rest, hidden) if hidden.any() else rest


def from_integers(values: np.ndarray) -> Real:
    return replace(Real.of(build.const(values if values.size else 0), values.shape), element_type=type_of(values))


def type_of(value: Tensor) -> int:
    if isinstance(value, NonFinite):
        raise value.error()
    if isinstance(value, np.ndarray):
        return helper.np_dtype_to_tensor_dtype(value.dtype)
    return value.element_type if isinstance(value, Real) else TensorProto.BOOL


def compared(left: Term, right: Term, negated: bool = False) -> Condition | np.ndarray:
    """left > right, or its opposite."""
    a, b = Real.number(left), Real.number(right)
    shape = common_shape(a.shape, b.shape)
    if (margin := (a - b).known()) is not None:
        return np.asarray((margin > 0) != negated, bool)
    return Condition(a.broadcast_to(shape), b.broadcast_to(shape), negated)


def indicator(truth: Value, if_true: int, if_false: int) -> Real:
    if isinstance(truth, Condition):
        return truth.choose(if_true, if_false)
    if not isinstance(truth, np.ndarray) or truth.dtype != bool:
        raise InputError("a tensor of truth values is expected")
    return Real(build.const([if_false, if_true]), truth.astype(np.int64))


def moved(value: Tensor, move: Move) -> Tensor:
    """The tensor with its elements rearranged as `move` rearranges those of an array."""
    if isinstance(value, Condition):
        return Condition(value.left.moved(move), value.right.moved(move), value.negated)
    if isinstance(value, Masked):
        return Masked(value.name, np.asarray(move(value.values)), value.rest.moved(move))
    if isinstance(value, NonFinite):
        return replace(
            value, values=np.asarray(move(value.values)), learned=value.learned and value.learned.moved(move)
        )
    return value.moved(move) if isinstance(value, Real) else np.asarray(move(value))


def merged(values: Sequence[Tensor], merge: Callable[..., Any]) -> Tensor:
    """The tensor whose elements `merge` picks from several, as it would from arrays."""
    if all(isinstance(value, np.ndarray) for value in values):
        return np.asarray(merge(*values))
    if any(isinstance(value, Condition) for value in values):
        return compared(as_real(merged([indicator(value, 1, -1) for value in values], merge)), 0)
    if any(isinstance(value, NonFinite) for value in values):
        rests, hidden = zip(*map(unmasked_parts, values), strict=True)
        return masked(as_real(merged(rests, merge)), np.asarray(merge(*hidden)), values)
    reals = [as_real(value) for value in values]
    # A view of a gather may draw on nodes that it no longer needs, and flattening drops those.
    reals = [Real.of(real.flat(), real.shape) if real.node.op == "gather" and real.size else real for real in reals]
    nodes = list(dict.fromkeys(real.node for real in reals))
    starts = dict(zip(nodes, np.cumsum([0] + [node.size for node in nodes]), strict=False))
    picked = Real(build.concat(nodes), np.asarray(merge(*(real.index + starts[real.node] for real in reals))))
    return Real.of(picked.flat(), picked.shape) if picked.size else picked
