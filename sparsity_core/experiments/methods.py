"""How each method of the theory is trained at finite N. None sees the teacher, only how it was drawn."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sparsity_core.model.penalties import Penalty
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.descent import BENT_AIM, LOGISTIC, SQUARED, Estimate, penalised_fit, penalised_path
from sparsity_core.theory.methods import METHODS

from .amp import posterior_mean
from .cone import uniform_sample
from .diluted import convex_l1, pruned_l0, spherical_l1
from .instances import Instance
from .tasks import Task

# Each gets the rows label·x/√N, whose products with a student are the margins.
FROM_MARGINS: dict[str, Callable[[Array, Instance, np.random.Generator], Array]] = {
    "none": lambda rows, _, random: uniform_sample(rows, random),
    "convex": lambda rows, *_: convex_l1(rows),
    "L1": lambda rows, *_: spherical_l1(rows),
    "L0": lambda rows, *_: pruned_l0(rows),
    "amp": lambda rows, how, _: posterior_mean(rows, replace(how.teacher, sparsity=how.relevant / how.size), how.flips),
}
PENALISED = {name: method for name, method in METHODS.items() if method.is_penalised}
TRAINERS = (*FROM_MARGINS, *PENALISED)


def train(task: Task, X: Array, y: Array, random: np.random.Generator) -> Estimate:
    if (model := task.model) and isinstance(model.penalty, Penalty):
        return next(penalised_path(X, y, SQUARED, [task.penalty], aim=BENT_AIM, slope=model.penalty.slope))
    if model:
        loss = SQUARED if model.norm.is_regression else LOGISTIC
        return penalised_fit(X, y, loss, task.penalty, model.options.l1_ratio, intercept=task.instance.cases != 0.5)
    if not isinstance(task.method, str):
        return task.method.fit(X, y, random, str(task))
    X *= y[:, None]  # In place, to spare a copy. The labels are ±1, so doing it again undoes it exactly.
    try:
        return Estimate(FROM_MARGINS[task.method](X, task.instance, random))
    finally:
        X *= y[:, None]
