"""A TCP proxy on loopback that counts bytes, and can be slow or far away, stall, or keep websockets out."""

import socket
import threading
import time
from contextlib import suppress
from queue import SimpleQueue


class Proxy:
    """Clear `flowing` to stall everything, and `upgrading` to hold new websockets back."""

    def __init__(self, port, bits_a_second=None, drops_upgrade=False, round_trip=0):
        self._delay = round_trip / 2
        self._target, self.bits_a_second, self.drops_upgrade = port, bits_a_second, drops_upgrade
        self.flowing, self.upgrading = threading.Event(), threading.Event()
        self.flowing.set()
        self.upgrading.set()
        self.websockets = 0
        self._sizes, self._sockets = [], []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://localhost:{self._listener.getsockname()[1]}/app"

    def __enter__(self):
        self._start(self._accept)
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()
        self.flowing.set()
        self.upgrading.set()

    @property
    def bytes(self):
        """In both directions."""
        return sum(self._sizes)

    def cut(self):
        while self._sockets:
            with self._sockets.pop() as connection, suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _start(self, work, *arguments):
        def run():
            with suppress(OSError):
                work(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            far = socket.create_connection(("127.0.0.1", self._target))
            for source, sink in ((near, far), (far, near)):
                self._sockets.append(source)
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                arrivals = SimpleQueue()
                self._start(self._take_in, source, arrivals)
                self._start(self._pass_on, arrivals, sink)

    def _take_in(self, source, arrivals):
        """Apart from passing on, so that data under way do not delay those behind them."""
        with suppress(OSError):
            while data := source.recv(4096):
                arrivals.put((data, time.monotonic() + self._delay))
        arrivals.put(None)

    def _pass_on(self, arrivals, sink):
        for data, due in iter(arrivals.get, None):
            if (early := due - time.monotonic()) > 0:
                time.sleep(early)
            if data.startswith(b"GET") and b"Upgrade: websocket\r\n" in data:
                self.upgrading.wait()
                self.websockets += 1
                if self.drops_upgrade:
                    data = data.replace(b"Upgrade: websocket\r\n", b"")
            self.flowing.wait()
            if self.bits_a_second:
                time.sleep(8 * len(data) / self.bits_a_second)
            self._sizes.append(len(data))
            sink.sendall(data)
        self.flowing.wait()
        sink.shutdown(socket.SHUT_WR)
