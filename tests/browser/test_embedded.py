"""`lab.view` in somebody's own Panel app, and in a real JupyterLab that can reach no other host."""

import os
import sys

import nbformat
import pytest

import sparsity_core as sc
from tests.browser.harness import Frame, Server, Visitor, free_port

OWN_APP = """
import panel as pn
from bokeh.plotting import figure
import sparsity_lab as lab

slider = pn.widgets.FloatInput(label="Mine", value=0.5)
twice, other = lab.view("explore", alpha=slider, norm="L1"), lab.view("theory")
plot = figure(height=120)
plot.line([0, 1], [0, 1])
note = pn.bind("The view's α is {}".format, twice.param.alpha)
pn.Column(slider, note, plot, twice, twice, other, sizing_mode="stretch_width").servable()
"""
SERVED = """
import sys, panel as pn, sparsity_lab as lab
pn.serve({"app": lab.view(norm="L1")}, port=int(sys.argv[1]), address="127.0.0.1", show=False)
"""


def error_at(alpha, norm="L1"):
    return pytest.approx([sc.solve(alpha, norm=norm).generalization_error])


def until(frame, **values):
    for name, value in values.items():
        frame.page.wait_for_function("([name, value]) => sparsityLab.values[name] == value", arg=[name, value])
    return frame.settle()


def test_in_an_own_app_views_share_what_they_should_and_leave_the_host_alone(browser, tmp_path):
    """With Panel's threads. The next test has none."""
    (tmp_path / "own.py").write_text(OWN_APP, encoding="utf-8")
    with Server(app="own.py", cwd=tmp_path, options=["--num-threads", "2"]) as server:
        host = Visitor(browser, server.url)
        host.page.goto(f"{server.url}?alpha=7")
        first, second, other = (Frame(host, index) for index in range(3))
        assert first.layer("error", "current")[1] == error_at(0.5)
        assert first.element.bounding_box()["width"] == host.page.evaluate("document.body.clientWidth")

        first.type("alpha", 1.2)
        assert until(second, alpha="1.2").layer("error", "current")[1] == error_at(1.2)
        host.page.get_by_text("The view's α is 1.2").wait_for()
        host.page.get_by_label("Mine").fill("2")
        host.page.keyboard.press("Enter")
        assert until(first, alpha="2").layer("error", "current")[1] == error_at(2)
        assert (other.value("alpha"), other.value("tab")) == ("0.8", "theory")
        other.find("[data-tex] svg").first.wait_for()

        assert host.page.url == f"{server.url}?alpha=7"
        assert "Inter" not in host.page.evaluate("getComputedStyle(document.body).fontFamily")
        patched = "Bokeh.require('core/ui_gestures').UIGestures.prototype._start_timeout.toString() == '() => {}'"
        assert (first.page.evaluate(patched), host.page.evaluate(patched)) == (True, False)
        assert (host.problems, "Traceback" in server.log) == ([], False), server.log
        host.context.close()


def test_served_by_itself_it_is_the_whole_app(browser):
    port = free_port()
    with Server([sys.executable, "-c", SERVED, str(port)], port) as server:
        host = Visitor(browser, server.url, color_scheme="dark")
        host.page.goto(server.url)
        view = Frame(host)
        assert view.page.evaluate("document.documentElement.dataset.theme") == "light"  # As the host is.
        view.find("#theme").click()
        assert until(view, theme="dark").page.evaluate("document.documentElement.dataset.theme") == "dark"

        handle = view.find("[data-plot=error] .handle").bounding_box()
        start = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
        view.drag(start, (view.pixel("error", 1.5, 0.2)[0], start[1]))
        assert float(view.value("alpha")) == pytest.approx(1.5, abs=0.05)
        view.find("[data-play]").click()
        view.page.wait_for_function("sparsityLab.values.alpha > 1.6")
        view.find("[data-play]").click()
        view.settle().find("[data-plot=error] .menu summary").click()
        with host.page.expect_download() as download:
            view.find("[data-plot=error] [data-format=csv]").click()
        assert "series" in download.value.path().read_text(encoding="utf-8-sig")

        assert view.press("Tour", "link").value("tour") == "1"
        assert view.press("Lasso", "tab").value("tab") == "lasso"
        # A frame that is taken out and put back loads again.
        view.element.evaluate("frame => frame.parentNode.append(frame)")
        assert until(Frame(host), tab="lasso").layer("lasso-fit", "data")[0].size
        assert (host.problems, "Traceback" in server.log) == ([], False), server.log
        host.context.close()


@pytest.fixture
def jupyterlab(tmp_path):
    cells = [
        "import panel as pn, sparsity_lab as lab\n"
        "slider = pn.widgets.FloatSlider(start=0.1, end=2.5, step=0.1, value=1.1)\n"
        "view = lab.view('explore', norm='L1', alpha=slider)\n"
        "pn.Column(slider, view, sizing_mode='stretch_width')",
        "print('α is', view.alpha); view.alpha = 2",
        "lab.view('experiment', size=40, instances=2, methods='convex')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    port = free_port()
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", "--IdentityProvider.token="]
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options.append("--LabApp.expose_app_in_browser=True")
    command = [sys.executable, "-m", "jupyterlab", *options, *offline, "--LabApp.extension_manager=readonly"]
    with Server(command, port, cwd=tmp_path, environment=os.environ | folders):
        yield f"http://localhost:{port}/lab/tree/mine.ipynb"


def test_in_jupyterlab_the_view_and_the_kernel_follow_each_other_until_it_restarts(browser, jupyterlab):
    def run(cell):
        host.page.locator(".jp-CodeCell .cm-content").nth(cell).click()
        host.page.keyboard.press("Control+Enter")

    host = Visitor(browser, jupyterlab, viewport={"width": 1600, "height": 2000})
    host.page.goto(jupyterlab)
    host.page.get_by_text("| Idle").wait_for(timeout=90_000)
    run(0)
    view = Frame(host)
    host.page.locator(".noUi-handle").press("ArrowRight")
    until(view, alpha="1.2")
    assert view.type("alpha", 0.6).layer("error", "current")[1] == error_at(0.6)
    run(1)
    host.page.get_by_text("α is 0.6").wait_for()
    assert until(view, alpha="2").layer("error", "current")[1] == error_at(2)

    run(2)
    experiment = Frame(host, 1)
    experiment.find("[data-action=run]").click()
    experiment.page.wait_for_function("sparsityLab.values.if_lost && !sparsityLab.values.running", timeout=90_000)
    assert "the mean of 2 instances at N = 40" in experiment.settle().text("sentence")
    assert [problem for problem in host.problems if "request to" in problem] == []

    host.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    # Beats, of a second each, are counted so that a busy machine does not fail the test.
    host.page.locator(".noUi-handle").press("ArrowRight")
    view.page.evaluate("new Promise(done => { let beats = 0; setInterval(() => ++beats == 3 && done(), 1000) })")
    assert "run this cell again" in view.page.evaluate("document.querySelector('#offline:not([hidden])').innerText")
    host.context.close()
