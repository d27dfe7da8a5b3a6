"""Signs that follow from the shape of a term and from the hypotheses, by the lemmas on `has_sign` in Rules.v."""

from typing import NamedTuple

from analytic_check.export.coq.script import Script
from analytic_check.export.coq.terms import ZERO, Skipped, Term, compare

Signs = frozenset[int]

ANY, POSITIVE = frozenset((-1, 0, 1)), frozenset((1,))
_OF_GAP = {"<": POSITIVE, "<=": frozenset((0, 1)), "=": frozenset((0,)), "<>": frozenset((-1, 1))}
_WORDS = {"<": "lt", "<=": "le", "=": "eq", "<>": "ne"}
_ALWAYS = {
    **{name: (POSITIVE, f"{name}_pos") for name in ("exp", "sigmoid", "softplus")},
    "heaviside": (_OF_GAP["<="], "heaviside_nonneg"),
    "Rabs": (_OF_GAP["<="], "Rabs_pos"),
}
_LONG = 300  # characters of a proof that is repeated where it is needed


class Known(NamedTuple):
    signs: Signs
    proof: str  # of `has_sign`; empty if nothing is known


def as_sign(relation: Term) -> tuple[Term, Signs]:
    """The term whose sign a relation is about, and the signs for which it holds."""
    left, right = relation.args
    if right is ZERO:
        return left, frozenset(-sign for sign in _OF_GAP[relation.op])
    return right if left is ZERO and relation.op in ("<", "<=") else right - left, _OF_GAP[relation.op]


def as_relation(term: Term, signs: Signs) -> Term:
    op = next(op for op, kind in _OF_GAP.items() if signs in (kind, frozenset(-sign for sign in kind)))
    return compare(0, op, term) if 1 in signs and -1 not in signs else compare(term, op, 0)


def from_sign(relation: Term, proof: str) -> str:
    """From a proof of `as_relation(*as_sign(relation))`."""
    return proof if as_sign(relation)[0] in relation.args else f"({_WORDS[relation.op]}_by_gap {proof})"


def learn(script: Script, relation: Term, proof: str) -> None:
    term, signs = as_sign(relation)
    proof = proof if term in relation.args else f"(gap_of_{_WORDS[relation.op]} {proof})"
    known = _stated(signs, proof)
    script.memory["told", term] = _both(script.memory.get(("told", term)), known)
    script.memory["generation"] = object()


def by_signs(script: Script, relation: Term) -> str:
    term, wanted = as_sign(relation)
    if not possible(script, term) <= wanted:
        raise Skipped("the signs of its parts do not show it")
    return from_sign(relation, f"(sign_wider {written(wanted)} {signs_of(script, term).proof} eq_refl)")


def possible(script: Script, term: Term) -> Signs:
    """The signs that `signs_of` would prove. It writes nothing."""
    key = "signs", term, script.memory.get("generation")
    if key not in script.memory:
        told = script.memory.get(("told", term), Known(ANY, ""))
        script.memory[key] = _by_shape(script, term) & told.signs
    return script.memory[key]


def _by_shape(script: Script, term: Term) -> Signs:
    if term.op in _ALWAYS or term.op == "PI" or (term.op == "^" and not term.attr):
        return _ALWAYS[term.op][0] if term.op in _ALWAYS else POSITIVE
    if term.op == "number":
        return frozenset([(term.attr > 0) - (term.attr < 0)])
    match term.op, [possible(script, arg) for arg in term.args]:
        case (("+" | "-") as op, [a, b]):
            pairs = [(x, y if op == "+" else -y) for x in a for y in b]
            return ANY if any(x * y < 0 for x, y in pairs) else frozenset(x or y for x, y in pairs)
        case (("*" | "/"), [a, b]):
            return frozenset(x * y for x in a for y in b)
        case "neg", [a]:
            return frozenset(-x for x in a)
        case "^", [a]:
            return frozenset(x**term.attr for x in a)
        case (("relu" | "sqrt" | "real_power"), [a, *_]):
            return frozenset(max(x, 0) for x in a)
        case (("tanh" | "atan" | "atom"), [a]):
            return a
    return ANY


def signs_of(script: Script, term: Term) -> Known:
    signs, told = possible(script, term), script.memory.get(("told", term))
    if not signs:
        raise Skipped("the hypotheses contradict each other")
    if told and told.signs == signs:
        return told
    if signs == ANY:
        return Known(ANY, f"(any_sign {script.text(term)})")
    known = _both(told, Known(_by_shape(script, term), _shape_proof(script, term)))
    if len(known.proof) > _LONG:
        name = script.note(as_relation(term, signs), f"(of_sign {known.proof})")
        known = script.memory["told", term] = _stated(signs, name)
    return known


def _shape_proof(script: Script, term: Term) -> str:
    if term.op in _ALWAYS:
        signs, lemma = _ALWAYS[term.op]
        return _stated(signs, f"({lemma} {script.text(term.args[0])})").proof
    if term.op == "PI" or (term.op == "^" and not term.attr):
        return _stated(POSITIVE, "PI_RGT_0" if term.op == "PI" else "Rlt_0_1").proof
    if term.op == "number":
        top, bottom = (f"(sign_integer ({n}))" for n in term.attr.as_integer_ratio())
        return top if term.attr.denominator == 1 else f"(sign_mul {top} (sign_inv {bottom}))"
    a, b, *_ = [signs_of(script, arg).proof for arg in term.args] * 2
    match term.op:
        case "+" | "-":
            return f"(sign_add {a} {b if term.op == '+' else f'(sign_neg {b})'})"
        case "*" | "/":
            return f"(sign_mul {a} {b if term.op == '*' else f'(sign_inv {b})'})"
        case "^":
            return f"(sign_{'odd' if term.attr % 2 else 'even'} {(term.attr - 1) // 2} {a})"
        case "real_power":
            return f"(sign_real_power {script.text(term.args[1])} {a})"
    return a if term.op == "atom" else f"(sign_{term.op} {a})"


def _stated(signs: Signs, proof: str) -> Known:
    return Known(signs, f"(to_sign {written(signs)} _ {proof})")


def _both(first: Known | None, second: Known) -> Known:
    if not first or second.signs <= first.signs:
        return second
    return Known(first.signs & second.signs, f"(sign_both {first.proof} {second.proof})")


def written(signs: Signs) -> str:
    return f"(Signs {' '.join(str(sign in signs).lower() for sign in (-1, 0, 1))})"
