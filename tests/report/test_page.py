"""report.html in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.support import HOSTILE, SAMPLE
from tests.support import require


@pytest.fixture(scope="module")
def browser():
    require(chromium := shutil.which("chromium"), "needs chromium")
    with sync_playwright() as playwright:
        # No name resolves, so neither the page nor the browser itself can leave the machine.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments, timeout=300_000)


@pytest.fixture
def page(browser, hostile_report, tmp_path):
    alone = tmp_path / "report.html"
    shutil.copy(hostile_report / "report.html", alone)
    page, incidents = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda incident: incidents.append(incident))
    page.on("request", lambda request: request.url == alone.as_uri() or incidents.append(request))
    page.goto(alone.as_uri())
    yield page
    page.close()
    assert not incidents


def test_the_one_file_shows_its_pictures_and_fits_a_phone(page):
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_browser_sets_predicted_beside_gold(page):
    page.select_option("#board", label="Sample, dev (8 paragraphs)")
    page.select_option("#system", label="plain, seed 1")
    worst = page.inner_text("#paragraph option:checked").partition(" (F1")[0]
    page.click("#next")
    assert page.inner_text("#count") == "2 of 8"
    page.fill("#words", worst.upper())
    assert page.inner_text("#count") == "1 of 1"
    procedure = next(each for each in SAMPLE["dev"] if each.id == worst)
    gold = page.locator("#tracks td:nth-child(2)").all_inner_texts()
    assert tuple(cell.partition(" (")[0] for cell in gold) == procedure.tracks[0].locations
    marked = page.evaluate(
        "[...document.querySelectorAll('.wrong')]"
        ".map(cell => cell.textContent !== cell.previousSibling.textContent)"
    )
    assert marked and all(marked)
    page.fill("#words", "no such words")
    assert page.inner_text("#count") == "No paragraph matches."


def test_a_cause_narrows_the_paragraphs(page):
    everything = page.locator("#paragraph option").count()
    page.select_option("#cause", index=1)
    assert 0 < page.locator("#paragraph option").count() < everything
    assert page.input_value("#cause") in page.inner_text("#mistakes")


def test_names_stay_text(page):
    page.fill("#words", "onerror")
    assert page.inner_text("#tracks th[colspan]") == HOSTILE
    assert f"{HOSTILE} (create)" in page.locator("#tracks td").all_inner_texts()
    assert page.inner_text("#scores tbody td") == HOSTILE
    assert page.locator("img[src=x]").count() == 0
