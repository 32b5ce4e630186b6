"""What a move costs the browser with no round trip, and what each of the page's shortcuts through BokehJS saves.

Replies are recorded, and then shown by turns with every shortcut and without some. Pages differ in speed by more than
a shortcut saves, so one page does both.
Run with `python -m tests.benchmarks.painting`, and name members such as `extents` to try only those.
"""

import sys
from statistics import median

import numpy as np

from tests.browser.harness import Server, Visitor, chromium

MOVES = {
    "alpha": [f"{value:.3f}" for value in np.linspace(0.5, 1.2, 8)],
    "sparsity": [f"{value:.3f}" for value in np.geomspace(0.01, 0.3, 8)],
}
TURNS = 15
NEEDED_BY = {"GlyphView.index": ["GlyphView.index_data"], "GlyphRendererView._paint": ["GlyphRendererView.set_data"]}
"""A shortcut cannot be left out without those that rely on it."""

WATCH = """() => {
  const define = Object.defineProperty, switches = window.switches = {}
  const inherited = (owner, member) =>
    Object.getOwnPropertyDescriptor(owner, member) ?? inherited(Object.getPrototypeOf(owner), member)
  window.stopWatching = () => { Object.defineProperty = define }
  Object.defineProperty = (prototype, member, descriptor) => {
    if (!new Error().stack.split("\\n")[2].includes("takeShortcuts")) return define(prototype, member, descriptor)
    const original = inherited(prototype, member)
    const turn = isOn => define(prototype, member, {...original, ...isOn && descriptor})
    switches[`${prototype.constructor.__name__}.${member}`] = turn
    return turn(true)
  }
}"""
LEAVE_OUT = """async names => {
  for (const name in switches) switches[name](!names.includes(name))
  // Bokeh's own painting needs its own preparation of the data, even of layers that no move changes.
  for (const {view} of Object.values(sparsityLab.cards)) {
    for (const renderer of view?.model.renderers ?? []) await view.views.get_one(renderer).set_data()
  }
}"""
RECORD = """async ([setting, values]) => {
  const lab = sparsityLab, receive = lab.receive.bind(lab), own = moves[setting] = []
  lab.receive = reply => { if (reply.values) own.at(-1).push(reply); receive(reply) }
  for (const value of values) {
    own.push([])
    lab.request({set: {[setting]: value}})
    while (!lab.gate.idle || lab.pending) await new Promise(requestAnimationFrame)
  }
  delete lab.receive
}"""
SHOW = """async setting => {
  for (const replies of moves[setting]) {
    replies.forEach(reply => sparsityLab.receive(reply))
    await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))
  }
}"""


class Painter:
    """A page that shows recorded moves."""

    def __init__(self, browser, server):
        self.visitor = Visitor(browser, server.url)
        self.page = self.visitor.page
        self.page.add_init_script(f"({WATCH})()")
        self.visitor.open()
        self.page.evaluate("stopWatching(); window.moves = {}")
        for setting, values in MOVES.items():
            self.page.evaluate(RECORD, [setting, values])
        self._tools = self.visitor.context.new_cdp_session(self.page)
        self._tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def _busy(self):
        metrics = self._tools.send("Performance.getMetrics")["metrics"]
        return next(1e3 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def milliseconds(self, setting, without):
        """The main thread's CPU for one move."""
        self.page.evaluate(LEAVE_OUT, without)
        self.page.evaluate(SHOW, setting)  # This lets the browser's compiler catch up.
        before = self._busy()
        self.page.evaluate(SHOW, setting)
        assert not self.visitor.problems, self.visitor.problems[0]
        return (self._busy() - before) / len(MOVES[setting])


def main(wanted):
    print("| Without | A move of α | A move of n⁰_eff |\n| --- | --- | --- |")
    with Server() as server, chromium() as browser:
        painter, times = Painter(browser, server), {setting: [] for setting in MOVES}
        names = painter.page.evaluate("Object.keys(switches)")
        groups = [[name, *NEEDED_BY.get(name, [])] for name in names if not wanted or name.split(".")[1] in wanted]
        together = sorted({name for group in groups for name in group})
        for group in [*groups, together]:
            ratios = []
            for setting in MOVES:
                turns = [[painter.milliseconds(setting, without) for without in ([], group)] for _ in range(TURNS)]
                times[setting] += [ours for ours, _ in turns]
                ratios.append(median(theirs / ours for ours, theirs in turns))
            title = "Any of them" if group is together else " and ".join(f"`{name}`" for name in group)
            print(f"| {title} | {ratios[0]:.2f} | {ratios[1]:.2f} |", flush=True)
    print("With all of them: " + " and ".join(f"{median(own):.0f} ms" for own in times.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
