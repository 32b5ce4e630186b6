"""The unit of work: one method on one instance."""

import math
from dataclasses import dataclass

from sparsity_core.model.options import Options
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model
from sparsity_core.theory.solver import solution

from .algorithms import Algorithm
from .instances import Instance


def name_of(method: str | Algorithm) -> str:
    return method if isinstance(method, str) else method.name


def is_penalised(method: str | Algorithm) -> bool:
    """One's own algorithm has no traits, whatever it is called."""
    return isinstance(method, str) and method in METHODS and METHODS[method].is_penalised


@dataclass(frozen=True)
class Task:
    method: str | Algorithm
    alpha: float
    instance: Instance
    penalty: float | str = "best"
    l1_ratio: float = 1.0

    @property
    def options(self) -> Options:
        """As the theory takes them."""
        instance, (correlation, group) = self.instance, self.instance.groups
        return Options(
            penalty=self.penalty,
            l1_ratio=self.l1_ratio,
            flips=instance.flips,
            cases=instance.cases,
            correlation=correlation,
            group=group,
        )

    @property
    def penalty_in_force(self) -> float:
        """NaN for a method that has none. The best is found where the task runs, and the theory caches it."""
        if not is_penalised(self.method):
            return math.nan
        if not isinstance(self.penalty, str):
            return self.penalty
        return solution(Model(self.instance.teacher, METHODS[name_of(self.method)], self.options), self.alpha).penalty

    def __str__(self) -> str:
        where = f"alpha={self.alpha:.10g}, size={self.instance.size}, seed={self.instance.seed}"
        return f"{name_of(self.method)} on instance {self.instance.index} ({where})"
