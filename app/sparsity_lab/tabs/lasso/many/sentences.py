"""The live sentence and the readout."""

import math

import numpy as np

from sparsity_core.lasso import MANY_PENALTY, MOST_OF_BOTH, MOST_VALUES, Picks, is_too_large, samples_for_recovery
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import figures, given

from .problem import Regression, name_of

_FEW = 10
"""With fewer relevant features than this, single data sets scatter widely about the theory."""
_USELESS = 0.9995
"""An error that reads as 1, which is that of predicting the mean."""


def count(value: float) -> str:
    """An average number of features."""
    if 0 < value < 0.05:
        return "<0.1"
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}".removesuffix(".0")


def needed_for_recovery(features: int, relevant: int) -> int:
    return math.ceil(round(float(samples_for_recovery(features, np.array([relevant]))[0]), 6))


def _picked(regression: Regression, fit: Picks) -> str:
    problem = regression.problem
    if not problem.l1_ratio:
        return f"ridge keeps **all {problem.features:,} features**"
    subject = "the Lasso" if problem.l1_ratio == 1 else f"the {name_of(problem).lower()}"
    if fit.real + fit.false < 0.05:
        return f"{subject} picks **next to nothing**"
    real, false = (count(value).replace("<", "under ") for value in (fit.real, fit.false))
    found = f"{subject} picks on average **{real} of the {problem.relevant:,} relevant**"
    found += " feature" if problem.relevant == 1 else " features"
    if problem.relevant == problem.features:
        return found
    return f"{found} and **{false} false {'one' if false == '1' else 'ones'}**"


def _predicted(regression: Regression, fit: Picks) -> str:
    problem = regression.problem
    if problem.best.error >= _USELESS:
        return "No λ predicts noticeably better than the mean does."
    error = f"Its error is **{figures(fit.error)}** of the variance"
    if fit != problem.best:
        return f"{error}, against {figures(problem.best.error)} at the best λ."
    return (
        f"{error}, against {figures(problem.ridge.best.error)} for ridge at its best."
        if problem.l1_ratio
        else f"{error}."
    )


def _caveats(regression: Regression, wants_fit: int) -> str:
    problem, caveats = regression.problem, []
    if regression.many_relevant > problem.features:
        caveats.append(f"There are only {problem.features:,} features, so all are taken as relevant.")
    if problem.relevant < _FEW:
        caveats.append("The theory is for many relevant features: with so few, it is a rough guide.")
    if problem.best.penalty == MANY_PENALTY.low:
        caveats.append("A λ below the slider's end would predict better still.")
    if problem.correlation or problem.l1_ratio < 1:
        caveats.append("The map of exact recovery stays that of the pure Lasso on independent features.")
    if wants_fit and is_too_large(problem):
        caveats.append(
            f"**No real fit at this size:** samples × features may be up to {MOST_VALUES // 10**6} million, "
            f"and the smaller of them up to {MOST_OF_BOTH:,}."
        )
    return " ".join(caveats)


def texts(regression: Regression, many_penalty: float | None, many_fit: int) -> dict[str, str]:
    problem, fit = regression.problem, regression.at(many_penalty)
    place = "At the λ that predicts best" if many_penalty is None else f"At λ = {given(many_penalty)}"
    return {
        "outcome": f"{place}, {_picked(regression, fit)}. {_predicted(regression, fit)}",
        "many_caveats": _caveats(regression, many_fit),
        "many_penalty": Flag(f"{problem.best.penalty:.3g}"),
        "can_fit": Flag("yes" * (many_fit and not is_too_large(problem))),
        "real_picks": count(fit.real),
        "false_picks": count(fit.false),
        "many_error": figures(fit.error),
    }
