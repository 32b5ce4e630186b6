"""`sparsity-lab export`: its flags, its limits and its file. tests/browser/test_export.py opens the file."""

import pytest

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.offline.export import TOUR_STATES, Export, of_link
from sparsity_lab.offline.grid import of_grid
from sparsity_lab.tabs.lesson import state_of
from sparsity_lab.tabs.tour import STEPS, Step
from tests.recordings import in_file


@pytest.mark.slow
def test_flags_choose_the_values_sorted_and_once_each(tmp_path, capsys):
    file, lesson = tmp_path / "lecture.html", tmp_path / "lesson.toml"
    lesson.write_text("[[step]]\ntitle = 'A'\nstart = 'tab=theory&topic=coupling'\nlook = 'B'")
    flags = "--sparsity 0.3,0.1,0.3 --noise inf --teacher Gaussian --alphas 1:2:3 --threshold 1.5 --tour"
    assert main(["export", "-o", str(file), *flags.split(), str(lesson)]) == 0
    grid, step = in_file(file.read_text(encoding="utf-8"))
    assert len(grid.stops.pop("radius")) == 101
    assert grid.stops == {
        "sparsity": ["0.1", "0.3"],
        "alpha": ["1", "1.5", "2"],
        "norm": ["none", "L1", "L0", "convex"],
        "compare": ["0", "1"],
    }
    assert (grid.fixed["teacher"], grid.fixed["threshold"], step.fixed["tab"]) == ("gaussian", "1.5", "theory")
    assert f"wrote {file} (" in capsys.readouterr().err


@pytest.mark.parametrize("sparsity", [0.002, 0.02, 0.05])
def test_alpha_is_fine_around_the_jump(sparsity):
    alphas, jump = [*map(float, of_grid([sparsity], [0], ["ternary"]).stops["alpha"])], sc.transition(sparsity).alpha
    gap = min(alpha for alpha in alphas if alpha > jump) - max(alpha for alpha in alphas if alpha < jump)
    assert round(gap, 9) <= 0.01
    assert alphas[-1] == 10


@pytest.mark.parametrize(
    ("link", "vary", "stops"),
    [
        ("", "alpha=0.5:0.7:3", {"alpha": ["0.5", "0.6", "0.7", "0.8"]}),
        ("https://example.org/app?alpha=0.505#top", " Alpha = 0.5:0.51,", {"alpha": ["0.5", "0.505", "0.51"]}),
        ("teacher=1,1,4", "teacher=laplace,rsb", {"teacher": ["laplace", "1,1,4"], "rsb": ["0", "1"]}),
        ("?norm=logistic", "logistic_penalty=1:1.2", {"logistic_penalty": ["1", "1.2", "best"]}),
        ("?tab=lasso", "data_seed=0:2", None),
    ],
)
def test_a_control_keeps_the_links_value_among_its_stops(link, vary, stops):
    found = of_link(link, vary).stops
    assert found == stops if stops else found["data_seed"][:3] == ["0", "1", "2"]


def test_a_long_lesson_that_names_no_controls_always_fits():
    step = Step("A", "alpha=0.333", "B", "C", "alpha=2&noise=0.1&sparsity=0.2&norm=L1&enlarge=error")
    steps = [step._replace(start=f"alpha=0.{300 + number}") for number in range(50)]
    export = Export(of_link("", ""), steps)
    assert len(export.recordings) > 50
    assert export.states <= 2 * TOUR_STATES
    assert all(
        {"0.333", "2"} <= {*own.stops["alpha"]} for own in [*Export(of_link("", ""), [step]).recordings.values()][1:]
    )


def test_the_count_that_a_refusal_names_fits():
    with pytest.raises(ValueError, match=r"(\d+) of alpha would fit") as refusal:
        Export(of_link("", "alpha,noise"))
    count = int(str(refusal.value).split()[-5])
    assert Export(of_link("?alpha=0.1", f"alpha=0.1:10:{count},noise")).states > 7900
    with pytest.raises(ValueError, match="more than"):
        Export(of_link("?alpha=0.1", f"alpha=0.1:10:{count + 1},noise"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--alphas 0.1:2:1000", "of alpha would fit"),
        ("--sparsity " + ",".join(str(step / 1000) for step in range(1, 1000)), "of sparsity would fit"),
        ("--vary alpha,noise,sparsity", "keep fewer of several"),
        ("--alphas 1,1", "at least two"),
        ("--alphas 1,200", "alphas must be"),
        ("--sparsity 0.05,0", "sparsity must be"),
        ("--sparsity 0.05,,0.1", "must be a number"),
        ("--noise nan", "--noise: each value must be a number"),
        ("--teacher binary", "teacher must be"),
        ("--teacher ternary,1,4", "not both"),
        ("-o new/", "names a folder"),
        ("--threshold -1", "threshold must be"),
        ("--tour missing.toml", "missing.toml: cannot be read"),
        ("-o missing/lecture.html", "does not exist"),
        ("lasso", "no setting called 'lasso'"),
        ("?alpha=-1", "alpha must be"),
        ("?colour=red", "no setting called"),
        ("?norm=L1 --threshold 0", "--threshold does not go with a link"),
        ("--plot nothing", "the plot must be"),
        ("--plot error --tour mine.toml", "leave out --tour"),
        ("--plot error --vary radius", "a control that acts here must be"),
        ("?norm=L1 --vary p", "a control that acts here must be"),
        ("--vary alpha=2:1", "the smaller value first"),
        ("--vary alpha=1", "alpha=first:last"),
        ("--vary alpha=1:2:x", "a whole number"),
        ("--vary norm=L7", "norm must be"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_flags_get_one_line_before_any_work(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Export, "html", lambda *_: pytest.fail("the work began"))
    assert main(["export", "-o", "lecture.html", *flags.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_an_interrupted_export_keeps_the_old_file(tmp_path, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    file = tmp_path / "lecture.html"
    file.write_text("last year's")
    monkeypatch.setattr("sparsity_lab.tabs.recording._entry", interrupt)
    assert main(["export", "-o", str(file), "--vary", "alpha"]) == 130
    assert "interrupted" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "last year's"


@pytest.mark.slow
def test_the_densest_plot_with_the_longest_slider_is_under_2_mb(capsys):
    assert main(["export", "?teacher=laplace&norm=convex", "--plot", "density", "--vary", "alpha", "-o", "-"]) == 0
    assert len(capsys.readouterr().out.encode()) < 2_000_000


def test_the_default_file_has_the_whole_tour_and_few_enough_states_for_5_mb():
    """Making it takes minutes, so tests/benchmarks/export.py weighs it."""
    export = Export(of_grid([0.02, 0.05, 0.1], [0, 0.02, 0.1], ["ternary"]), STEPS)
    tabs = {state_of(step, revealed).tab for step in STEPS for revealed in (False, True)}
    assert {recording.fixed["tab"] for recording in export.recordings.values()} == tabs
    assert export.states < 3000
