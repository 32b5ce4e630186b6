import json
import re

import numpy as np
import pytest

import sparsity_core as sc
import sparsity_lab as lab
from sparsity_lab.cli import main
from sparsity_lab.settings import link, migrations
from sparsity_lab.settings.functions import call_with
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.tabs.plan import sentences
from sparsity_lab.tabs.plan.design import STARTS, Design
from sparsity_lab.tabs.plan.tab import Plan
from sparsity_lab.tabs.plan.upload import MOST_BYTES
from sparsity_lab.tabs.registry import Settings, recorded
from sparsity_lab.tabs.tour import Step
from tests.app.visitor import Visit

EXAMPLE = {"inputs": 20000, "relevant": 50, "auc": 0.85, "cases": 0.2, "correlation": 0.5, "group": 20}
TRAIT = {"outcome": "continuous", "inputs": 200, "relevant": 10, "correlation": 0}
PLOTS = {plot.name.removeprefix("plan-"): plot for plot in Plan.plots}


def state(**changes):
    return values_of(Settings(**{f"plan_{name}": value for name, value in changes.items()}))


def answer(**changes):
    return {name: text.replace("**", "") for name, text in call_with(sentences.answer, state(**changes)).items()}


def program(**changes):
    names = {}
    exec(call_with(sentences.snippet, state(**changes)), names)
    return names


def opened(query):
    settings = Settings()
    assert not link.apply(settings, migrations.of_link(link.parse(query)))
    return settings


@pytest.mark.slow
def test_it_opens_on_the_case_control_example_and_every_plot_shows_that_one_analysis():
    plan, yours, texts = sc.plan(**EXAMPLE), sc.plan(**EXAMPLE, samples=4000), answer()
    assert texts["sentence"] == (
        f"{plan.samples:,} samples ({plan.case_samples:,} cases and {plan.control_samples:,} controls) find at least "
        "40 of the 50 relevant inputs at a false discovery rate of 10%, in 80% of studies. "
        "With your 4,000, expect 17 real picks and 2 false."
    )
    assert f"take {plan.samples_one_at_a_time:,}, so the penalty saves 21%. Unless adjusted" in texts["advice"]
    assert "not measured data" in texts["caution"]
    assert not re.search("[Α-ω]", "".join(texts.values()))

    frames = {name: plot.frame(state()) for name, plot in PLOTS.items()}

    def at(x, plot, layer):
        return np.interp(x, *frames[plot].layers[layer].values())

    assert at([4000, plan.samples], "chance", "joint") == pytest.approx([100 * yours.chance, 100 * plan.chance])
    assert at(plan.samples_one_at_a_time, "chance", "alone") == pytest.approx(80, abs=0.1)
    assert at(4000, "picks", "joint") + at(4000, "picks", "false") == pytest.approx(yours.picks, rel=1e-3)
    assert frames["chance"].caption == "with your 4,000: **under 1%**"
    assert at(90, "precision", "at_hand") == pytest.approx(100 * yours.expected_recall)
    assert at(90, "precision", "needed") == pytest.approx(100 * plan.expected_recall)
    wide = sc.plan(**EXAMPLE | {"inputs": 200_000})
    assert [at(200_000, "growth", name) for name in ("joint", "alone")] == [wide.samples, wide.samples_one_at_a_time]
    for name, change in {"flips": 0.05, "cases": 0.1, "together": 2, "correlation": 0.8}.items():
        assert frames["drivers"].layers[f"{name}_worse"]["x"] == sc.plan(**EXAMPLE | {name: change}).samples


@pytest.mark.parametrize(
    "changes",
    [
        {"flips": 0.5, "power": None, "inputs": 1_000_000, "correlation": 0, "precision": 99.9},
        {"outcome": "continuous", "effects": "laplace", "recall": 50, "together": 3, "group": 4},
        {"outcome": "continuous", "pilot": sc.Pilot.parse("80x2000:30x5-60x15"), "together": 2},
    ],
)
def test_the_paragraphs_command_and_the_copied_program_give_the_numbers_on_the_tab(changes, capsys):
    texts = answer(**changes)
    assert main([*texts["methods"].partition("sparsity-lab ")[2].split(), "--json"]) == 0
    assert f"{json.loads(capsys.readouterr().out)['samples']:,}" == texts["needed"]
    names = program(**changes)
    assert f"{names['plan'].samples:,}" == texts["needed"]
    assert f"expect {names['at_hand'].expected_recall * 50:.0f} real" in texts["sentence"]
    X = np.random.default_rng(0).normal(size=(60, 20))
    assert names["findings"](X, X[:, 3] + X[:, 4] / 100)["picked"][3]


def test_enough_means_that_the_power_is_reached():
    needed = sc.plan(**TRAIT, r2=0.5).samples
    assert answer(**TRAIT, samples=needed)["sentence"].endswith("You have enough.")
    assert "enough" not in answer(**TRAIT, samples=needed - 1)["sentence"]
    assert "enough" not in answer(**TRAIT, samples=needed, power=None)["sentence"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"samples": 10, "cases": 1}, "Your 10 lie outside the"),
        (TRAIT | {"inputs": 10, "relevant": 1}, "Your 4,000 lie outside the"),
        (TRAIT | {"samples": 30, "r2": 0.05}, "expect less than one pick"),
        (TRAIT | {"r2": 1}, "This is a best case"),
        (TRAIT | {"r2": 0.05}, "the penalty saves little. The plan assumes no correlation"),
        (TRAIT | {"effects": "gaussian", "recall": 99.9}, "out of reach. Even 20,000 samples find all 10 relevant"),
        ({"effects": "gaussian", "outcome": "continuous"}, "Too large to simulate: the limit is"),
    ],
)
def test_the_words_at_the_extremes(changes, words):
    assert words in " ".join(answer(**changes).values())
    assert program(**changes)["findings"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"inputs": 40}, "“Relevant inputs” (50) cannot be more than “Inputs” (40)."),
        ({"together": 30}, "“Relevant in one group” (30) cannot be more than “Inputs in a group” (20)."),
    ],
)
def test_impossible_counts_are_named_as_the_controls_name_them(changes, words):
    assert answer(**changes)["sentence"].startswith(words)
    assert all(plot.frame(state(**changes)).note for plot in Plan.plots)
    with pytest.raises(ValueError, match="cannot be more than"):
        program(**changes)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("plan_inputs", "30,000", 30000),
        ("plan_inputs", "1M", 10**6),
        ("plan_samples", "1,5 K", 1500),
        ("plan_power", "90%", 90),
        ("plan_power", "Typical", None),
        ("plan_flips", " 7 ", 7),
        ("plan_flips", "0,5 %", 0.5),
        ("plan_precision", "99.5", 99.5),
        ("plan_pilot", "80x2000:50x20", sc.Pilot(80, 2000, (0.5,) * 20)),
    ],
)
def test_values_are_read_as_people_type_them_and_survive_the_link(name, text, value):
    settings = Settings()
    link.apply(settings, {name: text}, by_hand=True)
    assert getattr(settings, name) == value
    assert values_of(opened(link.query_of(settings))) == values_of(settings)


@pytest.mark.parametrize(
    ("name", "text", "notice"),
    [
        ("plan_flips", "0.05", "write 5% or 0.05%"),
        ("plan_precision", "0.9", "write 90%"),
        ("plan_recall", "100", "“Recall wanted (%)” must be from 5% to 99.9%"),
        ("plan_inputs", "20.000", "write 20000 or 20"),
        ("plan_relevant", "0", "“Relevant inputs” must be"),
        ("plan_pilot", "80x2000:0x20", "shares from 1% to 100%"),
    ],
)
def test_doubtful_values_are_refused(name, text, notice):
    settings = Settings()
    assert notice in link.apply(settings, {name: text}, by_hand=True)[0]
    assert values_of(settings) == state()


@pytest.mark.parametrize(
    ("query", "had"),
    [
        ("plan_relevant=30", {"relevant": 30, "auc": 1, "flips": 0.05}),
        ("plan_flips=0&plan_borderline=10%25&plan_auc=implied", {"borderline": 0.1}),
        ("plan_flips=0&plan_borderline=0,5%25&plan_cases=10", {"borderline": 0.005, "cases": 0.1}),
        ("plan_flips=0&plan_borderline=10&plan_auc=0.9&plan_power=70", {"auc": 0.9, "power": 0.7}),
        ("plan_outcome=continuous&plan_correlation=0.3", {"outcome": "continuous", "r2": 0.5, "correlation": 0.3}),
    ],
)
def test_an_old_link_describes_the_study_that_it_described(query, had):
    old = {"inputs": 20000, "relevant": 50, "correlation": 0, "group": 20, "power": None} | had
    settings, expected = opened(query), sc.analysis.plans.Study(**old).checked()
    found = Design.of(values_of(settings)).study()
    for name in ("relevant", "noise", "cases", "flips", "correlation"):
        assert (getattr(found, name) or 0) == pytest.approx(getattr(expected, name) or 0, rel=0.01)
    assert (found.power, settings.plan_samples) == (expected.power, 200)
    assert values_of(opened(link.query_of(settings))) == values_of(settings)


def test_the_bare_tab_is_the_example_in_a_link_and_the_old_best_case_in_a_lesson():
    assert Design.of(values_of(opened("tab=plan"))) == STARTS["cases"]
    step = Step("Flips", "tab=plan", "More.", "How many?", "plan_flips=10")
    assert step.settings(revealed=False) | {"plan_flips": "10"} == step.settings(revealed=True)
    assert (step.settings(False)["plan_auc"], step.settings(False)["plan_flips"]) == ("1", "5")


def test_an_unreadable_old_value_is_reported():
    notices = link.apply(Settings(), migrations.of_link({"plan_borderline": "few"}))
    assert "plan_borderline" in notices[0]


@pytest.mark.slow
def test_a_notebook_takes_a_small_percentage_only_with_its_sign():
    view = lab.view("plan", plan_flips="0.5%")
    assert view.plan_flips == 0.5
    with pytest.raises(ValueError, match="write 5% or"):
        view.plan_flips = 0.05


def test_every_line_has_a_legend_entry():
    assert all(layer.label for plot in Plan.plots for layer in plot.layers if layer.kind == "line")


def test_an_example_sets_everything_and_the_folds_say_what_they_hold():
    settings = opened("plan_inputs=100&plan_together=4&plan_effects=laplace&plan_pilot=80x2000:50x20")
    assert call_with(sentences.folded, values_of(settings))["inputs"] == (
        "pilot of 80 × 2,000, 4 relevant in one group, Laplace effects"
    )
    link.apply(settings, link.parse(STARTS["cases"].query), by_hand=True)
    assert values_of(settings) == state()


@pytest.mark.parametrize(
    ("changes", "acting", "idle"),
    [
        ({}, "auc cases flips correlation group together power", "r2 pilot"),
        (TRAIT, "outcome r2 correlation", "auc cases flips group together"),
        ({"pilot": sc.Pilot.parse("80x2000:50x20")}, "pilot together", "correlation group"),
    ],
)
def test_a_download_records_the_settings_that_act_and_no_others(changes, acting, idle):
    texts = link.texts_of(Settings(**state(**changes) | {"methods": []}))
    names = {name.removeprefix("plan_") for name in recorded(PLOTS["chance"], texts)}
    assert set(acting.split()) <= names
    assert not set(idle.split()) & names


@pytest.mark.slow
def test_a_check_counts_studies_and_belongs_to_its_settings():
    visit = Visit("tab=plan&plan_outcome=continuous&plan_inputs=60&plan_relevant=3&plan_correlation=0&plan_together=1")
    visit.request({"action": "check"})
    while visit.values["checking"]:
        visit.wait(lambda: visit.news)
        visit.ask()
    check = sc.experiments.check(sc.plan(**TRAIT | {"inputs": 60, "relevant": 3}, r2=0.5), studies=50)
    assert visit.words("check").startswith(f"{check.successes} of 50 simulated studies")
    visit.set(plan_relevant=4)
    assert visit.words("check") == ""


@pytest.mark.parametrize("action", [f"upload 0 {MOST_BYTES + 1} YSxi", "upload 3 9 YSxi"])
def test_an_upload_that_is_too_large_or_has_a_gap_is_refused(action):
    with pytest.raises(ValueError, match="did not arrive whole, or has over 40 MB"):
        Plan(Settings(), lambda: None).act(action)
