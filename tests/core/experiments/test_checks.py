"""`experiments.check`: a plan's study, simulated."""

import math
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import binomtest

import sparsity_core as sc
from sparsity_core.experiments import Check, StudyResult, check, checks, study_calls
from tests.memory import linux_only, peak_megabytes

STUDY = {"inputs": 300, "relevant": 10}
KINDS = [
    {"flips": 0.05},
    {"auc": 0.9, "cases": 0.2, "teacher": [1, 2]},
    {"outcome": "continuous", "r2": 0.5, "l1_ratio": 0.5},
]


@pytest.fixture(scope="module")
def plan():
    return sc.plan(**STUDY, outcome="continuous", r2=0.5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_study_picks_what_the_plan_tells_its_owner_to(kind):
    plan = sc.plan(**STUDY, **kind, precision=0.5)
    problem = checks._instance(plan, 0)
    data = problem.draw(problem.streams()[0])
    assert (data.X.shape, np.count_nonzero(data.teacher)) == ((plan.samples, 300), 10)
    picks, result = plan.pick(data.X, data.y), check(plan, 1)
    assert (result.picked.item(), result.found.item()) == (len(picks), np.count_nonzero(data.teacher[picks]))
    sizes = np.abs(checks._weights(data, problem, plan.penalty, plan.l1_ratio))
    assert set(np.argsort(-sizes)[: len(picks)]) == set(picks)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_promise_is_met_within_sampling_error(kind):
    plan = sc.plan(**STUDY, **kind, power=0.8)
    assert check(plan, 150).met == pytest.approx(plan.chance, abs=3 * math.sqrt(0.8 * 0.2 / 150))


@pytest.mark.parametrize("study", [{}, {"cases": 0.4}, {"l1_ratio": 0.5}, {"outcome": "continuous"}])
@pytest.mark.parametrize("inputs", [2, 300])
def test_the_smallest_studies_can_be_checked(inputs, study):
    plan = sc.plan(inputs=inputs, relevant=1, samples=6, **study)
    assert sc.experiments.check(plan, studies=10).picked.max() == 1


def test_studies_depend_on_the_seed_alone(plan):
    steps = []
    with ThreadPoolExecutor(2) as pool:
        more = check(plan, 12, executor=pool, progress=steps.append)
    assert steps == [1] * 12
    assert more.to_frame()[:8].equals(check(plan, 8).to_frame())
    assert not np.array_equal(more.found, check(plan, 12, seed=1).found)


def test_an_interruption_leaves_the_other_studies_undone(plan):
    def stop(_):
        raise KeyboardInterrupt

    class Noting(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            return futures[-1]

    futures = []
    with Noting(1) as pool, pytest.raises(KeyboardInterrupt):
        check(plan, 500, executor=pool, progress=stop)
    assert sum(future.cancelled() for future in futures) > 400


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_the_interval_is_wilson_s(plan, successes):
    results = [StudyResult(0, study, plan.keep, plan.hits - (study >= successes)) for study in range(20)]
    result = Check.of(plan, reversed(results))
    assert result.met == successes / 20
    assert result.interval == pytest.approx(binomtest(successes, 20).proportion_ci(method="wilson"))
    assert f"{successes} of 20 studies" in repr(result)


def test_a_success_reaches_both_targets_and_the_table_carries_the_plan(plan):
    table = check(plan, 30, seed=2).to_frame()
    assert 0 < table["success"].sum() < 30
    assert table["success"].equals((table["precision"] >= plan.precision) & (table["recall"] >= plan.recall))
    assert table.loc[0, ["seed", "samples", "r2", "chance"]].tolist() == [2, plan.samples, 0.5, plan.chance]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"plan": {"inputs": 300}}, TypeError, "plan must be a result of sparsity_core.plan"),
        ({"studies": 0}, ValueError, "studies"),
        ({"studies": 10_001}, ValueError, "studies"),
        ({"seed": -1}, ValueError, "seed"),
        ({"progress": True}, TypeError, "progress must be a function"),
        ({"executor": 2}, TypeError, "executor"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(plan, change, error, message):
    with pytest.raises(error, match=message):
        check(**{"plan": plan, "executor": Executor(), **change})


def test_a_study_that_would_not_fit_is_refused_at_once_with_the_limit():
    assert len(study_calls(sc.plan(inputs=20_000, relevant=50, samples=7000), 3, 0)) == 3
    with pytest.raises(ValueError, match="with 20,000 inputs the limit is 7,000 samples"):
        check(sc.plan(inputs=20_000, relevant=50, samples=7001), executor=Executor())


@pytest.mark.slow
@linux_only
def test_a_study_of_20_000_genes_runs_in_well_under_2_gb():
    code = (
        "import sparsity_core as sc;"
        "plan = sc.plan(inputs=20000, relevant=50, auc=0.85, cases=0.2, correlation=0.5, group=20, samples=4191);"
        "assert sc.experiments.check(plan, 1).found.item() >= 35"
    )
    assert peak_megabytes(code) < 1000
