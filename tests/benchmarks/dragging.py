"""How many states a drag of α shows each second, today and in the release, on loopback and over a long round trip.

Run with `python -m tests.benchmarks.dragging`.
"""

import itertools
import time
from contextlib import ExitStack
from statistics import median

import numpy as np

from tests.benchmarks.release import cpu_milliseconds, heading, released_folder, row, servers
from tests.browser.harness import Visitor, chromium
from tests.proxy import Proxy

COMMAND, ROUND_TRIP, TURNS = "sparsity-lab serve", 0.1, 3
DRAG = """async ([from, to, ms]) => {
  const dial = [...document.querySelectorAll("[data-setting=alpha]")].find(each => each.checkVisibility())
  const slider = dial.querySelector("[type=range]"), stops = dial.dataset.stops.split(" ")
  const [first, last] = [from, to].map(stop => stops.indexOf(stop))
  const {data_source} = sparsityLab.cards.error.view.model.renderers.find(({name}) => name == "current")
  const shown = new Set(), began = performance.now()
  let frames = 0
  slider.dispatchEvent(new PointerEvent("pointerdown", {pointerType: "mouse", bubbles: true}))
  for (let share = 0; share < 1; share = (performance.now() - began) / ms, frames++) {
    slider.value = Math.round(first + share * (last - first))
    slider.dispatchEvent(new Event("input"))
    await new Promise(requestAnimationFrame)
    shown.add(data_source.get_column("x")[0])
  }
  slider.dispatchEvent(new PointerEvent("pointerup", {pointerType: "mouse", bubbles: true}))
  const seconds = (performance.now() - began) / 1000
  return [(shown.size - 1) / seconds, frames / seconds]
}"""
"""The hand goes by the clock. A state counts if a frame ends with it."""
NEW_SETTINGS = (f"alpha=0.3&noise={0.01 + turn / 1e4:g}" for turn in itertools.count())


def rest(server):
    used = -1e9
    while (now := cpu_milliseconds(server)) - used > 30:
        used = now
        time.sleep(0.3)


def rates(visitor, server):
    """Of a first drag at new settings, with no hover before it, of the next two, and of one with all recorded."""
    visitor.go(next(NEW_SETTINGS))
    ends = ("0.3", "1.5"), ("1.5", "0.3"), ("0.3", "1.5")
    first, *later = (visitor.settle().page.evaluate(DRAG, [*pair, 2000]) for pair in ends)
    rest(server)
    recorded = visitor.settle().page.evaluate(DRAG, [*ends[1], 2000])
    return first[0], np.mean(later, axis=0)[0], *recorded


def main():
    heading(COMMAND)
    with released_folder() as folder, servers(COMMAND, folder) as both, ExitStack() as stack:
        for server in both:
            rest(server)
        browser = stack.enter_context(chromium())
        proxies = [stack.enter_context(Proxy(server.port, round_trip=ROUND_TRIP)) for server in both]
        visitors = [Visitor(browser, each.url).open() for each in (*both, *proxies)]
        turns = [list(map(rates, visitors, [*both, *both])) for _ in range(TURNS)]
        medians = [[median(values) for values in zip(*own, strict=True)] for own in zip(*turns, strict=True)]
        for link, pair in (("on loopback", medians[:2]), ("over 100 ms", medians[2:])):
            measures = ("States in a first drag", "States in the next two", "States once recorded", "Frames in that")
            for measure, *values in zip(measures, *pair, strict=True):
                row(f"{measure}, {link}, a second", values)
        assert [problem for visitor in visitors for problem in visitor.problems] == []


if __name__ == "__main__":
    main()
