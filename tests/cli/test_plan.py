"""`sparsity-lab plan`."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model

import sparsity_core as sc
from sparsity_lab.cli import main

STUDY = "--inputs 20,000 --relevant 50 --auc 0.85 --correlation 0"


def output(options, capsys):
    assert main(["plan", *options.split()]) == 0
    return capsys.readouterr().out


def test_the_words_give_the_plan(capsys):
    words = " ".join(output(f"{STUDY} --cases 10% --flips 5%", capsys).split())
    plan = sc.plan(inputs=20_000, relevant=50, auc=0.85, correlation=0, cases=0.1, flips=0.05)
    assert plan.case_samples == pytest.approx(0.14 * plan.samples, abs=1)
    for part in (
        f"{plan.samples:,} samples ({plan.case_samples:,} cases and {plan.control_samples:,} controls, as recorded)",
        "at least 40 of the 50 relevant inputs at a false discovery rate of 10%, in 80% of studies",
        "with 5% of the labels flipped",
        f"one input at a time would take {plan.samples_one_at_a_time:,}, so the penalty saves little. The plan assumes",
    ):
        assert part in words


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--inputs 100 --relevant 1 --auc 1", "find the relevant input at"),
        ("--inputs 100 --relevant 4 --auc 1", "This is a best case"),
        ("--samples 100", "in under 1% of studies"),
        ("--power Typical", "in 59% of studies"),
        ("--correlation 0.5 --group 5 --together 2", "also list the neighbours"),
    ],
)
def test_the_words_follow_the_study(options, words, capsys):
    assert words in " ".join(output(f"{STUDY} {options}", capsys).split())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "study", ["--auc 0.95", "--auc 0.95 --cases 30% --l1-ratio 0.8", "--outcome continuous --r2 0.6"]
)
def test_every_printed_call_runs(study, capsys, tmp_path, monkeypatch):
    options = f"--inputs 100 --relevant 4 --correlation 0 --precision 99% --samples 300 {study}"
    command, predictor = re.findall(r"^    (\S.*)", output(options, capsys), re.MULTILINE)
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 100))).add_prefix("g")
    y = (X.iloc[:, :4].sum(axis=1) + random.normal(size=300)) / 5**0.5
    y = y if "r2" in study else (y > 0.3).astype(int)
    monkeypatch.chdir(tmp_path)
    X.assign(outcome=y).to_csv("data.csv", index=False)
    assert main(command.split()[1:]) == 0
    assert set(pd.read_csv("found.csv", index_col=0).query("picked").index) == {"g0", "g1", "g2", "g3"}
    weights = eval(predictor, vars(linear_model).copy()).fit(X, y).coef_.ravel()
    assert weights[:4].all()
    assert np.count_nonzero(weights) < 80  # Ridge would leave all.


def test_a_pilot_file_or_its_summary_gives_the_plan_of_its_table(capsys, tmp_path):
    random = np.random.default_rng(0)
    X = (random.normal(size=(80, 30)).repeat(10, axis=1) + random.normal(size=(80, 300))).round(3)
    pd.DataFrame(X).add_prefix("gene").to_csv(tmp_path / "pilot.csv", sep=";", decimal=",", index=False)
    plan = sc.plan(inputs=300, relevant=10, auc=0.8, pilot=X)
    for pilot in (tmp_path / "pilot.csv", plan.pilot):
        found = json.loads(output(f"--inputs 300 --relevant 10 --auc 0.8 --json --pilot {pilot}", capsys))
        assert (found["samples"], found["pilot"]) == (plan.samples, str(plan.pilot))


@pytest.mark.parametrize(
    "options",
    [
        "--inputs 2,000 --precision 95% --recall 70% --flips 2% --borderline 0,5%",
        "--inputs 2e3 --precision 0,95 --recall .7 --flips 2e-2 --borderline 0.005",
    ],
)
def test_json_has_the_question_and_the_answer_however_they_were_typed(options, capsys):
    found = json.loads(output(f"--relevant 40 --teacher 1,2 --correlation 0 --json {options}", capsys))
    asked = {"precision": 0.95, "recall": 0.7, "flips": 0.02, "borderline": 0.005, "teacher": [1, 2]}
    plan = sc.plan(inputs=2000, relevant=40, correlation=0, **asked)
    assert (found.pop("format"), found.pop("teacher")) == (2, [1, 2])
    assert found == {key: getattr(plan, key) for key in found}
    assert {"samples", "chance", "hits", "case_samples", "samples_one_at_a_time", "C", "fitted_auc"} <= set(found)


@pytest.mark.slow
def test_a_check_counts_as_the_library_does(capsys):
    options = "--inputs 100 --relevant 5 --auc 0.9 --correlation 0 --check 10 --seed 3"
    check = sc.experiments.check(sc.plan(inputs=100, relevant=5, auc=0.9, correlation=0), studies=10, seed=3)
    words = " ".join(output(options, capsys).split())
    assert f"{check.successes} of 10 simulated studies" in words
    assert f"false discovery rate was {check.fdr:.1%}" in words
    assert json.loads(output(f"{options} --json", capsys))["check"]["interval"] == list(check.interval)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--inputs 20k --relevant 50", "give --auc 0.8.* It also needs .* give --pilot FILE"),
        ("--inputs 20k --relevant 50 --auc 0.8", "--correlation 0 if they are independent"),
        ("--inputs 20k --relevant 50 --auc 0.8 --pilot nowhere.csv", "nowhere.csv"),
        (f"{STUDY} --inputs 20.000", "ambiguous"),
        (f"{STUDY} --relevant 2.5", "whole number"),
        (f"{STUDY} --precision 90", "write 90%"),
        (f"{STUDY} --power often", "often"),
        (f"{STUDY} --borderline 5%", "auc and borderline"),
        (f"{STUDY} --inputs 1M --relevant 5k --check", "too large to simulate"),
        (f"{STUDY} --check --jobs 0", "jobs must be"),
        (f"{STUDY} --teacher gaussian --recall 99.9% --flips 40%", "out of reach"),
    ],
)
def test_a_plan_that_cannot_be_made_gets_one_line_on_why(options, cause, capsys):
    assert main(["plan", *options.split()]) == 2
    printed, complaint = capsys.readouterr()
    assert (printed, complaint.count("\n")) == ("", 1)
    assert re.search(cause, complaint)
