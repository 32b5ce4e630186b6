"""One learning problem short of its α: the teacher, the method and its options."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sparsity_core.model.covariance import Covariance
from sparsity_core.model.options import Options
from sparsity_core.model.teacher import Teacher

from .base import Solver
from .methods import Method, checked_method
from .zero_error.diluted import Diluted
from .zero_error.equations import Equations

_SHAPING = ("l1_ratio", "reach")
"""The options that are fields of a penalty."""


@dataclass(frozen=True)
class Model:
    teacher: Teacher
    norm: Method
    options: Options = Options()  # noqa: RUF009

    @classmethod
    def checked(cls, sparsity: object, noise: object, norm: object, teacher: object, **given: object) -> "Model":
        method = checked_method(norm)
        if given.get("field") is None:
            given["field"] = method.defaults.field
        options = Options.checked(**given)
        model = cls(Teacher.checked(sparsity, noise, teacher), method, options)
        _ = model.solver  # A combination that no solver serves is refused here, and not at its first use.
        return model

    @cached_property
    def penalty(self) -> Any:
        """The method's penalty, in the shape that the options give it."""
        shape = {name: value for name in _SHAPING if (value := getattr(self.options, name)) != getattr(Options(), name)}
        return type(self.norm.penalty)(**shape) if shape else self.norm.penalty

    @property
    def covariance(self) -> Covariance:
        return Covariance(self.options.correlation, self.options.group)

    @cached_property
    def solver(self) -> Solver[Any]:
        return self.norm.solver_for(self.options)(self.teacher, self.penalty, self.covariance, self.options)

    @property
    def arguments(self) -> dict[str, Any]:
        """As `solve` takes them."""
        teacher = self.teacher
        problem = {"sparsity": teacher.sparsity, "noise": teacher.noise, "norm": self.norm.name}
        return {**problem, "teacher": teacher.shape.name, **self.options._asdict()}

    def __str__(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())

    @property
    def greatest_alpha(self) -> float:
        """The capacity, or ∞ for a student who tolerates training errors."""
        return self.solver.greatest_alpha

    @property
    def equations(self) -> Equations | None:
        """The replica-symmetric equations at h = ∞, if those are what is solved."""
        return self.solver.equations if isinstance(self.solver, Diluted) else None
