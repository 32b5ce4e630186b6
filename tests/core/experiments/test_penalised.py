"""The penalised fits against a second solver, and the instances that they are trained on."""

import math

import numpy as np
import pytest
from scipy import linalg, optimize, special

from sparsity_core.experiments import instance, run
from sparsity_core.numerics.descent import LOGISTIC, SQUARED, penalised_fit
from tests.memory import linux_only, peak_megabytes


def by_bounds(X, y, is_logistic, penalty, ratio, has_intercept):
    """L-BFGS-B on the positive and negative parts of the weights, and the intercept."""
    size = X.shape[1]

    def objective(parts):
        weights = parts[:size] - parts[size:-1]
        guess = X @ weights + parts[-1]
        loss = np.logaddexp(0, -y * guess).sum() if is_logistic else np.sum((y - guess) ** 2) / 2
        force = y * special.expit(-y * guess) if is_logistic else y - guess
        slope = penalty * (1 - ratio) * weights - force @ X
        cost = penalty * (ratio * parts[:-1].sum() + (1 - ratio) * weights @ weights / 2)
        return loss + cost, np.concatenate([penalty * ratio + slope, penalty * ratio - slope, [-force.sum()]])

    bounds = [(0, None)] * (2 * size) + [(None, None) if has_intercept else (0, 0)]
    options = {"ftol": 1e-15, "gtol": 1e-10}
    parts = optimize.minimize(objective, np.zeros(2 * size + 1), jac=True, bounds=bounds, options=options).x
    return parts[:size] - parts[size:-1], parts[-1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("outcome", "cases"), [("binary", 0.5), ("binary", 0.3), ("continuous", 0.5)])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize(("alpha", "penalty"), [(0.2, 0.05), (1, 0.01), (4, 0.5)])
def test_a_fit_equals_a_second_solver_and_gives_no_warning(alpha, penalty, ratio, outcome, cases):
    data = instance(alpha, size=60, noise=0.2, outcome=outcome, cases=cases, correlation=0.5, group=6)
    weights, intercept = by_bounds(data.X, data.y, outcome == "binary", penalty, ratio, cases != 0.5)
    fit = penalised_fit(data.X, data.y, LOGISTIC if outcome == "binary" else SQUARED, penalty, ratio, cases != 0.5)
    assert weights.any()
    np.testing.assert_allclose([*fit.weights, fit.intercept], [*weights, intercept], atol=1e-4 * np.abs(weights).max())


@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_a_path_in_any_order_gives_the_fits_of_its_penalties(ratio):
    data, penalties = instance(0.5, noise=0.1, outcome="continuous"), [100, 0.5, 0.01, 0.2, 50]
    alone = [penalised_fit(data.X, data.y, SQUARED, penalty, ratio).weights for penalty in penalties]
    np.testing.assert_allclose(list(data.lasso_path(penalties, ratio)), alone, atol=1e-5)
    with pytest.raises(ValueError, match="penalty"):
        data.lasso_path([1, 0])


@pytest.mark.parametrize("seed", range(40))
def test_fits_converge_over_the_whole_domain(seed):
    pick = np.random.default_rng(seed).choice
    method = str(pick(["lasso", "logistic"]))
    options = {"penalty": pick([0.001, 0.1, 100]), "l1_ratio": pick([0, 0.01, 0.5, 1]), "noise": pick([0, 0.3, 10])}
    options |= {"correlation": pick([0, 0.95]), "group": int(pick([3, 1000])), "size": int(pick([2, 40]))}
    options |= {"cases": pick([0.01, 0.5, 0.9])} if method == "logistic" else {}
    runs = run(method, [0.4, 1, 10], instances=1, sparsity=0.3, **options)
    assert (runs.status == "solved").all()
    assert np.isfinite(runs.generalization_error).all()


@pytest.mark.parametrize("share", [0.99, 0.96, 0.9])
def test_a_penalty_that_barely_lets_one_weight_in(share):
    data = instance(0.1, noise=1, outcome="continuous")
    first = np.abs(data.y @ data.X).argmax()
    column = data.X[:, first]
    weights = penalised_fit(data.X, data.y, SQUARED, share * abs(data.y @ column)).weights
    assert np.flatnonzero(weights).tolist() == [first]
    assert weights[first] == pytest.approx((1 - share) * (data.y @ column) / (column @ column))


def test_correlated_inputs_have_the_covariance_of_their_groups():
    X = instance(100, size=100, correlation=0.6, group=30).X * 10
    expected = 0.6 * linalg.block_diag(*(np.ones((size, size)) for size in (30, 30, 30, 10))) + 0.4 * np.eye(100)
    np.testing.assert_allclose(X.T @ X / len(X), expected, atol=0.06)


@pytest.mark.parametrize("groups", [{"correlation": 0.6}, {"group": 10}])
def test_lone_or_uncorrelated_members_are_independent_inputs(groups):
    assert instance(1, **groups) == instance(1)


def test_outcomes_share_their_inputs_teacher_and_noise():
    labels, numbers, rare = (
        instance(100, size=100, noise=0.2, **kind) for kind in ({}, {"outcome": "continuous"}, {"cases": 0.2})
    )
    assert np.array_equal(labels.X, numbers.X)
    assert np.array_equal(labels.y, np.sign(numbers.y))
    assert np.std(numbers.y - numbers.X @ numbers.teacher) == pytest.approx(0.2, rel=0.03)
    assert np.array_equal(rare.y > 0, numbers.y > -special.ndtri(0.2) * math.hypot(0.2, 0.05**0.5))


def test_errors_with_correlated_inputs_are_those_on_new_examples():
    problem = {"size": 100, "outcome": "continuous", "correlation": 0.7, "group": 10}
    runs = run("lasso", [0.3], instances=1, penalty=0.1, keep_weights=True, **problem)
    X = instance(100, seed=1, **problem).X
    guess, signal = X @ runs.weights[0, 0], X @ runs.teachers[0, 0]
    assert runs.squared_error.item() == pytest.approx(np.sum((guess - signal) ** 2) / np.sum(signal**2), rel=0.05)
    assert runs.generalization_error.item() == pytest.approx(np.mean(guess * signal < 0), abs=0.012)


@pytest.mark.slow
@linux_only
def test_the_largest_logistic_fit_stays_within_the_documented_memory():
    code = "import sparsity_core as sc; sc.experiments.run('logistic', [100], size=500, instances=1)"
    assert peak_megabytes(code) < 650
