"""Seeded sweeps over everything that the arguments allow."""

import itertools
import math

import numpy as np
import pytest
from scipy.integrate import simpson

import sparsity_core as sc

NORMS = ("none", "L1", "L0", "convex", 0.3, 0.9)


def settings(norm):
    rng = np.random.default_rng(NORMS.index(norm))
    yield from itertools.product((0.001, 1), (0, 1e-300, 1e-5, 1e300, math.inf), ("ternary", "gaussian"))
    for _ in range(20):
        sparsity = 10 ** rng.uniform(-3, 0)
        yield (
            sparsity,
            math.sqrt(sparsity) * 10 ** rng.uniform(-5, 1),
            str(rng.choice(["ternary", "gaussian"])),
        )


@pytest.mark.parametrize("norm", NORMS)
def test_every_point_solves(norm):
    for sparsity, noise, teacher in settings(norm):
        capacity = sc.capacity(sparsity, noise)
        awkward = np.array([capacity * (1 - 1e-4), capacity * (1 - 1e-12), capacity, sparsity * capacity])
        alphas = np.sort([*np.geomspace(0.001, 100, 30), *awkward[awkward <= 100]])
        curve, feasible = sc.learning_curve(alphas, sparsity, noise, norm, teacher), alphas <= capacity
        assert np.isnan(curve.generalization_error[~feasible]).all()
        assert (curve.residual[feasible] <= 1e-9).all()
        error, label_error, n_eff = (v[feasible] for v in (curve.generalization_error, curve.label_error, curve.n_eff))
        assert ((error > 0) & (error <= label_error + 1e-12) & (label_error <= 0.5 + 1e-12)).all()
        assert ((n_eff > 0) & (n_eff <= 1)).all()
        assert all(np.isfinite(values[feasible]).all() for values in curve.order_parameters.values())
        if norm in ("L1", "L0"):  # One more example never makes the cheapest student cheaper.
            assert (np.diff(curve.cost[feasible]) > -1e-9).all()


@pytest.mark.parametrize(
    ("sparsity", "noise", "p", "teacher"),
    [
        pytest.param(0.001, 0, 0.87, "gaussian", id="the first nodes end short of the domain"),
        pytest.param(0.0015, 0.045, 0.91, "ternary", id="the end of a bracket underflows"),
    ],
)
def test_an_awkward_exponent_lies_between_its_neighbours(sparsity, noise, p, teacher):
    alphas = [0.8, min(100, sc.capacity(sparsity, noise))]
    below, found, above = (sc.learning_curve(alphas, sparsity, noise, p + step, teacher) for step in (-1e-4, 0, 1e-4))
    assert (found.residual <= 1e-9).all()
    for name in ("generalization_error", "n_eff"):
        assert getattr(found, name) == pytest.approx((getattr(below, name) + getattr(above, name)) / 2, rel=1e-5)


@pytest.mark.parametrize("norm", ["L0", "L1", 0.5])
def test_a_transition_is_a_real_drop_and_never_rounding(norm):
    rng = np.random.default_rng(1)
    for sparsity, ratio in 10 ** rng.uniform([-3, -6], [-1, 0], size=(25, 2)):
        model = sparsity, ratio * math.sqrt(sparsity), norm
        if jump := sc.transition(*model):
            sides = sc.learning_curve([jump.alpha * (1 - 1e-9), jump.alpha * (1 + 1e-9)], *model)
            assert jump.error_before > jump.error_after + 1e-4
            assert sides.generalization_error == pytest.approx([jump.error_before, jump.error_after], rel=1e-5)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
def test_the_density_carries_the_moments(norm, teacher):
    solution = sc.solve(0.9, 0.1, 0.05, norm, teacher)
    J = solution.gap + np.linspace(0, 6, 20001) ** 2
    density = solution.density(J)
    assert 2 * simpson(density, x=J) == pytest.approx(solution.n_eff, rel=1e-6)
    assert 2 * simpson(J * J * density, x=J) == pytest.approx(1, rel=1e-6)
    precision, recall = solution.precision_recall(0)
    assert 2 * simpson(solution.density(J, "relevant"), x=J) == pytest.approx(0.1 * recall, rel=1e-6)
    assert precision * solution.n_eff == pytest.approx(0.1 * recall)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("settings", [{}, {"sparsity": 1}, {"noise": math.inf}, {"sparsity": 0.001}])
def test_extreme_thresholds_give_numbers(norm, settings):
    solution = sc.solve(1.5, norm=norm, **settings)
    thresholds = [0, 1e-300, 50, 1e200, math.inf]
    for values in solution.precision_recall(thresholds):
        assert ((values >= 0) & (values <= 1)).all()
    assert (solution.density(thresholds) >= 0).all()
