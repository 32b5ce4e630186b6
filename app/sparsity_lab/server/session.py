"""One visitor: requests from the page change the settings, and each is answered with what the page must now show.

Every method but `refresh` runs on the server's event loop, and computes nothing there.
"""

import asyncio
import contextlib
import importlib
import logging
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from sparsity_core.model import choice
from sparsity_lab import background
from sparsity_lab.drawing import downloads
from sparsity_lab.offline.export import saved
from sparsity_lab.pool import Client
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import call_with
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.settings.model import Pin
from sparsity_lab.tabs import tour
from sparsity_lab.tabs.footnote import footnote
from sparsity_lab.tabs.registry import SETTINGS, TABS, Settings, recorded
from sparsity_lab.tabs.shared.sentences import pinned
from sparsity_lab.tabs.shared.tab import Tab, View

from .recorder import Recorder
from .screen import Screen

log = logging.getLogger(__name__)

MOST_DOWNLOADS = 6
"""That one page may have waiting."""
WAIT_FOR_QUICK_SECONDS, WAIT_FOR_SLOW_SECONDS = 0.25, 0.025
"""How long a reply waits for results, so that they are painted together."""
WAIT_IN_A_QUEUE_SECONDS = 0.5
"""For quick ones, on a busy server. An earlier reply would be empty, and its second trip would add to the load."""

Send = Callable[[dict[str, Any]], None]


class _Download(NamedTuple):
    kind: str
    """"file" or "snippet", as the page knows it."""
    make: Callable[[], object]
    slow: bool
    bulk: bool = False


class Session:
    """With `settings` that a program and other pages may change too, it follows those instead of the `query`."""

    def __init__(self, query: Mapping[str, str], send: Send, settings: Settings | None = None) -> None:
        self.settings, self._send = settings or Settings(), send
        self.tabs: dict[str, Tab] = {}
        self.closed = False
        self._loop: asyncio.AbstractEventLoop | None = None
        self._client = Client(background.shared_pool())
        self._screen = Screen(self._client, self._on_loop, self._on_result)
        self.recorder = Recorder(self._on_loop, send)
        self._request: object = None
        """The id of the request that is still to be answered."""
        self._asked_at = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._may_announce = self._missed_news = False
        self._downloads: deque[_Download] = deque()
        self._download_job: Future[object] | None = None
        self._deliveries: deque[dict[str, object]] = deque()
        self._notices = [] if settings else self._open(query)
        self._watcher = settings.param.watch(self._on_change, list(SETTINGS)) if settings else None
        self._is_performing = False

    @property
    def tab(self) -> Tab:
        name = self.settings.tab
        if name not in self.tabs:
            self.tabs[name] = TABS[name](self.settings, self.refresh)
        return self.tabs[name]

    def values(self) -> dict[str, Any]:
        """What the functions of the view may ask for."""
        return values_of(self.settings) | self.tab.inputs()

    @property
    def _is_slow(self) -> bool:
        """Whether anything in view takes a process at these settings, and so its table and its snippet do."""
        self._screen.want(self.tab.view, self.values())
        return self._screen.is_slow

    def compute_now(self) -> None:
        """Work out the whole view on this thread, for when no server runs yet."""
        self._screen.compute_now(self.tab.view, self.values())

    def opening(self) -> dict[str, Any]:
        """What a blank page can show at once. The rest is pending."""
        with contextlib.suppress(RuntimeError):  # After `compute_now` it needs no loop.
            self._loop = asyncio.get_running_loop()
        self._screen.forget_what_was_sent()
        self._screen.want(self.tab.view, self.values())
        return self._changes()

    def respond(self, request: Mapping[str, Any]) -> None:
        """The page sends no other request until this one is answered, so it is answered whatever happens."""
        self._loop = asyncio.get_running_loop()
        self._request, self._asked_at = request["id"], self._loop.time()
        self._may_announce = self._missed_news = False
        self._is_performing = True
        try:
            for step in request["steps"]:
                self._notices += self._perform(step)
            self._screen.want(self.tab.view, self.values())
        except Exception:
            self._notices.append(_logged_failure())
        self._is_performing = False
        self._reply_when_ready()

    def refresh(self) -> None:
        """Tell the page that a tab's own inputs have changed. Any thread may call this."""
        self._on_loop(self._announce)

    def close(self) -> None:
        self.closed = True
        if self._watcher:
            self.settings.param.unwatch(self._watcher)
        self._screen.want(View(()), {})
        self.recorder.close()
        self._downloads.clear()
        if self._download_job:
            self._download_job.cancel()
        if self._timer:
            self._timer.cancel()
        for tab in self.tabs.values():
            tab.close()

    def _on_loop(self, callback: Callable[[], None]) -> None:
        if self._loop and not self.closed:
            with contextlib.suppress(RuntimeError):  # The server has stopped.
                self._loop.call_soon_threadsafe(callback)

    def _on_change(self, *_: object) -> None:
        if not self._is_performing:
            self.refresh()

    def _on_result(self) -> None:
        if self._request is None:
            self._announce()
        else:
            self._reply_when_ready()

    def _announce(self) -> None:
        """Once between requests. The page asks for the news when it has painted, so it sets the pace."""
        if self._may_announce and not self.closed:
            self._may_announce = False
            self._send({"news": True})
        else:
            self._missed_news = True

    def _reply_when_ready(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.closed or self._request is None or self._loop is None:
            return
        for_quick = WAIT_IN_A_QUEUE_SECONDS if background.has_a_queue() else WAIT_FOR_QUICK_SECONDS
        for seconds, lane in ((for_quick, self._screen.quick), (WAIT_FOR_SLOW_SECONDS, self._screen.slow)):
            if self._screen.awaits(lane) and (left := self._asked_at + seconds - self._loop.time()) > 0:
                self._timer = self._loop.call_later(left, self._reply_when_ready)
                return
        try:
            if self._watcher:  # Or the reply could give others' new settings with plots that pass for current.
                self._screen.want(self.tab.view, self.values())
            reply = self._changes()
        except Exception:
            self._screen.forget_what_was_sent()
            reply = {"notices": [_logged_failure()]}
        request, self._request, self._may_announce = self._request, None, True
        self._send({"id": request, **reply, **(self._deliveries.popleft() if self._deliveries else {})})
        if self._deliveries or self._missed_news:
            self._announce()

    def _changes(self) -> dict[str, Any]:
        tab, settings = self.tab, self.settings
        values = link.texts_of(settings)
        texts = {f"{tab.name}/{name}": text for name, text in tab.texts().items()} | {"pin": pinned(settings.pin)}
        automatic = {name for name in SETTINGS if getattr(settings, name) is None}
        changes = self._screen.changes(tab.name, values | tab.flags(), texts, automatic)
        changes["pending"]["more"] |= bool(self._download_job)
        changes["recordable"] = self.recorder.follow(tab, values)
        # A step's own settings too, or a link would lose one that was moved back to its default.
        in_view = {name for plot in tab.view.plots for name in recorded(plot, values)} | tour.keys_of(settings.tour)
        notices, self._notices = self._notices, []
        return {**changes, "link": link.query_of(settings, in_view, values), "notices": notices}

    def _perform(self, step: Mapping[str, Any]) -> list[str]:
        if "set" in step:
            return link.apply(self.settings, step["set"], by_hand=True)
        if "open" in step:
            return self._open(link.parse(step["open"]))
        try:
            self._act(step)
        except ValueError as error:
            return [f"{error}."]
        return []

    def _open(self, query: Mapping[str, str]) -> list[str]:
        settings, texts = self.settings, link.normalised(query)
        same_step = settings.tour and texts.get("tour") == str(settings.tour) and texts.keys() <= {"tour", "answer"}
        link.reset(settings, keep={"theme", "pin"} if same_step else {"theme"})
        return link.apply(settings, tour.with_step_settings(texts))

    def _act(self, step: Mapping[str, str]) -> None:
        settings, view = self.settings, self.tab.view
        match step["action"]:
            case "reset":
                link.reset(settings, keep={"theme", "tab", *(tab.selector for tab in TABS.values())})
            case "pin":
                settings.pin = None if settings.pin else Pin.of(values_of(settings))
            case "snippet":
                self._queue(_Download("snippet", partial(call_with, view.snippet, self.values()), self._is_slow))
            case "download":
                plot = choice("plot", step["plot"], {plot.name: plot for plot in view.plots})
                slow = choice("format", step["format"], {"csv": self._is_slow, "svg": True, "png": True})
                zoom = None if step["format"] == "csv" else downloads.checked_zoom(plot, step.get("zoom"))
                made_with = recorded(plot, link.texts_of(settings))
                make = partial(downloads.download, plot, self.values(), made_with, step["format"])
                make = partial(make, footnote=footnote(made_with), zoom=zoom)
                self._queue(_Download("file", make, slow))
            case "export":
                make = partial(saved, link.texts_of(settings), str(step["vary"]), str(step["plot"]), self.tab.work())
                self._queue(_Download("file", make, slow=True, bulk=True))
            case action:
                self.tab.act(action)

    def _queue(self, download: _Download) -> None:
        if len(self._downloads) + len(self._deliveries) >= MOST_DOWNLOADS:
            raise ValueError(f"{MOST_DOWNLOADS} downloads are waiting already. Ask again when they have arrived")
        self._downloads.append(download)
        self._start_download()

    def _start_download(self) -> None:
        """One at a time, each from the back of the shared queue, so that pages take turns."""
        if self._downloads and not self._download_job:
            _, make, slow, bulk = self._downloads[0]
            client = Client(self._client.pool, bulk=True) if bulk else self._client
            self._download_job = background.submit(make, client, slow)
            self._download_job.add_done_callback(lambda job: self._on_loop(partial(self._deliver, job)))

    def _deliver(self, job: Future[object]) -> None:
        if self.closed:
            return
        kind, self._download_job = self._downloads.popleft().kind, None
        if error := job.exception():
            if not isinstance(error, ValueError):
                log.error("A download failed", exc_info=error)
            self._notices.append(f"The {kind} could not be made: {error}.")
        else:
            self._deliveries.append({kind: job.result()})
        self._start_download()
        self._on_result()


def _logged_failure() -> str:
    log.exception("A request failed")
    return "Something went wrong on the server, so the page may be out of date. Try Reset."


def warm_up() -> None:
    """Make the opening view before any visitor comes. Then, in the background, load what other tabs need."""
    Session({}, send=lambda _: None).compute_now()
    background.shared_pool().keep_warm(1)
    threading.Thread(target=importlib.import_module, args=["sklearn.linear_model"], daemon=True).start()
