"""The least number of samples at which a study meets its target."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import brentq

from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model
from sparsity_core.theory.solver import verified

from .fits import Fit, Ranking, fits_at
from .study import Study

_LEAST_UNDILUTED_ALPHA = 1e-5
"""Its solver reaches no further."""
_CLOSE_ENOUGH = 1e-6
_USUAL_SLOPE = 4
"""Of a lead against the logarithm of the samples."""


def _least(lead: Callable[[float], float], guess: float, low: float, high: float) -> float:
    """The samples from `low` to `high` at which the lead rises through 0, or ∞."""

    @cache
    def miss(log_samples: float) -> float:
        found = lead(math.exp(log_samples))
        return found if abs(found) > _CLOSE_ENOUGH else 0.0

    ends = math.log(low), math.log(high)
    here = float(np.clip(math.log(guess), *ends))
    step = float(np.clip(-miss(here) / _USUAL_SLOPE, -0.7, 0.7))
    while miss(here):
        there = float(np.clip(here + step, *ends))
        if there == here:
            return low if miss(here) > 0 else math.inf
        if miss(here) * miss(there) < 0:
            return math.exp(brentq(miss, here, there, xtol=1e-7))
        # A little beyond the secant's root, so as to bracket it. A lead that has levelled off gives no secant.
        closed = 1 - miss(there) / miss(here)
        here, step = there, step * (min(1.1 * (1 - closed) / closed, 2) if closed > 0 else 2)
    return math.exp(here)


def _guess(study: Study) -> float:
    """From the law k·ln(N/k), or from the same study with independent inputs, which is far quicker to solve."""
    if study.correlation:
        simpler = sufficient_fit(replace(study, correlation=0.0, group=1, power=None))
        return simpler.samples / (1 - study.correlation) ** 0.35 if simpler else study.most_samples
    information = math.cos(study.angle) ** 2
    if study.is_binary:
        information *= 2 * study.cases * (1 - study.cases) * (1 - 2 * study.flips) ** 2
    return 2 * study.relevant * math.log1p(study.inputs / study.relevant) / information


@lru_cache(maxsize=512)
def sufficient_fit(study: Study) -> Fit | None:
    """The fit with the fewest samples that meet the target, or None if that is out of reach."""
    tried: list[Fit] = []

    def nearest(samples: float) -> Fit | None:
        return min(tried, key=lambda fit: abs(math.log(fit.samples / samples)), default=None)

    def lead(samples: float) -> float:
        tried.extend(fits_at(study, np.array([samples]), near=nearest(samples)))
        return tried[-1].lead

    # The answer is rounded up, so it may lie almost a sample below the fewest.
    samples = _least(lead, _guess(study), study.fewest_samples - 0.99, study.most_samples)
    return nearest(samples) if samples < math.inf else None


@lru_cache(maxsize=256)
def needed_without_penalty(study: Study) -> float:
    """The samples that norm="none" needs, or ∞, with clean and balanced labels and independent inputs."""
    model = Model(replace(study.teacher, noise=0.0), METHODS["none"], METHODS["none"].defaults)

    def lead(samples: float) -> float:
        couplings = verified(model, model.solver.saddles(np.array([samples / study.inputs]))).couplings(0)
        return Ranking(study, lambda cuts: tuple(np.exp(couplings.log_tails(cuts)))).lead

    low = max(study.fewest_samples, _LEAST_UNDILUTED_ALPHA * study.inputs)
    return _least(lead, 30 * study.relevant, low, study.most_samples)
