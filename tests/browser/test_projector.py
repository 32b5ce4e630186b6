"""What a lecture hall sees: enlarged plots, and nothing cut off."""

import pytest

from tests.browser.harness import LAPTOP, PHONE, PROJECTOR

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


SIDES = ("left", "right"), ("top", "bottom")


def test_explore_fits_a_laptop_with_any_method(visit):
    page = visit(viewport=LAPTOP)
    overflow = "boxes => boxes.map(box => box.scrollHeight - box.clientHeight)"
    for query in (
        "",
        "rsb=1&noise=0.05",
        "norm=logistic&noise=0.2&alpha=2",
        "norm=Lp",
        "alpha=5&noise=1",
        "teacher=1,4",
    ):
        assert page.go(query).page.locator("html, .explore > *").evaluate_all(overflow) == [0, 0, 0], query
        assert page.find(".card").count() == 4
    assert page.find(".listed label").all_inner_texts()[:3] == [
        "No penalty weights cost nothing",
        "L1 charges for each weight's size",
        "L0 charges for each input used",
    ]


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
    page.go("tour=1").page.get_by_role("link", name="Show me").press("Enter")
    assert page.settle().find(".tour :focus").count() == 1


def test_at_the_ends_of_the_sliders_no_number_is_cut_off(visit):
    page = visit("tab=lasso&part=many&many_features=100000")
    assert page.find("[type=text]").evaluate_all(CUT_OFF) == []


def test_on_a_phone_no_number_or_tip_is_cut_off(visit):
    page = visit(viewport=PHONE, has_touch=True, is_mobile=True)
    tips = """marks => marks.map(mark => (mark.focus(), mark.querySelector(".tip").getBoundingClientRect().toJSON()))"""
    screen = {"left": 0, "top": 0, "right": PHONE["width"], "bottom": PHONE["height"]}
    for tab in ("explore", "theory", "experiment"):
        assert page.go(f"tab={tab}&alpha=0.924176&sparsity=0.0123456").find("[type=text]").evaluate_all(CUT_OFF) == []
        assert [tip for tip in page.find(".help").evaluate_all(tips) if not within(tip, screen)] == [], tab


def test_on_a_phone_no_equation_is_shrunk_to_fit(visit):
    page = visit("tab=theory", viewport=PHONE, has_touch=True, is_mobile=True)
    scales = "pictures => pictures.map(picture => picture.clientWidth / picture.width.baseVal.value)"
    for query in ("", "rsb=1", "norm=convex", "norm=logistic", "norm=none"):
        page.go(f"tab=theory&{query}").find("[data-tex] svg").first.wait_for()
        assert min(page.find("[data-tex] > svg").evaluate_all(scales)) > 0.9, query
