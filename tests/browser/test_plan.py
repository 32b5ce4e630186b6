import sparsity_core as sc


def test_typed_counts_and_percentages_move_the_answer_and_the_sliders(visit):
    visitor = visit("tab=plan")
    assert visitor.text("needed") == "1,375"
    visitor.type("plan_inputs", "5k")
    visitor.find(".fold summary").first.click()
    visitor.type("plan_flips", "0.4%")
    samples = sc.plan(inputs=5000, relevant=50, flips=0.004).samples
    assert visitor.text("needed") == f"{samples:,}"
    assert visitor.slider("plan_flips").input_value() == "0"
    assert [list(column) for column in visitor.layer("plan-growth", "needed")] == [[5000], [samples]]
    assert visitor.link()["plan_flips"] == "0.4%"


def test_the_paragraph_has_the_answer_and_the_link_that_repeats_it(visit):
    visitor = visit("tab=plan&plan_inputs=2000&plan_relevant=20")
    visitor.type("plan_power", "80")
    paragraph = visitor.press("Copy as text").page.locator("#copied textarea").input_value()
    assert f"gives {visitor.text('needed')} samples" in paragraph
    address, _, query = paragraph.split()[-1].partition("?")
    assert address == visitor.url
    assert visit(query).text("needed") == visitor.text("needed")


def test_a_check_shows_its_progress_and_can_be_cancelled(visit):
    visitor = visit("tab=plan").press("Check by simulation")
    assert visitor.find(".check progress").bounding_box()["width"] > 100
    visitor.press("Cancel")
    assert visitor.text("check").startswith("Cancelled.")
    assert visitor.find(".check progress").count() == 0
