"""The Panel component that carries pages' requests to their sessions, and the replies back.

connection.js is the other end. Panel sends a message to every view of a component, so each names its page.
"""

import asyncio
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

from sparsity_lab.settings import link

from .session import Send, Session

PIECE_LENGTH = 64_000
"""A long message goes in pieces, with a line break after the last, so that a slow link does not seem silent."""
ROUND_SECONDS, SILENT_ROUNDS = 60.0, 5
"""A page that vanishes without a word loses its session after so many rounds. A blocked loop misses only one."""
_ANOTHER_DOCUMENT = Document()


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _served_document() -> Document | None:
    document = pn.state.curdoc
    return document if document and document.session_context else None


@dataclass
class _Page:
    session: Session
    patrol: asyncio.TimerHandle
    silent_rounds: int = 0
    has_spoken: bool = False


class Channel(pn.custom.JSComponent):
    """It shows nothing, and hands its model to the document around it."""

    _esm = Path(__file__).with_name("channel.js")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)  # type: ignore[no-untyped-call]
        self._pages: dict[str, _Page] = {}
        self._first_loop = _running_loop()

    def open(self, name: str, query: str) -> Session:
        session = self._session(query, partial(self._send, name))
        self._pages[name] = _Page(session, self._next_round(name))
        return session

    def close(self, name: str) -> None:
        if page := self._pages.pop(name, None):
            page.patrol.cancel()
            page.session.close()

    def _session(self, query: str, send: Send) -> Session:
        return Session(link.parse(query), send)

    def _handle_msg(self, data: str) -> None:
        receive = partial(self._receive, json.loads(data))
        # With Panel's threads a message arrives where no loop runs. And in a notebook, a reply from within this
        # handler would make Panel drop the change of any widget that came with the message.
        if not _served_document() and (loop := _running_loop() or self._first_loop):
            loop.call_soon_threadsafe(receive)
        else:
            pn.state.execute(receive)

    def _receive(self, message: dict[str, Any]) -> None:
        name = message["page"]
        if page := self._pages.get(name):
            page.silent_rounds = 0
        match message:
            case {"id": int(), "steps": list(), "link": str(query)}:
                # The link holds the whole state, so a new session can take over from one that is gone.
                session = page.session if page else self.open(name, query)
                self._greet(name)
                session.respond(message)
            case {"record": list(stops), "key": str(key)} if page:
                page.session.recorder.record(key, stops)
            case {"leaving": True}:
                self.close(name)
            case _ if page:
                self._send_msg([name, ""])  # A heartbeat comes back.
            case _:
                self._send(name, {"news": True})

    def _greet(self, name: str) -> None:
        if not self._pages[name].has_spoken:
            self._pages[name].has_spoken = True
            if document := _served_document():
                document.on_event("connection_lost", lambda _: self.close(name))
            self._send(name, {"joined": True})

    def _send(self, name: str, message: dict[str, Any]) -> None:
        text = json.dumps(message, allow_nan=False, separators=(",", ":")) + "\n"
        for start in range(0, len(text), PIECE_LENGTH):
            self._send_msg([name, text[start : start + PIECE_LENGTH]])

    def _send_msg(self, data: Any) -> None:
        # A server writes to the current document at once, and to any other on the next tick. If messages took both
        # ways, one could overtake another, or cut into its pieces.
        with set_curdoc(_ANOTHER_DOCUMENT):
            super()._send_msg(data)

    def _next_round(self, name: str) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(ROUND_SECONDS, self._end_round, name)

    def _end_round(self, name: str) -> None:
        page = self._pages[name]
        page.silent_rounds, page.patrol = page.silent_rounds + 1, self._next_round(name)
        if page.silent_rounds >= SILENT_ROUNDS:
            self.close(name)
