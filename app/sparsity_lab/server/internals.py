"""All that the served app needs of Bokeh's and Tornado's inner workings: the handlers of its own requests.

They alone know who is asking and whom the server admits. If they cannot be found, everyone is refused.
"""

import contextlib
import logging
from typing import Any

from bokeh.document import Document
from bokeh.settings import settings
from tornado.httputil import HTTPServerRequest
from tornado.web import Finish, HTTPError

from .access import is_shared, refusal

log = logging.getLogger(__name__)

REFUSED = 1008
"""The code with which a websocket is closed."""
_CANNOT_CHECK = "Sparsity Lab cannot check who is asking with these versions of Bokeh and Tornado, so it refuses."


def _refusal(handler: Any) -> str | None:
    request = handler.request
    # With --use-xheaders, `remote_ip` is whatever the request claims. A Unix socket has no address.
    peers = [request.remote_ip, *(request.connection.context.address or [])[:1]]
    allowed = settings.allowed_ws_origin() or handler.application.websocket_origins
    if reason := refusal(peers, request.host, request.headers.get("Origin"), allowed):
        log.warning("Refused a request from %s for %r. %s", request.remote_ip, request.host, reason)
    return reason


def check_page(request: HTTPServerRequest) -> bool:
    """Ends the request with a 403 unless it may have the page. Otherwise, whether the server is shared."""
    try:
        handler = request.connection._close_callback.__self__  # type: ignore[union-attr]
        reason, origins = _refusal(handler), handler.application.websocket_origins
    except AttributeError:
        log.exception(_CANNOT_CHECK)
        raise HTTPError(403, reason=_CANNOT_CHECK) from None
    if reason:
        handler.set_status(403)
        handler.set_header("Content-Type", "text/plain; charset=utf-8")
        raise Finish(reason)
    return is_shared(settings.allowed_ws_origin() or origins)


def check_websockets(document: Document) -> bool:
    """Whether every websocket of the document's session may stay. Any other is closed."""
    try:
        connections = document.session_context.session._subscribed_connections  # type: ignore[union-attr]
        refused = [connection._socket for connection in connections if _refusal(connection._socket)]
    except AttributeError:
        log.exception(_CANNOT_CHECK)
        return False
    for socket in refused:
        socket.close(REFUSED, "Sparsity Lab is not shared with you. See `sparsity-lab serve --share`.")
    # Bokeh writes a message as three frames, and without this the last two wait 40 ms for an acknowledgement.
    with contextlib.suppress(AttributeError, AssertionError):
        for connection in connections:
            connection._socket.set_nodelay(True)
    return not refused
