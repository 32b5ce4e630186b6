"""`lab.plot` and `lab.view`, through nothing but what the release's docs/notebooks.md names."""

import math

import holoviews as hv
import panel as pn
import pytest

import sparsity_core as sc
import sparsity_lab as lab
from tests.release.calls import plain
from tests.release.recorded import SECOND, recorded
from tests.release.second import PLOTS, VIEWERS


@pytest.mark.slow
@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_keeps_its_name(name):
    overlay = lab.plot(name)
    assert isinstance(overlay, hv.Overlay)
    assert len(overlay) > 1


def test_a_plot_takes_python_values_and_a_links_text():
    overlay = lab.plot("error", norm=0.3, teacher=[1, 1, 4], sparsity="10%", alpha="0,6")
    error = sc.solve(0.6, 0.1, norm=0.3, teacher=[1, 1, 4]).generalization_error
    assert [pytest.approx([0.6, error])] in [each.array().tolist() for each in overlay if isinstance(each, hv.Scatter)]
    assert lab.plot("density", norm="logistic", logistic_penalty=None, noise=math.inf)
    assert lab.plot("lasso-fit", penalty=None)
    assert lab.plot("plan-picks", plan_flips=5)


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "ending"), [("bokeh", "html"), ("matplotlib", "pdf")])
def test_a_plot_is_overlaid_and_saved(backend, ending, tmp_path):
    both = lab.plot("error", norm="L1", sparsity=0.1) * hv.Scatter([(0.5, 0.41), (1.5, 0.2)], label="My method")
    hv.save(both.opts(xlim=(0, 5)), tmp_path / f"error.{ending}", backend=backend)
    assert (tmp_path / f"error.{ending}").stat().st_size > 5000


@pytest.mark.parametrize(
    "make", [lambda **given: lab.plot("error", **given), lambda **given: lab.view("plan", **given)]
)
@pytest.mark.parametrize("settings", [{"alpha": 0}, {"alpah": 1}])
def test_a_bad_setting_raises(make, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        make(**settings)


def test_an_unknown_name_raises_and_an_idle_setting_warns():
    for make in (lab.plot, lab.view):
        with pytest.raises(ValueError, match="nothing"):
            make("nothing")
    with pytest.warns(UserWarning, match="plan_flips"):
        lab.plot("geometry", plan_flips=5)


@pytest.mark.slow
@pytest.mark.parametrize("name", VIEWERS)
def test_a_viewer_has_its_settings_as_parameters(name):
    viewer, released = lab.view(name), recorded(SECOND, "viewers")[name]
    assert set(released) <= set(viewer.param)
    assert {key: plain(getattr(viewer, key)) for key in released} == released


@pytest.mark.slow
def test_a_viewer_is_set_watched_bound_and_laid_out():
    viewer, other, seen = lab.view("explore", norm="L1"), lab.view("explore"), []
    viewer.param.watch(lambda *events: seen.append({event.name: event.new for event in events}), ["alpha", "noise"])
    note = pn.bind("α is now {}".format, viewer.param.alpha)
    assert pn.Column("# My course", viewer, note, sizing_mode="stretch_width").get_root()

    viewer.alpha = 1.2
    viewer.param.update(noise=0.1, teacher="gaussian")
    assert seen == [{"alpha": 1.2}, {"noise": 0.1}]
    assert (note(), viewer.norm, viewer.teacher, other.alpha) == ("α is now 1.2", "L1", "gaussian", 0.8)

    viewer.sparsity, viewer.norm, viewer.teacher = "10%", 0.3, [1, 1, 4]
    assert (viewer.sparsity, viewer.norm, viewer.p, viewer.teacher) == (0.1, "Lp", 0.3, (1, 1, 4))
    with pytest.raises(ValueError, match="alpha"):
        viewer.alpha = -1
    assert viewer.alpha == 1.2
