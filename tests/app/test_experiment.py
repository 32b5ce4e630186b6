"""The Experiment tab without a browser."""

import csv
import io
import itertools
import pickle
import re

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.experiments.records import run_task
from sparsity_lab.pool import Client, Job
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import arguments
from sparsity_lab.tabs.experiment.run import arranged
from sparsity_lab.tabs.experiment.setup import Setup, review
from sparsity_lab.tabs.registry import SETTINGS
from sparsity_lab.tabs.shared.batch import RUNNING
from tests.app.visitor import Visit
from tests.waiting import wait_until

SMALL = "size=40&instances=3&sparsity=0.1&seed=7"
ALL_METHODS = "methods=none,L1,L0,convex,amp"


class Page:
    def __init__(self, query):
        self.visit = Visit(f"tab=experiment&{query}")
        assert self.visit.notices == []
        self.session, self.tab = self.visit.session, self.visit.session.tab

    def ask(self, **step):
        self.visit.request(step)
        return {"values": self.visit.values, "notices": self.visit.notices, "link": self.visit.link}

    def set(self, query):
        return self.ask(set=link.parse(query))

    def run(self):
        assert self.ask(action="run")["notices"] == []
        wait_until(lambda: self.tab.run.batch.status != RUNNING)
        self.set("")
        return self

    def frame(self, name):
        return next(plot for plot in self.tab.plots if plot.name == name).frame(self.session.values())

    def points(self, plot):
        layers = self.frame(plot).layers
        return {name.split()[0]: layers[name] for name in layers if name.endswith(" mean")}

    def text(self, name):
        return str(self.tab.texts()[name]).replace("\N{NO-BREAK SPACE}", " ")


@pytest.fixture(scope="module")
def finished():
    return Page(f"{SMALL}&{ALL_METHODS}").run()


@pytest.fixture
def page(finished):
    finished.ask(open=f"tab=experiment&{SMALL}&{ALL_METHODS}")
    return finished


def assert_snippet_gives_the_points(page, capsys):
    exec(page.visit.snippet(), {})
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out), delimiter=" "))
    assert {row["method"] for row in rows} == set(page.points("simulated-error"))
    for plot, measure in (("simulated-error", "generalization_error"), ("simulated-n-eff", "n_eff")):
        for method, points in page.points(plot).items():
            printed = [[float(row["alpha"]), float(row[measure])] for row in rows if row["method"] == method]
            np.testing.assert_allclose(np.transpose(printed), [points["x"], points["y"]], rtol=1e-12)


def test_a_link_shows_the_theory_and_starts_nothing():
    page = Page("")
    assert page.tab.run is None
    assert "Press Run" in page.text("sentence")
    layers = page.frame("simulated-error").layers
    assert not page.points("simulated-error")
    for key, solve in (("convex", lambda alpha: sc.solve(alpha, norm="convex")), ("amp", sc.message_passing)):
        alpha, error = layers[key]["x"][15], layers[key]["y"][15]
        assert error == pytest.approx(solve(alpha).generalization_error)
    assert "amp" not in page.frame("simulated-n-eff").layers


def test_the_snippet_gives_the_plotted_means(page, capsys):
    assert len(page.points("simulated-error")) == 5
    assert set(page.points("simulated-n-eff")) == {"none", "L1", "L0", "convex"}
    assert_snippet_gives_the_points(page, capsys)


@pytest.mark.slow
def test_the_snippet_repeats_a_cancelled_run(capsys):
    page = Page("size=100&instances=50&methods=L1,convex")
    page.ask(action="run")
    wait_until(lambda: len(page.tab.run.batch.results) > 20)
    page.ask(action="cancel")
    assert "Cancelled" in page.text("sentence")
    assert "of 800 trained" in page.frame("simulated-error").caption
    assert_snippet_gives_the_points(page, capsys)


def test_a_move_sends_no_records_to_the_pool(finished):
    values = finished.session.values()
    sent = [pickle.dumps(arguments(plot.draw, values)) for plot in finished.tab.plots if plot.slow]
    assert 0 < sum(map(len, sent)) < len(pickle.dumps(values["series"])) / 10


def test_a_record_waits_for_the_instances_before_it():
    setup = Setup(20, 3, 0, 0.1, 0.0, "ternary", "gaussian")
    first, _, third = setup.tasks(("convex",))[::8]
    series = arranged(setup, ["convex", "L0"], map(run_task, [third, first]))
    assert list(series) == ["convex"]
    assert [record.task for record in series["convex"].records[first.alpha]] == [first]


def test_error_bars_are_standard_errors(page):
    errors = sc.experiments.run("convex", [0.1], size=40, instances=3, sparsity=0.1, seed=7).generalization_error
    half = errors.std(ddof=1) / np.sqrt(3)
    bars = page.frame("simulated-error").layers["convex standard error"]
    np.testing.assert_allclose(bars["y"][:2], [errors.mean() - half, errors.mean() + half])


@pytest.mark.parametrize(
    "change",
    ["size=60", "instances=4", "seed=8", "sparsity=0.2", "noise=0.1", "teacher=gaussian", "patterns=correlated"],
)
def test_points_from_other_settings_are_hidden(page, change):
    assert page.set(change)["values"]["stale"]
    assert not page.points("simulated-error")
    assert not page.points("simulated-n-eff")
    assert not page.frame("instance-couplings").layers
    assert "student" not in page.frame("instance-histogram").layers
    assert "its points are hidden" in page.text("sentence")
    assert not page.ask(action="restore")["values"]["stale"]
    assert len(page.points("simulated-error")) == 5


def test_a_layer_that_was_drawn_empty_can_be_left_out():
    page = Page("size=20&instances=1&methods=convex&sparsity=0.1").run()
    assert any(columns["x"].size == 0 for columns in page.frame("simulated-error").layers.values())
    assert page.set("seed=1")["notices"] == []


def test_unticking_a_method_hides_only_its_points(page):
    assert page.set("methods=L0,amp&alpha=2")["values"]["inspect_method"] == "L0"
    assert set(page.points("simulated-error")) == {"L0", "amp"}


@pytest.mark.parametrize(("method", "threshold"), [("convex", 0), ("L0", 0), ("none", 1), ("amp", 1)])
def test_the_close_up_is_the_chosen_instance(page, method, threshold):
    page.set(f"alpha=0.55&inspect_method={method}&inspect_instance=2&threshold=1")
    assert "α = 0.5" in page.text("place")
    record = run_task(page.tab.run.setup.tasks((method,))[2 * 8 + 3])
    assert (record.task.alpha, record.task.instance.index) == (0.5, 2)
    layers = page.frame("instance-couplings").layers
    assert np.sum(layers["teacher"]["y"] ** 2) == pytest.approx(40)
    picked, relevant = np.abs(record.student) > threshold, record.teacher != 0
    for name, members in {
        "true positive": picked & relevant,
        "false positive": picked & ~relevant,
        "false negative": ~picked & relevant,
        "true negative": ~picked & ~relevant,
    }.items():
        assert np.array_equal(layers[name]["x"], np.flatnonzero(members))
        assert np.array_equal(layers[name]["y"], record.student[members])

    histogram = page.frame("instance-histogram")
    x, y = histogram.layers["student"].values()
    assert np.sum((x[1::5] - x[::5]) * y[2::5]) == pytest.approx(record.n_eff)
    if method == "amp":
        assert "no theoretical P(J)" in histogram.caption
    else:
        coupling, density = (column[-60] for column in histogram.layers[method].values())
        expected = sc.solve(0.5, sparsity=0.1, norm=method).density(coupling)
        assert density == pytest.approx(max(expected, histogram.floor))


def test_each_method_says_whether_it_should_match(page):
    lines = page.text("verdicts").split("</li>")[:-1]
    assert ["should match" in line for line in lines] == [True, False, False, True, True]
    page.set("patterns=binary")
    assert "exactly zero on 38%" in page.text("cautions")
    assert "should match" not in page.text("verdicts")
    page.set("sparsity=0.04")
    assert "rounded to 2" in page.text("cautions")


def test_infeasible_instances_are_counted_and_their_points_marked():
    page = Page("size=20&instances=8&noise=inf&methods=convex&alpha=2.4&inspect_instance=0").run()
    runs = sc.experiments.run("convex", page.tab.run.setup.alphas(["convex"]), size=20, instances=8, noise=np.inf)
    counts = runs.counts["infeasible"]
    assert f"{counts.sum()} infeasible" in page.text("verdicts")
    assert f"{counts[-1]} at α = 2.4" in page.text("verdicts")
    marked = page.frame("simulated-error").layers["some unsolved"]["x"]
    assert marked.tolist() == runs.alpha[(counts > 0) & (counts < 8)].tolist() != []
    page.set(f"inspect_instance={list(runs.status[-1]).index('infeasible')}")
    assert "infeasible" in page.frame("instance-couplings").note


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("sparsity=0.001", "Raise Inputs N to at least 500"),
        ("sparsity=0.5&size=400", "2,000 examples allowed here. Lower Inputs N to at most 208"),
        ("methods=lasso&noise=inf", "Lower Label noise γ to at most 1000"),
        ("methods=mcp&patterns=correlated", "MCP takes its λ from a theory for independent inputs"),
        ("methods=", "choose at least one of the Methods"),
    ],
)
def test_a_run_that_cannot_be_is_refused_at_once(query, reason):
    page = Page(query)
    assert reason in page.text("sentence")
    assert reason in page.ask(action="run")["notices"][0]
    assert page.tab.run is None


@pytest.mark.parametrize("query", ["size=801", "instances=51", "seed=-1", "size=20.5", "methods=Lp"])
def test_a_setting_beyond_its_limit_is_refused_and_keeps_the_points(page, query):
    assert SETTINGS[query.split("=")[0]].title in page.set(query)["notices"][0]
    assert len(page.points("simulated-error")) == 5


def test_links_and_files_carry_the_settings_of_the_run(page):
    assert {*page.tab.run.setup.settings, "methods", "inspect_method"} <= set(link.parse(page.set("")["link"]))
    rows = csv.DictReader(io.StringIO(page.visit.download("simulated-error", "csv").decode("utf-8-sig")))
    means = [row for row in rows if row["series"] == "L0 mean"]
    assert [float(row["y"]) for row in means] == page.points("simulated-error")["L0"]["y"].tolist()
    assert [means[0][name] for name in ("size", "instances", "seed", "sparsity")] == ["40", "3", "7", "0.1"]


@pytest.mark.parametrize("sparsity", [0.001, 0.003, 0.012, 0.02, 0.5, 1])
@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_a_refusal_advises_the_nearest_size_that_runs(sparsity, noise):
    def refusal(size):
        return review(Setup(size, 20, 0, sparsity, noise, "ternary", "gaussian")).refusal

    assert refusal(20) or refusal(800)
    for size, step in ((20, -1), (800, 1)):
        if words := refusal(size):
            advised = int(words.split()[-1])
            assert (refusal(advised), bool(refusal(advised + step))) == ("", True)
            assert not re.search(r"size|alpha|sparsity", words)


def test_a_run_of_other_methods_says_so_and_can_be_restored():
    page = Page(f"{SMALL}&methods=convex,amp").run()
    assert page.set("methods=L1")["values"]["stale"]
    assert "had only Convex L1 and AMP, so **its points are hidden**" in page.text("sentence")
    assert page.frame("simulated-error").caption == "Theory only: press Run"
    page.set("teacher=1,4&patterns=binary&instances=1")
    assert "had Instances = 3, True weights = ternary and Patterns = gaussian, so" in page.text("sentence")
    assert page.ask(action="restore")["values"]["methods"] == "convex,amp"
    assert set(page.points("simulated-error")) == {"convex", "amp"}


def test_the_sentence_speaks_of_points_only_when_some_are_drawn():
    page = Page(f"{SMALL}&methods=none,convex").run()
    for methods, seed in itertools.product(["", "L1", "none", "L1,convex", "amp,L0"], [7, 8]):
        page.set(f"methods={methods}&seed={seed}")
        assert ("Each point" in page.text("sentence")) == bool(page.points("simulated-error"))


class Unserved(Client):
    def submit(self, task):
        return Job(task, self)


def test_progress_counts_each_student_as_it_arrives(monkeypatch):
    monkeypatch.setattr("sparsity_lab.tabs.shared.batch.Client", Unserved)
    page = Page("size=20&instances=2&methods=convex")
    page.ask(action="run")
    assert "waiting for the first model" in page.text("sentence")
    batch = page.tab.run.batch
    for done, job in enumerate(batch._jobs, 1):
        batch.results.append(job.call())
        page.set("")
        assert f'value="{done}" max="16"' in page.visit.texts["experiment/progress"]
        assert page.visit.words("sentence") == f"Running: {done} of 16 models trained."
        assert page.points("simulated-error")["convex"]["x"].size == min(done, 8)


def test_a_run_cancelled_before_its_first_student_claims_no_point(monkeypatch):
    monkeypatch.setattr("sparsity_lab.tabs.shared.batch.Client", Unserved)
    page = Page(SMALL)
    page.ask(action="run")
    page.ask(action="cancel")
    assert page.visit.words("sentence") == "Cancelled after 0 of 72 models. There is no point to show."


@pytest.mark.parametrize("rsb", [0, 1])
def test_l1_and_l0_lie_over_both_theories_whichever_is_chosen(page, rsb):
    page.set(f"rsb={rsb}&inspect_method=L0&alpha=0.5")
    for plot, measure in (("simulated-error", "generalization_error"), ("simulated-n-eff", "n_eff")):
        layers = page.frame(plot).layers
        for key, (suffix, steps) in itertools.product(("L1", "L0"), (("", 0), (" corrected", 1))):
            alpha, value = (column[15] for column in layers[key + suffix].values())
            assert value == pytest.approx(getattr(sc.solve(alpha, 0.1, norm=key, rsb=steps), measure))
    histogram = page.frame("instance-histogram")
    coupling, density = (
        column[np.nanargmax(histogram.layers["L0 corrected"]["y"]) - 1]
        for column in histogram.layers["L0 corrected"].values()
    )
    assert max(sc.solve(0.5, 0.1, norm="L0", rsb=1).density(coupling), histogram.floor) == pytest.approx(density)


@pytest.mark.parametrize("teacher", ["laplace", "1,1,4"])
def test_logistic_l1_runs_with_any_teacher(teacher, capsys):
    page = Page(f"size=40&instances=2&sparsity=0.1&noise=0.2&methods=logistic,amp&teacher={teacher}").run()
    assert set(page.points("simulated-error")) == {"logistic", "amp"}
    assert {"student", "logistic"} <= set(page.frame("instance-histogram").layers)
    assert_snippet_gives_the_points(page, capsys)


def test_a_threshold_that_hides_a_perfect_student_is_named():
    page = Page("methods=amp&size=100&instances=1&sparsity=0.3&alpha=4.8").run()
    assert page.frame("instance-couplings").caption == "The threshold 2 is **too high even for the truth**; ε = 0"
    page.set("threshold=1")
    assert page.frame("instance-couplings").caption == "Above the threshold 1: **30 of 30** found, **0** false; ε = 0"


@pytest.mark.parametrize("method", ["logistic", "lasso", "mcp", "amp"])
def test_students_without_a_capacity_are_trained_beyond_it(method):
    page = Page(f"methods={method}&size=40&instances=1&noise=0.3&alpha=4").run()
    frame = page.frame("simulated-error")
    assert sc.capacity(noise=0.3) < 4
    assert list(page.tab.run.series[method].alphas[-3:]) == [3, 4, 6]
    assert frame.x_range[1] > 6
    assert "beyond capacity" not in frame.layers
    assert page.text("place") == "at simulated **α = 4**"
    page.set(f"methods={method},convex")
    assert "beyond capacity" in page.frame("simulated-error").layers


@pytest.mark.slow
def test_correlated_inputs_reach_the_points_and_the_curves_that_allow_for_them(capsys):
    page = Page(f"{SMALL}&noise=0.1&methods=convex,lasso&patterns=correlated&correlation=0.7&group=8").run()
    groups = {"correlation": 0.7, "group": 8}
    for key, options in (("lasso", groups), ("convex", {})):
        alpha, error = (column[5] for column in page.frame("simulated-error").layers[key].values())
        assert error == pytest.approx(sc.solve(alpha, 0.1, 0.1, key, **options).generalization_error)
        runs = sc.experiments.run(key, [0.1], 40, 3, 7, 0.1, 0.1, **groups)
        assert page.points("simulated-error")[key]["y"][0] == pytest.approx(runs.generalization_error.mean())
    convex, lasso = page.text("verdicts").split("</li>")[:-1]
    assert "independent inputs only" in convex
    assert "should match" in lasso
    assert "curve for independent inputs" in page.frame("instance-histogram").caption
    assert_snippet_gives_the_points(page, capsys)
    page.set("correlation=0.2&group=30")
    assert "had ρ = 0.7 and Group size = 8, so" in page.text("sentence")
    assert "only 10 of the 30" in page.text("cautions")


@pytest.mark.slow
def test_every_corner_draws():
    page = Page(f"{ALL_METHODS},logistic,lasso,mcp&inspect_method=L0")
    for sparsity, noise, alpha in itertools.product((0.001, 1), (0, "inf"), (0.001, 100)):
        assert page.set(f"sparsity={sparsity}&noise={noise}&alpha={alpha}")["notices"] == []
        assert not page.frame("simulated-error").note
