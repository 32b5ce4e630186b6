"""What one page shows, so that it is sent only what has changed, and told what is out of date."""

import asyncio
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from typing import Any

from markupsafe import Markup

from sparsity_lab import background
from sparsity_lab.drawing.declaration import Frame, Plot
from sparsity_lab.drawing.figure import blueprint
from sparsity_lab.drawing.live import LivePlot
from sparsity_lab.pool import Client
from sparsity_lab.settings.costs import is_costly
from sparsity_lab.settings.functions import names_read
from sparsity_lab.tabs.shared.tab import Flag, View
from sparsity_lab.wording import NO_VALUE, rich

from .slots import Lane, OnLoop, Slot

PAUSE_SECONDS = 0.3
"""How long extra layers wait before they start, in case a moving slider replaces them."""
_builder = ThreadPoolExecutor(1, thread_name_prefix="blueprints")


@cache
def _blueprint(plot: Plot) -> Future[str]:
    """Bokeh takes a tenth of a second or more for each, once. A process would have to load it first."""
    return _builder.submit(blueprint, plot)


def _failure(error: Exception) -> str:
    return f"This could not be computed: {error}"


class Screen:
    """Its work goes in three lanes: `quick` results, `slow` ones and `extra` layers. Each waits for those before."""

    def __init__(self, client: Client, on_loop: OnLoop, on_result: Callable[[], None]) -> None:
        lane = partial(Lane, client, on_loop, self._catch_up_and_report)
        self.quick, self.slow, self.extra = lane(is_quick=True), lane(), lane()
        self._on_loop, self._on_result = on_loop, on_result
        self._pause: asyncio.TimerHandle | None = None
        self._slots: dict[object, Slot] = {}
        self._in_view: list[Slot] = []
        self._view = View(())
        self._plots: dict[Plot, LivePlot] = {}
        self._frames: dict[Plot, list[Any]] = {}
        self._names: dict[Slot, list[str]] = {}
        self._texts: dict[str, str] = {}
        self._values: dict[str, str] = {}

    def _sorted_into_lanes(self, view: View, values: Mapping[str, Any]) -> list[Slot]:
        """The view's slots. The words go first, since they are read first and are quick."""
        self.quick.slots, self.slow.slots, self.extra.slots = [], [], []
        for texts in view.texts:
            self._add(texts, texts.write, self.slow if texts.slow else self.quick)
        for plot in view.plots:
            if plot not in self._slots and not _blueprint(plot).done():
                # Weakly, since a future keeps its callbacks, and this one is kept for good.
                _blueprint(plot).add_done_callback(partial(Screen._on_blueprint, weakref.proxy(self)))
            self._add(plot, plot.draw, self.slow if plot.slow else self.quick)
            if plot.backdrop:
                self._add((plot, "backdrop"), plot.backdrop, self._lane_of_backdrop(plot.backdrop, plot.slow, values))
            if plot.extra:
                self._add((plot, "extra"), plot.extra, self.extra)
        return [*self.quick.slots, *self.slow.slots, *self.extra.slots]

    def _on_blueprint(self, _: object) -> None:
        with suppress(ReferenceError):
            self._on_loop(self._on_result)

    def _lane_of_backdrop(self, function: Callable[..., Any], slow: bool, values: Mapping[str, Any]) -> Lane:
        """In its plot's job it finds the curves in the cache. But on a busy server it waits for the slider to rest."""
        if slow or is_costly(values, names_read(function)):
            return self.slow
        return self.extra if background.has_a_queue() else self.quick

    def _add(self, key: object, function: Callable[..., Any], lane: Lane) -> None:
        lane.slots.append(self._slots.setdefault(key, Slot(function)))

    def want(self, view: View, values: Mapping[str, Any]) -> None:
        """Start on what this view lacks at these settings, and drop the work for any other."""
        slots = self._sorted_into_lanes(view, values)
        wishes = dict.fromkeys({*self._in_view} - {*slots}) | dict.fromkeys(slots, values)
        self._view, self._in_view = view, slots
        changed = {slot for slot, wish in wishes.items() if slot.want(wish)}
        if self._pause and not changed.isdisjoint(self.extra.slots):
            self._pause.cancel()
            self._pause = None
        for lane in (self.quick, self.slow, self.extra):
            lane.drop_outdated()
        self._catch_up()

    def _catch_up(self) -> None:
        lacking = [lane for lane in (self.quick, self.slow, self.extra) if lane.lacks()]
        if lacking and lacking[0] is not self.extra:
            lacking[0].start()
        elif lacking and not self._pause:
            self._pause = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._end_pause)

    def _end_pause(self) -> None:
        self._pause = None
        self.extra.start()
        self._on_result()  # Another page may have computed them meanwhile.

    def _catch_up_and_report(self) -> None:
        self._catch_up()
        self._on_result()

    def compute_now(self, view: View, values: Mapping[str, Any]) -> None:
        for slot in self._sorted_into_lanes(view, values):
            slot.compute_now(values)
        wait(map(_blueprint, view.plots))

    @property
    def is_slow(self) -> bool:
        """Whether anything in view takes a process."""
        return bool(self.slow.slots or self.extra.slots) or any(slot.is_costly for slot in self.quick.slots)

    def awaits(self, *lanes: Lane) -> bool:
        return any(slot.wanted is not None and not slot.is_current for lane in lanes for slot in lane.slots)

    def changes(
        self, tab: str, values: dict[str, str], texts: Mapping[str, str], automatic: set[str]
    ) -> dict[str, Any]:
        """`values` and `texts` are those that took no computing. A flag may stand in for an `automatic` setting."""
        written, outdated = self._written()
        flags = {name: text for name, text in written.items() if isinstance(text, Flag)}
        values = flags | values | {name: flags[name] for name in automatic & flags.keys()}
        texts = {**texts, **{f"{tab}/{name}": text for name, text in written.items() if name not in flags}}
        new_values = {name: text for name, text in values.items() if self._values.get(name) != text}
        new_texts = {name: text for name, text in texts.items() if self._texts.get(name) != text}
        self._values |= new_values
        self._texts |= new_texts
        # First, so that a blueprint which is finished meanwhile leaves no plot both unsent and not pending.
        unready = [plot.name for plot in self._view.plots if not self._is_ready(plot)]
        return {
            "values": new_values,
            "texts": {name: str(text if isinstance(text, Markup) else rich(text)) for name, text in new_texts.items()},
            "plots": {plot.name: change for plot in self._view.plots if (change := self._change_of(plot))},
            "pending": {
                "plots": unready,
                "texts": [f"{tab}/{name}" for name in outdated if name not in flags],
                "more": self.awaits(self.quick, self.slow, self.extra),
            },
        }

    def forget_what_was_sent(self) -> None:
        for sent in (self._plots, self._frames, self._texts, self._values):
            sent.clear()

    def _written(self) -> tuple[dict[str, str], list[str]]:
        """The texts and flags, and the names of those that are out of date."""
        written: dict[str, str] = {}
        outdated: list[str] = []
        for texts in self._view.texts:
            slot = self._slots[texts]
            if isinstance(slot.result, Exception):
                written |= dict.fromkeys(self._names.get(slot, ()), NO_VALUE) | {texts.headline: _failure(slot.result)}
            elif slot.result is not None:
                written |= slot.result
                self._names[slot] = [name for name, text in slot.result.items() if not isinstance(text, Flag)]
            else:
                written[texts.headline] = "Computing…"
            outdated += [] if slot.is_current else self._names.get(slot, [texts.headline])
        return written, outdated

    def _is_ready(self, plot: Plot) -> bool:
        return _blueprint(plot).done() and all(slot.is_current for slot in self._needed_by(plot))

    def _needed_by(self, plot: Plot) -> list[Slot]:
        return [self._slots[key] for key in (plot, (plot, "backdrop")) if key in self._slots]

    def _change_of(self, plot: Plot) -> dict[str, Any] | None:
        parts, extra = [slot.result for slot in self._needed_by(plot)], self._slots.get((plot, "extra"))
        # Extra layers are left out while they are out of date, so that they need not hold back the plot.
        parts += [extra.result] if extra and extra.is_current and not isinstance(extra.result, Exception) else []
        if not _blueprint(plot).done() or None in parts or [*map(id, parts)] == [*map(id, self._frames.get(plot, ()))]:
            return None
        self._frames[plot] = parts
        failure = next((_failure(part) for part in parts if isinstance(part, Exception)), "")
        frame = Frame({}, (0.1, 1), (0.1, 1), note=failure) if failure else parts[0].with_layers(*parts[1:])
        first = {} if plot in self._plots else {"blueprint": _blueprint(plot).result()}
        return self._plots.setdefault(plot, LivePlot(plot)).show(frame) | first
