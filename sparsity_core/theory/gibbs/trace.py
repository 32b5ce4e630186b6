"""The curve of all saddle points of one ensemble: where it starts, and how far it is followed."""

import math
from functools import lru_cache

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.arguments import ALPHA
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.continuation import LOG_ALPHA, Branches, follow, settled

from .equations import LOG_NOISE, Averages, Ensemble

_FARTHEST_WINNING_FOLD = 2 * ALPHA.high
"""Free energies tie above 0.6 of the α at a fold's upper tip, so a fold further out changes no winner."""
_FARTHEST_FOLD = 200 * ALPHA.high
"""A fold spans a factor of at most about 100 in α, so one further out does not come back into the domain."""


def _at_capacity(ensemble: Ensemble, point: Array) -> bool:
    """Whether α is within about 1e-11 of the capacity, which it nears like 1/stray² and like h/√q̂."""
    if math.isfinite(ensemble.beta) or point[LOG_NOISE] < math.log(1e11 * (1 + ensemble.field)):
        return False
    return bool(Averages(ensemble, point[None]).patterns.stray[0] > 1e6)


def _last_alpha(ensemble: Ensemble, farthest_fold: float) -> float:
    """How far to follow the curve. At a high temperature it can fold back from beyond the largest α.

    A wide fold has its upper tip near α = 3h√t/β, and the factor here leaves room for noise and for smaller sizes.
    """
    past_fold = 20 * ensemble.field * math.sqrt(ensemble.teacher.sparsity) / ensemble.beta
    return max(1.05 * ALPHA.high, min(past_fold, farthest_fold))


@lru_cache(maxsize=64)
def _trace(ensemble: Ensemble, last_alpha: float) -> Branches:
    sketch = []
    for point, tangent in follow(ensemble, ensemble.first_guess(0.5 * ALPHA.low / max(1, ensemble.field**2))[0]):
        sketch.append((point, tangent))
        if point[LOG_ALPHA] > math.log(last_alpha) or _at_capacity(ensemble, point):
            return Branches(ensemble, settled(ensemble, sketch))
    raise ConvergenceError(f"the curve of saddle points did not end for {ensemble}")


def trace(ensemble: Ensemble) -> Branches:
    """The curve up to the capacity or past the largest α, with every point that can win."""
    return _trace(ensemble, _last_alpha(ensemble, _FARTHEST_WINNING_FOLD))


@lru_cache(maxsize=64)
def whole_trace(ensemble: Ensemble) -> Branches:
    """The curve with the branches that never win too."""
    return _trace(ensemble, _last_alpha(ensemble, _FARTHEST_FOLD)).with_exact_tips()
