"""What the pages say, held against the replay."""

import html
import json
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.proof_graph.folder import load_folder, paper_folder
from analytic_check.report.graph import graph_svg

ZEROS = '[[picture]]\nkind = "zeros"\nstep = "middle"\ntitle = "T"\npanel = [{claim = "base.odd", label = "L"}]\n'


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.read_text())).split())


def statuses_in(svg):
    return dict(re.findall(r'data-step="([^"]*)" data-status="([^"]*)"', svg))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_the_papers_graph_has_every_step_and_ten_main_ones(paper_site):
    front, folder = (paper_site / "index.html").read_text(), load_folder()
    assert statuses_in(front) == {name: step.expected for name, step in folder.steps.items()}
    assert front.split('id="graph"')[1].count('class="node main"') == 10
    assert all(f"{name} " in text_of(paper_site / "index.html") for name in folder.steps)


def test_the_picture_in_the_docs_has_the_papers_statuses(paper_site):
    drawn = (Path(__file__).parents[2] / "docs" / "graph.svg").read_text()
    assert statuses_in(drawn) == statuses_in((paper_site / "index.html").read_text()), "see docs/teaching.md to redraw"


def test_the_paper_has_every_kind_of_picture(paper_site):
    page = (paper_site / "pictures.html").read_text()
    assert page.count("<figure") == (paper_folder() / "pictures.toml").read_text().count("[[picture]]")
    assert page.count('class="slider"') == 1
    assert "Not drawn" not in page and "An illustration in floating point" in page


def test_every_link_leads_somewhere(paper_site):
    for page in paper_site.rglob("*.html"):
        for link in map(urlsplit, re.findall(r'(?:href|src)="([^"]*)"', page.read_text())):
            if not link.scheme:
                target = page.parent / link.path if link.path else page
                assert target.is_file(), (page.name, link)
                anchor = f'id="{link.fragment}"'.replace('id="trace-', 'data-step="')
                assert not link.fragment or anchor in target.read_text(), (page.name, link)


def test_a_step_shows_the_kernels_words_and_a_command_that_works(report, proof, out, monkeypatch):
    assert report() == 0
    page = text_of(out / "steps" / "middle.html")
    assert all(words in page for words in ac.prove(proof)["middle"].established)
    assert "Other functions than this one." in page
    monkeypatch.chdir(out)
    (command,) = re.findall(r"analytic-check (verify \S+)", page)
    assert main(command.split()) == 0


def test_a_site_is_the_same_on_every_run_and_names_no_path(report, proof, out, tmp_path, capsys):
    (proof / "pictures.toml").write_text(ZEROS)
    assert report("--json") == 0
    assert json.loads(capsys.readouterr().out) == {"index": str(out / "index.html"), **ac.prove(proof).to_json()}
    first = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert report() == 0
    assert all(path.read_bytes() == content and bytes(tmp_path) not in content for path, content in first.items())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: file.write_text(""),
        lambda file: edit(file, '"zero"', '"nonzero"'),
        lambda file: shutil.copy(file.with_name("middle.origin.json"), file),
    ],
    ids=["missing", "emptied", "edited", "unrelated"],
)
def test_a_spoiled_proof_gets_a_truthful_site(report, proof, out, spoil):
    (proof / "pictures.toml").write_text(ZEROS)
    spoil(proof / "certificates" / "base.odd.json")
    assert report() == 1
    found = statuses_in((out / "index.html").read_text())
    assert found == {"base": "failed", "middle": "unsupported", "top": "unsupported", "apart": "assumed"}
    assert all("does not replay as its files expect" in text_of(page) for page in out.rglob("*.html"))
    assert "which this replay does not confirm" in text_of(out / "index.html")
    page = text_of(out / "steps" / "base.html")
    assert "Claimed, and not established" in page and "✓" not in page and "identically zero" not in page
    assert "Not drawn" in text_of(out / "pictures.html") and not (out / "pictures").exists()


def test_a_certificate_outside_the_folder_is_not_copied(report, proof, out, tmp_path):
    certificate = proof / "certificates" / "base.odd.json"
    certificate.symlink_to(certificate.rename(tmp_path / "private.json"))
    assert report() == 1
    assert not (out / "certificates" / certificate.name).exists()


@pytest.mark.parametrize(
    "formula",
    [r"\nosuchmacro", r"\frac{1", r"\href{javascript:x}{y}", r"\newcommand{\a}{\sqrt{\a}}\a", "{" * 100_000],
    ids=["unknown", "unclosed", "link", "endless", "deep"],
)
def test_a_bad_formula_names_its_step(report, proof, out, capsys, formula):
    edit(proof / "steps" / "top.toml", "$f$", f"${formula}$")
    assert report() == 2
    assert re.search("step top .* formula", capsys.readouterr().err)
    assert not out.exists()


@pytest.mark.parametrize("name", ['a"b', "<script>", "a -> b", "Top", "a\\b", "a#b", "a%2fb"])
def test_an_id_that_is_unsafe_in_a_link_or_a_file_name_is_refused(report, proof, out, name):
    shutil.copy(proof / "steps" / "apart.toml", proof / "steps" / f"{name}.toml")
    assert report() == 2
    assert not out.exists()


def test_ids_like_the_sites_own_names_get_their_own_pages(report, proof, out):
    names = ["index", "graph", "node", "0", "a-b", "a_b"]
    for name in names:
        shutil.copy(proof / "steps" / "apart.toml", proof / "steps" / f"{name}.toml")
    assert report() == 0
    assert all(f"{name}: Unrelated" in text_of(out / "steps" / f"{name}.html") for name in names)
    assert len(statuses_in((out / "index.html").read_text())) == 4 + len(names)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"zeros"', '"pie"', "is not one of"),
        ('"zeros"', '"poles"', "claims of the kind taylor"),
        ('"zeros"', '"slider"\nweight = "v"\nby = 1', "no such weight"),
        ('"zeros"', '"slider"\nweight = "w"\nby = 1e400', "cannot be drawn"),
        ('"zeros"', '"descent"\nrate = 1\nlimit = [0, 0]', "a plane needs"),
        ('"middle"', '"nowhere"', "no step named"),
        ("base.odd", "base.even", "has no claim"),
        ('"L"', "'$\\oops$'", "cannot be rendered"),
        ('title = "T"', 'title = "T"\ncolour = 1', "unknown key"),
    ],
)
def test_a_bad_picture_names_its_place(report, proof, capsys, old, new, cause):
    (proof / "pictures.toml").write_text(ZEROS.replace(old, new))
    assert report() == 2
    error = capsys.readouterr().err
    assert "pictures.toml: picture[1]" in error and cause in error


def test_titles_show_their_formulas_and_prices_stay_text(report, proof, out):
    edit(proof / "steps" / "top.toml", '"Odd networks fit no constant"', r"'On $\tanh^2 x$, for $5 or $6 *each*'")
    assert report() == 0
    assert not any("\\tanh" in text_of(page) for page in out.rglob("*.html"))
    assert "for $5 or $6 *each*" in text_of(out / "steps" / "top.html")


def test_the_handout_has_a_title_a_summary_and_a_key(report, out):
    assert report() == 0
    assert "<h1>A small proof</h1>" in (out / "reading.html").read_text()
    assert all(words in text_of(out / "reading.html") for words in ("tangent is odd", "taken from the literature"))


def test_the_graph_is_well_formed_and_leaves_out_implied_arrows(proof):
    edit(proof / "steps" / "top.toml", '"Odd networks fit no constant"', r'"\"]; a -> b </text>&\u0001"')
    svg = ElementTree.fromstring(graph_svg(ac.prove(proof)))
    arrows = {(part.get("data-tail"), part.get("data-head")) for part in svg if part.get("data-tail")}
    assert arrows == {("base", "middle"), ("middle", "top")}
    assert '"]; a -> b </text>&' in "".join(svg.itertext())
    assert not any(part.get("href") for part in svg.iter())
