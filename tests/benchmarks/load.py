"""A class on one server process: round trips, the cost of an update, and memory, over real websockets.

Run with `python -m tests.benchmarks.load`.
"""

import asyncio
import itertools
import time

import numpy as np
import psutil

import sparsity_core as sc
from tests.app.visitor import decoded
from tests.benchmarks.browser import cpu_milliseconds
from tests.browser.harness import Server
from tests.light_client import LightClient

VISITORS, DRAG_SECONDS, SWEEP_SECONDS = 30, 24, 5
FRAME_SECONDS = 1 / 60
"""The gate waits for a reply to be painted before it sends again."""
TIMED_UPDATES = 200
WARMING_PAGES, PAGES = 10, 200
FORGETTING_SECONDS = 15
"""Panel collects garbage 5 to 10 s after the last page closes."""


def settings_of(visitor):
    return {
        "sparsity": round(0.02 + 0.002 * visitor, 3),
        "noise": (0, 0.01, 0.05)[visitor % 3],
        "norm": ("L0", "L1", "none", "convex")[visitor % 4],
    }


async def drag(client, visitor, began):
    """α goes to and fro by the clock. Each request gives (time, round trip, α, values, plotted error)."""
    trips, last = [], None
    while (now := time.monotonic() - began) < DRAG_SECONDS:
        alpha = round(0.1 + 1.4 * abs((now / SWEEP_SECONDS + 2 * visitor / VISITORS) % 2 - 1), 2)
        if alpha != last:
            reply = await client.set(alpha=(last := alpha))
            trip = time.monotonic() - began - now
            trips.append(
                (now, trip, alpha, reply["values"], decoded(reply["plots"]["error"]["layers"]["current"])["y"][0])
            )
        await asyncio.sleep(FRAME_SECONDS)
    return trips


def is_own(visitor, alpha, values, error):
    settings = {"alpha": alpha, **settings_of(visitor)}
    echoed = all(type(value)(values[name]) == value for name, value in settings.items())
    return echoed and np.isclose(error, sc.solve(**settings).generalization_error, rtol=1e-6, atol=0)


async def cpu_of_an_update(server, client, offset):
    """The offset makes every α new to the server's caches."""
    before = cpu_milliseconds(server)
    for alpha in np.linspace(0.3, 1.3, TIMED_UPDATES) + offset:
        await client.set(alpha=alpha)
    return (cpu_milliseconds(server) - before) / TIMED_UPDATES


def row(measure, value, target=""):
    print(f"| {measure} | {value} | {target} |", flush=True)


async def classroom(server):
    async def join(visitor):
        return await LightClient(server.url).open(alpha=2, **settings_of(visitor))

    clients = [await join(0)]
    await cpu_of_an_update(server, clients[0], 1e-6)
    alone = await cpu_of_an_update(server, clients[0], 2e-6)
    clients += [await join(visitor) for visitor in range(1, VISITORS)]
    among_others = await cpu_of_an_update(server, clients[0], 3e-6)
    row("Server CPU an update, 1 page open", f"{alone:.1f} ms")
    row(f"Server CPU an update, {VISITORS} pages open", f"{among_others:.1f} ms", "the same")

    began = time.monotonic()
    drags = await asyncio.gather(*(drag(client, visitor, began) for visitor, client in enumerate(clients)))
    times, trips = np.array([trip[:2] for trip in itertools.chain(*drags)]).T * [[1], [1e3]]
    thirds = (np.median(trips[times // (DRAG_SECONDS / 3) == third]) for third in range(3))
    foreign = sum(not is_own(visitor, *trip[2:]) for visitor, own in enumerate(drags) for trip in own)
    row(f"Round trip with {VISITORS} dragging, median", f"{np.median(trips):.0f} ms", "at most 300 ms")
    row("Round trip, 95th percentile", f"{np.percentile(trips, 95):.0f} ms")
    row("Median in each third of the run", ", ".join(f"{third:.0f}" for third in thirds) + " ms", "no growth")
    row("Replies with another's settings or error", f"{foreign} of {trips.size}", "none")
    for client in clients:
        client.close()


async def memory(server):
    async def come_and_go(pages):
        for page in range(pages):
            client = await LightClient(server.url).open(**settings_of(page % WARMING_PAGES))
            await client.set(alpha=1)
            client.close()

    def resident():
        return psutil.Process(server.process.pid).memory_info().rss / 1e6

    await come_and_go(WARMING_PAGES)
    warm = resident()
    await come_and_go(PAGES)
    at_once = resident()
    await asyncio.sleep(FORGETTING_SECONDS)
    after = resident()
    row(f"Resident memory after {WARMING_PAGES} pages", f"{warm:.0f} MB")
    row(f"As the last of {PAGES} more closes", f"{at_once:.0f} MB")
    row(f"{FORGETTING_SECONDS} s later", f"{after:.0f} MB ({after / warm - 1:+.1%})", "within 10%")


def main():
    print("| Measure | Result | Target |\n| --- | --- | --- |")
    for part in (classroom, memory):
        with Server() as server:
            asyncio.run(part(server))
            assert "Traceback" not in server.log, server.log


if __name__ == "__main__":
    main()
