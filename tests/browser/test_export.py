"""Exported files, opened with no network, against the served page and inside a real reveal.js deck."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.wording import figures
from tests.browser.harness import PHONE, Visitor
from tests.browser.in_view import IN_VIEW, assert_same

REVEAL = "reveal.js@5.2.1"
SLIDE = {"width": 900, "height": 500}
LESSON = """
[[step]]
title = "A cut"
start = "norm=none&alpha=0.8"
question = "Lower?"
reveal = "threshold=1"
look = "No better."
vary = "threshold=0:3:4"

[[step]]
title = "Across tabs"
start = "tab=theory&topic=coupling"
question = "And in regression?"
reveal = "tab=lasso&part=geometry&power=2"
look = "A disc."

[[step]]
title = "A run"
start = "tab=experiment&methods=none&size=20&instances=2"
question = "Will they land?"
look = "Nearly."
vary = "inspect_instance=0:1"

[[step]]
title = "Automatic"
start = "norm=logistic&logistic_penalty=1"
question = "At the best?"
reveal = "logistic_penalty=best"
look = "Better."
vary = "logistic_penalty=0.5:1:2"
"""


def exported(folder, *words, name="file.html"):
    assert main(["export", "-o", str(folder / name), *words]) == 0
    return folder / name


@pytest.fixture(scope="module")
def lesson(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    (folder / "lesson.toml").write_text(LESSON)
    grid = "--sparsity 0.05 --noise 0,0.1 --alphas 0.78,0.8,1.5,2,10"
    return exported(folder, "--tour", str(folder / "lesson.toml"), *grid.split())


@pytest.fixture(scope="module")
def slide(browser, tmp_path_factory):
    return exported(tmp_path_factory.mktemp("slide"), "?norm=L1", "--plot", "error", "--vary", "alpha=0.6:1:5,norm")


@pytest.fixture
def open_file(browser):
    visitors = []

    def open_page(file, query="", **options):
        visitors.append(Visitor(browser, file.as_uri(), offline=True, **options))
        return visitors[-1] if query is None else visitors[-1].open(query)

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []


def notices(visitor):
    return visitor.find("#notices li").all_inner_texts()


def live(visitor):
    """The settings whose sliders or buttons can be used."""
    usable = visitor.find("[data-setting]:has(:is([type=range], [type=radio]):enabled:visible)")
    return usable.evaluate_all("controls => controls.map(control => control.dataset.setting)")


def assert_as_served(visitor, served):
    """At the file's own link, but for the tour, which the server does not have."""
    link = visitor.link() | {"tour": "0"}
    served.go("&".join(f"{name}={text}" for name, text in link.items()))
    assert notices(served) == []
    assert_same(visitor.page.evaluate(IN_VIEW), served.page.evaluate(IN_VIEW))


def test_each_step_on_any_tab_is_as_served_and_so_is_each_stop(lesson, open_file, visit):
    visitor, served = open_file(lesson).press("Tour", "link"), visit()
    expected = [["threshold"], ["threshold"], [], ["power"], *[["inspect_instance"]] * 2, *[["logistic_penalty"]] * 2]
    for (number, answer), controls in zip(itertools.product("1234", ("hidden", "shown")), expected, strict=True):
        assert (visitor.value("tour"), visitor.value("answer"), notices(visitor)) == (number, answer, [])
        assert live(visitor) == controls
        if (number, answer) == ("3", "shown"):
            served.press("Run").page.wait_for_function("!sparsityLab.values.running")
            assert_same(visitor.page.evaluate(IN_VIEW), served.settle().page.evaluate(IN_VIEW))
        else:
            assert_as_served(visitor, served)
        if controls and answer == "shown":
            visitor.slider(controls[0]).press("ArrowRight")
            assert_as_served(visitor.settle(), served)
        visitor.page.keyboard.press("PageDown")
        visitor.settle()
    assert visitor.press("Best").link()["logistic_penalty"] == "best"


def test_run_shows_the_seeded_run_and_other_controls_only_show_their_values(lesson, open_file):
    visitor = open_file(lesson, "tour=3")
    assert not visitor.layer("instance-couplings", "teacher")[0].size
    assert visitor.press("Run").layer("instance-couplings", "teacher")[0].size
    assert visitor.find("main button:enabled").all_inner_texts() == ["Reset", "", "", "", ""]
    assert visitor.find("[data-setting=size] [type=text][readonly]").input_value() == "20"
    assert visitor.find("[data-setting=methods] label").count() == 1

    visitor.go("tour=2&answer=shown").page.locator("[data-tex] svg").locator("visible=true").first.wait_for()
    assert visitor.press("Disc").value("power") == "2"
    assert visitor.type("power", 1.234).find("[data-setting=power] [type=text]").input_value() == "1.25"
    assert visitor.press("End the tour").value("tab") == "explore"


def test_explore_has_its_grid_with_handles_that_snap(lesson, open_file, visit):
    visitor, served = open_file(lesson), visit()
    assert live(visitor) == ["norm", "alpha", "noise"]
    assert visitor.find("[data-plot=density] .handle").inner_text().lower() in ("jth", "threshold")
    visitor.choose("norm", "L1").drag(visitor.pixel("error", 0.8, 0.3), visitor.pixel("error", 1.9, 0.3))
    assert visitor.value("alpha") == "2"
    assert visitor.text("error") == figures(sc.solve(2, norm="L1").generalization_error)
    visitor.find(".handle[data-x=radius]").press("ArrowLeft")
    visitor.find("[data-set='compare=1']").click()
    assert_as_served(visitor.settle(), served)
    assert visitor.value("radius") == "0.26"
    assert_as_served(visitor.type("noise", 0.1).type("alpha", 50), served)

    visitor.press("Reset").find("[data-play]").click()
    visitor.page.wait_for_function("sparsityLab.values.alpha == 2")


def test_links_are_obeyed_or_get_the_nearest_state_and_a_notice(lesson, open_file):
    visitor = open_file(lesson, "tab=explore&ALPHA=1,50&norm=l1&noise=10%25&w1=0.50&utm_source=course")
    assert notices(visitor) == []
    assert visitor.link().items() >= {"alpha": "1.5", "norm": "L1", "noise": "0.1"}.items()
    for query, values, said in [
        ("alpha=1.512&noise=inf", {"alpha": "1.5", "noise": "0.1"}, ["“0.1”", "“1.512” here, so it shows the nearest"]),
        ("norm=logistic&rsb=1", {"norm": "convex"}, ["“Logistic L1”", "“Corrected”"]),
        ("tab=plan&tour=5&norm=1", {"norm": "L1", "tab": "explore"}, ["does not have step “5”", "“Plan”"]),
        ("alpha=<b>x&colour=red&norm=2", {}, ["alpha cannot be “<b>x”", "no setting called “colour”", "norm cannot"]),
        ("tour=1&answer=shown&alpha=2&threshold=2&radius=0.3", {"tour": "1", "alpha": "2", "norm": "none"}, []),
    ]:
        visitor.go(query)
        assert all(part in notice for part, notice in zip(said, notices(visitor), strict=True))
        assert {name: visitor.value(name) for name in values} == values


def test_one_plot_fills_any_frame(slide, open_file):
    visitor = open_file(slide, "enlarge=error")
    for size in (SLIDE, PHONE, {"width": 320, "height": 480}, {"width": 1920, "height": 1080}):
        visitor.page.set_viewport_size(size)
        visitor.settle()
        for part in visitor.find(".canvas, .sentence, [data-setting] label, [type=range]").all():
            box = part.bounding_box()
            assert box["x"] + box["width"] <= size["width"]
            assert box["y"] + box["height"] <= size["height"]
        box = visitor.find(".canvas").bounding_box()
        assert box["width"] * box["height"] > 0.4 * size["width"] * size["height"]
    assert live(visitor) == ["norm", "alpha"]
    assert visitor.find(".card").count() == 1


def test_in_a_deck_the_arrows_turn_the_slides_unless_a_control_has_them(slide, open_file, visit, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("the deck needs npm, which installs reveal.js")
    install = ["npm", "install", "--prefer-offline", "--no-audit", "--ignore-scripts", "--prefix", tmp_path, REVEAL]
    subprocess.run(install, check=True, capture_output=True)
    shutil.copy(slide, tmp_path / "slide.html")
    (tmp_path / "deck.html").write_text(
        """<link rel="stylesheet" href="node_modules/reveal.js/dist/reveal.css">
        <div class="reveal"><div class="slides">
          <section><iframe src="slide.html" width="900" height="500"></iframe></section><section>Next</section>
        </div></div>
        <script src="node_modules/reveal.js/dist/reveal.js"></script>
        <script>Reveal.initialize({transition: "none"})</script>"""
    )
    page = open_file(tmp_path / "deck.html", None).page
    page.goto((tmp_path / "deck.html").as_uri())
    frame = page.locator("iframe").element_handle().content_frame()
    frame.wait_for_function("window.sparsityLab?.cards.error.area")

    def turns(key, to):
        page.keyboard.press(key)
        page.wait_for_function("to => Reveal.getIndices().h == to", arg=to)

    frame.locator("[type=range]").focus()
    turns("ArrowRight", 0)
    frame.wait_for_function("sparsityLab.values.alpha == 0.9")
    turns("PageDown", 1)
    turns("ArrowLeft", 0)
    frame.locator(".canvas").click(position={"x": 400, "y": 100})
    turns("ArrowRight", 1)
    turns("ArrowLeft", 0)
    assert frame.evaluate("sparsityLab.values.alpha") == "0.9"
    (layers, texts), (served, all_texts) = frame.evaluate(IN_VIEW), visit("norm=L1&alpha=0.9").page.evaluate(IN_VIEW)
    assert_same((layers, []), ({name: layer for name, layer in served.items() if name.startswith("error/")}, []))
    assert {*texts} <= {*all_texts}
    assert "keeps" in frame.locator(".sentence").inner_text()


def test_the_share_menu_saves_the_view_or_the_enlarged_plot_with_its_run(visit, open_file, tmp_path):
    def saved(offered, chosen):
        served.find(".tools summary").click()
        served.press("Save as a web page…")
        boxes = served.find("#saving input")
        assert boxes.evaluate_all("boxes => boxes.map(box => box.value)") == offered
        for name, box in zip(offered, boxes.all(), strict=True):
            box.set_checked(name == chosen)
        with served.page.expect_download(timeout=120_000) as download:
            served.page.get_by_role("button", name="Save", exact=True).click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        assert notices(served.settle()) == []
        return open_file(file)

    served = visit("tab=theory&topic=coupling&local_field=1.234")
    view = saved(["p", "local_field"], "p")
    assert live(view) == ["p"]
    assert_as_served(view.type("p", 0.2), served)

    served.go("tab=experiment&methods=none&size=20&instances=2&enlarge=instance-couplings").press("Run")
    served.page.wait_for_function("!sparsityLab.values.running")
    plot = saved(["alpha", "inspect_method", "inspect_instance", "threshold"], "threshold")
    assert (live(plot), plot.find(".card").count()) == (["threshold"], 1)
    teachers = [page.layer("instance-couplings", "teacher") for page in (plot, served)]
    assert teachers[0][0].size
    np.testing.assert_allclose(*teachers, 1e-3)
