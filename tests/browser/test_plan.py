import numpy as np
import pandas as pd

import sparsity_core as sc
from sparsity_lab.tabs.plan.upload import MOST_BYTES

TRAIT = "tab=plan&plan_outcome=continuous&plan_inputs=2000&plan_relevant=20&plan_together=1"
STUDY = {"outcome": "continuous", "r2": 0.5, "relevant": 20}


def test_typed_values_move_the_answer_and_the_paragraph_and_a_check_can_be_cancelled(visit):
    visitor = visit(TRAIT).type("plan_inputs", "5k").type("plan_power", "90%")
    samples = sc.plan(**STUDY, inputs=5000, correlation=0.5, group=20, power=0.9).samples
    assert visitor.text("needed") == f"{samples:,}"
    assert [list(column) for column in visitor.layer("plan-growth", "needed")] == [[5000], [samples]]
    assert visitor.link()["plan_power"] == "90"

    visitor.press("Check by simulation")
    assert visitor.find(".check progress").bounding_box()["width"] > 100
    visitor.press("Cancel")
    assert visitor.text("check").startswith("Cancelled.")
    assert visitor.find(".check progress").count() == 0

    paragraph = visitor.press("Copy as text").page.locator("#copied textarea").input_value()
    assert f"gives {samples:,} samples" in paragraph
    assert paragraph.endswith("--correlation 0.5 --group 20 --precision 0.9 --recall 0.8 --power 0.9")


def test_an_uploaded_pilot_sets_the_plan_and_its_link_keeps_only_a_summary(visit, tmp_path):
    random = np.random.default_rng(0)
    X = (random.normal(size=(80, 200)).repeat(10, axis=1) + random.normal(size=(80, 2000))).round(8)
    table, visitor = pd.DataFrame(X).add_prefix("gene"), visit(TRAIT)
    visitor.find(".fold summary").first.click()

    def upload(name, shown):
        with visitor.page.expect_file_chooser() as chooser:
            visitor.find("[data-upload]").click()
        chooser.value.set_files(tmp_path / name)
        visitor.page.get_by_text(shown).first.wait_for()

    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    upload("huge.csv", "huge.csv is over the limit of 40 MB")
    table.T.to_csv(tmp_path / "sideways.csv")
    upload("sideways.csv", "Not used: the pilot seems to have its inputs in rows")
    table.to_csv(tmp_path / "pilot.csv", index=False)
    assert (tmp_path / "pilot.csv").stat().st_size > 1_500_000  # So it travels in pieces.
    upload("pilot.csv", "pilot of 80 × 2,000")

    plan = sc.plan(**STUDY, inputs=2000, pilot=X)
    assert visitor.settle().text("needed") == f"{plan.samples:,}"
    assert visitor.link()["plan_pilot"] == str(plan.pilot)
    assert visitor.slider("plan_correlation").count() == 0
    assert visitor.press("Remove").slider("plan_correlation").count() == 1
