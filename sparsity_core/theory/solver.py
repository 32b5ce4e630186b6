"""The public face of the replica calculation: check the arguments, solve, verify and cache."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.errors import CapacityError, ConvergenceError
from sparsity_core.model.arguments import ALPHA, ALPHAS
from sparsity_core.model.options import OPTIONS
from sparsity_core.model.penalties import Penalty
from sparsity_core.model.results import MEASURES, Curve, Solution, Transition
from sparsity_core.model.saddles import GROUP_TOLERANCE, TOLERANCE, Saddles
from sparsity_core.model.teacher import Teacher, TeacherLike
from sparsity_core.numerics.arrays import Array, frozen

from .capacity import limit
from .penalised import auc
from .problem import Model

_BATCH = 1024
"""The most α values solved at once. It bounds the working memory, and the size of a cached curve."""


def _model(arguments: dict[str, Any]) -> Model:
    """From the arguments of one of the functions below."""
    return Model.checked(**{name: arguments[name] for name in ("sparsity", "noise", "norm", "teacher", *OPTIONS)})


def solve(
    alpha: float,
    sparsity: float = 0.05,
    noise: float = 0.0,
    norm: str | float | Penalty = "L1",
    teacher: TeacherLike = "ternary",
    *,
    field: float | None = None,
    beta: float = math.inf,
    rsb: int = 0,
    penalty: float | str = "best",
    reach: float | None = None,
    l1_ratio: float = 1.0,
    correlation: float = 0.0,
    group: int = 1,
    cases: float = 0.5,
    flips: float = 0.0,
) -> Solution:
    """The student that learns from α examples per input. Where there are several, the one of least cost.

    Args:
        alpha: Examples per input.
        sparsity: The teacher's fraction of non-zero couplings.
        noise: The deviation γ of the noise that is added to the teacher's output.
        norm: "none", "L1", "L0", "convex", "logistic", "lasso", "mcp", "scad", an exponent p in [0, 1] or a `Penalty`.
        teacher: "ternary", "gaussian", "laplace" or a list of equally likely sizes of the non-zero couplings.
        field, beta: The weight h of the penalty, and the inverse temperature, for the paper's students.
        rsb: 1 for a step of replica symmetry breaking, for "L1" and "L0".
        penalty: The λ of a penalised fit, or "best" for the one of least error.
        reach: The α|w|/λ from which "mcp" or "scad" no longer shrinks a weight. It is usually 3 or 3.7.
        l1_ratio: The share of L1 in the penalty of "logistic" or "lasso", down to 0 for ridge.
        correlation, group: Between the inputs of one group, and its size, for "logistic" or "lasso".
        cases, flips: The shares of labels that are +1, and that are reversed at random, for "logistic".

    Returns:
        A `Solution`, with `generalization_error`, `n_eff`, `density(J)` and `precision_recall(threshold)`.

    Raises:
        CapacityError: No student fits so many noisy examples.
        UnsolvedError: The equations have no answer here that can be trusted.

    Example:
        >>> import sparsity_core as sc
        >>> round(sc.solve(0.8, norm="L0").generalization_error, 3)
        0.086
        >>> fit = sc.solve(0.6, noise=0.15, norm="lasso", penalty=0.3, l1_ratio=0.5, correlation=0.6, group=10)
        >>> round(fit.squared_error, 3)
        0.303
    """
    return solution(_model(locals()), ALPHA.number(alpha))


def learning_curve(
    alphas: ArrayLike,
    sparsity: float = 0.05,
    noise: float = 0.0,
    norm: str | float | Penalty = "L1",
    teacher: TeacherLike = "ternary",
    *,
    field: float | None = None,
    beta: float = math.inf,
    rsb: int = 0,
    penalty: float | str = "best",
    reach: float | None = None,
    l1_ratio: float = 1.0,
    correlation: float = 0.0,
    group: int = 1,
    cases: float = 0.5,
    flips: float = 0.0,
) -> Curve:
    """`solve` at every α of a sequence.

    Args:
        alphas: Examples per input, in any order.
        sparsity, noise, norm, teacher, field, beta, rsb, penalty, reach: As in `solve`.
        l1_ratio, correlation, group, cases, flips: As in `solve`.

    Returns:
        A `Curve`, whose arrays are in the order of `alphas`, with NaN where `solve` has no answer.

    Example:
        >>> import sparsity_core as sc
        >>> sc.learning_curve([0.4, 0.8, 5.0], noise=0.1, norm="convex").generalization_error.round(2).tolist()
        [0.33, 0.2, nan]
    """
    return curve(_model(locals()), ALPHAS.sequence(alphas))


def branches(
    alpha: float,
    sparsity: float = 0.05,
    noise: float = 0.0,
    norm: str | float | Penalty = "L0",
    teacher: TeacherLike = "ternary",
    *,
    field: float | None = None,
    beta: float = math.inf,
    rsb: int = 0,
    penalty: float | str = "best",
    reach: float | None = None,
    l1_ratio: float = 1.0,
    correlation: float = 0.0,
    group: int = 1,
    cases: float = 0.5,
    flips: float = 0.0,
) -> tuple[Solution, ...]:
    """Every saddle point at this α, of which `solve` gives the cheapest.

    Args:
        alpha, sparsity, noise, norm, teacher, field, beta, rsb, penalty, reach: As in `solve`.
        l1_ratio, correlation, group, cases, flips: As in `solve`, so a finite field needs `norm="L1"`.

    Returns:
        Solutions in order along the curve: one, and two more for each fold that spans this α.

    Example:
        >>> import sparsity_core as sc
        >>> len(sc.branches(0.5)), len(sc.branches(0.789))
        (1, 3)
    """
    model = _model(locals())
    saddles = verified(model, model.solver.branches(_within_capacity(model, ALPHA.number(alpha))))
    return tuple(solution_at(model, saddles, index) for index in range(saddles.alpha.size))


def capacity(sparsity: float = 0.05, noise: float = 0.0) -> float:
    """The largest α with a zero-error student. It is the same for every norm and teacher.

    Args:
        sparsity, noise: As in `solve`.

    Returns:
        α_c, which falls from ∞ with no noise to 2 with random labels.

    Example:
        >>> import sparsity_core as sc
        >>> round(sc.capacity(noise=float("inf")), 6)
        2.0
    """
    return limit(Teacher.checked(sparsity, noise, "ternary")).alpha


def transition(
    sparsity: float = 0.05,
    noise: float = 0.0,
    norm: str | float | Penalty = "L0",
    teacher: TeacherLike = "ternary",
    *,
    field: float | None = None,
    beta: float = math.inf,
    rsb: int = 0,
    penalty: float | str = "best",
    reach: float | None = None,
    l1_ratio: float = 1.0,
    correlation: float = 0.0,
    group: int = 1,
    cases: float = 0.5,
    flips: float = 0.0,
) -> Transition | None:
    """Where the generalization error jumps. Of several jumps, the largest.

    Args:
        sparsity, noise, norm, teacher, field, beta, rsb, penalty, reach: As in `solve`.
        l1_ratio, correlation, group, cases, flips: As in `solve`, so a finite field needs `norm="L1"`.

    Returns:
        A `Transition` with `alpha`, `error_before` and `error_after`, or None if the error is continuous in α.

    Example:
        >>> import sparsity_core as sc
        >>> round(sc.transition().alpha, 3), sc.transition(norm="convex")
        (0.789, None)
    """
    return transition_of(_model(locals()))


def transitions_of(model: Model) -> list[Transition]:
    """Every jump, by rising α."""
    return [
        Transition(
            jump.alpha, *(verified(model, side).generalization_error.item() for side in (jump.before, jump.after))
        )
        for jump in model.solver.jumps()
    ]


def transition_of(model: Model) -> Transition | None:
    return max(transitions_of(model), key=lambda jump: abs(jump.error_before - jump.error_after), default=None)


def _within_capacity(model: Model, alpha: float) -> float:
    if alpha > model.greatest_alpha:
        raise CapacityError(alpha, model.greatest_alpha)
    return float(alpha)


def verified(model: Model, saddles: Saddles) -> Saddles:
    """The same saddle points, unless one is refused or misses the tolerance."""
    for refusal in saddles.refusals.values():
        raise refusal
    tolerance = TOLERANCE if model.covariance.is_independent else GROUP_TOLERANCE
    missed = ~(saddles.residual <= tolerance)
    if missed.any():
        raise ConvergenceError(
            f"the saddle point at alpha={saddles.alpha[missed][0]:.17g} has a residual of "
            f"{saddles.residual[missed][0]:.1e}, above {tolerance:g}, for {model}. Please report this."
        )
    return saddles


def _measures(model: Model, saddles: Saddles) -> dict[str, Array]:
    measures, missing = {name: getattr(saddles, name) for name in MEASURES}, np.full_like(saddles.alpha, math.nan)
    # The convex program sits exactly on the stability line, so rounding must not decide.
    stable = np.full(missing.size, None) if saddles.replicon is None else saddles.replicon <= 1 + TOLERANCE
    cosine = model.teacher.signal_share * np.cos(math.pi * saddles.generalization_error)
    return {
        **measures,
        "auc": missing if model.norm.is_regression else auc(cosine, model.options.cases),
        "squared_error": missing if saddles.squared_error is None else saddles.squared_error,
        "intercept": np.zeros_like(missing) if saddles.intercept is None else saddles.intercept,
        "cost": saddles.cost if model.penalty else missing,
        "penalty": missing if saddles.penalty is None else saddles.penalty,
        "stable": stable,
    }


def solution_at(model: Model, saddles: Saddles, index: int) -> Solution:
    return Solution(
        alpha=float(saddles.alpha[index]),
        model=model,
        **{name: values.item(index) for name, values in _measures(model, saddles).items()},
        _order_parameters=tuple((name, float(values[index])) for name, values in saddles.order_parameters.items()),
        _couplings=saddles.couplings(index),
    )


@lru_cache(maxsize=4096)
def solution(model: Model, alpha: float) -> Solution:
    return solution_at(model, verified(model, model.solver.saddles(np.array([_within_capacity(model, alpha)]))), 0)


def _curve(model: Model, packed_alphas: bytes) -> Curve:
    alphas = np.frombuffer(packed_alphas)
    feasible, solved = alphas <= model.greatest_alpha, []
    for batch in np.array_split(np.flatnonzero(feasible), 1 + feasible.sum() // _BATCH):
        saddles = model.solver.saddles(alphas[batch])
        feasible[batch[list(saddles.refusals)]] = False
        solved.append(verified(model, replace(saddles, refusals={})))

    def spread(parts: list[Any]) -> dict[str, Any]:
        columns = {}
        for name, first in parts[0].items():
            column = np.full(alphas.size, {"b": False, "O": None}.get(first.dtype.kind, math.nan))
            column[feasible] = np.concatenate([part[name] for part in parts])
            columns[name] = frozen(column)
        return columns

    return Curve(
        alpha=alphas,
        model=model,
        **spread([_measures(model, saddles) for saddles in solved]),
        _order_parameters=tuple(spread([saddles.order_parameters for saddles in solved]).items()),
    )


_cached_curve = lru_cache(maxsize=256)(_curve)


def curve(model: Model, alphas: Array) -> Curve:
    return (_cached_curve if alphas.size <= _BATCH else _curve)(model, alphas.tobytes())
