"""Matrix products, and Einsum as a chain of them."""

import math
import re
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.ops_reduction import total
from analytic_check.readers.onnx_model.values import Real, as_real, checked, common_shape


def product(a: Real, b: Real) -> Real:
    """The product of two matrices, as it stands or transposed, whichever copies less."""
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[0]:
        raise InputError(f"matrices of shapes {list(a.shape)} and {list(b.shape)} cannot be multiplied")
    (p, q), r = a.shape, b.shape[1]
    checked([p, r])
    if _copy_cost(b.transpose(), a.transpose()) < _copy_cost(a, b):
        return Real.of(build.matmul(b.transpose().flat(), a.transpose().flat(), (r, q, p)), (r, p)).transpose()
    return Real.of(build.matmul(a.flat(), b.flat(), (p, q, r)), (p, r))


def _copy_cost(*matrices: Real) -> tuple[int, int]:
    copied = [matrix for matrix in matrices if not matrix.is_whole]
    return sum(m.size for m in copied if m.node.op == "weight"), sum(m.size for m in copied)


class _Factor(NamedTuple):
    """A tensor with a name for each axis. It has no axis of size 1, so that broadcasting needs no thought."""

    value: Real
    axes: list[Hashable]

    @classmethod
    def of(cls, value: Real, names: Sequence[Hashable]) -> "_Factor":
        sizes = {name: size for name, size in zip(names, value.shape, strict=True) if size != 1}
        axes = list(sizes)
        if len(axes) == sum(size != 1 for size in value.shape):
            return cls(value.reshape(list(sizes.values())), axes)
        grids = dict(zip(axes, np.indices(list(sizes.values()), sparse=True), strict=True))
        return cls(value[tuple(grids[n] if size != 1 else 0 for n, size in zip(names, value.shape, strict=True))], axes)

    def grouped(self, *groups: Sequence[Hashable]) -> Real:
        """With one axis for each group of names."""
        order = [[self.axes.index(name) for name in group if name in self.axes] for group in groups]
        shape = [math.prod(self.value.shape[axis] for axis in group) for group in order]
        return self.value.transpose([axis for group in order for axis in group]).reshape(shape)

    def summed(self, keep: Collection[Hashable]) -> "_Factor":
        return _Factor.of(total(self.value, [i for i, name in enumerate(self.axes) if name not in keep]), self.axes)


def _contracted(values: Sequence[Real], names: Sequence[Sequence[Hashable]], result: Sequence[Hashable]) -> Real:
    sizes: dict[Hashable, int] = {}
    for value, axes in zip(values, names, strict=True):
        for name, size in zip(axes, value.shape, strict=True):
            (sizes[name],) = common_shape([sizes.get(name, 1)], [size])
    a, *rest = map(_Factor.of, values, names)
    while rest:
        b = rest.pop(0)
        later = {*result, *(name for factor in rest for name in factor.axes)}
        a, b = a.summed({*later, *b.axes}), b.summed({*later, *a.axes})
        shared = [name for name in a.axes if name in b.axes and name in later]
        inner = [name for name in a.axes if name in b.axes and name not in later]
        left, right = [n for n in a.axes if n not in b.axes], [n for n in b.axes if n not in a.axes]
        if shared:
            value = total(a.grouped(shared, left, [], inner) * b.grouped(shared, [], right, inner), [3])
        else:
            value = product(a.grouped(left, inner), b.grouped(inner, right))
        axes = shared + left + right
        a = _Factor(value.reshape([sizes[name] for name in axes]), axes)
    return a.summed(result).grouped(*([name] for name in result))


def stacked_product(a: Real, b: Real) -> Real:
    if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise InputError(f"tensors of shapes {list(a.shape)} and {list(b.shape)} cannot be multiplied")
    row, column = ["row"] * (a.ndim > 1), ["column"] * (b.ndim > 1)
    names = [[*range(2 - a.ndim, 0), *row, "inner"], [*range(2 - b.ndim, 0), "inner", *column]]
    return _contracted([a, b], names, [*range(2 - max(a.ndim, b.ndim), 0), *row, *column])


@op("MatMul")
def _matmul(call: Call) -> Real:
    return stacked_product(call.real(0), call.real(1))


@op("Gemm")
def _gemm(call: Call) -> Real:
    a, b = call.real(0), call.real(1)
    if b.ndim != 2 or (a.ndim != 2 and call.opset < 29):
        raise InputError("its first two inputs must be matrices")
    if call.integer("transA", 0) and a.ndim > 1:
        a = a.moved(np.matrix_transpose)
    result = stacked_product(a, b.transpose() if call.integer("transB", 0) else b)
    alpha, beta = call.number("alpha", 1), call.number("beta", 1)
    result = result if alpha == 1 else result * alpha
    if call.has(2) and common_shape(result.shape, call.real(2).shape) != result.shape:
        raise InputError("its bias does not broadcast to the product")
    return result + call.real(2) * beta if call.has(2) else result


@op("Einsum")
def _einsum(call: Call) -> Real:
    equation, values = call.string("equation").replace(" ", ""), [as_real(value) for value in call.tensors()]
    left, arrow, right = equation.partition("->")
    terms = left.split(",")
    if len(terms) != len(values) or not all(re.fullmatch(r"[a-zA-Z]*(\.\.\.[a-zA-Z]*)?", t) for t in [*terms, right]):
        raise InputError(f"its equation {equation!r} is malformed")
    hidden = [value.ndim - len(term.replace("...", "")) for term, value in zip(terms, values, strict=True)]
    if any(count < 0 or (count and "..." not in term) for term, count in zip(terms, hidden, strict=True)):
        raise InputError(f"its equation {equation!r} does not fit the ranks of its inputs")
    if not arrow:
        right = "..." + "".join(sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1))
    letters = right.replace("...", "")
    if len(set(letters)) < len(letters) or not set(letters) <= set(left):
        raise InputError(f"its equation {equation!r} is malformed")
    return _contracted(values, list(map(_axis_names, terms, hidden)), _axis_names(right, max(hidden)))


def _axis_names(term: str, hidden: int) -> list[Hashable]:
    before, dots, after = term.partition("...")
    return [*before, *range(-hidden if dots else 0, 0), *after]
