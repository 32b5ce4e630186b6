"""The unit of work: one method on one instance."""

import math
from dataclasses import dataclass
from typing import Any

from sparsity_core.theory.problem import Model
from sparsity_core.theory.solver import solution

from .algorithms import Algorithm
from .instances import Instance


@dataclass(frozen=True)
class Task:
    method: str | Algorithm
    alpha: float
    instance: Instance
    model: Model | None = None
    """The theory's, if the method weighs a loss against a penalty."""

    @property
    def penalty(self) -> float:
        """λ, or NaN for a method that has none. The best is found where the task runs, and the theory caches it."""
        given = self.model.options.penalty if self.model else math.nan
        return solution(self.model, self.alpha).penalty if self.model and given == "best" else float(given)

    def settings(self) -> dict[str, Any]:
        """What the tasks of a run share, under the names that `run` has for it."""
        instance, rule = self.instance, self.instance.teacher
        return {
            **{"size": instance.size, "seed": instance.seed, "sparsity": rule.sparsity, "noise": rule.noise},
            **{"teacher": rule.shape.name, "patterns": str(instance.patterns), "outcome": instance.outcome},
            **{"flips": instance.flips, "cases": instance.cases, **vars(instance.covariance)},
            "l1_ratio": self.model.options.l1_ratio if self.model else 1.0,
            "reach": getattr(self.model.penalty, "reach", math.nan) if self.model else math.nan,
        }

    def __str__(self) -> str:
        where = f"alpha={self.alpha:.10g}, size={self.instance.size}, seed={self.instance.seed}"
        return f"{self.method} on instance {self.instance.index} ({where})"
