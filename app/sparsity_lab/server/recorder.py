"""Recordings of α for one page, which paints from them while the server catches up. prefetch.js is the other end.

A page asks for a few stops at a time. Such a piece is shared by all pages at the same settings, and lasts for as long
as one of them is.
"""

import logging
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from sparsity_lab import background
from sparsity_lab.pool import TURN_SECONDS, Client
from sparsity_lab.tabs.recording import Recording, packed
from sparsity_lab.tabs.shared.tab import Tab, View

from .slots import OnLoop

log = logging.getLogger(__name__)

MOST_STOPS, MOST_PIECES = 16, 40
"""In one piece, and for one page."""
MOST_SHARED = 300
"""With more pieces than this in memory, a page lets go of each once it is sent. One takes about 100 kB."""


class _Piece:
    def __init__(self, recording: Recording, client: Client) -> None:
        self.job = client.submit(packed, [recording])
        weakref.finalize(self, self.job.cancel)


_pieces: weakref.WeakValueDictionary[tuple[str, ...], _Piece] = weakref.WeakValueDictionary()
_sharing = threading.Lock()


class Recorder:
    def __init__(self, on_loop: OnLoop, send: Callable[[dict[str, Any]], None]) -> None:
        self._on_loop, self._send = on_loop, send
        self._client = Client(background.shared_pool(), patience=TURN_SECONDS)
        self._key = ""
        self._settings: Mapping[str, str] = {}
        self._view = View(())
        self._wanted: dict[tuple[str, ...], _Piece] = {}

    def follow(self, tab: Tab, settings: Mapping[str, str]) -> str:
        """A key for all that a recording of this view holds fixed, or "" if it can have none.

        A tab with inputs of its own, such as a run, shows more than its settings say.
        """
        plots = tuple(plot for plot in tab.view.plots if "alpha" in plot.inputs)
        can_record = plots and type(tab).inputs is Tab.inputs
        key = f"{hash(tuple(Recording(settings, {'alpha': ()}).fixed.values())):x}" if can_record else ""
        if key != self._key:
            self.close()
            self._key, self._settings, self._view = key, settings, View(plots, tab.view.texts)
        return key

    def close(self) -> None:
        self._wanted.clear()

    def record(self, key: str, stops: Sequence[object]) -> None:
        """A request under another key goes unanswered: the page is about to hear that its settings have changed."""
        texts = [str(stop) for stop in stops[:MOST_STOPS]]
        if not key or key != self._key or not texts or len(self._wanted) >= MOST_PIECES:
            return
        name, recording = (key, *texts), Recording(self._settings, {"alpha": texts}, self._view)
        with _sharing:
            piece = self._wanted[name] = _pieces[name] = _pieces.get(name) or _Piece(recording, self._client)
        if piece.job.done():
            self._deliver(name, piece.job)
        else:
            # Weakly, since the piece and its job may outlast this page.
            deliver = weakref.WeakMethod(self._deliver_on_loop)
            piece.job.add_done_callback(lambda job: (method := deliver()) and method(name, job))

    def _deliver_on_loop(self, name: tuple[str, ...], job: Future[dict[str, Any]]) -> None:
        self._on_loop(partial(self._deliver, name, job))

    def _deliver(self, name: tuple[str, ...], job: Future[dict[str, Any]]) -> None:
        if name not in self._wanted or job.cancelled():
            return
        if error := job.exception():
            log.warning("A recording failed, so the page will ask for each state: %s", error)
        if error or len(_pieces) > MOST_SHARED:
            del self._wanted[name]
        self._send({"piece": name[1], "key": name[0], "pack": None if error else job.result()})
