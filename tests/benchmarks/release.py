"""The released app, to measure beside today's in the same run. It is taken from the git history."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from tests.browser.harness import ROOT, Server, own_command

COMMIT = "2faaac5"
QUIET_SECONDS = 0.5
COMMANDS = {
    "panel serve app": Server,
    "sparsity-lab serve": own_command,
    "sparsity-lab serve --share": lambda **place: own_command("--share", "lab.example.org", **place),
}


@contextlib.contextmanager
def released_folder(commit=COMMIT):
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        yield Path(folder)


@contextlib.contextmanager
def servers(command, folder):
    """Today's and the release's, both started by one of the COMMANDS."""
    path = os.pathsep.join([str(folder), str(folder / "app")])
    start = COMMANDS[command]
    with start() as today, start(cwd=folder, environment=os.environ | {"PYTHONPATH": path}) as release:
        yield today, release
        assert "Traceback" not in today.log, today.log


def processes(server):
    process = psutil.Process(server.process.pid)
    return [process, *process.children(recursive=True)]


def cpu_milliseconds(server):
    """With that of its workers, living or not."""
    return 1e3 * sum(sum(process.cpu_times()[:4]) for process in processes(server))


async def until_idle(server):
    """Waits out the work that a server does in the background."""
    used = -1e9
    while (now := cpu_milliseconds(server)) - used > 1e3 * QUIET_SECONDS / 10:
        used = now
        await asyncio.sleep(QUIET_SECONDS)


def heading(command):
    columns = [f"`{command}`", "Today", "Release", "Today over release"]
    print(f"\n| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")


def row(measure, values):
    """`values` are today's and the release's."""
    cells = [f"{value:,.{0 if value >= 20 else 1}f}" for value in values]
    ratio = f"{values[0] / values[1]:.2f}" if values[1] else ""
    print(f"| {' | '.join([measure, *cells, ratio])} |", flush=True)
