"""Run once by the server, as it starts."""

import gc

from bokeh.document import Document

from .page import templates
from .session import Session


def on_server_loaded(_context: object) -> None:
    """Open the first tab for nobody, so that its figures, curves and template are ready for a visitor."""
    Session(Document(), {}, send=lambda _: None).opening()
    templates().get_template("served.html")
    # What exists by now stays for good, and walking it in each full collection would stall every slider.
    gc.collect()
    gc.freeze()
