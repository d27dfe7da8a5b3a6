"""The site in headless Firefox, whose MathML and fonts differ from Chromium's. Playwright cannot drive Debian's."""

import os
import shutil

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None and not os.environ.get("CI"):
        pytest.skip("no Firefox is on PATH")
    assert path, "CI needs Firefox on PATH"
    folder = tmp_path_factory.mktemp("firefox")
    log = str(folder / "gecko.log")
    driver = Marionette(bin=path, app="fxdesktop", headless=True, port=0, workspace=str(folder), gecko_log=log)
    driver.start_session()
    driver.set_window_rect(width=1280, height=720)
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


def value(firefox, expression):
    return firefox.execute_script(f"return document.fonts.ready.then(() => {expression})", sandbox=None)


def test_the_lecture_has_its_font_and_goes_by_keyboard(firefox, paper_site):
    firefox.navigate((paper_site / "lecture.html").as_uri() + "#theorem-3")
    assert value(firefox, "[...document.fonts].map(font => font.status)") == ["loaded"]
    firefox.actions.sequence("key", "keyboard").send_keys(Keys.ARROW_RIGHT).perform()
    assert "#theorem-3.picture" in firefox.get_url()


def test_a_trace_fills_the_window_and_its_boxes_hold_their_text(firefox, paper_site):
    firefox.navigate((paper_site / "index.html").as_uri() + "#trace-theorem-3")
    assert value(firefox, "Math.abs(document.querySelector('#graph').offsetHeight - innerHeight)") <= 1
    assert "theorem-3" in value(firefox, "document.querySelector('.traced').textContent")
    spills = "text => text.getBBox().width > text.parentNode.querySelector('rect:not(.ring)').getBBox().width"
    assert value(firefox, f"[...document.querySelectorAll('.node text')].filter({spills}).length") == 0
