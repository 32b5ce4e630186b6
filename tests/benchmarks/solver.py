"""Cold solvers beside warm-started fsolve with quad on the printed L1 equations.

Run with `python -m tests.benchmarks.solver`.
"""

import itertools
import math
import time

import numpy as np
from scipy import stats
from scipy.optimize import fsolve

import sparsity_core as sc
from tests import printed

ALPHAS = np.linspace(0.05, 2.5, 200)
SPARSITY = 0.05
ROUNDS = 5

METHODS = {
    "No dilution": {"norm": "none"},
    "L1": {"norm": "L1"},
    "L0": {"norm": "L0"},
    "p = 0.5": {"norm": 0.5},
    "Convex L1": {"norm": "convex"},
    "L1, h = 10": {"field": 10},
    "L1, h = 1000": {"field": 1000},
    "L1, h = 3, β = 3": {"field": 3, "beta": 3},
    "No dilution, β = 2, γ = 0.3": {"noise": 0.3, "norm": "none", "beta": 2},
    "Message passing": {"function": "message_passing"},
    "Bayes optimum": {"function": "bayes_optimal"},
    "L1, rsb=1": {"rsb": 1},
    "L0, rsb=1": {"norm": "L0", "rsb": 1},
    "Logistic": {"norm": "logistic"},
    "Logistic, λ = 0.3": {"norm": "logistic", "penalty": 0.3},
    "Lasso": {"norm": "lasso", "noise": 0.15},
    "Lasso, λ = 0.3": {"norm": "lasso", "noise": 0.15, "penalty": 0.3},
    "MCP": {"norm": "mcp", "noise": 0.15},
    "MCP, λ = 0.3": {"norm": "mcp", "noise": 0.15, "penalty": 0.3},
    "MCP, γ = 0.05, λ = 0.1": {"norm": "mcp", "noise": 0.05, "penalty": 0.1},
    "MCP, γ = 0, λ = 0.1": {"norm": "mcp", "penalty": 0.1},
    "SCAD, λ = 0.3": {"norm": "scad", "noise": 0.15, "penalty": 0.3},
    "Own slope, λ = 0.3": {"norm": sc.Penalty(lambda x: 1 / (1 + x / 3)), "noise": 0.15, "penalty": 0.3},
}
CORRELATED = {
    "Lasso, ρ = 0.6, B = 10": {"norm": "lasso", "correlation": 0.6, "group": 10},
    "Logistic, ρ = 0.5, B = 20, 20% cases": {"norm": "logistic", "correlation": 0.5, "group": 20, "cases": 0.2},
    "Logistic, ρ = 0.86, B = 92": {"norm": "logistic", "correlation": 0.86, "group": 92},
    "Lasso, ρ = 0.95, B = 1,000": {"norm": "lasso", "correlation": 0.95, "group": 1000},
    "Lasso, ρ = 0.6, B = 10, Gaussian": {"norm": "lasso", "correlation": 0.6, "group": 10, "teacher": "gaussian"},
    "Lasso, ρ = 0.6, B = 10, Laplace": {"norm": "lasso", "correlation": 0.6, "group": 10, "teacher": "laplace"},
}
OTHER_TEACHERS = {
    "Gaussian": "gaussian",
    "Laplace": "laplace",
    "[1, 3]": [1, 3],
    "1,000 sizes": stats.expon.ppf((np.arange(1000) + 0.5) / 1000),
}
_NUDGES = itertools.count(1)


def unseen(value):
    """A value that has never been seen makes every cache miss."""
    return value * (1 + 1e-9 * next(_NUDGES))


def cold_curve(teacher="ternary", function="learning_curve", **settings):
    # New α too, since the curve with no dilution is shared between sparsities.
    getattr(sc, function)(unseen(ALPHAS), unseen(SPARSITY), teacher=teacher, **settings)


def baseline():
    """Eqs. (16) and (18) in Q, r and K. Each α starts from the last answer, and the first from the right one."""

    def mismatch(unknowns, alpha):
        Q, r, K = unknowns
        Q_hat, R_hat = printed.hatted(alpha, Q, min(r, math.sqrt(SPARSITY) - 1e-9), SPARSITY)
        irrelevant, relevant = (np.array(printed.l1_terms(J0, Q_hat, R_hat)) for J0 in (0.0, 1.0))
        first, second, third = ((1 - SPARSITY) * irrelevant + SPARSITY * relevant) / K
        return first - Q, second - r, (Q_hat + 1) * Q + r * R_hat + third - K

    start = sc.solve(ALPHAS[0], SPARSITY).order_parameters
    unknowns, overlaps = [start["Q"], start["r"], start["K"]], []
    for alpha in ALPHAS:
        unknowns = fsolve(mismatch, unknowns, args=(alpha,))
        overlaps.append(unknowns[1])
    return np.array(overlaps)


def milliseconds(function, /, *args, **keywords):
    start = time.process_time()
    function(*args, **keywords)
    return 1e3 * (time.process_time() - start)


def cold_solution(**settings):
    sc.solve(1.5, unseen(SPARSITY), noise=0.15, **settings)


def beside_baseline(function, /, **settings):
    """The median time of each, taking turns, as a table's cells."""
    slow, own = np.median([[milliseconds(baseline), milliseconds(function, **settings)] for _ in range(ROUNDS)], axis=0)
    return f"{own:,.1f} | {own / slow:.3f}"


def main():
    agreeing = np.isclose(baseline(), sc.learning_curve(ALPHAS, SPARSITY).overlap, rtol=1e-6).sum()
    print(f"The baseline takes {milliseconds(baseline):.0f} ms, and agrees at {agreeing} of {ALPHAS.size} points.\n")
    print("| A curve | ms | Of the baseline |", " | ".join(OTHER_TEACHERS), "|\n" + "| --- " * 7 + "|")
    for name, settings in METHODS.items():
        others = [f"{milliseconds(cold_curve, teacher, **settings):,.0f}" for teacher in OTHER_TEACHERS.values()]
        print(f"| {name} | {beside_baseline(cold_curve, **settings)} |", " | ".join(others), "|", flush=True)
    print("\n| One correlated solution | ms | Of the baseline |\n| --- | --- | --- |")
    for name, settings in CORRELATED.items():
        print(f"| {name} | {beside_baseline(cold_solution, **settings)} |", flush=True)


if __name__ == "__main__":
    main()
