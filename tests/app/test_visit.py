"""The life of a page on a real server, run in this process so that its objects can be counted."""

import asyncio
import gc
import weakref

from bokeh.application.handlers import FunctionHandler
from panel.io.application import Application
from panel.io.server import get_server
from panel.io.state import set_curdoc

from app import visit
from app.session import Session
from tests.light_client import LightClient


def test_a_closed_page_is_freed(monkeypatch):
    sessions = []

    def recorded(*arguments):
        session = Session(*arguments)
        sessions.append(weakref.ref(session))
        return session

    async def come_and_go():
        server = get_server(
            {"/app": Application(FunctionHandler(serve))},
            address="127.0.0.1",
            check_unused_sessions_milliseconds=50,
            unused_session_lifetime_milliseconds=1500,
        )
        server.start()
        try:
            for alpha in (1, 2):
                client = await LightClient(f"http://localhost:{server.port}/app").open()
                await client.set(alpha=alpha)
                assert sessions[-1]().state.alpha == alpha
                client.close()
            for _ in range(100):
                await asyncio.sleep(0.2)
                if not server.get_sessions("/app"):
                    break
            await asyncio.sleep(0.2)
            gc.collect()
            assert not any(session() for session in sessions)
        finally:
            server.stop()

    def serve(document):
        with set_curdoc(document):
            visit.serve_visitor()

    monkeypatch.setattr(visit, "Session", recorded)
    asyncio.run(come_and_go())
