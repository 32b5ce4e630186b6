"""Equal groups that stand in for the correlations of a pilot study's inputs.

What makes an input hard to find is how little of its variance is its own. It can share that variance with broad
components or with a few close neighbours, and each way of looking is blind to the other, so the worse one counts.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.model.options import CORRELATION, GROUP
from sparsity_core.numerics.arrays import Array

from .matrices import standardised

_FEWEST_SAMPLES = 20
_PROBES = 400
"""How many inputs have their neighbours looked for."""
_HARDEST = 0.25
"""The inputs with least variance of their own set the need, so this quantile stands for all."""


class Groups(NamedTuple):
    """The arguments of `plan` that describe correlated inputs."""

    correlation: float
    group: int


_INDEPENDENT = Groups(0.0, 1)


def _by_components(inputs: Array) -> Groups:
    """A group for each principal component that stands out from noise, beyond the Marchenko–Pastur edge."""
    freedom, count = inputs.shape[0] - 1, inputs.shape[1]
    _, sizes, directions = np.linalg.svd(inputs / math.sqrt(freedom + 1), full_matrices=False)
    found = int(np.count_nonzero(sizes > 1 + math.sqrt(count / freedom)))
    if not found:
        return _INDEPENDENT
    own = 1 - sizes[:found] ** 2 @ directions[:found] ** 2
    # The components were fitted to this very pilot, so they also explain some of its noise.
    own /= (1 - found / freedom) * (1 - found / count)
    return Groups(1 - float(np.quantile(own, _HARDEST)), round(count / found))


def _by_neighbours(inputs: Array) -> Groups:
    """The correlation with the nearest neighbour, and the group size at which Σr² comes out as it is."""
    rows, count = inputs.shape
    probes = np.unique(np.linspace(0, count - 1, _PROBES).astype(int))

    def correlations(part: Array) -> Array:
        centred = part - part.mean(axis=0)
        unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
        table: Array = unit[:, probes].T @ unit
        table[np.arange(probes.size), probes] = 0
        return table

    # The neighbour is chosen on two thirds of the samples and measured on the rest, or luck would count as correlation.
    held_out = np.arange(rows) % 3 == 0
    choosing, measuring = correlations(inputs[~held_out]), correlations(inputs[held_out])
    nearest = np.arange(probes.size), abs(choosing).argmax(axis=1)
    correlation = float(np.median(np.sign(choosing[nearest]) * measuring[nearest]))
    if correlation < 4 / math.sqrt(held_out.sum() * probes.size):
        return _INDEPENDENT
    squares = (correlations(inputs) ** 2).sum(axis=1).mean() - (count - 1) / (rows - 1)
    return Groups(correlation, round(1 + squares / correlation**2))


def pilot_groups(X: ArrayLike) -> Groups:
    """The `correlation` and `group` to plan with, from a pilot study or a public one that measured the same inputs.

    It is a rule of thumb. With few samples it misses weak correlations, which cost a plan little.

    Args:
        X: At least 20 rows, one for each sample, and a column for each input, in any units. No outcome is needed.

    Returns:
        A named pair, `correlation` and `group`. It is (0, 1) if the inputs look independent.

    Example:
        >>> import numpy as np
        >>> import sparsity_core as sc
        >>> random = np.random.default_rng(0)
        >>> X = random.normal(size=(200, 50)).repeat(10, axis=1) + random.normal(size=(200, 500))
        >>> sc.pilot_groups(X)  # Made with a correlation of 0.5 in groups of 10.
        Groups(correlation=0.51, group=9)
    """
    inputs = standardised("X", X)
    inputs = inputs[:, np.ptp(inputs, axis=0) > 0]
    rows, count = inputs.shape
    if rows < _FEWEST_SAMPLES or count < 2:
        raise ValueError(
            f"X must have at least {_FEWEST_SAMPLES} rows, one for each sample, and 2 columns that vary, "
            f"but has {rows:,} and {count:,}"
        )
    correlation, group = max(_by_components(inputs), _by_neighbours(inputs))
    if correlation < 0.1:
        return _INDEPENDENT
    return Groups(round(min(correlation, CORRELATION.high), 2), min(max(group, 2), count, int(GROUP.high)))
