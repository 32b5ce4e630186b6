"""Plans made from a pilot matrix, carried out on inputs with a real matrix's correlations.

Run with `python -m tests.benchmarks.pilot FOLDER`, after `pip install --no-deps --target FOLDER ISLP`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import sparsity_core as sc

STUDIES, COMPONENTS = 150, 10
STUDY = {"relevant": 20, "outcome": "continuous", "r2": 0.5, "power": 0.8}


def matrices(folder):
    """Khan et al. (2001), and every third gene of the NCI60 cell lines."""
    data = Path(folder) / "ISLP" / "data"
    yield "Khan", pd.concat([pd.read_csv(data / f"Khan_x{part}.csv") for part in ("train", "test")]).to_numpy()
    yield "NCI60", np.load(data / "NCI60data.npy")[:, ::3]


def population(matrix):
    """Draws samples from the matrix's leading components, plus an independent remainder for each gene."""
    standardised = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
    _, sizes, directions = np.linalg.svd(standardised / np.sqrt(len(matrix)), full_matrices=False)
    loadings = sizes[:COMPONENTS, None] * directions[:COMPONENTS]
    own = np.sqrt(1 - (loadings**2).sum(axis=0))

    def draw(random, rows):
        return random.normal(size=(rows, COMPONENTS)) @ loadings + own * random.normal(size=(rows, own.size))

    return draw


def succeeds(plan, draw, random):
    X, relevant = draw(random, plan.samples), random.choice(plan.inputs, plan.relevant, replace=False)
    signal = X[:, relevant] @ random.choice([-1, 1], plan.relevant)
    y = signal + random.normal(0, np.sqrt(plan.relevant * (1 / plan.r2 - 1)), plan.samples)
    return np.isin(plan.pick(X, y), relevant).sum() >= plan.hits


def main(folder):
    print("| Genes | Planned from | Correlation | Group | Samples | Met |\n" + "| --- " * 6 + "|")
    for name, matrix in matrices(folder):
        draw, random = population(matrix), np.random.default_rng(0)
        pilots = {
            "No pilot: independent inputs": (0, 1),
            f"The real matrix, {len(matrix)} samples": sc.pilot_groups(matrix),
            "A drawn pilot of 30 samples": sc.pilot_groups(draw(random, 30)),
        }
        for source, (correlation, group) in pilots.items():
            plan = sc.plan(inputs=matrix.shape[1], correlation=correlation, group=group, **STUDY)
            met = np.mean([succeeds(plan, draw, random) for _ in range(STUDIES)])
            print(f"| {name} | {source} | {correlation} | {group} | {plan.samples:,} | {met:.0%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
