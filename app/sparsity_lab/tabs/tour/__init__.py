"""The guided tour: the steps in tour.toml, or those of a lesson that takes their place."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sparsity_core.model import Range
from sparsity_lab.settings import link, migrations
from sparsity_lab.settings.kinds import Count
from sparsity_lab.settings.numbers import read_count

MOST_STEPS = 50


class Step(NamedTuple):
    title: str
    start: str
    """The settings under which the question is asked, as a link's query."""
    look: str
    question: str = ""
    """Without one, the step shows its answer at once."""
    reveal: str = ""
    """The settings that change to show the answer."""
    hands_on: str = ""
    """What to try next. An exported file leaves it out, since it has fewer controls."""
    plot: str = ""
    """The plot to bring into view."""
    cover: str = ""
    """What the question hides, if a curve would answer it: its "plot", or all that lies "ahead" of α."""
    vary: str = ""
    """The controls that stay live in an exported file. By default they are those that `reveal` changes."""
    lesson: str = ""
    """The title of the lesson that it belongs to."""

    def settings(self, revealed: bool) -> dict[str, str]:
        changes = self.reveal if revealed or not self.question else ""
        return migrations.of_step(link.normalised(link.parse(self.start)) | link.normalised(link.parse(changes)))


FILE = Path(__file__).with_name("tour.toml")
LESSONS = {path.stem: path for path in sorted(FILE.parent.glob("lessons/*.toml"))}
"""Those that come with the package, by name."""
STEPS = tuple(Step(**step) for step in tomllib.loads(FILE.read_text(encoding="utf-8"))["step"])
_served = dict(enumerate(STEPS, 1))


def served() -> Mapping[int, Step]:
    """The steps that this process's visitors get, by number."""
    return _served


def serve(steps: tuple[Step, ...]) -> None:
    """Call this before the server starts."""
    _served.clear()
    _served.update(enumerate(steps, 1))


class StepNumber(Count):
    """It reads only the numbers of the tour that is served, which may be longer than the built-in one."""

    __slots__ = ()

    def __init__(self, label: str, doc: str) -> None:
        super().__init__(0, label, "", (0, len(STEPS)), doc)
        self.bounds = (0, MOST_STEPS)

    def _read(self, name: str, text: str) -> int:
        return Range(name, 0, len(_served)).integer(read_count(name, text))


def _settings(number: int, revealed: bool) -> dict[str, str]:
    return _served[number].settings(revealed) if number in _served else {}


def keys_of(number: int) -> set[str]:
    """The settings that a step sets."""
    return set(_settings(number, revealed=True))


def with_step_settings(texts: Mapping[str, str]) -> dict[str, str]:
    """A link that names a step takes the step's settings, except for those that it gives itself."""
    texts = link.normalised(texts)
    try:
        number = read_count("tour", texts.get("tour", "0"))
    except ValueError:
        number = 0
    return _settings(number, texts.get("answer", "").strip().lower() == "shown") | migrations.of_link(texts)
