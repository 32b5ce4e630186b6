"""The least number of samples at which a study meets its target, and its chance with any other number."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model
from sparsity_core.theory.solver import verified

from .fits import Fit, Ranking, fits_at
from .study import Study

_LEAST_UNDILUTED_ALPHA = 1e-5
"""Its solver reaches no further."""
_EXACT, _ROUGH = 1e-6, 0.01
"""Leads that count as none."""
_USUAL_SLOPE = 4
"""Of a lead against the logarithm of the samples."""


def _least(lead: Callable[[float], float], guess: float, low: float, high: float, tolerance: float) -> float:
    """The samples from `low` to `high` at which the lead rises through 0, or ∞."""

    @cache
    def miss(log_samples: float) -> float:
        found = lead(math.exp(log_samples))
        return found if abs(found) > tolerance else 0.0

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


def _first_fit(study: Study, lead: Callable[[Fit], float], start: Fit | float, tolerance: float) -> Fit | None:
    """Where the lead reaches 0, starting from a fit or from a guess at the samples."""
    tried = [start] if isinstance(start, Fit) else []

    def fit_with(samples: float) -> Fit:
        near = min(tried, key=lambda fit: abs(math.log(fit.samples / samples)), default=None)
        if near and math.isclose(near.samples, samples, rel_tol=1e-12):
            return near
        tried.extend(fits_at(study, np.array([samples]), near=near))
        return tried[-1]

    guess = start.samples if isinstance(start, Fit) else start
    low = study.fewest_samples - 0.99  # The answer is rounded up.
    samples = _least(lambda samples: lead(fit_with(samples)), guess, low, study.most_samples, tolerance)
    return fit_with(samples) if samples < math.inf else None


def _guess(study: Study) -> float:
    """From the law k·ln(N/k), or from the same study with independent inputs, which is far quicker to solve."""
    if study.correlation:
        simpler = _even_fit(replace(study, correlation=0.0, group=1))
        return simpler.samples / (1 - study.correlation) ** 0.35 if simpler else study.most_samples
    information = math.cos(study.angle) ** 2
    if study.is_binary:
        information *= 2 * study.cases * (1 - study.cases) * (1 - 2 * study.flips) ** 2
    return 2 * study.relevant * math.log1p(study.inputs / study.relevant) / information


@lru_cache(maxsize=512)
def _even_fit(study: Study) -> Fit | None:
    """With the samples at which half of all studies succeed."""
    return _first_fit(study, lambda fit: fit.steady_lead, _guess(study), _ROUGH)


def _chance_lead(fit: Fit) -> float:
    """The chance of success, in normal deviations.

    The law of the weights itself varies between studies, which is all that matters where there is little noise.
    Simulations show it to act as a normal jitter of √M in the samples M. Its variance adds to that of the steady law.
    """
    even, steady = _even_fit(replace(fit.study, power=None)), fit.steady_lead
    if not (even and steady):
        return steady
    jittered = abs(fit.samples - even.samples) / math.sqrt(even.samples)
    return steady * jittered / math.hypot(steady, jittered)


def chance_of(fit: Fit) -> float:
    return float(ndtr(_chance_lead(fit)))


@lru_cache(maxsize=512)
def sufficient_fit(study: Study) -> Fit | None:
    """The fit with the fewest samples that meet the target, or None if that is out of reach."""

    def lead(fit: Fit) -> float:
        return _chance_lead(fit) - float(ndtri(study.power)) if study.power else fit.typical_lead

    even = _even_fit(replace(study, power=None))
    return _first_fit(study, lead, replace(even, study=study) if even else study.most_samples, _EXACT)


@lru_cache(maxsize=256)
def needed_without_penalty(study: Study) -> float:
    """The samples that norm="none" needs, or ∞, with clean and balanced labels and independent inputs."""
    model = Model(replace(study.teacher, noise=0.0), METHODS["none"], METHODS["none"].defaults)

    def lead(samples: float) -> float:
        couplings = verified(model, model.solver.saddles(np.array([samples / study.inputs]))).couplings(0)
        ranking = Ranking(study, lambda cuts: tuple(np.exp(couplings.log_tails(cuts))))
        return ranking.steady_lead - float(ndtri(study.power)) if study.power else ranking.typical_lead

    low = max(study.fewest_samples, _LEAST_UNDILUTED_ALPHA * study.inputs)
    return _least(lead, 30 * study.relevant, low, study.most_samples, _ROUGH / 10)
