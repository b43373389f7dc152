"""The page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.slow

# What sticks out of the window, or of an element that cannot be scrolled.
CLIPPED = """() => [...document.querySelectorAll("html, p, li, h1, .scroll")]
    .filter(e => e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX != "auto")
    .map(e => e.outerHTML.slice(0, 80))"""
SMALLEST_TYPE = """() => Math.min(...[...document.querySelectorAll("main *")]
    .map(e => parseFloat(getComputedStyle(e).fontSize)))"""
IMAGE_SCALES = "() => [...document.images].map(i => i.clientWidth / i.getAttribute('width'))"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.mark.parametrize(("width", "media"), [(360, "screen"), (1280, "screen"), (680, "print")])
def test_the_page_is_silent_offline_and_readable(hostile, browser, width, media):
    page, events = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
    url = (hostile.folder / "report.html").as_uri()
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda asked: asked.url.startswith((url, "data:")) or events.append(asked))
    page.emulate_media(media=media)
    page.goto(url)
    assert events == []
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert min(page.evaluate(IMAGE_SCALES)) > (0.7 if media == "screen" else 0.55)
    assert media == "print" or page.evaluate(SMALLEST_TYPE) >= 11
    assert page.locator("#verdict").bounding_box()["y"] < 300
    assert page.locator("script, img:not([src^='data:'])").count() == 0
    text = page.inner_text("body")
    for label in "<b>x</b>", "<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "a|b":
        assert label in text
