"""Every number that the tour and the exercises quote."""

import math
import re
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from scipy.optimize import bisect, brentq

import sparsity_core as sc
from sparsity_core.analysis import profiles
from sparsity_core.geometry.problem import LESSON_CENTER, LESSON_MATRIX
from sparsity_lab.settings import link
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.tabs.explore.error import ERROR
from sparsity_lab.tabs.lesson import read_lesson, state_of
from sparsity_lab.tabs.paper import claims
from sparsity_lab.tabs.paper.tab import PAPER
from sparsity_lab.tabs.plan.design import Design
from sparsity_lab.tabs.registry import Settings
from sparsity_lab.tabs.tour import FILE, LESSONS, STEPS, with_step_settings
from tests.app.visitor import Visit

TEACHING = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
NOISY_LABELS = Path(__file__).parents[2] / "assets" / "lessons" / "noisy-labels.toml"
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?%?")


def opened(query):
    state = Settings()
    assert link.apply(state, with_step_settings(link.parse(query))) == []
    return state


def solution(state, **changes):
    settings = {name: getattr(state, name) for name in ("alpha", "sparsity", "noise", "norm", "teacher", "rsb")}
    return sc.solve(**{**settings, **changes})


def error(state, **changes):
    return solution(state, **changes).generalization_error


def samples(state, **changes):
    """Those that joint tests need, and those for one input at a time."""
    plan = sc.plan(**Design.of(values_of(state)).keywords() | changes)
    return plan.samples, plan.samples_one_at_a_time


def regression(state, **changes):
    counts = {name: getattr(state, f"many_{name}") for name in ("samples", "features", "relevant", "r2")}
    return sc.lasso.many_features(**counts | changes)


def assert_quotes(text, values):
    """The text's numbers are these values, in order, each rounded to the digits shown."""
    quoted = NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))
    assert len(quoted) == len(values), quoted
    for number, value in zip(quoted, values, strict=True):
        digits = len(number.rstrip("%").partition(".")[2])
        assert number == (f"{value:.{digits}%}" if number.endswith("%") else f"{value:.{digits}f}")


# From the state at the question and at the answer, the numbers that a step quotes.
TOUR = [
    lambda asked, shown: [
        asked.sparsity,
        shown.threshold,
        *solution(shown).precision_recall(shown.threshold)[::-1],
    ],
    lambda asked, shown: [1 - solution(shown).n_eff],
    lambda asked, shown: [
        asked.sparsity,
        solution(asked).n_eff,
        solution(shown).n_eff,
        solution(shown, alpha=100).n_eff,
    ],
    lambda asked, shown: [
        *(asked.alpha, error(asked), shown.alpha, error(shown)),
        solution(shown).precision_recall(shown.threshold)[0],
        sc.transition().alpha,
    ],
    lambda asked, shown: [
        asked.noise,
        error(asked),
        error(shown),
        solution(shown).n_eff * (1 - solution(shown).precision_recall(shown.threshold)[0]),
    ],
    lambda asked, shown: [asked.alpha, solution(shown).n_eff, solution(shown, norm="L1").n_eff],
    lambda asked, shown: [error(asked), error(shown)],
    lambda asked, shown: [asked.size],
    lambda asked, shown: [
        math.atan(asked.noise / math.sqrt(asked.sparsity)) / math.pi,
        error(shown),
        solution(shown).precision_recall(shown.threshold)[1],
    ],
    lambda asked, shown: [asked.plan_relevant, asked.plan_inputs, samples(asked)[0], *samples(shown)],
    lambda asked, shown: [error(asked), error(shown)],
    lambda asked, shown: [
        *(asked.many_features, asked.many_relevant, regression(asked).at(asked.many_penalty).real),
        *(regression(shown).best.false, regression(shown).best.real),
    ],
    lambda asked, shown: [regression(asked).best.false, *regression(shown, reach=3).best[:1:-1]],
]


@pytest.mark.parametrize("number", range(1, len(STEPS) + 1))
def test_the_tour(number):
    step, states = STEPS[number - 1], (opened(f"tour={number}"), opened(f"tour={number}&answer=shown"))
    assert_quotes(f"{step.question} {step.look}", TOUR[number - 1](*states))


LESSON = {name: read_lesson(path) for name, path in {**LESSONS, "tour": FILE, "noisy-labels": NOISY_LABELS}.items()}


def test_the_lesson_for_a_statistics_class():
    steps = LESSON["why-zeros"]
    asked, shown = ([state_of(step, revealed) for step in steps] for revealed in (False, True))
    lasso, mcp = (regression(shown[4], reach=reach).best for reach in (None, 3))
    weak_lasso, weak_mcp = (regression(shown[5], reach=reach).best for reach in (None, 3))
    quoted = [
        [3, 20],
        [],
        [],
        [asked[3].many_relevant, asked[3].many_features, regression(shown[3]).best.false],
        [lasso.error, mcp.false, mcp.error],
        [asked[5].many_r2, shown[5].many_r2, weak_mcp.error, weak_lasso.error],
        [error(shown[6]), error(shown[6], norm="L1")],
        [],
    ]
    for step, values in zip(steps, quoted, strict=True):
        assert_quotes(f"{step.question} {step.look}", values)
    assert regression(asked[3]).at(asked[3].many_penalty).false < 1
    assert mcp.penalty > lasso.penalty
    assert error(asked[6]) < error(asked[6], norm="L1")
    assert solution(shown[6]).n_eff < solution(shown[6], norm="L1").n_eff
    cubics = [Visit(urlencode(steps[0].settings(revealed)), here=True) for revealed in (False, True)]
    assert [(each.words("kept"), each.words("spurious")) for each in cubics] == [("20 of 20", "17"), ("4 of 20", "1")]


QUESTIONS = [step for steps in LESSON.values() for step in steps if step.question and step.reveal]


@pytest.mark.parametrize("step", [step for step in QUESTIONS if not step.cover], ids=lambda step: step.title)
def test_a_question_that_covers_nothing_has_not_drawn_its_answer_already(step):
    visits = [Visit(urlencode(step.settings(revealed)), here=True) for revealed in (False, True)]
    plot = next(plot for plot in visits[1].session.tab.view.plots if plot.name == step.plot)
    data = [layer.name for layer in plot.layers if layer.is_data and layer.name != "current"]
    before, after = ([visit.layer(plot.name, name)["y"].tobytes() for name in data] for visit in visits)
    # A threshold is no curve: what it picks is told in numbers.
    assert any(new and new != old for old, new in zip(before, after, strict=True)) or "threshold" in step.reveal


def test_the_tours_claims_without_a_number():
    capacity, shortcut = opened("tour=5&answer=shown"), opened("tour=7&answer=shown")
    assert capacity.alpha < sc.capacity(noise=capacity.noise) < 1.01 * capacity.alpha
    bayes = ERROR.frame(values_of(shortcut)).layers["Bayes limit"]
    assert np.nanmax(bayes["y"][bayes["x"] >= 0.9 * shortcut.alpha]) == 0


def test_the_answers_to_the_exercises():
    def needed(norm):
        return bisect(lambda alpha: sc.solve(alpha, norm=norm).generalization_error - 0.1, 0.5, 10, xtol=1e-4)

    def second_weight(radius):
        return sc.geometry.constrained_minimum(LESSON_CENTER, LESSON_MATRIX, radius).w[1] - 1e-12

    answers = re.findall(r"^\d+\. (.*)", TEACHING.partition("## Answers")[2], re.MULTILINE)
    field_errors = [sc.solve(0.8, field=field).generalization_error for field in (0, 30, math.inf)]
    logistic = [sc.solve(4, noise=0.3, norm="logistic", penalty=penalty) for penalty in (0.01, "best", 10)]
    study, wide = opened("tab=plan"), opened("many_features=2000")

    def lead_of_ridge(relevant):
        problem = regression(wide, relevant=round(relevant))
        return problem.best.error - problem.ridge.best.error

    def recovery(features, relevant):
        return math.ceil(sc.lasso.samples_for_recovery(features, np.array([relevant]))[0])

    expected = [
        [needed("none"), needed("L1"), needed("L0")],
        [sc.solve(0.8).precision_recall(0)[1]],
        [sc.capacity(0.05, 0.1), brentq(lambda n: sc.capacity(n, 0.2) - sc.capacity(0.05, 0.1), 0.05, 1)],
        [claims.first_order()["end"], 0.1],
        [bisect(second_weight, 0.1, 0.6), 0, (LESSON_MATRIX @ LESSON_CENTER)[0], -LESSON_MATRIX[1, 0]],
        [*field_errors[:2], 30, field_errors[2], sc.solve(0.8, rsb=1).generalization_error],
        [value for pair in logistic for value in (pair.generalization_error, pair.penalty)],
        [*samples(study, auc=0.99), *samples(study, auc=0.7)],
        [sc.transition(0.005, rsb=1).alpha, 0.01],
        [round(bisect(lead_of_ridge, 50, 2000, xtol=1), -1), regression(wide).ridge.best.error],
        [recovery(20000, 50), recovery(40000, 50), recovery(20000, 100)],
        [
            value
            for bent in (regression(wide, features=20000, samples=count, r2=0.9, reach=3) for count in (450, 400))
            for value in (bent.samples, bent.best.error, bent.lasso.best.error)
        ],
    ]
    for answer, values in zip(answers, expected, strict=True):
        assert_quotes(answer, values)
    assert sc.transition(0.1) is None
    assert sc.transition(0.01, rsb=1)
    assert sc.transition(0.012, rsb=1) is sc.transition(0.05, rsb=1) is None


PAPER_LINKS = [entry["link"] for kind in ("figure", "claim") for entry in PAPER[kind]]
PAPER_LINKS += [claim["corrected"]["link"] for claim in PAPER["claim"] if "corrected" in claim]


@pytest.mark.parametrize("query", sorted({*re.findall(r"/app\?([^)]*)\)", TEACHING), *PAPER_LINKS}))
def test_links_open_without_a_notice(query):
    state = opened(query)
    if state.norm == "none" and state.threshold != 2 and not state.tour:
        assert state.threshold == pytest.approx(profiles.valley(solution(state)), abs=1e-4)
