"""The default export, opened from a file with no network, against the core."""

import itertools
import re

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.geometry.problem import LESSON_CENTER, LESSON_MATRIX
from sparsity_lab.cli import main
from sparsity_lab.offline.export import offered_steps
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.tabs.explore.tab import Explore
from sparsity_lab.tabs.lesson import state_of
from sparsity_lab.tabs.registry import SETTINGS
from sparsity_lab.tabs.tour import STEPS
from sparsity_lab.wording import figures
from tests.browser.harness import LAYER, ROOT, Visitor

ROUNDING = 2**-14 + 2**-23
"""Half a unit in the last bit that the file keeps, after the rounding to single precision."""


def exported(folder, flags=""):
    file = folder / "lecture.html"
    assert main(["export", "-o", str(file), *flags.split()]) == 0
    return file


@pytest.fixture(scope="module")
def lecture(browser, tmp_path_factory):
    return exported(tmp_path_factory.mktemp("export"))


@pytest.fixture
def open_file(browser):
    visitors = []

    def open_page(file, query=""):
        visitors.append(Visitor(browser, file.as_uri(), offline=True))
        return visitors[-1].open(query)

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []


def slide(visitor, setting, value):
    stops = visitor.find(f".dial[data-setting={setting}]").get_attribute("data-stops").split()
    visitor.slider(setting).fill(str([float(stop) for stop in stops].index(value)))
    visitor.settle()


def words(visitor):
    return visitor.page.locator("body").inner_text()


def notices(visitor):
    return visitor.find("#notices li").all_inner_texts()


def drag_handle(visitor, plot, setting, start, end):
    visitor.drag(visitor.pixel(plot, *start), visitor.pixel(plot, *end))
    return float(visitor.value(setting))


def assert_shows_what_the_app_draws(visitor, **settings):
    values = {name: setting.default for name, setting in SETTINGS.items()} | settings
    names = [(plot.name, layer.name) for plot in Explore.plots for layer in plot.layers]
    drawn = dict(zip(names, visitor.page.evaluate(f"names => names.map({LAYER})", [*map(list, names)]), strict=True))
    for plot in Explore.plots:
        frame = plot.frame(values)
        for layer in plot.layers:
            expected, (x, y, text) = frame.layers.get(layer.name, {"x": [], "y": []}), drawn[plot.name, layer.name]
            for axis, column in (("x", x), ("y", y)):
                np.testing.assert_allclose(column, expected[axis], ROUNDING, 1e-38, err_msg=layer.name)
            if "text" in expected:
                assert text == expected["text"].tolist()


def test_it_is_small_and_shows_the_cores_numbers(lecture, open_file):
    assert lecture.stat().st_size <= 10_000_000
    visitor = open_file(lecture)
    assert visitor.page.title() == "Sparsity Lab"
    assert_shows_what_the_app_draws(visitor)
    for alpha, sparsity, noise, norm in [
        (0.78, 0.05, 0.0, "L0"),
        (0.79, 0.05, 0.0, "L0"),
        (0.02, 0.02, 0.1, "none"),
        (1.55, 0.1, 0.02, "L1"),
        (10.0, 0.1, 0.0, "convex"),
    ]:
        settings = {"alpha": alpha, "sparsity": sparsity, "noise": noise}
        for setting, value in settings.items():
            slide(visitor, setting, value)
        visitor.choose("norm", norm)
        solution = sc.solve(**settings, norm=norm)
        assert visitor.text("error") == figures(solution.generalization_error)
        assert visitor.text("n_eff") == figures(solution.n_eff)
        assert visitor.layer("error", "current")[1] == pytest.approx([solution.generalization_error], ROUNDING)
        assert_shows_what_the_app_draws(visitor, **settings, norm=norm)

    slide(visitor, "noise", 0.1)
    assert figures(sc.capacity(0.1, 0.1)) in visitor.find("[data-plot=density] .note").inner_text()
    assert_shows_what_the_app_draws(visitor, alpha=10.0, sparsity=0.1, noise=0.1, norm="convex")
    tips = visitor.page.locator(".tip").all_text_contents()
    assert not re.search("Logistic|Corrected|Drag the best fit", " ".join([*tips, words(visitor)]))


def test_only_working_handles_are_there_and_they_snap_to_the_files_values(lecture, open_file):
    visitor = open_file(lecture).choose("norm", "L1")
    assert [handle.get_attribute("data-x") for handle in visitor.find(".handle").all()] == ["alpha", "radius"]
    assert not visitor.page.locator("[data-action]:not([data-action=reset]), [type=text]:not([readonly])").count()

    assert drag_handle(visitor, "error", "alpha", (0.8, 0.3), (2.01, 0.3)) == 2
    radius = drag_handle(visitor, "geometry", "radius", (-0.25, 0), (-0.371, 0))
    assert radius == 0.37
    w = sc.geometry.constrained_minimum(LESSON_CENTER, LESSON_MATRIX, radius, p=1).w
    plotted = np.hstack([visitor.layer("geometry", name) for name in ("solution", "sparse solution")])
    assert plotted.ravel() == pytest.approx(w, ROUNDING)

    visitor.find(".handle[data-x=alpha]").press("ArrowRight")
    visitor.find(".handle[data-x=radius]").press("ArrowLeft")
    assert_shows_what_the_app_draws(visitor.settle(), alpha=2.05, radius=0.38, norm="L1")


def test_play_zoom_theme_and_reset(lecture, open_file):
    visitor = open_file(lecture)
    visitor.drag(visitor.pixel("error", 1.2, 0.4), visitor.pixel("error", 2, 0.1))
    zoomed = visitor.pixel("error", 1.5, 0.2)
    visitor.page.get_by_role("button", name="Play").click()
    visitor.page.wait_for_function("sparsityLab.values.alpha > 0.85")
    visitor.page.locator("#theme").click()
    slide(visitor, "alpha", 1.5)
    assert visitor.find("[data-play]").inner_text() == "Play"
    assert visitor.pixel("error", 1.5, 0.2) == zoomed

    visitor.press("Reset")
    assert visitor.pixel("error", 1.5, 0.2) != zoomed
    assert visitor.page.locator("html").get_attribute("data-theme") == "dark"
    assert_shows_what_the_app_draws(visitor)


def test_a_setting_with_one_value_is_stated_and_has_no_control(open_file, tmp_path):
    flags = "--sparsity 0.2 --noise 0.1,inf --teacher gaussian,ternary --alphas 1,1.5 --threshold 1"
    visitor = open_file(exported(tmp_path, flags)).choose("teacher", "gaussian")
    assert not visitor.slider("sparsity").count()
    assert visitor.find("#fixed li").all_inner_texts() == ["Relevant inputs n⁰eff = 0.2", "Threshold Jth = 1"]
    slide(visitor, "noise", np.inf)
    assert_shows_what_the_app_draws(visitor, alpha=1.0, sparsity=0.2, noise=np.inf, teacher="gaussian", threshold=1.0)


def test_it_opens_at_a_link_and_keeps_its_address_current(lecture, open_file):
    visitor = open_file(lecture, "tab=explore&ALPHA=1,50&norm=l1&sparsity=10%25&w1=0.50&utm_source=course")
    assert notices(visitor) == []
    assert_shows_what_the_app_draws(visitor, alpha=1.5, sparsity=0.1, norm="L1")
    counts = [int(visitor.text(name)) for name in ("found", "missed", "wrongly_picked", "rightly_ignored")]
    assert (counts[0] + counts[1], sum(counts)) == (30, 300)
    assert visitor.find(".strip path.found").first.get_attribute("d").count("M") == counts[0]

    slide(visitor, "noise", 0.02)
    assert visitor.choose("norm", "convex").link().items() >= {"alpha": "1.5", "noise": "0.02"}.items()
    visitor.page.reload()
    assert_shows_what_the_app_draws(visitor.settle(), alpha=1.5, sparsity=0.1, noise=0.02, norm="convex")


@pytest.mark.parametrize(
    ("query", "settings", "said"),
    [
        ("alpha=1.512&noise=inf", {"alpha": 1.5, "noise": 0.1}, ["“1.512” here, so it shows the nearest", "“0.1”"]),
        ("norm=logistic&rsb=1", {"norm": "convex"}, ["“Logistic L1”", "“Corrected”"]),
        ("teacher=laplace&threshold=0.5", {}, ["“Laplace”", "“0.5”"]),
        ("tab=theory&tour=3&norm=1", {"norm": "L1"}, ["has only Explore", "does not have step “3”"]),
        ("alpha=<b>x&colour=red&norm=2", {}, ["alpha cannot be “<b>x”", "no setting called “colour”", "norm cannot"]),
    ],
)
def test_a_link_that_it_cannot_obey_gets_the_nearest_state_and_a_notice(lecture, open_file, query, settings, said):
    visitor = open_file(lecture, query)
    assert len(notices(visitor)) == len(said)
    assert all(part in notice for part, notice in zip(said, notices(visitor), strict=True))
    assert_shows_what_the_app_draws(visitor, **settings)


def test_the_tour_has_its_explore_steps_at_their_exact_settings(lecture, open_file):
    visitor = open_file(lecture).press("Tour", "link")
    offered = list(offered_steps(STEPS))
    assert offered[:5] == [1, 2, 4, 5, 7]
    for number, revealed in itertools.product(offered, (False, True)):
        assert visitor.value("tour") == str(number)
        assert notices(visitor) == []
        assert_shows_what_the_app_draws(visitor, **values_of(state_of(STEPS[number - 1], revealed)))
        visitor.page.keyboard.press("PageDown")
        visitor.settle()

    visitor = open_file(lecture, "tour=1&answer=shown")
    assert visitor.find("#fixed li").all_inner_texts()[-1] == "Threshold Jth = 1"
    assert visitor.link()["threshold"] == "1"
    slide(visitor, "alpha", 1.0)
    assert "Threshold" in notices(visitor)[0]
    assert_shows_what_the_app_draws(visitor, alpha=1.0, norm="none")


def test_the_notice_that_play_leaves_the_corrected_theory_stays(lecture, open_file):
    visitor = open_file(lecture, "tour=11&answer=shown")
    visitor.find("[data-play]").click()
    visitor.page.wait_for_function("sparsityLab.values.alpha > 0.7")
    assert "Corrected" in notices(visitor)[0]


@pytest.mark.parametrize(("teacher", "value"), [("laplace", "laplace"), ("1,1,1,4", (1.0, 1.0, 1.0, 4.0))])
def test_ones_own_lesson_goes_with_any_teacher(open_file, tmp_path, teacher, value):
    lesson = ROOT / "assets" / "lessons" / "noisy-labels.toml"
    file = exported(tmp_path, f"--sparsity 0.1 --noise 0 --alphas 1,1.5 --teacher {teacher} --tour {lesson}")
    visitor = open_file(file, f"teacher={teacher}")
    assert notices(visitor) == []
    assert f"teacher: {teacher}" in words(visitor).lower()
    assert_shows_what_the_app_draws(visitor, alpha=1.0, sparsity=0.1, teacher=value)

    visitor.open("tour=3&answer=shown")
    for part in ("Noisy labels: step 3 of 4", "It keeps 15%", "Teacher: Ternary", "γ = 0.05"):
        assert part in words(visitor)
    assert "Drag Jth" not in words(visitor)
    assert_shows_what_the_app_draws(visitor, alpha=2.0, noise=0.05, norm="L1")
