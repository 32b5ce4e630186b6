"""Each part as a program for "Copy as Python"."""

from dataclasses import asdict

from sparsity_lab.tabs.shared.snippets import HEADER, call, printed

from .geometry import solved
from .many.problem import Regression
from .regression import Reading

_NUMPY = "import numpy as np\n"


def regression(reading: Reading) -> str:
    example = call("sc.lasso.cubic_example", seed=reading.data_seed, samples=reading.samples, noise=reading.data_noise)
    penalty = "example.penalty" if reading.penalty is None else repr(reading.penalty)
    return (
        f"{_NUMPY}{HEADER}example = {example}\n"
        f"penalty = {penalty}  # Twice scikit-learn's alpha.\n"
        "fit = example.path.at(penalty)\n"
    ) + printed(
        penalty="penalty",
        intercept="fit.intercept",
        coefficients="fit.coefficients.tolist()",
        kept="np.count_nonzero(fit.coefficients)",
        spurious="fit.spurious_count",
        lasso_error="fit.error",
        ridge_error="example.ridge.error",
        ridge_penalty="example.ridge_penalty",
    )


def geometry(w1: float, w2: float, radius: float, power: float, tilt: float, elongation: float) -> str:
    problem, minimum = solved(w1, w2, radius, power, tilt, elongation)
    lines = (
        f"{_NUMPY}{HEADER}center = np.array({problem.center.tolist()})\n"
        f"matrix = np.array({problem.matrix.tolist()})\n"
        f"radius, p = {problem.radius!r}, {problem.p!r}\n"
        "minimum = sc.geometry.constrained_minimum(center, matrix, radius, p)\n"
    ) + printed(w1="minimum.w[0]", w2="minimum.w[1]", loss="minimum.loss")
    if problem.p < 1:
        return lines
    lines += "pull = 2 * matrix @ (center - minimum.w)  # The negative gradient.\n"
    if problem.radius:
        return lines + printed(matching_penalty="pull @ minimum.w / (p * radius**p)")
    unbounded = problem.p > 1 and minimum.active
    return lines + printed(matching_penalty="np.inf" if unbounded else "np.abs(pull).max()")


def bayes(scale: float, observation: float, bayes_noise: float, bayes_samples: int) -> str:
    return (
        f"{_NUMPY}\nscale, observation = {scale!r}, {observation!r}\n"
        f"noise, samples = {bayes_noise!r}, {bayes_samples!r}\n"
        "penalty = 2 * noise**2 / (samples * scale)\n"
        "w = np.linspace(-8, 8, 1_600_001)\n"
        "energy = samples * (w - observation) ** 2 / (2 * noise**2) + np.abs(w) / scale\n"
    ) + printed(
        prior_penalty="penalty",
        mode="observation - np.clip(observation, -penalty / 2, penalty / 2)",
        mean="np.average(w, weights=np.exp(energy.min() - energy))",
    )


def many(regression: Regression, many_penalty: float | None) -> str:
    arguments = {name: value for name, value in asdict(regression.problem).items() if value is not None}
    lines = f"{HEADER}problem = {call('sc.lasso.many_features', **arguments)}\n"
    if not regression.at(many_penalty):
        return lines + printed(least_stable_penalty="problem.least_penalty")
    fit = "problem.best" if many_penalty is None else f"problem.at({many_penalty!r})"
    return f"{lines}fit = {fit}\n" + printed(
        penalty="fit.penalty",
        real_picks="fit.real",
        false_picks="fit.false",
        many_error="fit.error",
        best_ridge_error="problem.ridge.best.error",
    )
