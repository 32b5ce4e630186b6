"""The tabs that show the replica theory, driven as the page drives them."""

import csv
import io
import itertools
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_lab.drawing.palette import PALETTE, shade
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.tabs.registry import SETTINGS, TABS
from tests.app.visitor import Visit

VIEWS = ["tab=explore", *(f"tab=theory&topic={topic}" for topic in ("curves", "coupling", "fold"))]


def assert_sound(visit):
    """No notice, no NaN in a text, and every plot either shows something or says why not."""
    assert visit.notices == []
    assert "could not be" not in str([visit.texts, [plot["note"] for plot in visit.plots.values()]]), visit.link
    assert not re.search(r"\b(nan|inf)\b", " ".join(visit.texts.values()), re.IGNORECASE)
    for plot in visit.session.tab.view.plots:
        shown = visit.plots[plot.name]
        (left, right), (bottom, top) = shown["x"], shown["y"]
        assert left < right
        assert bottom < top
        lines = [visit.layer(plot.name, layer.name) for layer in plot.layers if layer.kind == "line" and layer.label]
        x, y = (np.concatenate([line[axis] for line in lines]) for axis in "xy")
        in_sight = (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
        assert in_sight.sum() > 1 or shown["note"], (plot.name, visit.replies[-1]["link"])


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
def test_the_ends_of_the_sliders(view):
    """Every corner meets two teachers and, across the views, all four."""
    visit, norms = Visit(view), itertools.cycle(METHODS)
    teachers = ("ternary", "laplace") if VIEWS.index(view) % 2 else ("gaussian", "1,8")
    for sparsity, noise, teacher in itertools.product((0.001, 1), (0, 0.001, "inf"), teachers):
        for alpha in (0.001, 2, 100):
            visit.set(alpha=alpha, sparsity=sparsity, noise=noise, teacher=teacher, norm=next(norms))
            assert_sound(visit)


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
def test_random_slider_moves(view):
    visit, rng = Visit(view), np.random.default_rng(0)
    names = sorted({name for plot in visit.session.tab.view.plots for name in plot.settings} - {"pin"})
    for step in range(24):
        setting = SETTINGS[rng.choice(names)]
        choices = list(getattr(setting, "options", None) or setting.stops)
        visit.set(**{setting.name: choices[rng.choice([0, -1, rng.integers(len(choices))])]})
        if step % 7 == 0:
            visit.request({"action": "pin"})
        assert_sound(visit)


def test_a_move_of_alpha_sends_no_learning_curve():
    visit = Visit().settle(extras=True)
    seen = len(visit.replies)
    visit.set(alpha=0.9)
    plots = {name: change for reply in visit.replies[seen:] for name, change in reply["plots"].items()}
    assert set(plots["error"]["layers"]) == {"alpha", "current"}
    assert "geometry" not in plots


def test_a_failure_still_answers_the_request(monkeypatch):
    visit = Visit()
    monkeypatch.setattr(TABS["explore"], "texts", lambda self: 1 / 0)
    assert "went wrong" in visit.set(alpha=1)["notices"][0]


def test_expert_controls_select_the_method_they_act_on_and_say_when_they_cannot():
    visit = Visit("tab=theory")
    assert visit.set(p=0.3)["values"]["norm"] == "Lp"
    visit.set(beta=2)
    assert "no effect" in visit.texts["theory/sentence"]
    assert visit.set(field=3)["values"]["norm"] == "L1"
    expected = sc.solve(0.8, field=3, beta=2)
    assert visit.layer("errors", "current")["y"] == pytest.approx([expected.generalization_error])
    assert f"{expected.order_parameters['q_hat']:#.4g}" in visit.texts["theory/values"]


def test_the_fold_shows_every_branch_and_the_transition():
    visit = Visit("tab=theory&topic=fold&alpha=0.787")
    jump = sc.transition()
    assert visit.layer("branches", "current")["y"] == pytest.approx(
        [b.generalization_error for b in sc.branches(0.787)]
    )
    assert visit.layer("branches", "transition")["y"] == pytest.approx([jump.error_before, jump.error_after])
    assert np.nanmin(visit.layer("costs", "discarded")["y"]) == pytest.approx(0, abs=1e-4)
    assert np.nanmax(visit.layer("costs", "L0")["y"]) == pytest.approx(0, abs=1e-4)


def test_a_map_is_marked_out_of_date_until_that_of_the_newest_settings_has_come():
    visit = Visit("tab=theory&topic=maps&sparsity=0.011&noise=0.0201", settle=False)
    assert visit.ask({"set": {"sparsity": "0.0501"}})["pending"]["plots"] == ["sparsity-map", "noise-map"]
    visit.settle()
    assert visit.layer("noise-map", "first-order line")["x"][0] == pytest.approx(sc.transition(0.0501).alpha)


@pytest.mark.parametrize(
    "query",
    [
        "",
        "norm=Lp&p=0.3&teacher=gaussian&noise=inf",
        "noise=1&alpha=5",
        "tab=theory&norm=L1&field=3&beta=2&noise=0.1",
    ],
)
def test_the_python_snippet_prints_the_numbers_in_view(query, capsys):
    visit = Visit(query)
    exec(visit.snippet(), {})
    printed = dict(line.split(" ", 1) for line in capsys.readouterr().out.splitlines())
    shown = " ".join(visit.texts.values())
    names = set(printed) & {
        "generalization_error",
        "n_eff",
        "precision",
        "recall",
        "training_error",
        "label_error",
    }
    assert names or visit.settings.alpha > float(printed["capacity"])
    assert all(f"{float(printed[name]):#.3g}" in shown for name in names)


def test_the_csv_holds_the_plotted_numbers_and_their_parameters():
    visit = Visit("sparsity=0.04&noise=0.01")
    density, _, error, _ = visit.session.tab.plots

    def rows(plot, series):
        table = csv.DictReader(io.StringIO(visit.download(plot.name, "csv").decode("utf-8-sig")))
        return [row for row in table if row["series"] == series]

    curve = rows(error, "L0")
    assert {(row["sparsity"], row["noise"], row["format"]) for row in curve} == {("0.04", "0.01", "1")}
    assert {row["piece"] for row in curve} == {"0", "1"}
    expected = sc.learning_curve([float(row["x"]) for row in curve], 0.04, 0.01, "L0").generalization_error
    assert [float(row["y"]) for row in curve] == pytest.approx(expected, rel=1e-9)
    assert not rows(error, "Bayes limit")
    visit.set(compare=1)
    assert rows(error, "Bayes limit")
    solution = sc.solve(0.8, 0.04, 0.01, "L0")
    for series, part in (("L0", "all"), ("relevant", "relevant")):
        points = rows(density, series)
        assert [float(row["y"]) for row in points] == pytest.approx(
            solution.density([float(r["x"]) for r in points], part)
        )
    assert math.isclose(float(rows(density, "mass at zero")[0]["y"]), 1 - solution.n_eff)


@pytest.mark.slow
@pytest.mark.parametrize("query", [*VIEWS, "noise=1&alpha=5"])
def test_every_plot_has_a_picture(query):
    visit = Visit(query).settle(extras=True)
    for plot in visit.session.tab.view.plots:
        picture = visit.download(plot.name, "svg")
        assert ElementTree.fromstring(picture).tag.endswith("svg")
        assert plot.x.label.encode() in picture
        drawn = [layer for layer in plot.layers if len(visit.layer(plot.name, layer.name)["x"]) and layer.opacity]
        used = set(re.findall(r"#[0-9a-f]{6}\b", picture.decode()))
        assert {shade(layer.color) for layer in drawn} <= used <= {"#000000", *map(shade, PALETTE)}
