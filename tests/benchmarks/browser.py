"""Today's app beside the release, taking turns in one Chromium: time to paint, and bytes on the wire.

Run with `python -m tests.benchmarks.browser`. A command such as "panel serve app" may follow, to try only that.
"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from tests.benchmarks.release import heading, released_folder, row, servers
from tests.browser.harness import Visitor, chromium
from tests.proxy import Proxy

START = "alpha=0.6&sparsity=0.05&noise=0.01"
MOVES = {"alpha": (30, 100), "sparsity": (8, 150), "noise": (8, 150)}
"""How many presses of an arrow key, each to a new value, and how many milliseconds of calm end each."""
NAMES = {"alpha": "α", "sparsity": "n⁰_eff", "noise": "γ"}
SLIDER = "[data-setting={}] [type=range]"
LOADS, DRAGS, COUNTED_MOVES = 7, 3, 5
DRAG_STEPS, DRAG_PIXELS, DRAG_SECONDS, QUIET_AFTER_DRAG_MS = 60, 70, 1, 1500

OPEN_TAB = """async name => {
  const began = performance.now(), panel = document.getElementById(`panel-${name}`)
  document.getElementById(`tab-${name}`).click()
  const inView = () => Object.values(sparsityLab.cards)
    .filter(({element}) => panel.contains(element) && element.checkVisibility())
  const painted = ({view}) => view?.has_finished() && view.frame.bbox.width > 0
  while (!inView().length || !inView().every(painted)) {
    const late = inView().filter(card => !painted(card)).map(({element}) => element.dataset.plot)
    if (performance.now() - began > 40000) throw new Error(`${name} did not paint ${late}`)
    await new Promise(requestAnimationFrame)
  }
  return performance.now() - began
}"""


class Contestant:
    def __init__(self, browser, server):
        self.browser, self.server, self.visitor = browser, server, None

    def load(self, url=None):
        """Milliseconds until all four plots are painted, with nothing in the browser's cache."""
        if self.visitor:
            self.visitor.context.close()
        self.visitor = Visitor(self.browser, url or self.server.url)
        self.page = self.visitor.page
        self.page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        self.page.goto(f"{self.visitor.url}?{START}")
        first_paint = self.page.evaluate("stopwatch.firstPaint")
        self.page.wait_for_timeout(1000)
        self.page.evaluate("stopwatch.forget()")
        return first_paint

    def step(self, setting, key="ArrowRight"):
        self.visitor.find(SLIDER.format(setting)).press(key)
        return self.page.evaluate("quiet => stopwatch.lag(quiet)", MOVES[setting][1])["plots"]

    def drag(self, direction):
        box = self.visitor.find(SLIDER.format("alpha")).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        began = time.monotonic()
        for share in np.arange(1, DRAG_STEPS + 1) / DRAG_STEPS:
            time.sleep(max(0, began + share * DRAG_SECONDS - time.monotonic()))
            self.page.mouse.move(x + direction * share * DRAG_PIXELS, y)
        self.page.mouse.up()
        return self.page.evaluate("quiet => stopwatch.lag(quiet)", QUIET_AFTER_DRAG_MS)["last"]

    def first_openings(self, tabs):
        self.load()
        times = []
        for tab in tabs:
            times.append(self.page.evaluate(OPEN_TAB, tab))
            self.page.wait_for_timeout(1500)
        return times

    def kilobytes(self):
        """Of the first load, and of a move of each slider."""
        with Proxy(self.server.port) as proxy:
            self.load(proxy.url)
            sizes = [proxy.bytes]
            for setting in MOVES:
                before = proxy.bytes
                for _ in range(COUNTED_MOVES):
                    self.step(setting)
                sizes.append((proxy.bytes - before) / COUNTED_MOVES)
            self.page.close()
        return np.array(sizes) / 1e3


def medians_in_turns(contestants, count, measure):
    """Taking turns spreads the machine's other load over all of them."""
    turns = [[measure(one, turn) for one in contestants] for turn in range(count)]
    return [median(own) for own in zip(*turns, strict=True)]


def compare(apps):
    tabs = ("theory", "experiment", "lasso")
    for tab, *times in zip(tabs, *(one.first_openings(tabs) for one in apps), strict=True):
        row(f"First opening of {tab.title()} after a start, ms", times)
    first, *moves = zip(*(one.kilobytes() for one in apps), strict=True)
    row("First load, kB", first)
    for setting, sizes in zip(MOVES, moves, strict=True):
        row(f"One move of {NAMES[setting]}, kB", sizes)

    row("First paint of Explore, ms", medians_in_turns(apps, LOADS, lambda one, _: one.load()))
    for setting, (count, _) in MOVES.items():
        # The moves to the right were made above, and are in the caches.
        key = "ArrowRight" if setting == "alpha" else "ArrowLeft"
        lags = medians_in_turns(apps, count, lambda one, _, setting=setting, key=key: one.step(setting, key))
        row(f"Slider to paint, {NAMES[setting]}, ms", lags)
        assert len({one.visitor.text("error") for one in apps}) == 1, "the two apps show different errors"
    drags = medians_in_turns(apps, DRAGS, lambda one, turn: one.drag(direction=1 if turn % 2 else -1))
    row("Lag after a fast drag of α, ms", drags)


def main(commands):
    with released_folder() as folder:
        for command in commands or ("panel serve app", "sparsity-lab serve"):
            heading(command)
            with servers(command, folder) as both, chromium() as browser:
                compare([Contestant(browser, server) for server in both])


if __name__ == "__main__":
    main(sys.argv[1:])
