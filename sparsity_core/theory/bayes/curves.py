"""Learning curves of the two students that know the teacher's distribution."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.arguments import ALPHA
from sparsity_core.model.results import Result
from sparsity_core.model.teacher import Teacher, TeacherLike
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.numerics.folds import Route

from .branches import nearest_route, on_branches, optimal_route
from .fixed_points import fixed_points

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value", float, Array)

_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class FixedPoint(Result, Generic[Value]):
    """A fixed point of state evolution: floats for one α, read-only arrays for a sequence.

    `overlap` is m = E[J⁰·Ĵ] for the posterior mean Ĵ. It is not normalised: it runs from 0 to
    t = `sparsity`, and `generalization_error` is arccos √(m/t) / π. `residual` is the relative
    mismatch in the equation for m̂; the one for m holds by construction.
    """

    alpha: Value
    overlap: Value
    generalization_error: Value
    residual: Value
    method: str
    """The function that gave it: "message_passing" or "bayes_optimal"."""
    sparsity: float
    noise: float
    teacher: str | tuple[float, ...]

    def to_frame(self) -> "pd.DataFrame":
        """The curve with all that made it, so that tables can be concatenated and grouped.

        Returns:
            A pandas table with a row for each α, and a column for each setting and measure.

        Example:
            >>> import sparsity_core as sc
            >>> table = sc.message_passing([0.2, 0.3], noise=0.1).to_frame()
            >>> table[["method", "alpha", "noise"]].values.tolist()
            [['message_passing', 0.2, 0.1], ['message_passing', 0.3, 0.1]]
        """
        import pandas as pd

        rows = np.size(self.alpha)
        settings = {name: [getattr(self, name)] * rows for name in ("method", "sparsity", "noise", "teacher")}
        measures = {name: np.ravel(getattr(self, name)) for name in ("overlap", "generalization_error", "residual")}
        return pd.DataFrame({"alpha": np.ravel(self.alpha), **settings, **measures})


@overload
def message_passing(
    alpha: float, sparsity: float = ..., noise: float = ..., teacher: TeacherLike = ...
) -> FixedPoint[float]: ...
@overload
def message_passing(
    alpha: ArrayLike, sparsity: float = ..., noise: float = ..., teacher: TeacherLike = ...
) -> FixedPoint[Array]: ...
def message_passing(
    alpha: ArrayLike, sparsity: float = 0.05, noise: float = 0.0, teacher: TeacherLike = "ternary"
) -> FixedPoint[float] | FixedPoint[Array]:
    """What approximate message passing with the true prior reaches: the fixed point nearest m = 0.

    Args:
        alpha: Examples per input: a number or a flat sequence.
        sparsity, noise, teacher: The problem, as in `solve`.

    Returns:
        A `FixedPoint`, with `generalization_error`, `overlap` and `to_frame()`.

    Example:
        >>> import sparsity_core as sc
        >>> sc.message_passing([0.2, 0.8]).generalization_error.round(2).tolist()
        [0.36, 0.0]
    """
    return follow(nearest_route, alpha, Teacher.checked(sparsity, noise, teacher))


@overload
def bayes_optimal(
    alpha: float, sparsity: float = ..., noise: float = ..., teacher: TeacherLike = ...
) -> FixedPoint[float]: ...
@overload
def bayes_optimal(
    alpha: ArrayLike, sparsity: float = ..., noise: float = ..., teacher: TeacherLike = ...
) -> FixedPoint[Array]: ...
def bayes_optimal(
    alpha: ArrayLike, sparsity: float = 0.05, noise: float = 0.0, teacher: TeacherLike = "ternary"
) -> FixedPoint[float] | FixedPoint[Array]:
    """The lowest error that any method can reach: the fixed point of greatest free entropy.

    Args:
        alpha: Examples per input: a number or a flat sequence.
        sparsity, noise, teacher: The problem, as in `solve`.

    Returns:
        A `FixedPoint`, with `generalization_error`, `overlap` and `to_frame()`.

    Example:
        >>> import sparsity_core as sc
        >>> sc.bayes_optimal(0.4).generalization_error < sc.message_passing(0.4).generalization_error
        True
    """
    return follow(optimal_route, alpha, Teacher.checked(sparsity, noise, teacher))


def follow(
    route_of: Callable[[Teacher], Route], alpha: object, teacher: Teacher
) -> FixedPoint[float] | FixedPoint[Array]:
    single = isinstance(alpha, str) or not np.iterable(alpha)
    alphas = np.array([ALPHA.number(alpha)]) if single else ALPHA.sequence(alpha)
    if math.isfinite(teacher.noise) and len(alphas):
        rows = _solve(route_of(teacher), np.log(alphas), teacher)
    else:  # With infinite noise the labels say nothing: m = 0 exactly.
        rows = np.outer((0, 0.5, 0), np.ones_like(alphas))
    method = "bayes_optimal" if route_of is optimal_route else "message_passing"
    settings = (method, teacher.sparsity, teacher.noise, teacher.shape.name)
    if single:
        overlap, error, residual = map(float, rows[:, 0])
        return FixedPoint(float(alphas[0]), overlap, error, residual, *settings)
    return FixedPoint(frozen(alphas), frozen(rows[0]), frozen(rows[1]), frozen(rows[2]), *settings)


def _solve(route: Route, log_alpha: Array, teacher: Teacher) -> Array:
    """Rows of overlap, error and residual."""
    log_snr, known = on_branches(route.at(log_alpha), log_alpha, teacher)
    points = fixed_points(log_snr, teacher, known)
    residual = np.abs(points.log_alpha - log_alpha)
    if not (residual <= _TOLERANCE).all():
        raise ConvergenceError(f"state evolution missed its fixed point by {residual.max():.3g} for {teacher}")
    return np.stack([points.overlap, points.error, residual])


def jumps(route_of: Callable[[Teacher], Route], teacher: Teacher) -> list[float]:
    """The α at which `follow` is discontinuous, in rising order."""
    changes = route_of(teacher).changes(ALPHA.low, ALPHA.high) if math.isfinite(teacher.noise) else []
    return [math.exp(level) for _, level in changes]
