"""Penalised fits for plans and paths: with a penalty for each α, and with no check on the ranges of `solve`."""

import numpy as np

from sparsity_core.model.results import Solution
from sparsity_core.numerics.arrays import Array

from .penalised import Penalised
from .problem import Model
from .solver import solution_at, verified


def fits(model: Model, alphas: Array, penalties: Array | None = None, near: Solution | None = None) -> list[Solution]:
    """For each α, at its own penalty or else at the best. `near` is a fit like them, which saves steps."""
    assert isinstance(model.solver, Penalised)
    saddles = verified(model, model.solver.at(alphas, penalties, near))
    return [solution_at(model, saddles, index) for index in range(alphas.size)]


def least_penalties(model: Model, alphas: Array, lowest: float) -> Array:
    """For each α, where the stable path ends, or `lowest` if it gets that far."""
    assert isinstance(model.solver, Penalised)
    refusals = model.solver.at(alphas, np.full_like(alphas, lowest)).refusals
    return np.array([refusals[row].penalty if row in refusals else lowest for row in range(alphas.size)])


def tails(solution: Solution, cuts: Array) -> tuple[Array, Array]:
    """Of the relevant inputs and of the others, the share whose |J| exceeds each cut."""
    relevant, irrelevant = np.exp(np.minimum(solution._couplings.log_tails(cuts), 0))
    return relevant, irrelevant
