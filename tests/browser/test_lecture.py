"""What ties the tabs together: Play and Pin, sharing, and a connection that drops."""

import re

import numpy as np
import pytest

import sparsity_core as sc
from tests.browser import harness


def test_play_sweeps_and_stops_at_once(visit):
    page = visit("alpha=0.3")
    page.find("[data-play]").click()
    page.page.wait_for_function("Number(sparsityLab.values.alpha) > 0.5")
    stopped = page.page.evaluate("document.querySelector('[data-play]').click(), sparsityLab.values.alpha")
    for _ in range(5):  # A sweep would move on in any of these frames.
        page.settle()
    assert page.settle().layer("error", "current")[0] == pytest.approx([float(stopped)])


def test_a_pin_keeps_its_curves_and_travels_in_the_link(visit):
    page = visit("alpha=0.6")
    pinned = page.layer("selection", "L0")
    page.press("Pin").type("alpha", 1).link()
    link = page.page.url.partition("?")[2]
    copy = page.go().go(link)
    assert np.array_equal(copy.layer("selection", "pinned"), pinned)
    assert copy.press("Pin").layer("selection", "pinned")[0].size == 0


def test_copying_and_downloading(visit):
    page = visit("alpha=0.6", permissions=["clipboard-read", "clipboard-write"])
    copied = {}
    for name in ("Copy link", "Copy as Python"):
        page.page.get_by_text("Share", exact=True).click()
        page.press(name).find("#copied-title").filter(has_text=name.split()[-1] + " copied").wait_for()
        copied[name] = page.page.evaluate("navigator.clipboard.readText()")
        page.page.keyboard.press("Escape")
    assert "alpha=0.6&sparsity=0.05" in copied["Copy link"]
    assert "sc.solve(alpha=0.6," in copied["Copy as Python"]
    for name, content in (
        ("Data as CSV", b"series,piece"),
        ("Picture as SVG", b"<svg"),
        ("Picture as PNG", b"PNG"),
    ):
        page.find("[data-plot=error] summary").click()
        with page.page.expect_download() as download:
            page.press(name)
        assert content in download.value.path().read_bytes()[:400]


def test_a_click_on_a_phase_map_sets_the_sliders(visit):
    page = visit("tab=theory&topic=maps")
    page.page.wait_for_function("!document.querySelector('.theory .note:not([hidden])')")
    assert page.settle().layer("sparsity-map", "end point")[1] == pytest.approx([0.062], abs=1e-3)
    page.page.mouse.click(*page.pixel("noise-map", 2, 0.1))
    assert [float(page.settle().value(name)) for name in ("alpha", "noise")] == pytest.approx([2, 0.1], rel=0.04)
    assert "L1 wins" in page.text("sentence")


def test_the_equations_are_typeset_with_live_values(visit):
    page = visit().press("Theory", "tab")
    page.find(".equations [data-tex] svg").first.wait_for()
    assert page.page.locator("[data-mml-node=merror]").count() == 0
    assert f"{sc.solve(0.8, norm='L0').order_parameters['K']:#.4g}" in page.text("values")


def test_small_ticks_are_plain_decimals(visit):
    ticks = visit("tab=theory&sparsity=0.001&teacher=gaussian").page.evaluate(
        """() => {
          const axis = sparsityLab.cards.kept.view.axis_views.find(view => view.dimension == 1)
          return axis.compute_labels(axis.tick_coords.major[1]).items.map(label => label.text)
        }"""
    )
    assert ticks[:3] == ["0", "0.001", "0.002"]


def test_the_paper_draws_its_figures_and_links_to_them(visit):
    page = visit("tab=paper")
    assert page.layer("figure-1", "minimum")[0][-1] == pytest.approx(0.9873, abs=1e-4)
    assert "0.78895" in page.text("first_order")
    page.find("#figure-6 a").click()
    assert (page.settle().value("tab"), page.value("noise")) == ("theory", "inf")
    assert page.layer("kept", "counting bound")[0].size > 0


def test_every_control_has_an_accessible_name(visit):
    page = visit()
    for tab in ("explore", "theory", "experiment", "lasso"):
        outline = page.go(f"tab={tab}").page.locator("body").aria_snapshot()
        controls = re.findall(r"- (?:slider|textbox|radio|checkbox|button|link)\b(.*)", outline)
        assert len(controls) > 10
        assert all(control.startswith(' "') for control in controls), tab


def test_a_dropped_connection_comes_back_with_its_state(browser):
    with harness.Server() as first:
        page = harness.Visitor(browser, first.url).open("norm=L1").type("alpha", 1.3)
    page.find("#offline").wait_for()
    page.slider("noise").press("ArrowRight")
    with harness.Server(port=first.port):
        page.page.locator("#offline").wait_for(state="hidden")
        expected = sc.solve(1.3, noise=0.001).generalization_error
        assert page.settle().layer("error", "current")[1] == pytest.approx([expected])
    page.context.close()
