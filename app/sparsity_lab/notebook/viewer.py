"""The app as a Panel `Viewer`: the served page in a frame, with its settings as parameters."""

import copy
import sys
import time
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param
from panel.models.esm import ESMEvent
from param.parameterized import resolve_ref, resolve_value

from sparsity_core.model import choice
from sparsity_lab.page import templates
from sparsity_lab.server.bundles import FILES
from sparsity_lab.server.channel import Channel
from sparsity_lab.server.session import Send, Session
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import names_read
from sparsity_lab.tabs import tour
from sparsity_lab.tabs.registry import SETTINGS, TABS, Settings
from sparsity_lab.tabs.shared.tab import Tab

from .catalogue import read, read_for

_SECONDS_FOR_SCRIPTS = 2
"""Panel runs its scripts after a delay, and jupyter_bokeh fails if it is given a model before that."""


class Frame(Channel):
    """Each view of it has a session of its own, and all follow the viewer's settings."""

    in_notebook = param.Boolean()

    _esm = Path(__file__).with_name("frame.js")

    def __init__(self, viewer: "Viewer", **params: Any) -> None:
        super().__init__(**params)
        self._viewer = viewer

    def _session(self, query: str, send: Send) -> Session:
        return Session({}, send, self._viewer)

    def _send_msg(self, data: Any) -> None:
        """jupyter_bokeh moves a model to a document of its own, which Panel's messages do not reach."""
        super()._send_msg(data)
        for root, (model, _) in list(self._models.items()):
            if model.document and root in pn.state._views and model.document is not pn.state._views[root][2]:
                model.document.callbacks.send_event(ESMEvent(model=model, data=data))

    def _receive(self, message: dict[str, Any]) -> None:
        match message.get("file"):
            case "page":
                opened = {"view": {"values": link.texts_of(self._viewer), "texts": {}, "plots": {}}}
                place = {"only": self._viewer._only, "in_notebook": self.in_notebook}
                html = templates().get_template("framed.html").render(open_page=lambda: opened, **place)
                self._send_msg([message["page"], html])
            case str(bundle):
                self._send_msg([message["page"], FILES[bundle].read_text(encoding="utf-8")])
            case _:
                super()._receive(message)


class Viewer(Settings, pn.viewable.Viewer):
    """Read or watch its settings, or set them to Python values, a link's text, or a widget or other reference."""

    height = param.Integer(720, bounds=(200, None), precedence=-1, doc="In pixels. The width is that of its container.")

    _only: ClassVar[str] = ""
    """The tab that it is for, if it is not for all."""
    _names: ClassVar[tuple[str, ...]] = tuple(SETTINGS)
    """The settings that act on it."""

    def __init__(self, **params: Any) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._links: dict[str, list[param.parameterized.Watcher]] = {}
        for name, value in params.items():
            setattr(self, name, value)

    def __panel__(self) -> Frame:
        in_notebook = "ipykernel" in sys.modules and not (pn.state.curdoc and pn.state.curdoc.session_context)
        return Frame(self, in_notebook=in_notebook, height=self.param.height, sizing_mode="stretch_width", margin=0)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._names)
        return f"{type(self).__name__}({settings})"

    def __setattr__(self, name: str, value: object) -> None:
        if name not in SETTINGS:
            super().__setattr__(name, value)
            return
        sources = resolve_ref(value)
        values = read({name: resolve_value(value) if sources else value})
        for key in reversed(values):  # For norm=0.3, p comes first, so that Lp is never drawn with the old one.
            super().__setattr__(key, values[key])
        if sources:
            self._follow(name, value, sources)

    def _follow(self, name: str, reference: object, sources: list[Any]) -> None:
        """Param's own link would end as soon as a visitor moved the same setting on the page."""

        def update(*_: object) -> None:
            setattr(self, name, resolve_value(reference))

        for watcher in self._links.get(name, ()):
            watcher.inst.param.unwatch(watcher)
        self._links[name] = [source.owner.param.watch(update, source.name) for source in sources]


def _names_used(tab: type[Tab]) -> Iterator[str]:
    yield tab.selector
    for view in tab.views.values():
        for function in (view.snippet, *(texts.write for texts in view.texts)):
            yield from names_read(function)
        for plot in view.plots:
            yield from plot.settings


@cache
def _viewer_class(name: str) -> type[Viewer]:
    used = {"theme", "enlarge", *_names_used(TABS[name])}
    # Copies, since a class takes over the parameters that it is made with. `pn.Param` leaves out the idle ones.
    changed: dict[str, Any] = {key: copy.copy(setting) for key, setting in SETTINGS.items() if key not in used}
    for setting in changed.values():
        setting.precedence = -1
    changed["tab"].default = name
    names = tuple(key for key in SETTINGS if key in used)
    return type(f"{name.capitalize()}Viewer", (Viewer,), {"_only": name, "_names": names, **changed})


def viewer_of(name: str | None, settings: Mapping[str, object], height: int) -> Viewer:
    kind = Viewer if name is None else _viewer_class(choice("the view's name", name, {tab: tab for tab in TABS}))
    references = {key: value for key, value in settings.items() if resolve_ref(value)}
    present = {**settings, **{key: resolve_value(reference) for key, reference in references.items()}}
    values = read_for(f"the view {name}" if name else "the view", kind._names, present)
    values = {key: value for key, value in (values | references).items() if key in kind._names}
    # A step of the tour brings its settings, as in a link.
    step = tour.with_step_settings({key: str(present[key]) for key in ("tour", "answer") if key in values})
    if not getattr(pn.extension, "_loaded", False) and "ipykernel" in sys.modules:
        pn.extension(inline=True)  # Sends a notebook the scripts.
        if pn.config.comms != "default":
            time.sleep(_SECONDS_FOR_SCRIPTS)
    return kind(height=height, **step | values)
