"""A visitor without a browser: it loads the page, joins its session, and sends one request at a time."""

import itertools
import json
import re
from urllib.parse import urlencode, urlsplit

import numpy as np
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


def _models(tree):
    """Every model that a serialized document spells out."""
    if isinstance(tree, dict):
        if tree.get("type") == "object" and "id" in tree:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _models(branch)


class LightClient:
    def __init__(self, url, origin=None):
        self.url, self.origin = url, origin or f"http://{urlsplit(url).netloc}"
        self._ids = itertools.count(1)
        self._data = {}

    async def open(self, **settings):
        self.html = (await AsyncHTTPClient().fetch(f"{self.url}?{urlencode(settings)}")).body.decode()
        token = re.search(r'"token":\s*"([^"]+)"', self.html)[1]
        request = HTTPRequest(f"ws{self.url.removeprefix('http')}/ws", headers={"Origin": self.origin})
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        await self._receive("ACK")
        self._send("PULL-DOC-REQ", {})
        content, _ = await self._receive("PULL-DOC-REPLY")
        roots = content["doc"]["roots"]
        self._channel = next(root["id"] for root in roots if "esm" in root.get("attributes", {}))
        self._own_models = {model["id"] for model in _models(roots)}
        self._sources = {
            (root["attributes"]["name"], layer["attributes"]["name"]): layer["attributes"]["data_source"][
                "id"
            ]
            for root in roots
            for layer in root.get("attributes", {}).get("renderers", ())
        }
        self._send_event("document_ready")
        return self

    def close(self):
        self._socket.close()

    async def set(self, **settings):
        """The reply, once it has come with all of its data."""
        request = {
            "id": next(self._ids),
            "steps": [{"set": {name: str(value) for name, value in settings.items()}}],
        }
        self._send_event("data_event", model={"id": self._channel}, data=json.dumps(request))
        reply = None
        while reply is None:
            content, buffers = await self._receive("PATCH-DOC")
            for event in content["events"]:
                if event["kind"] == "MessageSent":
                    reply = json.loads(dict(event["msg_data"]["values"]["entries"])["data"])
                elif event["kind"] == "ColumnDataChanged":
                    assert event["model"]["id"] in self._own_models, "data came for another page's plot"
                    self._data[event["model"]["id"]] = event["data"]["entries"], buffers
        assert reply["id"] == request["id"]
        return reply

    def column(self, plot, layer, name):
        """Of a layer that has changed since the page opened."""
        entries, buffers = self._data[self._sources[plot, layer]]
        return np.frombuffer(buffers[dict(entries)[name]["array"]["data"]["id"]], np.float32)

    def _send(self, kind, content):
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    def _send_event(self, name, **values):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        self._send(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]}
        )

    async def _receive(self, kind):
        """The content and the buffers of the next message of this kind."""
        read = self._socket.read_message
        while True:
            header, _, content = [json.loads(await read()) for _ in range(3)]
            buffers = {
                json.loads(await read())["id"]: await read() for _ in range(header.get("num_buffers", 0))
            }
            assert header["msgtype"] != "ERROR", content
            if header["msgtype"] == kind:
                return content, buffers
