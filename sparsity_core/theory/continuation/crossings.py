"""The point of a segment of the curve at a given α, by the quickest of three methods that works."""

import numpy as np

from sparsity_core.model.saddles import TOLERANCE
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.newton import newton
from sparsity_core.numerics.roots import find_roots

from .path import AIM, ALPHA_AXIS, LOG_ALPHA, Path, System, project

_CHORD_STEPS = 8
_SLOWEST = 0.1
"""The chord method is given up where a step leaves more than this share of the residual."""


def _chord(system: System, guesses: Array, jacobians: Array) -> tuple[Array, Array]:
    """Newton's method at a fixed α with fixed Jacobians: the points, and whether each converged."""
    found, before = np.zeros(len(guesses), dtype=bool), np.full(len(guesses), np.nan)
    matrices = jacobians[..., :LOG_ALPHA].copy()
    matrices[~(np.abs(np.linalg.det(matrices)) > 0)] = np.nan  # A singular one must not stop the others.

    def step_at(points: Array, rows: Array) -> tuple[Array, Array]:
        residuals, steps = system.residuals(points), np.zeros_like(points)
        steps[:, :LOG_ALPHA] = -np.linalg.solve(matrices[rows], residuals[..., None])[..., 0]
        misses = np.abs(residuals).max(axis=1)
        rates, before[rows] = misses / before[rows], misses
        # A last, tiny step is not tried out here: every point is checked before it is reported.
        tiny = (misses < TOLERANCE) & (np.abs(steps).max(axis=1) < 10 * TOLERANCE)
        found[rows] = tiny & ((misses <= AIM) | (misses * rates <= AIM))
        return steps, ~found[rows] & ~(rates > _SLOWEST) & np.isfinite(steps).all(axis=1)

    return newton(step_at, guesses, _CHORD_STEPS), found


def _within(path: Path, segments: Array, points: Array) -> Array:
    chords = path.chords(segments)
    reached = ((points - path.points[segments]) * chords).sum(axis=1) / (chords**2).sum(axis=1)
    return np.asarray(np.abs(reached - 0.5) < 0.501)


def _bracket(system: System, path: Path, segments: Array, targets: Array) -> Array:
    """The slow and sure way, for where α stands still: at a fold's tip or at capacity."""

    def on_curve(fractions: Array, segments: Array) -> Array:
        return project(system, path.between(segments, fractions), path.chords(segments))[0].points

    def overshoot(fractions: Array, segments: Array, targets: Array) -> Array:
        # The ends are read, not solved again, so that rounding cannot undo the bracket.
        ends = path.points[segments + (fractions == 1), LOG_ALPHA]
        inside = (fractions > 0) & (fractions < 1)
        return np.asarray(np.where(inside, on_curve(fractions, segments)[:, LOG_ALPHA], ends) - targets)

    return on_curve(find_roots(overshoot, np.zeros(segments.size), np.ones(segments.size), segments, targets), segments)


def _fractions(path: Path, segments: Array, targets: Array) -> Array:
    """How far along each segment its interpolant reaches log α = `targets`."""
    directions = np.sign(path.chords(segments)[:, LOG_ALPHA])
    fractions = np.full(segments.size, 0.5)
    for halving in range(2, 20):
        shortfall = targets - path.between(segments, fractions)[:, LOG_ALPHA]
        fractions += directions * np.sign(shortfall) / 2**halving
    return fractions


def crossings(system: System, path: Path, segments: Array, targets: Array) -> Array:
    """The points of `segments` at log α = `targets`."""
    fractions = _fractions(path, segments, targets)
    guesses = path.between(segments, fractions)
    guesses[:, LOG_ALPHA] = targets
    points, found = _chord(system, guesses, path.jacobians_between(segments, fractions))
    left = np.flatnonzero(~(found & _within(path, segments, points)))
    if left.size:
        landed, misses = project(system, guesses[left], np.tile(ALPHA_AXIS, (left.size, 1)))
        points[left] = landed.points
        left = left[~((misses < TOLERANCE / 10) & _within(path, segments[left], landed.points))]
    if left.size:
        points[left] = _bracket(system, path, segments[left], targets[left])
    return points
