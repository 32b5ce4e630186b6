"""The Lasso with many features: its theory in counts, against scikit-learn and against published results."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Ridge

import sparsity_core as sc
from sparsity_core.lasso import (
    many_features,
    margins,
    one_weight,
    path_of,
    real_fits,
    samples_for_recovery,
    winners_map,
)
from sparsity_core.lasso.many import in_theorys_units

SIZES = {"samples": 400, "features": 1000, "relevant": 40, "r2": 0.7}


@pytest.mark.parametrize(("mix", "penalty"), [(1, 0.1), (0.3, 0.4), (0, 2)])
def test_the_penalty_and_the_counts_are_scikit_learns_on_standardised_data(mix, penalty):
    random, truth, found = np.random.default_rng(0), np.repeat([np.sqrt(0.7 / 40), 0], [40, 960]), []
    for _ in range(30):
        X = random.standard_normal((400, 1000))
        y = X @ truth + np.sqrt(0.3) * random.standard_normal(400)
        model = ElasticNet(penalty / 2, l1_ratio=mix) if mix else Ridge(400 * penalty / 2)
        w = model.set_params(fit_intercept=False).fit(X, y).coef_
        found.append([0.3 + np.sum((w - truth) ** 2), np.count_nonzero(w[:40]), np.count_nonzero(w[40:])])
    expected, errors = many_features(**SIZES, l1_ratio=mix).at(penalty)[1:], np.std(found, axis=0) / np.sqrt(30)
    assert (abs(np.mean(found, axis=0) - expected) <= 3 * errors).all()


@pytest.mark.parametrize("correlation", [0, 0.6])
def test_ridge_from_the_spectrum_is_the_theory_of_penalised_fits(correlation):
    problem = many_features(**SIZES, correlation=correlation, group=20, l1_ratio=0)
    model, unit = in_theorys_units(problem)
    options = {"norm": "lasso", "l1_ratio": 0, "correlation": correlation, "group": 20}
    for penalty in (0.1, 3):
        solution = sc.solve(0.4, 0.04, model.teacher.noise, penalty=unit * penalty, **options)
        assert problem.at(penalty).error == pytest.approx(0.3 + 0.7 * solution.squared_error, rel=1e-7)


def test_the_best_penalties():
    problem = many_features(**SIZES)
    model, unit = in_theorys_units(problem)
    assert unit * problem.best.penalty == pytest.approx(
        sc.solve(0.4, 0.04, model.teacher.noise, norm="lasso").penalty, rel=2e-3
    )
    # Ridge is the posterior mean under a normal prior of variance R²/N.
    assert problem.ridge.best.penalty == pytest.approx(2 * (1000 / 400) * 0.3 / 0.7, rel=2e-3)


def test_the_error_vanishes_only_above_the_line_and_false_picks_come_early_even_there():
    problem = many_features(samples=1000, features=10000, relevant=1000, r2=1)
    assert samples_for_recovery(10000, np.array([1000, 10000])) == pytest.approx([3288, 10000], abs=0.5)
    below, above = (replace(problem, samples=samples) for samples in (3000, 3600))
    assert above.at(0.001).error / above.at(0.002).error == pytest.approx(1 / 4)  # It vanishes as λ².
    assert below.best.error > 0.1
    first = path_of(above).first_false
    assert first < 100
    assert np.interp(first, path_of(above).real[:150], path_of(above).false[:150]) == pytest.approx(1, rel=0.01)


@pytest.mark.slow
def test_paths_are_sound_over_the_whole_range():
    random = np.random.default_rng(18)

    def drawn(low, high):
        return round(random.choice([low, high, *np.exp(random.uniform(np.log(low), np.log(high), 3))]))

    for reach in [None] * 10 + [1.1, 1.4, 3, 20]:
        features, r2, mix = drawn(100, 100_000), drawn(5, 100) / 100, 1 if reach else (drawn(1, 101) - 1) / 100
        counts = {"samples": drawn(50, 20_000), "features": features, "relevant": drawn(1, features)}
        problem = many_features(**counts, r2=r2, l1_ratio=mix, reach=reach)
        path, fit = path_of(problem), problem.at(problem.least_penalty ** random.random())
        assert 1 - r2 <= problem.best.error <= min(path.error.min(), fit.error) + 1e-9, problem
        assert fit.real <= problem.relevant
        assert mix < 1 or fit.real + fit.false <= problem.samples
        assert np.interp(-np.log(fit.penalty), -np.log(path.penalty), path.error) == pytest.approx(fit.error, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"l1_ratio": 0}, {"reach": 4}, {"l1_ratio": 0.4, "correlation": 0.5, "group": 20}]
)
def test_real_fits_land_on_the_theory(options):
    problem = many_features(**SIZES, **options)
    fits = np.array([list(real_fits(problem, seed)) for seed in range(9)])[:, 8::4]
    means, errors = fits.mean(axis=0), fits.std(axis=0, ddof=1) / 3
    expected = np.array([problem.at(penalty) for penalty in fits[0, :, 0]])
    # Beyond the sampling error, a count may be off by one, and an error by about one part in the relevant features.
    assert (abs(means - expected) <= 3 * errors + [1e-9, 0.01, 1, 1]).all()
    assert fits[0, -1, 0] < problem.best.penalty


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"relevant": 1001}, r"relevant .*\[1, 1000\]"),
        ({"r2": 70}, "r2"),
        ({"samples": 9}, "samples"),
        ({"reach": 0.5}, "reach"),
        ({"reach": 3, "correlation": 0.5, "group": 5}, "correlation=0"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        many_features(**SIZES | changes)


def test_mcp_is_the_theory_in_other_units_and_ends_where_it_turns_unstable():
    problem = many_features(**SIZES, reach=3)
    model, unit = in_theorys_units(problem)
    theory = {"alpha": 0.4, "sparsity": 0.04, "noise": model.teacher.noise, "norm": "mcp"}
    assert problem.best.error == pytest.approx(0.3 + 0.7 * sc.solve(**theory).squared_error, rel=1e-5)
    assert path_of(problem).penalty[-1] == pytest.approx(problem.least_penalty)
    assert sc.solve(**theory, penalty=1.001 * unit * problem.least_penalty).stable
    with pytest.raises(sc.UnsolvedError):
        sc.solve(**theory, penalty=0.999 * unit * problem.least_penalty)
    with pytest.raises(sc.UnsolvedError, match=f"ends at {problem.least_penalty:.4g}"):
        problem.at(0.001)


@pytest.mark.parametrize("shape", [{"l1_ratio": 0}, {"l1_ratio": 0.5}, {}, {"reach": 3}])
def test_the_rule_for_one_weight_minimises_its_penalty(shape):
    weights = np.linspace(-5, 5, 2001)
    prices, fitted = one_weight(many_features(**SIZES, **shape), weights)
    least = weights[((weights - weights[::50, None]) ** 2 / 2 + prices).argmin(axis=1)]
    assert fitted[::50] == pytest.approx(least, abs=0.005)


@pytest.mark.slow
def test_the_map_of_winners_agrees_with_each_methods_own_path():
    samples, r2, found = winners_map(1000, 40, 3)
    for row, column, winner in [(58, 40, 2), (40, 33, 1)]:
        problem = many_features(**SIZES | {"samples": round(samples[column]), "r2": r2[row]}, reach=3)
        expected = margins(np.array([each.best.error for each in (problem.ridge, problem.lasso, problem)]))
        assert found[:, row, column].argmax() == expected.argmax() == winner
        assert found[winner, row, column] == pytest.approx(expected[winner], abs=0.03)
