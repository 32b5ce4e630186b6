"""The options that choose a model, and the one layout that all are written in."""

import csv
import io
import json

import pandas as pd
import pytest

import sparsity_core as sc
from sparsity_core.model import OPTIONS
from sparsity_lab.cli import main

CASES = [
    ("--teacher Laplace", {"teacher": "laplace"}),
    ("--teacher 1,1,1,4 --norm 0.5", {"teacher": [1, 1, 1, 4], "norm": 0.5}),
    ("--norm mcp --reach 4 --noise 0.1", {"norm": "mcp", "reach": 4, "noise": 0.1}),
    ("--norm L0 --rsb 1", {"norm": "L0", "rsb": 1}),
    ("--norm Logistic --penalty best --flips 5% --cases 20%", {"norm": "logistic", "flips": 0.05, "cases": 0.2}),
    ("--norm lasso --l1-ratio 50% --penalty 0,3", {"norm": "lasso", "l1_ratio": 0.5, "penalty": 0.3}),
    (
        "--norm lasso --penalty 1 --correlation 0.5 --group 4",
        {"norm": "lasso", "penalty": 1, "correlation": 0.5, "group": 4},
    ),
]
PARAMETERS = ["alpha", "sparsity", "noise", "norm", "teacher", *OPTIONS]


def solved(options, capsys):
    assert main(["solve", "--alpha", "0.6", "--json", *options]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def curve(options, capsys):
    assert main(["curve", *options.split()]) == 0
    output, complaint = capsys.readouterr()
    return list(csv.DictReader(output.splitlines())), complaint


@pytest.mark.parametrize(("options", "arguments"), CASES)
def test_solve_gives_the_cores_answer_under_the_same_keys_for_every_model(options, arguments, capsys):
    found, expected = solved(options.split(), capsys), sc.solve(0.6, **arguments)
    assert list(found) == list(solved([], capsys))
    assert found.keys() > {*expected.to_frame(), "capacity", "precision"}
    for name in ("generalization_error", "n_eff", "stable", "flips", "rsb", "l1_ratio", "cases", "group"):
        assert found[name] == getattr(expected, name)


@pytest.mark.parametrize(("options", "arguments"), CASES)
def test_a_row_of_a_curve_can_be_typed_back_in(options, arguments, capsys):
    [_, row], complaint = curve(f"--alphas 0.4,0.6 {options}", capsys)
    assert (row["format"], complaint) == ("4", "")
    again = solved([f"--{name.replace('_', '-')}={row[name]}" for name in PARAMETERS if row[name]], capsys)
    assert [float(row["n_eff"]), again["n_eff"]] == pytest.approx([sc.solve(0.6, **arguments).n_eff] * 2)


def test_the_curves_of_all_models_join_into_one_table(capsys):
    for options, _ in CASES:
        assert main(["curve", "--alphas", "0.6", *options.split()]) == 0
    lines = capsys.readouterr().out.splitlines()
    (header,) = set(lines[::2])
    table = pd.read_csv(io.StringIO("\n".join([header, *lines[1::2]])))
    assert table["n_eff"].tolist() == pytest.approx([sc.solve(0.6, **arguments).n_eff for _, arguments in CASES])


def test_a_broken_symmetry_claims_nothing_about_stability(capsys):
    assert main(["solve", "--norm", "L0", "--rsb", "1"]) == 0
    rows = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    assert rows["stable"].startswith("not known")
    assert curve("--alphas 0.6 --norm L0 --rsb 1", capsys)[0][0]["stable"] == ""


def test_a_row_past_the_stable_path_is_empty_and_the_warning_has_a_penalty_that_works(capsys):
    rows, complaint = curve("--alphas 0.2,2 --norm mcp --noise 0.05 --penalty 0.01", capsys)
    assert [(bool(row["n_eff"]), row["beyond_capacity"]) for row in rows] == [(False, "False"), (True, "False")]
    assert all(words in complaint for words in ("1 of 2 rows", "penalty"))


def test_an_unsolved_row_is_not_called_beyond_the_capacity(capsys):
    near = sc.capacity(noise=0.1) * (1 - 1e-7)
    rows, complaint = curve(f"--alphas 1,{near},5 --noise 0.1 --rsb 1", capsys)
    assert [(bool(row["n_eff"]), row["beyond_capacity"]) for row in rows] == [
        (True, "False"),
        (False, "False"),
        (False, "True"),
    ]
    assert "1 of 3 rows" in complaint


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--teacher 1,0", "zero"),
        ("--teacher 1,nan", "must be a number"),
        ("--teacher=", "teacher must be"),
        ("--penalty 1", "logistic"),
        ("--flips 5%", "logistic"),
        ("--norm logistic --flips 50%", "flips must be"),
        ("--norm logistic --penalty least", "best"),
        ("--norm convex --rsb 1", "rsb"),
        ("--rsb 2", "rsb must be"),
        ("--rsb 0.5", "whole number"),
    ],
)
def test_a_meaningless_model_gets_one_line(options, cause, capsys):
    assert main(["solve", *options.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("curve --alphas 0,4", "commas separate values"),
        ("curve --alphas 0,4,0,8", "commas separate values"),
        ("export -o - --sparsity 0,05", "commas separate values"),
        ("export -o - --sparsity 5%,200%", "got 2.0"),
        ("solve --norm logistic --flips 5", "write 5%"),
        ("solve --alpha 9 --noise 0.3 --norm L0", "norm='logistic'"),
    ],
)
def test_a_likely_slip_is_named(words, cause, capsys):
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err
