"""Reads someone's own tour, and names the step and the key of any mistake in it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sparsity_core.model import choice, shown
from sparsity_lab.drawing.declaration import Plot
from sparsity_lab.settings import link

from .recording import settings_at
from .registry import TABS, Settings
from .tour import LESSONS, MOST_STEPS, Step
from .tour.typed import read_toml
from .vary import read_vary

MOST_CHARACTERS = 500_000
_LONGEST = {"title": 80, "question": 1200, "look": 1200, "hands_on": 200}
"""Of the words, in characters. More would crowd out the plots."""
_KEYS = ("title", "start", "question", "reveal", "look", "hands_on", "plot", "cover", "vary")
_MAY_BE_EMPTY = ("start", *Step._field_defaults)
_ADDRESS = re.compile(r"^[^=&]*\?")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]|(?<=[^\n\t])\t(?=[a-z])")


@contextmanager
def _at(place: object) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def state_of(step: Step, revealed: bool) -> Settings:
    """As the step's link opens, except that the first bad setting raises a ValueError."""
    if own := sorted(step.settings(revealed).keys() & {"tour", "answer"}):
        raise ValueError(f"leave out {own[0]}, which the tour sets itself")
    return settings_at(step.settings(revealed))


def _text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text in quotes, got {shown(value)}")
    text = value.strip()
    if not text and key not in _MAY_BE_EMPTY:
        raise ValueError("must not be empty")
    if len(text) > _LONGEST.get(key, MOST_CHARACTERS):
        raise ValueError(f"has {len(text):,} characters, and at most {_LONGEST[key]} fit")
    if _CONTROL.search(text):
        raise ValueError("has a control character; to keep a backslash, put the text in 'single quotes'")
    text = re.sub(r"\n\s*\n", "\n\n", text)
    if key in ("start", "reveal"):
        text = _ADDRESS.sub("", re.sub(r"\s*([=&])\s*", r"\1", text))
        names = [part.partition("=")[0].lower() for part in text.split("&") if part]
        if len(names) > len(set(names)):
            raise ValueError(f"sets {max(names, key=names.count)} more than once")
    return text


def _step(number: int, table: dict[str, object], lesson: str) -> Step:
    texts = {"lesson": lesson}
    for key, value in table.items():
        if key not in _KEYS:
            raise ValueError(f"step {number}: there is no key called {shown(key)}; use {', '.join(_KEYS)}")
        with _at(f"step {number}, {key}"):
            texts[key] = _text(key, value)
    if missing := [key for key in Step._fields if key not in texts and key not in Step._field_defaults]:
        raise ValueError(f"step {number}: missing {', '.join(missing)}")
    step = Step(**texts)
    plots: list[Plot] = []
    states = []
    enlarged: dict[str, str] = {}
    for key, revealed in (("start", False), ("reveal", True)):
        with _at(f"step {number}, {key}"):
            state = state_of(step if revealed else step._replace(reveal=""), revealed)
        plots += TABS[state.tab].view_at(state).plots
        states.append(link.texts_of(state))
        enlarged |= {key: state.enlarge} if state.enlarge else {}
    with _at(f"step {number}, vary"):
        read_vary(step.vary, plots, states)
    in_view = {plot.name: plot.name for plot in plots}
    for key, name in enlarged.items():
        with _at(f"step {number}, {key}"):
            choice("enlarge", name, in_view)
    with _at(f"step {number}"):
        plot = step.plot and choice("plot", step.plot, in_view)
        cover = step.cover and choice("cover", step.cover, {"plot": "plot", "ahead": "ahead"})
        if cover and not (step.question and (plot or cover == "ahead")):
            raise ValueError(f"cover needs a {'plot' if step.question else 'question'}")
    return step._replace(plot=plot, cover=cover)


def read_lesson(path: Path) -> tuple[Step, ...]:
    """From a file or, if there is none, from the lesson of that name in the package."""
    if not os.path.isfile(path):
        path = LESSONS.get(str(path), path)
    with _at(path):
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(MOST_CHARACTERS + 1)
        except OSError as error:
            raise ValueError(f"cannot be read: {error.strerror}; give a file, or {' or '.join(LESSONS)}") from None
        except UnicodeDecodeError:
            raise ValueError("is not UTF-8 text: save it with that encoding") from None
        if len(text) > MOST_CHARACTERS:
            raise ValueError(f"has more than {MOST_CHARACTERS:,} characters")
        content = read_toml(text)
        tables = content.pop("step", None)
        title = content.pop("title", None) if tables else None
        with _at("title"):
            lesson = "" if title is None else _text("title", title)
        if content:
            raise ValueError(f"{shown(next(iter(content)))} is outside any step: begin each with the line [[step]]")
        if not (tables and isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise ValueError("has no steps: begin each with the line [[step]], in double brackets")
        if len(tables) > MOST_STEPS:
            raise ValueError(f"step {MOST_STEPS + 1}: a tour has at most {MOST_STEPS} steps, not {len(tables):,}")
        return tuple(_step(number, table, lesson) for number, table in enumerate(tables, 1))
