"""`sparsity-lab plan`."""

import json

import pytest

import sparsity_core as sc
from sparsity_lab.cli import main

STUDY = ["plan", "--inputs", "20,000", "--relevant", "50"]


def test_the_words_give_the_plan(capsys):
    assert main([*STUDY, "--flips", "5%"]) == 0
    words, plan = " ".join(capsys.readouterr().out.split()), sc.plan(inputs=20_000, relevant=50, flips=0.05)
    assert plan.samples == pytest.approx(1375, rel=0.01)
    for part in (
        f"Samples needed: {plan.samples:,} (688 cases and 687 controls), to find 80% of the 50 relevant inputs",
        "in 58% of studies",
        "0.95 with 5% of the labels flipped",
        "This is a best case",
        f"C={plan.C:.3g},",
        "the 44 largest",
        "independent inputs",
    ):
        assert part in words


@pytest.mark.parametrize(
    "options",
    [
        "--inputs 2,000 --precision 95% --recall 70% --flips 2% --borderline 0,5%",
        "--inputs 2000 --precision 0.95 --recall 0.7 --flips 0.02 --borderline 0.005",
        "--inputs 2e3 --precision 0,95 --recall .7 --flips 2e-2 --borderline 0.5%",
    ],
)
def test_json_has_the_question_and_the_answer_however_they_were_typed(options, capsys):
    assert main(["plan", "--relevant", "40", "--teacher", "1,2", "--json", *options.split()]) == 0
    found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    plan = sc.plan(inputs=2000, relevant=40, precision=0.95, recall=0.7, flips=0.02, borderline=0.005, teacher=[1, 2])
    keys = (
        "inputs relevant precision recall flips borderline teacher samples alpha penalty C picks generalization_error"
    )
    assert {key: found[key] for key in ("format", *keys.split())} == {
        "format": 1,
        **{key: getattr(plan, key) for key in keys.split()},
        "teacher": [1, 2],
    }


def test_json_has_all_of_a_real_study(capsys):
    options = "--inputs 2k --relevant 20 --outcome Continuous --r2 50% --effects equal --l1-ratio 0.9 --power 80%"
    assert main(["plan", "--json", *options.split()]) == 0
    found = json.loads(capsys.readouterr().out)
    plan = sc.plan(inputs=2000, relevant=20, outcome="continuous", r2=0.5, l1_ratio=0.9, power=0.8)
    assert found.pop("format") == 1
    assert found == {key: getattr(plan, key) for key in found}
    assert {"chance", "fitted_r2", "keep", "hits", "lasso_alpha"} <= set(found)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--inputs 1000 --relevant 4 --precision 95%", "the 4 largest weights; the study succeeds if all 4 are real"),
        ("--inputs 100 --relevant 1", "the largest weight; the study succeeds if it is real"),
        ("--inputs 10 --relevant 1 --precision 5% --recall 5%", "Samples needed: 4 (2 cases and 2 controls)"),
        ("--flips 5% --samples 1000", "Expect a precision of 67% at a recall of 59%"),
        ("--auc 0.85 --cases 20%", "with an unpenalised intercept"),
    ],
)
def test_advice_can_be_followed(options, words, capsys):
    assert main([*STUDY, *options.split()]) == 0
    assert words in " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_a_check_counts_as_the_library_does(capsys):
    command = ["plan", "--inputs", "200", "--relevant", "10", "--check", "20", "--seed", "3"]
    check = sc.experiments.check(sc.plan(inputs=200, relevant=10), studies=20, seed=3)
    assert main(command) == 0
    assert f"{check.successes} of 20 simulated studies" in capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["check"]["interval"] == list(check.interval)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--inputs 20.000", "ambiguous"),
        ("--inputs 2,000,000", "inputs must be"),
        ("--relevant 30,000", "relevant must be"),
        ("--relevant 2.5", "whole number"),
        ("--precision 90", "write 90%"),
        ("--auc 0.8 --borderline 5%", "auc and borderline"),
        ("--inputs 1M --relevant 5k --check", "GB"),
        ("--check --jobs 0", "jobs must be"),
        ("--flips 50%", "flips must be"),
        ("--recall 100%", "no number of samples"),
        ("--teacher gaussian --recall 99.9% --flips 40%", "out of reach"),
    ],
)
def test_a_plan_that_cannot_be_made_gets_one_line_on_why(options, cause, capsys):
    assert main([*STUDY, *options.split()]) == 2
    output, complaint = capsys.readouterr()
    assert (output, complaint.count("\n")) == ("", 1)
    assert cause in complaint
