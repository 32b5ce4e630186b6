import math
import pickle
from dataclasses import astuple
from functools import partial

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import log_ndtr, logsumexp, ndtr

from sparsity_core import Transition
from sparsity_core.model.teacher import Teacher
from sparsity_core.theory.bayes import bayes_optimal, curves, message_passing
from sparsity_core.theory.bayes.branches import nearest_route, on_branches, optimal_route
from sparsity_core.theory.bayes.denoising import estimate
from sparsity_core.theory.bayes.fixed_points import fixed_points
from tests.tables import rows


def jumps_of(route, sparsity, noise=0, teacher="ternary"):
    checked = Teacher.checked(sparsity, noise, teacher)
    changes = route(checked).changes(0.001, 100) if math.isfinite(noise) else []
    errors = [fixed_points(on_branches(pair, np.full(2, level), checked)[0], checked).error for pair, level in changes]
    return tuple(Transition(alpha, *sides) for alpha, sides in zip(curves.jumps(route, checked), errors, strict=True))


message_passing_jumps, bayes_optimal_jumps = partial(jumps_of, nearest_route), partial(jumps_of, optimal_route)
METHODS = [(message_passing, message_passing_jumps), (bayes_optimal, bayes_optimal_jumps)]


def normal(z, variance=1):
    return math.exp(-z * z / (2 * variance)) / math.sqrt(2 * math.pi * variance)


def integral(function, low, high, points=None):
    return quad(function, low, high, points=points, epsabs=0, epsrel=1e-11, limit=300)[0]


def plain_variance(snr, sparsity, teacher):
    """E[(J⁰ − posterior mean)²], straight from Bayes' rule."""
    signal = math.sqrt(snr)

    def ternary(y):
        plus, minus = (sparsity / 2 * normal(y - sign * signal) for sign in (1, -1))
        zero = (1 - sparsity) * normal(y)
        total = plus + minus + zero
        above, below, mean = (zero + 2 * minus) / total, (zero + 2 * plus) / total, (plus - minus) / total
        return plus * above**2 + minus * below**2 + zero * mean**2

    def gaussian(y):
        present, zero = sparsity * normal(y, 1 + snr), (1 - sparsity) * normal(y)
        return present / (1 + snr) + present * zero / (present + zero) * (signal * y / (1 + snr)) ** 2

    if teacher == "ternary":
        return 2 * integral(ternary, 0, signal + 10, [1, signal / 2])
    return 2 * (integral(gaussian, 0, 12) + integral(gaussian, 12, 13 + 12 * signal))


def plain_snr(alpha, variance, sparsity, noise):
    unknown = variance + noise**2
    c = math.sqrt((sparsity - variance) / unknown)
    reach = 12 / math.hypot(1, c)
    mean = integral(lambda z: normal(z) * math.exp(-((c * z) ** 2) - log_ndtr(c * z)), -reach, reach)
    return alpha / unknown * mean / math.pi


def ternary_free_entropy(alpha, error, sparsity, noise):
    variance = sparsity * math.sin(math.pi * error) ** 2
    snr, overlap = plain_snr(alpha, variance, sparsity, noise), sparsity - variance
    values, prior = np.array([-1, 0, 1]), np.array([sparsity / 2, 1 - sparsity, sparsity / 2])

    def site(z):
        fields = snr * values + math.sqrt(snr) * z
        return normal(z) * prior @ logsumexp(np.outer(fields, values) - snr * values**2 / 2, b=prior, axis=1)

    c = math.sqrt(overlap / (variance + noise**2))
    labels = integral(lambda u: 2 * normal(u, c * c) * ndtr(u) * log_ndtr(u), -12, 12, [0])
    return integral(site, -10, 10) - snr * overlap / 2 + alpha * labels


def test_reference_table():
    for row in rows("message_passing") + rows("teachers_message_passing"):
        found = message_passing(row["alpha"], row["sparsity"], row["noise"], row["teacher"])
        assert found.generalization_error == pytest.approx(row["generalization_error"], rel=1e-6)


@pytest.mark.parametrize(
    ("sparsity", "amp", "bayes"), [(1, 1.4926, 1.2447), (0.25, 1.5907, 1.3209), (0.05, 0.4543, 0.3725)]
)
def test_perfect_recovery_thresholds(sparsity, amp, bayes):
    for (method, jumps), expected in zip(METHODS, (amp, bayes), strict=True):
        (jump,) = jumps(sparsity)
        assert round(jump.alpha, 4) == expected
        assert jump.error_after == 0
        assert method(expected - 1e-4, sparsity).generalization_error > 0.1
        assert method(expected + 1e-4, sparsity).overlap == sparsity


@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
@pytest.mark.parametrize("sparsity", [0.001, 0.05, 0.7, 0.99, 1 - 1e-9, 1])
def test_the_variance_keeps_its_relative_accuracy(sparsity, teacher):
    snrs = np.geomspace(1e-4, 1000, 22)
    found = np.exp(estimate(np.log(snrs), Teacher.checked(sparsity, 0, teacher)).log_variance)
    assert found == pytest.approx([plain_variance(snr, sparsity, teacher) for snr in snrs], rel=1e-8, abs=0)


@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
def test_the_slope_is_the_derivative(teacher):
    log_snr, checked = np.linspace(-5, 7, 25), Teacher.checked(0.1, 0.02, teacher)
    above, below = (fixed_points(log_snr + step, checked).log_alpha for step in (1e-5, -1e-5))
    assert fixed_points(log_snr, checked).slope == pytest.approx((above - below) / 2e-5, abs=1e-7)


@pytest.mark.parametrize(
    ("alpha", "sparsity", "noise", "teacher"),
    [
        (0.001, 0.001, 0, "ternary"),
        (0.42, 0.05, 0, "ternary"),
        (0.7, 0.05, 0.02, "ternary"),
        (30, 0.05, 0.1, "ternary"),
        (1.6, 0.99, 0.01, "ternary"),
        (3, 1, 20, "ternary"),
        (100, 0.001, 0, "gaussian"),
        (2, 1, 0.3, "gaussian"),
    ],
)
def test_plain_iteration_from_zero_overlap_agrees(alpha, sparsity, noise, teacher):
    variance, previous = sparsity, math.inf
    while abs(previous / variance - 1) > 1e-11:
        snr = plain_snr(alpha, variance, sparsity, noise)
        previous, variance = variance, plain_variance(snr, sparsity, teacher)
    found = message_passing(alpha, sparsity, noise, teacher)
    expected = math.asin(math.sqrt(variance / sparsity)) / math.pi
    assert found.generalization_error == pytest.approx(expected, rel=1e-7, abs=0)
    assert found.overlap == pytest.approx(sparsity - variance, rel=1e-7)


@pytest.mark.parametrize(("sparsity", "noise"), [(0.05, 0.03), (0.001, 0.005), (1, 0.1), (0.99, 0.02)])
def test_the_optimum_jumps_where_the_free_entropies_tie(sparsity, noise):
    jumps = bayes_optimal_jumps(sparsity, noise)
    assert jumps
    for alpha, *errors in map(astuple, jumps):
        before, after = (ternary_free_entropy(alpha, error, sparsity, noise) for error in errors)
        assert before == pytest.approx(after, rel=1e-8)


def sweep():
    rng = np.random.default_rng(0)
    for teacher in ("ternary", "gaussian"):
        for sparsity in (0.001, 0.05, 0.98, 0.995, 1 - 1e-16, 1):
            for noise in (0, 5e-324, 1e-100, 1e-9, 1e-3, 1, 1e9, 1.7e308, math.inf):
                yield sparsity, noise, teacher
        for _ in range(40):
            yield 10 ** rng.uniform(-3, 0), 10 ** rng.uniform(-4, 1), teacher
    for _ in range(40):
        yield 1 - 10 ** rng.uniform(-4, -1), 10 ** rng.uniform(-4, -0.5), "ternary"


@pytest.mark.slow
def test_the_whole_domain():
    alphas = np.union1d(np.geomspace(0.001, 100, 40), np.linspace(1.2, 2, 20))
    for setting in sweep():
        amp, bayes = message_passing(alphas, *setting), bayes_optimal(alphas, *setting)
        assert (bayes.generalization_error <= amp.generalization_error * (1 + 1e-9)).all(), setting
        for curve, (method, jumps) in zip((amp, bayes), METHODS, strict=True):
            error = curve.generalization_error
            assert (np.diff(error, prepend=0.5, append=0) <= 0).all(), setting
            assert curve.overlap / setting[0] == pytest.approx(np.cos(np.pi * error) ** 2, abs=1e-10)
            assert curve.residual.max() < 1e-10
            for alpha, *errors in map(astuple, jumps(*setting)):
                sides = method(alpha * (1 + np.array([-1e-12, 1e-12])), *setting).generalization_error
                assert sides == pytest.approx(errors, rel=1e-3), setting


def test_a_fold_narrower_than_the_nodes_is_found():
    def least_slope(noise):
        return fixed_points(np.linspace(2.8, 3.8, 1001), Teacher.checked(0.05, noise, "ternary")).slope.min()

    critical = brentq(least_slope, 0.01, 0.1)
    for _, jumps in METHODS:
        (jump,) = jumps(0.05, critical * (1 - 1e-5))
        assert 1 < jump.error_before / jump.error_after < 1.05
        assert jumps(0.05, critical * (1 + 1e-5)) == ()


def test_a_nearly_binary_teacher_learns_signs_and_zeros_in_two_jumps():
    assert len(message_passing_jumps(0.98)) == 2


def test_tiny_noise_approaches_no_noise():
    assert bayes_optimal_jumps(0.05, 1e-9)[0].alpha == pytest.approx(bayes_optimal_jumps(0.05)[0].alpha, rel=1e-6)


def test_numbers_give_floats_and_sequences_give_frozen_arrays():
    one, many = bayes_optimal(0.3), bayes_optimal([0.9, 0.3])
    assert type(one.generalization_error) is type(one.alpha) is float
    assert many.generalization_error.tolist() == pytest.approx([0, one.generalization_error])
    assert not many.overlap.flags.writeable
    assert pickle.loads(pickle.dumps(one)).overlap == one.overlap
    assert bayes_optimal([]).overlap.shape == (0,)
    assert bayes_optimal(np.full(1100, 0.3)).overlap == pytest.approx(one.overlap)


@pytest.mark.parametrize("method", [message_passing, bayes_optimal])
@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("alpha", 0, ValueError),
        ("alpha", [1, math.nan], ValueError),
        ("alpha", [[1]], ValueError),
        ("alpha", "1", TypeError),
        ("alpha", True, TypeError),
        ("sparsity", 2, ValueError),
        ("noise", -1, ValueError),
        ("teacher", "binary", ValueError),
    ],
)
def test_bad_input_is_named(method, name, value, error):
    with pytest.raises(error, match=name):
        method(**{"alpha": 1, name: value})


@pytest.mark.parametrize("method", [message_passing, bayes_optimal])
@pytest.mark.parametrize("alpha", [0.3, [0.2, 0.3], []])
def test_the_table_carries_all_that_made_it(method, alpha):
    result = method(alpha, 0.1, 0.2, [1, 3])
    table = result.to_frame()
    assert table["generalization_error"].tolist() == np.ravel(result.generalization_error).tolist()
    rows = table[["alpha", "method", "sparsity", "noise", "teacher"]].values.tolist()
    assert rows == [[value, method.__name__, 0.1, 0.2, (1, 3)] for value in np.ravel(alpha)]
