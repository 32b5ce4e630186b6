import pytest

from tests.release import second
from tests.release.commands import COMMANDS, outcome, run
from tests.release.recorded import SECOND, cases, close_to, recorded, tolerance


@pytest.mark.parametrize(("release", "command"), cases(COMMANDS, second.COMMANDS))
def test_a_command_prints_what_it_printed_in_the_release(release, command):
    assert outcome(command) == close_to(recorded(release, "commands")[command], tolerance(command))


@pytest.mark.parametrize("command", second.PLANS)
def test_a_plan_keeps_its_keys_and_values(command):
    """It may have more keys."""
    released, found = recorded(SECOND, "plans")[command], outcome(f"{command} --json")["json"]
    assert {key: found[key] for key in released} == close_to(released, tolerance(command))
    assert f"{released['samples']:,}" in run(command.split())[1]


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("curve --alphas 0.1:2.5:25 -o", "curve.csv", b"alpha,sparsity,"),
        ("simulate --size 20 --instances 1 --alphas 1 --output", "runs.csv", b"format,method,"),
        ("figure 4 -o", "figure4.pdf", b"%PDF"),
        ("figure error norm=L1 sparsity=0.1 -o", "error.pdf", b"%PDF"),
        ("figure http://localhost:5006/app?tab=lasso&part=geometry -o", "lasso.png", b"\x89PNG"),
        ("figure density ?alpha=0.6&norm=L1 alpha=1 -o", "density.svg", b"<?xml"),
        pytest.param("figure 4 rsb=1 -o", "corrected.pdf", b"%PDF", marks=pytest.mark.slow),
        (
            "export --sparsity 0.05,0.1 --noise 0 --teacher ternary,gaussian --alphas 0.4,0.8 --threshold 1 -o",
            "lecture.html",
            b"<!doctype html",
        ),
    ],
)
def test_a_command_writes_its_file(command, name, start, tmp_path):
    assert run([*command.split(), str(tmp_path / name)]) == (0, "")
    assert (tmp_path / name).read_bytes().lower().startswith(start.lower())


def test_an_exported_file_has_ones_own_lesson(tmp_path):
    (tmp_path / "mine.toml").write_text(second.LESSONS["every key"], encoding="utf-8")
    options = "export --sparsity 0.05 --noise 0 --teacher 1,1,4 --alphas 0.4,0.8 -o - --tour"
    code, page = run([*options.split(), str(tmp_path / "mine.toml")])
    assert code == 0
    assert "Clean &lt;b&gt;labels" in page
