"""Today's server beside the release's, over real websockets: holds of the loop, CPU, crowds and memory.

Run with `python -m tests.benchmarks.load`.
"""

import asyncio
import itertools
import time

import numpy as np

from tests.benchmarks.release import (
    cpu_milliseconds,
    heading,
    processes,
    released_client,
    released_folder,
    row,
    servers,
    until_idle,
)
from tests.light_client import LightClient

CLASS, LECTURE, DRAG_SECONDS = 30, 100, 6
FRAME_SECONDS = 1 / 60
"""The gate waits for a reply to be painted before it sends again."""
PROBE_SECONDS = 0.005
ALPHA, OWN = (("alpha", 0.5),), (("sparsity", 0.03), ("noise", 0.01))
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
    "a plan's check": lambda turn: [] if turn else [{"open": "tab=plan"}, {"action": "check"}],
}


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
    return {name: (value, "100 ms") for name, value in results.items()}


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
    for name, setting, values, rests, target in (
        ("α", "alpha", np.linspace(0.3001, 1.3001, 201), False, "1"),
        ("n⁰_eff", "sparsity", np.linspace(0.0301, 0.0701, 51), False, "0.7"),
        ("γ", "noise", np.linspace(0.0101, 0.0501, 51), False, "0.7"),
        ("n⁰_eff at which the slider rests", "sparsity", np.linspace(0.03021, 0.07021, 7), True, "0.2"),
    ):
        client = await (await client_type(server.url).open()).settle()
        await until_idle(server)
        before = cpu_milliseconds(server)
        for value in values + next(ROUNDS) * 1e-7:
            await client.set(**{setting: round(value, 9)})
            await (client.settle() if rests else until_current(client, anything_shown))
        results[f"Server CPU for a new {name}, ms"] = (cpu_milliseconds(server) - before) / values.size, target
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
    for name, count, sliders, waits, target in kinds:
        times, megabytes = await crowd(server, client_type, count, sliders, waits)
        results[f"{name}: median, ms"] = np.median(times), target
        results[f"{name}: 95th percentile, ms"] = np.percentile(times, 95), ""
    return results | {f"Memory with {count}, MB": (megabytes, "")}


async def classroom(server, client_type):
    return await crowds(
        server,
        client_type,
        ("Thirty dragging α", CLASS, ALPHA, True, "0.6"),
        ("Thirty dragging their own n⁰_eff or γ", CLASS, OWN, True, "0.5"),
        ("The same without a pause, from the last move", CLASS, OWN, False, ""),
    )


async def lecture_hall(server, client_type):
    results = await crowds(
        server,
        client_type,
        ("A hundred dragging α", LECTURE, ALPHA, True, ""),
        ("A hundred dragging their own n⁰_eff or γ", LECTURE, OWN, True, ""),
    )
    for _ in range(LECTURE):
        await page_comes_and_goes(server, client_type)
    await asyncio.sleep(2)
    return results | {"Memory after a hundred more have come and gone, MB": (memory(server), "")}


async def beside_heavy_work(server):
    """Today's alone, since the release cannot do all of it."""

    async def toil(client, steps_at):
        for turn in itertools.count():
            assert not (await client.reply_to(client.send(*steps_at(turn))))["notices"]
            await client.settle()
            await asyncio.sleep(FRAME_SECONDS if steps_at(1) else 0.25)

    async def median_move():
        return np.median(await drag(light, new_values(*ALPHA[0]), waits=True))

    print("\n| Another visitor asks for | α, ms | α just before, ms | Ratio | Target |\n" + "| --- " * 5 + "|")
    light = await (await LightClient(server.url).open()).settle()
    for name, steps_at in HEAVY_WORK.items():
        heavy = await LightClient(server.url).open()
        await until_idle(server)
        alone, toiling = await median_move(), asyncio.ensure_future(toil(heavy, steps_at))
        beside = await median_move()
        assert not toiling.done(), toiling.result()
        toiling.cancel()
        heavy.close()
        row(name, [beside, alone], "1.5")


async def wake(server, client_type):
    """A shared server starts its processes for its first visitor."""
    await page_comes_and_goes(server, client_type)
    await until_idle(server)


def measured(part, contestant, contestants):
    for other in contestants:
        asyncio.run(wake(*other))
    return asyncio.run(part(*contestant))


def main():
    with released_folder() as folder:
        for command, parts in PARTS.items():
            heading(command)
            with servers(command, folder) as (today, release):
                both = (today, LightClient), (release, released_client(folder))
                for part, count in parts.items():
                    turns = [[measured(part, one, both) for one in both] for _ in range(count)]
                    for measure, (_, target) in turns[0][0].items():
                        row(measure, np.median([[own[measure][0] for own in turn] for turn in turns], axis=0), target)
                if classroom in parts:
                    asyncio.run(beside_heavy_work(today))


ALONE = {holds: 1, cpu_of_moves: 5}
"""How many turns each part has. The machine's speed drifts, so those with a ratio to meet take several."""
PARTS = {"panel serve app": ALONE, "sparsity-lab serve --share": ALONE | {classroom: 3, lecture_hall: 1}}

if __name__ == "__main__":
    main()
