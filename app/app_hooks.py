"""Run once by the server, as it starts."""

from bokeh.document import Document

from .page import templates
from .session import Session


def on_server_loaded(_context: object) -> None:
    """Open the first tab for nobody, so that the first visitor finds its figures, curves and template ready."""
    Session(Document(), {}, send=lambda _: None)
    templates().get_template("served.html")
