"""The life of a page on a real server, run in this process so that its objects can be inspected."""

import asyncio
import gc
import logging
import socket
import weakref

import numpy as np
import pytest
from panel.io.server import get_server
from panel.io.state import set_curdoc
from tornado.httpclient import AsyncHTTPClient, HTTPClientError
from tornado.websocket import WebSocketClosedError

from sparsity_lab.drawing.encoding import encoded
from sparsity_lab.server import application, bundles, channel, internals
from tests.columns import decoded_column
from tests.light_client import LightClient


@pytest.fixture
def sessions(monkeypatch):
    """A weak reference to each session that is made."""
    made, make = [], channel.Session

    def recorded(*arguments):
        session = make(*arguments)
        made.append(weakref.ref(session))
        return session

    monkeypatch.setattr(channel, "Session", recorded)
    return made


@pytest.fixture
def on_a_server(monkeypatch):
    """Without the tuning of the process, which is not the tests' own."""
    monkeypatch.setattr(application._Hooks, "on_server_loaded", lambda *_: None)

    async def run(visit, options):
        server = get_server({"/app": application.application()}, address="127.0.0.1", **options)
        server.start()
        try:
            await asyncio.wait_for(visit(f"http://localhost:{server.port}/app", server), 60)
        finally:
            server.stop()

    return lambda visit, **options: asyncio.run(run(visit, options))


async def until_freed(sessions):
    while any(session() for session in sessions):
        await asyncio.sleep(0.1)
        gc.collect()


@pytest.mark.slow
def test_a_page_keeps_the_session_that_opened_it_until_it_leaves(on_a_server, sessions):
    async def visit(url, _):
        for count, leave in enumerate((LightClient.close, LightClient.drop, lambda one: one.say(leaving=True)), 1):
            client = await (await LightClient(url).open()).settle()
            assert (await client.set())["plots"] == {}
            assert len(sessions) == count
            leave(client)
            await until_freed(sessions)

    on_a_server(visit)


@pytest.mark.parametrize(("error", "is_logged"), [(WebSocketClosedError, False), (ValueError, True)])
def test_a_write_to_a_closed_page_leaves_no_traceback(error, is_logged, caplog, monkeypatch):
    async def fail():
        asyncio.get_running_loop().create_future().set_exception(error())

    monkeypatch.setattr(logging.getLogger("asyncio"), "filters", [application._is_news])
    asyncio.run(fail())
    assert ("never retrieved" in caplog.text) == is_logged


@pytest.mark.slow
def test_a_silent_page_loses_its_session_and_gets_the_whole_view_when_it_speaks(on_a_server, sessions, monkeypatch):
    async def visit(url, _):
        with monkeypatch.context() as patched:
            patched.setattr(channel, "ROUND_SECONDS", 0.01)
            client = await LightClient(url).load(alpha=1.3, norm="L1")
            await until_freed(sessions)
        client.values, client.plots = {}, {}
        await (await client.join()).settle()
        assert (client.values["alpha"], client.values["norm"]) == ("1.3", "L1")
        assert set(client.plots) == {"density", "selection", "error", "geometry"}
        client.close()

    on_a_server(visit)


@pytest.mark.slow
def test_heartbeats_come_back_and_long_messages_come_in_pieces_without_delay(on_a_server, monkeypatch):
    async def visit(url, server):
        client = await (await LightClient(url).open()).settle()
        (connection,) = server.get_sessions()[0]._subscribed_connections
        assert connection._socket.ws_connection.stream.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        client.say()
        while await client.piece():
            pass
        monkeypatch.setattr(channel, "PIECE_LENGTH", 100)
        client.ask(theme="dark")
        assert len(await client.piece()) == 100
        client.close()

    on_a_server(visit)


@pytest.mark.slow
def test_a_message_neither_overtakes_an_earlier_one_nor_cuts_into_its_pieces(on_a_server, sessions, monkeypatch):
    """A job's result is sent with no current document, and a timer's reply with the page's own."""
    monkeypatch.setattr(channel, "PIECE_LENGTH", 1000)
    messages = [{"number": number, "text": "x" * 2500} for number in range(6)]

    async def visit(url, server):
        client = await (await LightClient(url).open()).settle()
        (document,) = (session.document for session in server.get_sessions())
        for message in messages:
            with set_curdoc(document if message["number"] % 2 else None):
                sessions[0]()._send(message)
            await asyncio.sleep(0)
        assert [await client.receive() for _ in messages] == messages
        client.close()

    on_a_server(visit)


@pytest.mark.slow
def test_a_server_that_cannot_check_refuses(on_a_server, monkeypatch):
    async def visit(url, _):
        client = await LightClient(url).open()
        monkeypatch.setattr(internals, "_refusal", lambda handler: handler.renamed_by_an_upgrade)
        with pytest.raises(HTTPClientError, match=r"403.*cannot check"):
            await LightClient(url).load()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.set(alpha=1), 1)
        client.close()

    on_a_server(visit)


@pytest.mark.slow
def test_the_bundles_are_panels_own_files_compressed_or_plain_as_asked(on_a_server):
    bodies = []

    async def visit(url, _):
        for address in bundles.addresses(url.removesuffix("app")).values():
            packed, plain = [
                await AsyncHTTPClient().fetch(address, decompress_response=accepts) for accepts in (True, False)
            ]
            assert packed.body == plain.body
            bodies.append((plain.body, int(packed.headers["Content-Length"])))

    on_a_server(visit)
    on_a_server(visit, extra_patterns=bundles.compressed_routes())
    count = len(bundles.FILES)
    for (panels, _), (ours, length) in zip(bodies[:count], bodies[count:], strict=True):
        assert ours == panels
        assert length < len(ours) / 2


def test_a_column_arrives_with_nothing_lost():
    noise = np.random.default_rng(0).integers(0, 2**32, 500, np.uint32).view(np.float32)
    edges = [np.nan, np.inf, -np.inf, 0, 1e-45, -3e38, 3e38]
    for values in ([], [1], [-1, 1], [2, 0, -2], [1, np.nan, 3, 3, np.nan, 1], [1, 2, 3, 1], edges, noise):
        column = np.array(values, np.float32)
        np.testing.assert_array_equal(decoded_column(encoded(column)), column)
