"""`Pilot`: the own shares of a pilot study's inputs, and the pilots that would mislead."""

import numpy as np
import pandas as pd
import pytest

from sparsity_core.analysis.discovery import Pilot
from tests.designs import grouped


@pytest.fixture
def random():
    return np.random.default_rng(0)


def harmonic_mean(pilot):
    return 1 / np.mean(1 / np.array(pilot.shares))


@pytest.mark.parametrize("rows", [80, 300])
@pytest.mark.parametrize(("rho", "group"), [(0, 1), (0.5, 2), (0.3, 20), (0.7, 20), (0.8, 50), (0.6, 200)])
def test_equal_groups_give_their_own_share(random, rows, rho, group):
    share = (1 - rho) * (1 + (group - 1) * rho) / (1 + (group - 2) * rho)
    assert harmonic_mean(Pilot.of(grouped(random, rows, 1000, rho, group))) == pytest.approx(share, rel=0.12)


def test_tight_groups_among_independent_inputs_are_not_averaged_away(random):
    shares = Pilot.of(np.hstack([grouped(random, 80, 400, 0.95, 10), random.normal(size=(80, 600))])).shares
    assert shares[:7] == pytest.approx([0.055] * 7, abs=0.025)
    assert min(shares[9:]) > 0.95


def test_a_small_pilot_is_enough_for_broad_components(random):
    loadings = random.normal(size=(4, 1000))
    X = random.normal(size=(40, 4)) @ (loadings / np.linalg.norm(loadings, axis=0)) + random.normal(size=(40, 1000))
    assert harmonic_mean(Pilot.of(X)) == pytest.approx(0.5, rel=0.15)


def test_units_constants_copies_and_noisy_samples_do_not_pass_for_correlation(random):
    X = random.normal(size=(60, 1000)) * random.uniform(0.7, 1.4, (60, 1)) * np.geomspace(0.1, 10, 1000)
    assert Pilot.of(np.hstack([X, X[:, :300], np.ones((60, 1))])).shares == pytest.approx([1] * 20, abs=0.1)


def test_a_pilot_that_is_too_small_is_told_the_rows_that_it_needs(random):
    X = grouped(random, 101, 20_000, 0.7, 20)
    for rows in (20, 40):
        with pytest.raises(ValueError, match=f"it has {rows} rows, one for each sample, and needs 101"):
            Pilot.of(X[:rows])
    assert harmonic_mean(Pilot.of(X)) == pytest.approx(0.315, rel=0.15)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, random: X.T, "inputs in rows: it has 1,000 rows and only 60 columns"),
        (lambda X, random: X.T[:900], "inputs in rows"),
        (lambda X, random: np.vstack([X, X]), "measured twice"),
        (lambda X, random: X.repeat(3, axis=0) + random.normal(0, 1, (180, 1000)), "measured twice"),
        (lambda X, random: X * np.where(np.arange(60) == 7, 10, 1)[:, None], "outlier in row 7"),
        (lambda X, random: random.poisson(20 * np.exp(X + random.normal(0, 0.2, (60, 1)))), "raw counts"),
        (lambda X, random: np.ma.masked_equal(X, X[2, 5]), "masked value.* in column 5, row 2"),
        (lambda X, random: pd.DataFrame(X).assign(sex="f"), "'f' where a finite number must be, in column 'sex'"),
    ],
)
def test_a_misleading_pilot_is_refused_with_the_cause(random, spoil, message):
    with pytest.raises(ValueError, match=message):
        Pilot.of(spoil(random.normal(size=(60, 1000)), random), 1000)


def test_the_text_gives_the_same_summary_back(random):
    pilot = Pilot.of(grouped(random, 80, 200, 0.5, 10))
    assert Pilot.of(str(pilot)) == Pilot.of(pilot) == pilot
    assert Pilot.parse("80x2000:45x5-60x15") == Pilot(80, 2000, (0.45,) * 5 + (0.6,) * 15)


@pytest.mark.parametrize("text", ["", "pilot.csv", "80x2000:45x19", "80x2000:0x20", "80x2000:101x20"])
def test_other_texts_are_refused(text):
    with pytest.raises(ValueError, match="summary"):
        Pilot.parse(text)
