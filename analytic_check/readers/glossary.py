"""The names that a constraint may use beside x and y: the user's, the file's, free variables, and what `let` gives."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.kernel import Side
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite, rewrite_by_node, substitute
from analytic_check.network.notation import Given, Groups, Notation, leading
from analytic_check.network.problem import Model
from analytic_check.options import given, option
from analytic_check.readers import vocabulary
from analytic_check.readers.matrices import Matrix, Operand
from analytic_check.readers.tokens import Source
from analytic_check.readers.typography import plain, quoted
from analytic_check.readers.values import described, items_of

_KEYWORDS = ("not", "and", "or")
_FUNCTIONS = {*vocabulary.FUNCTIONS, "f", "diff", "div"}
_TAKEN = {"x", "y", *_KEYWORDS, *_FUNCTIONS, *vocabulary.CONSTANTS}
_SIDES = ("input", "output")


@dataclass(frozen=True)
class Glossary:
    sizes: tuple[int, int]  # the network's numbers of inputs and outputs
    in_file: tuple[Groups, Groups] = ((), ())
    chosen: tuple[Groups, Groups] = ((), ())  # these hide x and y
    free: Mapping[str, Side | None] = field(default_factory=dict)
    let: Mapping[str, Given | Model] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limits.at_most(len(self.let), limits.NESTING, "the number of named values")
        names = self._declared
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            vector = {"x": 0, "y": 1}.get(repeated[0])
            if vector is not None and not self.chosen[vector]:
                side = f"{_SIDES[vector]}s"
                raise InputError(f"{repeated[0]} is the vector of {side}, unless {option('names')} names the {side}")
            raise InputError(f"the name {repeated[0]} is given twice")
        for name, value in self.let.items():
            if isinstance(value, Model) and vocabulary.canonical(name) in _FUNCTIONS:
                raise InputError(f"{name} is a function of the language; give the second model another name, such as g")

    @property
    def _groups(self) -> list[Groups]:
        return [own or ((name, size),) for own, name, size in zip(self.chosen, "xy", self.sizes, strict=True)]

    @property
    def _declared(self) -> list[str]:
        return [*(name for groups in self._groups for name, _ in groups), *self.free, *self.let]

    @property
    def _file_names(self) -> list[str]:
        """On the sides that the user has not named."""
        return [name for groups, own in zip(self.in_file, self.chosen, strict=True) for name, _ in groups if not own]

    @property
    def _usable(self) -> set[str]:
        """The file's names that clash with nothing."""
        counts = Counter([*self._file_names, *self._declared])
        alone = (name for name in self._file_names if counts[name] == 1)
        return {name for name in alone if _is_name(name) and vocabulary.canonical(name) not in _TAKEN}

    def language(self, source: Source) -> tuple[dict[str, Operand], dict[str, vocabulary.Function]]:
        (n, outputs), x = self.sizes, build.inputs(self.sizes[0] + len(self.free))
        vectors = leading(n, x.size), build.call(x, outputs)
        names: dict[str, Operand] = {name: build.element(x, n + i) for i, name in enumerate(self.free)}
        in_file: dict[str, Node] = {}
        for vector, groups, ports, own in zip(vectors, self._groups, self.in_file, self.chosen, strict=True):
            names |= _parts(vector, groups)
            in_file |= {} if own else _parts(vector, ports)
        self._refuse_clashes(source, names, in_file)
        usable = self._usable
        names |= {name: node for name, node in in_file.items() if name in usable}
        functions = {**vocabulary.FUNCTIONS, **vocabulary.constraint_functions(n, outputs)}
        if self.free or any(self.chosen):
            functions["f"] = partial(_network_at, n, vectors[1])
        for name, value in self.let.items():
            if isinstance(value, Model):
                functions[name] = partial(_model_at, name, value)
            elif value.columns:
                names[name] = matrix = Matrix.of(value.value, value.columns)
                names[f"{name}.T"] = matrix.transposed
            else:
                names[name] = value.value
        return names, functions

    def _refuse_clashes(self, source: Source, names: Mapping[str, Operand], in_file: Mapping[str, Node]) -> None:
        """Beside the file's u and t, its x would read as the vector of all inputs, and its E as Euler's number."""
        texts = {token.text for token in source.tokens}
        has_output = {text.lower() for text in texts} & {"y", "f"} or texts & {name for name, _ in self.chosen[1]}
        if has_output and texts.isdisjoint(self._usable):
            return
        for token, after in pairwise(source.tokens):
            name, meaning = token.text, vocabulary.canonical(token.text)
            if name not in in_file or name in (*self.free, *self.let) or after.text in ("(", "["):
                continue
            if meaning in ("x", "y", *vocabulary.CONSTANTS) and names.get(meaning) != in_file[name]:
                own = " -> ".join(",".join(name for name, _ in groups) for groups in self.in_file)
                fix = f"Give {given(names=own)} to use the model's names."
                raise source.error(token, f"the model's name {name} also has a meaning in the language", fix)

    def notation(self, texts: Sequence[Any]) -> Notation | None:
        """For the words about these constraints, or None if x and y say it all."""
        usable, groups = self._usable, self._groups
        used = {token.text for text in texts if isinstance(text, str) for token in Source(text, "constraint").tokens}
        for side, ports in enumerate(self.in_file):
            own = {name for name, _ in ports}
            if used & own & usable and own <= usable and not self.chosen[side]:
                groups[side] = ports
        if groups == self._groups and not (any(self.chosen) or self.free or self.let):
            return None
        return Notation(groups[0], groups[1], tuple(self.free), as_given(self.let))


def as_given(let: Mapping[str, Given | Model]) -> tuple[Given, ...]:
    return tuple(Given(name, value.output) if isinstance(value, Model) else value for name, value in let.items())


def _parts(vector: Node, groups: Groups) -> dict[str, Node]:
    spans = pairwise(accumulate((size for _, size in groups), initial=0))
    return {name: build.gather([vector], range(*span)) for (name, _), span in zip(groups, spans, strict=False)}


def _check_count(name: str, inputs: int, arguments: Sequence[Node]) -> None:
    if (count := sum(argument.size for argument in arguments)) != inputs:
        raise InputError(f"{name} takes {inputs} input{'s' * (inputs != 1)}, and is given {count}")


def _as_one(arguments: Sequence[Node]) -> Node:
    """End to end. Parts of the input become one part, so that f(x, t) is written as y is."""
    sources = {argument.args if argument.op == "gather" else () for argument in arguments}
    if len(sources) == 1 and [node.op for node in min(sources)] == ["input"]:
        return build.gather(min(sources), [index for argument in arguments for index in argument.attr])
    return build.concat(arguments)


def _network_at(inputs: int, y: Node, arguments: Sequence[Node]) -> Node:
    _check_count("f", inputs, arguments)
    (x,) = y.args
    return build.call(_as_one([*arguments, *(build.element(x, i) for i in range(inputs, x.size))]), y.size)


def _model_at(name: str, model: Model, arguments: Sequence[Node]) -> Node:
    _check_count(name, model.inputs, arguments)
    return substitute(model.output, {build.inputs(model.inputs): _as_one(arguments)})


def as_stored(name: str, model: Model) -> Model:
    """With its weights as plain constants, which nothing learns."""

    def stored(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op == "weight" and not args:
            raise InputError(f"the weight {node.attr[0]!r} of {name} has no value: give values with with_weights(...)")
        return args[0] if node.op == "weight" else node.with_args(args)

    return Model(rewrite(model.output, stored), model.inputs)


def with_free_inputs(model: Model, count: int) -> Model:
    """The same function of more inputs, of which it does not use the last `count`."""
    if not count:
        return model
    moved = {build.inputs(model.inputs): leading(model.inputs, model.inputs + count)}
    new = rewrite_by_node(model.output, lambda node, args: moved.get(node) or node.with_args(args))
    hidden = replace(model.hidden, output=model.hidden.output and substitute(model.hidden.output, moved))
    labels = {new[node]: label for node, label in model.labels.items() if node in new}
    return replace(model, output=new[model.output], inputs=model.inputs + count, labels=labels, hidden=hidden)


def _is_name(name: str) -> bool:
    """Whether a formula reads it as one name, and as this one."""
    return name.isidentifier() and name not in _KEYWORDS and Source(name, "name").tokens[0][:2] == ("name", name)


def read_name(name: Any, argument: str) -> str:
    if not (isinstance(name, str) and _is_name(name)):
        raise InputError(f"{option(argument)}: {described(name)} cannot be a name; use letters, digits and _")
    return name


def read_names(names: Any, glossary: Glossary) -> tuple[Groups, Groups]:
    """From "x,t -> u,v,p", or a pair of lists. Either side may be empty."""
    sides = re.split("->|→", plain(names)) if isinstance(names, str) else items_of(names)
    if sides is None or len(sides) != 2:
        raise InputError(f'{option("names")} lists the inputs, an arrow and the outputs, as in "x,t -> u,v,p"')
    first, second = map(_read_groups, sides, glossary.sizes, glossary.in_file, _SIDES)
    return first, second


def _read_groups(side: Any, size: int, ports: Groups, noun: str) -> Groups:
    items = re.findall(r"[^\s,()]+", side) if isinstance(side, str) else items_of(side)
    groups = list(_sized([side] if items is None else items))
    if not groups or sum(count or 1 for _, count in groups) == size:
        return tuple((name, count or 1) for name, count in groups)
    # One name stands for the whole vector, or each for one of the file's tensors.
    for sizes in ([size], [count for _, count in ports]):
        if len(sizes) == len(groups) and not any(count for _, count in groups):
            return tuple((name, count) for (name, _), count in zip(groups, sizes, strict=True))
    raise InputError(
        f"{option('names')} has {quoted(','.join(items or ()), 80)} for the model's {size} {noun}{'s' * (size != 1)};"
        " name each, or write q[3] for a vector of three"
    )


def _sized(items: Sequence[Any]) -> Iterator[tuple[str, int | None]]:
    for item in items:
        match = isinstance(item, str) and re.fullmatch(r"(.*)\[([1-9][0-9]{0,8})\]", item)
        yield read_name(match[1] if match else item, "names"), int(match[2]) if match else None


def read_pairs(value: Any, argument: str) -> dict[str, Any]:
    """From a mapping, or from texts NAME=VALUE. A name alone has the value None."""
    if value is None or isinstance(value, Mapping):
        pairs = list((value or {}).items())
    else:
        texts = [value] if isinstance(value, str) else items_of(value)
        if texts is None or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{option(argument)} maps names to their values, and is given {described(value)}")
        pairs = [(name.strip(), rest.strip() or None) for name, _, rest in (text.partition("=") for text in texts)]
    if repeated := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
        raise InputError(f"the name {described(repeated[0])} is given twice")
    return {read_name(name, argument): item for name, item in pairs}
