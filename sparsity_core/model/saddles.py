"""What every solver hands back: saddle points, one for each entry of its arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from sparsity_core.errors import UnsolvedError
from sparsity_core.numerics.arrays import Array

TOLERANCE = 1e-9
"""The largest relative residual with which a saddle point is reported."""
GROUP_TOLERANCE = 1e-6
"""Rounding in the integrals over a large, tight group can keep the residual above the usual tolerance."""
FEWEST = 1e-100
"""A share of the inputs below this is reported as 0."""


class Couplings(Protocol):
    """The distribution of a student coupling J at one saddle point. Implementations are immutable."""

    @property
    def gap(self) -> float:
        """The smallest |J| that a non-zero coupling takes."""

    @property
    def peaks(self) -> tuple[Array, Array]:
        """For each part of the teacher, roughly where its couplings with J > 0 lie, and how widely."""

    def densities(self, couplings: Array) -> tuple[Array, Array]:
        """The parts of the continuous P(J) with J⁰ ≠ 0 and with J⁰ = 0. Together they integrate to n_eff."""

    def log_tails(self, thresholds: Array) -> tuple[Array, Array]:
        """log P(|J| > threshold), given J⁰ ≠ 0 and given J⁰ = 0."""


@dataclass(frozen=True)
class Saddles:
    alpha: Array
    overlap: Array
    generalization_error: Array
    label_error: Array
    training_error: Array
    n_eff: Array
    cost: Array
    q: Array
    residual: Array
    replicon: Array | None
    """The left side of the de Almeida–Thouless condition, which is stable up to 1. None if that is not known."""
    order_parameters: Mapping[str, Array]
    couplings: Callable[[int], Couplings]
    penalty: Array | None = None
    """The λ in force, for a method that has one."""
    squared_error: Array | None = None
    intercept: Array | None = None
    refusals: Mapping[int, UnsolvedError] = field(default_factory=dict)
    """The α that the arrays leave out, by their place among those asked for, each with the reason."""

    def taken(self, indices: Array) -> "Saddles":
        arrays: dict[str, Any] = {name: x[indices] for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        return replace(
            self,
            **arrays,
            order_parameters={name: values[indices] for name, values in self.order_parameters.items()},
            couplings=lambda i: self.couplings(int(indices[i])),
        )


class Jump(NamedTuple):
    """The two saddle points that tie where the winner changes branch."""

    alpha: float
    before: Saddles
    after: Saddles

    @property
    def size(self) -> float:
        """How far the generalization error jumps."""
        return float(abs(self.before.generalization_error - self.after.generalization_error)[0])

    @classmethod
    def between(cls, sides: Saddles) -> "Jump":
        return cls(float(sides.alpha[0]), sides.taken(np.array([0])), sides.taken(np.array([1])))
