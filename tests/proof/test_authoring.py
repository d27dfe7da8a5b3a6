"""Starting a folder, its macros and its references."""

import json

import pytest

import analytic_check as ac
from analytic_check.proof_graph.bibliography import Bibliography
from analytic_check.proof_graph.macros import expanded, read_macros

PREAMBLE = r"""
\documentclass{article} \usepackage[margin=1in]{geometry}
% \newcommand{\R}{wrong} \begin{document}
\newcommand{\R}{\mathbb{R}} \newcommand\eps\varepsilon \providecommand{\R}{wrong}
\newcommand*{\norm}[2][2]{\lVert#2\rVert_{#1}}
\newcommand{\be}{\begin{equation}}
\newenvironment{aside}{\def\R{wrong}}{}
\iffalse \renewcommand{\R}{wrong} \fi
\def\pair#1#2{(#1,%
    #2)}
\def\upto#1.{#1}
\newcommand{\loss}{\ensuremath{L_\eps}\xspace}
\DeclareMathOperator*{\argmin}{arg\,min} \DeclarePairedDelimiter\abs{\lvert}{\rvert}
\let\old\phi \let\phi\varphi \let\varphi\old
\newcommand{\again}{\again x} \newcommand{\twice}{a} \newcommand{\twice}{b}
\NewDocumentCommand{\modern}{m}{#1}
\begin{document} \renewcommand{\R}{wrong}
"""
BIBTEX = r"""
% Kept by someone@example.org
@string{ams = "Bull. Amer. Math. Soc."}
@Article{Sard42, author = "Sard, Arthur", title = {The measure of {C}ritical values in $\R^n$},
  journal = ams # " (old)",
  volume = 48, number = 12, pages = {883--890}, year = 1942, month = dec, doi = {10.1000/a\_b}, doi = {second}}
@inproceedings{one, author = {Erd{\H o}s, P\'al and van der Waerden, B. L.},
  title = {100% of A & B <b>}, crossref = {all}}
@misc{two, author = {Erd{\H o}s, P\'al and van der Waerden, B. L.}, date = {1950-03}, url = {javascript:alert(1)}}
@proceedings{all, title = {Collected}, year = 1950, editor = {M{\"u}ller, A. and others}}
@online{no_author, title = {A page}, eprint = {1234.5678}, archivePrefix = {arXiv}}
"""


@pytest.fixture
def started(tmp_path, run):
    assert run("init", tmp_path / "new" / "proof")[0] == 0
    return tmp_path / "new" / "proof"


def test_a_new_folder_is_accepted_as_it_stands(started, run):
    status, printed, _ = run("prove", started, "--step", "confidence")
    printed = " ".join(printed.split())
    assert status == 0
    assert r"$\operatorname{softmax}(u, v)$ is $\sigma(u - v)$; see [Goodfellow et al. 2016, Chapter 6]" in printed
    assert "Ian Goodfellow, Yoshua Bengio and Aaron Courville. Deep Learning. MIT Press, 2016." in printed


def test_init_overwrites_nothing(tmp_path, run):
    (tmp_path / "proof.toml").write_text("mine")
    for target, cause in [(tmp_path, "not empty"), (tmp_path / "proof.toml", "ot a directory"), ("", "name")]:
        status, _, message = run("init", target)
        assert status == 2 and cause in message
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("proof.toml", "mine")]
    assert "steps/tail.toml" in json.loads(run("init", tmp_path / "other", "--json")[1])["files"]


def test_python_regenerates(started):
    step = started / "steps" / "doubt.toml"
    step.write_text(step.read_text().replace("1 - exp(-m)", "1 - 2*exp(-m)"))
    assert ac.prove(started)["doubt"].status == "failed"
    proof = ac.prove(started, step="doubt", regenerate=True)
    assert proof.ok and proof.regenerated.changed == ["certificates/doubt.lemma.json"]
    step.write_text(step.read_text().replace("1 - 2*exp(-m)", "1"))
    proof = ac.prove(started, step=["doubt"], regenerate=True)
    assert not proof.ok and "step doubt" in proof.regenerated.failures[0]


@pytest.mark.parametrize(
    "formula, meant",
    [
        (r"\R^n \Re", r"\mathbb{R}^n \Re"),
        (r"\norm{x} + \norm[\infty] y", r"\lVert x\rVert_{2} + \lVert y\rVert_{\infty}"),
        (r"\pair{\pair ab}\eps", r"((a,b),\varepsilon)"),
        (r"\frac\loss\R", r"\frac{L_\varepsilon}{\mathbb{R}}"),
        (r"\argmin_x", r"\operatorname*{arg\,min}_x"),
        (r"\abs{x}\abs*{y}\abs[\big]z", r"\lvert x\rvert\left\lvert y\right\rvert\big\lvert z\big\rvert"),
        (r"\phi\varphi", r"\varphi\phi"),
    ],
)
def test_macros_expand_as_in_latex(formula, meant):
    for text in (PREAMBLE, PREAMBLE.replace("\n", "\r\n"), PREAMBLE.replace("\n", "\r")):
        assert expanded(formula, read_macros(text, {})) == meant


@pytest.mark.parametrize(
    "formula, cause",
    [
        (r"\again", "without end"),
        (r"\pair a", "argument is missing"),
        (r"\twice", "two different"),
        (r"\upto a.", "delimited"),
        (r"\modern a", "is not read"),
    ],
)
def test_a_macro_that_cannot_be_used(formula, cause):
    with pytest.raises(ac.InputError, match=cause):
        expanded(formula, read_macros(PREAMBLE, {}))


def test_entries_as_text():
    bibliography = Bibliography()
    bibliography.read(BIBTEX)
    assert [bibliography.reference(key)[1:] for key in ("sard42", "one", "two", "all", "no_author")] == [
        (
            "Sard 1942",
            r"Arthur Sard. The measure of Critical values in $\R^n$. "
            "Bull. Amer. Math. Soc. (old), 48(12), 883–890, 1942.",
            "https://doi.org/10.1000/a_b",
        ),
        (
            "Erdős and van der Waerden 1950a",
            "Pál Erdős and B. L. van der Waerden. 100% of A & B <b>. Collected, 1950.",
            "",
        ),
        ("Erdős and van der Waerden 1950b", "Pál Erdős and B. L. van der Waerden. 1950.", ""),
        ("Müller et al. 1950", "A. Müller et al. (ed.). Collected. 1950.", ""),
        ("no_author", "A page. arXiv:1234.5678.", "https://arxiv.org/abs/1234.5678"),
    ]


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("steps/confidence.toml", "{goodfellow2016}", "{goodfelow2016}", "argument: .* did you mean 'goodfellow2016'"),
        ("steps/tail.toml", "status", 'cites = "nobody"\nstatus', "tail.toml: cites: .* no entry 'nobody'"),
        ("references.bib", "Press},", "Press}", "references.bib: .* line 5"),
        ("macros.tex", "{R}}", "{R}", r"macros.tex: a } is missing after \\newcommand\\R"),
        ("proof.toml", '"macros.tex"', '"../macros.tex"', "macros: .* leads out"),
        ("proof.toml", "references.bib", "other.bib", "bibliography: the folder has no file"),
    ],
)
def test_faults_name_their_place(started, file, old, new, message):
    (started / file).write_text((started / file).read_text().replace(old, new))
    with pytest.raises(ac.InputError, match=message):
        ac.prove(started)


def test_the_site_uses_both(started, run, tmp_path):
    (started / "references.bib").write_text(BIBTEX + (started / "references.bib").read_text(), "utf-16")
    (started / "macros.tex").write_text((started / "macros.tex").read_text() + r"\def\abs#1{|#1|}", "utf-8-sig")
    (started / "steps" / "more.toml").write_text(
        "title = 'On $\\R$'\nstatus = 'cited'\ncites = ['Sard42']\n"
        "statement = '''\\cite{one, no_author} and `\\cite{x} $\\R$`\n\n| a | b |\n|---|---|\n| $\\abs x$ | last |'''"
    )
    assert run("report", started, "-o", tmp_path / "site")[0] == 0
    page = (tmp_path / "site" / "steps" / "more.html").read_text()
    assert "<title>more: On ℝ" in page and "<td>last</td>" in page and r"<code>\cite{x} $\R$</code>" in page
    assert '; <a href="../references.html#no_author">no_author</a>]' in page
    listed = (tmp_path / "site" / "references.html").read_text()
    assert listed.count("<li id=") == 4 and "A &amp; B &lt;b&gt;" in listed


def test_a_network_is_called_one_and_shows_no_term_times_zero(write_steps):
    network = 'status = "proved"\n[network.n]\noutputs = "u + 0*v + 0*log(1 + u^2)"\nparameters = ["u", "v"]\n'
    claim = '[[claim]]\nname = "c"\nnetwork = "n"\nquestion = "inductive_bias"\nbox = "0:1"\nexpect = "no"'
    (check,) = ac.prove(write_steps(one=network + claim), regenerate=True)["one"].checks
    assert check.subject["network"] == "y = u + 0*log(1 + u^2)" and check.subject["residual"] == "h = y"


def test_a_formula_written_out_by_elements_has_no_factors_of_one_or_zero():
    assert "h = tanh(x)\n" in f"{ac.zeros('sum([1, 0]*[tanh(x), x])', on=(0, 1))}\n"
    assert "0*log(x)" in str(ac.zeros("sum([1, 0]*[x, log(x)])", on=(1, 2)))
