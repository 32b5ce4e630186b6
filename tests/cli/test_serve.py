"""`sparsity-lab serve`, as a real process. Nothing here connects to anything but loopback."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from tornado.httpclient import HTTPClientError

import sparsity_core as sc
from sparsity_lab.cli import main, serve
from tests.browser.harness import Server, free_port
from tests.columns import decoded
from tests.light_client import LightClient

COMMAND = [sys.executable, "-c", "import sys, sparsity_lab.cli as cli; sys.exit(cli.main())"]


def served(folder, *options):
    port = free_port()
    return Server([*COMMAND, "serve", "--port", str(port), *options], port, cwd=folder)


def visit(server, host="localhost", origin=None):
    """Moves α and checks the plotted error. Returns the page's HTML."""

    async def move():
        client = LightClient(f"http://{host}:{server.port}/app", origin and f"http://{origin}:{server.port}")
        await (await client.open()).set(alpha=1.3)
        await client.settle()
        client.close()
        expected = sc.solve(1.3, norm="L0").generalization_error
        assert decoded(client.plots["error"]["current"])["y"] == pytest.approx([expected])
        return client.html

    return asyncio.run(move())


async def leave_before_the_reply(server):
    for field in (3, 30):
        client = await LightClient(server.url).open(tab="theory")
        await client.set(alpha=1)
        client.ask(field=field)
        await asyncio.sleep(0.03)  # The curve takes longer than this.
        client.drop()


def listening(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {connection.laddr.ip for connection in connections if connection.status == psutil.CONN_LISTEN}


@pytest.mark.slow
def test_by_default_it_serves_this_machine_only_from_any_folder_and_quietly_until_ctrl_c(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('another app')")
    with served(tmp_path) as server:
        asyncio.run(leave_before_the_reply(server))
        for host in ("localhost", "127.0.0.1"):
            html = visit(server, host)
        assert "<title>Sparsity Lab</title>" in html
        assert 'src="http' not in html
        assert listening(server) == {"127.0.0.1"}
        if os.name == "posix":
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(30) == 0
        assert server.log == f"Sparsity Lab is at {server.url}\nPress Ctrl-C to stop.\n"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="127.0.0.2 is not a loopback address there")
def test_share_admits_the_named_host_and_this_machines_names_but_no_other(tmp_path):
    with served(tmp_path, "--share", "127.0.0.2") as server:
        visit(server, "127.0.0.2")
        assert f"Share this address: http://127.0.0.2:{server.port}/app\n" in server.log
        assert listening(server) == {"0.0.0.0"}
        # The origin is only a header: these connect to localhost.
        for origin in ("localhost", socket.gethostname(), *serve._own_addresses()[:1]):
            visit(server, origin=origin)
        for origin in ("127.0.0.3", "localhost.example"):
            with pytest.raises(HTTPClientError, match="403"):
                visit(server, origin=origin)


def test_the_address_to_share_is_that_of_the_likeliest_live_interface(monkeypatch):
    addresses = {
        "lo": "127.0.0.1",
        "en5": "169.254.3.4",
        "docker0": "172.17.0.1",
        "eth0": "192.0.2.1",
        "wlan0": "192.0.2.7",
    }
    six = SimpleNamespace(family=socket.AF_INET6, address="2001:db8::1")
    entries = {name: [six, SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in addresses.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {"eth0": SimpleNamespace(isup=False)})
    assert serve._own_addresses() == ["192.0.2.7", "172.17.0.1", "169.254.3.4"]
    assert serve._invitation(serve._own_addresses(), 81).startswith("Share this address: http://192.0.2.7:81/app\n")
    assert "no network address" in serve._invitation([], 81)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--port 0", "the port must be"),
        ("--port 65536", "the port must be"),
        ("--port http", "--port"),
        ("--share *", "not a host name"),
        ("--share *.example", "not a host name"),
        ("--share laptop:5006", "not a host name"),
        ("--share http://laptop", "not a host name"),
        ("--share=", "not a host name"),
    ],
)
def test_bad_options_get_one_line(options, cause, capsys):
    assert main(["serve", *options.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.slow
def test_a_busy_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = subprocess.run([*COMMAND, "serve", f"--port={port}"], capture_output=True, text=True, timeout=90)
    assert (ended.returncode, ended.stdout) == (2, "")
    assert ended.stderr == f"sparsity-lab: cannot listen on port {port}: it is in use. Choose another with --port\n"
