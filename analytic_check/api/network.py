"""Networks as users build and hold them. The graph is the network; sympy views of it are made on demand."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any

from analytic_check.api import network_view
from analytic_check.errors import InputError
from analytic_check.kernel import Side
from analytic_check.network.formula import Formula
from analytic_check.network.graph import Node, check_size, walk, weights_of
from analytic_check.network.names import element_names
from analytic_check.network.notation import Given
from analytic_check.network.problem import Constraint, Model, Problem
from analytic_check.numbers import REALS
from analytic_check.options import given
from analytic_check.readers import layers
from analytic_check.readers.arrays import read_array
from analytic_check.readers.assignment import assigned
from analytic_check.readers.constants import read_exact_box, read_exact_range
from analytic_check.readers.expressions import read_constraints, read_hypothesis
from analytic_check.readers.functions import read_network
from analytic_check.readers.glossary import Glossary, as_stored, read_names, read_pairs, with_free_inputs
from analytic_check.readers.tensors import find_element
from analytic_check.readers.values import comes_from, described, items_of, model_library
from analytic_check.readers.violations import as_formula, closed, problem_with
from analytic_check.wording.formulas import constraints_text, expression_text


class Network:
    """An exact function of some inputs and some weights. Get one from `mlp`, `load` or `from_expressions`."""

    def __init__(
        self,
        model: Model,
        *,
        inputs: Sequence[Any] = (),
        parameters: Sequence[Any] = (),
        glossary: Glossary | None = None,
    ) -> None:
        """`inputs` and `parameters` are the user's own names or symbols. Tensors are listed in the latter's order."""
        if not isinstance(model, Model):
            raise InputError("get a Network from mlp, load or Network.from_expressions")
        check_size(model.output)
        self.model = model
        self._glossary = glossary or Glossary((model.inputs, model.output.size), model.ports)
        self._inputs, self._parameters = tuple(inputs), tuple(parameters)
        symbolic = {name for name, tensor in self._tensors.items() if not tensor.args}
        if symbolic and (clashes := symbolic.intersection(self._input_names)):
            raise InputError(f"{min(clashes)} is the name of an input, so it cannot name a weight too")
        for name in sorted(symbolic):
            if element := find_element(name, self._tensors):
                raise InputError(
                    f"{name} already names an element of {element[0]}; to tie weights, put symbols in both matrices"
                )

    @classmethod
    def from_expressions(cls, outputs: Any, inputs: Any = None, parameters: Any = ()) -> "Network":
        """A network from one formula or a list of them, in text or sympy.

        `inputs` is a count, or the inputs' names or symbols in order. `parameters` names the learned weights.
        """
        model, input_names, parameter_names = read_network(outputs, inputs, parameters)
        return cls(model, inputs=input_names, parameters=parameter_names)

    @cached_property
    def _tensors(self) -> dict[str, Node]:
        tensors = weights_of(self.model.output)
        rank = {_name(parameter): i for i, parameter in enumerate(self._parameters)}

        def place(name: str) -> tuple[int, list[int]]:
            owner, *index = name.split("_")
            if name not in rank and owner in rank and all(map(str.isdecimal, index)):
                return rank[owner], list(map(int, index))
            return rank.get(name, len(rank)), []

        return {name: tensors[name] for name in sorted(tensors, key=place)}

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every weight tensor, with a value or without."""
        return {name: tensor.attr[1] for name, tensor in self._tensors.items()}

    @property
    def _input_names(self) -> list[str]:
        count = self.model.inputs
        count -= len(free := self._glossary.free)
        chosen = [name for name, size in self._glossary.chosen[0] if size == 1]
        own = list(map(_name, self._inputs)) or (chosen if len(chosen) == count else [])
        return [*(own or (["x"] if count == 1 else [f"x{i}" for i in range(count)])), *free]

    @property
    def _parameter_names(self) -> list[str]:
        return [name for tensor in self._tensors.values() if not tensor.args for name in element_names(*tensor.attr)]

    @cached_property
    def inputs(self) -> tuple[Any, ...]:
        """A sympy symbol for each input: x alone, or x0, x1, ..."""
        return _symbols(self._input_names, self._inputs)

    @cached_property
    def parameters(self) -> tuple[Any, ...]:
        """A sympy symbol for each weight that has no value, layer by layer and in row order."""
        return _symbols(self._parameter_names, self._parameters)

    @cached_property
    def outputs(self) -> tuple[Any, ...]:
        """A sympy expression for each output, in `inputs` and `parameters`."""
        from analytic_check.readers.sympy_view import to_sympy

        return tuple(to_sympy(self.model.output, self.inputs, self.parameters))

    @cached_property
    def y(self) -> tuple[Any, ...]:
        """The outputs as unknown sympy functions y0(x0, x1), ..., for writing constraints on a network of any size."""
        import sympy as sp

        return tuple(sp.Function(f"y{i}")(*self.inputs) for i in range(self.model.output.size))

    def with_weights(self, values: Any) -> "Network":
        """The same architecture with values for its weights.

        Give a mapping from symbols or tensor names to exact numbers, arrays or constants such as "log(3)",
        or a flat sequence in the order of `parameters`.
        """
        # A pandas Series is a list too, but its labels say which weight is which.
        is_labelled = comes_from(values, "pandas") and values.ndim == 1 and hasattr(values, "index")
        if isinstance(values, Mapping) or (is_labelled and values.index.dtype.kind not in "iu"):
            named = {_name(key): value for key, value in values.items()}
            if len(named) < len(values):
                raise InputError("a weight is given twice, by its name and by its symbol")
        else:
            items, names = items_of(values), self._parameter_names
            if items is None:
                raise InputError(f"weights are given as a mapping or a list, not {described(values)}")
            if len(items) != len(names):
                raise InputError(
                    f"the network has {len(names)} weights without a value, and {len(items)} values are given;"
                    " use a mapping to set some of them, or to change stored ones"
                )
            named = dict(zip(names, items, strict=True))
        return Network(
            assigned(self.model, named), inputs=self._inputs, parameters=self._parameters, glossary=self._glossary
        )

    def _with_names(self, names: Any = None, let: Any = None, free: Any = None, **loading: Any) -> "Network":
        """With more names for its constraints. `loading` is how it was loaded itself, which a second model follows."""
        if names is None and let is None and free is None:
            return self
        old = self._glossary
        added = read_let(let, **loading)
        ranges = {name: _range_of(name, value) for name, value in read_pairs(free, "free").items()}
        chosen = old.chosen if names is None else read_names(names, old)
        glossary = replace(old, chosen=chosen, let={**old.let, **added}, free={**old.free, **ranges})
        model = with_free_inputs(self.model, len(glossary.free) - len(old.free))
        return Network(model, inputs=self._inputs, parameters=self._parameters, glossary=glossary)

    def _sides(self, box: Any) -> tuple[Side, ...]:
        """The box, and then the ranges of the free variables."""
        free = (REALS if side is None else side for side in self._glossary.free.values())
        return (*read_exact_box(box, self._glossary.sizes[0]), *free)

    @property
    def _own_names(self) -> tuple[list[str], set[str], Glossary]:
        inputs = [] if self._glossary.chosen[0] else list(map(_name, self._inputs))
        return inputs, set(map(_name, self._parameters)), self._glossary

    def problem(self, constraint: Any) -> Problem:
        """The network with a constraint, or with each of a list. A constraint is text or sympy."""
        items = _listed(constraint)
        constraints = [part for item in items for part in self._constraints(item, for_all_weights=True)]
        problem = problem_with(self.model.output, self.model.inputs, constraints)
        return replace(problem, notation=notation) if (notation := self._glossary.notation(items)) else problem

    def hypotheses(self, assume: Any) -> tuple[Formula, ...]:
        """Formulas in the language of constraints, from one or a list."""
        formulas: list[Formula] = []
        for item in () if assume is None else _listed(assume):
            if isinstance(item, str):
                formulas.append(read_hypothesis(item, self.model.inputs, self.model.output.size, *self._own_names))
            else:
                formulas += map(as_formula, self._constraints(item, for_all_weights=False))
        return tuple(formulas)

    def residual(self, constraint: Any, *, names: Any = None, let: Any = None, free: Any = None) -> "Residual":
        """h = L - R for the constraint L = R, as `taylor`, `zeros` and `bound` take it. The keywords are `audit`'s."""
        if (named := self._with_names(names, let, free)) is not self:
            return named.residual(constraint)
        items = _listed(constraint)
        parts = [part for item in items for part in self._constraints(item, for_all_weights=False)]
        constraints, has_logic = closed(parts), not all(isinstance(part, Constraint) for part in parts)
        operations = {node.op for node in walk(*(part.residual for part in constraints))}
        # Outputs that sympy wrote out hold stored weights as plain numbers, so h must not seem to move with those.
        is_written_out = "call" not in operations and any(comes_from(item, "sympy") for item in items)
        if "weight" not in operations and not is_written_out:
            problem = Problem(self.model.output, self.model.inputs, constraints, None, self._glossary.notation(items))
            return Residual(problem, self, has_logic)
        from analytic_check.readers.sympy_constraints import as_function

        return Residual(as_function(constraints, self.model), self, has_logic)

    def _constraints(self, constraint: Any, for_all_weights: bool) -> Iterable[Constraint | Formula]:
        if isinstance(constraint, Constraint):
            return [constraint]
        if isinstance(constraint, str):
            return read_constraints(constraint, self.model.inputs, self.model.output.size, *self._own_names)
        if isinstance(constraint, bool):
            raise InputError(f"the constraint is {constraint}: Python's == compares at once, so write sympy.Eq(L, R)")
        if not comes_from(constraint, "sympy"):
            raise InputError(f'a constraint is text such as "sum(y) = 1" or sympy, not {described(constraint)}')
        if self._glossary.free:
            raise InputError("with a free variable, write the constraint as text")
        from analytic_check.readers.sympy_constraints import read_sympy_constraints

        return read_sympy_constraints(
            constraint, self.model, self.inputs, self.y, lambda: self.outputs, for_all_weights
        )

    def __repr__(self) -> str:
        return network_view.as_text(self.model, self._tensors)

    def _repr_html_(self) -> str:
        return network_view.as_html(self.model, self._tensors)

    def _repr_latex_(self) -> str | None:
        names = [*self._input_names, *(name for name, tensor in self._tensors.items() if not tensor.args)]
        # sympy copies a symbol's name into LaTeX as it stands.
        if not expression_text(self.model.output) or not all(name.isidentifier() for name in names):
            return None
        import sympy as sp

        outputs = self.outputs
        try:
            return f"$y = {sp.latex(outputs[0] if len(outputs) == 1 else sp.Matrix(outputs))}$"
        except ValueError:  # Python refuses to print an integer such as 1e5000
            return None


class Residual:
    """h = L - R for the constraints on a network."""

    def __init__(self, problem: Problem, network: Network, has_logic: bool = False) -> None:
        """With strict relations or logic, the problem holds plain constraints that have the same violation."""
        self.problem, self.network, self._has_logic = problem, network, has_logic

    @cached_property
    def expressions(self) -> tuple[Any, ...]:
        """Each element of h in sympy."""
        from analytic_check.readers.sympy_view import to_sympy

        return tuple(to_sympy(self.problem.h, self.network.inputs, self.network.parameters))

    def _sympy_(self) -> Any:
        import sympy as sp

        return self.expressions[0] if len(self.expressions) == 1 else sp.Tuple(*self.expressions)

    def __repr__(self) -> str:
        if self.problem.network != self.network.model.output:
            return f"<Residual {expression_text(self.problem.network, 120) or 'of a sympy constraint'}>"
        return f"<Residual of {constraints_text(self.problem, '; ')}>"


def _name(key: Any) -> str:
    name = getattr(key, "name", None) if comes_from(key, "sympy") else key
    if not isinstance(name, str):
        raise InputError(f"a weight is named by text or by its symbol, not by {described(key)}")
    return name


def _symbols(names: Sequence[str], own: Sequence[Any]) -> tuple[Any, ...]:
    import sympy as sp

    given = {symbol.name: symbol for symbol in own if not isinstance(symbol, str)}
    # Unless it knows that an argument is real, sympy can take minutes to find out whether a nested tanh is zero.
    return tuple(given[name] if name in given else sp.Symbol(name, real=True) for name in names)


def _listed(constraint: Any) -> list[Any]:
    items = None if comes_from(constraint, "sympy") else items_of(constraint)
    return [constraint] if items is None else items


def mlp(
    sizes: Sequence[int],
    activation: Any = "tanh",
    *,
    head: Any = None,
    bias: bool | Sequence[bool] = True,
    weights: Any = None,
    biases: Any = None,
) -> Network:
    """A dense network with the given widths, from the input to the output. Its tensors are W1, b1, W2, ...

    `activation` is a name, a formula in one variable or a sympy function, or a list of them for the hidden layers.
    `head` is "softmax", "unit_norm", "mean_subtraction" (outputs sum to one), "zero_mean", or an activation.
    `weights` lists a matrix of shape (out, in) or a (W, b) pair for each layer; without it the weights are symbols.
    A layer that is given a matrix and no bias starts with a bias of zero.
    """
    by_name = isinstance(weights, Mapping)
    model, symbols = layers.dense_model(sizes, activation, head, bias, None if by_name else weights, biases)
    depth = len(weights_of(model.output))
    tensors = [f"{kind}{layer + 1}" for layer in range(depth) for kind in "Wb"]
    network = Network(model, parameters=[*tensors, *symbols])
    return network.with_weights(weights) if by_name else network


def load(
    path: Any,
    output: str | Iterable[str] | None = None,
    fixed: Iterable[str] = (),
    *,
    example: Any = None,
    names: Any = None,
) -> Network:
    """A model, exactly: an ONNX file or `ModelProto`, a fitted scikit-learn estimator, or a `torch.nn.Module`.

    `output` names one of several outputs, or lists some to lay end to end. `fixed` names tensors that are not learned.
    `example` is an input of a module, for when its shape cannot be told. `names` is as for `audit`.
    """
    from analytic_check.readers.onnx_model import read_model, read_object
    from analytic_check.search.plain import sample

    if not (isinstance(path, str | os.PathLike) or model_library(path)):
        kinds = "the path of an ONNX file, an onnx.ModelProto, a scikit-learn estimator or a torch.nn.Module"
        raise InputError(f"load takes {kinds}, not {described(path)}")
    if isinstance(output, Set):
        raise InputError("give the outputs as a list, since their order matters")
    chosen = _names(output, "output"), _names(fixed, "fixed")
    model = read_object(path, *chosen, example, sample) if model_library(path) else read_model(path, *chosen)
    return Network(model)._with_names(names)


def is_file(net: Any) -> bool:
    return isinstance(net, os.PathLike) or (isinstance(net, str) and net.lower().endswith(".onnx"))


def read_let(let: Any, output: Any = None, example: Any = None) -> dict[str, Given | Model]:
    return {name: _given(name, value, output, example) for name, value in read_pairs(let, "let").items()}


def _given(name: str, value: Any, output: Any, example: Any) -> Given | Model:
    if value is None:
        raise InputError(f"{name} needs a value, as in {given(let=f'{name}=matrix.npy')}")
    if isinstance(value, Network):
        return as_stored(name, value.model)
    if not (model_library(value) or (is_file(value) and os.fsdecode(value).lower().endswith(".onnx"))):
        return read_array(name, value)
    try:
        # Where it has the first model's outputs, those are meant. Otherwise it must have only one.
        network = load(value, output, example=example)
    except InputError as error:
        if not output and example is None:
            raise
        try:
            network = load(value)
        except InputError:
            raise error from None
    return as_stored(name, network.model)


def _range_of(name: str, value: Any) -> Side | None:
    try:
        return None if value is None else read_exact_range(value)
    except InputError as error:
        raise InputError(f"the range of {name}: {error}") from None


def _names(given: Any, argument: str) -> list[str]:
    names = (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise InputError(f"{argument} takes a name or a list of names, not {described(wrong[0])}")
    return names
