"""The claim `rank`. An approximate inverse shows some rows independent, and the others are their combinations."""

from collections.abc import Sequence
from fractions import Fraction

import mpmath

from analytic_check import limits
from analytic_check.export.coq import derivatives, intervals
from analytic_check.export.coq.module import Module, Subject
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import (
    ONE,
    ZERO,
    Skipped,
    Term,
    TooLarge,
    all_of,
    compare,
    defined,
    number,
    opened,
    raw,
    substitute,
    vector,
)
from analytic_check.export.coq.weights import on_data, stepped
from analytic_check.kernel import Claim, Field
from analytic_check.theories.fitting import Fit

Matrix = Sequence[Sequence[Term]]

_BITS = (24, 36, 80, 200, 500)  # after the point, of the entries as whole numbers
_SECONDS_PER_PRODUCT = 2e-5


def rank_theorem(module: Module, claim: Claim) -> None:
    stated = claim.statement
    if stated["rows"] * stated["columns"] > limits.COQ_ENTRIES:
        raise TooLarge(f"an export is limited to Jacobians of {limits.COQ_ENTRIES:,} entries")
    subject = Subject(module, claim.problem, stated["learned"])
    learned = [w for name in stated["learned"] for w in subject.tensors[claim.problem.weights[name]]]
    values, at = _map(subject, Field(stated, "statement")), subject.stored()
    if any(w not in at for w in subject.weights):
        raise Skipped("a weight has no stored value")
    name = {"outputs": "outputs", "fit": "errors", "step": "step"}[stated["of"]]
    reading = [f"let {w.attr} := item weights {i} in" for i, w in enumerate(learned)]
    module.write(f"Definition {name} (weights : list R) :=", [*reading, module.text(vector(values))])
    module.write("Definition stored :=", [module.text(vector(at[w] for w in learned))])
    module.libraries.add("Matrices")
    there = [substitute(value, at) for value in values]
    fits = [compare(value, "=", 0) for value in there if stated["of"] == "fit"]
    conditions = all_of((defined(*at.values(), *there), *fits))

    def prove(prover: Prover) -> str:
        return _has_rank(prover, name, [opened(value) for value in values], learned, at, claim.evidence["pivots"])

    ranked = module.part([], [], raw(f"jacobian_has_rank {name} stored {stated['rank']}"), prove)
    module.theorem(*[module.part([], [], conditions)] * bool(conditions.args), ranked)


def _map(subject: Subject, statement: Field) -> list[Term]:
    problem = subject.problem
    if (of := statement["of"].text()) == "outputs":
        return [output for item in statement["inputs"].items() for output in subject.at(item.point(problem.inputs))]
    fit = Fit.read(problem, statement)
    if of == "fit":
        return [output - label for output, label in on_data(subject, fit)]
    return list(stepped(subject, fit, number(statement["step"].number()), {}).values())


def _has_rank(
    prover: Prover, name: str, values: list[Term], learned: list[Term], at: dict[Term, Term], pivots: list[list[int]]
) -> str:
    def there(term: Term) -> Term:
        return substitute(term, at)

    matrix = [[there(derivatives.slope(value, w).term) for w in learned] for value in values]
    prover.do(f"pose (jacobian := {_listed([_listed(list(map(prover.text, row))) for row in matrix])})")
    slopes = _each([_each([derivatives.derivative(prover, value, w, there) for w in learned]) for value in values])
    is_jacobian = prover.note(
        raw(f"is_jacobian {name} stored jacobian"), f"(by_entries {name} stored jacobian {slopes})"
    )
    rows, columns = [row for row, _ in pivots], [column for _, column in pivots]
    m, n, kept = len(values), len(learned), f"({_listed(rows)}%nat : list nat)"
    independent = prover.note(
        raw(f"independent {len(rows)} {n} (fun k => entry jacobian (place {kept} k))"),
        f"(by_inverse {len(rows)} {n} (fun k => entry jacobian (place {kept} k)) {_listed(columns)}%nat"
        f" {_inverse(prover, [[matrix[i][j] for j in columns] for i in rows])})",
    )

    def spanned(i: int) -> str:
        if i in rows:
            return f"(own_row {n} (entry jacobian) {kept} {rows.index(i)} eq_refl)"
        if len(rows) == n:
            return f"(any_row (entry jacobian) {kept} {i} {independent})"
        return f"(other_row {n} (entry jacobian) {kept} {i} {_combination(prover, matrix, i, pivots)})"

    rank = f"(by_rows {m} {n} (entry jacobian) {kept} eq_refl {independent} {_each(list(map(spanned, range(m))))})"
    prover.do("exists jacobian")
    return paired([is_jacobian, rank])


def _listed(items: Sequence[object]) -> str:
    return f"[{'; '.join(map(str, items))}]"


def _each(proofs: list[str]) -> str:
    return paired([*proofs, "Logic.I"])


def _values(matrix: Matrix, bits: int) -> list[list[Fraction]]:
    return [[intervals.value(entry, bits) for entry in row] for row in matrix]


def _inverted(matrix: Sequence[Sequence[Fraction | int]], bits: int) -> list[list[Fraction]] | None:
    context = mpmath.mp.clone()
    context.prec = 2 * bits + 64
    try:
        inverse = context.matrix([[context.mpf(q.numerator) / q.denominator for q in row] for row in matrix]) ** -1
    except (ZeroDivisionError, TypeError):  # mpmath's two ways to call it singular
        return None
    return [[Fraction(*map(int, mpmath.libmp.to_rational(q._mpf_))) for q in row] for row in inverse.tolist()]


def _inverse(prover: Prover, matrix: Matrix) -> str:
    """The last arguments of `by_inverse`, whose test is made here first."""
    size = range(len(matrix))
    for bits in _BITS:
        a = [[round(q * 2**bits) for q in row] for row in _values(matrix, bits + 10)]
        if (inverse := _inverted(a, bits) if a else []) is None:
            continue
        d = 64 * len(a) ** 2 * max((abs(k) for row in a for k in row), default=1)
        b = [[round(q * d) for q in row] for row in inverse]
        spread = sum(abs(k) for row in b for k in row)
        gaps = (sum(abs(sum(a[i][j] * b[j][k] for j in size) - d * (i == k)) for k in size) for i in size)
        if all(gap + spread < d for gap in gaps):
            break
    else:
        raise Skipped("the matrix is too near one of lower rank")
    prover.spend(len(a) ** 3 * _SECONDS_PER_PRODUCT * (bits / 24) ** 2)
    errors = [[number(2**bits) * matrix[i][j] - a[i][j] for j in size] for i in size]
    near = _each([_each([prover.prove(intervals.between(-1, e, 1)) for e in row]) for row in errors])
    wholes = " ".join(f"{_listed(list(map(_listed, rows)))}%Z" for rows in (a, b))
    return f"{2**bits} {wholes} {d} {near} ltac:(vm_compute; reflexivity)"


def _combination(prover: Prover, matrix: Matrix, i: int, pivots: list[list[int]]) -> str:
    """Row i from the pivots' rows: the factors, and the proof for each column."""
    rows = [matrix[row] for row, _ in pivots]

    def shown(factors: Sequence[Term]) -> str:
        sums = [sum((c * row[j] for c, row in zip(factors, rows, strict=True)), ZERO) for j in range(len(matrix[i]))]
        proofs = [prover.prove(compare(entry, "=", total)) for entry, total in zip(matrix[i], sums, strict=True)]
        return f"{_listed(list(map(prover.text, factors)))} {_each(proofs)}"

    if not pivots:
        return shown([])
    *square, target = _values([[row[j] for _, j in pivots] for row in [*rows, matrix[i]]], 300)
    inverse = _inverted(square, 300) or []
    near = [sum(q * row[k] for q, row in zip(target, inverse, strict=True)) for k in range(len(inverse))]
    simple = [Fraction(q).limit_denominator(10**20) for q in near]
    if near and all(abs(q - guess) < 1e-60 for q, guess in zip(near, simple, strict=True)):
        return shown(list(map(number, simple)))
    return shown(_factors([*rows, matrix[i]], [j for _, j in pivots]))


def _factors(rows: Matrix, columns: list[int]) -> list[Term]:
    """That give the last row from the others, by the claim's own elimination."""
    r = len(columns)
    table = [[*(row[j] for j in columns), *(ONE if i == k else ZERO for k in range(r))] for i, row in enumerate(rows)]
    for k in range(r):
        for i in range(k + 1, r + 1):
            if intervals.value(table[i][k], 300):
                ratio = table[i][k] / table[k][k]
                table[i] = [a if b is ZERO else a - ratio * b for a, b in zip(table[i], table[k], strict=True)]
    return [-term for term in table[r][r:]]
