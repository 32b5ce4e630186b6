"""One visitor: requests from the page change the state, and each is answered with what the page must now show."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import panel as pn
from bokeh.document import Document
from markupsafe import Markup

from sparsity_core import ConvergenceError
from sparsity_core.arguments import choice

from . import downloads, narration, tour
from .drawing.declaration import Frame
from .drawing.live import LivePlot
from .state import SETTINGS, State, link
from .state.model import Pin
from .tabs import TABS
from .tabs.base import Tab
from .wording import rich

log = logging.getLogger(__name__)

_PAINTER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="downloads")
"""A picture takes most of a second, which sliders must not wait for."""


class Session:
    def __init__(
        self, document: Document, query: Mapping[str, str], send: Callable[[dict[str, Any]], None]
    ) -> None:
        self.document, self.send = document, send
        self.state = State()
        self.tabs: dict[str, Tab] = {}
        self.plots: dict[str, LivePlot] = {}
        self._sent: dict[str, dict[str, Any]] = {"texts": {}, "plots": {}}
        self._last_request: object = None
        self._refresh_due = False
        self.opening = self._view(self._open(query))

    @property
    def tab(self) -> Tab:
        name = self.state.tab
        if name not in self.tabs:
            self.tabs[name] = TABS[name](self.state, self.refresh)
            self.tabs[name].connected = self._connected
        return self.tabs[name]

    def respond(self, request: Mapping[str, Any]) -> None:
        """The page sends no other request until this one is answered, so it is answered whatever happens."""
        reply: dict[str, Any] = {"id": request["id"]}
        with pn.io.hold(self.document):
            try:
                reply |= (
                    self._repeat() if request["id"] == self._last_request else self._perform(request["steps"])
                )
            except Exception:
                log.exception("A request failed")
                reply["notices"] = [
                    "Something went wrong on the server, so the page may be out of date. Try Reset."
                ]
            self._last_request = request["id"]
            self.send(reply)

    def refresh(self) -> None:
        """Redraw soon. Any thread may call this."""

        def redraw() -> None:
            self._refresh_due = False
            if self._last_request is None:
                return  # A page that is still loading would miss it. Its first request fetches the news.
            with pn.io.hold(self.document):
                self.send(self._view([]))

        if not self._refresh_due:
            self._refresh_due = True
            self._on_loop(redraw)

    def close(self) -> None:
        for tab in self.tabs.values():
            tab.close()

    def _connected(self) -> bool:
        served = getattr(self.document.session_context, "session", None)
        return served is None or bool(served.connection_count)

    def _on_loop(self, callback: Callable[[], None]) -> None:
        if self.document.session_context is not None:
            self.document.add_next_tick_callback(callback)

    def _repeat(self) -> dict[str, Any]:
        """The page never got the last reply. Its steps have been taken, but all that it showed must go again."""
        for sent in self._sent.values():
            sent.clear()
        for plot in self.plots.values():
            plot.forget()
        return self._view([])

    def _perform(self, steps: list[dict[str, Any]]) -> dict[str, Any]:
        notices: list[str] = []
        extras: dict[str, Any] = {}
        for step in steps:
            if "set" in step:
                notices += self._set(step["set"])
            elif "open" in step:
                notices += self._open(link.parse(step["open"]))
            else:
                try:
                    extras |= self._act(step)
                except ValueError as error:
                    notices.append(f"{error}.")
        return {**self._view(notices), **extras}

    def _set(self, texts: Mapping[str, str]) -> list[str]:
        notices = []
        for name, text in texts.items():
            refusals = link.apply(self.state, {name: text})
            notices += refusals or link.apply(self.state, SETTINGS[name].implies)
        return notices

    def _open(self, query: Mapping[str, str]) -> list[str]:
        link.reset(self.state, keep={"theme"})
        return link.apply(self.state, tour.with_step_settings(query))

    def _act(self, step: Mapping[str, str]) -> dict[str, Any]:
        state = self.state
        match step["action"]:
            case "reset":
                link.reset(state, keep={"theme", "tab", "topic", "part"})
            case "pin":
                state.pin = None if state.pin else Pin(*(getattr(state, name) for name in Pin._fields))
            case "snippet":
                return {"snippet": self.tab.snippet()}
            case "download":
                self._download(step["plot"], step["format"])
            case action:
                self.tab.act(action)
        return {}

    def _download(self, name: str, file_format: str) -> None:
        plot = choice("plot", name, {plot.name: plot for plot in self.tab.visible_plots()})

        def deliver(made: Future[dict[str, str]]) -> None:
            if error := made.exception():
                log.error("A download failed", exc_info=error)
            message = (
                {"notices": [f"The file could not be made: {error}"]} if error else {"file": made.result()}
            )
            self._on_loop(lambda: self.send(message))

        _PAINTER.submit(downloads.download, plot, self._values(), file_format).add_done_callback(deliver)

    def _values(self) -> dict[str, Any]:
        return {**{name: getattr(self.state, name) for name in SETTINGS}, **self.tab.inputs()}

    def _redrawn_plots(self) -> dict[str, Any]:
        values, visible = self._values(), self.tab.visible_plots()
        added = [LivePlot(plot) for plot in visible if plot.name not in self.plots]
        self.plots |= {live.plot.name: live for live in added}
        for plot in visible:
            try:
                self.plots[plot.name].update(values)
            except ConvergenceError as error:
                log.exception("A plot could not be computed")
                self.plots[plot.name].show(
                    Frame({}, (0.1, 1), (0.1, 1), note=f"This could not be computed: {error}")
                )
        if added:
            with self.document.models.freeze():
                for live in added:
                    self.document.add_root(live.figure)
        return {plot.name: self.plots[plot.name].surroundings for plot in visible}

    def _unsent(self, kind: str, current: Mapping[str, Any]) -> dict[str, Any]:
        changed = {name: value for name, value in current.items() if self._sent[kind].get(name) != value}
        self._sent[kind] |= changed
        return changed

    def _view(self, notices: list[str]) -> dict[str, Any]:
        tab, plots = self.tab, self._redrawn_plots()
        texts = {
            f"{tab.name}/{name}": str(text if isinstance(text, Markup) else rich(text))
            for name, text in tab.texts().items()
        }
        texts["pin"] = str(rich(narration.pinned(self.state.pin)))
        in_view = {name for plot in tab.visible_plots() for name in plot.settings}
        return {
            "values": {**link.texts_of(self.state), **tab.flags()},
            "link": link.query_of(self.state, in_view),
            "plots": self._unsent("plots", plots),
            "texts": self._unsent("texts", texts),
            "notices": notices,
        }
