"""The tour by keys, by links and on a phone, and someone's own lesson in its place."""

import re
import sys

import pytest

from sparsity_lab.cli import main
from sparsity_lab.tabs.lesson import read_lesson, state_of
from sparsity_lab.tabs.tour import LESSONS, STEPS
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
    assert {"tour": "3", "tab": "theory", "alpha": "0.4"}.items() <= page.link().items()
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
    page.go("tour=8").type("alpha", 0.8).press("Lasso", "tab").link()
    page.page.reload()
    assert [page.settle().value(name) for name in ("tour", "tab", "alpha")] == ["8", "lasso", "0.8"]


def test_show_me_keeps_an_enlarged_plot_and_escape_works_from_a_number_box(visit):
    page = visit("tour=4")
    page.find("[data-plot=error] .enlarge").click()
    assert (page.settle().press("Show me", "link").value("alpha"), page.find(".card").count()) == ("0.8", 1)
    assert (after(page, "PageUp"), page.find(".card").count()) == (("4", "hidden"), 1)
    box = page.find("[data-setting=alpha] [type=text]")
    box.fill("0.5")
    box.press("Escape")
    assert (box.input_value(), page.settle().find(".card").count()) == ("0.78", 1)
    box.press("Escape")
    assert page.settle().find(".card").count() == 4
    page.find("[data-plot=error] .enlarge").click()
    assert page.settle().press("Next", "link").find(".card").count() == 4


# The top and bottom of each part, and the words in sight.
SCREEN = """plot => {
  const shown = selector => [...document.querySelectorAll(selector)].filter(element => element.checkVisibility())
  const span = selector => (({top, bottom}) => [top, bottom])(shown(selector)[0].getBoundingClientRect())
  const docked = shown("aside, aside *").filter(element => getComputedStyle(element).position == "fixed")
  const [words] = shown(".tour .words")
  return {
    bar: span(".tour"),
    headline: span(".summary"),
    plot: span(`[data-plot="${plot}"]`),
    floor: Math.min(innerHeight, ...docked.map(element => element.getBoundingClientRect().top)),
    cut: words.scrollHeight > words.clientHeight,
    text: shown(".content")[0].innerText,
    settings: shown("aside [type=text]").map(box => box.value).join(" "),
  }
}"""
NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?%?")


def values_in(text):
    return [float(each.rstrip("%").replace(",", "")) / (100 if "%" in each else 1) for each in NUMBER.findall(text)]


def answers_among(text, step, settings=""):
    """The numbers that only the step's answer quotes, and that a number in the text rounds to. One digit is chance."""
    found = []
    for quoted in set(NUMBER.findall(step.look)) - set(NUMBER.findall(f"{step.question} {settings}")):
        digits = len(quoted.rstrip("%").partition(".")[2]) + 2 * ("%" in quoted)
        rounded = {round(value, digits) for value in values_in(text)}
        found += [quoted] if len(quoted) > 1 and round(values_in(quoted)[0], digits) in rounded else []
    return found


def assert_steps_can_be_taught(page, steps):
    is_wide = page.page.viewport_size["width"] > 900
    for step, asking in [(each, asks) for each in steps for asks in (True, False) if each.question or not asks]:
        seen, where = page.page.evaluate(SCREEN, step.plot or state_of(step, True).enlarge), (step.title, asking)
        (_, bar), (top, bottom), headline = seen["bar"], seen["plot"], seen["headline"]
        assert (seen["bar"][0] >= 0, seen["cut"]) == (True, False), where
        assert bar - 1 <= top < bottom <= seen["floor"] + 1, where
        # A phone has room for the plot alone, but no headline may be cut in two.
        assert bar <= headline[0] < headline[1] <= top or (headline[1] <= bar and not is_wide), where
        if asking:
            assert answers_among(seen["text"], step, seen["settings"]) == [], where
            assert "should match" not in seen["text"], where
        assert page.find(".covered").count() == (asking and step.cover == "plot"), where
        after(page, "PageDown")


SCREENS = {
    "laptop": {"viewport": harness.LAPTOP},
    "phone": {"viewport": harness.PHONE, "has_touch": True, "is_mobile": True},
    "short phone": {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True},
}


@pytest.mark.parametrize("screen", SCREENS)
def test_each_step_has_its_plot_in_view_its_headline_clear_and_no_answer_with_its_question(visit, screen):
    page = visit("tour=1", **SCREENS[screen])
    assert_steps_can_be_taught(page, STEPS)
    assert answers_among(page.go("tour=3&answer=shown").find(".content").inner_text(), STEPS[2]) == ["7.7%"]


@pytest.mark.parametrize("lesson", ["why-zeros", "assets/lessons/noisy-labels.toml"])
def test_so_has_each_step_of_a_lesson(browser, lesson):
    with harness.own_command("--tour", lesson) as server:
        for screen in ("laptop", "phone"):
            page = harness.Visitor(browser, server.url, **SCREENS[screen])
            assert_steps_can_be_taught(page.open("tour=1"), read_lesson(LESSONS.get(lesson, harness.ROOT / lesson)))
            assert page.problems == []
            page.context.close()


def test_a_lessons_text_stays_text_both_served_and_exported(browser, tmp_path):
    text = '</script><img src=x onerror="throw 1"> {{ 7 * 7 }} {% raw %} &amp; ${x} <!--'
    lesson, file, port = tmp_path / "lesson.toml", tmp_path / "lesson.html", harness.free_port()
    lesson.write_text(
        "[[step]]\nstart = 'norm=L1'\nreveal = 'alpha=1.23'\n"
        + "".join(f"{key} = '{text}'\n" for key in ("title", "question", "look"))
    )
    assert main(["export", "-o", str(file), "--tour", str(lesson), "?norm=L1"]) == 0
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
    assert main(["export", "-o", str(file), "--tour", str(lesson), "?norm=L1"]) == 0
    page = harness.Visitor(browser, file.as_uri()).open("tour=1")
    assert "Noisy labels: step 1" in page.find(".tour h2").inner_text()
    assert (page.find(".tour .words p").count(), page.find("[data-move=reveal]").count()) == (2, 0)
    assert page.find(".card").evaluate_all("cards => cards.map(card => card.dataset.plot)") == ["error"]
    assert (after(page, "PageDown"), page.find(".card").count()) == (("2", "hidden"), 4)
    assert after(page, "PageUp", "PageUp")[0] == "1"
    assert page.problems == []
    page.context.close()
