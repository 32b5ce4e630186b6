import csv
import io
import re
import warnings

import numpy as np
import pytest

import sparsity_core as sc
import sparsity_lab as lab
from sparsity_lab.settings import link
from sparsity_lab.tabs.plan.design import STARTS
from sparsity_lab.tabs.plan.tab import Plan
from tests.app.visitor import Visit

SMALL = "tab=plan&plan_inputs=2000&plan_relevant=40"


def program(visit):
    names = {}
    exec(visit.snippet(), names)
    return names


@pytest.mark.slow
def test_it_opens_on_fifty_in_twenty_thousand():
    visit = Visit("tab=plan")
    assert visit.words("sentence") == (
        "1,375 samples (688 cases and 687 controls) find 80% of the 50 relevant inputs in a list that is 90% real, "
        "in 58% of studies. With your 200, expect 44 picks, 2 of them real."
    )
    assert "C = 0.0296, and keep the 44 largest" in visit.words("advice")
    assert visit.words("caution").startswith("This is a best case")
    assert visit.words("score").startswith("0.95")
    assert not re.search("[Α-ω]", "".join(visit.texts.values()))
    chance, drivers, growth, precision, picks = (frame.layers for frame in visit.frames().values())
    assert np.interp([1375, 1445], *chance["chance"].values()) == pytest.approx([58, 80], abs=1)
    assert [drivers[name]["x"].item() for name in ("flips_better", "effects_worse")] == [963, 8312]
    assert drivers["cases_worse"]["x"] == sc.plan(inputs=20000, relevant=50, flips=0.05, cases=0.25).samples
    assert "signal_better" not in drivers
    assert np.interp(20000, *growth["law"].values()) == pytest.approx(1375, rel=0.01)
    for effects, samples in (("equal", 1375), ("gaussian", 8312)):
        assert np.interp(samples, *precision[effects].values()) == pytest.approx(90, abs=0.1)
    at_best = [np.interp(picks["best"]["x"][0], *picks[kind].values()) for kind in ("true", "false")]
    assert at_best == pytest.approx([4, 105], abs=0.5)
    inputs, samples = growth["logistic"].values()
    assert samples[-1] == pytest.approx(sc.plan(inputs=10**6, relevant=50, flips=0.05).samples, rel=0.01)
    # Each factor in the inputs adds about as many samples as the last.
    slopes = (np.diff(samples) / np.diff(np.log(inputs)))[1:]
    assert slopes.max() < 1.2 * slopes.min()
    table = list(csv.DictReader(io.StringIO(visit.download("plan-growth", "csv").decode("utf-8-sig"))))
    assert {row["plan_relevant"] for row in table} == {"50"}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("plan_inputs", "30,000", 30000),
        ("plan_inputs", "10k", 10000),
        ("plan_inputs", "1M", 10**6),
        ("plan_samples", "1,5 K", 1500),
        ("plan_power", "80%", 80),
        ("plan_power", "Typical", None),
        ("plan_flips", "7%", 7),
        ("plan_flips", " 7 ", 7),
        ("plan_flips", "0,5 %", 0.5),
        ("plan_precision", "99.5", 99.5),
    ],
)
def test_values_are_read_as_people_type_them_and_survive_the_link(name, text, value):
    visit = Visit()
    visit.set(**{name: text})
    assert getattr(visit.settings, name) == getattr(Visit(visit.link).settings, name) == value


@pytest.mark.parametrize(
    ("name", "text", "notice"),
    [
        ("plan_flips", "0.05", "write 5% or 0.05%"),
        ("plan_precision", "0.9", "write 90%"),
        ("plan_recall", "100", "“Recall wanted (%)” must be from 5% to 99.9%"),
        ("plan_inputs", "20.000", "write 20000 or 20"),
        ("plan_relevant", "0", "“Relevant inputs” must be"),
    ],
)
def test_doubtful_values_are_refused(name, text, notice):
    visit = Visit()
    before = getattr(visit.settings, name)
    visit.set(**{name: text})
    assert notice in visit.notices[0]
    assert getattr(visit.settings, name) == before


@pytest.mark.slow
def test_a_notebook_takes_a_small_percentage_only_with_its_sign():
    view = lab.view("plan", plan_flips="0.5%")
    assert view.plan_flips == 0.5
    with pytest.raises(ValueError, match="write 5% or"):
        view.plan_flips = 0.05


def test_impossible_counts_are_named_as_the_controls_name_them():
    visit = Visit("tab=plan&plan_inputs=40")
    assert visit.words("sentence").startswith("“Relevant inputs” (50) cannot be more than “Inputs” (40).")
    assert all(frame.note and not frame.layers for frame in visit.frames().values())
    assert visit.snippet() is None
    assert "“Relevant inputs” (50)" in visit.notices[0]
    visit.set(plan_relevant=5, plan_samples=5000)
    assert "“Samples at hand” (5,000) cannot be more than 100 times “Inputs” (40)" in visit.words("sentence")


def test_labels_that_are_mostly_noise_are_no_best_case():
    assert Visit(f"{SMALL}&plan_flips=45").words("caution").startswith("The plan assumes no correlation")


def test_the_smallest_need_is_in_view():
    frame = Visit("tab=plan&plan_inputs=10&plan_relevant=1&plan_precision=5&plan_recall=5").frames()["plan-chance"]
    assert frame.x_range[0] < frame.layers["needed"]["x"].item() == 4


def test_a_target_out_of_reach_says_so(capsys):
    visit = Visit(f"{SMALL}&plan_effects=gaussian&plan_recall=99.9")
    assert "out of reach: even 200,000 samples, 100 for each input, do it in" in visit.words("sentence")
    assert visit.words("needed") == "out of reach"
    program(visit)
    assert "out of reach" in capsys.readouterr().out


@pytest.mark.slow
def test_scikit_learn_fits_by_the_copied_program_meet_the_plan():
    with warnings.catch_warnings(action="error", category=FutureWarning):
        names, random, precisions, recalls = program(Visit(SMALL)), np.random.default_rng(0), [], []
        plan = names["plan"]
        for _ in range(20):
            X = random.standard_normal((plan.samples, plan.inputs))
            y = (X[:, : plan.relevant].sum(axis=1) > 0) ^ (random.random(plan.samples) < plan.flips)
            real = names["pick"](X, y) < plan.relevant
            precisions.append(real.mean())
            recalls.append(real.sum() / plan.relevant)
    assert plan.samples == 792
    assert (np.mean(precisions), np.mean(recalls)) == pytest.approx((0.9, 0.8), abs=0.03)


def test_every_line_has_a_legend_entry():
    assert all(layer.label for plot in Plan.plots for layer in plot.layers if layer.kind == "line")


@pytest.mark.slow
def test_an_example_fills_in_a_real_study_and_says_what_it_is():
    visit = Visit("tab=plan&plan_inputs=100&plan_borderline=9&plan_effects=laplace", settle=False)
    visit.set(**link.parse(STARTS["cases"].query))
    plan = sc.plan(inputs=20000, relevant=50, auc=0.85, cases=0.2, correlation=0.5, group=20, power=0.8)
    assert program(visit)["plan"] == plan
    assert (visit.words("needed"), visit.words("chance")) == (f"{plan.samples:,}", "80%")
    assert "not measured data" in visit.words("caution")
    assert (visit.words("labels"), visit.words("inputs")) == (
        "20% cases, 0% flipped",
        "correlation 0.5 in groups of 20, equal effects",
    )
    stated = (sc.__version__, "50 of 20,000", "AUC is 0.85", "20% cases", "0.5 in groups of 20", "power of 80%")
    for part in (*stated, f"{plan.samples:,} samples ({plan.case_samples:,} cases"):
        assert part in visit.words("methods")
    assert not any(frame.note for frame in visit.frames().values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "recorded", "idle"),
    [
        ("", "plan_flips plan_borderline", "plan_outcome plan_auc plan_r2 plan_cases plan_group plan_power"),
        ("plan_auc=0.9&plan_borderline=5&plan_power=70", "plan_auc plan_power", "plan_borderline plan_r2"),
        ("plan_outcome=continuous&plan_cases=20", "plan_outcome plan_r2", "plan_flips plan_cases plan_auc"),
    ],
)
def test_a_download_records_the_settings_that_act_and_no_others(query, recorded, idle):
    header = Visit(f"{SMALL}&{query}").download("plan-chance", "csv").decode().partition("\n")[0].split(",")
    assert set(recorded.split()) <= set(header)
    assert not set(idle.split()) & set(header)


@pytest.mark.slow
def test_a_check_counts_studies_and_belongs_to_its_settings():
    visit = Visit("tab=plan&plan_inputs=200&plan_relevant=10")
    visit.request({"action": "check"})
    while visit.values["checking"]:
        visit.wait(lambda: visit.news)
        visit.ask()
    check = sc.experiments.check(sc.plan(inputs=200, relevant=10, flips=0.05), studies=50)
    assert visit.words("check").startswith(f"{check.successes} of 50 simulated studies")
    visit.set(plan_relevant=11)
    assert visit.words("check") == ""


@pytest.mark.slow
def test_a_study_too_large_to_check_says_so_with_the_limit():
    visit = Visit("tab=plan&plan_effects=gaussian")
    assert visit.words("unchecked") == "Too large to simulate: the limit is 7,000 samples."
    visit.request({"action": "check"})  # As from a page that has not yet hidden the button.
    while visit.values["checking"]:
        visit.wait(lambda: visit.news)
        visit.ask()
    assert "cannot be checked: a study of 8,312 samples is too large" in visit.words("check")
