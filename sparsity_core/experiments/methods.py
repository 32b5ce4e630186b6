"""How each method of the theory is trained at finite N."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparsity_core.model.options import Options
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.descent import LOGISTIC, SQUARED, Estimate, Loss, penalised_fit

from .amp import posterior_mean
from .cone import uniform_sample
from .diluted import convex_l1, pruned_l0, spherical_l1


class TrainingSet(NamedTuple):
    """All that a method may know: the examples and how they were made, but not the teacher."""

    X: Array
    y: Array
    prior: Teacher
    options: Options
    """Its penalty is a number."""
    random: np.random.Generator


def _from_margins(train: Callable[[Array, TrainingSet], Array]) -> Callable[[TrainingSet], Estimate]:
    """`train` gets the rows label·x/√N, whose products with a student are the margins."""

    def trainer(data: TrainingSet) -> Estimate:
        rows = data.X
        rows *= data.y[:, None]  # In place, to spare a copy. The labels are ±1, so doing it again undoes it exactly.
        try:
            return Estimate(train(rows, data))
        finally:
            rows *= data.y[:, None]

    return trainer


def _penalised(loss: Loss, data: TrainingSet) -> Estimate:
    options = data.options
    return penalised_fit(data.X, data.y, loss, float(options.penalty), options.l1_ratio, options.cases != 0.5)


TRAINERS: dict[str, Callable[[TrainingSet], Estimate]] = {
    "none": _from_margins(lambda rows, data: uniform_sample(rows, data.random)),
    "convex": _from_margins(lambda rows, _: convex_l1(rows)),
    "L1": _from_margins(lambda rows, _: spherical_l1(rows)),
    "L0": _from_margins(lambda rows, _: pruned_l0(rows)),
    "logistic": lambda data: _penalised(LOGISTIC, data),
    "lasso": lambda data: _penalised(SQUARED, data),
    "amp": _from_margins(lambda rows, data: posterior_mean(rows, data.prior, data.options.flips)),
}
