"""Plans that meet data: `estimator`, `pick` and `pilot_groups`."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import sparsity_core as sc

SMALL = {"inputs": 300, "relevant": 10}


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
    plan = sc.plan(**SMALL, **study, l1_ratio=l1_ratio)
    X, y = drawn(plan)
    model = plan.estimator().fit(X, y)
    score, root = X @ model.coef_.ravel() + model.intercept_, math.sqrt(plan.inputs)
    unit = 1 if plan.cases else math.sqrt(plan.relevant / plan.inputs + plan.noise**2)
    residual, w = unit * (y - (expit(score) if plan.cases else score)), unit * root * model.coef_.ravel()
    pull = (residual @ X / root / plan.penalty - (1 - l1_ratio) * w) / l1_ratio
    assert w.any()
    assert np.where(w == 0, abs(pull) - 1, abs(pull - np.sign(w))).max() < 0.03
    assert plan.cases == 0.5 or abs(residual.mean()) < 1e-3


@pytest.mark.parametrize("study", [{"auc": 0.95}, {"outcome": "continuous", "r2": 0.8}])
def test_picks_do_not_depend_on_units_or_on_the_names_of_labels(study):
    plan = sc.plan(**SMALL, **study, samples=500)
    X, y = drawn(plan)
    picks = plan.pick(X, y)
    assert len(picks) == plan.keep
    assert (picks < plan.relevant).sum() >= plan.hits
    typed = pd.Series(np.where(y, "case", "ctl") if plan.cases else 120 + 15 * y)
    assert set(plan.pick(pd.DataFrame(X * np.geomspace(1e-3, 1e3, 300) + 7), typed)) == set(picks)


def test_rare_cases_get_an_intercept_though_the_plan_had_none():
    balanced, rare = (sc.plan(**SMALL, auc=0.95, cases=cases, power=0.99) for cases in (0.5, 0.1))
    X, y = drawn(rare)
    assert set(balanced.pick(X, y)) == set(rare.pick(X, y))


@pytest.mark.parametrize("seed", range(5))
def test_few_samples_never_give_an_empty_list(seed):
    plan = sc.plan(inputs=1000, relevant=5, recall=0.05, flips=0.05)
    assert len(plan.pick(*drawn(plan, seed=seed))) == len(plan.pick(*drawn(plan, 12, seed))) == 1


def test_a_list_that_is_too_short_says_so():
    plan = sc.plan(inputs=1000, relevant=50)
    with pytest.warns(UserWarning, match="these 20 samples leave only .* the recall takes 40"):
        assert len(plan.pick(*drawn(plan, 20))) > 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X, ["Case", *np.where(y[1:], "case", "ctl")]), r"two labels.* has 3: .*'Case' \(1\)"),
        (lambda X, y: (X, [None, *y[1:]]), "missing label in row 0"),
        (lambda X, y: (X, y[1:]), "one value for each of the 40 rows"),
        (lambda X, y: (X.T, y), "X has 40 columns, but the plan is for 300"),
        (lambda X, y: (np.where(X[2, 5] == X, np.nan, X), y), "row 2, column 5"),
        (lambda X, y: (pd.DataFrame(X).assign(name="a"), y), "X must hold numbers"),
    ],
)
def test_spoiled_data_is_refused_with_its_cause(spoil, message):
    plan = sc.plan(**SMALL)
    with pytest.raises(ValueError, match=message):
        plan.pick(*spoil(*drawn(plan, 40)))


def grouped(rows, correlation, group):
    random = np.random.default_rng(0)
    shared = random.normal(size=(rows, 1000 // group)).repeat(group, axis=1)
    return math.sqrt(correlation) * shared + math.sqrt(1 - correlation) * random.normal(size=(rows, 1000))


@pytest.mark.parametrize(("correlation", "group"), [(0, 1), (0.5, 5), (0.5, 20), (0.8, 2), (0.8, 50), (0.6, 200)])
def test_a_pilot_of_equal_groups_gives_them_back(correlation, group):
    X = grouped(100, correlation, group)
    found = sc.pilot_groups(np.hstack([X * np.geomspace(0.1, 10, 1000), np.ones((100, 1))]))
    assert found.correlation == pytest.approx(correlation, abs=0.06)
    assert found.group == pytest.approx(group, rel=0.15)


def test_a_small_pilot_does_not_overstate_broad_components():
    random = np.random.default_rng(0)
    loadings = random.normal(size=(8, 1000))
    loadings *= math.sqrt(0.6) / np.linalg.norm(loadings, axis=0)
    X = random.normal(size=(60, 8)) @ loadings + math.sqrt(0.4) * random.normal(size=(60, 1000))
    assert sc.pilot_groups(X) == (pytest.approx(0.63, abs=0.05), 125)
    with pytest.raises(ValueError, match="at least 20 rows"):
        sc.pilot_groups(X[:10])
