import json
import os
import re
import shutil
import subprocess

import pytest

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.export.latex import formulas
from analytic_check.export.latex.formulas import NotInLatex, formula

SIGNS = r"""50% & #1 a_b {c} ~d ^^5c \input{gone} <e> |f| "g" --h [i]"""


@pytest.fixture
def folder(tmp_path):
    assert main(["init", str(tmp_path / "proof")]) == 0
    return tmp_path / "proof"


def add_step(folder, name, **keys):
    keys = {"title": "A step", "status": "assumed", "statement": "It holds.", **keys}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    (folder / "steps" / f"{name}.toml").write_text("".join(lines))
    cover = folder / "proof.toml"
    cover.write_text(cover.read_text().replace('"confidence"', f'"confidence", "{name}"'))


def typeset(folder, name="main", runs=1):
    """The text of the PDF."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        assert not os.environ.get("CI"), "CI needs pdflatex and pdftotext"
        pytest.skip("no pdflatex or no pdftotext is on PATH")
    for _ in range(runs):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
        assert run.returncode == 0, run.stdout[-1500:]
    return " ".join(subprocess.check_output(["pdftotext", f"{name}.pdf", "-"], cwd=folder, text=True).split())


@pytest.mark.parametrize("name", ["unlearnability", "tanh-approximation"])
def test_the_shipped_proofs_compile_with_every_step_and_formula(name, tmp_path):
    proof = ac.prove(name)
    done = ac.export(proof, to="latex", out=tmp_path)
    assert len(done.exported) == sum(len(step.claims) for step in proof.steps) and not done.skipped
    assert "as its source" not in str(done)
    text = typeset(tmp_path)
    assert "Overfull \\hbox" not in (tmp_path / "main.log").read_text(errors="replace")
    assert text.count("Fully refuted, by one example") == sum(
        bool(s.refutation) and s.fully_refuted for s in proof.steps
    )
    for number, step in enumerate(proof.steps, 1):
        assert f"Step {number}." in text and f"{step.status.capitalize()}:" in text
        assert f"{{{step.status}}}" in (tmp_path / "steps" / f"{step.id}.tex").read_text()


def test_macros_citations_and_links_between_steps_reach_the_pdf(folder, tmp_path):
    assert main(["export", str(folder), "--to", "latex", "-o", str(tmp_path / "out")]) == 0
    text = typeset(tmp_path / "out", runs=2)
    assert "softmax(u, v)" in text and "[1, Chapter 6]" in text and "Deep Learning. MIT Press, 2016" in text
    assert "Proved: the formula is certified" in text and "Rests on tail (1)" in text
    assert main(["export", str(folder), "--to", "latex", "-o", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out/main.pdf").exists()


def test_a_paper_inputs_single_parts_from_a_folder_of_its_own(folder, tmp_path):
    add_step(folder, "odd_one", title='Erdős, "quoted" <x>', statement="$\\bm{x} \\in \\mathscr{F}$ | 中")
    ac.export(folder, to="latex", out=tmp_path / "checked")
    (tmp_path / "paper.tex").write_text(
        r"""\documentclass[twocolumn]{article} \usepackage{amsthm,natbib} \newcommand\R{mine}
        \input{checked/preamble} \input{checked/preamble} \begin{document} \R{} uses Step~\ref{step:doubt}.
        \input{checked/steps/doubt} \input{checked/steps/odd_one} \ACargumentsfalse \input{checked/steps/confidence}
        \input{checked/graph} \input{checked/statuses} \input{checked/summary} \end{document}"""
    )
    text = typeset(tmp_path, "paper", runs=2)
    assert "mine uses Step 1." in text and "??" not in text and "[U+4E2D]" in text
    assert "Take t" in text and "The first entry" not in text


def test_plain_text_stays_text(folder, tmp_path):
    markdown = "\n\n".join(
        [
            SIGNS,
            f"`{SIGNS}`",
            f"```\n{SIGNS}\n\n  \\end{{document}}\n```",
            f"| a | b |\n|---|---|\n| [x] | {SIGNS.replace('|', '')} $x$ |\n| *y* | $$z$$ |",
            "".join(f"{'  ' * depth}- [level] {depth}\n" for depth in range(8)),
            "> 3. first\\\n> [second]\n\n# Heading\n\n---\n\n<b>bold</b> [link](https://example.org/a%20b#c) $5\n\n-",
            "α ≤ ß é Привет \u200b \x07 🙂 " + "w" * 300,
        ]
    )
    add_step(folder, "signs", title=f"{SIGNS} $\\tanh$ $5 or $6", place=SIGNS, statement=markdown, prose=[SIGNS])
    cover = folder / "proof.toml"
    cover.write_text(cover.read_text().replace('"A softmax of two classes"', f"'{SIGNS}'"))
    cover.write_text(cover.read_text().replace('"The network"', f"'{SIGNS} ß'"))
    ac.export(folder, to="latex", out=tmp_path / "out")
    text = typeset(tmp_path / "out", runs=2).replace("˜", "~").replace("ˆ", "^").replace(" ", "")
    assert text.count(SIGNS.replace(" ", "")) >= 8
    assert all(piece in text for piece in ["[level]7", "<b>bold</b>", "example.org/a%20b#c", "tanh$5or$6", "α≤ß"])


@pytest.mark.parametrize(
    "written, expected",
    [
        (r"x \in \R^n", r"x \in \mathbb{R}^n"),
        (r"α ≤ βx \lt 1", r"\alpha \le \beta x < 1"),
        ("a % \\input{b}\n+ c % d", "a + c "),
        (r"\sum_{\substack{a\\b}}", r"\sum_{\substack{a\\b}}"),
        (r"\mathbb{1} \in \mathbb R\ ", r"\mathbf{1} \in \mathbb R\ "),
        (r"x_\max", r"x_{\max}"),
        (r"a \\ b", r"\begin{gathered} a \\ b \end{gathered}"),
        (r"\begin{align*}a&=b\\&=c\end{align*}", r"\begin{aligned}a&=b\\&=c\end{aligned}"),
        (r"\begin{equation}a\label{x}\tag{2}\end{equation}", r"\begin{gathered}a\qquad\text{(2)}\end{gathered}"),
        (r"\text{if α}", r"\text{if \ensuremath{\alpha}}"),
    ],
)
def test_what_only_the_site_reads_is_rewritten(written, expected):
    assert formula(written, "a step") == expected


@pytest.mark.parametrize("written", [r"\input{x}", r"\def\a{b}", "x^^5c", r"\text{^^5c}", "a}", r"\write18{ls}"])
def test_a_formula_can_only_typeset(written):
    with pytest.raises((ac.InputError, NotInLatex)):
        formula(written, "a step")


def test_a_formula_that_latex_lacks_is_shown_as_its_source(folder, tmp_path):
    add_step(folder, "struck", statement=r"We have $\cancel{x}$.")
    assert r"in step struck: LaTeX lacks \cancel" in str(ac.export(folder, to="latex", out=tmp_path / "out"))
    assert r"$\cancel{x}$" in typeset(tmp_path / "out")


def test_latex_has_every_listed_command(folder, tmp_path):
    ac.export(folder, to="latex", out=tmp_path / "out")
    body = [rf"\ifdefined{name}\else\errmessage{{no \string{name}}}\fi" for name in formulas._OTHERS]
    body += [f"${name}$" for name in [*formulas._SYMBOLS, *formulas._symbols().values()]]
    start = r"\documentclass{article}\usepackage{bm,mathrsfs}\input{out/preamble}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([start, *body, r"\end{document}"]))
    assert "α" in typeset(tmp_path, "all")


def test_a_failed_step_is_exported_as_failed(folder, tmp_path, capsys):
    (folder / "certificates/tail.lemma.json").unlink()
    capsys.readouterr()
    assert main(["export", str(folder), "--to", "latex", "-o", str(tmp_path / "out"), "--json"]) == 1
    assert "tail.lemma" in [entry["claim"] for entry in json.loads(capsys.readouterr().out)["skipped"]]
    text = typeset(tmp_path / "out")
    assert "does not replay as its files expect" in text and "Unsupported:" in text and "not established" in text
    assert "the formula is certified" not in text


def test_a_certificate_is_exported_as_its_claims(tmp_path):
    done = ac.export(ac.zeros("tanh(x) - x", on=(-1, 1)), to="latex", out=tmp_path)
    assert done.exported == [{"claim": "zeros", "kind": "zeros", "file": "claims.tex"}]
    assert re.search("h = tanh.*multiplicity 3", typeset(tmp_path))
