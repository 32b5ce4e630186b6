"""What a move costs the browser with no round trip, and what each of the page's shortcuts through BokehJS saves.

Replies are recorded, and then shown by turns in a page with every shortcut and in one without some.
Run with `python -m tests.benchmarks.painting`, and name members such as `extents` to try only those.
"""

import json
import sys
from statistics import median

import numpy as np

from tests.browser.harness import Server, Visitor, chromium

MOVES = {
    "alpha": [f"{value:.3f}" for value in np.linspace(0.5, 1.2, 8)],
    "sparsity": [f"{value:.3f}" for value in np.geomspace(0.01, 0.3, 8)],
}
TURNS = 7
NEEDED_BY = {"GlyphView.index": ["GlyphView.index_data"], "GlyphRendererView._paint": ["GlyphRendererView.set_data"]}
"""A shortcut cannot be left out without those that rely on it."""

LEAVE_OUT = """names => {
  const define = Object.defineProperty
  window.shortcuts = []
  window.stopWatching = () => { Object.defineProperty = define }
  Object.defineProperty = (prototype, member, descriptor) => {
    if (new Error().stack.split("\\n")[2].includes("takeShortcuts")) {
      shortcuts.push(`${prototype.constructor.__name__}.${member}`)
      if (names.includes(shortcuts.at(-1))) return prototype
    }
    return define(prototype, member, descriptor)
  }
}"""
RECORD = """async ([setting, values]) => {
  const lab = sparsityLab, receive = lab.receive.bind(lab), moves = []
  lab.receive = reply => { if (reply.values) moves.at(-1).push(reply); receive(reply) }
  for (const value of values) {
    moves.push([])
    lab.request({set: {[setting]: value}})
    while (!lab.gate.idle || lab.pending) await new Promise(requestAnimationFrame)
  }
  delete lab.receive
  return JSON.stringify(moves)
}"""
SHOW = """async setting => {
  for (const replies of moves[setting]) {
    replies.forEach(reply => sparsityLab.receive(reply))
    await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))
  }
}"""


class Painter:
    """A page without some shortcuts, which shows recorded moves."""

    def __init__(self, browser, server, without=(), moves=None):
        self.visitor = Visitor(browser, server.url)
        self.page = self.visitor.page
        self.page.add_init_script(f"({LEAVE_OUT})({json.dumps(without)})")
        self.visitor.open()
        self.page.evaluate("stopWatching(); window.moves = {}")
        self.moves = moves or {setting: self.page.evaluate(RECORD, [setting, MOVES[setting]]) for setting in MOVES}
        self.page.evaluate("texts => { for (const name in texts) moves[name] = JSON.parse(texts[name]) }", self.moves)
        self._tools = self.visitor.context.new_cdp_session(self.page)
        self._tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        for setting in [*MOVES] * 2:  # This warms the browser's compiler.
            self.page.evaluate(SHOW, setting)

    def _busy(self):
        metrics = self._tools.send("Performance.getMetrics")["metrics"]
        return next(1e3 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def milliseconds(self, setting):
        """The main thread's CPU for one move."""
        before = self._busy()
        self.page.evaluate(SHOW, setting)
        assert not self.visitor.problems, self.visitor.problems[0]
        return (self._busy() - before) / len(MOVES[setting])


def main(wanted):
    print("| Without | A move of α | A move of n⁰_eff |\n| --- | --- | --- |")
    with Server() as server, chromium() as browser:
        whole, times = Painter(browser, server), {setting: [] for setting in MOVES}
        names = whole.page.evaluate("shortcuts")
        groups = [[name, *NEEDED_BY.get(name, [])] for name in names if not wanted or name.split(".")[1] in wanted]
        for group in [*groups, names]:
            other, ratios = Painter(browser, server, group, whole.moves), []
            for setting in MOVES:
                turns = [(whole.milliseconds(setting), other.milliseconds(setting)) for _ in range(TURNS)]
                times[setting] += [ours for ours, _ in turns]
                ratios.append(median(theirs / ours for ours, theirs in turns))
            other.visitor.context.close()
            title = "Any of them" if group is names else " and ".join(f"`{name}`" for name in group)
            print(f"| {title} | {ratios[0]:.2f} | {ratios[1]:.2f} |", flush=True)
    print("With all of them: " + " and ".join(f"{median(own):.0f} ms" for own in times.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
