"""solve, curve and figure."""

import csv
import json
import os

import pytest

import sparsity_core as sc
from sparsity_lab.cli import main, solve


def test_solve_prints_a_table(capsys):
    assert main(["solve", "--alpha", "0.6", "--norm", "l0"]) == 0
    rows = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    assert float(rows["n_eff"]) == pytest.approx(sc.solve(0.6, norm="L0").n_eff)
    assert "approximation" in rows["stable"]


def test_solve_prints_strict_json(capsys):
    assert main(["solve", "--alpha", "4", "--noise", "0.3", "--norm", "none", "--beta", "2", "--json"]) == 0
    found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    expected = sc.solve(4, noise=0.3, norm="none", beta=2)
    assert (found["training_error"], found["cost"], found["format"]) == (expected.training_error, None, 4)
    assert found["order_parameters"] == dict(expected.order_parameters)


def test_a_curve_carries_what_is_needed_to_make_it_again(tmp_path):
    path = tmp_path / "curve.csv"
    assert main(["curve", "--alphas", "1:5:5", "--noise", "0.1", "--norm", "0.5", "-o", str(path)]) == 0
    *within, beyond = csv.DictReader(path.read_text().splitlines())
    assert len(within) == 4
    for row in within:
        numbers = {name: float(row[name]) for name in ("alpha", "sparsity", "noise", "norm", "field", "beta")}
        assert float(row["n_eff"]) == pytest.approx(sc.solve(**numbers, teacher=row["teacher"]).n_eff)
    assert (beyond["n_eff"], beyond["beyond_capacity"]) == ("", "True")


def printed(command, capsys):
    assert main(command.split()) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("solve --alpha 0,6 --sparsity 7%", "solve --alpha 0.6 --sparsity 0.07"),
        ("solve --norm 0,5 --teacher GAUSSIAN", "solve --norm 0.5 --teacher gaussian"),
        ("curve --alphas 0,4;0,8", "curve --alphas 0.4,0.8"),
        ("curve --alphas [0.4,0.8]", "curve --alphas 0.4,0.8"),
        ("curve --alphas 0,5:1:1,000", "curve --alphas 0.5:1:1000"),
    ],
)
def test_numbers_are_read_as_people_type_them(typed, clean, capsys):
    assert printed(typed, capsys) == printed(clean, capsys)


def test_a_dash_is_standard_output(tmp_path, monkeypatch, capsys):
    command = "curve --alphas 0.4,0.8"
    monkeypatch.chdir(tmp_path)
    text = printed(f"{command} -o -", capsys)
    assert not list(tmp_path.iterdir())
    assert printed(f"{command} -o ./-", capsys) == ""
    assert text == (tmp_path / "-").read_text(encoding="utf-8")


def test_a_bug_is_not_reported_as_bad_input(monkeypatch):
    monkeypatch.setattr(solve, "solve", lambda *_, **__: len(0))
    with pytest.raises(TypeError):
        main(["solve"])


@pytest.mark.slow
@pytest.mark.parametrize("number", [1, 3, 8])
def test_figures(number, tmp_path):
    """Each format, with one panel and with two."""
    ending, signature = [("svg", b"<?xml"), ("PDF", b"%PDF"), ("png", b"\x89PNG")][number % 3]
    path = tmp_path / f"figure.{ending}"
    assert main(["figure", str(number), "-o", str(path)]) == 0
    assert path.read_bytes().startswith(signature)
    assert path.stat().st_size > 10_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "COMMAND"),
        ("dance", "dance"),
        ("solve --alpha 0", "alpha must be"),
        ("solve --alpha much", "--alpha: the value must be a number"),
        ("solve --alpha 1,000", "ambiguous"),
        ("solve --noise 5%", "must be a number"),
        ("solve --alpha 5 --noise 0.1", "capacity 4.517"),
        ("solve --norm L0 --field 3", "no meaning"),
        ("solve --threshold -1", "threshold must be"),
        ("curve --alphas 1:2 -o kept.svg", "start:stop:count"),
        ("curve --alphas 1:2:99999999999 -o kept.svg", "count"),
        ("curve --teacher binary -o kept.svg", "teacher must be"),
        ("curve -o missing/curve.csv", "does not exist"),
        ("curve -o new/", "names a folder"),
        ("curve -o new/.", "names a folder"),
        ("curve -o kept.svg/", "names a folder"),
        ("curve -o .", "names a folder"),
        ("figure 1 -o new.svg/", "names a folder"),
        ("figure 1 -o -", ".svg"),
        ("figure 10 -o kept.svg", "[1, 9]"),
        ("figure 1 -o figure.gif", ".svg"),
        ("figure 1", "--output"),
    ],
)
def test_bad_input_gets_one_line_and_touches_nothing(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.svg").write_text("mine")
    assert main(arguments.split()) == 2
    output, complaint = capsys.readouterr()
    assert (output, complaint.count("\n")) == ("", 1)
    assert cause in complaint
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept.svg": "mine"}


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "curve.csv"
    path.write_text("mine")
    monkeypatch.setattr(os, "replace", disk_full)
    assert main(["curve", "-o", str(path)]) == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
