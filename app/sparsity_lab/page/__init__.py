"""The HTML page: its templates, with the styles and scripts inlined so that it needs no other host."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from sparsity_core import __version__
from sparsity_lab.drawing.declaration import Plot
from sparsity_lab.drawing.palette import PALETTE
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.settings.numbers import write_number
from sparsity_lab.tabs import tour
from sparsity_lab.tabs.registry import SETTINGS, TABS
from sparsity_lab.wording import rich

TITLE = "Sparsity Lab"
_HERE = Path(__file__).parent
_TABS = _HERE.parent / "tabs"


def source_files() -> list[Path]:
    return sorted(path for path in _HERE.parent.rglob("*.*") if path.suffix in {".py", ".html", ".css", ".js", ".toml"})


@cache
def edition() -> str:
    """Tells a page that outlived its server whether the new one runs the same app, with the same tour."""
    sources = b"".join(path.read_bytes() for path in source_files())
    return hashlib.sha256(sources + repr(tour.served()).encode()).hexdigest()[:16]


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _import_map() -> dict[str, Any]:
    """Lets the scripts import one another as "lab/NAME.js", served or from a file alike."""
    return {
        "imports": {
            f"lab/{path.name}": _data_url("text/javascript", path.read_bytes() + f"//# sourceURL={path.name}".encode())
            for path in sorted((_HERE / "scripts").glob("*.js"))
        }
    }


def _description(plot: Plot) -> dict[str, Any]:
    """What the page's scripts need to know of a plot."""
    return {
        "layers": [
            {"name": layer.name, "line": layer.color, "fill": "surface" if layer.hollow else layer.color}
            | {"kind": layer.kind, "align": layer.align, "minor": layer.minor, "moves": layer.moves}
            for layer in plot.layers
        ],
        "click": plot.click,
        "settings": plot.settings,
        "equalAspect": plot.equal_aspect,
    }


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_HERE / "templates", _TABS]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    styles = [*sorted(_HERE.glob("styles/*.css")), *sorted(_TABS.glob("*/*.css"))]
    environment.filters |= {"rich": rich, "number": write_number, "description": _description}
    environment.globals |= {
        "product": TITLE,
        "version": __version__,
        "settings": SETTINGS,
        "methods": METHODS,
        "tabs": TABS,
        "steps": tour.served(),
        "palette": PALETTE,
        "icon": _data_url("image/svg+xml", (_HERE / "icon.svg").read_bytes()),
        "font": _data_url("font/woff2", (_HERE / "fonts" / "inter.woff2").read_bytes()),
        "styles": "\n".join(path.read_text(encoding="utf-8") for path in styles),
        "import_map": _import_map(),
        "bounds": {
            name: [write_number(end) for end in (setting.stops[0], setting.stops[-1])]
            for name, setting in SETTINGS.items()
            if hasattr(setting, "stops")
        },
    }
    return environment
