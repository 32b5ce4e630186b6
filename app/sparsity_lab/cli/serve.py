"""`sparsity-lab serve`: the app, for this machine or for the room."""

import argparse
import errno
import ipaddress
import logging
import os
import re
import socket

from sparsity_core.model import Range, shown

from .options import Commands, add_tour_option

_PORT = Range("the port", 1, 65535)
_HOST_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", re.ASCII | re.IGNORECASE)
_LOOPBACK, _EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
_VIRTUAL_INTERFACES = ("docker", "br-", "bridge", "veth", "virbr", "vbox", "vmnet", "tun", "utun", "wg")
"""How the names of container bridges and tunnels begin. The room is seldom at their other end."""


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="run the app, at /app")
    parser.add_argument("--port", type=int, default=5006, metavar="N", help="(default %(default)s)")
    parser.add_argument(
        "--share",
        nargs="?",
        const=[],
        type=lambda text: [_host_name(text)],
        metavar="HOST",
        help="let anyone on the network in, with no password, and print the address to give them; "
        "name the HOST by which they reach this machine if the printed one is wrong",
    )
    add_tour_option(parser)
    parser.set_defaults(run=run)


def _host_name(text: str) -> str:
    if not _HOST_NAME.fullmatch(text):
        raise argparse.ArgumentTypeError(
            f"{shown(text)} is not a host name or an IPv4 address (leave out http:// and the port)"
        )
    return text.lower()


def _own_addresses() -> list[str]:
    """This machine's IPv4 addresses, the likeliest first. Bokeh cannot allow an IPv6 origin."""
    import psutil

    down = {name for name, status in psutil.net_if_stats().items() if not status.isup}
    found = [
        (interface.lower().startswith(_VIRTUAL_INTERFACES), ipaddress.IPv4Address(entry.address))
        for interface, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and interface not in down
    ]
    found.sort(key=lambda pair: (pair[1].is_link_local, pair[0]))
    return list(dict.fromkeys(str(address) for _, address in found if not address.is_loopback))


def _own_names() -> list[str]:
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    return [name, short, f"{short}.local"] if _HOST_NAME.fullmatch(name) else []


def _invitation(hosts: list[str], port: int) -> str:
    if not hosts:
        return "This machine has no network address. Join a network and start again, or use --share HOST."
    first, *others = (f"http://{host}:{port}/app" for host in hosts)
    return "\n".join([f"Share this address: {first}", *(f"  or, on another network: {url}" for url in others)])


def run(arguments: argparse.Namespace) -> int:
    port, shared = _PORT.integer(arguments.port), arguments.share is not None
    hosts, lines = ["localhost", _LOOPBACK], [f"Sparsity Lab is at http://localhost:{port}/app"]
    if shared:
        addresses = _own_addresses()
        hosts += [*arguments.share, *addresses, *_own_names()]
        lines.append(_invitation(arguments.share or addresses, port))

    if arguments.tour:
        from sparsity_lab.tabs import tour
        from sparsity_lab.tabs.lesson import read_lesson

        tour.serve(read_lesson(arguments.tour))

    from panel.io.server import get_server

    from sparsity_lab.server.application import application
    from sparsity_lab.server.bundles import compressed_routes

    logging.basicConfig(format="%(asctime)s %(message)s")
    # Its only warning is that a visitor left before the reply.
    logging.getLogger("bokeh.server.views.ws").setLevel(logging.ERROR)
    try:
        # This also makes Ctrl-C stop the event loop.
        server = get_server(
            {"/app": application()},  # type: ignore[dict-item]
            port=port,
            address=_EVERY_INTERFACE if shared else _LOOPBACK,
            websocket_origin=[f"{host}:{port}" for host in dict.fromkeys(hosts)],
            extra_patterns=compressed_routes(),
            compress_response=True,
            websocket_compression_level=3,
        )
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise OSError(f"cannot listen on port {port}: {cause}. Choose another with --port") from None
    server.start()
    print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)
    server.io_loop.start()
    server.stop()
    return 0
