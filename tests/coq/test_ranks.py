"""Ranks of shapes that the paper's proof lacks."""

import analytic_check as ac

# The outputs with weights a = 1 and b = 2, the inputs, and the rank.
CASES = {
    "more-rows-than-columns": ("a*gelu(b*x)", [1, 2, 3], 2),
    "irrational-factors": ("a*b*exp(x)", [1, 2], 1),
    "kinks": ("a*relu(b*x - 1)", [0, 1, 2], 2),
    "badly-scaled": ("a*1e-30*x + 1e9*sin(b)*x^2", [1, 2], 2),
}
CLAIM = """
[network.{name}]
outputs = "{0}"
parameters = ["a", "b"]
weights = {{ a = 1, b = 2 }}

[[claim]]
name = "{name}"
network = "{name}"
question = "rank"
inputs = {1}
expect = {{ rank = {2} }}
"""


def test_coq_accepts_them(coq, tmp_path):
    (tmp_path / "proof" / "steps").mkdir(parents=True)
    (tmp_path / "proof" / "proof.toml").write_text('title = "Ranks"\n')
    claims = "".join(CLAIM.format(*case, name=name) for name, case in CASES.items())
    step = f'title = "Ranks"\nstatement = "Ranks."\nstatus = "instance"\n{claims}'
    (tmp_path / "proof" / "steps" / "ranks.toml").write_text(step)
    done = ac.export(ac.prove(tmp_path / "proof", regenerate=True), to="coq", out=tmp_path / "coq")
    assert len(done.exported) == len(CASES), done
    text = (tmp_path / "coq" / "ranks.v").read_text("utf-8")
    assert "any_row" in text and "other_row" in text
    assert coq.complaints([text]) == [None]
