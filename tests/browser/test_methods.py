"""Choosing students, theories and teachers on Explore."""

import sparsity_core as sc
from sparsity_lab.wording import figures


def error(**settings):
    return figures(sc.solve(**settings).generalization_error)


def test_beyond_the_capacity_one_click_gives_a_student_that_works(visit):
    page, settings = visit("noise=0.3&alpha=4&logistic_penalty=5"), {"alpha": 4, "noise": 0.3, "norm": "logistic"}
    assert page.slider("logistic_penalty").count() == 0
    page.press("Use Logistic L1")
    box = page.find("[data-setting=logistic_penalty] [type=text]")
    assert (page.text("error"), box.input_value()) == (error(**settings), f"{sc.solve(**settings).penalty:.3g}")
    page.type("logistic_penalty", 0.1).type("alpha", 3)
    assert (page.text("error"), box.input_value()) == (error(**settings | {"alpha": 3}, penalty=0.1), "0.1")
    assert page.press("Best").link()["logistic_penalty"] == "best"
    assert page.text("error") == error(**settings | {"alpha": 3})


def test_the_switch_changes_the_theory_and_travels_in_the_link(visit):
    page = visit("alpha=0.6").press("Corrected", role="radio")
    assert (page.text("error"), page.link()["rsb"]) == (error(alpha=0.6, norm="L0", rsb=1), "1")


def test_a_list_of_sizes_is_typed_refused_and_kept(visit):
    page = visit().press("List", role="radio")
    assert page.text("error") == error(alpha=0.8, norm="L0", teacher=[1, 1, 1, 4])
    page.type("teacher", "0,5; 3")
    assert page.link()["teacher"] == "0.5,3"
    page.type("teacher", "1, 0")
    assert "non-zero sizes" in page.find("#notices").inner_text()
    page.page.keyboard.press("Tab")
    assert page.find(".sizes").input_value() == "0.5,3"
    page.press("Laplace", role="radio")
    assert page.find(".sizes").count() == 0
    assert page.press("List", role="radio").text("error") == error(alpha=0.8, norm="L0", teacher=[0.5, 3])


def test_a_tooltip_names_a_line_as_the_legend_does(visit):
    page = visit()
    x, y = page.pixel("error", 2, sc.solve(2, norm="none").generalization_error)
    page.page.mouse.move(x - 3, y)
    page.page.mouse.move(x, y)
    assert page.page.locator(".bk-Tooltip b").first.inner_text() == "No penalty"
