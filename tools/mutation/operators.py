"""The mutants of a source file: small edits inside functions, of the kinds that could make a proof unsound."""

import ast
import copy
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

PARTS = ("kernel", "network")
GROUPS = ("checks", "premises", "enclosures", "logic")

_WORDING = {"describe", "__repr__"}
_RULE = re.compile(r"(rule|meaning_of)\(.*|inference")
_CHECK = re.compile(r"_?require(_\w+)?|limits\.at_most|[\w.\[\]\"']+\.require_\w+")
_SAFETY_FACTOR = re.compile(r"_INFLATE|1\.00\d|1 [+-] .*(UNIT|_growth).*")
_NO_INFORMATION = re.compile(r"None|False|.*\bnan\b.*|_NAN|MpInterval\(None\)|\[None\] \* \w+|-?math\.inf")
_PAIRS = "lower upper,lo hi,lows highs,least most,min max,minimum maximum,larger smaller,floor ceil,at_least at_most"
_OPPOSITE = {a: b for pair in _PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])}
_OUTWARDS = {"np.add": "np.subtract", "np.subtract": "np.add"}
_WIDENERS = {"abs", "np.abs", "math.nextafter", "np.nextafter", "self.size", "Balls.rounded"}
_BOUNDARY = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}

Edits = Iterator[tuple[ast.AST, str]]  # a node, and the source text that replaces it


@dataclass
class Mutant:
    file: str
    group: str
    name: str  # function, old text and new text: it outlives edits elsewhere in the file
    function: str
    version: str  # a digest of the function
    node: ast.AST
    replacement: str
    lines: tuple[range, range]  # of the statement, and of the function

    @property
    def key(self) -> str:
        return f"{self.file}: {self.name}"

    def compiled(self, path: Path) -> CodeType:
        node, text = self.node, self.replacement
        new = ast.parse(text).body[0] if isinstance(node, ast.stmt) else ast.parse(text, mode="eval").body
        for part in ast.walk(new):
            ast.copy_location(part, node)

        class Swap(ast.NodeTransformer):
            def visit(self, old: ast.AST) -> ast.AST:
                if type(old) is not type(node) or _place(old) != _place(node):
                    return self.generic_visit(old)
                # The old text stays as dead code, so that closures keep their free variables.
                parts = (ast.If, [new], [old]) if isinstance(old, ast.stmt) else (ast.IfExp, new, old)
                return ast.copy_location(parts[0](ast.Constant(True), *parts[1:]), old)

        tree = ast.fix_missing_locations(Swap().visit(ast.parse(path.read_text())))
        return compile(tree, str(path), "exec", dont_inherit=True)


def digest(text: str) -> str:
    return hashlib.sha1(text.encode()).hexdigest()[:10]


def sources(package: Path) -> list[Path]:
    return [path for part in PARTS for path in (package / part).rglob("*.py")]


def functions(tree: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{f.name}", f) for f in node.body if isinstance(f, ast.FunctionDef))


def mutants_of(path: Path, file: str) -> Iterator[Mutant]:
    for name, function in functions(ast.parse(path.read_text())):
        if function.name in _WORDING or path.stem == "words":
            continue
        parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
        nodes = [node for statement in function.body for node in _computed(statement)]
        found = _checks(nodes), _premises(function, nodes), _enclosures(nodes, parents), _logic(nodes)
        operators = zip(GROUPS, found, strict=True)
        seen: Counter[str] = Counter()
        version = digest(ast.unparse(function))
        for group, edits in operators:
            for node, text in edits:
                label = f"{name}: {_label(node, text, parents)}"
                seen[label] += 1
                label += f" #{seen[label]}" * (seen[label] > 1)
                statement = node
                while not isinstance(statement, ast.stmt):
                    statement = parents[statement]
                last = statement.body[0].lineno - 1 if hasattr(statement, "body") else statement.end_lineno
                lines = range(statement.lineno, max(last, statement.lineno) + 1)
                whole = range(function.lineno, function.end_lineno + 1)
                yield Mutant(file, group, label, name, version, node, text, (lines, whole))


def _place(node: ast.AST) -> tuple[int, ...]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _label(node: ast.AST, text: str, parents: dict[ast.AST, ast.AST]) -> str:
    if isinstance(node, ast.Expr) and ast.unparse(node.value.func) == "require":
        return f"drop require({ast.unparse(node.value.args[0])})"
    if isinstance(node, ast.stmt):
        return f"drop {ast.unparse(node)}"
    context = f" in {ast.unparse(parents[node]).splitlines()[0]}" * isinstance(node, ast.Name | ast.Attribute)
    return f"{ast.unparse(node)} => {text}{context}"


def _computed(node: ast.AST) -> Iterator[ast.AST]:
    """In source order, leaving out messages and annotations."""
    if isinstance(node, ast.JoinedStr | ast.arguments):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        if child not in (getattr(node, "annotation", None), getattr(node, "returns", None)):
            yield from _computed(child)


def _changed(node: ast.AST, **fields: object) -> str:
    node = copy.copy(node)
    vars(node).update(fields)
    return ast.unparse(node)


def _checks(nodes: list[ast.AST]) -> Edits:
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if _CHECK.fullmatch(called := ast.unparse(node.value.func)):
                # Left out altogether, a check would be missed only for the fields that it reads.
                yield node, f"try:\n {ast.unparse(node)}\nexcept REFUSALS:\n pass"
            if called == "require":
                condition = node.value.args[0]
                yield from _conjuncts(assigned.get(ast.unparse(condition), condition))


def _conjuncts(node: ast.AST) -> Edits:
    if isinstance(node, ast.BoolOp):
        for part in node.values:
            if isinstance(node.op, ast.And):
                yield node, " and ".join(f"({ast.unparse(other)})" for other in node.values if other is not part)
            yield from _conjuncts(part)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd):
        yield from ((node, ast.unparse(side)) for side in (node.left, node.right))
    elif isinstance(node, ast.Compare) and len(node.ops) == 2:
        yield node, _changed(node, ops=node.ops[:1], comparators=node.comparators[:1])
        yield node, _changed(node, left=node.comparators[0], ops=node.ops[1:], comparators=node.comparators[1:])
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "all" and hasattr(node.args[0], "elt"):
        yield from _conjuncts(node.args[0].elt)
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "all":
        yield from _conjuncts(node.func.value)


def _premises(function: ast.FunctionDef, nodes: list[ast.AST]) -> Edits:
    decorators = [text for text in map(ast.unparse, function.decorator_list) if _RULE.fullmatch(text)]
    for node in nodes if decorators else ():
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield | ast.YieldFrom):
            yield node, "pass"
        elif isinstance(node, ast.Return) and node.value:
            has_conclusion = decorators == ["inference"] and isinstance(node.value, ast.Tuple)
            yield from _without_one(node.value.elts[1] if has_conclusion else node.value)


def _without_one(node: ast.AST) -> Edits:
    """Each entry of a written list in turn; of a computed one, the first and the last."""
    if isinstance(node, ast.List | ast.Tuple):
        for part in node.elts:
            yield node, _changed(node, elts=[other for other in node.elts if other is not part])
    elif isinstance(node, ast.IfExp):
        yield from (*_without_one(node.body), *_without_one(node.orelse))
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "vanishing":
        yield from _without_one(node.args[0])
    else:
        yield from ((node, f"list({ast.unparse(node)})[{kept}]") for kept in ("1:", ":-1"))


def _enclosures(nodes: list[ast.AST], parents: dict[ast.AST, ast.AST]) -> Edits:
    indices = {part for node in nodes if _is_index(node, parents) for part in ast.walk(node)}
    for node in nodes:
        if node not in indices:
            yield from _terms(node)
            yield from _directions(node)
            yield from _guards(node)


def _is_index(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    counts = isinstance(node, ast.Call) and ast.unparse(node.func) == "range"
    return counts or getattr(parents[node], "slice", None) is node


def _terms(node: ast.AST) -> Edits:
    if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
        yield node, "pass"
    elif isinstance(node, ast.BinOp):
        left, right = ast.unparse(node.left), ast.unparse(node.right)
        if isinstance(node.op, ast.Add | ast.Sub) or (
            isinstance(node.op, ast.Mult) and _SAFETY_FACTOR.fullmatch(right)
        ):
            yield node, left
        if isinstance(node.op, ast.Add):
            yield node, right
    elif isinstance(node, ast.Call) and node.args:
        called = ast.unparse(node.func)
        if called in _WIDENERS:
            yield (
                node,
                f"Balls({ast.unparse(node.args[0])})" if called == "Balls.rounded" else ast.unparse(node.args[0]),
            )
        elif called.endswith(".union"):
            yield from ((node, ast.unparse(side)) for side in (node.func.value, node.args[0]))
        elif called.endswith(".hull") and len(node.args) == 2:
            yield from ((node, ast.unparse(side)) for side in node.args)


def _directions(node: ast.AST) -> Edits:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in _OPPOSITE:
        yield node, _OPPOSITE[node.id]
    elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        if node.attr in _OPPOSITE:
            yield node, _changed(node, attr=_OPPOSITE[node.attr])
        elif ast.unparse(node) in _OUTWARDS:
            yield node, _OUTWARDS[ast.unparse(node)]


def _guards(node: ast.AST) -> Edits:
    if isinstance(node, ast.IfExp):
        for guard, other in ((node.body, node.orelse), (node.orelse, node.body)):
            if _NO_INFORMATION.fullmatch(ast.unparse(guard)) and not isinstance(guard, ast.IfExp):
                yield node, ast.unparse(other)
    elif isinstance(node, ast.If):
        first = node.body[0]
        gives_up = isinstance(first, ast.Return) and first.value and _NO_INFORMATION.fullmatch(ast.unparse(first.value))
        if isinstance(first, ast.Raise) or (gives_up and not isinstance(first.value, ast.IfExp)):
            yield node.test, "False"
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "only" and node.args:
        yield node, ast.unparse(node.args[-1])


def _logic(nodes: list[ast.AST]) -> Edits:
    for node in nodes:
        if isinstance(node, ast.Compare):
            for i, op in enumerate(node.ops):
                if type(op) in _BOUNDARY:
                    yield node, _changed(node, ops=[*node.ops[:i], _BOUNDARY[type(op)](), *node.ops[i + 1 :]])
        elif isinstance(node, ast.BoolOp):
            yield node, _changed(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
        elif isinstance(node, ast.Name) and node.id in ("all", "any"):
            yield node, "any" if node.id == "all" else "all"
        elif isinstance(node, ast.Attribute) and node.attr in ("all", "any"):
            yield node, _changed(node, attr="any" if node.attr == "all" else "all")
