"""The notebooks in assets/, and the programs of their page in the manual."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from sparsity_lab.notebook.catalogue import PLOTS

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "notebooks.md").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["homework", "own-algorithm", "own-penalty"])
def test_a_notebook_is_stored_clean_and_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(ROOT / "app")]))
    notebook = nbformat.read(ROOT / "assets" / "notebooks" / f"{name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    NotebookClient(notebook, timeout=None, startup_timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("Bokeh" in output.get("data", {}).get("text/html", "") for output in outputs)


@pytest.mark.slow
def test_the_programs_of_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for program in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(program, names)
    assert {path.name for path in tmp_path.iterdir()} == {"error.html", "error.pdf", "figure.pdf"}


def test_the_manual_lists_every_plot():
    assert set(PLOTS) <= set(re.findall(r"`([\w-]+)`", MANUAL))
