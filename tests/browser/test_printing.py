"""Every tab on A4, from the hardest start: a phone in the dark theme."""

import io
import re

import pytest
from pypdf import PdfReader

from sparsity_lab.drawing.palette import PALETTE, shade
from sparsity_lab.tabs.registry import TABS
from tests.browser.harness import PHONE

A4_WITHIN_MARGINS = {"width": 703, "height": 1032}
ON_PAPER = """() => {
  const visible = selector => [...document.querySelectorAll(selector)].filter(element => element.checkVisibility())
  return {
    ink: getComputedStyle(document.documentElement).getPropertyValue("--ink").trim(),
    width: document.documentElement.scrollWidth,
    floating: visible("main *").filter(element => /fixed|sticky/.test(getComputedStyle(element).position)).length,
    controls: visible("[type=range], .handle, .menu, main button").length,
    cards: visible(".card").map(card => ({
      whole: getComputedStyle(card).breakInside == "avoid",
      spare: card.getBoundingClientRect().right - card.querySelector(".printed").getBoundingClientRect().right,
      picture: card.querySelector(".printed").outerHTML,
    })),
  }
}"""


@pytest.mark.parametrize("tab", TABS)
def test_a_tab_prints_whole_dark_on_white_and_with_its_settings(visit, tab):
    page = visit(f"tab={tab}", viewport=PHONE, color_scheme="dark")
    settings, plots = page.find("aside [data-setting]").count(), page.find(".card").count()
    page.page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.page.emulate_media(media="print")
    page.page.set_viewport_size(A4_WITHIN_MARGINS)
    paper = page.page.evaluate(ON_PAPER)

    assert (paper["ink"], paper["floating"], paper["controls"]) == (shade("ink"), 0, 0)
    assert paper["width"] <= A4_WITHIN_MARGINS["width"]
    assert page.find("aside [data-setting]").count() == settings
    assert page.find("aside .options label").count() == page.find("aside .options label:has(:checked)").count()
    assert len(paper["cards"]) == plots > 0
    for card in paper["cards"]:
        assert card["whole"]
        assert 0 <= card["spare"] < 10
        colors = {
            f"#{bytes(map(int, rgb)).hex()}" for rgb in re.findall(r"rgba?\((\d+)\D+(\d+)\D+(\d+)", card["picture"])
        }
        colors |= set(re.findall("#[0-9a-f]{6}", card["picture"]))
        assert shade("soft") in colors
        assert not colors & {dark for _, dark in PALETTE.values()}


def test_each_part_of_the_lasso_fits_one_page(visit):
    page = visit("tab=lasso")
    for part in ("regression", "geometry", "bayes", "many"):
        page.go(f"tab=lasso&part={part}").find("[data-tex] svg").first.wait_for()
        assert len(PdfReader(io.BytesIO(page.page.pdf(format="A4"))).pages) == 1, part


def test_printing_leaves_the_page_as_it_was(visit):
    page = visit(color_scheme="dark")
    page.drag(page.pixel("error", 1.2, 0.4), page.pixel("error", 2, 0.1)).page.mouse.move(0, 0)

    def canvases():
        return [canvas.evaluate("canvas => canvas.toDataURL()") for canvas in page.settle().find("canvas").all()]

    before = canvases()
    assert page.page.pdf(format="A4").count(b"/Type /Page\n") == 1
    assert canvases() == before
    assert (page.find(".unzoom").count(), page.page.locator(".printed").count()) == (1, 0)
