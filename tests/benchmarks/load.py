"""Today's server beside the release's, over real websockets: holds of the loop, CPU, crowds and memory.

Run with `python -m tests.benchmarks.load`, and with the names of some PARTS to run only those.
"""

import asyncio
import itertools
import sys
import time

import numpy as np

from sparsity_lab.tabs.registry import SETTINGS
from tests import light_client
from tests.benchmarks.release import (
    cpu_milliseconds,
    heading,
    processes,
    released_folder,
    row,
    servers,
    until_idle,
)

CLASS, LECTURE, DRAG_SECONDS = 30, 100, 6
FRAME_SECONDS = 1 / 60
"""The gate waits for a reply to be painted before it sends again."""
PROBE_SECONDS = 0.005
ALPHA, OWN = (("alpha", 0.5),), (("sparsity", 0.03), ("noise", 0.01))
STOPS = [SETTINGS["alpha"].write(stop) for stop in SETTINGS["alpha"].stops]
SWEPT, SWEEP_SECONDS = STOPS[STOPS.index("0.3") : STOPS.index("1.5")], 2
PIECES = [STOPS[start : start + 12] for start in range(0, min(STOPS.index("1.5") + 4 * 12, len(STOPS)), 12)]
"""What prefetch.js fetches for that sweep."""
ROUNDS = itertools.count()
READOUT = {f"explore/{name}" for name in ("error", "n_eff", "precision", "recall")}

ACTIONS = {
    "opening each tab": [{"set": {"tab": tab}} for tab in ("plan", "theory", "experiment", "lasso", "paper")],
    "a new n⁰_eff, γ or norm": [{"open": "sparsity=0.07"}, {"set": {"noise": "0.02"}}, {"set": {"norm": "Lp"}}],
    "a picture": [{"action": "download", "plot": "error", "format": "png"}],
    "moves at a finite field": [
        {"open": "tab=theory&norm=L1&field=10"},
        *({"set": {"field": field}} for field in ("20", "30")),
    ],
    "phase maps": [{"open": "tab=theory&topic=maps"}],
    "a Lasso fit": [{"open": "tab=lasso&part=regression&samples=2000"}],
}
SIZES = ",".join(f"{size:.3g}" for size in -np.log(np.linspace(0.0005, 0.9995, 1000)))
HEAVY_WORK = {
    "1,000 sizes": lambda turn: [{"open": f"teacher={SIZES}&sparsity={0.03 + turn / 1e3}"}],
    "a correlated plan": lambda turn: [{"open": f"tab=plan&plan_together=1&plan_relevant={60 + turn}"}],
    "a run": lambda turn: [] if turn else [{"open": "tab=experiment&size=800&methods=L1"}, {"action": "run"}],
    "a plan's check": lambda turn: [] if turn else [{"open": "tab=plan"}, {"action": "check"}],
}


class LightClient(light_client.LightClient):
    async def reply_to(self, asked):
        """On a busy server news can overtake the reply before it. The page then asks for it afterwards."""
        has_news = False
        while (message := await self.receive()).get("id") != asked:
            has_news |= "news" in message
        self._keep(message)
        if has_news:
            self._pieces.insert(0, '{"news": true}\n')
        return message


async def longest_hold(server, work):
    """The slowest answer, in milliseconds, to a request for the icon that is repeated while `work` is done."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    task, longest = asyncio.ensure_future(work), 0
    while not task.done():
        began = time.monotonic()
        writer.write(b"HEAD /favicon.ico HTTP/1.1\r\nHost: localhost\r\n\r\n")
        await reader.readuntil(b"\r\n\r\n")
        longest = max(longest, time.monotonic() - began)
        await asyncio.sleep(PROBE_SECONDS)
    writer.close()
    await task
    return 1e3 * longest


async def holds(server, client_type):
    async def perform(steps):
        for step in steps:
            assert not (await client.reply_to(client.send(step)))["notices"]
            await client.settle()
        await until_idle(server)

    client = await client_type(server.url).open()
    results = {
        f"Longest hold, {name}, ms": await longest_hold(server, perform(steps)) for name, steps in ACTIONS.items()
    }
    results["Longest hold, loading a page, ms"] = await longest_hold(server, page_comes_and_goes(server, client_type))
    client.close()
    return results


async def page_comes_and_goes(server, client_type):
    client = await client_type(server.url).open()
    await client.set(alpha=1)
    client.close()


async def until_current(client, is_pending):
    while is_pending(client.pending):
        assert (await client.receive())["news"]
        await asyncio.sleep(FRAME_SECONDS)
        await client.set()


def anything_shown(pending):
    return pending["plots"] or pending["texts"]


def readout_or_density(pending):
    return "density" in pending["plots"] or READOUT & set(pending["texts"])


async def cpu_of_moves(server, client_type):
    results = {}
    for name, setting, values in (
        ("α", "alpha", np.linspace(0.3001, 1.3001, 101)),
        ("n⁰_eff", "sparsity", np.linspace(0.0301, 0.0701, 31)),
        ("γ", "noise", np.linspace(0.0101, 0.0501, 31)),
    ):
        client = await (await client_type(server.url).open()).settle()
        await until_idle(server)
        before = cpu_milliseconds(server)
        for value in values + next(ROUNDS) * 1e-7:
            await client.set(**{setting: round(value, 9)})
            await until_current(client, anything_shown)
        results[f"Server CPU for a new {name}, ms"] = (cpu_milliseconds(server) - before) / values.size
        client.close()
    return results


async def drag(client, moves, waits):
    """The milliseconds from each move until the readout and P(J) are current; unless it `waits`, only from the last."""
    times, end = [], time.monotonic() + DRAG_SECONDS
    for setting, value in moves:
        began = time.monotonic()
        reply = await client.set(**{setting: value})
        assert float(reply["values"][setting]) == value, "a reply has another visitor's setting"
        is_last = time.monotonic() > end
        if waits or is_last:
            await until_current(client, readout_or_density)
            times.append(1e3 * (time.monotonic() - began))
        if is_last:
            break
        await asyncio.sleep(FRAME_SECONDS)
    return times


def new_values(setting, low, share=0):
    """Values that nobody else has, and that are in no cache."""
    start = low * (1 + share + next(ROUNDS) * 1e-6)
    return ((setting, round(start + low * step / 997, 9)) for step in itertools.count(1))


async def crowd(server, client_type, count, sliders, waits=True):
    """The times of all their moves, and the server's memory while they are there."""
    norms = itertools.islice(itertools.cycle(("L0", "L1", "none")), count)
    clients = [await (await client_type(server.url).open(norm=norm)).settle() for norm in norms]
    await until_idle(server)
    drags = (
        drag(client, new_values(*sliders[number % len(sliders)], number / count), waits)
        for number, client in enumerate(clients)
    )
    times, megabytes = np.concatenate(await asyncio.gather(*drags)), memory(server)
    for client in clients:
        client.close()
    return times, megabytes


def memory(server):
    """In MB, with a library that its processes share counted once."""
    return sum(getattr(info := one.memory_full_info(), "pss", info.rss) for one in processes(server)) / 1e6


async def crowds(server, client_type, *kinds):
    results = {}
    for name, count, sliders, waits in kinds:
        times, megabytes = await crowd(server, client_type, count, sliders, waits)
        results[f"{name}: median, ms"] = np.median(times)
        results[f"{name}: 95th percentile, ms"] = np.percentile(times, 95)
    return results | {f"Memory with {count}, MB": megabytes}


async def classroom(server, client_type):
    return await crowds(
        server,
        client_type,
        ("Thirty dragging their own n⁰_eff or γ", CLASS, OWN, True),
        ("The same without a pause, from the last move", CLASS, OWN, False),
    )


async def sweep(client):
    """As a page does it: from a recording and then one request if the server offers that, or else a request a frame."""
    pieces = []
    for stops in (SWEPT, SWEPT[::-1], SWEPT):
        began = time.monotonic()
        if getattr(client, "recordable", None) and not pieces:
            pieces = [await client.record(piece) for piece in PIECES]
        while not pieces and (share := (time.monotonic() - began) / SWEEP_SECONDS) < 1:
            await client.set(alpha=stops[int(share * len(stops))])
            await asyncio.sleep(FRAME_SECONDS)
        await asyncio.sleep(began + SWEEP_SECONDS - time.monotonic())
        await client.set(alpha=stops[-1])


async def lecture_hall(server, client_type):
    link = {"sparsity": round(0.04 + next(ROUNDS) * 1e-5, 9)}
    clients = [await (await client_type(server.url).open(**link)).settle() for _ in range(LECTURE)]
    await until_idle(server)
    before = cpu_milliseconds(server)
    await asyncio.gather(*map(sweep, clients))
    seconds, megabytes = (cpu_milliseconds(server) - before) / 1e3, memory(server)
    for client in clients:
        client.close()
    return {"A hundred on one link, all dragging α: server CPU, s": seconds, "Memory with 100, MB": megabytes}


async def one_visitor(server, client_type):
    client = await (await client_type(server.url).open()).settle()
    await until_idle(server)
    megabytes = memory(server)
    client.close()
    return {"Memory with one visitor, MB": megabytes}


async def beside_heavy_work(server):
    async def toil(client, steps_at):
        for turn in itertools.count():
            assert not (await client.reply_to(client.send(*steps_at(turn))))["notices"]
            await client.settle()
            await asyncio.sleep(FRAME_SECONDS if steps_at(1) else 0.25)

    async def median_move():
        return np.median(await drag(light, new_values(*ALPHA[0]), waits=True))

    print("\n| Another visitor asks for | α, ms | α just before, ms | Ratio |\n" + "| --- " * 4 + "|")
    light = await (await LightClient(server.url).open()).settle()
    for name, steps_at in HEAVY_WORK.items():
        heavy = await LightClient(server.url).open()
        await until_idle(server)
        alone, toiling = await median_move(), asyncio.ensure_future(toil(heavy, steps_at))
        beside = await median_move()
        assert not toiling.done(), toiling.result()
        toiling.cancel()
        heavy.close()
        row(name, [beside, alone])


async def wake(server, client_type):
    """A shared server starts its processes for its first visitor."""
    await page_comes_and_goes(server, client_type)
    await until_idle(server)


def measured(part, contestant, contestants):
    for other in contestants:
        asyncio.run(wake(*other))
    return asyncio.run(part(*contestant))


PARTS = {one_visitor: 1, holds: 1, cpu_of_moves: 3, classroom: 3, lecture_hall: 1, beside_heavy_work: 1}
"""How many turns each has. The machine's speed drifts, so the two servers take turns."""


def main(wanted):
    command = "sparsity-lab serve --share"
    heading(command)
    with released_folder() as folder, servers(command, folder) as (today, release):
        both = (today, LightClient), (release, LightClient)
        for part in (part for part in PARTS if part.__name__ in wanted or not wanted):
            if part is beside_heavy_work:
                asyncio.run(wake(*both[0]))
                asyncio.run(part(today))
                continue
            turns = [[measured(part, one, both) for one in both] for _ in range(PARTS[part])]
            for measure in turns[0][0]:
                row(measure, np.median([[own[measure] for own in turn] for turn in turns], axis=0))


if __name__ == "__main__":
    main(sys.argv[1:])
