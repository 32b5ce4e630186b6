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
