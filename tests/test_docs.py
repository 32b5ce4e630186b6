import re
from pathlib import Path

import pytest

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.tabs.registry import SETTINGS

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}


@pytest.mark.slow
def test_the_examples_of_the_readme_and_the_api_run(capsys):
    for path in (ROOT / "README.md", ROOT / "docs" / "api.md", ROOT / "docs" / "discovery.md"):
        names = {}
        for program in re.findall(r"```python\n(.*?)```", PAGES[path], re.DOTALL):
            exec(program, names)
            assert capsys.readouterr().out


@pytest.mark.slow
def test_the_examples_of_experiments_run():
    """All but a signature, and a script for a cluster."""
    programs, names = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "experiments.md"], re.DOTALL), {}
    assert len(programs) >= 4
    for program in programs:
        if not program.startswith("run(") and "SCHEDULER" not in program:
            exec(program, names)


@pytest.mark.slow
def test_the_worked_plan_prints_what_its_comments_say(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in re.findall(r"```(python|sh)\n(.*?)```", PAGES[ROOT / "docs" / "planning.md"], re.DOTALL):
        if kind == "sh":
            assert main(text.split()[1:]) == 0
            names["printed"] = names.get("printed", "") + capsys.readouterr().out
        else:
            exec(text, names)
            assert capsys.readouterr().out.splitlines() == re.findall(r"^print.*  # (.*)", text, re.MULTILINE)
    assert f"{names['plan'].samples:,} samples (" in names["printed"]
    assert (tmp_path / "found.csv").read_text().count("True") == names["found"]["picked"].sum()
    for change, samples in re.findall(r"^\| `(\w+=.*?)`.* \| ([\d,]+) \|", PAGES[ROOT / "docs" / "planning.md"], re.M):
        assert f"{sc.plan(**names['study'] | eval(f'dict({change})')).samples:,}" == samples


def test_every_link_key_is_documented():
    documented = set(re.findall(r"`(\w+)`", PAGES[ROOT / "docs" / "app.md"] + PAGES[ROOT / "docs" / "experiments.md"]))
    assert set(SETTINGS) <= documented


def test_the_citation_is_of_this_version():
    assert f"\nversion: {sc.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_links_between_pages_resolve():
    for path, text in PAGES.items():
        for target, heading in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
            file = (path.parent / target).resolve()
            assert file.is_file(), (path, target)
            assert not heading or f"# {heading.replace('-', ' ')}\n" in PAGES[file].lower(), (path, heading)
