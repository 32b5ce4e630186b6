"""A plan beside a power analysis by simulation, with the fastest Lasso solver that is installed.

Run as `python -m tests.benchmarks.power`, after `pip install skglm celer`. Everything runs on one thread.
The simulation is given two things that it would have to search for: the best penalty, and the range to look in.
"""

import time
from statistics import median

import celer
import numpy as np
import skglm
from scipy.special import logit
from sklearn.linear_model import Lasso, LogisticRegression

import sparsity_core as sc
from sparsity_core.experiments.threads import single_blas_thread
from sparsity_core.numerics.descent import SQUARED, penalised_fit

INPUTS, RELEVANT, R2, POWER = 20_000, 50, 0.5, 0.8
STUDY = {"inputs": INPUTS, "relevant": RELEVANT, "outcome": "continuous", "r2": R2, "correlation": 0}
SAMPLES, STUDIES = (1300, 1400, 1500, 1600, 1700), 60
SOLVERS = {
    "scikit-learn": lambda X, y, alpha: Lasso(alpha, fit_intercept=False, copy_X=False).fit(X, y).coef_,
    "celer": lambda X, y, alpha: celer.Lasso(alpha, fit_intercept=False).fit(X, y).coef_,
    "skglm": lambda X, y, alpha: skglm.Lasso(alpha, fit_intercept=False).fit(X, y).coef_,
    "experiments": lambda X, y, alpha: penalised_fit(X, y, SQUARED, alpha * len(y)).weights,
}


def timed(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def study(random, samples):
    """Standardised data, whose first inputs are the relevant ones."""
    X = random.standard_normal((INPUTS, samples)).T
    return X, X[:, :RELEVANT].sum(axis=1) * (R2 / RELEVANT) ** 0.5 + (1 - R2) ** 0.5 * random.standard_normal(samples)


def fastest(random, plan):
    """The median of five leaves out the first fit's compiling."""
    studies = [study(random, plan.samples) for _ in range(5)]
    seconds = {
        name: median(timed(fit, *data, plan.lasso_alpha)[1] for data in studies) for name, fit in SOLVERS.items()
    }
    print("One fit, s:", ", ".join(f"{name} {value:.2f}" for name, value in seconds.items()), flush=True)
    return SOLVERS[min(seconds, key=seconds.get)]


def simulated_need(random, fit, plans):
    """Where a logistic curve through the successes reaches the power, and the seconds spent in fits."""
    sizes, successes, fitting = [], [], 0
    for plan in plans * STUDIES:
        weights, seconds = timed(fit, *study(random, plan.samples), plan.lasso_alpha)
        picks = np.argsort(-np.abs(weights))[: min(plan.keep, np.count_nonzero(weights))]
        sizes.append([plan.samples / 1000])
        successes.append(np.sum(picks < RELEVANT) >= plan.hits)
        fitting += seconds
    curve = LogisticRegression(C=1e6).fit(sizes, successes)
    return 1000 * (logit(POWER) - curve.intercept_.item()) / curve.coef_.item(), fitting


def main():
    random = np.random.default_rng(0)
    with single_blas_thread():
        plan, planning = timed(sc.plan, **STUDY, power=POWER)
        plans = [sc.plan(**STUDY, samples=samples) for samples in SAMPLES]
        (need, fitting), simulating = timed(simulated_need, random, fastest(random, plan), plans)
    print(f"A cold plan: {plan.samples:,} samples in {planning:.3f} s")
    print(f"{len(SAMPLES) * STUDIES} studies: {need:,.0f} samples in {simulating:.0f} s, {fitting:.0f} s in fits")
    print(f"Simulation over plan: {simulating / planning:,.0f}, or {fitting / planning:,.0f} for its fits alone")


if __name__ == "__main__":
    main()
