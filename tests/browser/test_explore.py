import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.geometry.problem import LESSON_MATRIX
from tests.browser.harness import PHONE


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def on_track(page, setting, share):
    box = page.slider(setting).bounding_box()
    return box["x"] + 9 + share * (box["width"] - 18), box["y"] + box["height"] / 2


def assert_shows_the_core(page):
    settings = {name: float(page.value(name)) for name in ("sparsity", "noise")} | {"teacher": page.value("teacher")}
    alpha, threshold = float(page.value("alpha")), float(page.value("threshold"))
    for norm in ("none", "L1", "L0"):
        solution = sc.solve(alpha, norm=norm, **settings)
        J, density = page.layer("density", norm)
        smooth = (abs(J) > 1.001 * solution.gap) & (density > 1e-4)
        assert density[smooth] == pytest.approx(solution.density(J[smooth]), rel=1e-4)
        assert page.layer("selection", norm)[0][0] == pytest.approx(solution.precision_recall(0)[1])
        alphas, errors = (values[1:40:3] for values in page.layer("error", norm))
        assert errors == pytest.approx(sc.learning_curve(alphas, norm=norm, **settings).generalization_error, rel=1e-5)
    chosen = sc.solve(alpha, norm=page.value("norm"), **settings)
    assert np.ravel(page.layer("selection", "current")) == pytest.approx(chosen.precision_recall(threshold)[::-1])
    assert np.ravel(page.layer("error", "current")) == pytest.approx([alpha, chosen.generalization_error])
    assert (page.text("error"), page.text("n_eff")) == (
        f"{chosen.generalization_error:#.3g}",
        f"{chosen.n_eff:#.3g}",
    )


def test_it_opens_on_the_papers_example(visit):
    page = visit()
    assert_shows_the_core(page)
    assert "near-perfect" in page.text("sentence")
    assert "an approximation" in page.find(".badge").inner_text()
    assert page.labels("density", "zeros weight") == ["95.2% exactly zero   "]


def test_plots_follow_a_drag_before_it_ends_and_history_does_not_grow(visit):
    page = visit()
    entries = page.page.evaluate("history.length")
    page.page.mouse.move(*on_track(page, "alpha", 0.43))
    page.page.mouse.down()
    page.page.mouse.move(*on_track(page, "alpha", 0.25), steps=20)
    assert float(page.settle().value("alpha")) < 0.5
    assert_shows_the_core(page)
    page.page.mouse.up()
    assert page.link()["alpha"] == page.value("alpha")
    assert page.page.evaluate("history.length") == entries


def test_track_keyboard_typing_and_reset(visit):
    page = visit()
    first = page.link()
    page.page.mouse.click(*on_track(page, "sparsity", 0.6))
    assert float(page.settle().value("sparsity")) > 0.09
    page.slider("noise").press("ArrowRight")
    page.type("alpha", "1,234e0").choose("teacher", "gaussian")
    page.find("[value=L0]").press("ArrowLeft")
    assert [page.settle().value(name) for name in ("noise", "alpha", "norm")] == ["0.001", "1.234", "L1"]
    assert_shows_the_core(page)
    page.type("alpha", "500")
    assert "[0.001, 100]" in page.find("#notices").inner_text()
    assert page.find("[data-setting=alpha] [type=text]").input_value() == "1.234"
    assert page.press("Reset").link() == first


def test_beyond_capacity_nothing_is_stale(visit):
    page = visit("noise=0.1").type("alpha", 5)
    assert "No weights fit every label" in page.text("sentence")
    assert (page.text("capacity"), page.text("error")) == ("4.52", "–")
    assert page.find(".note").count() == 2
    assert not any(
        page.layer(plot, name)[0].size for plot, name in (("density", "L0"), ("selection", "L1"), ("error", "current"))
    )
    assert page.layer("error", "beyond capacity")[0].min() == pytest.approx(sc.capacity(noise=0.1))


def test_a_bad_link_stays_text_and_the_rest_applies(visit):
    page = visit("teacher=<img src=x onerror=alert(1)></script>&norm=l1&alpha=0,6&sparsity=7")
    notices = page.find("#notices li").all_inner_texts()
    assert "<img src=x onerror=alert(1)></script>" in notices[0]
    assert "sparsity" in notices[1]
    assert page.page.locator("#notices img").count() == 0
    assert (page.value("norm"), page.value("alpha")) == ("L1", "0.6")


def test_handles_move_by_mouse_and_keyboard(visit):
    page = visit("norm=L1")
    start = centre(page.find(".handle[data-x=threshold]"))
    page.drag(start, (page.pixel("density", 5, 1)[0], start[1]))
    assert float(page.value("threshold")) == pytest.approx(5, abs=0.1)
    assert_shows_the_core(page)
    assert page.labels("geometry", "verdicts")[1] == "corner: w₂ = 0"
    page.drag(page.pixel("geometry", 0.5, 0.2), page.pixel("geometry", 0.4, 0.4))
    page.find(".handle[data-x=radius]").press("ArrowLeft")
    w1, w2, radius = (float(page.settle().value(name)) for name in ("w1", "w2", "radius"))
    assert (w1, w2) == pytest.approx((0.4, 0.4), abs=0.015)
    assert radius > 0.25
    expected = sc.geometry.constrained_minimum((w1, w2), LESSON_MATRIX, radius).w
    assert np.ravel(page.layer("geometry", "solution")) == pytest.approx(expected)
    assert page.labels("geometry", "verdicts")[1] == "side: no zero"


def test_on_a_phone_a_finger_drags_the_optimum_and_nothing_overflows(visit):
    page = visit("norm=L1", viewport=PHONE, has_touch=True, is_mobile=True)
    assert page.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.page.evaluate("scrollTo(0, 1e5)")
    for setting in ("alpha", "sparsity", "noise"):
        assert 0 < page.slider(setting).bounding_box()["y"] < PHONE["height"]
    touch = page.context.new_cdp_session(page.page)
    for kind, points in (
        ("Start", [(0.5, 0.2)]),
        ("Move", [(0.4, 0.1)]),
        ("Move", [(0.2, -0.2)]),
        ("End", []),
    ):
        fingers = [dict(zip("xy", page.pixel("geometry", *point), strict=True)) for point in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert [float(page.settle().value(name)) for name in ("w1", "w2")] == pytest.approx([0.2, -0.2], abs=0.015)


def test_zoom_survives_a_slider_move_until_it_is_reset(visit):
    page = visit()
    shown = "['start', 'end'].map(end => sparsityLab.cards.error.view.model.x_range[end])"
    page.drag(page.pixel("error", 1, 0.4), page.pixel("error", 2, 0.1))
    assert page.type("alpha", 30).page.evaluate(shown) == pytest.approx([1, 2], abs=0.02)
    assert page.press("Reset zoom").page.evaluate(shown) == [0, 40]


def test_dark_follows_the_system_and_the_switch(visit):
    page = visit(color_scheme="dark")
    line = "sparsityLab.cards.error.view.model.renderers.find(({name}) => name == 'L1').glyph.line_color.value"
    dark = page.page.evaluate(line)
    page.press("Switch between light and dark")
    assert (dark, page.page.evaluate(line), page.link()["theme"]) == ("#56b4e9", "#0072b2", "light")
