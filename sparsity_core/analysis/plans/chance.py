"""What the tests of a study find, given the signal s of its fit.

The statistic of an input with the own share o and the effect J⁰ is z ~ N(s·√o·J⁰, 1). Benjamini–Hochberg at the rate q
stops with n real picks at the cut t where 2H(t) = qn/(N − q(N − k)), for k relevant inputs among N.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import bdtrc, ndtr, ndtri

from sparsity_core.model.teacher import checked_shape
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density

from .study import Study

LUCK = np.linspace(-3.2, 3.2, 17)
"""Normal deviates. The last axis of any `signals` has an s for each of them, or one s for all."""
_WEIGHTS = density(LUCK) / density(LUCK).sum()
_REACH = 15
"""In log s. Beyond it a signal acts as none, or as one that hides nothing."""
_ROUNDS, _MOST_SOLVED = 25, 200


def _over_luck(values: Array) -> Array:
    return np.asarray(np.sum(values * _WEIGHTS, axis=-1))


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
    return np.asarray(np.minimum(tails @ shape.weights @ counts / counts.sum(), 1))


def chance_of(study: Study, signals: ArrayLike) -> Array:
    """That a study picks at least `hits` of the relevant inputs."""
    return _over_luck(bdtrc(study.hits - 1, study.relevant, _power(study, signals, study.hits)))


def mean_precision(study: Study) -> float:
    """Benjamini–Hochberg's false discovery rate is q times the share of the inputs that are not relevant."""
    return 1 - study.fdr * (1 - study.relevant / study.inputs)


def picks_of(study: Study, signals: ArrayLike) -> tuple[Array, Array]:
    """The mean real and false picks. A picked input counts itself, so its level is that of the others and one more."""
    solved = np.unique(signals)
    solved = np.union1d(solved[:: 1 + solved.size // _MOST_SOLVED], solved[-1])
    share = np.ones_like(solved)
    for _ in range(_ROUNDS):
        share = _power(study, solved, 1 + (study.relevant - 1) * share)
    true = study.relevant * _over_luck(np.interp(np.asarray(signals, float), solved, share))
    # Each pick raises the level, so on noise alone there are q/(1 − q)² of them on average.
    return true, (study.inputs - study.relevant) * _level(study, true + 1 / mean_precision(study))


def shortfall(study: Study, signals: ArrayLike) -> float:
    """The factor on these signals at which the chance is the power or, with no power, the mean recall is met."""

    def miss(log_factor: float) -> float:
        scaled = np.multiply(signals, math.exp(log_factor))
        if study.power:
            return float(chance_of(study, scaled)) - study.power
        return float(_over_luck(_power(study, scaled, study.recall * study.relevant))) - study.recall

    if miss(-_REACH) * miss(_REACH) >= 0:
        return math.exp(_REACH if miss(_REACH) < 0 else -_REACH)
    return math.exp(brentq(miss, -_REACH, _REACH, xtol=1e-9))
