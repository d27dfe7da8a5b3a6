"""A typeset lemma says what its text says."""

import pytest

from analytic_check.proof_graph.lemma_latex import lemma_markdown


@pytest.mark.parametrize(
    "text, latex",
    [
        ("-x^2 <= (-x)^2^k", r"-x^{2} \leq (-x)^{2^{k}}"),
        ("a - (b - c) != -(a + b)*-c*d", r"a - (b - c) \neq -(a + b) \, (-c) \, d"),
        ("(a + b)*c = a/b*2*(1/2)", r"(a + b) \, c = \frac{a}{b} \cdot 2 \cdot \frac{1}{2}"),
        ("(a/b)^2 + x⁻¹ > 1e-3^2", r"\left(\frac{a}{b}\right)^{2} + x^{-1} > (1 \cdot 10^{-3})^{2}"),
        ("not a < 0 or b > 0 and c > 0", r"\text{not }(a < 0) \text{ or } (b > 0 \text{ and } c > 0)"),
        ("a > 0 => b > 0 => 0 < c < 1", r"a > 0 \implies (b > 0 \implies 0 < c < 1)"),
        ("sum(k + 1, k, 0, 3)*lambda = exp(t)^2", r"\left(\sum_{k = 0}^{3} (k + 1)\right) \, \lambda = (e^{t})^{2}"),
        ("diff(x*y, x, 2) = 0", r"\frac{\partial^{2}}{\partial x^{2}} (x \, y) = 0"),
        ("diff(x, x, y) = my_name", r"\operatorname{diff}\mathopen{}(x, x, y) = \mathrm{my\_name}"),
    ],
)
def test_brackets_keep_the_meaning(text, latex):
    assert "".join(lemma_markdown(text, (), {}, {}).split()) == "".join(f"$${latex}$$".split())


def test_a_long_conjunction_is_broken_into_rows():
    shown = lemma_markdown(" and ".join(["(a > 0 or b > 0)"] * 12), (), {}, {})
    assert shown.count(r"( a > 0 \text{ or } b > 0 )") == 12 and shown.count(r"\\ \text{and } &") == 2


def test_every_condition_is_shown():
    shown = lemma_markdown("u > m", ["t > 0", "t < 1"], {"u": "t + 3"}, {"m": ("1", "2")})
    assert shown.endswith(r"assuming $t > 0$; $t < 1$; where $u = t + 3$; for $m \in \{1, 2\}$.")


@pytest.mark.parametrize("text", ["x1 < x_1", "x²^3 > 0", "[a, b][0] = a", "α > alpha"])
def test_what_could_be_misread_stays_as_written(text):
    assert lemma_markdown(text, (), {}, {}) is None
