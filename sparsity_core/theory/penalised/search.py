"""Finding the best penalty, and where each search starts. Every α is treated on its own."""

import math
from dataclasses import replace
from decimal import ROUND_UP, Context

import numpy as np
from scipy.special import ndtri

from sparsity_core.errors import UnsolvedError
from sparsity_core.model.options import PENALTY
from sparsity_core.model.saddles import GROUP_TOLERANCE
from sparsity_core.numerics.arrays import Array

from .equations import Equations, Linearised
from .independent import Independent
from .path import walk
from .stages import CLOSE, EXACT, LONGEST_STEP, Stage, cold, converged

_MAX_PENALTIES = 100
_PENALTY_GOAL = 1e-5
"""In log λ. The error is stationary there, so it is found to about the square of this."""
_END_CLEARANCE = 1e-6
"""In log λ. The end of a stable path is reported this much early, so that its rounding cannot put it out of reach."""
_STRONGEST = math.log(PENALTY.high)

Near = tuple[float, Array]
"""An α and its point, for equations like those to be solved."""
Roots = tuple[Linearised, dict[int, UnsolvedError]]
"""A row for each α that is solved, and the reason for each that is not."""


def _at_penalty(
    equations: Equations, alphas: Array, log_penalty: Array, start: Array | None = None, stage: Stage = EXACT
) -> Linearised:
    if start is None:
        start = cold(equations, alphas, log_penalty)
    root = converged(equations, alphas, np.column_stack([start[:, :-1], log_penalty]), stage)
    # With a weak penalty and nearly clean data, the equations hardly fix the student's length, and steps can stray.
    if (rows := ~stage.is_reached(root) & ~(equations.weights.is_costly & (root.residual <= GROUP_TOLERANCE))).any():
        alphas, log_penalty = alphas[rows], log_penalty[rows]
        root.put(rows, converged(equations, alphas, walk(equations, alphas, log_penalty).ends, stage))
    return root


def _starting_penalties(equations: Equations, alphas: Array) -> list[Array]:
    """A log λ near each maximum that the merit may have, or NaN. The first is the likeliest."""
    loss, a = equations.loss, equations.l1_ratio
    # Half the L1 penalty at which noise alone keeps about as many weights as are relevant.
    spread = np.sqrt(alphas * np.exp(loss.empty[0][0]))
    usual = np.log(-ndtri(np.minimum(alphas, equations.teacher.sparsity) / 4) * spread / 2)
    # A penalty that is mostly ridge has one best strength as a ridge, and another once its L1 part bites.
    return [usual - math.log(a or 1), np.log(loss.rival_penalties(alphas)), *([usual] if 0 < a < 0.5 else [])]


def _at_best_penalty(equations: Equations, alphas: Array, start: Array | None) -> Linearised:
    first, *rivals = _starting_penalties(equations, alphas)
    if equations.weights.is_costly and start is None and (alphas > 50 * equations.teacher.sparsity).any():
        # Here a penalty far above the best needs too fine a grid. The best for independent inputs is cheap and close.
        independent = replace(equations, weights=Independent(equations.teacher))
        first = _nearest_best(independent, alphas, first, None).log_penalty
    root = _nearest_best(equations, alphas, first if start is None else start[:, -1], start)
    for rival in rivals if start is None or np.isnan(rivals).all() else [*rivals, first]:
        if (rows := np.flatnonzero(~np.isnan(rival))).size:
            other = _nearest_best(equations, alphas[rows], rival[rows], None)
            merits = [
                equations.merit(points, alphas[rows], EXACT.order) for points in (root.points[rows], other.points)
            ]
            wins = merits[1] > merits[0] + 1e-9
            root.put(rows[wins], other.taken(wins))
    return root


def _nearest_best(
    equations: Equations, alphas: Array, log_penalty: Array, start: Array | None, least: Array | float = -math.inf
) -> Linearised:
    """The secant method on the derivative of the merit in log λ, kept within a bracket, and at or above `least`."""
    weakest = np.maximum(np.full_like(alphas, math.log(equations.loss.weakest())), least)
    log_penalty = np.clip(log_penalty, weakest, _STRONGEST)
    root = _at_penalty(equations, alphas, log_penalty, start, CLOSE)
    pending, wanted = np.arange(alphas.size), np.sign(root.gradient) * (0.5 if start is None else 0.05)
    low, high = np.where(wanted > 0, log_penalty, -np.inf), np.where(wanted < 0, log_penalty, np.inf)
    for _ in range(_MAX_PENALTIES):
        here = root.log_penalty[pending]
        log_penalty[pending] = target = np.clip(here + np.nan_to_num(wanted), weakest[pending], _STRONGEST)
        left = abs(target - here) > _PENALTY_GOAL
        pending, here, target, low, high = (values[left] for values in (pending, here, target, low, high))
        if not pending.size:
            break
        last = root.taken(pending)
        root.put(pending, _at_penalty(equations, alphas[pending], target, last.predicted(target), CLOSE))
        before, gradient = last.gradient, root.gradient[pending]
        low, high = np.where(gradient > 0, target, low), np.where(gradient > 0, high, target)
        wanted = gradient / np.maximum((before - gradient) / (target - here), 1e-300 + abs(gradient) / LONGEST_STEP)
        # A secant over a long step is too crude to end on, and one that gains little is no match for bisection.
        wanted = np.sign(gradient) * np.maximum(abs(wanted), 0.1 * (target - here) ** 2 * (abs(target - here) > 0.05))
        slow = (gradient * before > 0) & (abs(gradient) > abs(before) / 2) & np.isfinite(high - low)
        bisect = slow | (target + wanted < low) | (target + wanted > high)
        wanted[bisect] = (low[bisect] + high[bisect]) / 2 - target[bisect]
    root = _at_penalty(equations, alphas, log_penalty, root.predicted(log_penalty))
    root.residual[pending] = math.inf  # Their search has not ended.
    return root


def roots(equations: Equations, alphas: Array, log_penalty: Array | None, near: Near | None) -> Roots:
    """At these penalties, or else at the best."""
    if equations.is_bent:
        return _bent_roots(equations, alphas, log_penalty)
    if not equations.weights.is_costly:
        return _from_near(equations, alphas, log_penalty, near), {}
    # One α at a time, each from the last.
    found, refusals = [Linearised.blank(equations.empty(alphas[:0], alphas[:0]))], {}
    for row, alpha in enumerate(alphas.tolist()):
        try:
            found.append(
                _from_near(equations, alphas[[row]], None if log_penalty is None else log_penalty[[row]], near)
            )
            near = alpha, found[-1].points[0]
        except UnsolvedError as error:
            refusals[row] = UnsolvedError(f"at alpha={alpha:.4g}, {error}", alpha)
    return Linearised(*map(np.concatenate, zip(*found, strict=True))), refusals


def _from_near(equations: Equations, alphas: Array, log_penalty: Array | None, near: Near | None) -> Linearised:
    start = None
    if near:
        # Q̂, R̂ and K grow about as α does, and the best λ keeps τ as it is.
        growth = np.log(alphas / near[0])[:, None]
        start = np.tile(near[1], (alphas.size, 1))
        start[:, [0, 2, -1]] += growth * [0.5, -0.5, 0.5]
        if log_penalty is not None:
            start[:, [1, -1]] += (log_penalty - start[:, -1])[:, None]
        if equations.weights.is_costly and (np.maximum(abs(growth), abs(start[:, -1] - near[1][-1])) >= 1).any():
            start = None
    if log_penalty is None:
        return _at_best_penalty(equations, alphas, start)
    return _at_penalty(equations, alphas, log_penalty, start)


def _unstable(alpha: float, least: float) -> UnsolvedError:
    rounded_up = Context(prec=4, rounding=ROUND_UP).create_decimal_from_float(least)
    return UnsolvedError(
        f"at alpha={alpha:.10g} the fit turns unstable as the penalty falls, and the least penalty that works is "
        f"{rounded_up}. Raise penalty, use a penalty that bends less, or use norm='lasso'.",
        alpha,
        penalty=least,
    )


def _bent_roots(equations: Equations, alphas: Array, log_penalty: Array | None) -> Roots:
    """The best penalty is the best of the local optima along the stable path, whose two ends can be among them."""
    lowest = np.full_like(alphas, math.log(equations.loss.weakest())) if log_penalty is None else log_penalty
    ends, rows, peaks = walk(equations, alphas, lowest)
    least = np.where(ends[:, -1] > lowest, ends[:, -1] + _END_CLEARANCE, lowest)
    is_solved = least <= (_STRONGEST if log_penalty is None else lowest)
    refused = {row: _unstable(float(alphas[row]), math.exp(least[row])) for row in np.flatnonzero(~is_solved).tolist()}
    if log_penalty is not None:
        return converged(equations, alphas[is_solved], ends[is_solved], EXACT), refused
    rows, peaks = rows[is_solved[rows]], peaks[is_solved[rows]]
    root = _nearest_best(equations, alphas[rows], peaks[:, -1], peaks, least[rows])
    order = np.lexsort([-equations.merit(root.points, alphas[rows], EXACT.order), rows])
    return root.taken(order[np.unique(rows[order], return_index=True)[1]]), refused
