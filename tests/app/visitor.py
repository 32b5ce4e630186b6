"""A session without a server or a browser."""

import asyncio
import base64
import html
import itertools
import json
import re

from sparsity_lab.server.session import Session
from sparsity_lab.settings import link
from tests.columns import decoded

LOOP = asyncio.new_event_loop()


async def _called(function, *arguments):
    return function(*arguments)


class Visit:
    """Keeps what a page would show. Unless told otherwise, it waits until no plot or text is out of date.

    With `here`, the opening view is computed in this process, whose caches the test then shares, and not in the pool.
    """

    def __init__(self, query="", settle=True, here=False):
        self.replies, self._ids, self._arrived = [], itertools.count(1), asyncio.Event()
        self.values, self.texts, self.plots, self._layers, self.deliveries = {}, {}, {}, {}, []
        self.notices, self.news = [], 0
        self.session = Session(link.parse(query), self._receive)
        self.settings = self.session.settings
        if here:
            self.session.compute_now()
        self._receive(LOOP.run_until_complete(_called(self.session.opening)))
        if settle:
            self.settle()

    def _receive(self, message):
        message = json.loads(json.dumps(message, allow_nan=False))
        self._arrived.set()
        if message.get("news"):
            self.news += 1
            return
        self.replies.append(message)
        self.notices += message["notices"]
        self.values |= message.get("values", {})
        self.texts |= message.get("texts", {})
        self.deliveries += [message[kind] for kind in ("file", "snippet") if kind in message]
        for name, change in message.get("plots", {}).items():
            self.plots[name] = change
            self._layers |= {(name, layer): decoded(data) for layer, data in change["layers"].items()}

    def wait(self, condition):
        async def waiting():
            async with asyncio.timeout(300):
                while not condition():
                    self._arrived.clear()
                    await self._arrived.wait()

        LOOP.run_until_complete(waiting())

    def ask(self, *steps):
        """One request, and its reply."""
        self.news, number = 0, next(self._ids)
        LOOP.run_until_complete(_called(self.session.respond, {"id": number, "steps": list(steps)}))
        self.wait(lambda: self.replies[-1].get("id") == number)
        return self.replies[-1]

    @property
    def pending(self):
        return self.replies[-1].get("pending", {"plots": [], "texts": [], "more": False})

    def settle(self, extras=False):
        """With `extras`, downloads and the layers that come last are waited for too."""
        while self.pending["plots"] or self.pending["texts"] or (extras and (self.pending["more"] or self.news)):
            self.wait(lambda: self.news or "id" not in self.replies[-1])
            self.ask()
        return self

    def request(self, *steps):
        """Returns the first reply. `notices` holds those of this request."""
        self.notices = []
        reply = self.ask(*steps)
        self.settle()
        return reply

    def set(self, **values):
        return self.request({"set": {name: str(value) for name, value in values.items()}})

    def _delivered(self, step):
        self.request(step)
        self.settle(extras=not self.deliveries)
        return self.deliveries.pop() if self.deliveries else None

    def snippet(self):
        return self._delivered({"action": "snippet"})

    def download(self, plot, file_format):
        return base64.b64decode(self._delivered({"action": "download", "plot": plot, "format": file_format})["content"])

    @property
    def link(self):
        return self.replies[-1]["link"]

    def words(self, name):
        """A text of the tab in view, without its markup."""
        return html.unescape(re.sub(r"<[^>]*>", "", self.texts[f"{self.settings.tab}/{name}"].replace("<sub>", "_")))

    def layer(self, plot, name):
        return self._layers[plot, name]

    def frames(self):
        """In full precision, by the plot's name."""
        return {plot.name: plot.frame(self.session.values()) for plot in self.session.tab.view.plots}
