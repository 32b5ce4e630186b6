"""Seeded sweeps over everything that the arguments allow."""

import itertools
import math

import numpy as np
import pytest
from scipy.integrate import simpson

import sparsity_core as sc
from sparsity_core.theory import Model, solver

NORMS = ("none", "L1", "L0", "convex", 0.3, 0.9)


def random_teacher(rng):
    sizes = 10 ** rng.uniform(0, rng.choice([0.5, 2, 6]), rng.integers(2, 6))
    return ("ternary", "gaussian", "laplace", sizes, np.repeat(sizes[:2], [99, 1]))[rng.integers(5)]


def settings(norm):
    rng = np.random.default_rng(NORMS.index(norm))
    yield from itertools.product((0.001, 1), (0, 1e-300, 1e-5, 1e300, math.inf), ("ternary", "gaussian"))
    yield from itertools.product((0.001, 1), (0, 1e-5, math.inf), ("laplace", [1e-300, 1, 5]))
    for _ in range(8):
        sparsity = 10 ** rng.uniform(-3, 0)
        yield (
            sparsity,
            math.sqrt(sparsity) * 10 ** rng.uniform(-5, 1),
            random_teacher(rng),
        )


@pytest.mark.slow
@pytest.mark.parametrize("norm", NORMS)
def test_every_point_solves(norm):
    for sparsity, noise, teacher in settings(norm):
        capacity = sc.capacity(sparsity, noise)
        awkward = np.array([capacity * (1 - 1e-4), capacity * (1 - 1e-12), capacity, sparsity * capacity])
        alphas = np.sort([*np.geomspace(0.001, 100, 16), *awkward[awkward <= 100]])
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


@pytest.mark.parametrize(("norm", "sparsest"), [("L0", -1), (0.5, -1.5), ("L1", -2.9)])
def test_the_error_jumps_at_the_transitions_and_nowhere_else(norm, sparsest):
    rng, found = np.random.default_rng(1), 0
    for index, (sparsity, ratio) in enumerate(10 ** rng.uniform([-3, -6], [sparsest, 0], size=(14, 2))):
        model = sparsity, ratio * math.sqrt(sparsity), norm, random_teacher(rng) if index % 2 else "ternary"
        problem = Model.checked(*model)
        jumps = solver.transitions_of(problem)
        found += sc.transition(*model) is not None
        for jump in jumps:
            sides = sc.learning_curve([jump.alpha * (1 - 1e-9), jump.alpha * (1 + 1e-9)], *model)
            assert jump.error_before > jump.error_after * 1.001
            assert sides.generalization_error == pytest.approx([jump.error_before, jump.error_after], rel=1e-5)
        # Close in on the steepest fall of log ε. What is left of it at the end is a jump, and must be a listed one.
        ends = 0.001, min(problem.greatest_alpha, 100)
        for _ in range(5):
            alphas = np.geomspace(*ends, 60)
            falls = -np.diff(np.log(sc.learning_curve(alphas, *model).generalization_error))
            ends = alphas[falls.argmax() :][:2]
        assert (falls.max() > 1e-3) == any(ends[0] <= jump.alpha <= ends[1] for jump in jumps)
    assert found >= 3


@pytest.mark.slow
def test_a_finite_field_and_message_passing_solve_any_teacher():
    rng, alphas = np.random.default_rng(2), np.geomspace(0.001, 100, 16)
    for sparsity, ratio, field, beta in 10 ** rng.uniform([-3, -4, -1, -2], [0, 0, 3, 2], size=(6, 4)):
        model = {"sparsity": sparsity, "noise": rng.choice([0, ratio]) * sparsity**0.5, "teacher": random_teacher(rng)}
        thermal = sc.learning_curve(alphas, **model, field=field, beta=beta)
        amp, best = (method(alphas, **model).generalization_error for method in (sc.message_passing, sc.bayes_optimal))
        assert (thermal.residual <= 1e-9).all()
        assert (best <= np.minimum(amp, thermal.generalization_error) * (1 + 1e-9)).all()
        assert (np.diff([amp, best]) <= 0).all()


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("teacher", ["ternary", "gaussian", "laplace", [1, 1, 4]], ids=str)
def test_the_density_carries_the_moments(norm, teacher):
    solution = sc.solve(0.9, 0.1, 0.05, norm, teacher)
    J = solution.gap + np.linspace(0, 8, 30001) ** 2
    density = solution.density(J)
    assert 2 * simpson(density, x=J) == pytest.approx(solution.n_eff, rel=1e-6)
    assert 2 * simpson(J * J * density, x=J) == pytest.approx(1, rel=1e-6)
    precision, recall = solution.precision_recall(0)
    assert 2 * simpson(solution.density(J, "relevant"), x=J) == pytest.approx(0.1 * recall, rel=1e-6)
    assert precision * solution.n_eff == pytest.approx(0.1 * recall)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize(
    "settings",
    [{}, {"sparsity": 1}, {"noise": math.inf}, {"sparsity": 0.001}, {"teacher": "laplace"}, {"teacher": [1, 9]}],
)
def test_extreme_thresholds_give_numbers(norm, settings):
    solution = sc.solve(1.5, norm=norm, **settings)
    thresholds = [0, 1e-300, 50, 1e200, math.inf]
    for values in solution.precision_recall(thresholds):
        assert ((values >= 0) & (values <= 1)).all()
    assert (solution.density(thresholds) >= 0).all()
