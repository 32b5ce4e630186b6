"""The scripts of Bokeh and Panel that the page needs. Panel's own list has a megabyte more, and blocks the page."""

import gzip
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import bokeh
import panel as pn
from bokeh.util.paths import static_path
from tornado.web import RequestHandler

_PANEL = Path(pn.__file__).with_name("dist")
_ROUTES = {"static/js": static_path() / "js", "static/extensions/panel": _PANEL}
FILES = {
    **{
        name: static_path() / "js" / f"{name}.min.js"
        for name in ("bokeh", "bokeh-mathjax", "bokeh-widgets", "bokeh-tables")
    },
    "module-shims": next(_PANEL.glob("bundled/reactiveesm/*/dist/es-module-shims.min.js")),
    "panel": _PANEL / "panel.min.js",
}
FOR_THE_CHANNEL = ("bokeh-widgets", "bokeh-tables", "module-shims", "panel")
"""In the order in which they must run. The plots need only "bokeh", so they do not wait for these."""
_YEAR_SECONDS = 365 * 24 * 3600


def _route(file: Path) -> str:
    """Where every Panel server has it."""
    route, folder = next(pair for pair in _ROUTES.items() if file.is_relative_to(pair[1]))
    return quote(f"{route}/{file.relative_to(folder).as_posix()}")


def addresses(root: str) -> dict[str, str]:
    """With the versions, so that a browser may keep the files for good."""
    return {name: f"{root}{_route(file)}?v={bokeh.__version__}-{pn.__version__}" for name, file in FILES.items()}


class _Compressed(RequestHandler):
    def initialize(self, file: Path, compressed: bytes) -> None:
        self._file, self._compressed = file, compressed

    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.set_header("Cache-Control", f"max-age={_YEAR_SECONDS}, immutable")
        if "gzip" in self.request.headers.get("Accept-Encoding", ""):
            self.set_header("Content-Encoding", "gzip")
            self.write(self._compressed)
        else:
            self.write(self._file.read_bytes())


def compressed_routes() -> list[tuple[str, type[RequestHandler], dict[str, Any]]]:
    """For a server's `extra_patterns`. Tornado would compress the files anew for each visitor, on the event loop."""
    return [
        (re.escape(f"/{_route(file)}"), _Compressed, {"file": file, "compressed": gzip.compress(file.read_bytes(), 6)})
        for file in FILES.values()
    ]
