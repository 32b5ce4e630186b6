"""The parts of a teacher that a solver sums over. A long list of sizes is summed by Gauss rules, to about 1e-11.

What is averaged over a size depends on the field signal·size, blurred by a normal noise. It is smooth on the scale of
that blur at the kink where a coupling switches on, and ever smoother away from it. So the sizes are halved into groups
again and again, each with a Gauss rule of its own, and a group is taken whole as soon as it is narrow enough.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sparsity_core.numerics.arrays import Array, frozen

from .teacher import Shape, with_zeros

_ORDER = 8
_FEW = 64
"""So many parts are summed as they are. A longer list comes down to about as many."""


class _Groups(NamedTuple):
    """One entry or row for each group. The first holds all sizes."""

    parent: Array
    low: Array
    span: Array
    """0 for a group so small that its rule is exact."""
    weights: Array
    sizes: Array


def _gauss_rule(weights: Array, sizes: Array) -> tuple[Array, Array]:
    """Weights and sizes with the same first 2·`_ORDER` moments: the spectrum of x among the polynomials below that."""
    if sizes.size <= _ORDER:
        return np.pad(weights, (0, _ORDER - sizes.size)), np.pad(sizes, (0, _ORDER - sizes.size), mode="edge")
    x, root = np.interp(sizes, sizes[[0, -1]], [-1, 1]), np.sqrt(weights)
    basis, _ = np.linalg.qr(root[:, None] * np.polynomial.chebyshev.chebvander(x, _ORDER - 1))
    nodes, vectors = np.linalg.eigh(basis.T @ (x[:, None] * basis))
    return (root @ basis @ vectors) ** 2, np.interp(nodes, [-1, 1], sizes[[0, -1]])


@lru_cache(maxsize=16)
def _groups(shape: Shape) -> _Groups:
    rows, queue = [], [(0, shape.weights, shape.scales)]
    for index, (parent, weights, sizes) in enumerate(queue):
        span = sizes[-1] - sizes[0] if sizes.size > _ORDER else 0.0
        rows.append((parent, sizes[0], span, *_gauss_rule(weights, sizes)))
        if span:
            lower = sizes < sizes[0] + span / 2
            queue += [(index, weights[half], sizes[half]) for half in (lower, ~lower)]
    return _Groups(*map(frozen, zip(*rows, strict=True)))


def rough_parts(shape: Shape, sparsity: float, signal: float, kink: float) -> tuple[Array, Array] | None:
    """A few normals in place of many, if they put the same share of the fields beyond the kink, to about 1e-4.

    With a blur of 1, averages are smooth in the logarithm of the field's variance.
    A strong signal spreads that too far.
    """
    if shape.is_discrete or shape.weights.size <= _ORDER or not 0.1 < signal < 100:
        return None
    logs = np.log1p((signal * shape.scales) ** 2)
    weights, nodes = _gauss_rule(shape.weights, logs)
    rough, exact = (ndtr(-kink * np.exp(-x / 2)) @ w for w, x in ((weights, nodes), (shape.weights, logs)))
    scales = np.sqrt(np.expm1(nodes) / (weights @ np.expm1(nodes)))
    return (
        (np.append(1 - sparsity, sparsity * weights), np.append(0, scales))
        if abs(rough - exact) < 1e-4 * exact
        else None
    )


def usual_count(shape: Shape) -> int:
    """About how many columns `parts` gives."""
    return 1 + min(shape.weights.size, _FEW)


def _is_narrow(groups: _Groups, largest: float, signal: Array | float, kink: Array | float) -> Array:
    """For each row and group, whether its rule will do for a kink with a blur of 1."""
    signal, kink = (np.reshape(value, (-1, 1)) for value in np.broadcast_arrays(signal, kink))
    # If no size reaches the kink, the largest ones matter most, and the normal tail makes that steep.
    centre = np.minimum(kink, signal * largest)
    steepness = np.maximum((kink - centre) / 2.5, 1)
    low, span = steepness * (signal * groups.low - centre), steepness * signal * groups.span
    distance = np.maximum(np.maximum(low, -low - span), 0)
    return np.asarray(~(span > 1.5 + np.maximum(distance / 3, distance - 4)))


def parts(
    shape: Shape, sparsity: float, signal: Array | float, *kinks: Array | float, blur: Array | float = 1
) -> tuple[Array, Array]:
    """`with_zeros`, or fewer parts that give the same averages of a function with these kinks and this blur.

    There is a row for each entry of the arrays given, or a single row that serves them all.
    """
    if not shape.is_discrete or shape.weights.size <= _FEW:
        weights, scales = with_zeros(shape, sparsity)
        return weights[None], scales[None]
    groups = _groups(shape)
    whole = np.all([_is_narrow(groups, shape.scales[-1], signal / blur, kink / blur) for kink in kinks], axis=0)
    whole[:, 1:] &= ~whole[:, groups.parent[1:]]
    # Rows that need fewer groups than the longest are filled up with groups of no weight.
    chosen = np.argsort(~whole, axis=1, kind="stable")[:, : whole.sum(axis=1).max(initial=1)]
    weights = sparsity * groups.weights[chosen] * np.take_along_axis(whole, chosen, axis=1)[..., None]
    flat = len(chosen), chosen.shape[1] * _ORDER
    sizes = groups.sizes[chosen].reshape(flat)
    return np.insert(weights.reshape(flat), 0, 1 - sparsity, axis=1), np.insert(sizes, 0, 0, axis=1)
