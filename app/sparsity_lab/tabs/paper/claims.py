"""The numbers that the paper's statements can be checked against, for its example: a ternary teacher with 5% of its
couplings non-zero, and no noise. With `rsb=1` a claim gives those of the corrected theory."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.optimize import bisect, brentq, minimize_scalar

from sparsity_core import capacity, learning_curve, solve, transition
from sparsity_core.analysis import fold, profiles, references
from sparsity_core.model import ALPHA
from sparsity_core.theory import Model

SPARSITY = 0.05


def _boundary(holds: Callable[[float], object], low: float, high: float, precision: float) -> float:
    return float(bisect(lambda x: 1 if holds(x) else -1, low, high, xtol=precision))


def overshoot(rsb: int = 0) -> dict[str, float]:
    peak = minimize_scalar(lambda alpha: -solve(alpha, rsb=rsb).n_eff, bounds=(0.5, 1.2))
    start = brentq(lambda alpha: solve(alpha, rsb=rsb).n_eff - SPARSITY, 0.1, 0.8)
    return {"start": start, "peak": -peak.fun, "peak_alpha": peak.x}


def minima() -> dict[str, float]:
    return {"start": _boundary(lambda alpha: profiles.valley(solve(alpha, norm="none")), 1, 2, 1e-4)}


def crossing() -> dict[str, float]:
    def error_gap(alpha: float) -> float:
        return solve(alpha).generalization_error - solve(alpha, norm="L0").generalization_error

    return {"alpha": brentq(error_gap, 0.5, 0.78)}


def corrected_crossing() -> dict[str, float]:
    alphas = np.geomspace(ALPHA.low, ALPHA.high, 200)
    soft, hard = (learning_curve(alphas, norm=norm, rsb=1).generalization_error for norm in ("L1", "L0"))
    errors = {norm: solve(0.5, norm=norm, rsb=1).generalization_error for norm in ("L1", "L0")}
    return {"ahead": int((soft < hard).sum()), "count": alphas.size, "low": alphas[0], "high": alphas[-1], **errors}


def best_threshold() -> dict[str, float]:
    numbers = {}
    for prefix, alpha in (("", 2.5), ("later_", 2.6)):
        solution = solve(alpha, norm="none")
        valley = profiles.valley(solution)
        assert valley is not None
        numbers[f"{prefix}precision"], numbers[f"{prefix}recall"] = solution.precision_recall(valley)
    return numbers


def first_order() -> dict[str, float]:
    equations, jump = Model.checked(SPARSITY, 0, "L0", "ternary").equations, transition()
    close_up = fold.close_up(equations) if equations else None
    assert jump is not None
    assert close_up is not None
    return {
        **vars(jump),
        "low": close_up.span[0],
        "high": close_up.span[1],
        "end": _boundary(transition, SPARSITY, 0.1, 1e-4),
    }


def corrected_first_order() -> dict[str, float]:
    curve = learning_curve(np.linspace(0.5, 0.7, 101), norm="L0", rsb=1)
    errors = curve.generalization_error
    return {
        "steepest": curve.alpha[np.gradient(errors).argmin()],
        "error_before": errors[0],
        "error_after": errors[-1],
        "end": _boundary(partial(transition, rsb=1), 0.005, 0.02, 3e-4),
    }


def large_alpha(rsb: int = 0) -> dict[str, float]:
    return {
        "ternary": solve(100, rsb=rsb).n_eff,
        "hard": solve(100, norm="L0", rsb=rsb).n_eff,
        "gaussian": solve(100, teacher="gaussian", rsb=rsb).n_eff,
    }


def memorization() -> dict[str, float]:
    def margin(alpha: float) -> float:
        return solve(alpha, noise=math.inf, norm="L0").n_eff - float(references.counting_bound(np.array([alpha]))[0])

    return {"capacity": capacity(noise=math.inf), "broken_below": brentq(margin, 0.3, 1.5, xtol=1e-6)}


def corrected_memorization() -> dict[str, float]:
    return {
        "symmetric": solve(0.4, noise=math.inf, norm="L0").n_eff,
        "corrected": solve(0.4, noise=math.inf, norm="L0", rsb=1).n_eff,
        "bound": references.counting_bound(np.array([0.4]))[0],
    }


def finite_field(rsb: int = 0) -> dict[str, float]:
    return {"finite": solve(0.8, field=30).generalization_error, "infinite": solve(0.8, rsb=rsb).generalization_error}


def convex(rsb: int = 0) -> dict[str, float]:
    return {
        "convex": solve(0.6, norm="convex").generalization_error,
        "sphere": solve(0.6, rsb=rsb).generalization_error,
    }


def bent() -> dict[str, float]:
    numbers: dict[str, float] = {}
    for norm in ("lasso", "mcp"):
        ample, few = (solve(alpha, noise=0.05, norm=norm) for alpha in (0.3, 0.2))
        precision = ample.precision_recall(0)[0]
        numbers |= {norm: ample.squared_error, f"{norm}_precision": precision, f"{norm}_few": few.squared_error}
    return numbers


_EITHER_THEORY = (overshoot, large_alpha, finite_field, convex)
_SYMMETRIC = (minima, crossing, best_threshold, first_order, memorization, bent)
_CORRECTED = (corrected_crossing, corrected_first_order, corrected_memorization)
CLAIMS: dict[str, Callable[[], dict[str, float]]] = {
    **{claim.__name__: claim for claim in (*_EITHER_THEORY, *_SYMMETRIC, *_CORRECTED)},
    **{f"corrected_{claim.__name__}": partial(claim, rsb=1) for claim in _EITHER_THEORY},
}
