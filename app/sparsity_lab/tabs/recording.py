"""Recordings: what one view shows at each stop of some controls. recordings.js looks the states up.

A recording is a pure function of its settings, so visitors can share it and a file can hold it.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup

from sparsity_lab.drawing.declaration import Frame, Plot
from sparsity_lab.drawing.live import surroundings
from sparsity_lab.drawing.packing import Pack
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import call_with, names_read
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.wording import rich

from .registry import SETTINGS, TABS, Settings
from .shared.sentences import pinned
from .shared.tab import Flag, Tab, View

PRESENTATION = ("theme", "enlarge", "tour", "answer")
"""The settings that no plot and no text reads."""


def settings_at(texts: Mapping[str, str]) -> Settings:
    """As a link opens, except that the first bad setting raises a ValueError."""
    if notices := link.apply(settings := Settings(), texts):
        raise ValueError(notices[0].removeprefix("Not applied: ").removesuffix("."))
    return settings


class _Table(NamedTuple):
    """One function's results, for each combination of the controls that it follows."""

    plot: Plot | None
    function: Callable[..., Any] | None
    """None stands for the tab's own texts and flags."""
    follows: list[str]


@dataclass(frozen=True)
class Recording:
    """`settings` and the `stops` of the controls that vary are spelled as in a link."""

    settings: Mapping[str, str]
    stops: Mapping[str, Sequence[str]]
    """The dearest to change should come first."""
    only: View | None = None
    """A part of the view, to record in place of all of it."""
    launched: bool = False
    """Whether it shows the tab after its `launch` button has been pressed, and the work is done."""
    work: object = None
    """That work, if a visitor has done it already."""

    @property
    def fixed(self) -> dict[str, str]:
        names = (name for name in SETTINGS if name not in self.stops and name not in PRESENTATION)
        return {name: self.settings.get(name, SETTINGS[name].write(SETTINGS[name].default)) for name in names}

    @property
    def view(self) -> View:
        return self.only or self._new_tab().view

    def _new_tab(self) -> Tab:
        settings = settings_at(self.fixed)
        return TABS[settings.tab](settings, lambda: None)

    def _follows(self, function: Callable[..., Any]) -> list[str]:
        """A tab's own inputs may be made of any setting."""
        read = names_read(function)
        return [name for name in self.stops if name in read or not SETTINGS.keys() >= {*read}]

    def _tables(self, tab: Tab) -> list[_Table]:
        has_own = type(tab).texts is not Tab.texts or type(tab).flags is not Tab.flags
        return [
            _Table(None, None, list(self.stops) if has_own else []),
            *(_Table(None, texts.write, self._follows(texts.write)) for texts in self.view.texts),
            *(_Table(plot, part, self._follows(part)) for plot in self.view.plots for part in plot.functions),
        ]

    @property
    def states(self) -> int:
        """In its largest table. Controls that no function reads together do not multiply."""
        tables = self._tables(self._new_tab())
        return max(math.prod(len(self.stops[name]) for name in table.follows) for table in tables)

    def write(self, pack: Pack, advance: Callable[[float], object]) -> dict[str, Any]:
        """The index to what it has put in the pack. `advance` is told of each share of its states that is done."""
        with closing(self._new_tab()) as tab:
            tables, states = self._tables(tab), self.states
            entries: list[list[int]] = [[] for _ in tables]
            # One pass for all the tables, so that they share each solution while it is in the core's cache.
            needs: dict[tuple[int, ...], list[int]] = {}
            for number, table in enumerate(tables):
                ranges = (range(len(stops) if name in table.follows else 1) for name, stops in self.stops.items())
                for place in itertools.product(*ranges):
                    needs.setdefault(place, []).append(number)
            for place in sorted(needs):
                chosen = zip(self.stops.items(), place, strict=True)
                tab.settings.param.update({name: SETTINGS[name].read(stops[at]) for (name, stops), at in chosen})
                if self.launched:
                    tab.finish(self.work)
                values = values_of(tab.settings) | tab.inputs()
                for number in needs[place]:
                    entries[number].append(pack.item(_entry(pack, tables[number], tab, values)))
                advance(states / len(needs))
        return {
            "fixed": self.fixed,
            "stops": self.stops,
            "launched": self.launched,
            "layers": {plot.name: [layer.name for layer in plot.layers] for plot, _, _ in tables if plot},
            "tables": [
                {"plot": plot and plot.name, "follows": follows, "entries": own}
                for (plot, _, follows), own in zip(tables, entries, strict=True)
            ],
        }


def _entry(pack: Pack, table: _Table, tab: Tab, values: Mapping[str, Any]) -> dict[str, Any]:
    result: Any = call_with(table.function, values) if table.function else tab.texts()
    if table.plot:
        is_frame = isinstance(result, Frame)
        given = result.layers if is_frame else result
        drawn = (layer for layer in table.plot.layers if layer.name in given)
        layers = {layer.name: pack.layer(layer, given[layer.name]) for layer in drawn}
        return {"layers": layers} | ({"surroundings": pack.item(surroundings(result))} if is_frame else {})
    flags: dict[str, str] = {name: text for name, text in result.items() if isinstance(text, Flag)}
    texts = {f"{tab.name}/{name}": text for name, text in result.items() if name not in flags}
    if not table.function:
        texts, flags = texts | {"pin": pinned(values["pin"])}, tab.flags()
    return {
        "texts": {name: pack.item(text if isinstance(text, Markup) else rich(text)) for name, text in texts.items()},
        # A flag that is named after a setting stands in for it only while that is automatic.
        "values": {name: flag for name, flag in flags.items() if values.get(name) is None},
    }


def packed(
    recordings: Iterable[Recording], dropped_bits: int = 0, advance: Callable[[float], object] = float
) -> dict[str, Any]:
    """As `unpack` in recordings.js takes them. What they have in common is stored once."""
    pack = Pack(dropped_bits)
    return pack.packed(recordings=[recording.write(pack, advance) for recording in recordings])
