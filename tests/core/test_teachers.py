"""Laplace teachers and lists of sizes: what is accepted, and that every solver averages over them rightly."""

import math
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.special import logsumexp

import sparsity_core as sc
from sparsity_core.analysis import profiles
from sparsity_core.model import Teacher, checked_shape, parts
from sparsity_core.theory.bayes.denoising import estimate
from sparsity_core.theory.gibbs.couplings import ThermalCouplings
from sparsity_core.theory.gibbs.site import Site
from sparsity_core.theory.shrinkage import Hard, Power, Soft
from tests.gibbs import ORDER_PARAMETERS, free_entropy

QUANTILES = stats.expon.ppf((np.arange(1000) + 0.5) / 1000)
METHODS = [*({"norm": norm} for norm in ("none", "L1", "L0", "convex", 0.5)), {"field": 10}, {"field": 3, "beta": 3}]


@pytest.mark.parametrize(
    ("teacher", "error", "cause"),
    [
        ([], ValueError, "1 to 1,000 sizes, got 0"),
        (np.ones(1001), ValueError, "1 to 1,000 sizes, got 1,001"),
        (range(1, 10**9), ValueError, "1 to 1,000 sizes"),
        ([1, 0], ValueError, "non-zero"),
        ([1, math.nan], ValueError, "finite sizes, got nan"),
        (pd.Series([1, None]), ValueError, "finite sizes, got nan"),
        ([1, math.inf], ValueError, "finite sizes, got inf"),
        ([1, 10**400], ValueError, "finite"),
        ([1, "3"], TypeError, "the size '3'"),
        ([1, True], TypeError, "the size True"),
        ([[1, 3]], TypeError, "flat list"),
        ({1: 3}, TypeError, "flat list"),
        (None, TypeError, "flat list"),
        ("1 3", ValueError, "'laplace' or a list of sizes"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_teacher_names_its_fault(teacher, error, cause):
    with pytest.raises(error, match=f"^teacher must be .*{cause}"):
        sc.solve(0.8, teacher=teacher)


@pytest.mark.parametrize("sizes", [(1, 3), np.array([1, 3]), np.float32([1, 3]), pd.Series([1, 3], ["a", "b"])])
def test_any_sequence_of_sizes_is_the_same_teacher(sizes):
    solution = sc.solve(0.8, teacher=sizes)
    assert solution is sc.solve(0.8, teacher=[1, 3])
    assert solution.teacher == (1, 3)
    assert pickle.loads(pickle.dumps(solution)) == solution


@pytest.mark.parametrize("sizes", [[3, 1], [-1, 3], [1e300, 3e300], [1e-300, 3e-300], [1, 3, 3, 1]])
def test_order_sign_and_unit_do_not_matter(sizes):
    assert sc.solve(0.8, teacher=sizes).overlap == pytest.approx(sc.solve(0.8, teacher=[1, 3]).overlap, rel=1e-10)


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_one_size_is_the_ternary_teacher_and_two_close_ones_nearly(method):
    ternary, one, close = (sc.solve(1.1, teacher=teacher, **method) for teacher in ("ternary", [7], [1, 1 + 1e-6]))
    assert (one.overlap, one.density(3.0)) == (ternary.overlap, ternary.density(3.0))
    assert (close.overlap, close.density(3.0)) == pytest.approx((ternary.overlap, ternary.density(3.0)), rel=1e-8)


@pytest.mark.parametrize("method", [sc.message_passing, sc.bayes_optimal])
def test_two_close_sizes_are_learned_like_one_until_they_can_be_told_apart(method):
    alphas = np.linspace(0.2, 0.7, 51)
    ternary, close = (method(alphas, 0.05, 0.03, sizes).generalization_error for sizes in ("ternary", [1, 1 + 1e-7]))
    assert close == pytest.approx(ternary, rel=1e-6, abs=1e-7)


def test_draws_follow_the_law_and_keep_the_seeded_streams():
    for name, mean, spread in (("ternary", 1.0, 0.0), ("gaussian", 0.0, 1.0), ([5], 1.0, 0.0)):
        random = np.random.default_rng(3)
        expected = random.normal(mean * random.choice([-1.0, 1.0], 9), spread)
        assert (checked_shape(name).draw(np.random.default_rng(3), 9) == expected).all()
    random = np.random.default_rng(0)
    assert stats.kstest(checked_shape("laplace").draw(random, 20000), stats.laplace(0, 0.5**0.5).cdf).pvalue > 0.01
    values, counts = np.unique(checked_shape([1, 1, 1, 4]).draw(random, 20000), return_counts=True)
    assert values == pytest.approx(np.array([-4, -1, 1, 4]) / math.sqrt(19 / 4))
    assert counts / 20000 == pytest.approx([1 / 8, 3 / 8, 3 / 8, 1 / 8], abs=0.01)


@pytest.mark.parametrize("rule", [Hard(), Soft(), Power(0.5)], ids=repr)
@pytest.mark.parametrize(("signal", "threshold"), [(0.3, 4.0), (5.0, 2.0), (3000.0, 9.0)])
def test_the_parts_of_the_laplace_teacher_integrate_its_density(rule, signal, threshold):
    found = rule.response(checked_shape("laplace"), np.array([signal]), np.array([threshold]))

    def average(term):
        def weighted(size):
            response = rule.of_size(np.array([signal * size]), np.array([threshold]))
            return term(size, response).item() * math.sqrt(2) * math.exp(-math.sqrt(2) * size)

        points = [x for x in (threshold + np.array([-1, 0, 3, 10, 100])) / signal if x < 30]
        return quad(weighted, 0, 30, points=points, epsabs=0, epsrel=1e-9, limit=200)[0]

    assert found.aligned == pytest.approx(average(lambda size, part: size * part.aligned), rel=1e-7)
    assert found.n_eff == pytest.approx(average(lambda _, part: part.n_eff), rel=1e-7)
    scatter = average(lambda size, part: part.scatter + (part.aligned - size * found.aligned) ** 2)
    assert found.scatter == pytest.approx(scatter, rel=1e-6)


@pytest.mark.parametrize("sizes", [QUANTILES, np.geomspace(1e-6, 1, 300), [*np.linspace(1, 1.001, 199), 50]], ids=len)
def test_the_gauss_rules_of_a_long_list_equal_the_full_sum(sizes, monkeypatch):
    random, teacher = np.random.default_rng(0), Teacher.checked(0.05, 0, sizes)
    signal = 10 ** random.uniform(-1, 4, 12)
    threshold = random.uniform(0, 6, 12) + signal * random.choice([0, 0.001, 0.3], 12)

    def averages():
        responses = [rule.response(teacher.shape, signal, threshold, 0.05) for rule in (Hard(), Soft(), Power(0.5))]
        sites = [Site.at(teacher, field, np.ones(6), signal[:6], np.linspace(-0.5, 2, 6)) for field in (0.5, 8.0)]
        law = ThermalCouplings(0.05, teacher.shape, 10.0, 9.0, 40.0, 6.0)
        points = np.array([0, 0.2, 1, 4, 9])
        return np.concatenate([np.ravel(x) for x in (responses, sites, law.densities(points), law.log_tails(points))])

    grouped = averages()
    monkeypatch.setattr(parts, "_FEW", 1000)
    assert grouped == pytest.approx(averages(), rel=1e-8, abs=1e-11)


@pytest.mark.parametrize("teacher", ["laplace", [1, 3], [1, 1, 1.2, 40]], ids=str)
@pytest.mark.parametrize("sparsity", [0.002, 0.3, 1])
def test_the_posterior_variance_is_that_of_bayes_rule(teacher, sparsity):
    checked = Teacher.checked(sparsity, 0, teacher)
    shape, snrs = checked.shape, np.geomspace(1e-3, 1e4, 15)
    prior = np.concatenate([[1 - sparsity], *[sparsity * shape.weights / 2] * 2])[:, None]
    means = np.concatenate([[0], shape.means, -shape.means])[:, None]
    variances = np.concatenate([[0], shape.variances, shape.variances])[:, None]
    expected = []
    for snr in snrs:
        spread, signal = 1 + snr * variances, math.sqrt(snr)
        y = 30 * np.sinh(np.linspace(0, math.asinh((signal * shape.scales[-1] + 1) / 3), 6000))
        logs = stats.norm.logpdf(y, signal * means, np.sqrt(spread))
        total = logsumexp(logs, b=prior, axis=0)
        posterior = prior * np.exp(np.minimum(logs - total, 700))
        given = means + signal * variances / spread * (y - signal * means)
        variance = (posterior * (variances / spread + (given - (posterior * given).sum(axis=0)) ** 2)).sum(axis=0)
        expected.append(2 * np.trapezoid(np.exp(total) * variance, y))
    assert np.exp(estimate(np.log(snrs), checked).log_variance) == pytest.approx(expected, rel=1e-6, abs=1e-17)


@pytest.mark.parametrize("teacher", ["laplace", [1, 1, 4]], ids=str)
def test_a_finite_field_makes_the_printed_free_energy_stationary(teacher):
    model = (4, 5, 0.1, 0.05, teacher)
    solution = sc.solve(0.9, 0.1, 0.05, teacher=teacher, field=4, beta=5)
    values = np.array([solution.order_parameters[name] for name in ORDER_PARAMETERS])
    for step in 1e-4 * np.diag(values):
        above, below = (free_entropy(values + side * step, 0.9, *model) for side in (1, -1))
        assert (above - below) / 2e-4 == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("teacher", ["laplace", [1, 3, 20], [1] * 99 + [30], QUANTILES], ids=len)
@pytest.mark.parametrize("norm", ["none", "L1", "L0"])
@pytest.mark.parametrize("alpha", [0.3, 2, 40])
def test_the_sampled_density_has_every_peak_and_the_tails(teacher, norm, alpha):
    solution = sc.solve(alpha, norm=norm, teacher=teacher)
    sampled, recall = profiles.densities(solution, profiles.reach(solution)), solution.precision_recall(0)[1]
    assert sampled.magnitude.size < 2200
    if teacher is not QUANTILES or alpha < 40:  # There the peaks are finer than a screen.
        assert 2 * np.trapezoid(sampled.relevant, sampled.magnitude) == pytest.approx(0.05 * recall, rel=0.02)
    assert profiles.selection(solution).recall[-1] < 0.003 * recall


@pytest.mark.slow
@pytest.mark.parametrize("method", [{"norm": "L0"}, {"field": 10}], ids=str)
def test_a_thousand_quantiles_are_close_to_their_law_in_little_memory(method):
    tracemalloc.start()
    curves = [sc.learning_curve([0.5, 2], teacher=teacher, **method) for teacher in (QUANTILES, "laplace")]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert curves[0].generalization_error == pytest.approx(curves[1].generalization_error, rel=0.01)
    assert peak < 50e6
