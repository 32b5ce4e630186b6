"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PROJECTOR, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
LAPTOP = {"width": 1366, "height": 650}
"""What a browser leaves of a 1366×768 screen."""
PATIENCE_MS = 120_000
"""Other tests share the cores, so only a wait this long means that something hangs."""
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1"


def find_chromium():
    """The headless shell comes first: it has no window of its own to draw, so a page opens in half the time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`panel serve app`, or any command that listens on `port`."""

    def __init__(self, command=None, port=None, cwd=ROOT, app="app", options=(), environment=None):
        self.port = port or free_port()
        self.url = f"http://localhost:{self.port}/{Path(app).stem}"
        default = [
            sys.executable,
            "-m",
            "panel",
            "serve",
            app,
            "--address",
            "127.0.0.1",
            "--port",
            str(self.port),
        ]
        self._command, self._cwd = command or [*default, *options], cwd
        self._environment = environment

    def __enter__(self):
        self._log = tempfile.NamedTemporaryFile("a", suffix=".log")
        self.process = subprocess.Popen(
            self._command, cwd=self._cwd, env=self._environment, stdout=self._log, stderr=subprocess.STDOUT
        )
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=1):
                return self
            time.sleep(0.1)
        log = self.log
        self.__exit__()
        raise RuntimeError(f"the server did not start:\n{log}")

    def __exit__(self, *_):
        with contextlib.suppress(psutil.NoSuchProcess):
            family = psutil.Process(self.process.pid).children(recursive=True)
            self.process.terminate()
            for child in family:  # With --num-procs they would outlive it.
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.terminate()
        self.process.wait()
        self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text(encoding="utf-8", errors="replace")


def own_command(*options, **place):
    port = free_port()
    main = "import sys, sparsity_lab.cli as cli; sys.exit(cli.main())"
    return Server([sys.executable, "-c", main, "serve", "--port", str(port), *options], port, **place)


@contextlib.contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=[ONLY_LOOPBACK]) as browser,
    ):
        yield browser


SETTLED = """() => {
  const lab = window.sparsityLab
  const inView = Object.values(lab?.cards ?? {}).filter(card => !card.element.closest("[hidden]"))
  return lab?.gate.idle && !lab.pending && inView.every(card => card.view?.has_finished() && card.area)
}"""
GO = """query => {
  history.replaceState(null, "", `?${query}`)
  dispatchEvent(new PopStateEvent("popstate"))
}"""
LAYER = """([plot, layer]) => {
  const {data} = sparsityLab.cards[plot].view.model.renderers.find(({name}) => name == layer).data_source
  const column = name => data instanceof Map ? data.get(name) : data[name]
  return [[...column("x")], [...column("y")], column("text")]
}"""
PIXEL = """([plot, x, y]) => {
  const {view} = sparsityLab.cards[plot], {left, top} = view.el.getBoundingClientRect()
  return [left + view.frame.x_scale.compute(x), top + view.frame.y_scale.compute(y)]
}"""


class Visitor:
    """One page. Requests to any other host are, like script errors, kept in `problems`.

    Pages that are given one `context` share its cache of compiled scripts.
    """

    def __init__(self, browser, url, viewport=PROJECTOR, context=None, **options):
        self.url, self.problems = url, []
        self.context = context or browser.new_context(viewport=viewport, **options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("request", self._check_host)
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))
        self.page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))

    def _check_host(self, request):
        if urlsplit(request.url).netloc not in ("", urlsplit(self.url).netloc):
            self.problems.append(f"request to {request.url}")

    def open(self, query=""):
        self.page.goto(f"{self.url}?{query}")
        return self.settle()

    def go(self, query=""):
        """Opens another link in the page as it is, which is much quicker than loading it."""
        self.page.evaluate(GO, query)
        return self.settle()

    def settle(self):
        self.page.wait_for_function(SETTLED)
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self

    def find(self, selector):
        return self.page.locator(selector).locator("visible=true")

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        return self.settle()

    def slider(self, setting):
        return self.find(f"[data-setting={setting}] [type=range]")

    def type(self, setting, text):
        field = self.find(f"[data-setting={setting}] [type=text]")
        field.fill(str(text))
        field.press("Enter")
        return self.settle()

    def choose(self, setting, value):
        self.find(f"[data-setting={setting}] [value={value}]").click()
        return self.settle()

    def drag(self, start, end, steps=8):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()
        return self.settle()

    def value(self, setting):
        return self.page.evaluate("name => sparsityLab.values[name]", setting)

    def text(self, name):
        return self.find(f"[data-text$='/{name}']").inner_text()

    def layer(self, plot, name):
        """The x and y that Bokeh holds for a layer."""
        return tuple(np.array(column, dtype=float) for column in self.page.evaluate(LAYER, [plot, name])[:2])

    def labels(self, plot, name):
        return self.page.evaluate(LAYER, [plot, name])[2]

    def pixel(self, plot, x, y):
        return self.page.evaluate(PIXEL, [plot, x, y])

    def link(self):
        """The address bar's settings, once it has caught up."""
        self.page.wait_for_function("decodeURIComponent(location.search) == decodeURIComponent('?' + sparsityLab.link)")
        return dict(parse_qsl(urlsplit(self.page.url).query))


class Frame(Visitor):
    """One `lab.view` within a host's page, with a Visitor's methods."""

    def __init__(self, host, index=0):
        self.element = host.page.locator("iframe[title='Sparsity Lab']").nth(index)
        self.element.scroll_into_view_if_needed(timeout=90_000)
        self.page = self.element.element_handle().content_frame()
        self.page.mouse = host.page.mouse
        self.settle()

    def pixel(self, plot, x, y):
        corner = self.element.bounding_box()
        return np.add(super().pixel(plot, x, y), [corner["x"], corner["y"]])
