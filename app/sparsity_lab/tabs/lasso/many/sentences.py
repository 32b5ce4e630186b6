"""The live sentence and the readout."""

import math

from sparsity_core.lasso import (
    MANY_PENALTY,
    MOST_OF_BOTH,
    MOST_VALUES,
    ManyFeatures,
    Picks,
    is_too_large,
)
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import NO_VALUE, figures, given

from .problem import NOTICEABLE, Regression, name_of

_FEW = 10
"""With fewer relevant features than this, single data sets scatter widely about the theory."""


def count(value: float) -> str:
    """An average number of features."""
    if 0 < value < 0.05:
        return "<0.1"
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}".removesuffix(".0")


def _subject(problem: ManyFeatures) -> str:
    return {"Ridge": "ridge", "Lasso": "the Lasso", "Elastic net": "the elastic net", "MCP": "MCP"}[name_of(problem)]


def _picked(problem: ManyFeatures, fit: Picks) -> str:
    if not problem.l1_ratio:
        return f"ridge keeps **all {problem.features:,} features**"
    subject = _subject(problem)
    if fit.real + fit.false < 0.05:
        return f"{subject} picks **next to nothing**"
    real, false = (count(value).replace("<", "under ") for value in (fit.real, fit.false))
    found = f"{subject} picks on average **{real} of the {problem.relevant:,} relevant**"
    found += " feature" if problem.relevant == 1 else " features"
    if problem.relevant == problem.features:
        return found
    return f"{found} and **{false} false {'one' if false == '1' else 'ones'}**"


def _rivals(regression: Regression, below: float = math.inf) -> str:
    others = (each for each in regression.shown.values() if each != regression.problem and each.best.error < below)
    return " and ".join(f"{figures(each.best.error)} for {_subject(each)}" for each in others)


def _outcome(regression: Regression, penalty: float | None, fit: Picks | None) -> str:
    problem = regression.problem
    if fit is None:
        return (
            f"Below λ = {figures(problem.least_penalty)} **MCP is unstable**: a fit has many local minima, "
            "and the theory gives no answer. Raise λ, or bend the penalty less."
        )
    picked = f"At λ = {given(penalty) if penalty else figures(fit.penalty)}, {_picked(problem, fit)}."
    if problem.best.error >= NOTICEABLE:
        better = _rivals(regression, below=NOTICEABLE)
        useless = f"No λ lets {_subject(problem)} predict even 1% better than the mean does"
        return f"{useless}{f', though the best error is {better}' if better else ''}. {picked}"
    error = f"Its error is **{figures(fit.error)}** of the variance"
    if penalty:
        return f"{picked} {error}, against {figures(problem.best.error)} at the best λ."
    return f"At the λ that predicts best, {_picked(problem, fit)}. {error}, against at best {_rivals(regression)}."


def _caveats(regression: Regression, wants_fit: int, shown_map: str) -> str:
    problem, caveats = regression.problem, []
    if regression.many_mix > 1 and problem.correlation:
        caveats.append(
            "**MCP's theory needs independent features**, so this is the Lasso. Set Correlation to 0 for MCP."
        )
    if regression.many_relevant > problem.features:
        caveats.append(f"There are only {problem.features:,} features, so all are taken as relevant.")
    if problem.relevant < _FEW:
        caveats.append("The theory is for many relevant features: with so few, it is a rough guide.")
    if problem.best.penalty == MANY_PENALTY.low and problem.best.error < NOTICEABLE:
        caveats.append("A λ below the slider's end would predict better still.")
    if shown_map == "winners" and problem.correlation:
        caveats.append("The map stays that of independent features.")
    if shown_map == "recovery" and (problem.correlation or problem != problem.lasso):
        caveats.append("The map of exact recovery stays that of the pure Lasso on independent features.")
    if wants_fit and is_too_large(problem):
        caveats.append(
            f"**No real fit at this size:** samples × features may be up to {MOST_VALUES // 10**6} million, "
            f"and the smaller of them up to {MOST_OF_BOTH:,}."
        )
    return " ".join(caveats)


def texts(regression: Regression, many_penalty: float | None, many_fit: int, many_map: str) -> dict[str, str]:
    problem, fit = regression.problem, regression.at(many_penalty)
    return {
        "outcome": _outcome(regression, many_penalty, fit),
        "many_caveats": _caveats(regression, many_fit, many_map),
        "many_penalty": Flag(f"{problem.best.penalty:.3g}"),
        "can_fit": Flag("yes" * (many_fit and not is_too_large(problem))),
        "real_picks": count(fit.real) if fit else NO_VALUE,
        "false_picks": count(fit.false) if fit else NO_VALUE,
        "many_error": figures(fit.error) if fit else NO_VALUE,
    }
