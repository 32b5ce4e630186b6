import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import sparsity_core as sc
from tests.browser import harness
from tests.waiting import is_alive, wait_until, workers_of

SMALL = "tab=experiment&size=60&instances=3&methods=convex,amp"
LONG = "tab=experiment&size=800&instances=50&noise=0.3&methods=L1"


def workers(server):
    """Those that are computing."""
    busy = []
    for worker in workers_of(server.process.pid):
        with suppress(psutil.NoSuchProcess):
            busy += [worker] if worker.cpu_percent(0.2) > 0 and worker.status() == psutil.STATUS_RUNNING else []
    return busy


def wait_for(visitor, words):
    visitor.find("[data-text='experiment/sentence']").filter(has_text=words).wait_for()
    return visitor.settle()


def test_a_run_lands_on_the_page_and_hides_when_the_settings_move(visit):
    visitor = visit(SMALL)
    run = visitor.find("[data-action=run]").bounding_box()
    assert run["y"] + run["height"] < harness.PROJECTOR["height"]
    assert visitor.layer("simulated-error", "convex")[0].size > 100
    assert visitor.layer("simulated-error", "convex mean")[0].size == 0

    wait_for(visitor.press("Run"), "Each point is")
    alphas = [0.1, 0.2, 0.35, 0.5, 0.8, 1.2, 1.7, 2.4]
    runs = sc.experiments.run("convex", alphas, size=60, instances=3)
    for plot, values in (("simulated-error", runs.generalization_error), ("simulated-n-eff", runs.n_eff)):
        np.testing.assert_allclose(visitor.layer(plot, "convex mean"), [alphas, values.mean(axis=1)], rtol=1e-6)
    picks = [visitor.layer("instance-couplings", f"{truth} positive")[0].size for truth in ("true", "false")]
    assert sum(picks) == round(60 * runs.n_eff[4, 0])

    visitor.type("seed", 1)
    assert "Seed = 0, so its points are hidden" in visitor.text("sentence")
    assert visitor.layer("simulated-error", "convex mean")[0].size == 0
    visitor.press("Back to its settings")
    assert visitor.layer("simulated-error", "convex mean")[0].size == 8


def test_a_reload_or_a_lost_connection_says_that_it_dropped_the_run(visit):
    visitor = visit(SMALL)
    page, notice = visitor.page, visitor.find("#notices").filter(has_text="run of experiments was dropped")
    page.add_init_script("WebSocket = class extends WebSocket { constructor(...a) { window.socket = super(...a) } }")
    page.reload()
    assert not visitor.settle().find("#notices").is_visible()
    for drop in (page.reload, lambda: page.evaluate("socket.close()")):
        wait_for(visitor.press("Run"), "Each point is")
        drop()
        notice.wait_for()
        assert wait_for(visitor, "Press Run").layer("simulated-error", "convex mean")[0].size == 0
    page.reload()
    assert not visitor.settle().find("#notices").is_visible()
    visitor.problems[:] = [problem for problem in visitor.problems if "not connected so cannot send" not in problem]


def test_a_long_run_leaves_others_free_and_stops_on_cancel_death_and_closing(visit, server):
    greedy, modest = visit(LONG).press("Run"), visit(SMALL)
    wait_for(modest.press("Run"), "Each point is")
    assert greedy.type("alpha", 1.2).text("place").endswith("α = 1.2")
    assert greedy.find("progress").get_attribute("max") == "400"

    wait_for(greedy.press("Cancel"), "Cancelled")
    wait_until(lambda: not workers(server))

    greedy.press("Run").page.wait_for_function("document.querySelector('.launch progress')?.value > 0")
    for worker in workers_of(server.process.pid):
        worker.kill()
    wait_for(greedy, "a worker process died")
    wait_until(lambda: not workers(server))

    greedy.press("Run")
    wait_until(lambda: workers(server))
    greedy.page.close()
    wait_until(lambda: not workers(server))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_workers_end_with_the_panel_command(browser, ending):
    port, panel = harness.free_port(), shutil.which("panel", path=Path(sys.executable).parent)
    command = [panel, "serve", "app", "--address", "127.0.0.1", "--port", str(port)]
    with harness.Server(command, port) as server:
        visitor = harness.Visitor(browser, server.url).open(LONG)
        visitor.press("Run").page.wait_for_function("document.querySelector('.launch progress')?.value > 0")
        busy = wait_until(lambda: workers(server))
        server.process.send_signal(getattr(signal, ending))
        server.process.wait(20)
        wait_until(lambda: not any(map(is_alive, busy)), seconds=10)
        visitor.context.close()
        assert "Traceback" not in server.log


def test_every_control_is_in_view_and_on_a_phone_run_brings_a_plot_into_view(visit):
    visitor = visit(SMALL)
    assert not visitor.slider("correlation").count()
    assert "correlation" not in visitor.link()
    visitor.choose("patterns", "correlated")
    panel, run = visitor.find("aside").bounding_box(), visitor.find("[data-action=run]").bounding_box()
    for control in visitor.find("aside input").all():
        box = control.bounding_box()
        assert box["x"] + box["width"] < panel["x"] + panel["width"] - 10
        assert box["y"] + box["height"] < run["y"]
    assert visitor.type("correlation", 0.3).link()["correlation"] == "0.3"

    visitor.page.set_viewport_size(harness.PHONE)
    visitor.press("Run")
    visitor.page.wait_for_function(
        """() => {
          const {top, bottom} = document.querySelector("[data-plot=simulated-error]").getBoundingClientRect()
          const dock = document.querySelector(".experiment [data-setting=alpha]").getBoundingClientRect()
          return top >= 0 && bottom <= dock.top + 1
        }"""
    )


def test_a_run_works_in_an_own_script_that_has_no_main_guard(browser, tmp_path):
    port, script = harness.free_port(), tmp_path / "own.py"
    script.write_text(
        "import panel as pn, sparsity_lab as lab\n"
        "print('my script runs', flush=True)\n"
        "view = lab.view('experiment', size=40, instances=2)\n"
        f"pn.serve({{'app': view}}, port={port}, address='127.0.0.1', show=False)\n"
    )
    with harness.Server([sys.executable, str(script)], port) as server:
        host = harness.Visitor(browser, server.url)
        host.page.goto(server.url)
        view = harness.Frame(host)
        view.find("[data-action=run]").click()
        assert wait_for(view, "Each point is").layer("simulated-error", "convex mean")[0].size == 8
        assert server.log.count("my script runs") == 1
        host.context.close()
