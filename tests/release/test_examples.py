"""A program that follows the docs of the last release still works."""

import json
import shlex
from pathlib import Path

import pytest

from sparsity_lab.cli import main, parser

ROOT = Path(__file__).parents[2]
EXAMPLES = json.loads((Path(__file__).parent / "data/2faaac5/examples.json").read_text(encoding="utf-8"))
TODAY = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
COMMANDS = [shlex.split(line, comments=True)[1:] for page in EXAMPLES.values() for line in page["commands"]]
LONG = {"serve", "export", "simulate", "plan", "--runs", "corrected.pdf", "corrected.csv", "figure4.pdf", "lasso.png"}
"""Commands with these words take many seconds. Smaller ones of each kind run in tests/cli."""
UPGRADES = {
    "cases=0.2, power=0.8)": "cases=0.2, power=0.8, correlation=0)",
    "r2=0.5, power=0.8)": "r2=0.5, power=0.8, correlation=0)",
    "flips=0.05)\nprint(plan": "flips=0.05, auc=1, correlation=0, power=None)\nprint(plan",
    "plan.keep": "plan.picks",
    "correlation, group = sc.pilot_groups(pilot)": "",
    "correlation=correlation, group=group": "pilot=pilot",
    "print(correlation, group,": "print(trait.pilot,",
    "check(trait, studies=20)": "check(trait, studies=2)",
}
"""The steps that CHANGELOG.md gives for plans. The last only saves time."""


def runnable(page):
    """All but a signature, and a script for a cluster."""
    return [text for text in page["programs"] if not text.startswith("run(") and "SCHEDULER" not in text]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, page in EXAMPLES.items() if page["programs"]])
def test_the_programs_of_a_page_run(name, tmp_path, monkeypatch):
    """Those that the docs still show are run by tests/test_docs.py, so a page runs up to the last one that is gone."""
    monkeypatch.chdir(tmp_path)
    programs, names = runnable(EXAMPLES[name]), {}
    assert programs
    while programs and f"```python\n{programs[-1]}```" in TODAY:
        programs.pop()
    for program in programs:
        for old, new in UPGRADES.items():
            program = program.replace(old, new)
        exec(program, names)


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_command_is_understood(words):
    assert callable(parser().parse_args(words).run)


@pytest.mark.slow
@pytest.mark.parametrize("words", [words for words in COMMANDS if LONG.isdisjoint(words)], ids=" ".join)
def test_a_command_gives_its_result(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 0
    assert Path(words[words.index("-o") + 1]).stat().st_size if "-o" in words else capsys.readouterr().out
