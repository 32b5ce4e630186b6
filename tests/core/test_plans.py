import math
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.analysis.plans import Study, fit_at, needed_without_penalty, plan_of
from tests.tables import rows


@pytest.mark.parametrize("row", rows("plans"))
def test_the_reference(row):
    arguments = row | {"inputs": int(row["inputs"]), "relevant": int(row["relevant"])}
    samples = arguments.pop("samples")
    plan = sc.plan(**arguments)
    assert plan.samples == pytest.approx(samples, rel=0.01)
    assert plan.samples - 1 < plan.alpha * plan.inputs <= plan.samples


@pytest.mark.parametrize("row", rows("study_plans"))
def test_the_reference_for_real_studies(row):
    given = {name: value for name, value in row.items() if value is not None}
    samples, chance = given.pop("samples"), given.pop("chance")
    plan = sc.plan(**given | {name: int(given[name]) for name in ("inputs", "relevant", "group") if name in given})
    assert plan.samples == pytest.approx(samples, rel=0.01)
    assert plan.chance == pytest.approx(chance, abs=0.02)


@pytest.mark.parametrize(("relevant", "precision", "teacher"), [(4, 0.95, "equal"), (30, 0.3, "gaussian")])
def test_the_chance_is_that_of_weights_drawn_from_the_theory(relevant, precision, teacher):
    plan = sc.plan(inputs=1000, relevant=relevant, precision=precision, teacher=teacher, auc=0.9)
    solution = sc.solve(plan.alpha, relevant / 1000, plan.noise, "logistic", plan.teacher)
    order, random = solution.order_parameters, np.random.default_rng(0)
    fields = random.normal(size=(4000, 1000))
    effects = random.normal(size=(4000, relevant)) if teacher == "gaussian" else 1
    fields[:, :relevant] += order["R_hat"] / math.sqrt(order["Q_hat"]) * effects
    cuts = np.maximum(np.sort(abs(fields))[:, [-plan.keep - 1]], solution.penalty / math.sqrt(order["Q_hat"]))
    found = (abs(fields[:, :relevant]) > cuts).sum(axis=1)
    assert plan.chance == pytest.approx((found >= plan.hits).mean(), abs=0.025)


@pytest.mark.slow
@pytest.mark.parametrize("r2", [0.9, 1])
def test_the_chance_holds_where_there_is_little_noise(r2):
    """There the fit's quality varies most between studies. A steady law gives 80% to plans that meet 50% to 65%."""
    plan = sc.plan(inputs=300, relevant=15, outcome="continuous", r2=r2, power=0.8)
    low, high = sc.experiments.check(plan, studies=150).interval
    assert low < 0.8 < high


@pytest.mark.parametrize("study", [{"auc": 0.9, "cases": 0.2}, {"outcome": "continuous", "r2": 0.5}])
def test_the_question_turned_round_gives_the_power_back(study):
    study = study | {"inputs": 2000, "relevant": 20}
    plan = sc.plan(**study, power=0.9)
    few, fewer, enough = (sc.plan(**study, samples=count) for count in (100, plan.samples - 1, plan.samples))
    assert few.chance < fewer.chance < 0.9 <= enough.chance
    assert (few.samples, enough.samples) == (100, plan.samples)
    assert few.expected_recall < 0.3 < 0.8 < enough.expected_recall
    assert enough.expected_recall * 20 == pytest.approx(enough.expected_precision * enough.keep)


def test_the_auc_the_borderline_share_and_the_noise_are_those_of_drawn_labels():
    from sklearn.metrics import roc_auc_score

    plan, random = sc.plan(inputs=1000, relevant=10, auc=0.8, cases=0.2, flips=0.1), np.random.default_rng(0)
    score = random.normal(0, 0.1, 200_000)
    decisive = score + random.normal(0, plan.noise, score.size)
    clean, labels = (values > np.quantile(values, 0.8) for values in (score, decisive))
    assert roc_auc_score(labels, score) == pytest.approx(0.8, abs=0.004)
    assert (clean != labels).mean() == pytest.approx(plan.borderline, abs=0.004)
    recorded = labels ^ (random.random(score.size) < 0.1)
    assert roc_auc_score(recorded, score) == pytest.approx(plan.recorded_aucs[0], abs=0.004)
    again = sc.plan(inputs=1000, relevant=10, borderline=plan.borderline, cases=0.2, flips=0.1)
    assert (again.auc, again.samples) == (pytest.approx(0.8), plan.samples)
    assert plan.case_samples == round(0.2 * plan.samples) == plan.samples - plan.control_samples


def test_every_list_can_meet_its_targets():
    random = np.random.default_rng(0)
    for _ in range(300):
        relevant, (precision, recall) = int(random.integers(1, 60)), random.integers(1, 20, 2) / 20
        study = Study.checked(inputs=100, relevant=relevant, precision=precision, recall=recall)
        assert (study.hits - 1) / relevant < recall <= study.hits / relevant
        assert study.hits <= study.keep <= 100
        assert study.hits / study.keep >= precision
        assert study.keep == 100 or study.hits / (study.keep + 1) < precision
    few = sc.plan(inputs=1000, relevant=4, precision=0.95)
    assert few.keep == few.hits == few.picks == 4
    assert sc.plan(inputs=10, relevant=1, precision=0.05, recall=0.05).samples == 4


def reaches(solution, precision, recall):
    precisions, recalls = solution.precision_recall(np.linspace(0, 30, 30_001))
    return ((precisions >= precision) & (recalls >= recall)).any()


@pytest.mark.parametrize(("precision", "recall", "teacher"), [(0.9, 0.8, "laplace"), (0.1, 0.9, [1, 3])])
def test_a_plan_is_the_least_alpha_at_which_the_best_student_reaches_both_targets(precision, recall, teacher):
    shared = {"flips": 0.02, "teacher": teacher}
    plan = sc.plan(inputs=5000, relevant=50, precision=precision, recall=recall, borderline=0.1, **shared)
    below, at, above = (
        sc.solve(factor * plan.alpha, 0.01, 0.1 * math.tan(0.1 * math.pi), "logistic", **shared)
        for factor in (0.99, 1, 1.01)
    )
    assert not reaches(below, precision, recall)
    assert reaches(above, precision, recall)
    assert (plan.penalty, plan.generalization_error) == pytest.approx((at.penalty, at.generalization_error))
    assert plan.C * plan.penalty * math.sqrt(5000) == pytest.approx(1)


def test_the_need_without_a_penalty_is_that_of_the_undiluted_student():
    alpha = needed_without_penalty(Study.checked(inputs=2000, relevant=40, flips=0.05, borderline=0.1)) / 2000
    assert not reaches(sc.solve(0.99 * alpha, 0.02, norm="none"), 0.9, 0.8)
    assert reaches(sc.solve(1.01 * alpha, 0.02, norm="none"), 0.9, 0.8)


@pytest.mark.parametrize(("inputs", "relevant"), [(2, 1), (10, 10), (10**6, 1), (10**6, 500), (10**6, 10**6)])
def test_corners(inputs, relevant):
    random = np.random.default_rng(inputs + relevant)
    for teacher in ("ternary", "gaussian", "laplace"):
        targets, wrong = random.choice([0.01, 0.9, 0.999], 2), random.choice([0, 1e-6, 0.05, 0.49], 2)
        given = dict(zip(("precision", "recall", "flips", "borderline"), [*targets, *wrong], strict=True))
        study = Study.checked(inputs=inputs, relevant=relevant, teacher=teacher, **given)
        plan = plan_of(study)
        picks = fit_at(study, plan.samples if plan else study.most_samples).shortlist
        reached = picks.precision >= study.precision - 1e-5 and picks.true >= (study.recall - 1e-5) * relevant
        assert reached == bool(plan)
        assert needed_without_penalty(study) >= 1


def test_a_plan_is_immutable_and_brief():
    plan = sc.plan(inputs=20000, relevant=50, flips=0.05)
    assert "flips=0.05, samples=1375" in repr(plan)
    assert len(repr(plan)) < 120
    assert pickle.loads(pickle.dumps(plan)) == plan
    with pytest.raises(FrozenInstanceError):
        plan.samples = 1


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"recall": 0.999, "teacher": "gaussian"}, sc.UnreachableError, "out of reach: even 2,000,000 samples"),
        ({"precision": 1}, sc.UnreachableError, "precision of 100%"),
        ({"precision": 90}, ValueError, "precision must be a fraction above 0 and below 1, got 90"),
        ({"recall": 0}, ValueError, "recall must be"),
        ({"recall": True}, TypeError, "recall must be"),
        ({"borderline": 0.5}, ValueError, "borderline must be a fraction from 0 to below 0.5"),
        ({"flips": math.nan}, ValueError, "flips must be"),
        ({"relevant": 20001}, ValueError, r"relevant must be a whole number in \[1, 20000\]"),
        ({"inputs": 10**6 + 1}, ValueError, "inputs must be"),
        ({"inputs": "20000"}, TypeError, "inputs must be"),
        ({"auc": 0.8, "borderline": 0.1}, ValueError, "auc and borderline"),
        ({"outcome": "continuous", "flips": 0, "cases": 0.2}, ValueError, "cases=0.2 .* outcome is 'continuous'"),
        ({"outcome": "continuous"}, ValueError, "flips=0.05 .* outcome is 'continuous'"),
        ({"r2": 0.5}, ValueError, "r2=0.5 .* outcome is 'binary'"),
        ({"correlation": 0.5}, ValueError, "correlation=0.5 .* group is 1"),
        ({"samples": 500, "power": 0.8}, ValueError, "samples and power"),
        ({"cases": 0.1, "borderline": 0.2}, ValueError, "borderline=0.2 .* cases=0.1"),
        ({"auc": 0.5}, ValueError, "auc must be a fraction above 0.5 and at most 1"),
        ({"power": 80}, ValueError, "power must be a fraction"),
        ({"power": 0.8, "auc": 0.51}, sc.UnreachableError, "in 80% of studies is out of reach.* meet both targets in"),
        ({"samples": 3}, ValueError, r"samples must be a whole number in \[4, 2000000\]"),
        ({"outcome": "survival"}, ValueError, "outcome must be one of"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        sc.plan(**{"inputs": 20000, "relevant": 50, "flips": 0.05} | arguments)
