"""`experiments.check`: a plan's study, simulated."""

import math
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import sparsity_core as sc
from sparsity_core.experiments import Check, StudyResult, check, study_calls
from sparsity_core.experiments.studies import drawn_study
from tests.memory import linux_only, peak_megabytes

STUDY = {"inputs": 200, "relevant": 8}
TRAIT = {"outcome": "continuous", "r2": 0.5}
KINDS = [
    {"auc": 0.9, "cases": 0.2, "flips": 0.05, "teacher": [1, 2], "correlation": 0},
    {**TRAIT, "correlation": 0.5, "group": 10, "together": 2},
    {**TRAIT, "pilot": "80x200:50x10-100x10"},
]


@pytest.fixture(scope="module")
def plan():
    return sc.plan(**STUDY, **TRAIT, correlation=0, power=0.5)


def drawn(**arguments):
    return drawn_study(sc.plan(**STUDY, **arguments), np.random.default_rng([0, 0]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_study_picks_what_the_plan_tells_its_owner_to(kind):
    plan, (X, y, effects) = sc.plan(**STUDY, **kind), drawn(**kind)
    assert (X.shape, np.count_nonzero(effects)) == ((plan.samples, 200), 8)
    picks, result = plan.pick(X, y), check(plan, 1)
    assert (result.picked.item(), result.found.item()) == (len(picks), np.count_nonzero(effects[picks]))


def test_cases_are_recruited_as_they_are_recorded():
    arguments = {"auc": 0.9, "cases": 0.1, "flips": 0.05, "correlation": 0.5, "group": 10, "samples": 20_000}
    X, y, effects = drawn(**arguments)
    assert y.sum() == 2800
    assert roc_auc_score(y, X @ effects) == pytest.approx(sc.plan(**STUDY, **arguments).after_flips(0.9), abs=0.015)


def test_inputs_that_lie_together_share_a_group_and_a_sign_and_keep_the_r2():
    X, y, effects = drawn(**TRAIT, correlation=0.5, group=10, together=4, samples=10_000)
    assert sorted(abs(np.sign(effects).reshape(-1, 10).sum(axis=1)))[-3:] == [0, 4, 4]
    assert np.corrcoef(X @ effects, y)[0, 1] ** 2 == pytest.approx(0.5, abs=0.02)
    assert np.corrcoef(X.T) == pytest.approx(np.kron(np.eye(20), np.full((10, 10), 0.5)) + np.eye(200) / 2, abs=0.05)


def test_a_pilot_s_study_has_its_own_shares():
    X, _, _ = drawn(**TRAIT, pilot="80x200:10x5-50x5-100x10", samples=20_000)
    shares = 1 / np.diag(np.linalg.inv(np.corrcoef(X.T)))
    assert shares == pytest.approx(np.repeat([0.1, 0.5, 1, 1], 50), rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_promise_is_met_within_sampling_error(kind):
    result = check(sc.plan(**STUDY, **kind), 60)
    assert result.met == pytest.approx(result.plan.chance, abs=3 * math.sqrt(0.8 * 0.2 / 60))
    assert result.fdr < 0.14


@pytest.mark.parametrize("study", [{"auc": 1}, {"auc": 0.9, "cases": 0.2}, {"outcome": "continuous", "r2": 1}])
@pytest.mark.parametrize(("inputs", "relevant"), [(2, 2), (300, 1)])
def test_the_smallest_studies_can_be_checked(inputs, relevant, study):
    plan = sc.plan(inputs=inputs, relevant=relevant, samples=10, correlation=0, **study)
    assert check(plan, studies=5).studies == 5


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


@pytest.mark.parametrize(("successes", "interval"), [(0, (0, 0.161)), (7, (0.181, 0.567)), (20, (0.839, 1))])
def test_the_interval_is_wilson_s(plan, successes, interval):
    results = [StudyResult(0, study, plan.hits, plan.hits - (study >= successes)) for study in range(20)]
    result = Check.of(plan, reversed(results))
    assert result.met == successes / 20
    assert result.interval == pytest.approx(interval, abs=1e-3)
    assert f"{successes} of 20 studies" in repr(result)


def test_the_false_discovery_rate_counts_an_empty_list_as_clean(plan):
    result = Check.of(plan, [StudyResult(0, 0, 10, 7), StudyResult(0, 1, 0, 0)])
    assert result.fdr == pytest.approx(0.15)
    assert "false discovery rate was 15.0%, for 10.0%" in repr(result)


def test_a_success_reaches_the_recall_and_the_table_carries_the_plan(plan):
    table = check(plan, 12, seed=2).to_frame()
    assert 0 < table["success"].sum() < 12
    assert table["success"].equals(table["recall"] >= plan.recall)
    assert table.loc[0, ["seed", "samples", "r2", "target_recall"]].tolist() == [2, plan.samples, 0.5, 0.8]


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
    assert len(study_calls(sc.plan(inputs=20_000, relevant=50, auc=0.9, correlation=0, samples=7000), 3, 0)) == 3
    with pytest.raises(ValueError, match="with 20,000 inputs the limit is 7,000 samples"):
        check(sc.plan(inputs=20_000, relevant=50, auc=0.9, correlation=0, samples=7001), executor=Executor())


@pytest.mark.slow
@linux_only
def test_a_study_of_20_000_genes_takes_little_more_than_its_4_bytes_a_value():
    code = (
        "import sparsity_core as sc;"
        "plan = sc.plan(inputs=20000, relevant=50, auc=0.85, cases=0.2, correlation=0.5, group=20, samples=2000);"
        "assert sc.experiments.check(plan, 1).studies == 1"
    )
    assert peak_megabytes(code) < 600
