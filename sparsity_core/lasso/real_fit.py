"""One regression problem with many features, drawn at full size and fitted, to set beside its theory."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from sparsity_core.errors import ConvergenceError
from sparsity_core.experiments.groups import loadings
from sparsity_core.experiments.instances import CONTINUOUS, Instance
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.descent import SQUARED, penalised_path

from .many import ManyFeatures, Picks, in_theorys_units, path_of

MOST_VALUES, MOST_OF_BOTH = 40_000_000, 2000
"""Samples × features, and the smaller of the two. They keep a fit to 160 MB and a few seconds."""
_AIM = 3e-4
"""As a share of λ. At the weakest penalties, single precision can tell no more."""
_COUNT, _ALMOST_NONE, _CROWDED, _STIFF = 25, 0.1, 0.8, 0.2


def is_too_large(problem: ManyFeatures) -> bool:
    return problem.samples * problem.features > MOST_VALUES or min(problem.samples, problem.features) > MOST_OF_BOTH


def _ridge_path(X: Array, y: Array, penalties: Array) -> Array:
    """All from one decomposition of the smaller Gram matrix. It is taken in double precision, a block at a time."""
    is_wide = X.shape[0] < X.shape[1]
    tall = X.T if is_wide else X
    blocks = (tall[first : first + 1024].astype(float) for first in range(0, len(tall), 1024))
    spectrum, vectors = np.linalg.eigh(sum(block.T @ block for block in blocks))
    solved = ((y if is_wide else y.astype(X.dtype) @ X) @ vectors / (spectrum + penalties[:, None])) @ vectors.T
    return np.asarray(solved.astype(X.dtype) @ X if is_wide else solved)


def _penalties(problem: ManyFeatures) -> Array:
    """From just before the first pick, for as long as a fit is quick. It slows down as its picks near the samples."""
    path = path_of(problem)
    if not problem.l1_ratio:
        return np.geomspace(path.penalty[0], path.penalty[-1], _COUNT)
    picks = path.real + path.false
    # A ridge of this strength keeps the steps well conditioned, however many features there are.
    is_held = (1 - problem.l1_ratio) * path.penalty > _STIFF
    is_quick = ((picks < _CROWDED * problem.samples) | is_held) & (picks * problem.samples < MOST_VALUES / 8)
    quick = path.penalty[np.logical_and.accumulate(is_quick)]
    return np.geomspace(path.penalty[max(int(np.argmax(picks > _ALMOST_NONE)) - 1, 0)], quick[-1], _COUNT)


def real_fits(problem: ManyFeatures, seed: int) -> Iterator[Picks]:
    """Along the path, on the data that the seed draws. The error is exact, with no test set."""
    penalties = _penalties(problem)
    model, unit = in_theorys_units(problem)
    teacher, covariance = model.teacher, model.covariance
    sizes = problem.features, problem.samples
    instance = Instance(
        seed, 0, *sizes, teacher, "gaussian", outcome=CONTINUOUS, covariance=covariance, is_compact=True
    )
    draw, scaled = instance.draw(instance.streams()[0]), unit * penalties
    slope = model.penalty.slope if problem.reach else np.ones_like
    fits = penalised_path(draw.X, draw.y, SQUARED, scaled, model.options.l1_ratio, aim=_AIM, slope=slope)
    path = (fit.weights for fit in fits) if problem.l1_ratio else iter(_ridge_path(draw.X, draw.y, scaled))

    def variance(weights: Array) -> float:
        """Of y − w·x."""
        return teacher.noise**2 + float(np.sum(loadings(weights - draw.teacher, covariance) ** 2)) / problem.features

    with suppress(ConvergenceError):  # One data set can turn unstable a little before the theory does.
        for penalty, weights in zip(penalties.tolist(), path, strict=True):
            real, false = (int(np.count_nonzero(weights[kind])) for kind in (draw.teacher != 0, draw.teacher == 0))
            yield Picks(penalty, variance(weights) / variance(0 * weights), real, false)
