"""Saddle points at h = 0 and β = ∞: a typical zero-error student, eqs. (9) and (12).

Write m(y) = φ(y)/Φ(y), w² = q/(1 − q), cos ψ = r/√(qT) and v = w sin ψ. The hatted equations become

    r̂·√(T(1 − q)) = α√(2/π) ∫Dx m(vx) = `pull`        q̂(1 − q) = 2α ∫Dx Φ(x cot ψ) m(wx)² = `spread`

Eq. (12) makes w cos ψ = (t/T)·pull explicit, and leaves one equation in v: v² = spread + (tγ²/T²)·pull².
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sparsity_core.model.saddles import Saddles
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import PEAK, hazard
from sparsity_core.numerics.roots import refine_roots
from sparsity_core.theory.base import Solver
from sparsity_core.theory.capacity import limit
from sparsity_core.theory.shrinkage import Hard, ShrunkField

# The midpoint rule in u, for y = 0.03 sinh u, resolves every scale from the smallest v to the largest. Its nodes are
# fixed, so m is evaluated only once. Row 0 holds y > 0, and row 1 holds y < 0.
_STEP = 0.15
_U = _STEP * (np.arange(128) + 0.5)
_Y, _DY = 0.03 * np.sinh(_U), 0.03 * np.cosh(_U) * _STEP
_MILLS = hazard(np.stack([-_Y, _Y]))
_MILLS_SLOPE = np.stack([_MILLS[0] * (_MILLS[0] + _Y), np.where(_Y < 1e3, _MILLS[1] * (_MILLS[1] - _Y), 1 - _Y**-2)])
_PULL, _SPREAD, _REPLICON = 2 * PEAK * _MILLS.sum(axis=0) * _DY, 2 * _MILLS**2 * _DY, 2 * _MILLS_SLOPE**2 * _DY
# Columns of weights, each for a value and for its derivative in the width of the normal density beside it.
_AT_BOUNDARY = PEAK * np.column_stack([_PULL, _PULL * _Y**2, PEAK * _Y * (_SPREAD[1] - _SPREAD[0])])
_ALL_RIGHT, _SOME_WRONG = (
    PEAK * np.column_stack([spread, spread * _Y**2, replicon])
    for spread, replicon in ((_SPREAD[0], _REPLICON[0]), (_SPREAD[1] - _SPREAD[0], _REPLICON[1] - _REPLICON[0]))
)


class _Fields(NamedTuple):
    pull: Array
    w: Array
    spread: Array
    replicon: Array
    demanded: Array
    """The right side of the equation for v²."""
    growth: Array
    """Its derivative in log v."""


def _density(y: Array, widths: Array) -> Array:
    """exp(−y²/2) on the scale of each width. The floor carries no weight, and spares the slow case of underflow."""
    exponent = np.multiply.outer(-0.5 / (widths * widths), y * y)
    return np.asarray(np.exp(np.maximum(exponent, -100, out=exponent), out=exponent))


def _fields(signal: float, noise: float, alphas: Array, v: Array) -> _Fields:
    wide = v > 4
    if wide.any() and np.count_nonzero(~wide) > 40:  # A few points near the capacity need twice the nodes of the rest.
        rows = np.empty((len(_Fields._fields), v.size))
        for some in wide, ~wide:
            rows[:, some] = _fields(signal, noise, alphas[some], v[some])
        return _Fields(*rows)
    count = np.searchsorted(_Y, 8.5 * v.max(initial=1.0))
    y = _Y[:count]
    force, force_moment, edge = (_density(y, v) @ _AT_BOUNDARY[:count]).T
    pull, pull_growth = alphas * force / v, force_moment / (force * v * v) - 1
    along = signal**2 * pull
    w = np.hypot(v, along)
    slant, w_growth = along / (v * w), (v * v + along * along * pull_growth) / (w * w)
    height = _density(y, w)
    mislabelled = height * ndtr(np.multiply.outer(-slant, y))
    spread, moment, replicon = (height @ _ALL_RIGHT[:count] + mislabelled @ _SOME_WRONG[:count]).T * (alphas / w)
    spread_growth = (moment / (w * w) - spread) * w_growth - alphas / w * edge * slant * (pull_growth - 1 - w_growth)
    noisy = (signal * noise * pull) ** 2
    return _Fields(pull, w, spread, replicon, spread + noisy, spread_growth + 2 * noisy * pull_growth)


@lru_cache(maxsize=64)
def _solved(signal: float, noise: float, capacity: float, packed_alphas: bytes) -> tuple[Array, _Fields]:
    """v and the fields. They depend on the teacher through γ/√t alone, so without noise all teachers share them."""
    alphas = np.frombuffer(packed_alphas)
    # Everywhere, v² is between 0.63 and 3.5 times this estimate.
    estimate = alphas / ((1 + alphas) * (1 - alphas / capacity))

    def mismatch(ratio: Array, alphas: Array, estimate: Array) -> tuple[Array, Array]:
        """Nearly linear in the ratio of the estimate to v²."""
        fields = _fields(signal, noise, alphas, np.sqrt(estimate / ratio))
        return fields.demanded * ratio / estimate - 1, (fields.demanded - fields.growth / 2) / estimate

    guess = (1 + 0.57 / (1 + alphas**2)) * (1 - 0.7 * alphas / capacity)
    low, high = np.full_like(alphas, 0.2), np.full_like(alphas, 2.0)
    v = np.sqrt(estimate / refine_roots(mismatch, guess, low, high, alphas, estimate, goal=1e-5))
    return v, _fields(signal, noise, alphas, v)


def solve(teacher: Teacher, alphas: Array) -> Saddles:
    signal, noise, t = teacher.signal_share, teacher.noise_share, teacher.sparsity
    # v diverges at the capacity. Stepping back from it changes no result by more than the tolerance.
    capacity = limit(teacher).alpha
    reached = np.minimum(alphas, capacity * (1 - 2e-10))
    v, (pull, w, spread, replicon, _, _) = _solved(signal, noise, capacity, reached.tobytes())

    # The student's parts along the teacher and across it, in units of √(1 − q).
    along, across = signal * pull, np.sqrt(1 + spread)
    length = np.hypot(along, across)
    overlap, q, inverse_variance = math.sqrt(t) * along / length, w * w / (1 + w * w), 1 + w * w
    imbalance = (spread + (noise * along) ** 2) / (v * v) - 1
    return Saddles(
        alpha=alphas,
        overlap=overlap,
        generalization_error=np.arctan2(across, along) / math.pi,
        label_error=np.arctan2(np.hypot(across, noise * along), signal * along) / math.pi,
        training_error=np.zeros_like(alphas),
        n_eff=np.ones_like(alphas),
        cost=np.full_like(alphas, math.nan),
        q=q,
        residual=np.maximum(abs(imbalance), 1 - reached / alphas),
        replicon=replicon,
        order_parameters={
            "q": q,
            "r": overlap,
            "q_hat": spread * inverse_variance,
            "r_hat": overlap * inverse_variance / t,
            "lambda": (spread - 1) * inverse_variance / 2,
        },
        couplings=lambda i: ShrunkField(
            teacher, Hard(), float(along[i] / across[i]) / math.sqrt(t), 0.0, float(length[i] / across[i])
        ),
    )


class Undiluted(Solver[None]):
    PENALTIES = (type(None),)

    def saddles(self, alphas: Array) -> Saddles:
        return solve(self.teacher, alphas)
