"""The Lasso, the elastic net, rare cases and correlated inputs, against the reference table and known limits."""

import math

import numpy as np
import pytest
from scipy.integrate import simpson
from scipy.optimize import brentq, minimize_scalar
from scipy.stats import norm as normal

import sparsity_core as sc
from tests.tables import matching, rows

TEACHERS = ("ternary", "gaussian", "laplace", [1, 1, 10])
ARGUMENTS = ("alpha", "sparsity", "noise", "norm", "teacher", "penalty", "flips", "cases", "l1_ratio", "correlation")


def lasso(alpha, **settings):
    return sc.solve(alpha, norm="lasso", **settings)


@pytest.mark.parametrize("row", rows("studies"))
def test_the_reference(row):
    solution = sc.solve(**{name: row[name] for name in ARGUMENTS if row[name] is not None}, group=int(row["group"]))
    names = ("generalization_error", "n_eff", "squared_error", "auc", "intercept")
    found = {name: getattr(solution, name) for name in names if row[name] is not None}
    found["precision"], found["recall"] = solution.precision_recall(row["threshold"])
    assert found == matching({name: row[name] for name in found})


@pytest.mark.parametrize(("correlation", "group"), [(0, 1), (0.3, 2), (0.6, 10), (0.95, 1000)])
@pytest.mark.parametrize(("alpha", "noise", "penalty"), [(0.3, 0, 0.01), (1, 0.15, 0.5), (20, 1, 30)])
def test_ridge_follows_the_random_matrix_formula(alpha, noise, penalty, correlation, group):
    t, shares = 0.1, np.array([group - 1, 1]) / group
    spectrum = np.array([1 - correlation, 1 - correlation + group * correlation])
    kappa = brentq(lambda k: k * (alpha - shares @ (spectrum / (spectrum + k))) - penalty, 1e-9, 1e6, xtol=1e-14)
    freedom = shares @ (spectrum / (spectrum + kappa)) ** 2 / alpha
    risk = (kappa**2 * t * shares @ (spectrum / (spectrum + kappa) ** 2) + noise**2 * freedom) / (1 - freedom)
    solution = lasso(alpha, sparsity=t, noise=noise, penalty=penalty, l1_ratio=0, correlation=correlation, group=group)
    assert (solution.squared_error, solution.n_eff) == matching((risk / t, 1))


def test_the_best_ridge_is_the_bayesian_one():
    assert lasso(0.7, sparsity=0.1, noise=0.3, l1_ratio=0).penalty == pytest.approx(0.3**2 / 0.1, rel=1e-4)


def soft_risk(tau):
    """The mean square of soft(z; τ)."""
    return 2 * ((1 + tau**2) * normal.sf(tau) - tau * normal.pdf(tau))


@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
@pytest.mark.parametrize("t", [0.02, 0.1, 0.4])
def test_without_noise_the_error_vanishes_above_the_donoho_tanner_line(t, teacher):
    line = minimize_scalar(lambda tau: t * (1 + tau**2) + (1 - t) * soft_risk(tau), bounds=(0, 5)).fun
    assert t != 0.1 or line == pytest.approx(0.3288, abs=1e-4)

    def fall(alpha):
        """How much the error falls with a tenth of the penalty."""
        errors = [lasso(alpha, sparsity=t, teacher=teacher, penalty=penalty).squared_error for penalty in (0.01, 0.001)]
        return errors[0] / errors[1]

    assert fall(1.3 * line) > 50  # It goes as λ².
    assert fall(0.7 * line) < 1.5


def least_false_share(recall, alpha, t):
    """Theorem 2.1 of Su, Bogdan and Candès, Ann. Statist. 45 (2017)."""

    def mismatch(tau):
        left = ((1 - t) * soft_risk(tau) + t * (1 + tau**2) - alpha) / (t * (1 + tau**2 - soft_risk(tau)))
        return left - (1 - recall) / (1 - 2 * normal.sf(tau))

    taus = np.linspace(0.01, 30, 3000)
    last = np.flatnonzero(mismatch(taus) < 0)[-1]
    false = 2 * (1 - t) * normal.sf(brentq(mismatch, taus[last], taus[last + 1]))
    return false / (false + t * recall)


@pytest.mark.parametrize(("alpha", "t"), [(1, 0.2), (0.5, 0.15)])
def test_false_picks_stay_above_the_boundary_of_su_bogdan_and_candes_and_can_come_close(alpha, t):
    ratios = []
    for teacher in (*TEACHERS, [1, 1, 1, 1e4]):
        for penalty in np.geomspace(0.01, 3, 12):
            precision, recall = lasso(alpha, sparsity=t, teacher=teacher, penalty=penalty).precision_recall(0)
            if 0.2 < recall < 0.999:
                ratios.append((1 - precision) / least_false_share(recall, alpha, t))
    assert len(ratios) > 25
    assert 1 - 1e-6 < min(ratios) < 1.2


@pytest.mark.parametrize("norm", ["lasso", "logistic"])
@pytest.mark.parametrize("teacher", TEACHERS)
def test_groups_of_one_or_with_no_correlation_are_independent_inputs(norm, teacher):
    def measured(**groups):
        solution = sc.solve(0.9, 0.1, 0.2, norm, teacher, penalty=0.3, l1_ratio=0.8, **groups)
        return [solution.generalization_error, solution.n_eff, *solution.precision_recall(1), solution.density(0.7)]

    assert measured(correlation=0.9, group=1) == measured(correlation=0, group=50) == measured()
    # This one goes through the integrals over a group.
    assert measured(correlation=1e-8, group=20) == pytest.approx(measured(), rel=1e-5)


@pytest.mark.parametrize("teacher", TEACHERS)
def test_a_correlated_density_holds_the_weights_that_are_left(teacher):
    solution = lasso(0.8, sparsity=0.1, noise=0.2, teacher=teacher, penalty=0.3, correlation=0.7, group=15)
    J = np.linspace(1e-9, 40, 20001)
    assert 2 * simpson(solution.density(J), x=J) == pytest.approx(solution.n_eff, rel=1e-4)
    assert 2 * simpson(solution.density(J, "relevant"), x=J) == pytest.approx(
        0.1 * solution.precision_recall(0)[1], 1e-4
    )


@pytest.mark.parametrize(
    ("measure", "settings"),
    [
        ("squared_error", {"norm": "lasso", "l1_ratio": 0.3}),
        ("squared_error", {"norm": "lasso", "correlation": 0.6, "group": 10}),
        ("generalization_error", {"norm": "logistic", "cases": 0.1, "l1_ratio": 0.7}),
    ],
)
def test_no_other_penalty_beats_the_best(measure, settings):
    best = sc.solve(1.2, noise=0.15, **settings)
    others = [sc.solve(1.2, noise=0.15, penalty=best.penalty * factor, **settings) for factor in (0.1, 0.9, 1.1, 5)]
    assert getattr(best, measure) < min(getattr(other, measure) for other in others)


def test_swapping_cases_and_controls_only_turns_the_intercept_round():
    rare, common = (sc.solve(2, noise=0.1, norm="logistic", cases=cases) for cases in (0.03, 0.97))
    assert (rare.auc, rare.n_eff, -rare.intercept) == matching((common.auc, common.n_eff, common.intercept))


def test_a_correlated_solution_has_the_same_digits_whatever_was_solved_before():
    settings = {"noise": 0.15, "correlation": 0.5, "group": 20}
    first = lasso(0.7, **settings)
    sc.learning_curve([0.5, 0.9], norm="lasso", **settings)
    sc.theory.solver.solution.cache_clear()
    assert lasso(0.7, **settings) == first


@pytest.mark.parametrize(
    ("norm", "option", "takers"),
    [
        ("L1", {"l1_ratio": 0.5}, "'logistic' or 'lasso'"),
        ("L0", {"correlation": 0.5}, "'logistic' or 'lasso'"),
        ("convex", {"group": 5}, "'logistic' or 'lasso'"),
        ("lasso", {"cases": 0.2}, "'logistic' only"),
        ("lasso", {"flips": 0.1}, "'logistic' only"),
    ],
)
def test_a_method_that_cannot_take_an_argument_says_which_can(norm, option, takers):
    with pytest.raises(ValueError, match=f"{next(iter(option))}=.*{takers}"):
        sc.solve(1, norm=norm, **option)


def anywhere(rng, low, high):
    """Evenly in the logarithm, and now and then at an end."""
    return float(np.clip(low * (high / low) ** rng.uniform(-0.1, 1.1), low, high))


def random_fit(rng):
    settings = {
        "alpha": anywhere(rng, 0.001, 100),
        "sparsity": anywhere(rng, 0.001, 1),
        "noise": (0, anywhere(rng, 0.001, 3), anywhere(rng, 0.001, 3), anywhere(rng, 0.001, 1000))[rng.integers(4)],
        "teacher": TEACHERS[rng.integers(4)],
        "penalty": ("best", anywhere(rng, 0.001, 100))[rng.integers(2)],
        "l1_ratio": float(np.clip(rng.uniform(-0.3, 1.7), 0, 1)),
    }
    labels = {"cases": float(np.clip(rng.uniform(-0.2, 1.2), 0.01, 0.99)), "flips": max(rng.uniform(-0.5, 0.49), 0)}
    return settings | ({"norm": "lasso"} if rng.integers(2) else {"norm": "logistic", **labels})


def random_groups(rng):
    return {"correlation": min(rng.uniform(0, 1.2), 0.95), "group": round(anywhere(rng, 2, 1000))}


@pytest.mark.slow
@pytest.mark.parametrize(("is_correlated", "count"), [(False, 120), (True, 8)])
def test_every_fit_solves_and_makes_sense(is_correlated, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        settings = random_fit(rng) | (random_groups(rng) if is_correlated else {})
        try:
            solution = sc.solve(**settings)
        except sc.UnsolvedError:
            assert is_correlated and settings["alpha"] > 30 * settings["sparsity"], settings  # noqa: PT018
            continue
        precision, recall = solution.precision_recall([0, 0.5, 2, 8])
        assert 0 <= solution.generalization_error <= 0.5, settings
        assert (np.diff(recall) <= 1e-7).all(), settings
        # A pure L1 fit keeps at most one weight for each example.
        assert 0 <= solution.n_eff <= min(solution.alpha * (1 + 1e-6) if solution.l1_ratio == 1 else math.inf, 1)
        if solution.n_eff > 1e-6:
            assert solution.sparsity * recall[0] / precision[0] == pytest.approx(solution.n_eff, rel=1e-4), settings
        if settings["penalty"] == "best" and solution.penalty < 100:
            assert not solution.squared_error > 1 + 1e-6, settings


@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
def test_as_many_examples_as_inputs_is_no_special_case(teacher):
    """There the equations also hold in the limit of an endless student that keeps every weight."""
    below, at, above = sc.learning_curve([0.9999, 1, 1.0001], 0.1, 0, "lasso", teacher, penalty=0.01).squared_error
    assert at == pytest.approx((below + above) / 2, rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        pytest.param(
            {"alpha": 0.0057244, "sparsity": 0.046, "noise": 0.00566, "norm": "lasso", "group": 1000},
            id="a slightly lower threshold outgrows the grid",
        ),
        pytest.param(
            {"alpha": 0.0011, "sparsity": 0.001, "noise": 0.0032, "norm": "logistic", "teacher": "laplace", "group": 63}
            | {"penalty": 0.0022, "cases": 0.99, "flips": 0.045},
            id="rounding holds the residual up",
        ),
    ],
)
def test_tight_groups_with_few_examples_solve(settings):
    solution = sc.solve(**settings, correlation=0.95)
    precision, recall = solution.precision_recall(0)
    assert solution.sparsity * recall / precision == pytest.approx(solution.n_eff, rel=1e-5)
    assert 0 < solution.n_eff < solution.alpha


def test_a_correlated_fit_that_no_grid_resolves_is_refused_and_the_rest_of_its_curve_is_solved():
    corner = {"sparsity": 0.00109, "teacher": "gaussian", "l1_ratio": 0.954, "correlation": 0.923, "group": 7}
    with pytest.raises(sc.UnsolvedError, match=r"at alpha=0\.481, .* too fine a grid"):
        lasso(0.481, **corner)
    curve = sc.learning_curve([100, 0.002], norm="lasso", penalty=0.03, **corner)
    assert curve.stable.tolist() == [False, True] == np.isfinite(curve.squared_error).tolist()
