"""`discover`: its tests are calibrated, and data as people bring them give the clean result or a named fault."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, norm, pearsonr

import sparsity_core as sc
from sparsity_core.analysis.discovery import discover
from tests.designs import grouped

ROWS, INPUTS, RELEVANT = 150, 200, 4
REAL = [f"g{place}" for place in range(RELEVANT)]


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(ROWS, INPUTS))).add_prefix("g").add_prefix("S", axis=0)
    return X, X[REAL].sum(axis=1) + random.normal(size=ROWS)


@pytest.fixture(scope="module")
def clean(study):
    return discover(*study)


def same(found, clean):
    return found["z"].to_numpy() == pytest.approx(clean["z"].to_numpy(), abs=0.01)


def test_each_input_gets_its_test_under_its_name(study, clean):
    assert clean.index.equals(study[0].columns)
    assert list(clean.nlargest(RELEVANT, "z").sort_index().index) == REAL
    assert clean["p"].to_numpy() == pytest.approx(2 * norm.sf(abs(clean["z"])))
    assert clean["q"].to_numpy() == pytest.approx(false_discovery_control(clean["p"]))
    assert discover(*study, fdr=0.5)["picked"].equals(clean["q"] <= 0.5)


def test_a_single_input_gets_about_the_classical_test():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    y = 0.05 * x + noise
    assert discover(x, y)["p"].item() == pytest.approx(pearsonr(x, y).pvalue, rel=0.05)


@pytest.mark.parametrize("cases", [None, 0.5, 0.1])
def test_irrelevant_inputs_are_standard_normal(cases):
    random = np.random.default_rng(1)
    X = random.normal(size=(300, 1500))
    y = X[:, :8].sum(axis=1) + 2 * random.normal(size=300)
    z = discover(X, y > np.quantile(y, 1 - cases) if cases else y)["z"][8:]
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.07)


@pytest.mark.parametrize(("rows", "inputs", "correlation", "group"), [(500, 400, 0.7, 10), (400, 600, 0.6, 200)])
def test_the_neighbours_of_a_relevant_input_are_not_picked(rows, inputs, correlation, group):
    random = np.random.default_rng(0)
    X = grouped(random, rows, inputs, correlation, group)
    found = discover(X, X[:, 0] - X[:, 300] + random.normal(size=rows), fdr=0.01)
    assert list(found.index[found["picked"]]) == [0, 300]


def test_a_small_group_keeps_its_effect_though_it_makes_a_component():
    random = np.random.default_rng(0)
    X = np.hstack([grouped(random, 3000, 4, 0.9, 4), random.normal(size=(3000, 96))])
    found = discover(X, 0.4 * X[:, 0] + random.normal(size=3000), fdr=0.01)
    assert list(found.index[found["picked"]]) == [0]


def test_covariates_remove_what_a_confounder_brings(study):
    X, y = study
    random = np.random.default_rng(1)
    site, age = pd.Series(random.choice(["a", "b", "c"], ROWS), X.index), pd.Series(random.normal(size=ROWS), X.index)
    shift = 2 * (site == "b") + age
    X, y = X.assign(g9=X["g9"] + shift), y + 2 * shift
    assert discover(X, y)["picked"]["g9"]
    adjusted = discover(X, y, covariates=pd.DataFrame({"site": site, "age": 50 + 10 * age}).sort_index())
    assert abs(adjusted["z"]["g9"]) < 2.5
    assert adjusted["picked"][REAL].all()
    assert same(discover(X, y, covariates={"site": site[::-1], "age": age[::-1]}), adjusted)
    assert same(discover(X, y, covariates=np.column_stack([site == "a", site == "b", site == "c", age])), adjusted)


def test_classes_that_a_component_separates_are_still_tested():
    random = np.random.default_rng(0)
    y = np.arange(80) < 20
    found = discover(random.normal(size=(80, 500)) + 3 * np.outer(y, random.normal(size=500)), y)
    assert found["z"].std() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    "change",
    [
        lambda X, y: (X, y.sort_index()),
        lambda X, y: (X.sort_index(), y.to_frame()),
        lambda X, y: (X, pd.concat([y, pd.Series({"not measured": np.nan})])),
        lambda X, y: (X.to_numpy(), list(y)),
        lambda X, y: (X * np.geomspace(1e-200, 1e200, INPUTS), 120 + 15 * y),
        lambda X, y: (X + 1e6, y),
        lambda X, y: (X.astype("Float64"), y.astype(str)),
        lambda X, y: (np.ma.masked_invalid(X.to_numpy()), y),
    ],
)
def test_the_form_of_the_data_changes_nothing(study, clean, change):
    assert same(discover(*change(*study)), clean)


def test_the_label_that_sorts_last_is_the_case(study):
    X, y = study
    found = discover(X, y > 1)
    assert (found["z"][REAL] > 0).all()
    assert same(discover(X, np.where(y > 1, ["yes", "yes "] * (ROWS // 2), "no")), found)
    assert same(discover(X, np.where(y > 1, 2, 1)), found)


def test_constant_inputs_have_no_test_and_copies_share_one(study, clean):
    X, y = study
    given = X.assign(copy=3 - 2 * X["g0"], flat=0.1)[["flat", *X.columns, "copy"]]
    before, found = given.copy(), discover(given, y)
    assert same(found.loc[X.columns], clean)
    assert found["z"]["copy"] == -found["z"]["g0"]
    assert found.loc["flat"].isna().tolist() == [True, True, True, False]
    assert not found["picked"]["flat"]
    assert given.equals(before)
    assert np.isnan(discover(X, y, covariates=X["g7"])["z"]["g7"])


def with_cell(X, value):
    X = X.astype({"g5": object})
    X.loc["S2", "g5"] = value
    return X


def counts(X):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.poisson(50 * np.exp(X / 3 + random.normal(0, 0.3, (ROWS, 1)))), X.index, X.columns)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X, y.reset_index(drop=True)), "y has no row named 'S0'"),
        (lambda X, y: (X.reset_index(drop=True)[1:], y.reset_index(drop=True)), "y has 150 rows"),
        (lambda X, y: (X, y.rename({"S1": "S0"})), "no row named 'S1'"),
        (lambda X, y: (X, pd.concat([y, y[:1]])), "two samples are named 'S0'"),
        (lambda X, y: (X.T, y), r"pass X\.T"),
        (lambda X, y: (X.to_numpy().T, y.to_numpy()), r"pass X\.T"),
        (lambda X, y: (np.ma.masked_equal(X, X.iat[2, 5]), y), "masked value.* in column 5, row 2"),
        (lambda X, y: (X, np.ma.masked_equal(y, y.iat[2])), "y has a missing or masked value.* row 2"),
        (lambda X, y: (with_cell(X, None), y), "missing.* in column 'g5', row 'S2'"),
        (lambda X, y: (with_cell(X, "<0.01"), y), "'<0.01' where a finite number must be, in column 'g5', row 'S2'"),
        (lambda X, y: (with_cell(X, np.inf), y), "inf where a finite number must be, in column 'g5'"),
        (lambda X, y: (X, ["Case", *np.where(y[1:] > 0, "case", "ctl")]), r"'Case' \(1\).* capitals"),
        (lambda X, y: (X, ["?", *np.where(y[1:] > 0, "case", "ctl")]), r"two labels, but has 3 .*'\?' \(1\)"),
        (lambda X, y: (X, 0 * y), "y is the same for every sample"),
        (lambda X, y: (X[:9], y[:9]), "at least 10 samples"),
        (lambda X, y: (X, y, 10), "fdr must be"),
        (lambda X, y: (X, y, 0.1, y), "covariates decide y"),
        (lambda X, y: (X, y, 0.1, with_cell(X, "45 y")["g5"]), "covariates has '45 y' .* in column 'g5'"),
        (lambda X, y: (X, y, 0.1, X.index.to_series(name="id")), "150 labels in column 'id'"),
        (lambda X, y: (X.mul(1 + 9 * (X.index == "S3"), axis=0), y), "outlier in row 'S3'"),
        (lambda X, y: (pd.concat([X, X + 0.1 * X[::-1].to_numpy()]), [*y, *y]), "measured twice"),
        (lambda X, y: (counts(X), y), "raw counts with unequal library sizes"),
    ],
)
def test_spoiled_data_are_refused_with_the_cause(study, spoil, message):
    with pytest.raises(ValueError, match=message):
        discover(*spoil(*study))


@pytest.mark.parametrize("inputs", [20, 300])
@pytest.mark.parametrize(
    "draw",
    [
        lambda random, shape: random.binomial(2, 0.3, shape),
        lambda random, shape: random.random(shape) < 0.01,
        lambda random, shape: random.poisson(30, shape),
        lambda random, shape: random.lognormal(size=shape),
        lambda random, shape: 8 + grouped(random, *shape, 0.9, shape[1]),
        lambda random, shape: random.normal(size=(shape[0], 3)) @ random.normal(size=(3, shape[1])),
    ],
)
def test_sound_data_of_other_kinds_are_not_refused_and_noise_picks_nothing(draw, inputs):
    random = np.random.default_rng(0)
    assert not discover(draw(random, (300, inputs)), random.random(300) < 0.1, fdr=0.02)["picked"].any()


def test_progress_names_each_stage(study):
    discover(*study, progress=(stages := []).append)
    assert stages[:3] == ["checking the data", "finding broad components", "fitting penalty 1"]


def test_an_input_that_two_cases_carry_gets_about_its_exact_p_value():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 50)), np.arange(400) < 20
    X[:, 0] = np.arange(400) < 2
    # The normal approximation gives 1e-9. Both carriers are cases with a chance of 20/400 · 19/399 = 0.0024.
    assert 0.001 < discover(X, y)["p"][0] < 0.05


@pytest.mark.slow
def test_with_few_samples_a_sparser_fit_finds_more_than_the_best_predictor(monkeypatch):
    plan = sc.plan(inputs=300, relevant=10, outcome="continuous", r2=0.9, correlation=0, samples=60)
    sparser = sc.experiments.check(plan, seed=1)
    monkeypatch.setattr("sparsity_core.analysis.discovery.testing._COST_OF_FREEDOM", 0)
    assert sparser.found.sum() > sc.experiments.check(plan, seed=1).found.sum()
    assert sparser.fdr < 0.12
