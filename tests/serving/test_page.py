"""The page in headless Chromium, whose camera plays a file."""

import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import metafas

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = [
    pytest.mark.xdist_group("detector"),
    pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="install Chromium to test the page"),
]
expect.set_options(timeout=90_000)


@pytest.fixture
def page(frames, tmp_path):
    """On a phone's screen. Its camera sees an attack that the starter lets in."""
    with (camera := tmp_path / "camera.mjpeg").open("wb") as stream:
        for step in range(30):
            Image.fromarray(np.roll(frames[0]["band"], step // 3, axis=1)).save(stream, "JPEG", quality=95)
    options = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={camera}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=options) as browser:
        tab, errors = browser.new_page(viewport={"width": 375, "height": 700}), []
        tab.set_default_timeout(90_000)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield tab
        assert not errors


@pytest.fixture(scope="module")
def file(starter, tmp_path_factory):
    starter.save(made := tmp_path_factory.mktemp("served") / "door")
    return made


def test_from_the_first_load_to_a_downloaded_detector(serve, file, page, starter, frames, save):
    address, asked, before = serve("--detector", file, "--teach"), [], file.read_bytes()
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    page.get_by_text("Start the camera", exact=True).click()
    expect(page.locator("#before strong")).to_have_text("Live")
    expect(page.locator("#boxes rect.live")).to_be_visible()
    for count in (1, 2):
        page.get_by_text("Add as attack").click()
        expect(page.locator("#examples li")).to_have_count(count)
    page.get_by_role("button", name="Teach").click()
    expect(page.locator("#outcome")).to_contain_text("The detector is better")
    expect(page.locator("#examples li").first).to_contain_text("After: attack")
    expect(page.locator("#after strong")).to_have_text("Attack")
    expect(page.locator("#before strong")).to_have_text("Live")
    with page.expect_download() as download:
        page.get_by_text("Download detector").click()
    taught = metafas.load(download.value.path())
    assert download.value.suggested_filename == f"{taught.digest}.detector" and file.read_bytes() == before
    assert [each.score(frames[0]["band"], channels="rgb").verdict for each in (starter, taught)] == ["live", "attack"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert all(url.removeprefix("blob:").startswith(address) for url in asked)

    page.set_input_files("#file", save("band.png", frames[0]["band"]))
    page.get_by_text("Add as live").click()
    page.get_by_text("Add as attack").click()
    expect(page.locator("#examples li")).to_have_count(4)
    page.get_by_role("button", name="Teach").click()
    expect(page.locator("#refusal")).to_contain_text("they are the same picture")
    expect(page.locator("#download")).to_be_hidden()


def test_an_upload_with_a_token_gets_the_retake_advice(serve, file, page, frames, save):
    page.goto(serve("--detector", file, token=(token := "a-throwaway-token-for-tests")))
    expect(page.get_by_label("Token")).to_be_visible()
    page.set_input_files("#file", save("close.png", frames[0]["live"][85:195, 90:200]))
    expect(page.locator("#problem")).to_contain_text("Enter the service's token")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.locator("#before")).to_contain_text("move further from the camera")
    expect(page.locator("#teaching")).to_be_hidden()
