"""What a solver is given, and what it must answer. `methods.py` says which solver serves which method."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from sparsity_core.model.covariance import Covariance
from sparsity_core.model.options import Options
from sparsity_core.model.saddles import Jump, Saddles
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array

from .capacity import limit

P = TypeVar("P")


@dataclass(frozen=True)
class Solver(ABC, Generic[P]):
    """One problem, as a cheap and hashable value. It refuses what its equations do not cover."""

    teacher: Teacher
    penalty: P
    covariance: Covariance
    options: Options

    PENALTIES: ClassVar[tuple[type, ...]]
    """The kinds that it takes."""
    WITH_GROUPS: ClassVar[tuple[type, ...]] = ()
    """Those that it also takes with correlated inputs."""

    def __post_init__(self) -> None:
        name, kinds = type(self).__name__, " or ".join(kind.__name__ for kind in self.PENALTIES)
        if not isinstance(self.penalty, self.PENALTIES):
            raise ValueError(f"the {name} solver takes a penalty of the kind {kinds}, got {self.penalty!r}")
        if not (self.covariance.is_independent or isinstance(self.penalty, self.WITH_GROUPS)):
            raise ValueError(
                f"the {name} solver takes {self.penalty!r} with independent inputs, got {self.covariance!r}"
            )

    @abstractmethod
    def saddles(self, alphas: Array) -> Saddles:
        """The winning saddle point at each α, or a refusal. There may be no α, and none is above `greatest_alpha`."""

    def branches(self, alpha: float) -> Saddles:
        """Every saddle point at one α, in order along the curve. A convex problem has one."""
        return self.saddles(np.array([alpha]))

    def jumps(self) -> tuple[Jump, ...]:
        """Every change of the winner from one branch to another, by rising α. A convex problem has none."""
        return ()

    @property
    def greatest_alpha(self) -> float:
        """The capacity, unless a finite temperature tolerates training errors."""
        return limit(self.teacher).alpha if math.isinf(self.options.beta) else math.inf

    @property
    def greatest_solved_alpha(self) -> float:
        """Where the curve ends, for a solver that cannot follow it as far as `greatest_alpha`."""
        return self.greatest_alpha
