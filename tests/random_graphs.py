"""Random functions of one input, over every operation of the graph."""

from fractions import Fraction

from hypothesis import strategies as st

from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.primitives import PRIMITIVES

rationals = st.integers(-24, 24).map(lambda n: Fraction(n, 8)) | st.fractions(-3, 3, max_denominator=7)
_EXPONENTS = st.sampled_from([Fraction(q) for q in (-2, -1, 0, 2, 3, "1/2", "-1/2", "1/3", "3/2")])


def _tame(node):
    return build.mul(3, build.apply("sin", node)) if node.op in ("apply", "power") else node


def _grown(parts):
    return st.one_of(
        st.builds(build.add, parts, parts),
        st.builds(build.sub, parts, parts),
        st.builds(build.mul, parts, parts),
        st.builds(lambda a, q: Node("power", (a,), q), parts, _EXPONENTS),
        st.builds(
            lambda name, a: build.apply(name, _tame(a) if name == "exp" else a),
            st.sampled_from(list(PRIMITIVES)),
            parts,
        ),
        st.builds(build.where, parts, parts, parts),
        st.builds(
            lambda a, b, c: build.matmul(build.concat([a, c]), build.concat([b, 2]), (1, 2, 1)), parts, parts, parts
        ),
        st.builds(
            lambda a, b, c: build.matmul(build.const([c, -1]), build.concat([a, b]), (1, 2, 1)), parts, parts, rationals
        ),
    )


def graphs(size=6):
    leaves = st.sampled_from([build.inputs(1), build.inputs(1), build.PI]) | rationals.map(build.const)
    return st.recursive(leaves, _grown, max_leaves=size)
