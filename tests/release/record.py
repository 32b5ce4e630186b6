"""Records the answers of commit 8220cde, for a case that is new in `second.py`. It runs only in a checkout of it:

git worktree add ../release 8220cde
cp -r tests/release ../release/tests/ && (cd ../release && PYTHONPATH=app python -m tests.release.record)
cp ../release/tests/release/data/8220cde/* tests/release/data/8220cde/
"""

import json
import tempfile
from pathlib import Path

import sparsity_lab as lab
from sparsity_lab.settings import link
from tests.app.visitor import Visit
from tests.release import calls, commands, lessons, pages, second
from tests.release.recorded import DATA, SECOND


def write(name, cases, answer):
    """One case a line, so that a diff shows which changed."""
    lines = (json.dumps({case: answer(case)}, ensure_ascii=False)[1:-1] for case in cases)
    (DATA / SECOND / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def changed_settings(query):
    """The empty link has every setting, and the others those that differ from it."""
    defaults = link.texts_of(Visit(settle=False).settings).items() if query else ()
    return dict(item for item in link.texts_of(Visit(query, settle=False).settings).items() if item not in defaults)


def downloads(query):
    visit = Visit(query)
    return {f"sparsity-lab-{name}.csv": pages.layout(visit.download(name, "csv")) for name in visit.frames()}


def parameters(name):
    viewer = lab.view(name)
    return {key: calls.plain(getattr(viewer, key)) for key in viewer.param if key != "name"}


if __name__ == "__main__":
    write("calls", second.CALLS, lambda call: calls.outcome(call, second.ATTRIBUTES))
    write("commands", second.COMMANDS, commands.outcome)
    write("plans", second.PLANS, lambda command: commands.outcome(f"{command} --json")["json"])
    write("links", second.LINKS, changed_settings)
    write("downloads", second.VIEWS, downloads)
    write("viewers", second.VIEWERS, parameters)
    with tempfile.TemporaryDirectory() as folder:
        write("lessons", second.LESSONS, lambda name: lessons.reading(second.LESSONS[name], Path(folder)))
