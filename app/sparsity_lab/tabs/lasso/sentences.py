"""The live sentence and the readout of each part."""

import math

import numpy as np

from sparsity_core.geometry import ConstrainedMinimum, PenaltyMatch, Problem, matching_penalty
from sparsity_core.lasso import FEATURE_NAMES, LinearModel, Posterior, equivalent_penalty
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import NO_VALUE, figures, given

from .geometry import solved
from .regression import TRUE, Reading

_REGRESSION_READOUT = ("kept", "spurious", "lasso_error", "ridge_error", "ridge_penalty")


def _found(fit: LinearModel) -> str:
    if not fit.coefficients.any():
        return "The penalty sets **every coefficient to zero**. Only the intercept, which it spares, is left."
    terms = zip(fit.coefficients[TRUE], FEATURE_NAMES, strict=False)
    cubic = " + ".join(f"{figures(value)}{name}" for value, name in terms if value).replace("+ −", "− ")
    opening = f"The Lasso finds **{cubic}**" if cubic else "The Lasso finds **none of the true terms**"
    if not fit.spurious_count:
        return f"{opening}, and **no spurious term**."
    largest = figures(np.abs(fit.coefficients[fit.spurious]).max())
    if fit.spurious_count == 1:
        return f"{opening}, and **1 spurious term**, of size {largest}."
    return f"{opening}, and **{fit.spurious_count} spurious terms** of size up to {largest}."


def _caveats(reading: Reading) -> str:
    example, caveats = reading.example, []
    if missed := example.cross_validation.unconverged.sum():
        tried = example.cross_validation.penalties.size
        caveats.append(f"Cross-validation did not converge at {missed} of {tried} penalties, so its λ is approximate.")
    if reading.used_penalty < example.path.penalties[0]:
        caveats.append(f"Rounding ends the path at λ = {figures(example.path.penalties[0])}: this is the fit there.")
    elif reading.used_penalty == 0 and example.x.size <= len(FEATURE_NAMES):
        caveats.append("Many fits pass through so few points: this is the one of least ‖w‖₁.")
    return " ".join(caveats)


def regression(reading: Reading) -> dict[str, str]:
    example, fit = reading.example, reading.fit
    readout = (
        f"{np.count_nonzero(fit.coefficients)} of {len(FEATURE_NAMES)}",
        str(fit.spurious_count),
        *map(figures, (fit.error, example.ridge.error, example.ridge_penalty)),
    )
    return {
        "sentence": _found(fit),
        "caveats": _caveats(reading),
        "penalty": Flag(f"{example.penalty:.3g}"),
        **dict(zip(_REGRESSION_READOUT, readout, strict=True)),
    }


def _contact(problem: Problem, minimum: ConstrainedMinimum) -> str:
    if not minimum.active:
        return "The best fit is **already in the set**, so the constraint does nothing."
    if problem.p == 0:
        return "Only the axes are allowed, so **one weight is exactly zero**, whatever the radius."
    if not minimum.w.any():
        return "The set is a single point, so **both weights are zero**."
    if minimum.w.all():
        return "The loss touches a smooth edge, where −∇f is the one normal: **neither weight is zero**."
    zero = f"**{'w₂' if minimum.w[0] else 'w₁'} is exactly zero**"
    if problem.p > 1:
        return f"Here {zero}, but only by coincidence: the set has no corner to hold it there."
    return f"The loss touches a corner: {zero}, because the pull −∇f lies in the corner's cone."


def _match(match: PenaltyMatch | None) -> tuple[str, str]:
    """The penalty for the readout, and a sentence on whether it is the only one."""
    if match is None:
        return NO_VALUE, "Below p = 1 no penalty need match."
    (least, most), (smallest, largest) = match.penalties, match.radii
    if least < most and smallest < largest:
        return "any", "Every penalty and every radius gives this solution."
    if math.isinf(least):
        return "∞", "No finite penalty shrinks them that far."
    if least < most:
        return f"≥ {figures(least)}", f"Every penalty from {figures(least)} up does the same."
    if smallest < largest:
        return "0", f"Every radius from {figures(smallest)} up matches λ = 0."
    return figures(least), f"The penalty λ = {figures(least)}, and no other, gives the same solution."


def geometry(w1: float, w2: float, radius: float, power: float, tilt: float, elongation: float) -> dict[str, str]:
    problem, minimum = solved(w1, w2, radius, power, tilt, elongation)
    penalty, uniqueness = _match(matching_penalty(problem, minimum))
    return {
        "contact": f"{_contact(problem, minimum)} {uniqueness}",
        "w1": figures(minimum.w[0]),
        "w2": figures(minimum.w[1]),
        "loss": figures(minimum.loss),
        "matching_penalty": penalty,
    }


def bayes(scale: float, observation: float, bayes_noise: float, bayes_samples: int) -> dict[str, str]:
    model = bayes_noise, bayes_samples, scale
    posterior, seen = Posterior.of_mean(*model), observation
    mode, mean = float(posterior.mode(seen)), float(posterior.mean(seen))
    threshold = f"λ/2 = {figures(posterior.threshold)}"
    if mode:
        belief = f"is beyond {threshold}, so the mode is **pulled in by just that much**, to {figures(mode)}."
    elif seen:
        belief = f"is within {threshold}, so **the mode is exactly zero**. The mean is not."
    else:
        belief = "favours neither sign. Only here is **the mean zero as well as the mode**."
    return {
        "belief": f"The observation {given(seen)} {belief}",
        "prior_penalty": figures(equivalent_penalty(*model)),
        "mode": figures(mode),
        "mean": figures(mean),
    }
