"""From settings to the core's models: the chosen method, and those that it is compared with."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sparsity_core import CapacityError, Solution, UnsolvedError
from sparsity_core.theory import Model, solver

from .functions import SettingGroup
from .methods import ALL_METHODS, Method, shown_with


@dataclass(frozen=True)
class Students(SettingGroup):
    """At h = β = ∞."""

    sparsity: float
    noise: float
    teacher: str | tuple[float, ...]
    norm: str
    p: float
    logistic_penalty: float | None
    rsb: int

    @property
    def method(self) -> Method:
        return ALL_METHODS[self.norm]

    @property
    def name(self) -> str:
        return f"Lp with p = {self.p:g}" if self.norm == "Lp" else self.method.label

    def options(self, key: str) -> dict[str, Any]:
        """The core's keywords for a method, where they differ from its defaults. Only the chosen one takes λ."""
        if key == self.norm and self.method.penalised and self.logistic_penalty is not None:
            return {"penalty": self.logistic_penalty}
        return {"rsb": 1} if self.rsb and ALL_METHODS[key].correctable else {}

    def keywords(self, key: str) -> dict[str, Any]:
        """All the arguments of `sc.solve` but α."""
        norm = self.p if key == "Lp" else key
        shared = {"sparsity": self.sparsity, "noise": self.noise, "norm": norm, "teacher": self.teacher}
        return shared | self.options(key)

    def model(self, key: str) -> Model:
        return _model(self, key)

    @property
    def chosen(self) -> Model:
        return self.model(self.norm)

    @property
    def models(self) -> dict[str, Model]:
        return {key: self.model(key) for key in shown_with(self.norm)}

    def solutions(self, alpha: float) -> dict[str, Solution]:
        """Of the methods that have one at this α."""
        return {key: solution for key, model in self.models.items() if (solution := solved(model, alpha))}


@dataclass(frozen=True)
class ThermalStudents(Students):
    """With the field and the temperature too, which act where they have a meaning."""

    field: float
    beta: float

    def options(self, key: str) -> dict[str, Any]:
        warm = {"beta": self.beta} if math.isfinite(self.beta) else {}
        if key == "L1" and math.isfinite(self.field):
            return {"field": self.field, **warm}
        return warm if key == "none" else super().options(key)


@lru_cache(maxsize=1024)
def _model(students: Students, key: str) -> Model:
    return Model.checked(**students.keywords(key))


def solved(model: Model, alpha: float) -> Solution | None:
    """None beyond the capacity, and where the corrected theory cannot be solved."""
    try:
        return solver.solution(model, float(alpha))
    except (CapacityError, UnsolvedError):
        return None
