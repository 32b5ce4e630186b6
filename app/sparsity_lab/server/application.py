"""The served app: a Panel template around one channel, and what happens as its server starts."""

import gc
import logging
import secrets
import sys
from functools import partial
from typing import Any
from urllib.parse import urlencode

import panel as pn
from bokeh.application.handlers import FunctionHandler
from bokeh.document import Document
from bokeh.events import Event
from panel.io.application import Application
from panel.io.state import set_curdoc
from tornado import autoreload
from tornado.httputil import HTTPServerRequest
from tornado.process import task_id
from tornado.websocket import WebSocketClosedError

from sparsity_lab import background
from sparsity_lab.page import edition, source_files, templates

from . import bundles
from .channel import Channel
from .internals import check_page, check_websockets
from .session import warm_up

_SWITCH_SECONDS = 0.0005
"""How long a background job can keep the interpreter from the event loop. Python's default is ten times that."""


class GuardedChannel(Channel):
    def _handle_msg(self, data: str) -> None:
        if pn.state.curdoc and check_websockets(pn.state.curdoc):
            super()._handle_msg(data)

    def _process_bokeh_event(self, doc: Document, event: Event) -> None:
        """Panel's own also counts the event for a busy indicator, which this page lacks, in half a millisecond."""
        with set_curdoc(doc):
            self._process_event(event)


def _open_page(channel: Channel, query: str) -> dict[str, Any]:
    name = secrets.token_urlsafe(8)
    return {"name": name, "view": channel.open(name, query).opening()}


def _settle(document: Document) -> None:
    """Once the session exists, and with it any websocket that it was made for."""
    for root in document.roots:
        root.update(stylesheets=[])  # The channel shows nothing, and Panel may look for these on another host.
    check_websockets(document)


def template() -> pn.Template:
    """The page for the visitor whose session is being made."""
    document, channel = pn.state.curdoc, GuardedChannel()
    page = pn.Template(templates().get_template("served.html"), items={"channel": channel})
    path = getattr(getattr(document and document.session_context, "request", None), "path", None)
    # With --dev, Panel makes a first document that nobody asked for.
    if document and path:
        document.config.update(reconnect_session=False, notify_connection_status=False, notifications=None)
        document.add_next_tick_callback(partial(_settle, document))
        query = urlencode({name: values[-1] for name, values in pn.state.session_args.items()})
        # Called as the page is written, so that a session which is made for a websocket computes nothing.
        page.add_variable("open_page", partial(_open_page, channel, query))
        # Relative, so that a proxy may serve the app under any path.
        page.add_variable("bundles", bundles.addresses("../" if path.endswith("/") else "./"))
        page.add_variable("channel_bundles", bundles.FOR_THE_CHANNEL)
        page.add_variable("edition", edition())
    return page


def _is_news(record: logging.LogRecord) -> bool:
    """Not every write is awaited, so a page that closes during a reply would put a traceback in the log."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def on_server_loaded(server_context: object) -> None:
    if pn.config.autoreload:
        # With --dev, an edit restarts the server. Open pages then find a new edition, and reload.
        autoreload.start()
        autoreload.add_reload_hook(background.shared_pool().shutdown)
        for path in source_files():
            autoreload.watch(str(path))
    logging.getLogger("asyncio").addFilter(_is_news)
    sys.setswitchinterval(_SWITCH_SECONDS)
    edition()
    warm_up()
    templates().get_template("served.html")
    # What exists by now stays for good, and walking it in each full collection would stall every slider.
    gc.collect()
    gc.freeze()


def process_request(request: HTTPServerRequest) -> dict[str, Any]:
    # Some versions of Panel ask about a websocket too, but too late to refuse.
    is_shared = not request.path.endswith("/ws") and check_page(request)
    if is_shared and task_id() is None:  # With --num-procs, the other cores have servers of their own.
        background.expect_a_crowd()
    return {}


class _Hooks(FunctionHandler):
    on_server_loaded = staticmethod(on_server_loaded)
    process_request = staticmethod(process_request)


def application() -> Application:
    """What `panel serve app` makes of main.py and app_hooks.py, for a server that is started from Python."""

    def serve(document: Document) -> None:
        with set_curdoc(document):
            template().server_doc(document)

    return Application(_Hooks(serve))
