"""Who may use the app, with real servers. Host and Origin are only headers: every connection is to loopback."""

import asyncio
import re
import shutil
import sys
from urllib.parse import urljoin

import pytest
from bokeh.util.token import generate_jwt_token
from tornado.httpclient import AsyncHTTPClient, HTTPClientError
from tornado.websocket import WebSocketClosedError

from tests.browser.harness import ROOT, Server, free_port, own_command
from tests.light_client import LightClient
from tests.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "darwin", reason="it has no 127.0.0.2")]

ELSEWHERE = "127.0.0.2"
"""Stands in for another machine."""


def admitted(server, host, origin=None, source="127.0.0.1", **headers):
    """Whether the page opens, and whether its websocket answers, given a good token by this machine."""

    async def opens(attempt):
        try:
            await attempt
        except HTTPClientError as error:
            return {403: False}[error.code]
        except (ConnectionResetError, WebSocketClosedError):
            return False
        return True

    async def visit():
        url, named = f"http://127.0.0.1:{server.port}/app", f"http://{origin or host}".format(server.port)
        client = LightClient(url, named, host.format(server.port), source, headers)
        page, own = await opens(client.load()), await LightClient(url).load()
        client.name, client.token, client.link = own.name, own.token, own.link
        if live := await opens(client.join()):
            client.close()
        return page, live

    return asyncio.run(visit())


BOTH, PAGE_ONLY, NEITHER = (True, True), (True, False), (False, False)


@pytest.mark.parametrize("start", [lambda: Server(options=["--use-xheaders"]), own_command], ids=["panel", "own"])
def test_unless_it_is_shared_only_this_machine_may_use_it(start):
    with start() as server:
        for host in ("localhost:{}", "LocalHost:{}", "127.0.0.1:{}", "[::1]:{}", "localhost:1"):
            assert admitted(server, host) == BOTH
        for host in ("lab.example:{}", "localhost.example:{}", "192.0.2.7:{}", "0.0.0.0:{}"):
            assert admitted(server, host) == NEITHER
            assert admitted(server, host, origin="localhost:{}") == NEITHER
            assert admitted(server, "localhost:{}", origin=host) == PAGE_ONLY
        assert admitted(server, "localhost:{}", origin="localhost:1") == PAGE_ONLY
        assert admitted(server, "localhost:{}", source=ELSEWHERE) == NEITHER
        assert admitted(server, "localhost:{}", source=ELSEWHERE, **{"X-Real-Ip": "127.0.0.1"}) == NEITHER
        with pytest.raises(HTTPClientError) as refused:
            asyncio.run(LightClient(server.url, host="lab.example").load())
        assert "--share HOST" in refused.value.response.body.decode()
        assert "--share HOST" in server.log
        assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (lambda: Server(options=["--allow-websocket-origin", "lab.example"]), "lab.example"),
        (lambda: own_command("--share", "lab.example"), "lab.example:{}"),
    ],
    ids=["panel", "own"],
)
def test_once_shared_anyone_may_use_it_under_the_shared_name_and_no_other(start, name):
    with start() as server:
        assert admitted(server, name, source=ELSEWHERE) == BOTH
        assert admitted(server, "upstream:{}", origin=name, source=ELSEWHERE) == BOTH  # As through a proxy.
        assert admitted(server, "localhost:{}") == BOTH
        assert admitted(server, "other.example:{}", source=ELSEWHERE) == PAGE_ONLY
        assert admitted(server, name, origin="other.example:{}") == PAGE_ONLY


def test_panels_password_guards_the_websocket_too():
    async def connect(server):
        client = LightClient(server.url)
        client.token = generate_jwt_token("session")
        with pytest.raises(HTTPClientError, match="403"):
            await client.connect()

    with Server(options=["--basic-auth", "a test", "--cookie-secret", "a test"]) as server:
        asyncio.run(connect(server))


def test_it_serves_with_threads_under_a_prefix_and_leaves_another_app_alone(tmp_path):
    (other := tmp_path / "other.py").write_text("import panel as pn\npn.panel('Another app').servable()")

    async def status(name):
        url = f"http://127.0.0.1:{server.port}/lab/{name}"
        return (await AsyncHTTPClient().fetch(url, headers={"Host": "lab.example.org"}, raise_error=False)).code

    async def visit(server):
        url = server.url.replace("/app", "/lab/app")
        client = await (await LightClient(url).open(tab="theory", topic="curves")).settle()
        assert client.plots
        assert all(any(not layer["x"].startswith("0 ") for layer in plot.values()) for plot in client.plots.values())
        for address in (url, f"{url}/"):
            scripts = re.findall(r'="(\.[^"]*\.js\?[^"]*)"', (await LightClient(address).open()).html)
            assert len(scripts) == 6
            for script in scripts:
                await AsyncHTTPClient().fetch(urljoin(address, script))

    port = free_port()
    options = ["--address", "127.0.0.1", "--port", str(port), "--num-threads", "2", "--prefix", "lab"]
    with Server([sys.executable, "-m", "panel", "serve", "app", other, *options], port) as server:
        asyncio.run(visit(server))
        assert [asyncio.run(status(name)) for name in ("other", "app")] == [200, 403]
        assert "Traceback" not in server.log


@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
def test_with_several_processes_a_page_works_whichever_gets_its_websocket():
    async def visit(server):
        clients = await asyncio.gather(*(LightClient(server.url).open(alpha=1.3) for _ in range(8)))
        for client in clients:
            await client.set(norm="L1")
            await client.settle()
            assert (client.values["alpha"], client.values["norm"], len(client.plots)) == ("1.3", "L1", 4)
            assert "https://" not in str(client.document)

    with Server(options=["--num-procs", "2"]) as server:
        asyncio.run(visit(server))
        assert "Traceback" not in server.log


def test_with_dev_an_edit_is_served_and_old_pages_are_told_to_reload(tmp_path):
    shutil.copytree(ROOT / "app", tmp_path / "app", ignore=shutil.ignore_patterns("__pycache__"))
    template = tmp_path / "app/sparsity_lab/page/templates/base.html"

    async def load():
        try:
            return await LightClient(server.url).load()
        except (OSError, HTTPClientError):
            return None

    async def move():
        return await (await LightClient(server.url).open()).set(alpha=1.3)

    with Server(cwd=tmp_path, options=["--dev"]) as server:
        assert asyncio.run(move())["values"]["alpha"] == "1.3"
        before = asyncio.run(load())

        def edited():
            template.write_text(template.read_text().replace("<body>", "<body data-edited>"))
            client = asyncio.run(load())
            return client if client and "data-edited" in client.html else None

        assert wait_until(edited, 120).edition != before.edition
        assert "Traceback" not in server.log
