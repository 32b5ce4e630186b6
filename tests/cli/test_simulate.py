"""`sparsity-lab simulate`, in this process and as a command that gets real signals."""

import csv
import os
import signal
import subprocess
import sys
import time

import pytest

from sparsity_core.experiments import run
from sparsity_core.experiments.records import MEASURES
from sparsity_lab.cli import main
from sparsity_lab.cli.layouts import as_csv
from tests.waiting import is_alive, wait_until, workers_of

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs process groups")


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.slow
def test_rows_carry_their_parameters_and_equal_the_library_at_any_jobs(tmp_path, capsys):
    command = "simulate --method l0 --alphas 0.5,5 --size 30 --instances 3 --seed 4 --sparsity 0.1 --noise inf"
    assert main(command.split()) == 0
    out, err = capsys.readouterr()
    assert "0/6" in err
    assert err.endswith("wrote 6 of 6 rows (3 infeasible)\n")

    rows = rows_of(out)
    last = {"examples": "150", "noise": "inf", "seed": "4", "instance": "2", "status": "infeasible", "n_eff": ""}
    assert last.items() <= rows[-1].items()
    runs = run("L0", [0.5], size=30, instances=3, seed=4, sparsity=0.1, noise=float("inf"))
    for name in MEASURES[:3]:
        assert [float(row[name]) for row in rows[:3]] == getattr(runs, name)[0].tolist()

    assert main([*command.split(), "--jobs", "2", "-o", str(tmp_path / "runs.csv")]) == 0
    assert (tmp_path / "runs.csv").read_text() == out
    assert capsys.readouterr().out == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("--teacher 1,1,4 --correlation 0.5 --group 4", {"teacher": [1, 1, 4], "correlation": 0.5, "group": 4}),
        ("--method logistic --flips 5% --cases 20%", {"method": "logistic", "flips": 0.05, "cases": 0.2}),
        ("--method mcp --reach 4 --penalty 0.3", {"method": "mcp", "reach": 4, "penalty": 0.3}),
    ],
)
def test_the_rows_are_those_of_to_frame_with_the_same_columns_for_every_model(capsys, options, arguments):
    assert main(f"simulate --alphas 0.5,1 --size 40 --instances 2 {options}".split()) == 0
    table = run(**{"method": "convex", **arguments}, alphas=[0.5, 1], size=40, instances=2).to_frame()
    assert capsys.readouterr().out == as_csv(table)
    assert list(table) == list(run("amp", []).to_frame())


@pytest.mark.slow
def test_ties_get_one_warning(capfd):
    assert main(["simulate", "--patterns", "binary", "--alphas", "0.2,0.4", "--instances", "1"]) == 0
    assert capfd.readouterr().err.count("fair coin") == 1


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("method", "L2"),
        ("size", "20000"),
        ("jobs", "0"),
        ("alphas", "0.001"),
        ("sparsity", "0.001"),
        ("penalty", "1"),
        ("flips", "0.5"),
    ],
)
def test_bad_input_leaves_an_existing_file_alone(tmp_path, capsys, option, value):
    path = tmp_path / "runs.csv"
    path.write_text("earlier work")
    assert main(["simulate", f"--{option}", value, "-o", str(path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert option in line
    assert path.read_text() == "earlier work"


def test_a_missing_folder_gets_one_line(tmp_path, capsys):
    assert main(["simulate", "-o", str(tmp_path / "nowhere" / "runs.csv")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "nowhere" in line


class Sweep:
    """Three quick instances, then three that take minutes, in a process group of its own."""

    def __init__(self, path):
        self.path = path
        code = "import sys; from sparsity_lab.cli import main; sys.exit(main())"
        options = "simulate --method L1 --size 2000 --noise 1 --alphas 0.002,1 --instances 3 --jobs 2 -o"
        command = [sys.executable, "-c", code, *options.split(), str(path)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True)

    def rows(self):
        return rows_of(self.path.read_text()) if self.path.exists() else []

    def workers(self):
        return workers_of(self.process.pid)

    def end(self, action):
        """The exit code and standard error, once `action` has ended the command and all its children."""
        children = self.workers()
        action()
        _, err = self.process.communicate(timeout=30)
        wait_until(lambda: not any(map(is_alive, children)))
        return self.process.returncode, err.decode()

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)


@pytest.fixture
def sweep(tmp_path):
    sweep = Sweep(tmp_path / "runs.csv")
    with sweep.process:
        yield sweep
        if sweep.process.poll() is None:
            os.killpg(sweep.process.pid, signal.SIGKILL)


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("by_keyboard", [True, False])
def test_an_interrupt_keeps_the_finished_rows(sweep, by_keyboard):
    wait_until(lambda: len(sweep.rows()) == 3)
    code, err = sweep.end(sweep.press_ctrl_c if by_keyboard else sweep.process.terminate)
    assert code == (130 if by_keyboard else 143)
    assert err.count("\n") == 1
    assert err.endswith("interrupted: kept 3 of 6 rows\n")
    assert [(row["instance"], row["status"]) for row in sweep.rows()] == [(i, "solved") for i in "012"]


@pytest.mark.slow
@posix_only
def test_ctrl_c_while_the_workers_are_starting(sweep):
    wait_until(sweep.workers)
    time.sleep(0.1)
    code, err = sweep.end(sweep.press_ctrl_c)
    assert (code, err.count("\n")) == (130, 1)


@pytest.mark.slow
@posix_only
def test_a_dead_worker_gets_one_line_and_keeps_the_rows(sweep):
    wait_until(lambda: len(sweep.rows()) == 3)
    code, err = sweep.end(sweep.workers()[0].kill)
    assert (code, err.count("\n"), len(sweep.rows())) == (2, 1, 3)
    assert "a worker process died" in err


@pytest.mark.slow
@posix_only
def test_workers_do_not_outlive_a_killed_command(sweep):
    wait_until(lambda: len(sweep.rows()) == 3)
    workers = sweep.workers()
    sweep.end(sweep.process.kill)
    assert [is_alive(worker) for worker in workers] == [False, False]
