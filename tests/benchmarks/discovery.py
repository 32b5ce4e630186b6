"""The false discovery rate, recall and time of `discover` at a nominal 10%, beside two other analyses.

After `pip install --no-deps --target FOLDER ISLP hidimstat`, run `python -m tests.benchmarks.discovery FOLDER`.
Names of parts may follow: `rates`, `peer`, `pilots` or `size`.
"""

import sys
import time
import tracemalloc
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.stats import false_discovery_control, pearsonr
from sklearn.linear_model import Lasso, LassoCV

import sparsity_core as sc
from tests.designs import grouped

INPUTS, MORE_INPUTS, FDR = 400, 1000, 0.1
STUDIES, PEER_STUDIES = 200, 100


@cache
def khan():
    """Khan et al. (2001): 2,308 genes in 83 tumours."""
    data = Path(sys.argv[1]) / "ISLP" / "data"
    return pd.concat([pd.read_csv(data / f"Khan_x{part}.csv") for part in ("train", "test")]).to_numpy()


@cache
def loadings():
    genes = khan()[:, :INPUTS]
    _, sizes, directions = np.linalg.svd((genes - genes.mean(axis=0)) / genes.std(axis=0), full_matrices=False)
    return sizes[:10, None] * directions[:10] / np.sqrt(len(genes))


def independent(random, rows, inputs=INPUTS):
    return random.normal(size=(rows, inputs))


def groups(correlation, group, inputs=INPUTS):
    return lambda random, rows: grouped(random, rows, inputs, correlation, group)


def chain(random, rows):
    return lfilter([np.sqrt(1 - 0.7**2)], [1, -0.7], random.normal(size=(rows, INPUTS + 20)))[:, 20:]


def components(random, rows):
    """The ten leading components of real genes, and an independent remainder for each gene."""
    own = np.sqrt(1 - (loadings() ** 2).sum(axis=0))
    return random.normal(size=(rows, 10)) @ loadings() + own * independent(random, rows)


def skewed(random, rows):
    return np.exp(independent(random, rows))


def study(inputs, rows, relevant, random, cases=None, age=False):
    """The relevant inputs have equal effects, and explain half the variance of the outcome or of what decides it."""
    X = inputs(random, rows)
    real, covariates = random.choice(X.shape[1], relevant, replace=False), None
    signal = X[:, real] @ random.choice([-1, 1], relevant)
    y = signal / (signal.std() or 1) + random.normal(size=rows)
    if age:  # It moves the outcome and a twentieth of the inputs.
        covariates = random.normal(size=rows)
        X[:, ::20] += 0.5 * covariates[:, None]
        y += covariates
    return X, 1.0 * (y > np.quantile(y, 1 - cases)) if cases else y, covariates, real


SCENARIOS = {
    "Independent, 10 relevant": partial(study, partial(independent, inputs=MORE_INPUTS), 280, 10),
    "… none": partial(study, partial(independent, inputs=MORE_INPUTS), 280, 0),
    "… 2": partial(study, partial(independent, inputs=MORE_INPUTS), 280, 2),
    "… 40": partial(study, partial(independent, inputs=MORE_INPUTS), 280, 40),
    "0.5 in groups of 10": partial(study, groups(0.5, 10, MORE_INPUTS), 450, 10),
    "0.6 in groups of 100": partial(study, groups(0.6, 100), 450, 10),
    "A chain, 0.7 between neighbours": partial(study, chain, 500, 10),
    "Ten components of Khan's genes": partial(study, components, 450, 10),
    "… none relevant": partial(study, components, 450, 0),
    "Khan's own matrix, none relevant": partial(study, lambda random, rows: khan(), 83, 0, cases=0.3),
    "Age as a confounder, 50% cases": partial(study, independent, 400, 10, cases=0.5, age=True),
    "5% cases, 5 relevant": partial(study, independent, 500, 5, cases=0.05),
    "Log-normal inputs, 10% cases, 5 relevant": partial(study, skewed, 400, 5, cases=0.1),
}
SMALL = {
    "Independent": partial(study, partial(independent, inputs=100), 80, 3),
    "0.5 in groups of 10": partial(study, groups(0.5, 10, 100), 80, 2),
}


def ours(X, y, covariates):
    return sc.discover(X, y, FDR, covariates)["picked"].to_numpy()


def t_tests(X, y, covariates):
    """Student's test is that of Pearson's correlation. A covariate is regressed out of both sides."""
    if covariates is not None:
        unit = (covariates - covariates.mean()) / covariates.std() / np.sqrt(len(y))
        X, y = X - np.outer(unit, unit @ X), y - unit * (unit @ y)
    return false_discovery_control(pearsonr(X, y[:, None], axis=0).pvalue) <= FDR


def debiased(X, y, _):
    """Each input's own regression has the universal penalty, as hidimstat 0.4 would leave it at scikit-learn's 1."""
    sys.path.append(sys.argv[1])
    from hidimstat import DesparsifiedLasso

    with warnings.catch_warnings(action="ignore"):
        nodewise = Lasso(np.sqrt(2 * np.log(X.shape[1]) / len(X)))
        (model := DesparsifiedLasso(model_x=nodewise, random_state=0)).fit_importance(X, y)
    return false_discovery_control(model.pvalues_) <= FDR


def compare(scenarios, analyses, studies):
    print("| Study | Samples × inputs |", *(f"{analysis.__name__}: FDR | Recall | CPU s |" for analysis in analyses))
    for index, (name, scenario) in enumerate(scenarios.items()):
        results = np.empty((len(analyses), studies, 3))
        for seed in range(studies):
            *data, real = scenario(np.random.default_rng([index, seed]))
            for analysis, rows in zip(analyses, results, strict=True):
                start, picked = time.process_time(), analysis(*data)
                seconds, found = time.process_time() - start, picked[real].sum()
                rows[seed] = (picked.sum() - found) / max(picked.sum(), 1), found / max(len(real), 1), seconds
        cells = [
            f"{false.mean():.3f} ± {false.std() / np.sqrt(studies):.3f} | {recall.mean():.2f} | {np.median(cpu):.2g} |"
            for false, recall, cpu in results.transpose(0, 2, 1)
        ]
        print(f"| {name} | {len(data[0])} × {data[0].shape[1]:,} |", *cells, flush=True)


def tight(random, rows):
    return np.hstack([grouped(random, rows, 160, 0.8, 10), random.normal(size=(rows, 240))])


def pilots():
    """Plans from a pilot of 80 samples, carried out on the inputs that the pilot came from."""
    print("| Inputs | Samples | Promised | Met (95% interval) | FDR |")
    for inputs in (components, chain, tight):
        random = np.random.default_rng(0)
        pilot = inputs(random, 80)
        plan = sc.plan(inputs=pilot.shape[1], relevant=10, outcome="continuous", r2=0.5, pilot=pilot)
        results = []
        for index in range(STUDIES):
            X, y, _, real = study(inputs, plan.samples, 10, random)
            picks = plan.pick(X, y)
            results.append(sc.experiments.StudyResult(0, index, len(picks), np.isin(picks, real).sum()))
        check = sc.experiments.Check.of(plan, results)
        met = "{:.2f} ({:.2f} to {:.2f})".format(check.met, *check.interval)
        print(f"| {inputs.__name__} | {plan.samples:,} | {plan.chance:.2f} | {met} | {check.fdr:.3f} |", flush=True)


def size():
    """Groups make the principal components necessary, which is the slow case."""
    X, y, _, real = study(groups(0.5, 20, 20_000), 4000, 50, np.random.default_rng(0))
    for name, outcome in {"continuous": y, "binary": y > np.quantile(y, 0.8)}.items():
        tracemalloc.start()
        start, picked = time.process_time(), ours(X, outcome, None)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        found = f"{picked[real].sum()} real of {picked.sum()} picks"
        print(f"discover, {name}: {seconds:.1f} s, {1 + peak / X.nbytes:.2f} times the data, {found}", flush=True)
    start = time.process_time()
    LassoCV().fit(X, y)
    print(f"LassoCV: {time.process_time() - start:.1f} s")


PARTS = {
    "rates": partial(compare, SCENARIOS, [ours, t_tests], STUDIES),
    "peer": partial(compare, SMALL, [ours, debiased], PEER_STUDIES),
    "pilots": pilots,
    "size": size,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part]()
