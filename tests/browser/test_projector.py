"""What a lecture hall sees: named lines, enlarged plots, and nothing cut off."""

import itertools

import pytest

from tests.browser.harness import PHONE, PROJECTOR

COUNT_PAINTS = """() => {
  window.painted = []
  for (const [name, {view}] of Object.entries(sparsityLab.cards)) {
    for (const canvas of view ? ["primary", "overlays"] : []) {
      const layer = view.canvas_view[canvas], prepare = layer.prepare.bind(layer)
      layer.prepare = () => (painted.push(`${name} ${canvas}`), prepare())
    }
  }
}"""
BOXES = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
CUT_OFF = "elements => elements.filter(element => element.scrollWidth > element.clientWidth).map(({value}) => value)"


def within(inner, outer):
    return all(outer[low] - 1 <= inner[low] and inner[high] <= outer[high] + 1 for low, high in SIDES)


def overlap(one, other):
    return all(one[low] < other[high] and other[low] < one[high] for low, high in SIDES)


SIDES = ("left", "right"), ("top", "bottom")


@pytest.mark.parametrize("viewport", [PROJECTOR, PHONE], ids=["projector", "phone"])
def test_lines_are_named_inside_their_plot_and_no_name_covers_another(visit, viewport):
    page = visit(viewport=viewport)
    assert page.find("[data-plot=error] .direct li").all_inner_texts() == ["No penalty", "L1", "L0"]
    for query in ("norm=convex&alpha=0.3", "norm=logistic&noise=0.2&alpha=2", "compare=1&noise=0.05&norm=Lp"):
        for card in page.open(query).find(".card").all():
            names = card.locator(".direct li:visible").evaluate_all(BOXES)
            (stage,) = card.locator(".stage").evaluate_all(BOXES)
            assert len(names) >= 3
            assert all(within(name, stage) for name in names), query
            assert not any(overlap(*pair) for pair in itertools.combinations(names, 2)), query


@pytest.mark.parametrize("query", ["rsb=1&noise=0.05", "norm=logistic&noise=0.2&alpha=2", "norm=Lp", "alpha=5&noise=1"])
def test_explore_fits_a_projector_with_any_method(visit, query):
    overflow = "boxes => boxes.map(box => box.scrollHeight - box.clientHeight)"
    assert visit(query).page.locator("html, .explore > *").evaluate_all(overflow) == [0, 0, 0]


def test_a_move_of_alpha_paints_no_axis_and_of_the_error_plot_only_the_marker(visit):
    page = visit("alpha=1")
    page.page.evaluate(COUNT_PAINTS)
    page.slider("alpha").press("ArrowRight")
    assert sorted(page.settle().page.evaluate("painted")) == [
        "density overlays",
        "error overlays",
        "selection overlays",
    ]


def test_hovering_reads_the_newest_data(visit):
    page = visit("norm=L1").type("sparsity", 0.1)
    alphas, errors = page.layer("error", "L1")
    page.page.mouse.move(*page.pixel("error", alphas[100], errors[100]), steps=2)
    page.page.get_by_text(f"{alphas[100]:.4g}, {errors[100]:.4g}").wait_for()
    page.page.emulate_media(media="print")
    assert page.find(".bk-Tooltip").count() == 0


def test_an_enlarged_plot_travels_in_the_link_and_escape_brings_the_others_back(visit):
    size = "parseFloat(sparsityLab.cards.error.view.model.below[0].major_label_text_font_size)"
    page = visit().press("Enlarge: How often is it wrong on new examples?")
    assert page.link()["enlarge"] == "error"
    copy = visit(page.page.url.partition("?")[2])
    assert (copy.find(".card").count(), copy.page.evaluate(size)) == (1, 19.5)
    copy.type("alpha", 0.5).slider("alpha").press("Escape")
    assert (copy.settle().find(".card").count(), copy.page.evaluate(size)) == (4, 13)
    assert copy.layer("selection", "current")[0] == pytest.approx(
        page.type("alpha", 0.5)
        .press("Enlarge: How often is it wrong on new examples?")
        .layer("selection", "current")[0]
    )
    assert "enlarge" not in copy.link()


@pytest.mark.parametrize("tab", ["plan", "theory", "experiment", "lasso"])
def test_each_plot_can_fill_its_tab_and_no_control_is_lost(visit, tab):
    page = visit(f"tab={tab}")
    controls = page.find("[data-setting]").count()
    for name in page.find(".card").evaluate_all("cards => cards.map(card => card.dataset.plot)"):
        page.find(f"[data-plot={name}] .enlarge").click()
        (card,) = page.settle().find(".card").evaluate_all(BOXES)
        assert (card["width"] > 1000, card["height"] > 400, card["bottom"] <= PROJECTOR["height"]) == (True,) * 3, name
        assert page.find("[data-setting]").count() == controls
        page.page.keyboard.press("Escape")
        page.settle()


def test_a_button_that_goes_hands_on_the_keyboards_focus(visit):
    page = visit("alpha=3&noise=0.3")
    page.find(".offer").press("Enter")
    assert page.settle().page.evaluate("document.activeElement.value") == "logistic"
    page.open("tour=1").page.get_by_role("link", name="Show me").press("Enter")
    assert page.settle().find(".tour :focus").count() == 1


def test_at_the_ends_of_the_sliders_no_number_or_name_is_cut_off(visit):
    page = visit("tab=lasso&part=many&many_features=100000")
    assert page.find("[type=text]").evaluate_all(CUT_OFF) == []
    card = page.open("alpha=0.001&sparsity=1&noise=inf&norm=logistic").find("[data-plot=selection]")
    (stage,) = card.locator(".stage").evaluate_all(BOXES)
    names = card.locator(".direct li:visible").evaluate_all(BOXES)
    assert all(within(name, stage) for name in names)
    assert not any(overlap(*pair) for pair in itertools.combinations(names, 2))


@pytest.mark.parametrize("tab", ["explore", "theory", "experiment"])
def test_on_a_phone_no_number_or_tip_is_cut_off(visit, tab):
    page = visit(f"tab={tab}&alpha=0.924176&sparsity=0.0123456", viewport=PHONE, has_touch=True, is_mobile=True)
    assert page.find("[type=text]").evaluate_all(CUT_OFF) == []
    for question in page.find(".help").all():
        question.focus()
        (tip,) = question.locator(".tip").evaluate_all(BOXES)
        assert within(tip, {"left": 0, "top": 0, "right": PHONE["width"], "bottom": PHONE["height"]}), (
            question.inner_text()
        )
