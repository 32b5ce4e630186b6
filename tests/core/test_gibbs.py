"""Finite field and temperature: reference values, limits, and the printed equations by plain quadrature."""

import csv
import itertools
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import quad, simpson
from scipy.special import log_ndtr, ndtr

import sparsity_core as sc
from sparsity_core.model.saddles import TOLERANCE
from tests.gibbs import (
    INF,
    free_entropy,
    normal_average,
    parameters,
    pattern_potential,
    solve,
)

with (Path(__file__).parents[1] / "data" / "field_and_temperature.csv").open() as table:
    ROWS = list(csv.DictReader(table))


def slope(function, x, step):
    return (function(x + step) - function(x - step)) / (2 * step)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: "-".join(list(row.values())[:7]))
def test_matches_the_reference_table(row):
    numbers = [float(row[key]) for key in ("alpha", "field", "beta", "sparsity", "noise")]
    saddles = solve(*numbers, row["teacher"])
    for key in ("q", "overlap", "generalization_error", "training_error"):
        assert getattr(saddles, key)[0] == pytest.approx(float(row[key]), rel=1e-6)


@pytest.mark.parametrize(
    ("alpha", "field", "sparsity", "noise"), [(0.8, 3, 0.05, 0), (1.5, 10, 0.2, 0.1), (0.3, 1, 1, 0.5)]
)
def test_solves_the_printed_equations_9(alpha, field, sparsity, noise):
    saddles = solve(alpha, field, INF, sparsity, noise)
    q, r, q_hat, r_hat, lam = parameters(saddles)
    total = sparsity + noise**2
    root = math.sqrt(q * total - r * r)

    def slowly_decaying(x):
        exponent = log_ndtr(-x * r * math.sqrt(1 - q) / root) - log_ndtr(-math.sqrt(q) * x) - x * x / 2
        return x * math.exp(exponent) / math.sqrt(2 * math.pi)

    first = quad(slowly_decaying, -10, 100, points=[0, 10])[0]
    second = normal_average(lambda x: x * log_ndtr(-x * math.sqrt(q / (1 - q)) * root / math.sqrt(q * total)))
    assert r_hat == pytest.approx(-2 * alpha / (math.sqrt(2 * math.pi) * root) * second, rel=1e-8)
    assert q_hat == pytest.approx(r * r_hat / q + alpha * math.sqrt(2 / (math.pi * (1 - q) * q)) * first, rel=1e-7)

    nodes, weights = np.polynomial.legendre.leggauss(300)
    couplings, weights = np.concatenate([-15 * (nodes + 1), 15 * (nodes + 1)]), np.tile(weights, 2)

    def expectation(function):
        def thermal(x, rule):
            drive = r_hat * rule - math.sqrt(q_hat) * x
            exponent = -(q_hat / 2 - lam) * couplings**2 - field * abs(couplings) + drive * couplings
            law = weights * np.exp(exponent - exponent.max())
            return law @ function(x, rule, couplings) / law.sum()

        relevant, irrelevant = (
            normal_average(lambda x: thermal(x, 1)),
            normal_average(lambda x: thermal(x, 0)),
        )
        return sparsity * relevant + (1 - sparsity) * irrelevant

    assert q == pytest.approx(1 + expectation(lambda x, rule, j: x * j) / math.sqrt(q_hat), rel=1e-7)
    assert r == pytest.approx(expectation(lambda x, rule, j: rule * j), rel=1e-7)
    assert expectation(lambda x, rule, j: j * j) == pytest.approx(1, rel=1e-7)
    assert saddles.cost[0] == pytest.approx(expectation(lambda x, rule, j: abs(j)), rel=1e-7)


@pytest.mark.parametrize(
    "case", [(2, 3, 3, 0.05, 0.1, "ternary"), (6, 5, 1, 0.2, 0.3, "gaussian"), (5, 1, 30, 0.5, 1, "ternary")]
)
def test_is_a_stationary_point_of_the_printed_free_energy_7(case):
    alpha, _, beta, sparsity, noise, _ = case
    saddles = solve(*case)
    values = np.array(parameters(saddles))
    q, r, q_hat, r_hat, lam = values
    for scale in np.diag([1 - q, r / 10, (q_hat - 2 * lam) / 2, r_hat, q_hat - 2 * lam]):
        gradient = slope(lambda x, scale=scale: free_entropy(values + x * scale, *case), 0, 1e-4)
        assert gradient == pytest.approx(0, abs=1e-6 * alpha * beta)
    error = -slope(lambda b: pattern_potential(q, r, b, sparsity + noise**2), beta, 1e-4)
    assert saddles.training_error[0] == pytest.approx(error, rel=1e-6)


@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
@pytest.mark.parametrize("field", [0, 1e-7])
def test_a_vanishing_field_is_no_dilution(field, teacher):
    alphas = [0.001, 0.5, 3, 0.999 * sc.capacity(sparsity=0.05, noise=0.05)]
    saddles = solve(alphas, field, noise=0.05, teacher=teacher)
    for index, alpha in enumerate(alphas):
        plain = sc.solve(alpha, noise=0.05, norm="none", teacher=teacher)
        for key in ("q", "overlap", "generalization_error", "label_error"):
            assert getattr(saddles, key)[index] == pytest.approx(getattr(plain, key), rel=1e-6)
        couplings = np.linspace(-5, 5, 21)
        density = sum(saddles.couplings(index).densities(couplings))
        assert density == pytest.approx(plain.density(couplings), rel=1e-5)


def test_a_strong_field_nears_the_infinite_one_like_log_h_over_h():
    limit = sc.solve(0.8)
    fields = np.array([250, 500, 1000])
    found = [solve(0.8, field) for field in fields]
    gaps = np.array([saddles.generalization_error[0] - limit.generalization_error for saddles in found])
    first_doubling, second_doubling = np.diff(gaps * fields)
    assert second_doubling == pytest.approx(first_doubling, rel=0.05)
    assert abs(gaps[-1]) < 0.002
    # By equipartition the cost has no logarithm: it exceeds its limit by a multiple of 1/h.
    excess = np.array([saddles.cost[0] - limit.cost for saddles in found]) * fields
    assert excess == pytest.approx(excess[-1], rel=0.02)
    # At h = ∞ the de Almeida–Thouless product is αθ/(π·n_eff).
    assert found[-1].replicon[0] == pytest.approx(0.8 * limit.label_error / limit.n_eff, rel=0.15)


@pytest.mark.parametrize("field", [0, 5])
@pytest.mark.parametrize("beta", [300, 1e6])
def test_a_low_temperature_is_zero_temperature_below_capacity(field, beta):
    cold, frozen = (solve([0.01, 0.8, 2], field, each, noise=0.1) for each in (beta, INF))
    assert cold.overlap == pytest.approx(frozen.overlap, rel=1e-8)
    assert cold.replicon == pytest.approx(frozen.replicon, rel=1e-8)
    assert (cold.training_error < 1e-12).all()


def test_memorizing_beyond_capacity_makes_the_errors_of_gardner_and_derrida():
    # At β → ∞ margins below −x are given up, where α∫₀ˣ Dz z² = 1.
    depth = 1.5
    alpha = 1 / (ndtr(depth) - 0.5 - depth * math.exp(-(depth**2) / 2) / math.sqrt(2 * math.pi))
    saddles = solve(alpha, 0, 1e6, noise=INF)
    assert saddles.training_error[0] == pytest.approx(ndtr(-depth), rel=1e-4)
    assert saddles.replicon[0] > 1
    assert saddles.generalization_error[0] == 0.5


def test_the_undiluted_student_is_stable_until_it_is_marginal_at_capacity():
    replicon = solve([0.5, 1.5, 2 - 1e-8], 0, noise=INF).replicon
    assert (replicon[:2] < 0.9).all()
    assert replicon[2] == pytest.approx(1, abs=1e-3)


def test_a_strong_field_with_few_examples_condenses_the_norm_on_rare_couplings():
    saddles = solve(0.001, 4, 0.01)
    assert saddles.q[0] == pytest.approx(1 - 2 / 4**2, rel=1e-6)
    assert saddles.cost[0] == pytest.approx(1 / 4, rel=1e-6)
    couplings = np.linspace(-3, 3, 13)
    assert sum(saddles.couplings(0).densities(couplings)) == pytest.approx(2 * np.exp(-4 * abs(couplings)), rel=1e-5)


@pytest.mark.parametrize(
    "case",
    [
        (0.8, 3, INF, 0.05, 0, "ternary"),
        (0.8, 1000, INF, 0.05, 0, "ternary"),
        (4, 8, 2, 0.3, 0.2, "gaussian"),
    ],
)
def test_the_law_of_the_couplings_has_the_moments_and_tails_of_the_saddle(case):
    saddles, sparsity = solve(*case), case[3]
    law = saddles.couplings(0)
    stretched = np.linspace(0, math.asinh(1e5), 801)
    sizes, jacobian = 1e-3 * np.sinh(stretched), 2e-3 * np.cosh(stretched)
    parts = law.densities(sizes)

    def integral(values, start=0):
        return simpson((values * jacobian)[start:], x=stretched[start:])

    assert [integral(part) for part in parts] == pytest.approx([sparsity, 1 - sparsity], rel=1e-6)
    assert integral(sum(parts) * sizes) == pytest.approx(saddles.cost[0], rel=1e-6)
    assert integral(sum(parts) * sizes**2) == pytest.approx(1, rel=1e-6)
    for start in (0, 300, 560):
        tails = np.exp(law.log_tails(sizes[start])) * [sparsity, 1 - sparsity]
        assert tails == pytest.approx([integral(part, start) for part in parts], rel=1e-6)
    assert pickle.loads(pickle.dumps(law)) == law


def test_an_answer_does_not_depend_on_its_company():
    alphas = np.random.default_rng(0).permutation(np.geomspace(0.001, 100, 70))
    together = solve(alphas, 30, 0.5, 0.01)
    for index in (0, 33, 69):
        assert parameters(solve(alphas[index], 30, 0.5, 0.01)) == parameters(together, index)


def test_a_curve_wholly_beyond_capacity_is_undefined():
    assert np.isnan(sc.learning_curve([3, 4], noise=INF, field=2).q).all()


def test_a_hot_student_close_to_its_teacher_has_the_right_training_error():
    saddles = solve(100, 7.5, 0.01, 0.001)
    q, r, *_ = parameters(saddles)
    slant, steepness = r / math.sqrt(q * 0.001 - r * r), math.sqrt(q / (1 - q))

    def error(x):
        wrong = math.exp(-0.01) * ndtr(steepness * x)
        return 2 * ndtr(-slant * x) * wrong / (wrong + ndtr(-steepness * x))

    expected = normal_average(error, np.array([-8, -1, 0, 1, 8]) / slant)
    assert saddles.training_error[0] == pytest.approx(expected, rel=1e-8)


def test_refuses_a_finite_beta_beyond_its_limit():
    with pytest.raises(ValueError, match=r"beta must be .*1000000\], or inf for zero temperature"):
        sc.solve(1, field=1, beta=2e6)


def models():
    generator = np.random.default_rng(7)
    for corner in itertools.product([0, 1000], [0.01, 1e6, INF], [0.001, 1], [0, INF]):
        yield *corner, str(generator.choice(["ternary", "gaussian"]))
    for teacher in ["ternary", "gaussian"] * 6:
        field, beta, sparsity, noise = 10 ** generator.uniform([-1, -2, -3, -3], [3, 3, 0, 1])
        yield field, INF if beta > 100 else beta, sparsity, noise, teacher
    # Condensation ends at the smallest α; it ends in a sharp corner inside a fold; it is just avoided.
    yield math.sqrt(2), 0.01, 0.05, 0, "ternary"
    yield 1.8749360690908121, 0.01, 0.006843885831361993, 0, "ternary"
    yield 1.31, 0.2853, 0.001368, 0, "ternary"


@pytest.mark.parametrize(("field", "beta", "sparsity", "noise", "teacher"), list(models()))
def test_the_whole_domain_is_solved(field, beta, sparsity, noise, teacher):
    alphas = np.geomspace(0.001, 100, 11)
    capacity = sc.capacity(sparsity=sparsity, noise=noise)
    if beta == INF and capacity <= 100:
        alphas = np.append(alphas[alphas < 0.99 * capacity], capacity * (1 - np.array([1e-4, 1e-9, 1e-15])))
    saddles = solve(alphas, field, beta, sparsity, noise, teacher)
    assert (saddles.residual <= TOLERANCE).all()
    assert ((saddles.q > 0) & (saddles.q <= 1)).all()
    assert ((saddles.cost > 0) & (saddles.cost <= 1)).all()
    assert ((saddles.replicon > 0) & np.isfinite(saddles.replicon)).all()
    assert (saddles.generalization_error <= saddles.label_error).all()
    assert (saddles.label_error <= 0.5).all()
    assert ((saddles.training_error >= 0) & (saddles.training_error < saddles.label_error)).all()
    assert np.cos(np.pi * saddles.generalization_error) == pytest.approx(
        saddles.overlap / math.sqrt(sparsity), abs=1e-9
    )
    for law in (saddles.couplings(0), saddles.couplings(alphas.size - 1)):
        tails = np.array(law.log_tails(np.array([0, 0.1, 1, 50, INF])))
        assert tails[:, 0] == pytest.approx(0, abs=1e-6)
        assert (np.diff(tails) <= 1e-6).all()
        assert np.isfinite(law.peaks).all()
