"""Means over instances land on the theory, with nothing fitted."""

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.experiments import mean_and_error, run

pytestmark = pytest.mark.slow

SETTINGS = [
    (0.4, 0.0, "ternary"),
    (1.5, 0.0, "ternary"),
    (0.8, 0.0, "gaussian"),
    (0.6, 0.1, "ternary"),
    (0.8, 0.0, "laplace"),
    (0.8, 0.0, (1, 1, 4)),
]


def batch(method, alpha, noise=0.0, teacher="ternary", instances=40, **options):
    return run(method, [alpha], size=400, instances=instances, noise=noise, teacher=teacher, **options)


@pytest.mark.parametrize(("alpha", "noise", "teacher"), SETTINGS)
def test_no_dilution(alpha, noise, teacher):
    runs = batch("none", alpha, noise, teacher)
    theory = sc.solve(alpha, noise=noise, norm="none", teacher=teacher)
    assert runs.generalization_error.mean() == pytest.approx(theory.generalization_error, abs=0.012)
    assert (runs.training_error == 0).all()
    assert (runs.n_eff == 1).all()


@pytest.mark.parametrize(("alpha", "noise", "teacher"), SETTINGS)
def test_convex(alpha, noise, teacher):
    runs = batch("convex", alpha, noise, teacher)
    theory = sc.solve(alpha, noise=noise, norm="convex", teacher=teacher)
    assert runs.generalization_error.mean() == pytest.approx(theory.generalization_error, abs=0.025)
    assert runs.n_eff.mean() == pytest.approx(theory.n_eff, abs=0.008)
    assert (runs.training_error == 0).all()


@pytest.mark.parametrize(
    ("alpha", "noise", "teacher"),
    [
        (0.2, 0, "ternary"),
        (0.4, 0, "ternary"),
        (0.3, 0, "gaussian"),
        (1.5, 0, "gaussian"),
        (0.4, 0.1, "ternary"),
    ],
)
def test_message_passing(alpha, noise, teacher):
    runs = batch("amp", alpha, noise, teacher)
    theory = sc.message_passing(alpha, noise=noise, teacher=teacher)
    assert runs.counts["solved"] >= 36
    assert np.nanmean(runs.generalization_error) == pytest.approx(theory.generalization_error, abs=0.04)


@pytest.mark.parametrize(("teacher", "size", "instances"), [("laplace", 400, 10), ((1, 1, 4), 1600, 4)])
def test_message_passing_with_a_mixture(teacher, size, instances):
    """At N = 400, the 20 non-zero couplings are too few to stand for two distant sizes."""
    errors = run("amp", [0.8], size=size, instances=instances, teacher=teacher).generalization_error
    assert np.nanmean(errors) == pytest.approx(sc.message_passing(0.8, teacher=teacher).generalization_error, abs=0.02)


@pytest.mark.parametrize("alpha", [0.8, 2.5])
def test_message_passing_recovers_a_ternary_teacher(alpha):
    runs = batch("amp", alpha)
    assert np.mean((runs.generalization_error < 1e-9) & (runs.n_eff == 0.05)) >= 0.9


@pytest.mark.parametrize(
    ("alpha", "noise", "teacher", "options"),
    [
        (0.6, 0, "ternary", {"penalty": 0.3}),
        (1.0, 0, "gaussian", {}),
        (1.5, 0, (1, 1, 4), {"flips": 0.1}),
        (5.0, 0.3, "ternary", {}),
        (5.0, 0.3, "laplace", {"flips": 0.05, "penalty": 1}),
    ],
)
def test_logistic(alpha, noise, teacher, options):
    runs = batch("logistic", alpha, noise, teacher, 40 if alpha < 5 else 16, **options)
    theory = sc.solve(alpha, noise=noise, norm="logistic", teacher=teacher, **options)
    precision, recall = theory.precision_recall(0)
    assert noise == 0 or alpha > sc.capacity(noise=noise)
    assert runs.penalty.tolist() == [theory.penalty]
    assert runs.generalization_error.mean() == pytest.approx(theory.generalization_error, abs=0.02)
    assert runs.training_error.mean() == pytest.approx(theory.training_error, abs=0.015)
    assert runs.n_eff.mean() == pytest.approx(theory.n_eff, rel=0.1)
    assert runs.precision.mean() == pytest.approx(precision, abs=0.04)
    assert runs.recall.mean() == pytest.approx(recall, abs=0.04)


@pytest.mark.parametrize(
    ("method", "alpha", "options"),
    [
        ("lasso", 0.6, {"penalty": 0.2}),
        ("lasso", 0.6, {"teacher": "gaussian"}),
        ("lasso", 0.6, {"penalty": 0.3, "l1_ratio": 0.5, "correlation": 0.6, "group": 10}),
        ("lasso", 0.8, {"l1_ratio": 0, "correlation": 0.8, "group": 5}),
        ("logistic", 1.5, {"penalty": 0.5, "cases": 0.2}),
        ("logistic", 1.5, {"l1_ratio": 0.7, "cases": 0.3, "flips": 0.05, "correlation": 0.5, "group": 10}),
    ],
)
def test_penalised_fits_land_within_sampling_error(method, alpha, options):
    runs = run(method, [alpha], size=1000, instances=24, noise=0.15, **options)
    theory = sc.solve(alpha, noise=0.15, norm=method, **options)
    own = ("squared_error",) if method == "lasso" else ("intercept", "auc", "training_error")
    pairs = {name: (getattr(runs, name), getattr(theory, name)) for name in ("generalization_error", "n_eff", *own)}
    pairs |= zip(
        ("precision", "recall"), zip(runs.precision_recall(1), theory.precision_recall(1), strict=True), strict=True
    )
    for name, (values, expected) in pairs.items():
        mean, error = mean_and_error(values)
        assert mean.item() == pytest.approx(expected, abs=3.5 * error.item() + 1e-9), name


def test_a_penalty_that_leaves_nothing_gives_the_theory_s_guess():
    runs, theory = run("logistic", [1], instances=1, penalty=100), sc.solve(1, norm="logistic", penalty=100)
    assert runs.n_eff.item() == theory.n_eff == 0
    assert runs.generalization_error.item() == pytest.approx(theory.generalization_error)


def test_message_passing_allows_for_flips():
    """It knows the teacher's law and the share of flips, so it must beat the best logistic student."""
    runs = batch("amp", 0.8, teacher="gaussian", flips=0.1)
    rival = batch("logistic", 0.8, teacher="gaussian", flips=0.1)
    assert runs.counts["solved"] >= 36
    assert np.nanmean(runs.generalization_error) < rival.generalization_error.mean() - 0.01


def test_flips_soon_leave_no_zero_error_student():
    assert run("convex", [0.5, 6], size=40, instances=5, flips=0.2).counts["infeasible"].tolist() == [0, 5]


@pytest.mark.parametrize(("method", "measure"), [("L0", "generalization_error"), ("L1", "n_eff")])
def test_the_local_searches_lie_nearer_the_corrected_theory(method, measure):
    alphas = [0.3, 0.5, 0.6]
    means = getattr(run(method, alphas, size=200, instances=16), measure).mean(axis=1)
    papers, corrected = (getattr(sc.learning_curve(alphas, norm=method, rsb=rsb), measure) for rsb in (0, 1))
    assert (np.abs(means - corrected) < np.abs(means - papers)).all()
