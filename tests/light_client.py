"""A visitor without a browser: it loads the page, joins its Panel session, and sends one request at a time."""

import itertools
import json
import re
from urllib.parse import urlencode, urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


class LightClient:
    """`host` and `origin` are only headers. `source` is the loopback address to connect from."""

    def __init__(self, url, origin=None, host=None, source=None, headers=None):
        self.url, self._source = url, source
        self._headers = {"Host": host or urlsplit(url).netloc, **(headers or {})}
        self.origin = origin or f"http://{self._headers['Host']}"
        self._ids, self._pieces = itertools.count(1), []
        self.values, self.plots, self.texts, self.pending = {}, {}, {}, {}

    def _request(self, url, **headers):
        return HTTPRequest(url, headers=self._headers | headers, network_interface=self._source, request_timeout=120)

    async def load(self, **settings):
        self.html = (await AsyncHTTPClient().fetch(self._request(f"{self.url}?{urlencode(settings)}"))).body.decode()
        self._keep(self._embedded("opening")["view"])
        self.name, self.edition, self.token = (
            re.search(pattern, self.html)[1]
            for pattern in ('data-page="(.*?)"', 'data-edition="(.*?)"', '"token":"(.*?)"')
        )
        return self

    async def connect(self):
        request = self._request(f"ws{self.url.removeprefix('http').rstrip('/')}/ws", Origin=self.origin)
        self.socket = await websocket_connect(request, compression_options={}, subprotocols=["bokeh", self.token])
        self.socket.protocol.set_nodelay(True)  # As browsers do.
        return self

    async def join(self):
        await self.connect()
        await self._read("ACK")
        self._write("PULL-DOC-REQ", {})
        self.document = (await self._read("PULL-DOC-REPLY"))["doc"]
        (self._channel,) = (root["id"] for root in self.document["roots"] if root["name"].endswith("ReactiveESM"))
        self._send_event("document_ready")
        await self.set()
        return self

    async def open(self, **settings):
        await self.load(**settings)
        return await self.join()

    def close(self):
        self.socket.close()

    def drop(self):
        """Ends the connection with no goodbye."""
        self.socket.protocol.stream.close()

    def ask(self, **settings):
        """Sends a request, and returns its id."""
        texts = {name: str(value) for name, value in settings.items()}
        return self.send({"set": texts}) if texts else self.send()

    def send(self, *steps):
        number = next(self._ids)
        self.say(id=number, steps=steps, link=self.link)
        return number

    def say(self, **message):
        self._send_event("data_event", model={"id": self._channel}, data=json.dumps({"page": self.name, **message}))

    async def reply_to(self, asked):
        while (message := await self.receive()).get("id") != asked:
            pass
        self._keep(message)
        return message

    async def set(self, **settings):
        """The reply, in which some things may be pending."""
        return await self.reply_to(self.ask(**settings))

    async def settle(self):
        """Asks for news, as the page does, until nothing is pending."""
        while any(self.pending.values()):
            assert (await self.receive())["news"]
            await self.set()
        return self

    async def record(self, stops):
        """A piece of the recording of α at the present settings."""
        self.say(record=stops, key=self.recordable)
        while "piece" not in (message := await self.receive()):
            pass
        return message["pack"]

    async def receive(self):
        text = ""
        while not text.endswith("\n"):
            text += await self.piece()
        return json.loads(text)

    async def piece(self):
        while not self._pieces:
            for event in (await self._read("PATCH-DOC"))["events"]:
                if event["kind"] == "MessageSent":
                    self._pieces.append(dict(event["msg_data"]["values"]["entries"])["data"][1])
        return self._pieces.pop(0)

    def _send_event(self, name, **values):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        self._write("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]})

    def _write(self, kind, content):
        """In Bokeh's protocol a message is three frames: a header, metadata and the content."""
        for frame in ({"msgid": "0", "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(frame))

    async def _read(self, kind):
        while True:
            header, _, content = [await self._frame() for _ in range(3)]
            if json.loads(header)["msgtype"] == kind:
                return json.loads(content)

    async def _frame(self):
        if (frame := await self.socket.read_message()) is None:
            raise ConnectionResetError(f"closed with code {self.socket.close_code}")
        return frame

    def _embedded(self, name):
        return json.loads(re.search(f'<script id="{name}" type="application/json">(.*?)</script>', self.html)[1])

    def _keep(self, view):
        self.link, self.pending = view["link"], view.get("pending", {})
        self.recordable = view.get("recordable")
        self.values |= view["values"]
        self.texts |= view["texts"]
        for name, change in view["plots"].items():
            self.plots[name] = self.plots.get(name, {}) | change["layers"]
