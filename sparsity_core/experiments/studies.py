"""The data of a study that is carried out as its plan says."""

import math

import numpy as np
from scipy.special import ndtri

from sparsity_core.analysis.discovery import Pilot
from sparsity_core.analysis.plans import Plan
from sparsity_core.numerics.arrays import Array

_PILOT_GROUP = 10


def _groups(plan: Plan) -> tuple[int, Array]:
    """Their size, and the correlation within each. For a pilot these give its own shares, in their proportions."""
    size = min(max(_PILOT_GROUP, plan.together), plan.inputs) if plan.pilot else plan.group
    count = math.ceil(plan.inputs / size)
    if not isinstance(plan.pilot, Pilot):
        return size, np.full(count, plan.correlation)
    rho, shares = np.linspace(0.999, 0, 1000), np.array(plan.pilot.shares)
    wanted = shares[((np.arange(count) + 0.5) * len(shares) / count).astype(int)]
    return size, np.interp(wanted, (1 - rho) * (1 + (size - 1) * rho) / (1 + (size - 2) * rho), rho)


def _effects(plan: Plan, size: int, random: np.random.Generator) -> Array:
    """The relevant inputs lie at random, in runs of `together` that share a group and a sign."""
    places, runs = np.arange(plan.inputs - plan.together + 1), math.ceil(plan.relevant / plan.together)
    starts = places[(places % size % plan.together == 0) & (places % size + plan.together <= size)]
    support = np.arange(plan.relevant)  # If nearly all inputs are relevant, whole runs may not fit.
    if runs <= len(starts):
        support = np.add.outer(random.choice(starts, runs, replace=False), np.arange(plan.together)).ravel()
    signs, effects = random.choice([-1, 1], runs).repeat(plan.together), np.zeros(plan.inputs)
    effects[support[: plan.relevant]] = signs[: plan.relevant] * np.abs(plan.truth.shape.draw(random, plan.relevant))
    return effects / math.sqrt(plan.relevant)


def _recruited(plan: Plan, spread: float, random: np.random.Generator) -> tuple[Array, Array]:
    """Each sample's true score and outcome. Cases and controls are taken as recorded, until there are enough."""
    truth, scores, outcomes = plan.truth, np.empty(0), np.empty(0)
    while True:
        more = random.normal(0, spread, plan.samples)
        y = truth.signal_share * more + random.normal(0, truth.noise_share, plan.samples)
        if plan.cases is None:
            return more, y
        scores = np.append(scores, more)
        outcomes = np.append(outcomes, (y + ndtri(plan.cases) > 0) != (random.random(plan.samples) < plan.flips))
        taken = np.append(
            np.flatnonzero(outcomes)[: plan.case_samples], np.flatnonzero(outcomes == 0)[: plan.control_samples]
        )
        if len(taken) == plan.samples:
            return scores[taken], outcomes[taken]


def drawn_study(plan: Plan, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """X, y and the true effects. X is in single precision and stored by column, as the analysis takes it."""
    size, rhos = _groups(plan)
    effects, rho = _effects(plan, size, random), rhos.repeat(size)[: plan.inputs]
    sums = np.add.reduceat(effects, np.arange(0, plan.inputs, size)).repeat(size)[: plan.inputs]
    covariances = (1 - rho) * effects + rho * sums  # Of each input with the true score.
    # Correlation must not change the AUC or the R², so the score keeps the variance that it has without any.
    scale = math.sqrt(effects @ effects / (effects @ covariances))
    effects, covariances = scale * effects, scale * covariances
    variance = float(effects @ covariances)
    scores, y = _recruited(plan, math.sqrt(variance), random)
    X = random.standard_normal((plan.inputs, plan.samples), dtype=np.float32).T
    for group in np.flatnonzero(rhos):
        columns = X[:, group * size : (group + 1) * size]
        columns *= math.sqrt(1 - rhos[group])
        columns += random.normal(0, math.sqrt(rhos[group]), (plan.samples, 1))
    # This turns normal inputs into normal inputs that are conditioned on the recruited scores.
    missing = scores - X @ effects.astype(np.float32)
    for place in np.flatnonzero(covariances):
        X[:, place] += missing * covariances[place] / variance
    return X, y, effects
