"""A visitor without a browser: it loads the page, joins its session, and sends one request at a time."""

import itertools
import json
import re
from urllib.parse import urlencode, urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


class LightClient:
    def __init__(self, url, origin=None):
        self.url, self.origin = url, origin or f"http://{urlsplit(url).netloc}"
        self._ids = itertools.count(1)

    async def open(self, **settings):
        self.html = (await AsyncHTTPClient().fetch(f"{self.url}?{urlencode(settings)}")).body.decode()
        token = re.search(r'"token":\s*"([^"]+)"', self.html)[1]
        request = HTTPRequest(f"ws{self.url.removeprefix('http')}/ws", headers={"Origin": self.origin})
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self._socket.protocol.set_nodelay(True)  # As browsers do.
        await self._receive("ACK")
        self._send("PULL-DOC-REQ", {})
        content = await self._receive("PULL-DOC-REPLY")
        roots = content["doc"]["roots"]
        self._channel = next(root["id"] for root in roots if "esm" in root.get("attributes", {}))
        self._send_event("document_ready")
        return self

    def close(self):
        self._socket.close()

    def drop(self):
        """Ends the connection with no goodbye."""
        self._socket.protocol.stream.close()

    def ask(self, **settings):
        """Sends a request, and returns its id."""
        request = {
            "id": next(self._ids),
            "steps": [{"set": {name: str(value) for name, value in settings.items()}}],
        }
        self._send_event("data_event", model={"id": self._channel}, data=json.dumps(request))
        return request["id"]

    async def set(self, **settings):
        asked = self.ask(**settings)
        (event,) = (await self._receive("PATCH-DOC"))["events"]
        reply = json.loads(dict(event["msg_data"]["values"]["entries"])["data"])
        assert reply["id"] == asked
        return reply

    def _send(self, kind, content):
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    def _send_event(self, name, **values):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        self._send("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]})

    async def _receive(self, kind):
        """The content of the next message of this kind."""
        while True:
            header, _, content = [json.loads(await self._socket.read_message()) for _ in range(3)]
            assert header["msgtype"] != "ERROR", content
            if header["msgtype"] == kind:
                return content
