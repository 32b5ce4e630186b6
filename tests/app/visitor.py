"""A session without a server or a browser."""

import itertools
import json

from bokeh.document import Document

from app.session import Session
from app.state import link


class Visit:
    def __init__(self, query=""):
        self.replies, self._ids = [], itertools.count(1)
        self.session = Session(Document(), link.parse(query), self._receive)
        self.state, self.texts, self.plots = self.session.state, {}, {}
        self._receive(self.session.opening)

    def _receive(self, reply):
        self.replies.append(json.loads(json.dumps(reply, allow_nan=False)))
        self.texts |= reply.get("texts", {})
        self.plots |= reply.get("plots", {})

    def request(self, *steps):
        self.session.respond({"id": next(self._ids), "steps": list(steps)})
        return self.replies[-1]

    def set(self, **values):
        return self.request({"set": {name: str(value) for name, value in values.items()}})

    def layer(self, plot, name):
        renderers = self.session.plots[plot].figure.renderers
        return next(renderer for renderer in renderers if renderer.name == name).data_source.data
