"""The tour by keys, by links and on a phone, and someone's own lesson in its place."""

import sys

import pytest

from sparsity_lab.cli import main
from sparsity_lab.tabs.tour import STEPS
from tests.browser import harness

PRESS_AT_ONCE = """keys => keys.forEach(key =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true})))"""


def after(page, *keys):
    """No reply can come between the presses."""
    page.page.evaluate(PRESS_AT_ONCE, keys)
    return page.settle().value("tour"), page.value("answer")


def test_it_runs_by_keyboard_and_each_step_has_a_link(visit):
    page = visit().press("Tour", "link")
    assert all(key in page.find(".tour").inner_text() for key in ("↓", "→", "Page Down"))
    page.page.keyboard.press("ArrowDown")
    assert "no cut works" in page.settle().find(".tour").inner_text()
    assert page.value("threshold") == "1"
    assert after(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft") == ("3", "hidden")
    assert page.value("tab") == "theory"
    assert visit("tour=3").link() == page.link()
    page.page.go_back()
    assert "L0 jumps" in page.settle().find(".tour").inner_text()
    assert page.value("alpha") == "0.78"
    page.find(".tour [rel=next]").evaluate("button => { button.click(); button.click() }")
    assert page.settle().value("tour") == "6"
    assert "tour" not in page.press("End the tour").link()


def test_a_clicker_goes_through_every_answer_and_moves_no_slider(visit):
    page = visit("tour=1")
    assert after(page, "PageDown") == ("1", "shown")
    assert after(page, "PageDown", "PageDown", "PageDown") == ("3", "hidden")
    assert after(page, "PageUp") == ("2", "shown")
    assert after(page, "PageUp", "PageUp", "PageUp", "PageUp") == ("1", "hidden")
    page.slider("alpha").press("PageUp")
    assert page.settle().value("alpha") == "0.8"
    page.slider("alpha").press("PageDown")
    assert (page.settle().value("alpha"), page.value("answer")) == ("0.8", "shown")


def test_the_pin_lasts_as_long_as_the_step(visit):
    page = visit("tour=4").press("Pin")
    pin = page.value("pin")
    assert pin.startswith("0.78_")
    assert (page.press("Show me", "link").value("alpha"), page.value("pin")) == ("0.8", pin)
    assert (after(page, "PageUp"), page.value("pin")) == (("4", "hidden"), pin)
    assert page.press("Next", "link").value("pin") == ""


def test_a_link_from_mid_tour_opens_as_it_was_left(visit):
    page = visit("TOUR=2")
    assert page.value("norm") == "none"
    page.open("tour=8").type("alpha", 0.8).press("Lasso", "tab").link()
    page.page.reload()
    assert [page.settle().value(name) for name in ("tour", "tab", "alpha")] == ["8", "lasso", "0.8"]


@pytest.mark.parametrize("viewport", [harness.PHONE, {"width": 375, "height": 667}], ids=["tall", "short"])
def test_on_a_phone_each_steps_plot_is_in_view_below_its_words(visit, viewport):
    page = visit("tour=1", viewport=viewport, has_touch=True, is_mobile=True)
    for step in (step for step in STEPS for _ in ("question", "answer")):
        words, plot = page.find(".tour").bounding_box(), page.find(f"[data-plot={step.plot}]").bounding_box()
        dock = page.page.evaluate(
            """() => Math.min(...[...document.querySelectorAll("aside, aside *")]
              .filter(element => element.checkVisibility() && getComputedStyle(element).position == "fixed")
              .map(element => element.getBoundingClientRect().top))"""
        )
        assert 0 <= words["y"] < words["y"] + words["height"] <= plot["y"] + 1, step.title
        assert plot["y"] + plot["height"] <= dock + 1, step.title
        assert page.find(".tour .words").evaluate("words => words.scrollHeight <= words.clientHeight"), step.title
        after(page, "PageDown")


def test_a_lessons_text_stays_text_both_served_and_exported(browser, tmp_path):
    text = '</script><img src=x onerror="throw 1"> {{ 7 * 7 }} {% raw %} &amp; ${x} <!--'
    lesson, file, port = tmp_path / "lesson.toml", tmp_path / "lesson.html", harness.free_port()
    lesson.write_text(
        "[[step]]\nstart = 'norm=L1'\nreveal = 'alpha=1.23'\n"
        + "".join(f"{key} = '{text}'\n" for key in ("title", "question", "look"))
    )
    assert main(["export", "-o", str(file), "--tour", str(lesson), "--noise", "0", "--alphas", "1,2"]) == 0
    program = "import sys; from sparsity_lab.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "serve", "--port", str(port), "--tour", str(lesson)]
    with harness.Server(command, port) as server:
        for url in (server.url, file.as_uri()):
            page = harness.Visitor(browser, url).open("tour=2")
            assert "Not applied" in page.find("#notices").inner_text()
            assert page.press("Tour", "link").find(".tour").inner_text().count(text) == 2
            assert page.press("Show me", "link").find(".tour").inner_text().count(text) == 2
            assert [page.value(name) for name in ("norm", "alpha")] == ["L1", "1.23"]
            assert page.problems == []
            page.context.close()


def test_a_lesson_with_a_title_paragraphs_an_enlarged_plot_and_a_step_that_asks_nothing(browser, tmp_path):
    lesson, file = harness.ROOT / "assets" / "lessons" / "noisy-labels.toml", tmp_path / "lesson.html"
    assert main(["export", "-o", str(file), "--tour", str(lesson), "--noise", "0", "--alphas", "1,2"]) == 0
    page = harness.Visitor(browser, file.as_uri()).open("tour=1")
    assert "Noisy labels: step 1" in page.find(".tour h2").inner_text()
    assert (page.find(".tour .words p").count(), page.find("[data-move=reveal]").count()) == (2, 0)
    assert page.find(".card").evaluate_all("cards => cards.map(card => card.dataset.plot)") == ["error"]
    assert (after(page, "PageDown"), page.find(".card").count()) == (("2", "hidden"), 4)
    assert after(page, "PageUp", "PageUp")[0] == "1"
    assert page.problems == []
    page.context.close()
