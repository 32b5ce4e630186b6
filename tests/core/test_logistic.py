import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import expit, ndtr

import sparsity_core as sc
from sparsity_core.analysis import outcomes, profiles, sweeps
from sparsity_core.theory import Model
from tests.tables import matching, rows

TEACHERS = ("ternary", "gaussian", "laplace", [1, 1, 10])


def solve(alpha, **settings):
    return sc.solve(alpha, norm="logistic", **settings)


def settings(row):
    return {name: row[name] for name in ("sparsity", "noise", "teacher", "flips")}


def phi(x):
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


@pytest.mark.parametrize("row", rows("logistic"))
def test_the_reference_at_a_given_penalty(row):
    solution = solve(row["alpha"], penalty=row["penalty"], **settings(row))
    names = ("generalization_error", "label_error", "training_error", "n_eff", "penalty")
    found = {name: getattr(solution, name) for name in names}
    found["precision"], found["recall"] = solution.precision_recall(row["threshold"])
    assert found == matching({name: row[name] for name in found})
    assert solution.stable


@pytest.mark.parametrize("row", rows("logistic_best"))
def test_the_reference_at_the_best_penalty(row):
    solution = solve(row["alpha"], **settings(row))
    assert solution.generalization_error == matching(row["generalization_error"])
    assert solution.penalty == pytest.approx(row["penalty"], rel=0.02)


@pytest.mark.parametrize(
    ("alpha", "sparsity", "noise", "flips", "penalty"),
    [(3, 0.05, 0.3, 0.05, 1.3), (1.5, 0.001, 3.8, 0.15, 0.001), (6, 0.001, 0, 0, 0.001), (100, 1, 0, 1e-6, 0.002)],
)
def test_the_order_parameters_satisfy_the_equations_integrated_over_v(alpha, sparsity, noise, flips, penalty):
    solution = solve(alpha, sparsity=sparsity, noise=noise, flips=flips, penalty=penalty)
    order, T = solution.order_parameters, sparsity + noise**2
    omega, V, theta = order["omega"], order["V"], math.acos(order["r"] / math.sqrt(T))
    cot = 1 / math.tan(theta)

    def integral(function):
        def integrand(v):
            margin = brentq(lambda m: m - omega * v - V * expit(-m), omega * v - 1, omega * v + V + 1, xtol=1e-14)
            return phi(v) * function(v, expit(-margin))

        points = {0, *(side * size for side in (-1, 1) for size in (1 / cot, 5 / cot, 5 / omega, V / omega))}
        return quad(integrand, -9, 9, points=[p for p in points if abs(p) < 9], epsabs=0, epsrel=1e-9, limit=200)[0]

    def mean(function):
        return integral(lambda v, F: 2 * (flips + (1 - 2 * flips) * ndtr(v * cot)) * function(F))

    pull = integral(lambda v, F: phi(v * cot) * F)
    expected = {
        "Q_hat": alpha * mean(lambda F: F * F),
        "K": alpha * mean(lambda F: F * (1 - F) / (1 + V * F * (1 - F))),
        "R_hat": 2 * alpha * (1 - 2 * flips) * pull / (math.sqrt(T) * math.sin(theta)),
    }
    assert {name: order[name] for name in expected} == pytest.approx(expected, rel=1e-6)
    assert V * order["K"] == pytest.approx(solution.n_eff, rel=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_the_whole_domain_is_solved(seed):
    random = np.random.default_rng(seed)

    def spread(low, high, size=None):
        """Even in the logarithm, with a good share exactly at each end."""
        return np.clip(np.exp(random.uniform(math.log(low) - 2, math.log(high) + 2, size)), low, high)

    for teacher in TEACHERS:
        model = {
            "sparsity": spread(0.001, 1),
            "noise": random.choice([0, spread(1e-4, 100), math.inf]),
            "flips": random.choice([0, spread(1e-8, math.nextafter(0.5, 0))]),
        }
        alphas = spread(0.001, 100, 12)
        best, *others = (
            sc.learning_curve(alphas, norm="logistic", teacher=teacher, penalty=penalty, **model)
            for penalty in ("best", 0.001, spread(0.001, 100), 100)
        )
        for curve in (best, *others):
            assert (curve.residual <= 1e-9).all()
            assert np.isfinite([curve.cost, *curve.order_parameters.values()]).all()
            assert ((curve.n_eff >= 0) & (curve.n_eff <= np.minimum(alphas, 1) + 1e-9)).all()
            assert ((curve.training_error >= 0) & (curve.training_error <= curve.label_error + 1e-9)).all()
            assert (best.generalization_error <= curve.generalization_error * (1 + 1e-6)).all()


@pytest.mark.parametrize(("alpha", "penalty"), [(30, 0.89), (100, 0.005)])
def test_the_best_penalty_is_the_lower_of_two_minima(alpha, penalty):
    best, scan = solve(alpha, sparsity=0.2), [solve(alpha, sparsity=0.2, penalty=p) for p in np.geomspace(1e-3, 10, 30)]
    errors = np.array([solution.generalization_error for solution in scan])
    assert ((errors[1:-1] < errors[:-2]) & (errors[1:-1] < errors[2:])).sum() == 2
    assert best.generalization_error <= errors.min()
    assert best.penalty == pytest.approx(penalty, rel=0.5)


def test_a_curve_agrees_with_single_solutions_and_may_be_empty():
    alphas = [40, 0.01, 2.5]
    curve = sc.learning_curve(alphas, noise=0.3, norm="logistic", sparsity=0.1)
    for name in ("penalty", "generalization_error", "n_eff"):
        singly = [getattr(solve(alpha, noise=0.3, sparsity=0.1), name) for alpha in alphas]
        assert getattr(curve, name) == pytest.approx(singly, rel=1e-6)
    for penalty in ("best", 1):
        assert sc.learning_curve([], norm="logistic", penalty=penalty).penalty.size == 0
    assert sc.transition(norm="logistic") is None


def test_coin_flips_teach_nothing():
    solution = solve(5, noise=math.inf, penalty=0.5)
    assert (solution.generalization_error, solution.label_error, solution.overlap) == (0.5, 0.5, 0)
    assert solution.precision_recall(1.0)[0] == pytest.approx(0.05)
    assert solution.n_eff == pytest.approx(solve(5, noise=1e6, penalty=0.5).n_eff, rel=1e-8)


@pytest.mark.parametrize("teacher", TEACHERS)
def test_a_strong_penalty_leaves_nothing(teacher):
    solution = solve(0.1, penalty=100, teacher=teacher)
    assert (solution.n_eff, solution.cost, solution.overlap) == (0, 0, 0)
    assert (solution.generalization_error, solution.label_error, solution.training_error) == (0.5, 0.5, 0.5)
    assert not solution.density([-1, 0, 1]).any()
    assert outcomes(solution, 0).picked == 0
    selection = profiles.selection(solution)
    assert np.isfinite(selection).all()
    assert not selection.recall.any()
    assert not profiles.densities(solution, profiles.reach(solution)).total.any()
    assert profiles.valley(solution) is None
    model = Model.checked(0.05, 0, "logistic", teacher, penalty=100)
    assert np.isfinite(sweeps.line(model, 2.5, "generalization_error").values).all()


@pytest.mark.parametrize("penalty", [0.3, 1.5, 3])
def test_the_density_holds_the_students_mass_and_length_however_few_couplings_are_left(penalty):
    solution = solve(0.2, penalty=penalty)
    J = np.linspace(0, 15 / math.sqrt(solution.n_eff), 20_001)
    moments = [2 * np.trapezoid(solution.density(J) * J**power, J) for power in (0, 2)]
    assert moments == pytest.approx([solution.n_eff, 1], rel=1e-4, abs=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"norm": "L1", "penalty": 1}, "'lasso' or 'mcp' or 'scad' only, since no other student has a loss"),
        ({"norm": "convex", "flips": 0.1}, "norm='logistic' only, since .* know only the noise"),
        ({"norm": "logistic", "penalty": 101}, r"penalty must be 'best' or a number in \[0.001, 100\]"),
        ({"norm": "logistic", "flips": 0.5}, "flips must be a number from 0 to below 0.5"),
        ({"norm": "logistic", "beta": 2}, "beta"),
    ],
)
def test_refusals_say_why(arguments, message):
    with pytest.raises(ValueError, match=message):
        sc.solve(1, **arguments)
