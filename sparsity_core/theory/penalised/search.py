"""Solving the equations at a given penalty, and finding the best one. Every α is treated on its own."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.model.options import PENALTY
from sparsity_core.model.saddles import GROUP_TOLERANCE
from sparsity_core.numerics.arrays import Array

from .equations import Equations, Linearised

_MAX_STEPS = 30
_MAX_PENALTIES = 100
_LONGEST_STEP = 1.0
_TRUSTED_STEP = 0.2
_SHORTEST_STRIDE = 1e-4
_PENALTY_GOAL = 1e-5
"""In log λ. The error is stationary there, so it is found to about the square of this."""
_STRONGEST = math.log(PENALTY.high)


class Stage(NamedTuple):
    order: int
    """Of the quadrature. Most steps can make do with a cheap one."""
    residual: float
    step: float
    """The stage ends when the residual and Newton's step are both within these."""


_ROUGH, _CLOSE, EXACT = Stage(4, 3e-2, math.inf), Stage(8, 1e-5, 1e-4), Stage(12, 1e-10, 1e-8)


class Guess(NamedTuple):
    """A root of equations like those to be solved."""

    alpha: float
    log_penalty: float
    unknowns: Array


class Root(NamedTuple):
    """A row for each α."""

    unknowns: Array
    log_penalty: Array
    residual: Array
    step: Array
    drift: Array
    gradient: Array

    @property
    def improved(self) -> Array:
        """With the next step taken, if it is short enough to trust."""
        is_short = abs(self.step).max(axis=1, keepdims=True) < _TRUSTED_STEP
        return np.asarray(self.unknowns + np.where(is_short, self.step, 0))

    def predicted(self, log_penalty: Array) -> Array:
        return np.asarray(self.improved + self.drift * (log_penalty - self.log_penalty)[:, None])

    def reaches(self, stage: Stage) -> Array:
        return self.residual <= 10 * stage.residual

    def taken(self, rows: Array) -> "Root":
        return Root(*(column[rows] for column in self))

    def put(self, rows: Array, other: "Root") -> None:
        for column, values in zip(self, other, strict=True):
            column[rows] = values


def _newton(equations: Equations, alphas: Array, log_penalty: Array, start: Array, stage: Stage) -> Root:
    """Newton's method with steps of limited length. The residual shows where it has failed."""
    count = alphas.size
    unknowns, local = start.copy(), Linearised(np.full(count, math.inf), start.copy(), start.copy(), np.empty(count))
    pending, longest, last = np.arange(count), np.full(count, _LONGEST_STEP), np.zeros_like(start)
    for _ in range(_MAX_STEPS):
        if not pending.size:
            break
        unknowns[pending] += last
        with np.errstate(all="ignore"):
            found = equations.linearised(unknowns[pending], alphas[pending], log_penalty[pending], stage.order)
        size = abs(found.step).max(axis=1)
        found.residual[~np.isfinite(size)] = math.inf
        left = ((found.residual > stage.residual) | (size > stage.step)) & np.isfinite(size)
        if equations.weights.is_costly:  # Its residual may stop falling sooner, at the level of its rounding.
            left &= (np.maximum(found.residual, size) > GROUP_TOLERANCE) | (
                found.residual < local.residual[pending] / 2
            )
        for column, values in zip(local, found, strict=True):
            column[pending] = values
        pending, longest, last, step, size = (values[left] for values in (pending, longest, last, found.step, size))
        # A step back along the last one shows that it went too far.
        back = np.vecdot(step, last) < -0.5 * np.vecdot(last, last)
        longest = np.where(back, abs(last).max(axis=1) / 2, np.minimum(1.5 * longest, _LONGEST_STEP))
        last = step * (longest / np.maximum(size, longest))[:, None]
    # At α = 1 the residual also fades as a student with every weight grows without end, but the steps stay long.
    local.residual[pending[abs(local.step[pending]).max(axis=1) > _TRUSTED_STEP]] = math.inf
    return Root(unknowns, log_penalty.copy(), *local)


def _cold(equations: Equations, alphas: Array, log_penalty: Array, stage: Stage) -> Root:
    """From a student with no weights, whose τ is raised until noise alone keeps a weight for every other example."""
    values, own = equations.loss.empty
    start = np.hstack([equations.implied(values, alphas, log_penalty), np.tile(own, (alphas.size, 1))])
    start[:, 1] = np.maximum(start[:, 1], np.log(-ndtri(np.minimum(alphas / 4, 0.4))))
    return _newton(
        equations, alphas, log_penalty, _newton(equations, alphas, log_penalty, start, _ROUGH).improved, stage
    )


def _walked(equations: Equations, alphas: Array, log_penalty: Array) -> Array:
    """Unknowns found by short steps from a stronger penalty, which is slow but starts Newton's method near its root."""
    root = _cold(equations, alphas, log_penalty + 1, _CLOSE)
    for rise in range(2, 20):
        if (rows := ~root.reaches(_CLOSE)).any():
            root.put(rows, _cold(equations, alphas[rows], log_penalty[rows] + rise, _CLOSE))
    stride = np.where(root.reaches(_CLOSE), 0.4, 0)
    while (rows := np.flatnonzero((root.log_penalty > log_penalty) & (stride > _SHORTEST_STRIDE))).size:
        target = np.maximum(root.log_penalty[rows] - stride[rows], log_penalty[rows])
        tried = _newton(equations, alphas[rows], target, root.taken(rows).predicted(target), _CLOSE)
        reached = tried.reaches(_CLOSE)
        root.put(rows[reached], tried.taken(reached))
        stride[rows] *= np.where(reached, 1.3, 0.3)
    return root.improved


def _at_penalty(
    equations: Equations, alphas: Array, log_penalty: Array, start: Array | None = None, stage: Stage = EXACT
) -> Root:
    if start is None:
        root = _cold(equations, alphas, log_penalty, stage)
    else:
        root = _newton(equations, alphas, log_penalty, start, stage)
    # With a weak penalty and nearly clean data, the equations hardly fix the student's length, and steps can stray.
    if (rows := ~root.reaches(stage) & ~(equations.weights.is_costly & (root.residual <= GROUP_TOLERANCE))).any():
        alphas, log_penalty = alphas[rows], log_penalty[rows]
        root.put(rows, _newton(equations, alphas, log_penalty, _walked(equations, alphas, log_penalty), stage))
    return root


def _starting_penalties(equations: Equations, alphas: Array) -> list[Array]:
    """A log λ near each maximum that the merit may have, or NaN. The first is the likeliest."""
    loss, a = equations.loss, equations.l1_ratio
    # Half the L1 penalty at which noise alone keeps about as many weights as are relevant.
    spread = np.sqrt(alphas * np.exp(loss.empty[0][0]))
    usual = np.log(-ndtri(np.minimum(alphas, equations.teacher.sparsity) / 4) * spread / 2)
    # A penalty that is mostly ridge has one best strength as a ridge, and another once its L1 part bites.
    return [usual - math.log(a or 1), np.log(loss.rival_penalties(alphas)), *([usual] if 0 < a < 0.5 else [])]


def _at_best_penalty(equations: Equations, alphas: Array, warm: tuple[Array, Array] | None = None) -> Root:
    """`warm` is a log λ and its unknowns to start from."""
    first, *rivals = _starting_penalties(equations, alphas)
    root = _nearest_best(equations, alphas, *(warm or (first, None)))
    for rival in [*rivals, first] if warm and not np.isnan(rivals).all() else rivals:
        if (rows := np.flatnonzero(~np.isnan(rival))).size:
            other = _nearest_best(equations, alphas[rows], rival[rows], None)
            merits = [equations.merit(unknowns, EXACT.order) for unknowns in (root.unknowns[rows], other.unknowns)]
            wins = merits[1] > merits[0] + 1e-9
            root.put(rows[wins], other.taken(wins))
    return root


def _nearest_best(equations: Equations, alphas: Array, log_penalty: Array, start: Array | None) -> Root:
    """The secant method on the derivative of the merit in log λ, kept within a bracket."""
    weakest = math.log(equations.loss.weakest())
    log_penalty = np.clip(log_penalty, weakest, _STRONGEST)
    root = _at_penalty(equations, alphas, log_penalty, start, _CLOSE)
    pending, wanted = np.arange(alphas.size), np.sign(root.gradient) * (0.5 if start is None else 0.05)
    low, high = np.where(wanted > 0, log_penalty, -np.inf), np.where(wanted < 0, log_penalty, np.inf)
    for _ in range(_MAX_PENALTIES):
        here = root.log_penalty[pending]
        log_penalty[pending] = target = np.clip(here + np.nan_to_num(wanted), weakest, _STRONGEST)
        left = abs(target - here) > _PENALTY_GOAL
        pending, here, target, low, high = (values[left] for values in (pending, here, target, low, high))
        if not pending.size:
            break
        last = root.taken(pending)
        root.put(pending, _at_penalty(equations, alphas[pending], target, last.predicted(target), _CLOSE))
        before, gradient = last.gradient, root.gradient[pending]
        low, high = np.where(gradient > 0, target, low), np.where(gradient > 0, high, target)
        wanted = gradient / np.maximum((before - gradient) / (target - here), 1e-300 + abs(gradient) / _LONGEST_STEP)
        # A secant over a long step is too crude to end on, and one that gains little is no match for bisection.
        wanted = np.sign(gradient) * np.maximum(abs(wanted), 0.1 * (target - here) ** 2 * (abs(target - here) > 0.05))
        slow = (gradient * before > 0) & (abs(gradient) > abs(before) / 2) & np.isfinite(high - low)
        bisect = slow | (target + wanted < low) | (target + wanted > high)
        wanted[bisect] = (low[bisect] + high[bisect]) / 2 - target[bisect]
    root = _at_penalty(equations, alphas, log_penalty, root.predicted(log_penalty))
    root.residual[pending] = math.inf  # Their search has not ended.
    return root


def _from_guess(equations: Equations, alphas: Array, log_penalty: Array | None, guess: Guess | None) -> Root:
    if guess is None:
        if log_penalty is None:
            return _at_best_penalty(equations, alphas)
        return _at_penalty(equations, alphas, log_penalty)
    # Q̂, R̂ and K grow about as α does, and the best λ keeps τ as it is.
    growth = np.log(alphas / guess.alpha) / 2
    start = guess.unknowns + growth[:, None] * np.array([1, 0, -1, 0])[: guess.unknowns.size]
    if log_penalty is None:
        return _at_best_penalty(equations, alphas, (guess.log_penalty + growth, start))
    start[:, 1] += log_penalty - guess.log_penalty - growth
    return _at_penalty(equations, alphas, log_penalty, start)


def roots(equations: Equations, alphas: Array, log_penalty: Array | None, guess: Guess | None) -> Root:
    """At these penalties, or else at the best. A costly law takes one α at a time, and starts from the last."""
    if not (equations.weights.is_costly and alphas.size):
        return _from_guess(equations, alphas, log_penalty, guess)
    found = []
    for row, alpha in enumerate(alphas):
        penalty = None if log_penalty is None else log_penalty[row : row + 1]
        is_near = (
            guess
            and abs(math.log(alpha / guess.alpha)) < 1
            and (penalty is None or abs(penalty[0] - guess.log_penalty) < 1)
        )
        found.append(root := _from_guess(equations, alphas[row : row + 1], penalty, guess if is_near else None))
        guess = Guess(alpha, root.log_penalty[0], root.unknowns[0])
    return Root(*map(np.concatenate, zip(*found, strict=True)))
