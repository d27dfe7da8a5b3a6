"""Instances of lemmas that speak of a goal's terms, found by matching the lemmas' terms with those."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

from analytic_check import budget
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite, walk
from analytic_check.search.lemma.like_terms import Forms, key
from analytic_check.theories.lemma import DEFINED, All, Atom, Condition, Entails, at, atoms_of

Binding = dict[Node, Node]  # values for some of a lemma's variables

_BINDINGS = 150
_PER_LEMMA = 16


class Instance(NamedTuple):
    place: int  # of the lemma
    values: Node
    applies: All
    conclusion: Condition
    foreign: int  # how many function values it brings in
    name: Hashable  # the same for instances that say the same


def instances(lemmas: Sequence[Entails], about: Sequence[Condition], inputs: int, forms: Forms) -> list[Instance]:
    """Those that share a term with the conditions. The ones that bring in fewest other terms come first."""
    roots = _roots(*about)
    terms = list({key(forms.of(node)): node for node in reversed(_compound(roots))}.values())[::-1]
    monomials = {m for node in (*roots, *terms) for m in forms.of(node)}
    atoms = {place for m in monomials for place, _ in m}
    spare = [*(build.element(build.inputs(inputs), i) for i in range(inputs)), build.const(0)]
    ranked = []
    for place, lemma in enumerate(lemmas):
        found: dict[object, tuple[tuple[int, int], Instance]] = {}
        for values in _Matcher(lemma, forms).values(terms, spare):
            conclusion = at(lemma.conclusion, values)
            own = set(forms.monomials(*(atom.f for atom in atoms_of(conclusion)))) - {()}
            mentioned = {atom for m in own for atom, _ in m}
            if mentioned & atoms and any(any(forms.of(atom.f)) for atom in atoms_of(conclusion)):
                defined = (Atom(build.element(values, i), DEFINED) for i in range(values.size))
                applies = All((*defined, *(at(hypothesis, values) for hypothesis in lemma.assumptions)))
                rank = len(mentioned - atoms - forms.kinks), len(own - monomials) - len(own & monomials)
                name = tuple(key(forms.of(atom.f)) for atom in atoms_of(conclusion, *applies.parts[values.size :]))
                found.setdefault(name, (rank, Instance(place, values, applies, conclusion, rank[0], (place, name))))
        ranked += sorted(found.values(), key=lambda pair: pair[0])[:_PER_LEMMA]
    return [instance for _, instance in sorted(ranked, key=lambda pair: pair[0])]


def _roots(*conditions: Condition) -> list[Node]:
    """Their functions, with the lists that a substitution leaves behind taken apart."""

    def rebuilt(node: Node, args: tuple[Node, ...]) -> Node:
        return build.gather(args, node.attr) if node.op == "gather" else node.with_args(args)

    return [rewrite(atom.f, rebuilt) for atom in atoms_of(*conditions)]


def _compound(roots: Sequence[Node]) -> list[Node]:
    """The terms by which a lemma is recognised, the most telling first."""
    nodes = [node for node in walk(*roots) if node.size == 1]
    products = [node for node in nodes if node.op == "mul" and all(arg.op != "const" for arg in node.args)]
    powers = [node for node in nodes if node.op == "power"]
    return [*(node for node in reversed(nodes) if node.op == "apply"), *roots, *powers, *reversed(products)]


class _Matcher:
    def __init__(self, lemma: Entails, forms: Forms) -> None:
        x, roots = build.inputs(len(lemma.domain.box)), _roots(lemma.conclusion, *lemma.assumptions)
        self.forms, self.variables = forms, [build.element(x, i) for i in range(x.size)]
        self.patterns = _compound(roots)
        self.uses: dict[Node, frozenset[Node]] = {}
        for node in walk(*roots):
            below = frozenset().union(*(self.uses[arg] for arg in node.args))
            self.uses[node] = frozenset([node]) if node in self.variables else below

    def values(self, terms: Sequence[Node], spare: Sequence[Node]) -> Iterator[Node]:
        """A variable that no match fixes takes each of the spare values."""
        bindings: dict[object, Binding] = {frozenset(): {}}
        for pattern in self.patterns:
            for binding in [binding for binding in bindings.values() if not self.uses[pattern] <= binding.keys()]:
                matches = (more for term in terms for more in self._alike(pattern, term, binding, True))
                for more in islice(matches, max(_BINDINGS - len(bindings), 0)):
                    bindings.setdefault(frozenset((v, key(self.forms.of(t))) for v, t in more.items()), more)
        whole = (
            values
            for binding in sorted(bindings.values(), key=len, reverse=True)
            for values in islice(product(*([binding[v]] if v in binding else spare for v in self.variables)), 32)
        )
        return map(build.concat, islice(whole, 2 * _BINDINGS))

    def _alike(self, pattern: Node, term: Node, binding: Binding, mirrored: bool = False) -> Iterator[Binding]:
        """Matches of the same operation. With `mirrored`, f(-t) will do for f(t), as it may for an odd function."""
        budget.tick()
        if pattern.op != term.op or pattern.op == "gather" or pattern.attr != term.attr:
            return
        if pattern.op in ("add", "mul"):
            for first, second in permutations(term.args):
                for more in self._matches(pattern.args[0], first, binding):
                    yield from self._matches(pattern.args[1], second, more)
        elif pattern.op in ("apply", "power"):
            yield from self._matches(pattern.args[0], term.args[0], binding)
            if mirrored and pattern.op == "apply":
                yield from self._matches(pattern.args[0], self._tidy(build.neg(term.args[0])), binding)

    def _matches(self, pattern: Node, term: Node, binding: Binding) -> Iterator[Binding]:
        if pattern.size > 1 or term.size > 1:
            return
        if self.uses[pattern] <= binding.keys():
            if self.forms.of(self._value(pattern, binding)) == self.forms.of(term):
                yield binding
        elif pattern in self.variables:
            yield {**binding, pattern: term}
        elif pattern.op in ("add", "mul") and any(self.uses[arg] <= binding.keys() for arg in pattern.args):
            # Solve for the other argument: 2*t is 3*s where t is 3*s/2.
            known, other = sorted(pattern.args, key=lambda arg: not self.uses[arg] <= binding.keys())
            value = self._value(known, binding)
            if pattern.op == "add" or self.forms.of(value):
                undo = build.sub if pattern.op == "add" else build.div
                yield from self._matches(other, self._tidy(undo(term, value)), binding)
        else:
            yield from self._alike(pattern, term, binding)

    def _value(self, pattern: Node, binding: Binding) -> Node:
        return rewrite(pattern, lambda node, args: binding.get(node) or node.with_args(args), binding)

    def _tidy(self, term: Node) -> Node:
        return self.forms.graph(self.forms.of(term))
