"""What an input shares with the others: broad components, and a few close neighbours.

Inputs are held in single precision, stored by column, and changed in place, so that one copy of the data is enough.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from sparsity_core.numerics.arrays import Array

ROUNDING = 1e-8
"""An input that keeps less of its variance than this has none."""
_MOST_NEIGHBOURS, _WEAKEST_NEIGHBOUR = 50, 0.1
_MOST_LEVERAGE = 0.05
"""Of one input on the components. Those that it makes up itself would take its own effect away with them."""


def blocks(table: Array) -> Iterator[slice]:
    """Ranges of columns whose temporaries stay small."""
    width = max(2**20 // len(table), 1)
    return (slice(first, first + width) for first in range(0, table.shape[1], width))


def project_out(inputs: Array, basis: Array) -> Array:
    """Leave each column orthogonal to an orthonormal basis, with length 1 or 0. Returns the squared lengths left."""
    basis, left = basis.astype(inputs.dtype), np.empty(inputs.shape[1])
    for columns in blocks(inputs):
        block = inputs[:, columns]
        block -= basis @ (basis.T @ block)
        left[columns] = np.einsum("ij,ij->j", block, block)
        block /= np.sqrt(np.where(left[columns] > ROUNDING, left[columns], np.inf))
    return left


def components(inputs: Array, freedom: int, most: int) -> Array:
    """Orthonormal scores of the broad principal components: those at twice the Marchenko–Pastur edge of pure noise."""
    from sklearn.utils.extmath import randomized_svd

    rows, count = inputs.shape
    # More would stand for groups that the neighbours can cover, and each one costs every input a little of its own.
    edge, most = 2 * (1 + math.sqrt(count / freedom)) ** 2, min(most, count // _MOST_NEIGHBOURS)
    # A glance at the largest one spares most data the whole decomposition.
    if not most or randomized_svd(inputs, 1, n_iter=3, random_state=0)[1][0] ** 2 < 0.8 * edge:
        return np.empty((rows, 0))
    gram = inputs @ inputs.T if rows < count else inputs.T @ inputs
    values, vectors = eigh(gram, subset_by_index=(len(gram) - most, len(gram) - 1), overwrite_a=True)
    values, vectors = values[values > edge][::-1], vectors[:, values > edge][:, ::-1]
    scores = vectors if rows < count else inputs @ vectors / np.sqrt(values)
    leverage, broad = np.zeros(count), []
    for index, squares in enumerate((scores.T @ inputs) ** 2 / values[:, None]):
        if (leverage + squares).max() < _MOST_LEVERAGE:
            leverage += squares
            broad.append(index)
    return np.asarray(scores[:, broad], dtype=float)


def own_parts(inputs: Array, chosen: Array, freedom: int) -> Iterator[tuple[int, Array, int]]:
    """For each chosen column: its place, what its neighbours leave of it, and how many they are.

    A neighbour's correlation exceeds √(2.5 ln N/f), which chance seldom reaches among N inputs.
    """
    least = max(math.sqrt(2.5 * math.log(inputs.shape[1]) / freedom), _WEAKEST_NEIGHBOUR)
    most = min(_MOST_NEIGHBOURS, len(inputs) // 10)
    for first in range(0, len(chosen), 128):
        places = chosen[first : first + 128]
        for place, closeness in zip(places, np.abs(inputs[:, places].T @ inputs), strict=True):
            closeness[place] = 0
            near = np.flatnonzero(closeness > least)
            others = inputs[:, near[np.argsort(-closeness[near])[:most]]].astype(float)
            own = inputs[:, place].astype(float)
            if others.size:
                own -= others @ np.linalg.lstsq(others.T @ others, own @ others, rcond=ROUNDING)[0]
            yield place, own, others.shape[1]
