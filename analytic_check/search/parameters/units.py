"""A function of the input as a sum of units of one family, and an entire part."""

from typing import NamedTuple

from analytic_check.kernel import Poly
from analytic_check.network.graph import Node
from analytic_check.search.parameters.polynomials import WeightAlgebra
from analytic_check.theories.parameters import GAUSSIAN, MISH, TANH, Family, Unit


class Units(NamedTuple):
    step: str  # of the evidence
    family: Family
    units: list[Unit]
    entire: Node


def as_units(algebra: WeightAlgebra, p: Poly, integral: Poly) -> Units | None:
    """p is a derivative of the integral, whose error functions tell which Gaussians to look for."""
    if atoms := sorted(a for a in algebra.moving_atoms(p) if not _is_entire(algebra, a)):
        return _with_poles(algebra, p, atoms)
    calls = (algebra.calls.get(a, ("", p)) for a in sorted(algebra.moving_atoms(integral)))
    return _with_gaussians(algebra, p, [argument for name, argument in calls if name == "erf"])


def _is_entire(algebra: WeightAlgebra, atom: int) -> bool:
    name, body = algebra.calls.get(atom, (algebra.atoms[atom].kind, algebra.atoms[atom].body))
    is_known = name in ("exp", "sin", "cos", "erf")
    return atom in algebra.x or (is_known and all(_is_entire(algebra, a) for a in algebra.moving_atoms(body)))


def _with_poles(algebra: WeightAlgebra, p: Poly, atoms: list[int]) -> Units | None:
    parts, calls = p.coefficients(atoms), [algebra.calls.get(atom, ("", p)) for atom in atoms]
    if any(len(m) > 1 for m in parts) or any(name != "tanh" for name, _ in calls):
        return None
    inner = [_inside_softplus(algebra, argument) for _, argument in calls]
    step, family = ("mish_poles", MISH) if all(inner) else ("poles", TANH)
    units = []
    for atom, (_, argument), line in zip(atoms, calls, inner, strict=True):
        own = {m[0][1]: part for m, part in parts.items() if m and m[0][0] == atom}
        if not (unit := _unit(algebra, line if line and family is MISH else argument, own, family)):
            return None
        units.append(unit)
    return Units(step, family, units, algebra.graph(parts.get((), algebra.lift(0))))


def _inside_softplus(algebra: WeightAlgebra, p: Poly) -> Poly | None:
    for name, inner in (algebra.calls.get(atom, ("", p)) for atom in algebra.moving_atoms(p)):
        for argument in (inner, -inner) if name == "softplus" else ():
            if not algebra.softplus(argument) - p:
                return argument
    return None


def _with_gaussians(algebra: WeightAlgebra, p: Poly, arguments: list[Poly]) -> Units | None:
    units = []
    for argument in arguments:
        square = argument * argument
        gaussian, atoms = algebra.exp(-square), algebra.moving_atoms(p) - set(algebra.x)
        (monomial,) = gaussian.coefficients(atoms)
        if monomial and (part := p.coefficients(atoms).get(monomial)):
            own = part * algebra.term(dict(monomial)) * algebra.exp(square)
            if not (unit := _unit(algebra, argument, {1: own}, GAUSSIAN)):
                return None
            units.append(unit)
            p -= own * gaussian
    is_polynomial = algebra.moving_atoms(p) <= set(algebra.x) and all(map(p.is_polynomial_in, algebra.x))
    return Units("gaussians", GAUSSIAN, units, algebra.graph(p)) if units and is_polynomial else None


def _unit(algebra: WeightAlgebra, argument: Poly, by_power: dict, family: Family) -> Unit | None:
    x, zero = algebra.x, algebra.lift(0)
    if any(algebra.moving_atoms(q) - set(x) or not all(map(q.is_polynomial_in, x)) for q in by_power.values()):
        return None
    line = argument.coefficients(x)
    if algebra.moving_atoms(argument) - set(x) or not set(line) <= {(), *(((a, 1),) for a in x)}:
        return None
    if any(n.denominator > 1 or not 1 <= n <= family.power for n in by_power):
        return None
    terms = {
        (tuple(int(dict(m).get(a, 0)) for a in x), int(n)): algebra.graph(c)
        for n, p in by_power.items()
        for m, c in p.coefficients(x).items()
    }
    return Unit(tuple(algebra.graph(line.get(((a, 1),), zero)) for a in x), algebra.graph(line.get((), zero)), terms)
