"""Folds at a finite field and temperature: their branches, and the transition between them."""

import math

import numpy as np
import pytest

import sparsity_core as sc
from tests.gibbs import INF, ORDER_PARAMETERS, free_entropy, parameters, solve


def test_the_branches_of_a_fold_change_over_where_their_free_energies_cross():
    model = (30, 0.5, 0.01, 0.0, "ternary")
    alphas = np.geomspace(1, 100, 33)
    for _ in range(4):
        saddles = solve(alphas, *model)
        jump = int(np.argmax(np.diff(saddles.overlap)))
        ends = alphas[jump : jump + 2]
        alphas = np.linspace(*ends, 33)
    assert saddles.generalization_error[jump] - saddles.generalization_error[jump + 1] > 0.1
    before, after = (free_entropy(parameters(saddles, jump + side), ends[side], *model) for side in (0, 1))
    assert before == pytest.approx(after, abs=1e-4)


def l1_settings(field, beta, sparsity, noise, teacher):
    return {
        "field": field,
        "beta": beta,
        "sparsity": sparsity,
        "noise": noise,
        "teacher": teacher,
        "norm": "L1",
    }


def overlaps(alpha, settings):
    return [branch.overlap for branch in sc.branches(alpha, **settings)]


FOLDS = {
    "wide": (30, 0.5, 0.01, 0.0, "ternary"),
    "narrow": (4.83, 0.3044, 0.1467, 0.0, "ternary"),
    "noisy": (11.8, 0.5, 0.005, 0.022, "ternary"),
    "with a corner": (1.8749360690908121, 0.01, 0.006843885831361993, 0.0, "ternary"),
    "turning beyond the domain": (100, 0.25, 0.01, 0.0, "ternary"),
}


@pytest.mark.parametrize("model", FOLDS.values(), ids=FOLDS)
def test_the_transition_is_where_the_learning_curve_jumps(model):
    settings = l1_settings(*model)
    jump = sc.transition(**settings)
    sides = sc.learning_curve(jump.alpha * np.array([1 - 1e-9, 1 + 1e-9]), **settings).generalization_error
    assert sides == pytest.approx([jump.error_before, jump.error_after], rel=1e-6)
    before, barrier, after = sc.branches(jump.alpha, **settings)
    assert [before.generalization_error, after.generalization_error] == pytest.approx(sides, rel=1e-6)
    assert jump.error_before > barrier.generalization_error > jump.error_after


# With a condensate, rounding keeps `quad` from its own tolerance, which is far finer than that of the test.
@pytest.mark.filterwarnings("ignore:The occurrence of roundoff error")
@pytest.mark.parametrize("name", ["wide", "noisy", "turning beyond the domain"])
def test_the_outer_branches_tie_in_the_printed_free_energy_at_the_transition(name):
    settings = l1_settings(*FOLDS[name])
    alpha = sc.transition(**settings).alpha
    before, barrier, after = (
        free_entropy([branch.order_parameters[key] for key in ORDER_PARAMETERS], alpha, *FOLDS[name])
        for branch in sc.branches(alpha, **settings)
    )
    assert before == pytest.approx(after, abs=1e-7)
    assert barrier < before - 1e-4


def test_two_branches_meet_at_each_end_of_a_fold():
    settings = l1_settings(*FOLDS["wide"])
    for outside, merging in [(0.001, slice(1, 3)), (100, slice(0, 2))]:
        inside = sc.transition(**settings).alpha
        for _ in range(30):
            middle = math.sqrt(inside * outside)
            inside, outside = (middle, outside) if len(sc.branches(middle, **settings)) == 3 else (inside, middle)
        first, second = sc.branches(inside, **settings)[merging]
        assert first.overlap == pytest.approx(second.overlap, rel=3e-3)
        assert overlaps(outside, settings) == [sc.solve(outside, **settings).overlap]


def test_a_fold_that_turns_far_beyond_the_domain_has_branches_but_no_transition():
    settings = l1_settings(600, 0.15, 0.001, 0, "ternary")
    assert sc.transition(**settings) is None
    winner, barrier, best = overlaps(50, settings)
    assert winner == pytest.approx(sc.solve(50, **settings).overlap, rel=1e-8)
    assert winner < barrier < best


def test_a_curve_that_stops_just_past_a_tip_beyond_the_domain_has_no_transition():
    settings = l1_settings(200, 1.8, 0.5, 0.02, "ternary")
    assert sc.transition(**settings) is None
    assert overlaps(100, settings)[0] == pytest.approx(sc.solve(100, **settings).overlap, rel=1e-8)


@pytest.mark.parametrize(
    "settings",
    [
        {"norm": "L1", "field": 10},
        {"norm": "L1", "field": 3, "noise": 0.1},
        {"norm": "none", "beta": 2, "noise": 0.3},
        {"norm": "none"},
    ],
)
def test_a_smooth_curve_has_one_branch_and_no_transition(settings):
    assert sc.transition(**settings) is None
    for alpha in (0.001, 0.8, min(100, sc.capacity(noise=settings.get("noise", 0)))):
        assert overlaps(alpha, settings) == [sc.solve(alpha, **settings).overlap]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"field": 3}, "L0 has no meaning at a finite field"),
        ({"norm": "L1", "beta": 2}, "infinite field has no meaning"),
        ({"norm": "L1", "field": -1}, "field must be"),
        ({"norm": "L1", "field": 1, "beta": 2e6}, "beta must be a number in"),
    ],
)
def test_folds_are_refused_the_settings_that_solve_is(settings, message):
    with pytest.raises(ValueError, match=message):
        sc.transition(**settings)
    with pytest.raises(ValueError, match=message):
        sc.branches(1, **settings)


def test_there_are_no_branches_beyond_capacity():
    with pytest.raises(sc.CapacityError):
        sc.branches(3, noise=INF, norm="L1", field=2)
