"""The site in headless Chromium, opened from disk. Every test also fails on a console error or an outside request."""

import json
import os
import shutil

import networkx as nx
import pytest
from playwright.sync_api import expect, sync_playwright

from analytic_check.proof_graph.folder import load_folder

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"
PATIENCE = 180_000  # in milliseconds, so that a busy machine fails no test
HOSTILE = """"'><script>window.ran=1</script><img src=x onerror="window.ran=1"></svg></title> ]; a -> b {{ 7 }} /\\N"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None and not os.environ.get("CI"):
        pytest.skip("no Chromium or Chrome is on PATH")
    assert path, "CI needs Chromium or Chrome on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET.split())


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1600, "height": 900}, offline=True, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    page, faults = context.new_page(), []
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    yield page
    context.close()
    assert not faults


def node(page, name):
    return page.locator(f'#graph .node[data-step="{name}"]')


def shown(page):
    return set(
        page.eval_on_selector_all(
            "#graph .node", "nodes => nodes.filter(n => !n.matches('.aside')).map(n => n.dataset.step)"
        )
    )


def related(name):
    folder = load_folder()
    graph = folder.graph
    return {name, *folder.repairs_of(name), *nx.ancestors(graph, name), *nx.descendants(graph, name)}


def test_a_click_opens_a_step_or_traces_it(page, paper_site):
    page.goto((paper_site / "index.html").as_uri())
    everything = shown(page)
    node(page, "theorem-3").click()
    expect(page.locator(".facts .badge")).to_contain_text("refuted")
    page.get_by_text("Trace this step in the graph").click()
    expect(page.locator(".traced")).to_contain_text("theorem-3")
    assert shown(page) == related("theorem-3") != everything
    page.get_by_label("traces it").check()
    node(page, "lemma-1").click()
    assert shown(page) == related("lemma-1")
    page.get_by_text("Show all steps").click()
    assert shown(page) == everything


def test_the_keyboard_does_the_same(page, paper_site):
    order = list(load_folder().steps)
    page.goto((paper_site / "index.html").as_uri())
    page.get_by_label("opens a step").focus()
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    assert shown(page) == related(order[1])
    page.keyboard.press("Escape")
    assert shown(page) == set(order)
    for key, name in (("Enter", order[1]), ("ArrowRight", order[2]), ("ArrowLeft", order[1])):
        page.keyboard.press(key)
        page.wait_for_url(f"**/steps/{name}.html")


def test_each_box_holds_its_text_and_names_its_status(page, paper_site):
    page.goto((paper_site / "index.html").as_uri())
    faulty = page.eval_on_selector_all(
        ".node",
        """nodes => nodes.filter(node => {
            const width = node.querySelector("rect:not(.ring)").getBBox().width;
            const texts = [...node.querySelectorAll(":scope > text")];
            const [frame, label] = [".coq rect", ".coq text"].map(part => node.querySelector(part)?.getBBox().width);
            const spills = label > frame || texts.some(text => text.getBBox().x + text.getBBox().width > width);
            return spills || !texts.at(-1).textContent.endsWith(node.dataset.status);
        }).map(node => node.dataset.step)""",
    )
    assert faulty == []


def test_the_slider_breaks_an_identity_into_isolated_zeros(page, paper_site):
    page.goto((paper_site / "pictures.html").as_uri())
    reading = page.locator(".slider output")
    expect(reading).to_contain_text("identically zero")
    page.locator(".slider input").press("End")
    # cos(3t/2)^2 - cos(t)^2 = -sin(5t/2) sin(t/2), which on -4:4 vanishes at 2 pi k/5 for |k| <= 3.
    expect(reading).to_contain_text("7 isolated zeros")
    expect(page.locator(".slider circle")).to_have_count(7)
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".slider circle")).to_have_count(0)


def test_the_first_screen_has_the_story_in_labels_that_a_room_can_read(page, paper_site):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((paper_site / "index.html").as_uri())
    expect(page.locator(".story li > a")).to_have_count(4)
    expect(page.locator(".main-steps .fault")).to_contain_text("parameter-count")
    expect(page.locator('.main-steps [data-step="wide-networks"]')).to_contain_text("REPAIR")
    bottom, scale = page.locator(".main-steps svg").evaluate(
        "svg => [svg.getBoundingClientRect().bottom, svg.getScreenCTM().a]"
    )
    assert bottom <= 720 and 19 * scale >= 16


def test_a_trace_keeps_its_controls_in_view(page, paper_site):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((paper_site / "index.html").as_uri() + "#trace-corollary-1")
    expect(page.get_by_text("Show all steps")).to_be_in_viewport()
    expect(node(page, "corollary-1")).to_be_in_viewport()


def test_the_lecture_goes_by_keyboard_and_each_slide_fits_a_projector(page, paper_site):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((paper_site / "lecture.html").as_uri() + "#theorem-3")
    slide = page.locator(".slide:not([hidden])")
    for key, part in (("ArrowRight", ".picture"), ("PageDown", ".established"), ("Home", ".story")):
        page.keyboard.press(key)
        expect(slide.locator(part).first).to_be_visible()
    too_tall = page.evaluate(
        """async () => {
            await document.fonts.ready;
            return slides.filter((_, i) => (show(i), document.documentElement.scrollHeight > innerHeight))
                .map(slide => slide.dataset.address);
        }"""
    )
    assert too_tall == []
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]


def test_reset_leaves_the_arrow_keys_and_the_last_step_leads_on(page, paper_site):
    page.goto((paper_site / "steps" / "proposition-1.html").as_uri())
    page.get_by_role("button", name="Reset").click()
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/steps/zero-test.html")
    page.goto((paper_site / "steps" / f"{list(load_folder().steps)[-1]}.html").as_uri())
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/exercises.html")


def test_a_solution_is_hidden_until_asked_for(page, paper_site):
    page.goto((paper_site / "exercises.html").as_uri())
    expect(page.locator("#exercise-1 .command")).to_be_hidden()
    page.locator("#exercise-1 summary").press("Enter")
    expect(page.locator("#exercise-1 .command")).to_be_visible()


def test_the_pages_fit_a_phone_and_load_their_pictures(page, paper_site):
    page.set_viewport_size({"width": 360, "height": 740})
    steps = sorted(paper_site.glob("steps/*.html"), key=lambda file: file.stat().st_size)
    for file in [*paper_site.glob("*.html"), *steps[-5:]]:
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file.name
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), file.name


def test_the_whole_graph_fits_on_paper(page, paper_site):
    page.set_viewport_size({"width": 680, "height": 1000})
    page.emulate_media(media="print")
    page.goto((paper_site / "index.html").as_uri())
    assert page.locator("#graph .proof-graph").bounding_box()["width"] <= 680
    expect(page.locator(".toolbar")).to_be_hidden()


def test_a_long_formula_is_whole_on_paper(page, report, proof, out):
    long = " + ".join(f"x_{{{k}}}" for k in range(40))
    (proof / "steps/apart.toml").write_text(f"title = 'Long'\nstatus = 'assumed'\nstatement = '$${long}$$'")
    assert report() == 0
    page.set_viewport_size({"width": 673, "height": 900})  # A4 within its margins
    page.goto((out / "reading.html").as_uri())
    hidden = "() => Math.max(...[...document.querySelectorAll('.displayed')].map(e => e.scrollWidth - e.clientWidth))"
    assert page.evaluate(hidden) > 100
    page.evaluate("document.fonts.ready.then(() => dispatchEvent(new Event('beforeprint')))")
    page.emulate_media(media="print")
    assert page.evaluate(hidden) == 0


def test_text_from_a_proofs_files_stays_text(page, report, proof, out):
    text = json.dumps(HOSTILE)
    prose = json.dumps(
        HOSTILE + " [a](javascript:window.ran=1) <javascript:window.ran=1> [b](data:text/html,x) ![c](picture.png)"
        " `<script>` $\\text{<script>window.ran=1</script>}$\n\n<script>window.ran=1</script>"
    )
    chapter = f'[[chapter]]\ntitle = {text}\nsteps = ["odd"]'
    (proof / "proof.toml").write_text(f'title = {text}\nfinding = {prose}\nmain = ["odd"]\n{chapter}')
    fields = f"title = {text}\nplace = {text}\nstatement = {prose}\nargument = {prose}\nprose = [{prose}]"
    (proof / "steps" / "odd.toml").write_text(f'{fields}\nstatus = "cited"\ndepends_on = ["base"]')
    fields = f'title = {text}\nstep = "odd"\n'
    (proof / "exercises.toml").write_text(f"[[exercise]]\n{fields}task = {prose}\nsolution = {prose}\nshell = {text}")
    fields += f'caption = {prose}\npanel = [{{claim = "base.odd", label = {prose}}}]\n'
    (proof / "pictures.toml").write_text(f'[[picture]]\n{fields}kind = "slider"\nweight = "w"\nby = 1')
    assert report() == 0
    for file in out.rglob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("window.ran") is None
        intruders = "img, script:not([src], [type='application/json']), a[href^=javascript], a[href^=data]"
        assert page.locator(intruders).count() == 0
        assert page.locator(".home").text_content() == HOSTILE
    page.goto((out / "index.html").as_uri() + "#trace-odd")
    assert node(page, "odd").locator("title").text_content() == HOSTILE
    assert HOSTILE in page.locator(".traced").text_content()
