"""The Experiment tab in Chromium: the first points, a slider beside busy workers, and a closed page."""

import statistics
import time

import psutil

from tests.browser.harness import Server, Visitor, chromium
from tests.waiting import wait_until

ROUND_TRIPS = """async () => {
  const times = []
  for (let step = 0; step < 30; step++) {
    const start = performance.now()
    sparsityLab.set({alpha: String(0.1 + step / 20)})
    while (!sparsityLab.gate.idle) await new Promise(done => setTimeout(done))
    times.push(performance.now() - start)
  }
  return times
}"""


def main():
    with Server() as server, chromium() as browser:
        workers = psutil.Process(server.process.pid).children
        visitor = Visitor(browser, server.url).open("tab=experiment")
        for pool in ("cold", "warm"):
            start = time.perf_counter()
            visitor.find("[data-action=run]").click()
            visitor.page.wait_for_function(
                "sparsityLab.values.running && document.querySelector('.launch progress').value > 0"
            )
            first = time.perf_counter() - start
            visitor.page.wait_for_function("!sparsityLab.values.running", timeout=120_000)
            print(f"{pool}: first points after {first:.2f} s, all after {time.perf_counter() - start:.1f} s")

        idle = statistics.median(visitor.page.evaluate(ROUND_TRIPS))
        other = Visitor(browser, server.url).open("tab=experiment&size=800&noise=0.3&methods=L1").press("Run")
        busy = statistics.median(visitor.page.evaluate(ROUND_TRIPS))
        print(f"α slider to paint: {idle:.0f} ms, and {busy / idle:.2f} times that during another's run")

        start = time.perf_counter()
        other.page.close()
        wait_until(lambda: all(worker.status() != psutil.STATUS_RUNNING for worker in workers()))
        print(f"workers idle {time.perf_counter() - start:.2f} s after the page closed")


if __name__ == "__main__":
    main()
