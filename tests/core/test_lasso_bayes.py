import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from sparsity_core.lasso import bayes, cubic_example
from sparsity_core.lasso.cubic import features
from sparsity_core.lasso.path import lasso_path


@pytest.mark.parametrize(
    ("law", "density", "penalty"),
    [
        (stats.laplace, bayes.laplace_density, bayes.laplace_penalty),
        (stats.norm, bayes.normal_density, bayes.normal_penalty),
    ],
)
def test_priors_and_their_negative_logarithms(law, density, penalty):
    w, prior = np.linspace(-1, 1, 21), law(0, 0.1)
    assert density(w, 0.1) == pytest.approx(prior.pdf(w))
    assert penalty(w, 0.1) == pytest.approx(prior.logpdf(0) - prior.logpdf(w))


def test_the_lasso_at_the_equivalent_penalty_is_the_posterior_mode():
    example, noise, scale = cubic_example(), 0.01, 0.002
    fit = example.path.at(bayes.equivalent_penalty(noise, 100, scale))

    def log_posterior(w):
        prediction = fit.intercept + features(example.x) @ w
        return stats.norm.logpdf(example.y, prediction, noise).sum() + stats.laplace.logpdf(w, 0, scale).sum()

    steps = 1e-6 * np.vstack([np.eye(20), -np.eye(20)])
    assert max(log_posterior(fit.coefficients + step) for step in steps) < log_posterior(fit.coefficients)


def test_the_mode_of_one_weight_is_the_lasso_with_one_feature():
    design, noise, scale = np.tile([[1.0], [-1.0]], (8, 1)), 0.4, 0.1
    posterior, penalty = bayes.Posterior(scale, noise / 4), bayes.equivalent_penalty(noise, 16, scale)
    assert posterior.threshold == pytest.approx(penalty / 2)
    for observation in (-0.5, 0.05, 0.3):
        fit = lasso_path(design, observation * design[:, 0]).at(penalty)
        assert posterior.mode(observation) == pytest.approx(fit.coefficients[0])


@pytest.mark.parametrize(("scale", "deviation"), [(0.1, 0.1), (1, 0.05), (0.02, 0.5), (0.01, 1.5)])
@pytest.mark.parametrize("observation", [-1.2, 0, 0.04, 0.7])
def test_the_posterior_against_quadrature(scale, deviation, observation):
    posterior = bayes.Posterior(scale, deviation)
    mode = float(posterior.mode(observation))
    reach = 40 * min(scale, deviation)

    def joint(w):
        return np.exp(-((w - observation) ** 2) / (2 * deviation**2) - np.abs(w) / scale)

    def integral(function):
        edges = sorted({mode - reach, 0, mode, mode + reach})
        return sum(quad(function, *ends, epsabs=0, epsrel=1e-11)[0] for ends in itertools.pairwise(edges))

    w, total = mode + np.linspace(-reach, reach, 81) / 10, integral(joint)
    assert joint(w).argmax() == 40
    assert posterior.density(w, observation) == pytest.approx(joint(w) / total, rel=1e-9)
    assert posterior.mean(observation) == pytest.approx(integral(lambda w: w * joint(w)) / total, rel=1e-7)


def test_the_mode_sticks_at_zero_and_the_mean_does_not():
    posterior, seen = bayes.Posterior(0.1, 0.2), np.linspace(0.01, 0.4, 9)
    assert not posterior.mode(seen).any()
    assert (posterior.mean(seen) > 0).all()


@pytest.mark.parametrize(("scale", "deviation"), list(itertools.product([1e-6, 1, 1e6], repeat=2)))
def test_nothing_overflows_at_the_limits(scale, deviation):
    posterior, seen = bayes.Posterior(scale, deviation), np.array([-1e6, -1, 0, 1, 1e6])
    mean, mode = posterior.mean(seen), posterior.mode(seen)
    assert mean == pytest.approx(-mean[::-1])
    assert (np.abs(mean - mode) <= deviation).all()
    assert np.isfinite(posterior.density(seen[:, None], seen)).all()
    assert (posterior.density(mode, seen) >= 0.39 / deviation).all()
