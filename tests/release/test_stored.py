"""What users stored with each release opens whole. `record.py` made the files in `data`, one folder to a commit."""

import json
import math
from pathlib import Path

import holoviews as hv
import pandas as pd
import pytest

import sparsity_lab as lab
from sparsity_lab.notebook.runs import read_runs
from sparsity_lab.settings import link, migrations
from sparsity_lab.tabs.lesson import read_lesson
from sparsity_lab.tabs.registry import SETTINGS, Settings
from sparsity_lab.tabs.tour import with_step_settings

DATA = Path(__file__).parent / "data"
RENAMED = {}
"""Today's key for one that a release had, where the values mean what they meant."""


def recorded(name):
    return {path.parent.name: json.loads(path.read_text(encoding="utf-8")) for path in sorted(DATA.glob(f"*/{name}"))}


def cases(releases):
    return [pytest.param(each, key, id=f"{commit}-{key[:50]}") for commit, each in releases.items() for key in each]


def values(texts):
    today = {RENAMED.get(name, name): text for name, text in texts.items()}
    return {name: SETTINGS[name].read(text) for name, text in today.items()}


def with_auc_for_borderline(had, settings):
    """Borderline errors gave the AUC unless it was stated. With half the samples cases, that is a closed form."""
    had = dict(had)
    if (wrong := had.pop("plan_borderline", None)) and had.get("plan_auc", "implied") == "implied":
        auc = 0.5 + 2 / math.pi * math.asin(math.cos(math.pi * float(wrong) / 100) / math.sqrt(2))
        assert (settings.plan_auc, settings.plan_cases) == (pytest.approx(auc, abs=1e-6), 50)
        had.pop("plan_auc", None)
    return had


@pytest.mark.parametrize(("links", "query"), cases(recorded("links.json")))
def test_a_link_opens_with_the_settings_that_it_had(links, query):
    settings, given = Settings(), link.normalised(link.parse(query))
    notices = link.apply(settings, with_step_settings(given))
    assert len(notices) == (2 if "banana" in query else 0)

    had = links[""] | links[query]
    if had["tour"] != "0":  # A step may be improved, but what the link itself says still holds.
        had = {name: had[name] for name in given}
    # A tab that the link did not open may get other defaults.
    if had.get("tab") != "plan":
        had = {name: text for name, text in had.items() if name in given or not name.startswith("plan_")}
    if query == "tab=plan":  # No page wrote this. It names no study, so it opens today's example.
        had = {"tab": "plan"}
    had = with_auc_for_borderline(had, settings)
    assert {name: getattr(settings, name) for name in values(had)} == values(had)

    written = link.parse(link.query_of(settings, always=SETTINGS))
    assert migrations.of_link(dict(written)) == written


@pytest.mark.parametrize(("lessons", "name"), cases(recorded("lessons.json")))
def test_a_lesson_is_read_as_it_was(lessons, name, tmp_path):
    (tmp_path / "lesson.toml").write_bytes(lessons[name]["text"].encode())
    steps, had = read_lesson(tmp_path / "lesson.toml"), dict(lessons[name]["read"])
    assert len(steps) == had.pop("steps")
    for key, revealed in (("start", False), ("revealed", True)):
        assert values(had.pop(key)).items() <= values(steps[-1].settings(revealed)).items()
    assert {key: getattr(steps[-1], key) for key in had} == had


@pytest.mark.parametrize("path", sorted(DATA.glob("*/*.csv")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_table_of_runs_is_drawn_at_its_means(path):
    table = pd.read_csv(path)
    means = table.groupby("alpha")["n_eff"].mean()
    for runs in (read_runs(path), table):
        drawn = [
            each for each in lab.plot("kept", runs=runs) if isinstance(each, hv.Scatter) and "N = 40" in each.label
        ]
        assert [each.array().tolist() for each in drawn] == [[pytest.approx(point) for point in means.items()]]
