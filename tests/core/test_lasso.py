import math
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LassoCV, RidgeCV

from sparsity_core.lasso import cubic_example
from sparsity_core.lasso import example as example_module
from sparsity_core.lasso.cubic import FEATURE_NAMES, GRID, features, true_curve
from sparsity_core.lasso.path import lasso_path

pytestmark = pytest.mark.filterwarnings("error")


def draw(seed, samples, noise):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, samples)
    y = 0.2 * x + 0.3 * x**2 + 0.4 * x**3 + rng.normal(0, noise, samples)
    columns = [x**i for i in range(1, 11)] + [np.sin(2 * np.pi * x * i) for i in range(1, 11)]
    return np.array(columns).T, y


def pull(design, y, fit):
    """Minus the gradient of the mean squared error in the coefficients, and the mean residual."""
    residual = y - fit.intercept - design @ fit.coefficients
    return 2 * residual @ (design - design.mean(axis=0)) / len(y), residual.mean()


def test_the_lesson():
    example = cubic_example()
    assert example.penalty == pytest.approx(6.0895e-4, abs=5e-9)
    assert example.lasso_coefficients[:3] == pytest.approx([0.19849, 0.30107, 0.39629], abs=5e-6)
    assert example.lasso.spurious_count == 8
    assert all(FEATURE_NAMES[i].startswith("sin") for i in np.flatnonzero(example.lasso.spurious))
    assert example.ridge.spurious_count == 17
    assert example.ridge_penalty == pytest.approx(0.1 / 100)
    assert (round(example.lasso.error, 4), round(example.ridge.error, 4)) == (0.0034, 0.0060)
    assert example.converged
    assert not example.cross_validation.unconverged.any()


@pytest.mark.parametrize(
    "setting", [(0, 10, 0), (1, 15, 0.3), (697, 50, 0.01), (2, 100, 0), (3, 5000, 2), (2**70, 300, 1e50)]
)
def test_equals_scikit_learn_and_reports_what_it_would_warn_of(setting):
    design, y = draw(*setting)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        lasso = LassoCV(max_iter=100000, tol=1e-8).fit(design, y)
    ridge = RidgeCV().fit(design, y)
    example = cubic_example(*setting)
    assert example.penalty == pytest.approx(2 * lasso.alpha_, rel=1e-12)
    assert example.lasso_coefficients == pytest.approx(lasso.coef_, rel=1e-9)
    assert example.ridge_coefficients == pytest.approx(ridge.coef_, rel=1e-9)
    assert example.lasso.curve == pytest.approx(lasso.predict(features(GRID)), rel=1e-9)
    assert example.ridge.curve == pytest.approx(ridge.predict(features(GRID)), rel=1e-9)
    validation = example.cross_validation
    assert validation.penalties[validation.errors.argmin()] == example.penalty
    assert (validation.unconverged.any() or not example.converged) == bool(caught)


def test_a_fit_that_runs_out_of_sweeps_says_so(monkeypatch):
    monkeypatch.setattr(example_module, "_MAX_SWEEPS", 3)
    example = example_module._example.__wrapped__(697, 100, 0.01)
    assert not example.converged
    assert example.cross_validation.unconverged[0]


def test_both_penalties_multiply_the_mean_squared_error():
    example = cubic_example()
    design, lasso = features(example.x), example.lasso_coefficients
    found, _ = pull(design, example.y, example.lasso)
    assert found[lasso != 0] == pytest.approx(example.penalty * np.sign(lasso[lasso != 0]), rel=1e-4)
    found, _ = pull(design, example.y, example.ridge)
    assert found == pytest.approx(2 * example.ridge_penalty * example.ridge_coefficients)


@pytest.mark.parametrize("samples", [10, 15, 20, 21, 30, 100, 5000])
@pytest.mark.parametrize("noise", [0, 1e-6, 0.01, 0.3])
def test_the_path_is_optimal_at_every_penalty(samples, noise):
    for seed in range(3):
        design, y = draw(seed, samples, noise)
        path = lasso_path(design, y)
        first, top = path.penalties[[0, -1]]
        assert first < 1e-5 * top
        assert not path.at(top).coefficients.any()
        assert path.at(top * 0.999).coefficients.any()
        for penalty in [0, *np.geomspace(1e-11, 2, 40) * top]:
            fit = path.at(penalty)
            found, mean_residual = pull(design, y, fit)
            reached, signs = max(penalty, first), np.sign(fit.coefficients)
            assert np.abs(found).max() <= reached + 1e-8 * top
            assert np.abs((found - reached * signs) * signs).max() <= 1e-8 * top
            assert abs(mean_residual) < 1e-13 * (1 + np.abs(fit.coefficients).sum())


@pytest.mark.parametrize("setting", [(697, 100, 0.01), (4, 12, 0.1), (5, 40, 0)])
def test_the_path_equals_coordinate_descent(setting):
    design, y = draw(*setting)
    for penalty in (1e-4, 3e-3, 0.1, 5):
        expected = Lasso(alpha=penalty / 2, tol=1e-12, max_iter=10**6).fit(design, y)
        fit = lasso_path(design, y).at(penalty)
        assert fit.coefficients == pytest.approx(expected.coef_, abs=1e-7)
        assert (fit.coefficients == 0).tolist() == (expected.coef_ == 0).tolist()
        assert fit.intercept == pytest.approx(expected.intercept_, abs=1e-7)


def test_the_ends_of_the_path():
    example = cubic_example()
    design = np.column_stack([features(example.x), np.ones(100)])
    least_squares = np.linalg.lstsq(design, example.y)[0][:20]
    # `lars_path` solves the normal equations, whose rounding error grows as the squared condition number.
    rounding = np.linalg.cond(design) ** 2 * np.finfo(float).eps * np.linalg.norm(least_squares)
    assert example.path.at(0).coefficients == pytest.approx(least_squares, abs=rounding)
    assert example.path.at(math.inf).curve == pytest.approx(example.y.mean())
    for seed in range(60):
        exact = lasso_path(*draw(seed, 25, 0)).at(0)
        assert exact.spurious_count == 0
        assert exact.curve == pytest.approx(true_curve(GRID), abs=1e-9)


def test_threads_leave_the_warning_filters_alone(monkeypatch):
    monkeypatch.setattr(example_module, "_MAX_SWEEPS", 20)
    before = list(warnings.filters)
    with ThreadPoolExecutor(3) as pool:
        examples = list(pool.map(lambda seed: example_module._example.__wrapped__(seed, 14, 0.3), range(3)))
    assert all(example.cross_validation.unconverged.any() for example in examples)
    assert warnings.filters == before


def test_results_are_cached_frozen_and_picklable():
    example = cubic_example()
    assert cubic_example(697, np.int64(100)) is example
    assert not example.lasso_coefficients.flags.writeable
    assert pickle.loads(pickle.dumps(example)).path.at(0.01).error == example.path.at(0.01).error


def test_importing_loads_no_scikit_learn():
    code = "import sys, sparsity_core.lasso.bayes; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("samples", 9, ValueError),
        ("samples", 5001, ValueError),
        ("samples", 50.5, TypeError),
        ("seed", -1, ValueError),
        ("seed", None, TypeError),
        ("noise", -0.1, ValueError),
        ("noise", math.inf, ValueError),
        ("noise", math.nan, ValueError),
    ],
)
def test_bad_input_is_named(name, value, error):
    with pytest.raises(error, match=name):
        cubic_example(**{name: value})
