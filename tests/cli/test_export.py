"""`sparsity-lab export`: its flags, its limits and its file. tests/browser/test_export.py opens the file."""

import json
import re

import pytest

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.offline import export as export_module
from sparsity_lab.offline.grid import checked_grid

SMALL = ["--sparsity", "0.05", "--noise", "0", "--alphas", "0.5,1"]


@pytest.fixture
def export():
    return export_module


def test_flags_choose_the_values_sorted_and_once_each(tmp_path, capsys):
    file = tmp_path / "lecture.html"
    flags = "--sparsity 0.3,0.1,0.3 --noise inf --teacher Gaussian --alphas 1:2:3 --threshold 1.5"
    assert main(["export", "-o", str(file), *flags.split()]) == 0
    html = file.read_text(encoding="utf-8")
    stops = json.loads(re.search(r'<script id="lecture"[^>]*>(.*?)</script>', html)[1])["stops"]
    assert len(stops.pop("radius")) == 101
    assert stops == {
        "sparsity": ["0.1", "0.3"],
        "noise": ["inf"],
        "teacher": ["gaussian"],
        "alpha": ["1", "1.5", "2"],
        "threshold": ["1.5"],
        "norm": ["none", "L1", "L0", "convex"],
        "compare": ["0", "1"],
    }
    err = capsys.readouterr().err
    assert "0/24" in err
    assert f"wrote {file} (24 states, " in err
    assert "tour steps left out, because the file has only Explore: 3, 6, 8" in err
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("sparsity", [0.002, 0.02, 0.05])
def test_alpha_is_fine_around_the_jump(sparsity):
    alphas, jump = checked_grid([sparsity], [0], ["ternary"])["alpha"], sc.transition(sparsity).alpha
    gap = min(alpha for alpha in alphas if alpha > jump) - max(alpha for alpha in alphas if alpha < jump)
    assert round(gap, 9) <= 0.01
    assert alphas[-1] == 10


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--alphas 0.1:2:1000", "36,000 states"),
        ("--teacher ternary,gaussian", "give fewer values"),
        ("--sparsity " + ",".join(str(step / 1000) for step in range(1, 1000)), "give fewer values"),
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
    ],
    ids=lambda text: text[:30],
)
def test_bad_flags_get_one_line_before_any_work(flags, cause, export, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(export, "page", lambda *_: pytest.fail("the work began"))
    assert main(["export", "-o", "lecture.html", *flags.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("name", "value", "code", "cause"),
    [("MOST_BYTES", 1_000_000, 2, "above the limit"), ("_tables", interrupt, 130, "interrupted")],
)
def test_an_export_that_fails_late_keeps_the_old_file(name, value, code, cause, export, tmp_path, monkeypatch, capsys):
    file = tmp_path / "lecture.html"
    file.write_text("last year's")
    monkeypatch.setattr(export, name, value)
    assert main(["export", "-o", str(file), *SMALL]) == code
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "last year's"


@pytest.mark.slow
@pytest.mark.parametrize(("typed", "teachers"), [("1,1,1,4", ["1,1,1,4"]), ("ternary,Laplace", ["ternary", "laplace"])])
def test_any_teacher_can_be_exported(typed, teachers, capsys):
    assert main(["export", "-o", "-", "--teacher", typed, *SMALL]) == 0
    lecture = re.search(r'<script id="lecture"[^>]*>(.*?)</script>', capsys.readouterr().out)[1]
    assert json.loads(lecture)["stops"]["teacher"] == teachers
