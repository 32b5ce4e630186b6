"""The Paper tab's findings and captions, against the numbers and the curves that they describe."""

import math
import re

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.analysis import profiles
from sparsity_lab.tabs.paper import claims
from sparsity_lab.tabs.paper.figures import COMPARED_ALPHAS, FIGURES
from sparsity_lab.tabs.paper.tab import PAPER, finding
from tests.app.visitor import Visit

ALPHAS = np.linspace(0.02, 2.5, 125)


@pytest.mark.parametrize(
    ("key", "known"),
    [
        ("overshoot", ["0.4452", "0.0770", "0.80"]),
        ("minima", ["1.578"]),
        ("crossing", ["0.7102"]),
        ("best_threshold", ["0.9873", "0.9948", "0.991", "0.996"]),
        ("first_order", ["0.78495", "0.79169", "0.173", "0.094", "0.78895", "0.062"]),
        ("large_alpha", ["0.0500", "0.090"]),
        ("memorization", ["2.000", "0.73"]),
        ("finite_field", ["0.209", "0.219"]),
        ("convex", ["0.208", "0.321"]),
        ("bent", ["0.010", "0.106", "25", "0.56", "0.81"]),
        ("corrected_crossing", ["0", "0.341", "0.256"]),
        ("corrected_first_order", ["0.256", "0.58", "0.010"]),
        ("corrected_large_alpha", ["0.0500", "0.090"]),
        ("corrected_memorization", ["0.046", "0.031", "0.036"]),
        ("corrected_finite_field", ["0.199", "0.209"]),
        ("corrected_convex", ["0.208", "0.296"]),
    ],
)
def test_the_claims_come_out_as_an_independent_solver_found(key, known):
    assert set(known) <= set(re.findall(r"\d+(?:\.\d+)?", finding(key)))


def test_the_words_of_the_corrected_findings():
    symmetric, corrected = claims.overshoot(), claims.overshoot(rsb=1)
    assert corrected["start"] < symmetric["start"]
    assert corrected["peak"] > symmetric["peak"]
    assert sc.solve(0.8, field=30).stable is False


def layers(number, rsb=0, panel=0):
    return FIGURES[number][panel].frame({"rsb": rsb}).layers


def curves(number, rsb, alphas=ALPHAS):
    """Each line of a figure, as drawn, at the same α."""
    drawn = {name: (line["x"], line["y"], np.isfinite(line["x"])) for name, line in layers(number, rsb).items()}
    return {name: np.interp(alphas, x[known], y[known]) for name, (x, y, known) in drawn.items() if known.any()}


def test_figures_1_and_2_mark_a_minimum_only_with_enough_examples():
    valleys = [profiles.valley(sc.solve(alpha, norm="none")) for alpha in (1, 1.6, 2, 2.5)]
    assert valleys[0] is None
    assert layers(1)["minimum"]["x"].size == 3
    assert layers(2)["minimum"]["x"] == pytest.approx([-valleys[1], valleys[1], -valleys[3], valleys[3]])


@pytest.mark.parametrize("rsb", [0, 1])
def test_figure_3_has_l0_below_the_teacher_and_l1_overshooting(rsb):
    kept = curves(3, rsb)
    assert kept["L0"].max() == kept["L0"][-1] < 0.05 <= kept["L1"][-1] < 0.051 < kept["L1"].max()
    assert kept["L1"].max() < FIGURES[3][0].draw(rsb).y_range[1]


def test_figure_4_in_the_papers_theory():
    error, enough = curves(4, 0), ALPHAS > 0.3
    for norm in ("L1", "L0"):
        assert (error["known support"] < error[norm]).all()
        assert (error[norm] < error["none"])[enough].all()
        assert error[norm][0] > error["none"][0]
    assert sc.transition(norm="L1") is None
    assert layers(4)["jump"]["x"][0] == pytest.approx(sc.transition().alpha)


def test_figure_4_corrected():
    error = curves(4, 1)
    assert (error["L0"] < error["L1"]).all()
    assert np.diff(error["L0"]).argmin() < np.diff(error["L0 symmetric"]).argmin()
    assert np.isfinite(layers(4, 1)["L0"]["y"]).all()


def test_figure_5_ends_short_of_full_recall_under_dilution():
    for panel in range(4):
        recall = {name: np.nanmax(line["x"]) for name, line in layers(5, panel=panel).items()}
        assert max(recall["L1"], recall["L0"]) < 0.999 < recall["none"]


@pytest.mark.parametrize("rsb", [0, 1])
def test_figure_6_lies_below_a_random_choice(rsb):
    alphas = ALPHAS[ALPHAS < 1.99]
    kept = curves(6, rsb, alphas)
    assert (kept["L0"] < kept["L1"]).all()
    assert (kept["L1"] < alphas / 2).all()
    assert (kept["L0"] > kept["counting bound"]).all() == bool(rsb)
    assert sc.solve(2, noise=math.inf).n_eff == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("number", [3, 6])
def test_the_corrected_theory_needs_more_couplings(number):
    kept = curves(number, 1, ALPHAS[ALPHAS < 1.99])
    assert all((kept[norm] > kept[f"{norm} symmetric"]).all() for norm in ("L1", "L0"))


def test_figure_7s_small_couplings_first_grow_and_then_thin_out():
    def small(alpha):
        precision, recall = sc.solve(alpha).precision_recall([0, 1])
        return -np.diff(0.05 * recall / precision).item()

    assert [*map(small, COMPARED_ALPHAS)] == pytest.approx([0.0105, 0.0195, 0.0243, 0.0145], abs=5e-5)
    assert "first become more common, up to α = 0.8" in PAPER["figure"][6]["caption"]


def test_figure_8s_minima_tend_to_that_of_l0():
    weak, strong = (layers(8, panel=panel)["lowest"]["x"][::2] for panel in (0, 1))
    assert (weak == 0).all()
    assert (np.diff(strong) > 0).all()
    assert strong[0] > 0
    assert strong[-1] == pytest.approx(1.8)


def test_figure_9s_gap_shuts_out_the_irrelevant_couplings_past_the_drop():
    solutions = [sc.solve(alpha, norm="L0") for alpha in COMPARED_ALPHAS]
    assert [solution.precision_recall(0)[0] > 0.99 for solution in solutions] == [False, False, True, True]
    assert all(solution.density(0.999 * solution.gap) == 0 for solution in solutions)


def test_a_figure_has_corrected_words_just_if_it_follows_the_switch():
    following = [number for number, panels in FIGURES.items() if any("rsb" in plot.inputs for plot in panels)]
    assert following == [3, 4, 6] == [i for i, prose in enumerate(PAPER["figure"], start=1) if "corrected" in prose]


@pytest.mark.slow
def test_a_picture_carries_its_figure_number_and_its_theory():
    visit = Visit("tab=paper&rsb=1")
    assert b"Figure 5b. Model selection" in visit.download("figure-5b", "svg")
    assert b"Corrected theory" in visit.download("figure-4", "svg")
