"""The essentials in a second browser, through its own driver: Playwright drives only its own build of Firefox."""

import base64
import io
import os
import shutil

import numpy as np
import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from pypdf import PdfReader

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.drawing.palette import shade
from sparsity_lab.wording import figures
from tests.browser.harness import LAYER, PROJECTOR, SETTLED, Server
from tests.browser.in_view import IN_VIEW, assert_same

LOOPBACK_ONLY = {"network.dns.disabled": True, "network.proxy.type": 0}
A4_CM = {"width": 21.0, "height": 29.7}


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def open(self, address):
        self.driver.navigate(address)
        return self.settle()

    def settle(self):
        Wait(self.driver, timeout=60).until(lambda _: self.evaluate(f"() => Boolean(({SETTLED})())"))
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return self

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, f".explore {selector}")

    def pixels(self, plot, role):
        """How many of the plot's pixels on the screen have this colour of the palette."""
        picture = imread(io.BytesIO(self.driver.screenshot(self.find(f"[data-plot={plot}] .canvas"), format="binary")))
        return np.all(abs(picture[..., :3] - to_rgb(shade(role))) < 0.02, axis=-1).sum()

    def assert_shows(self, alpha):
        error = sc.solve(alpha, norm="L0").generalization_error
        assert self.find("[data-text='explore/error']").text == figures(error)
        x, y, _ = self.evaluate(LAYER, ["error", "current"])
        assert [*x, *y] == pytest.approx([alpha, error], rel=3e-4)
        for plot in ("density", "selection", "error", "geometry"):
            assert self.pixels(plot, "L0") > 300, plot

    def printed(self):
        reply = self.driver._send_message("WebDriver:Print", {"page": A4_CM, "shrinkToFit": False}, key="value")
        return PdfReader(io.BytesIO(base64.b64decode(reply))).pages


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        reason = "these tests need Firefox: put `firefox` on PATH, or name it in the FIREFOX variable"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    folder = str(tmp_path_factory.mktemp("firefox"))
    driver = Marionette(
        app="fxdesktop", bin=program, port=0, headless=True, prefs=LOOPBACK_ONLY, workspace=folder, gecko_log=folder
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=PROJECTOR["width"], height=PROJECTOR["height"] + 100)
        yield Firefox(driver)
    finally:
        driver.cleanup()


@pytest.fixture(scope="module")
def served(firefox):
    with Server() as server:
        yield server.url


def test_the_first_plots_are_painted(firefox, served):
    firefox.open(f"{served}?theme=light").assert_shows(0.8)


def test_a_slider_moves_the_numbers_and_the_plots(firefox, served):
    firefox.open(f"{served}?theme=light").find("[data-setting=alpha] [type=range]").send_keys(Keys.ARROW_LEFT * 5)
    firefox.settle().assert_shows(0.75)


def test_an_exported_file_shows_each_state_as_the_server_does(firefox, served, tmp_path):
    file = tmp_path / "lecture.html"
    assert main(["export", "-o", str(file), "?theme=light", "--vary", "alpha=0.79:0.8"]) == 0

    def states(address):
        first = firefox.open(address).evaluate(IN_VIEW)
        firefox.find("[data-setting=alpha] [type=range]").send_keys(Keys.ARROW_LEFT)
        firefox.settle().assert_shows(0.79)
        return first, firefox.evaluate(IN_VIEW)

    for recorded, sent in zip(states(file.as_uri()), states(f"{served}?theme=light"), strict=True):
        assert_same(recorded, sent)


def test_explore_prints_on_one_page_with_its_plots(firefox, served):
    (page,) = firefox.open(f"{served}?theme=dark").printed()
    words = page.extract_text()
    # The axes' titles are only in the pictures that stand in for the plots. Firefox prints bold type as outlines.
    for phrase in ("round: no zero", "density P(J)", "examples per input", "share of the relevant inputs"):
        assert phrase in words
