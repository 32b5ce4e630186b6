"""The app's plots, by name or from a link. An SVG has each of its texts in a comment."""

import pytest
from matplotlib.image import imread

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.cli.layouts import as_csv

LINK = "http://localhost:5006/app?tab=lasso&part=bayes&scale=0.2&alpha=0.6&norm=convex&utm_source=mail#top"


def drawn(tmp_path, *words):
    assert main(["figure", *words, "-o", str(tmp_path / "plot.svg")]) == 0
    return (tmp_path / "plot.svg").read_text(encoding="utf-8").replace("\N{NO-BREAK SPACE}", " ")


def test_a_plot_by_name(tmp_path):
    picture = drawn(tmp_path, "selection", "norm=0.3", "sparsity=10%", "teacher=1,1,4", "alpha=1e+0")
    for words in ("(recall)", "Penalty: Lp", "p = 0.3", "= 0.1;", "α = 1;", "Teacher of sizes 1, 1, 4"):
        assert words in picture


@pytest.mark.slow
def test_a_figure_of_the_paper_takes_the_settings_of_its_plots(tmp_path):
    assert "corrected" in drawn(tmp_path, "4", "RSB=1").lower()


@pytest.mark.slow
def test_a_link_gives_its_whole_view_or_the_settings_of_one_plot(tmp_path):
    picture = drawn(tmp_path, LINK)
    assert (picture.count('id="axes_'), "Prior scale b = 0.2" in picture) == (4, True)
    picture = drawn(tmp_path, "density", LINK, "alpha=0.7")
    assert (picture.count('id="axes_'), "Penalty: Convex L1" in picture, "α = 0.7" in picture) == (1, True, True)


def test_approximate_curves_are_marked_and_the_cursor_is_named(tmp_path):
    picture = drawn(tmp_path, "error", "--curves", "L1, convex")
    for words in ("L1 (approx.) -->", "Convex L1 -->", "<!-- α = 0.8 -->", "L1: approximate", "Sparsity Lab"):
        assert words in picture
    assert "L0" not in picture
    picture = drawn(tmp_path, "error", "--curves", "convex", "--no-cursor", "--no-footnote")
    assert not any(words in picture for words in ("approx", "α = 0.8", "Sparsity Lab"))


@pytest.mark.parametrize(
    ("words", "is_dark"), [("--theme Dark", True), ("theme=dark", True), ("?theme=dark&norm=convex", False)]
)
def test_a_picture_has_exactly_its_size_and_a_links_theme_is_left_behind(words, is_dark, tmp_path):
    file = tmp_path / "plot.png"
    assert main(["figure", "rule", *words.split(), "--figsize", "10,16 x 7.62 cm", "-o", str(file)]) == 0
    pixels = imread(file)
    assert (pixels.shape[:2], pixels[0, 0, 0] < 0.5) == ((900, 1200), is_dark)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """As `simulate` writes it."""
    file = tmp_path_factory.mktemp("runs") / "runs.csv"
    runs = sc.experiments.run("convex", [0.5, 1], size=30, instances=3, sparsity=0.1, teacher=[1, 1, 4])
    file.write_text(as_csv(runs.to_frame()))
    return file


def test_runs_bring_their_settings_however_they_were_saved(simulated, tmp_path):
    text, saved = simulated.read_text(), tmp_path / "saved.csv"
    saved.write_bytes((text + ",,,\n" + text).replace("\n", "\r\n").encode("utf-8-sig"))
    runs = sc.experiments.run("convex", [0.5, 1], size=30, instances=3, sparsity=0.1, teacher=[1, 1, 4])
    runs.to_frame().to_csv(tmp_path / "frame.csv")
    files = (simulated, saved, tmp_path / "frame.csv")
    first, *others = (drawn(tmp_path, "error", "--curves", "convex", "--runs", str(file)) for file in files)
    assert all(words in first for words in ("Convex L1, N = 30 -->", "= 0.1;", "Teacher of sizes 1, 1, 4"))
    assert {picture.partition("</metadata>")[2] for picture in others} == {first.partition("</metadata>")[2]}


@pytest.mark.parametrize(
    ("old", "new", "cause"), [(",", ";", "with commas between them"), (",0.5,", ",half,", "alpha must be a number")]
)
def test_a_bad_file_of_runs_names_its_cause(old, new, cause, simulated, tmp_path, capsys):
    (tmp_path / "bad.csv").write_text(simulated.read_text().replace(old, new))
    assert main(["figure", "error", "--runs", str(tmp_path / "bad.csv"), "-o", str(tmp_path / "plot.svg")]) == 2
    assert cause in capsys.readouterr().err


def test_a_bent_penalty_has_its_own_footnote_and_no_question_for_a_title(tmp_path):
    picture = drawn(tmp_path, "density", "norm=MCP", "reach=4", "penalty=0,2", "noise=0.1")
    assert all(words in picture for words in ("<!-- Lasso: keeps", "MCP, reach 4, λ = 0.2", "γ = 0.1"))
    assert not any(words in picture for words in ("L0", "? -->"))


def test_a_figure_does_not_overwrite_its_runs(simulated, tmp_path, capsys):
    (tmp_path / "plot.svg").symlink_to(simulated)
    assert main(["figure", "error", "--runs", str(simulated), "-o", str(tmp_path / "plot.svg")]) == 2
    assert "would replace the input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eror", "the plots are density, selection"),
        ("error alpha=0", "alpha must be"),
        ("error alpah=1", "no setting called 'alpah'"),
        ("error L1", "neither KEY=VALUE nor a link"),
        ("error beta=2", "does not depend on beta"),
        ("4 alpha=1", "does not depend on alpha: it takes rsb"),
        ("?tab=experiment", "show a run"),
        ("?tab=explore&norm=L7", "norm must be"),
        ("error --curves L1,L2", "no curve called 'L2'"),
        ("?tab=explore --curves L1", "put its name before the link"),
        ("error --figsize 4", "such as 3.4x2.6"),
        ("error --figsize 800x600", "in inches, each from 1 to 30"),
        ("error --curves convex --figsize 3x1", "leaves no room"),
        ("error --runs missing.csv", "missing.csv: cannot be read"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(words, cause, tmp_path, capsys):
    assert main(["figure", *words.split(), "-o", str(tmp_path / "plot.svg")]) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
