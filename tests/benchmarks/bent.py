"""MCP's trainer beside skglm's `MCPRegression`, on the same instances and one thread.

Run as `python -m tests.benchmarks.bent`, with skglm installed. Sparsity Lab does not depend on it.
"""

import math
import time

import numpy as np
from skglm import MCPRegression

import sparsity_core as sc

SIZE, INSTANCES, REACH = 2000, 6, 3
ROWS = [(0.05, 0.4, 0.1), (0.05, 0.2, 0.16), (0.15, 0.6, 0.2)]
"""The noise, α and λ."""


def by_skglm(penalty):
    """With the same stages of λ and about the same tolerance as the trainer."""

    def fit(X, y):
        root, top = math.sqrt(X.shape[1]), np.abs(y @ X).max()
        standardised, unit = np.asfortranarray(root * X), root / len(X)
        model = MCPRegression(gamma=REACH, fit_intercept=False, warm_start=True, tol=1e-4 * penalty * unit)
        for stage in [*(stage for stage in top / 4.0 ** np.arange(1, 9) if stage > 2 * penalty), penalty]:
            model.set_params(alpha=stage * unit).fit(standardised, y)
        return root * model.coef_

    return fit


def timed(method, alpha, **arguments):
    start = time.process_time()
    runs = sc.experiments.run(method, [alpha], outcome="continuous", **arguments)
    return runs.squared_error, (time.process_time() - start) / arguments["instances"]


def main():
    small = {"size": 200, "instances": 1, "noise": 0.05}
    first = timed("mcp", 0.4, penalty=0.1, **small)[1], timed(by_skglm(0.1), 0.4, **small)[1]
    print(
        "After its imports, the first fit of a process takes {:.2f} s of CPU, and {:.2f} s with skglm.\n".format(*first)
    )
    print("| γ, α, λ | Theory | Ours | skglm | Largest difference | Ours, ms | skglm, ms |\n" + "| --- " * 7 + "|")
    for noise, alpha, penalty in ROWS:
        problem = {"size": SIZE, "instances": INSTANCES, "noise": noise}
        ours, our_time = timed("mcp", alpha, penalty=penalty, **problem)
        theirs, their_time = timed(by_skglm(penalty), alpha, **problem)
        theory = sc.solve(alpha, noise=noise, norm="mcp", penalty=penalty).squared_error
        errors = f"{theory:.4f} | {ours.mean():.4f} | {theirs.mean():.4f} | {np.abs(ours / theirs - 1).max():.2%}"
        print(f"| {noise}, {alpha}, {penalty} | {errors} | {1000 * our_time:.0f} | {1000 * their_time:.0f} |")


if __name__ == "__main__":
    main()
