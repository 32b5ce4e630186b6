"""The app beside a DynamicMap version of its four plots, taking turns in one Chromium.

Run with `python -m tests.benchmarks.browser`.
"""

import os
import time
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from tests.browser.harness import ROOT, Server, Visitor, chromium

HERE = Path(__file__).parent
START = "alpha=0.6&sparsity=0.05&noise=0.01"
MOVES = {"alpha": 20, "sparsity": 8, "noise": 8}
"""Each is one press of an arrow key, to a value that the server has not seen."""
LOADS, DRAGS = 3, 3
DRAG_STEPS, DRAG_PIXELS, DRAG_SECONDS = 60, 70, 1
QUIET_MS, QUIET_AFTER_DRAG_MS = 200, 1500


def cpu_milliseconds(server):
    return 1e3 * sum(psutil.Process(server.process.pid).cpu_times()[:2])


class Contestant:
    def __init__(self, browser, server, slider):
        self.browser, self.server, self.slider, self.visitor = browser, server, slider, None

    def load(self):
        """Milliseconds until all four plots are painted, with nothing in the browser's cache."""
        if self.visitor:
            self.visitor.context.close()
        self.visitor = Visitor(self.browser, self.server.url)
        self.page = self.visitor.page
        self.page.add_init_script(path=HERE / "stopwatch.js")
        self.page.goto(f"{self.server.url}?{START}")
        first_paint = self.page.evaluate("stopwatch.firstPaint")
        self.page.wait_for_timeout(500)
        return first_paint

    def step(self, setting):
        self.visitor.find(self.slider.format(setting)).press("ArrowRight")
        return self.page.evaluate("quiet => stopwatch.lag(quiet)", QUIET_MS)["lag"]

    def drag(self, direction):
        box = self.visitor.find(self.slider.format("alpha")).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        began = time.monotonic()
        for share in np.arange(1, DRAG_STEPS + 1) / DRAG_STEPS:
            time.sleep(max(0, began + share * DRAG_SECONDS - time.monotonic()))
            self.page.mouse.move(x + direction * share * DRAG_PIXELS, y)
        self.page.mouse.up()
        return self.page.evaluate("quiet => stopwatch.lag(quiet)", QUIET_AFTER_DRAG_MS)


def in_turns(contestants, count, measure):
    """One list of results for each contestant. Taking turns spreads the machine's other load over both."""
    return list(zip(*([measure(one, turn) for one in contestants] for turn in range(count)), strict=True))


def check_same_curves(app, baseline):
    ours, theirs = (
        [np.array(curve, dtype=float) for curve in one.page.evaluate("stopwatch.curves")] for one in (app, baseline)
    )
    assert ours
    for curve in ours:
        assert any(
            other.shape == curve.shape and np.allclose(other, curve, rtol=1e-5, equal_nan=True) for other in theirs
        ), "the two apps show different data"


def row(measure, app, baseline, target=""):
    ratio = f"{baseline / app:.1f}" if app > 0 else "–"
    print(f"| {measure} | {app:.1f} | {baseline:.1f} | {ratio} | {target} |", flush=True)


def compare(contestants):
    print("| Median, in ms | App | DynamicMap | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    loads = in_turns(contestants, 1 + LOADS, lambda one, _: one.load())
    row("First paint of the plots", *(median(times[1:]) for times in loads))
    for setting, count in MOVES.items():
        before = [cpu_milliseconds(one.server) for one in contestants]
        lags = in_turns(contestants, count, lambda one, _, setting=setting: one.step(setting))
        used = [cpu_milliseconds(one.server) - cpu for one, cpu in zip(contestants, before, strict=True)]
        check_same_curves(*contestants)
        row(f"Slider to paint, {setting}", *map(median, lags), 5 if setting == "alpha" else 3)
        row(
            f"Server CPU a move, {setting} (mean)",
            *(cpu / count for cpu in used),
            10 if setting == "alpha" else "",
        )
    drags = in_turns(contestants, DRAGS, lambda one, turn: one.drag(direction=1 if turn % 2 else -1))
    lags, updates = ([median(drag[key] for drag in own) for own in drags] for key in ("lag", "updates"))
    row("Lag after a fast drag", *lags, "no backlog")
    print(f"\nA drag of {DRAG_STEPS} moves gave {updates[0]:.0f} redraws, and {updates[1]:.0f} in DynamicMap.")
    for one in contestants:
        assert "Traceback" not in one.server.log, one.server.log


def main():
    os.environ["PYTHONPATH"] = str(ROOT)  # The baseline imports the app's plots.
    with Server() as app, Server(app=str(HERE / "baseline.py")) as baseline, chromium() as browser:
        compare(
            [
                Contestant(browser, app, "[data-setting={}] [type=range]"),
                Contestant(browser, baseline, ".{} .noUi-handle"),
            ]
        )


if __name__ == "__main__":
    main()
