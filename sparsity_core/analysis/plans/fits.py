"""The penalised fit of a study: the signal that it gives the tests, and the predictor that it makes."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri

from sparsity_core.errors import UnsolvedError
from sparsity_core.model.options import Options
from sparsity_core.model.results import Solution
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density
from sparsity_core.theory.fits import fits
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model

from .chance import LUCK, shortfall
from .study import Study

_SPENT, _MOST_NEIGHBOURS = 2, 50
_LEAST_EXTRA, _MOST_EXTRA = 0.05, 0.25
"""The share of extra samples that simulated studies need with a pilot, or with relevant inputs that share a group."""
_LONGEST_STEP = 2.0
"""In the logarithm of the samples."""
_INTERCEPT_SCALING = 100
"""liblinear penalises the intercept like a weight, so its column is made so large that the penalty hardly acts."""
_MOST_ITERATIONS = 10_000


def _model(study: Study, **options: object) -> Model:
    """Without `options` its inputs are independent. That serves all tests, since correlation hardly changes s."""
    labels = {"flips": study.flips, "cases": study.cases} if study.is_binary else {}
    return Model(study.truth, METHODS["logistic" if study.is_binary else "lasso"], Options.checked(**labels, **options))


@lru_cache(maxsize=256)
def _best_fits(model: Model, alphas: tuple[float, ...]) -> list[Solution]:
    return fits(model, np.array(alphas))


def _luck(study: Study) -> float:
    """The spread between studies in the samples that they are worth, over the root of their number.

    With a continuous outcome it is measured, and decides the chance if there is little noise. With flips, the signal
    follows the share of true cases among the recorded ones, less that among the controls, and both are binomial.
    """
    if not study.cases:
        return 1.0
    sizes = np.array([study.recorded_cases, 1 - study.recorded_cases])
    shares = study.cases * np.array([1 - study.flips, study.flips]) / sizes
    return 2 * math.sqrt(np.sum(shares * (1 - shares) / sizes)) / (shares[0] - shares[1]) if study.flips else 0.0


def _effective(study: Study, samples: ArrayLike) -> Array:
    """The samples for each input that a finite study is worth in the theory of infinite ones, along an axis of luck.

    The tests spend some on the mean, on the input's own weight and on its neighbours, as measured in simulations.
    """
    counts = np.asarray(samples, float)[..., None]
    # A pilot does not count its neighbours, so they are taken to grow with the variance that they share.
    neighbours = study.group - 1 if study.correlation else _MOST_NEIGHBOURS * (1 - study.own_shares.mean())
    left = counts - _SPENT - np.minimum(min(neighbours, _MOST_NEIGHBOURS), counts / 10)
    if study.pilot or study.together > 1:
        # Where the own shares are uneven, the hardest inputs decide the chance, and their tests lose the most.
        left /= 1 + np.clip(_MOST_EXTRA * np.log(study.own_shares).std(), _LEAST_EXTRA, _MOST_EXTRA)
    lucky = left + spread * LUCK * np.sqrt(counts) if (spread := _luck(study)) else left
    return np.asarray(np.maximum(lucky, 1) / study.inputs)


def _signals(solutions: list[Solution]) -> Array:
    return np.array([fit.order_parameters["R_hat"] / math.sqrt(fit.order_parameters["Q_hat"]) for fit in solutions])


def signals_at(study: Study, samples: ArrayLike) -> Array:
    """The s of the L1 fit at the best penalty, for each number of samples and along an axis of luck."""
    alphas = _effective(study, samples)
    return _signals(_best_fits(_model(study), tuple(alphas.ravel()))).reshape(alphas.shape)


def information_alone(study: Study) -> float:
    """What one sample adds to s² if each input is tested on its own, so that the other relevant ones act as noise."""
    variance = study.relevant / study.inputs + study.noise**2
    if not study.cases:
        return 1 / (study.inputs * variance)
    slope, recorded = (1 - 2 * study.flips) * float(density(ndtri(study.cases))), study.recorded_cases
    return slope**2 / (study.inputs * variance * recorded * (1 - recorded))


@lru_cache(maxsize=512)
def samples_needed(study: Study) -> float:
    """Where the fit gives the signal that the targets need, unrounded, or ∞ if that is out of reach."""
    model, tried = _model(study), list[Solution]()

    @cache
    def miss(log_samples: float) -> float:
        alphas = _effective(study, math.exp(log_samples))
        near = min(tried, key=lambda fit: abs(math.log(fit.alpha / alphas.mean())), default=None)
        tried.extend(found := fits(model, alphas, near=near))
        return -math.log(shortfall(study, _signals(found)))

    ends = math.log(study.fewest_samples), math.log(study.most_samples)
    here = float(np.clip(math.log(shortfall(study, 1) ** 2 / information_alone(study)), *ends))
    while True:
        # s grows about as fast as the root of the samples, or faster, so this step usually passes the answer.
        step = math.copysign(min(2.1 * abs(miss(here)) + 1e-4, _LONGEST_STEP), -miss(here))
        there = float(np.clip(here + step, *ends))
        if there == here:
            return study.fewest_samples if step < 0 else math.inf
        if miss(here) * miss(there) <= 0:
            return math.exp(brentq(miss, here, there, xtol=1e-6))
        here = there


def predictor(study: Study, alpha: float) -> Solution:
    """The fit that predicts best, with the study's own groups and ridge part. With groups it is far slower."""
    groups = {"correlation": study.correlation, "group": study.group}
    try:
        return _best_fits(_model(study, l1_ratio=study.l1_ratio, **groups), (alpha,))[0]
    except UnsolvedError:  # Its solver ends only where the fit is all but perfect, with groups or without.
        return _best_fits(_model(study, l1_ratio=study.l1_ratio), (alpha,))[0]


def strengths(study: Study, penalty: float) -> tuple[float, float]:
    """Of ‖β‖₁ and of ‖β‖²/2 beside the summed loss, for standardised data: β = w/√N, or w/√(NT) with y/√T."""
    variance = 1 if study.is_binary else study.relevant / study.inputs + study.noise**2
    return penalty * study.l1_ratio * math.sqrt(study.inputs / variance), penalty * (1 - study.l1_ratio) * study.inputs


def estimator(study: Study, penalty: float, samples: int) -> Any:
    from sklearn.linear_model import ElasticNet, LogisticRegression

    l1, l2 = strengths(study, penalty)
    if not study.is_binary:
        return ElasticNet(alpha=(l1 + l2) / samples, l1_ratio=l1 / (l1 + l2), max_iter=_MOST_ITERATIONS)
    solver = {"solver": "saga"} if l2 else {"solver": "liblinear", "intercept_scaling": _INTERCEPT_SCALING}
    return LogisticRegression(
        C=1 / (l1 + l2),
        l1_ratio=l1 / (l1 + l2),
        fit_intercept=study.cases != 0.5,
        max_iter=_MOST_ITERATIONS,
        random_state=0,
        **solver,
    )
