"""What the tests of a study find, given the signal s of its fit.

The statistic of an input with the own share o and the effect J⁰ is z ~ N(s·√o·J⁰, 1). Benjamini–Hochberg at the rate q
stops with n real picks at the cut t where 2H(t) = qn/(N − q(N − k)), for k relevant inputs among N.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import bdtrc, betaincinv, ndtr, ndtri

from sparsity_core.model.teacher import checked_shape
from sparsity_core.numerics.arrays import Array

from .study import Study

_FAINTEST, _STRONGEST = 1e-3, 1e12
"""Signals that act as none, and as one that hides nothing."""
_ROUNDS = 25


class Picks(NamedTuple):
    """Expected numbers of inputs that are picked: relevant ones, and others."""

    true: Array
    false: Array


def _level(study: Study, found: ArrayLike) -> Array:
    """The p-value up to which inputs are picked, once so many real ones are among them."""
    return np.minimum(np.multiply(found, study.fdr / (study.inputs - study.fdr * (study.inputs - study.relevant))), 1)


def _power(study: Study, signals: ArrayLike, found: ArrayLike) -> Array:
    """The share of the relevant inputs that reach that level."""
    shape, (shares, counts) = checked_shape(study.teacher), np.unique(study.own_shares, return_counts=True)
    cut = -ndtri(_level(study, found) / 2)[..., None, None]
    gain = np.multiply.outer(signals, np.sqrt(shares / study.crowding))[..., None]
    mean, spread = gain * shape.means, np.sqrt(1 + gain**2 * shape.variances)
    tails = ndtr((mean - cut) / spread) + ndtr((-mean - cut) / spread)
    return np.minimum(tails @ shape.weights @ counts / counts.sum(), 1)


def chance_of(study: Study, signals: ArrayLike) -> Array:
    """That a study picks at least `hits` of the relevant inputs."""
    return np.asarray(bdtrc(study.hits - 1, study.relevant, _power(study, signals, study.hits)))


def picks_of(study: Study, signals: ArrayLike) -> Picks:
    """An input that is picked counts itself, so its level is that of one more pick than the others give."""
    share = np.ones_like(signals, float)
    for _ in range(_ROUNDS):
        share = _power(study, signals, 1 + (study.relevant - 1) * share)
    true = study.relevant * share
    return Picks(true, (study.inputs - study.relevant) * _level(study, true + 1))


@lru_cache(maxsize=512)
def signal_needed(study: Study) -> float:
    """The s at which the chance is the power. With no power, the s at which the typical study reaches the recall."""
    found, share = study.recall * study.relevant, study.recall
    if study.power:
        found, share = study.hits, betaincinv(study.hits, study.relevant - study.hits + 1, study.power)

    def miss(log_signal: float) -> float:
        return float(_power(study, math.exp(log_signal), found) - share)

    low, high = math.log(_FAINTEST), math.log(_STRONGEST)
    return _FAINTEST if miss(low) >= 0 else _STRONGEST if miss(high) <= 0 else math.exp(brentq(miss, low, high))
