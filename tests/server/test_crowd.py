"""A shared server, as a real process, with visitors who ask for minutes of work."""

import asyncio

import psutil
import pytest

from tests.browser.harness import own_command
from tests.light_client import LightClient

pytestmark = pytest.mark.slow

SIZES = ",".join(str(size) for size in range(1, 1001))
PLAN = {"tab": "plan", "plan_correlation": 0.95, "plan_group": 1000, "plan_effects": "laplace", "plan_samples": 10**6}
HEAVY = {
    "plans": [PLAN | {"plan_relevant": relevant} for relevant in range(50, 54)],
    "sizes": [{"teacher": SIZES, "norm": "Lp", "compare": 1, "p": p} for p in (0.3, 0.4, 0.6, 0.7)],
}


@pytest.fixture(scope="module")
def server():
    with own_command("--share", "lab.example.org") as server:
        yield server
        assert "Traceback" not in server.log


def running(server):
    """The CPU seconds of each process of the server."""
    times = {}
    for process in [main := psutil.Process(server.process.pid), *main.children()]:
        try:
            times[process.pid] = sum(process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            continue
    return times


async def until_idle(server):
    before = None
    while before != (now := running(server)):
        before = now
        await asyncio.sleep(0.3)


@pytest.mark.parametrize("links", HEAVY.values(), ids=HEAVY)
def test_four_heavy_visitors_hold_up_no_other_and_their_work_ends_when_they_leave(server, links):
    async def visit():
        light = await (await LightClient(server.url).open()).settle()
        await until_idle(server)
        heavy = [await LightClient(server.url).open(**link) for link in links]
        for sparsity in (0.06, 0.07):
            await light.set(sparsity=sparsity, norm="L1")
            await light.settle()
        for client in [*heavy, light]:
            client.close()
        left = running(server)
        await until_idle(server)
        # In CPU time, which a busy machine does not stretch. A process that was still loading may finish that.
        assert max(now - left[pid] for pid, now in running(server).items() if pid in left) < 4
        await (await LightClient(server.url).open(tab="theory", alpha=0.77)).settle()

    asyncio.run(asyncio.wait_for(visit(), 60))
