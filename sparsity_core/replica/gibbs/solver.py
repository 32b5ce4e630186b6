"""Saddle points at given α: find where the curve crosses each, and keep the lowest free energy."""

import math
from functools import partial

import numpy as np
from scipy.optimize.elementwise import find_root

from ...arguments import Range, shown
from ...arrays import Array
from ...errors import ConvergenceError
from ...teacher import Teacher
from ..saddles import TOLERANCE, Saddles
from .couplings import ThermalCouplings
from .curve import ALPHA_AXIS, Curve, project, trace
from .equations import LOG_ALPHA, Model, State

FIELD = Range("field", 0, 1000)
BETA = Range("beta", 0.01, math.inf)
_LARGEST_FINITE_BETA = 1e6
_BATCH = 256
"""Points solved together. Each takes about 160 kB while its Jacobian is computed."""


def _newton(model: Model, curve: Curve, segments: Array, targets: Array) -> tuple[Array, Array]:
    """The points of `segments` at log α = `targets`, and whether each was found within its segment."""
    fractions = np.full(segments.size, 0.5)
    for halving in range(2, 14):
        fractions += np.sign(targets - curve.between(segments, fractions)[:, LOG_ALPHA]) / 2**halving
    guesses = curve.between(segments, fractions)
    guesses[:, LOG_ALPHA] = targets
    points, _, misses = project(model, guesses, np.broadcast_to(ALPHA_AXIS, guesses.shape))
    chords = curve.chords(segments)
    reached = ((points - curve.points[segments]) * chords).sum(axis=1) / (chords**2).sum(axis=1)
    return points, (misses < TOLERANCE / 10) & (np.abs(reached - 0.5) < 0.501)


def _bracket(model: Model, curve: Curve, segments: Array, targets: Array) -> Array:
    """The slow and sure way to the same points, for where α stands still: at a fold's tip or at capacity."""

    def on_curve(fractions: Array, segments: Array) -> Array:
        return project(model, curve.between(segments, fractions), curve.chords(segments))[0]

    def overshoot(fractions: Array, segments: Array, targets: Array) -> Array:
        # The ends are read, not solved again, so that rounding cannot undo the bracket.
        ends = curve.points[segments + (fractions == 1), LOG_ALPHA]
        inside = (fractions > 0) & (fractions < 1)
        return np.asarray(np.where(inside, on_curve(fractions, segments)[:, LOG_ALPHA], ends) - targets)

    roots = find_root(
        overshoot, (0.0, 1.0), args=(segments, targets), tolerances={"fatol": 1e-13, "xatol": 1e-9}
    )
    return on_curve(roots.x, segments)


def _lowest_saddles(model: Model, curve: Curve, alphas: Array) -> Array:
    levels = curve.points[:, LOG_ALPHA]
    # The curve stops a rounding error short of capacity. The residual is still taken at the α asked for.
    targets = np.minimum(np.log(alphas), levels.max())
    # Where α falls along the curve lies the barrier between two branches, which never wins.
    owners, segments = np.nonzero((levels[:-1] < targets[:, None]) & (targets[:, None] <= levels[1:]))
    points, found = _newton(model, curve, segments, targets[owners])
    if not found.all():
        points[~found] = _bracket(model, curve, segments[~found], targets[owners[~found]])
    points[:, LOG_ALPHA] = np.log(alphas)[owners]
    if owners.size == alphas.size:
        return points
    state = State(model, points)
    _check(model, alphas[owners], state)
    order = np.lexsort((-state.free_entropy, owners))
    return np.asarray(points[order[np.unique(owners[order], return_index=True)[1]]])


def _check(model: Model, alphas: Array, state: State) -> Array:
    residuals = np.abs(state.residuals).max(axis=1)
    missed = ~(residuals <= TOLERANCE)
    if missed.any():
        raise ConvergenceError(
            f"the residual {residuals[missed][0]:.2g} at alpha={alphas[missed][0]:.10g} "
            f"is above {TOLERANCE:g} for {model}"
        )
    return np.asarray(residuals)


def _couplings(model: Model, q_hat: Array, r_hat: Array, stiffness: Array, index: int) -> ThermalCouplings:
    return ThermalCouplings(
        model.teacher.sparsity,
        model.teacher.shape,
        model.field,
        float(q_hat[index]),
        float(r_hat[index]),
        float(stiffness[index]),
    )


def solve(teacher: Teacher, field: float, beta: float, alphas: Array) -> Saddles:
    """The saddle point of lowest free energy at each α. At β = ∞ every α must lie below the capacity."""
    if _LARGEST_FINITE_BETA < beta < math.inf:
        raise ValueError(
            f"a finite beta must be at most {_LARGEST_FINITE_BETA:.0f}, got {shown(beta)}. "
            "Lower it, or give beta=inf for zero temperature."
        )
    model = Model(teacher, field, beta)
    # Trial points may overflow. They are then rejected, by their residual.
    with np.errstate(all="ignore"):
        curve, batches = trace(model), np.array_split(alphas, 1 + alphas.size // _BATCH)
        state = State(model, np.concatenate([_lowest_saddles(model, curve, batch) for batch in batches]))
    residual = _check(model, alphas, state)
    site, patterns = state.site, state.patterns
    norm = site.q + site.variance
    label_alignment = teacher.signal_share * state.alignment
    return Saddles(
        alpha=alphas,
        overlap=site.overlap / np.sqrt(norm),
        generalization_error=np.arctan2(np.sqrt(site.orthogonal + site.variance), state.alignment) / np.pi,
        label_error=np.arctan2(np.sqrt(state.stray_variance + site.variance), label_alignment) / np.pi,
        training_error=patterns.training_error,
        n_eff=np.ones_like(alphas),
        cost=site.cost,
        q=site.q / norm,
        residual=residual,
        replicon=alphas * patterns.squared_response * site.squared_response / site.variance**2,
        order_parameters={
            "q": site.q / norm,
            "r": site.overlap / np.sqrt(norm),
            "q_hat": state.q_hat,
            "r_hat": state.r_hat,
            "lambda": (state.q_hat - site.stiffness) / 2,
        },
        couplings=partial(_couplings, model, state.q_hat, state.r_hat, site.stiffness),
    )
