import inspect
import math
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from scipy.special import expit, ndtr
from scipy.stats import false_discovery_control

import sparsity_core as sc
from sparsity_core.analysis import plans
from sparsity_core.analysis.plans import fits
from tests.tables import rows

TRAIT = {"inputs": 2000, "relevant": 20, "outcome": "continuous", "r2": 0.5}


@pytest.mark.parametrize("row", rows("tested_plans"))
def test_the_reference(row):
    given = {name: value for name, value in row.items() if value is not None}
    samples, alone = given.pop("samples"), given.pop("samples_one_at_a_time", None)
    counts = {name: int(given[name]) for name in ("inputs", "relevant", "group", "together") if name in given}
    plan = sc.plan(**given | counts)
    assert 0.99 * samples <= plan.samples <= 1.08 * samples
    assert not alone or plan.samples_one_at_a_time == pytest.approx(alone, rel=0.01)
    assert plan.samples - 1 < plan.alpha * plan.inputs <= plan.samples
    assert plan.chance >= plan.power


@pytest.mark.parametrize(
    ("relevant", "precision", "teacher", "signal"),
    [(4, 0.95, "equal", 4.5), (30, 0.7, "gaussian", 4), (20, 0.9, "equal", 2)],
)
def test_the_chance_and_the_picks_are_those_of_drawn_statistics(relevant, precision, teacher, signal):
    asked = {"relevant": relevant, "precision": precision, "teacher": teacher, "recall": 0.5}
    study, random = plans.Study(inputs=400, auc=0.9, correlation=0, **asked).checked(), np.random.default_rng(0)
    z = random.normal(size=(3000, 400))
    z[:, :relevant] += signal * (random.normal(size=(3000, relevant)) if teacher == "gaussian" else 1)
    picked = false_discovery_control(2 * ndtr(-abs(z)), axis=1) <= study.fdr
    true, false = picked[:, :relevant].sum(axis=1), picked[:, relevant:].sum(axis=1)
    assert plans.chance_of(study, signal) == pytest.approx((true >= study.hits).mean(), abs=0.03)
    assert plans.picks_of(study, signal) == pytest.approx((true.mean(), false.mean()), rel=0.03, abs=0.1)


def test_the_own_share_of_a_group_is_what_a_regression_on_the_others_leaves():
    covariance = 0.4 * np.eye(7) + 0.6
    study = plans.Study(**TRAIT, correlation=0.6, group=7, together=3).checked()
    assert study.own_shares == pytest.approx([1 / np.linalg.inv(covariance)[0, 0]])
    assert study.crowding == pytest.approx(covariance[:3, :3].sum() / 3)


def test_a_pilot_plans_like_the_groups_that_it_was_drawn_from():
    random = np.random.default_rng(0)
    X = random.normal(size=(150, 40)).repeat(10, axis=1) + random.normal(size=(150, 400))
    study = TRAIT | {"inputs": 400, "together": 2}
    plan = sc.plan(**study, pilot=X)
    assert plan.samples == pytest.approx(sc.plan(**study, correlation=0.5, group=10).samples, rel=0.1)
    assert plan == sc.plan(**study, pilot=str(plan.pilot))


@pytest.mark.parametrize("study", [{"inputs": 2000, "relevant": 20, "auc": 0.9, "cases": 0.2}, TRAIT])
def test_the_question_turned_round_gives_the_power_back(study):
    plan = sc.plan(**study, correlation=0, power=0.9)
    few, fewer, same = (sc.plan(**study, correlation=0, samples=n) for n in (100, plan.samples - 1, plan.samples))
    assert few.chance < fewer.chance < 0.9 <= same.chance == plan.chance
    assert (few.samples, few.power) == (100, None)
    assert few.picks < 2 < 16 < same.expected_recall * 20 < same.picks


@pytest.mark.slow
@pytest.mark.parametrize(
    "study",
    [
        {"inputs": 100, "relevant": 5, "outcome": "continuous", "r2": 1},
        {"inputs": 200, "relevant": 2, "auc": 1, "cases": 0.01},
    ],
)
def test_the_promise_holds_with_no_noise_and_with_very_few_cases(study):
    """With no noise the theory of infinite studies is a step, at which half of the finite ones succeed."""
    assert sc.experiments.check(sc.plan(**study, correlation=0), studies=40).met > 0.7


def test_the_luck_of_flips_is_that_of_drawn_labels():
    """A study is worth samples in proportion to the squared gap in true cases between its recorded classes."""
    study, random = (
        plans.Study(inputs=300, relevant=5, auc=0.9, cases=0.1, flips=0.05, correlation=0),
        np.random.default_rng(0),
    )
    true = random.random((2000, 1000)) < 0.1
    recorded = true ^ (random.random(true.shape) < 0.05)
    worth = (true.mean(axis=1, where=recorded) - true.mean(axis=1, where=~recorded)) ** 2
    assert fits._luck(study.checked()) == pytest.approx(math.sqrt(1000) * worth.std() / worth.mean(), rel=0.05)


def test_the_typical_study_reaches_the_recall_on_average():
    plan = sc.plan(**TRAIT, correlation=0, power=None)
    assert plan.expected_recall == pytest.approx(0.8, abs=0.01)
    assert plan.samples < sc.plan(**TRAIT, correlation=0).samples
    same = sc.plan(**TRAIT, correlation=0, samples=plan.samples)
    assert same.samples_one_at_a_time == pytest.approx(plan.samples_one_at_a_time, rel=0.01)


def test_the_slow_predictor_is_solved_only_when_asked_for(monkeypatch):
    groups, solve = [], fits.fits
    monkeypatch.setattr(
        fits, "fits", lambda model, *a, **k: groups.append(model.options.group) or solve(model, *a, **k)
    )
    plan = sc.plan(**TRAIT | {"r2": 0.51}, correlation=0.5, group=5, l1_ratio=0.7)
    assert repr(plan)
    assert set(groups) == {1}
    best = sc.solve(plan.alpha, 0.01, plan.noise, "lasso", correlation=0.5, group=5, l1_ratio=0.7)
    assert (plan.penalty, plan.fitted_r2) == pytest.approx((best.penalty, 0.51 * (1 - best.squared_error)))


def test_the_auc_the_borderline_share_and_the_noise_are_those_of_drawn_labels():
    from sklearn.metrics import roc_auc_score

    plan, random = (
        sc.plan(inputs=1000, relevant=10, auc=0.8, cases=0.2, flips=0.1, correlation=0),
        np.random.default_rng(0),
    )
    score = random.normal(0, 0.1, 200_000)
    decisive = score + random.normal(0, plan.noise, score.size)
    clean, labels = (values > np.quantile(values, 0.8) for values in (score, decisive))
    assert roc_auc_score(labels, score) == pytest.approx(0.8, abs=0.004)
    assert (clean != labels).mean() == pytest.approx(plan.borderline, abs=0.004)
    recorded = labels ^ (random.random(score.size) < 0.1)
    assert roc_auc_score(recorded, score) == pytest.approx(plan.recorded_aucs[0], abs=0.004)
    again = sc.plan(inputs=1000, relevant=10, borderline=plan.borderline, cases=0.2, flips=0.1, correlation=0)
    assert (again.auc, again.samples) == (pytest.approx(0.8), plan.samples)
    assert plan.case_samples / plan.samples == pytest.approx(recorded.mean(), abs=0.004)
    assert plan.case_samples + plan.control_samples == plan.samples


def drawn(plan, rows=None, seed=0):
    """The first inputs are the relevant ones. A continuous outcome has variance 1."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows or plan.samples, plan.inputs))
    y = X[:, : plan.relevant].sum(axis=1) / math.sqrt(plan.inputs) + random.normal(0, plan.noise, len(X))
    y /= math.sqrt(plan.relevant / plan.inputs + plan.noise**2)
    return X, y > np.quantile(y, 1 - plan.cases) if plan.cases else y


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("l1_ratio", [1, 0.8])
@pytest.mark.parametrize("study", [{"auc": 0.9}, {"auc": 0.9, "cases": 0.2}, {"outcome": "continuous", "r2": 0.6}])
def test_the_estimator_minimises_the_objective_of_the_theory(study, l1_ratio):
    plan = sc.plan(inputs=300, relevant=10, correlation=0, **study, l1_ratio=l1_ratio)
    X, y = drawn(plan)
    model = plan.estimator().fit(X, y)
    score, root = X @ model.coef_.ravel() + model.intercept_, math.sqrt(plan.inputs)
    unit = 1 if plan.cases else math.sqrt(plan.relevant / plan.inputs + plan.noise**2)
    residual, w = unit * (y - (expit(score) if plan.cases else score)), unit * root * model.coef_.ravel()
    pull = (residual @ X / root / plan.penalty - (1 - l1_ratio) * w) / l1_ratio
    assert w.any()
    assert np.where(w == 0, abs(pull) - 1, abs(pull - np.sign(w))).max() < 0.03
    assert plan.cases == 0.5 or abs(residual.mean()) < 1e-3


def test_a_plan_picks_what_discover_does_and_nothing_from_noise():
    plan = sc.plan(inputs=300, relevant=10, outcome="continuous", r2=0.7, correlation=0, precision=0.95)
    X, y = drawn(plan, 250)
    found, picks = sc.discover(X, y, fdr=0.05), plan.pick(X, y)
    assert sorted(picks) == list(found.index[found["picked"]])
    assert len(picks) >= plan.hits
    assert found["p"][picks].is_monotonic_increasing
    assert len(plan.pick(X, np.random.default_rng(1).normal(size=len(X)))) == 0


@pytest.mark.parametrize(("inputs", "relevant"), [(2, 1), (10, 10), (10**6, 1), (10**6, 500), (10**6, 10**6)])
def test_corners(inputs, relevant):
    random = np.random.default_rng(inputs + relevant)
    strengths = [{"auc": 1, "flips": 1e-6}, {"auc": 0.6, "cases": 0.01}, {"outcome": "continuous", "r2": 1}]
    for teacher, strength in zip(random.permutation(["ternary", "gaussian", "laplace"]), strengths, strict=True):
        targets = dict(zip(("precision", "recall", "power"), random.choice([0.01, 0.9, 0.999], 3), strict=True))
        asked = {"inputs": inputs, "relevant": relevant, "teacher": teacher, "correlation": 0}
        study = plans.Study(**asked, **strength, **targets).checked()
        plan = plans.plan_of(study)
        assert ((plan or plans.plan_at(study, study.most_samples)).chance >= study.power) == bool(plan)
        if plan and plan.samples > study.fewest_samples:
            assert plans.plan_at(study, math.floor(0.999 * plan.samples)).chance < study.power


def test_a_plan_is_immutable_and_brief_and_its_arguments_can_be_looked_up():
    plan = sc.plan(inputs=20000, relevant=50, auc=0.85, correlation=0, teacher=[1, 2])
    assert repr(plan).startswith("Plan(inputs=20000, relevant=50, auc=0.85, teacher=[1, 2], correlation=0, samples=")
    assert {pickle.loads(pickle.dumps(plan))} == {plan}
    with pytest.raises(FrozenInstanceError):
        plan.samples = 1
    arguments = inspect.signature(sc.plan).parameters
    assert (arguments["power"].default, arguments["together"].default) == (0.8, 1)
    assert all(hasattr(plan, name) for name in arguments)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"auc": None}, ValueError, "how far the inputs decide the outcome. Give auc, such as auc=0.8"),
        ({"auc": None, "outcome": "continuous"}, ValueError, "Give r2, such as r2=0.3"),
        ({"correlation": None}, ValueError, "as pilot, .* or correlation=0 if they are independent"),
        ({"pilot": "80x500:100x20"}, ValueError, "a pilot takes the place of correlation"),
        ({"together": 3}, ValueError, "together=3 .* group=1"),
        ({"together": 51}, ValueError, r"together must be a whole number in \[1, 50\]"),
        ({"recall": 0.999, "teacher": "gaussian"}, sc.UnreachableError, "out of reach: even 2,000,000 samples"),
        ({"auc": 0.51}, sc.UnreachableError, "in 80% of studies is out of reach.* and enough in"),
        ({"precision": 1}, sc.UnreachableError, "precision of 100%"),
        ({"precision": 90}, ValueError, "precision must be a fraction above 0 and below 1, got 90"),
        ({"recall": 0}, ValueError, "recall must be"),
        ({"recall": True}, TypeError, "recall must be"),
        ({"auc": None, "borderline": 0.5}, ValueError, "borderline must be a fraction from 0 to below 0.5"),
        ({"auc": None, "cases": 0.1, "borderline": 0.2}, ValueError, "borderline=0.2 .* cases=0.1"),
        ({"borderline": 0.1}, ValueError, "auc and borderline"),
        ({"flips": math.nan}, ValueError, "flips must be"),
        ({"relevant": 20001}, ValueError, r"relevant must be a whole number in \[1, 20000\]"),
        ({"inputs": 10**6 + 1}, ValueError, "inputs must be"),
        ({"inputs": "20000"}, TypeError, "inputs must be"),
        ({"outcome": "continuous"}, ValueError, "auc=0.9 .* outcome is 'continuous'"),
        ({"auc": None, "outcome": "continuous", "flips": 0.05}, ValueError, "flips=0.05 .* outcome is 'continuous'"),
        ({"r2": 0.5}, ValueError, "r2=0.5 .* outcome is 'binary'"),
        ({"correlation": 0.5}, ValueError, "correlation=0.5 .* group is 1"),
        ({"samples": 500, "power": 0.8}, ValueError, "samples and power"),
        ({"auc": 0.5}, ValueError, "auc must be a fraction above 0.5 and at most 1"),
        ({"power": 80}, ValueError, "power must be a fraction"),
        ({"samples": 3}, ValueError, r"samples must be a whole number in \[\d+, 2000000\]"),
        ({"outcome": "survival"}, ValueError, "outcome must be one of"),
        ({"keep": 44}, TypeError, "^got an unexpected keyword argument 'keep'"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        sc.plan(**{"inputs": 20000, "relevant": 50, "auc": 0.9, "correlation": 0} | arguments)
