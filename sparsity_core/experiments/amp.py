"""Generalized approximate message passing. It knows the teacher's distribution, but not the teacher."""

import math
from functools import partial

import numpy as np
from scipy.special import expit, logit, ndtr, softmax

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.teacher import Shape, Teacher
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import hazard

# The share of each update that is taken. Undamped, the iteration oscillates at finite N.
STEP = 0.5
# The least variance, times N, that the labels are read with. Without it recovery ends in a division by zero.
VARIANCE_FLOOR = 0.02
MOST_ITERATIONS = 5000
# On the turn of the student in one iteration. Noiseless labels say nothing of its length, which may creep on.
TOLERANCE = 5e-6


def _posterior(field: Array, precision: float, sparsity: float, shape: Shape) -> tuple[Array, Array]:
    """The mean and variance of a coupling under prior(J) · exp(field·J − precision·J²/2).

    Each part of the teacher has a row.
    """
    sizes, spreads = shape.means[:, None], shape.variances[:, None]
    shrink = 1 / (1 + precision * spreads)
    half_odds = shrink * sizes * field  # Half the log odds of +size against −size.
    sign = np.tanh(half_odds)
    means = shrink * (spreads * field + sizes * sign)
    variances = shrink * spreads + (shrink * sizes) ** 2 * (1 - sign**2)
    log_evidence = (np.log(shrink) + shrink * (spreads * field**2 - precision * sizes**2)) / 2
    either_sign = np.logaddexp(half_odds, -half_odds) + np.log(shape.weights[:, None])

    shares = softmax(log_evidence + either_sign, axis=0)  # Of the parts, given that the coupling is not zero.
    mean = (shares * means).sum(axis=0)
    variance = (shares * (variances + (means - mean) ** 2)).sum(axis=0)
    log_odds = np.logaddexp.reduce(logit(sparsity) + log_evidence + either_sign - math.log(2))
    relevant = expit(log_odds)
    return relevant * mean, relevant * (variance + expit(-log_odds) * mean**2)


def _label_evidence(cavity: Array, flips: float) -> tuple[Array, float]:
    """The slope of each label's log likelihood, log(flips + (1 − 2·flips)·Φ), and their summed information."""
    if flips == 0:
        slope = hazard(-cavity)
        return slope, slope @ (slope + cavity)
    slope = np.exp(-(cavity**2) / 2) / math.sqrt(2 * math.pi) / (flips / (1 - 2 * flips) + ndtr(cavity))
    # The curvature has the same mean as the squared slope, but with flips its sum can be negative.
    return slope, slope @ slope


def posterior_mean(rows: Array, prior: Teacher, flips: float = 0.0) -> Array:
    """The direction of the fixed point's estimate of E[J⁰ | examples]."""
    examples, size = rows.shape
    if prior.signal_share < 1e-10:  # As γ → ∞ the mean shrinks to zero along the Hebb vector.
        hebb: Array = rows.sum(axis=0)
        if not hebb.any():
            raise ConvergenceError("the examples cancel, so the student has no direction")
        return hebb
    student, damped, direction = np.zeros((3, size))
    variance, response, precision = prior.sparsity, np.zeros(examples), 0.0
    turn = math.inf
    for iteration in range(MOST_ITERATIONS):
        step = STEP if iteration else 1.0
        width = math.sqrt(max(variance + prior.noise**2, VARIANCE_FLOOR / size))
        cavity = (rows @ student - variance * response) / width
        slope, information = _label_evidence(cavity, flips)
        response += step * (slope / width - response)
        precision += step * (information / (size * width**2) - precision)
        damped += step * (student - damped)

        field = precision * damped + response @ rows
        denoise = partial(_posterior, precision=precision, sparsity=prior.sparsity, shape=prior.shape)
        student, variances = in_batches(denoise, prior.shape.weights.size, field)
        variance += step * (variances.mean() - variance)
        length = np.linalg.norm(student)
        if not 0 < length < 1e6:
            raise ConvergenceError("message passing diverged")
        last_turn, turn = turn, float(np.linalg.norm(student / length - direction))
        direction = student / length
        # Carry on while progress is quick, so that a recovery is exact to rounding.
        if turn < TOLERANCE and not 1e-15 < turn < 0.9 * last_turn:
            return direction
    raise ConvergenceError(f"message passing did not settle in {MOST_ITERATIONS} iterations")
