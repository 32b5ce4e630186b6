"""Who may use the app: this machine alone, unless the server was told to allow another host's pages."""

from collections.abc import Collection

from bokeh.server.util import check_allowlist
from tornado.httputil import split_host_and_port

_LOCAL_NAMES = {"localhost", "127.0.0.1", "[::1]"}
_LOCAL_ADDRESSES = {"127.0.0.1", "::1"}
_HOW_TO_SHARE = (
    "To let others in, start it with `sparsity-lab serve --share HOST` "
    "or `panel serve app --allow-websocket-origin HOST:PORT`."
)


def _is_local(host: str) -> bool:
    return split_host_and_port(host)[0] in _LOCAL_NAMES


def is_shared(allowed: Collection[str]) -> bool:
    return not all(map(_is_local, allowed))


def refusal(peers: Collection[str], host: str, origin: str | None, allowed: Collection[str]) -> str | None:
    """Why a request is refused, or None.

    `peers` are the addresses that it came from: the socket's, and any that a trusted proxy reports.
    `host` and `origin` are its headers, and `allowed` are the server's websocket origins, as HOST:PORT.
    """
    host = host.lower()
    # Another machine can claim any Host, and another site can point its own name at this machine. So both count.
    is_own = set(peers) <= _LOCAL_ADDRESSES and _is_local(host)
    if not is_own and not is_shared(allowed):
        return f"Sparsity Lab is not shared, so it opens only as localhost on the machine that runs it. {_HOW_TO_SHARE}"
    if origin is None:
        return None
    page_host = origin.lower().partition("://")[2]
    if (is_own and page_host == host) or check_allowlist(page_host, list(allowed)):
        return None
    return f"Sparsity Lab is not shared with pages from {origin!r}. {_HOW_TO_SHARE}"
