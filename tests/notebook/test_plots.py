import subprocess
import sys

import holoviews as hv
import numpy as np
import pandas as pd
import panel as pn
import pytest
from bokeh.models import Legend, Plot
from matplotlib.colors import to_hex

import sparsity_core as sc
import sparsity_lab as lab
from sparsity_lab.drawing.palette import PALETTE
from sparsity_lab.notebook.catalogue import PLOTS, read
from sparsity_lab.tabs.registry import TABS


@pytest.mark.slow
def test_importing_the_package_and_the_command_loads_no_gui():
    program = "import sys, sparsity_lab.cli; print({'bokeh', 'holoviews', 'matplotlib', 'panel'} & set(sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path}; {program}"], capture_output=True
    )
    assert done.stdout.strip() == b"set()"


def test_every_plot_is_offered_but_those_of_a_run():
    assert set(PLOTS) == {plot.name for name, tab in TABS.items() if name != "experiment" for plot in tab.plots}


def test_a_curve_has_the_numbers_of_the_core():
    curve = lab.plot("error", norm="convex", sparsity="10%", teacher=[1, 1, 4]).get(("Curve", "Convex_L1"))
    alphas, errors = curve.array()[20::40].T
    expected = sc.learning_curve(alphas, norm="convex", sparsity=0.1, teacher=[1, 1, 4])
    assert errors == pytest.approx(expected.generalization_error, rel=1e-6)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ({"norm": 0.3}, {"norm": "Lp", "p": 0.3}),
        ({"norm": 1}, {"norm": "L1"}),
        ({"norm": "l0", "rsb": 1}, {"norm": "L0", "rsb": 1}),
        ({"teacher": np.array([1, 100])}, {"teacher": (1, 100)}),
        ({"teacher": "1,1,4"}, {"teacher": (1, 1, 4)}),
        ({"noise": "∞", "alpha": np.float64(0.5)}, {"noise": np.inf, "alpha": 0.5}),
        (
            {"penalty": "cv", "logistic_penalty": None, "pin": None},
            dict.fromkeys(("penalty", "logistic_penalty", "pin")),
        ),
    ],
)
def test_python_values_and_link_text_spell_the_same_settings(given, values):
    assert read(given) == values


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("eror", {}, "the plots are density, selection, error.*figure-9"),
        ("simulated-error", {}, "no plot called"),
        ("error", {"alpah": 1}, "did you mean alpha"),
        ("error", {"alpha": 0}, "alpha must be"),
        ("error", {"alpha": [1, 5]}, "alpha must be a number"),
        ("error", {"alpha": None}, "alpha must be a number"),
        ("error", {"alpha": True}, "alpha must be a number"),
        ("error", {"norm": 2}, "norm must be"),
        ("error", {"norm": 0.3, "p": 0.5}, "two exponents"),
        ("error", {"teacher": []}, "teacher must be"),
        ("error", {"curves": ["L2"]}, "no curve called 'L2': the plot error has .*convex"),
        ("error", {"curves": 3}, "curves must be a list"),
        ("error", {"curves": ["pinned"]}, "no curve 'pinned' at these settings"),
        ("error", {"figsize": (400, 300)}, "figsize must be a width and a height in inches"),
        ("error", {"runs": [0.1]}, "runs must be results"),
        ("error", {"runs": []}, "the runs are empty"),
        ("density", {"runs": []}, "only over error, errors, kept"),
    ],
)
def test_bad_input_names_its_cause(name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        lab.plot(name, **settings)


def test_a_setting_that_the_plot_ignores_gets_a_warning_at_the_call():
    with pytest.warns(UserWarning, match="ignoring alpha: the plot geometry takes norm") as caught:
        lab.plot("geometry", alpha=2)
    assert caught[0].filename == __file__


def seen_in_bokeh(overlay):
    figure = hv.render(overlay, backend="bokeh")
    ranges = [(axis.start, axis.end) for axis in (figure.x_range, figure.y_range)]
    legend = [item.label.value for legend in figure.select(Legend) for item in legend.items]
    return figure.title.text, figure.xaxis.axis_label, figure.yaxis.axis_label, ranges, legend


def seen_in_matplotlib(overlay):
    (axes,) = hv.render(overlay, backend="matplotlib").axes
    legend = [text.get_text() for text in axes.get_legend().get_texts()]
    return axes.get_title(), axes.get_xlabel(), axes.get_ylabel(), [axes.get_xlim(), axes.get_ylim()], legend


@pytest.mark.parametrize("seen", [seen_in_bokeh, seen_in_matplotlib])
@pytest.mark.parametrize("mine_first", [False, True])
def test_the_title_axes_and_legend_outlast_an_overlay(seen, mine_first):
    theory, mine = lab.plot("density", norm="L1"), hv.Scatter([(1, 0.1), (50, 1)], "J", "share", label="Mine")
    title, x, y, ranges, legend = seen(mine * theory if mine_first else theory * mine)
    assert (title, x, y) == (
        "",
        "learned weight (coupling J), rescaled to a mean square of 1",
        "density P(J)",
    )
    assert ranges[0][1] == -ranges[0][0] < 50
    assert ranges[1] == pytest.approx((1e-4, 10))
    assert {entry.removesuffix(" (approx.)") for entry in legend if "▲" not in entry} == {
        "Irrelevant inputs",
        "Relevant inputs",
        "No penalty",
        "L1",
        "L0",
        "threshold = 2",
        "Mine",
    }


def test_an_empty_plot_says_why(tmp_path):
    hv.save(lab.plot("density", noise=1, alpha=5), tmp_path / "empty.svg", backend="matplotlib")
    assert "No weights fit every label" in (tmp_path / "empty.svg").read_text(encoding="utf-8")


def test_no_two_colours_share_a_legend_entry():
    for plot in PLOTS.values():
        fills = [layer.words for layer in plot.layers if layer.label and layer.kind == "fill"]
        assert len(fills) == len(set(fills)), plot.name


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PLOTS if name[:7] != "figure-" or name[7:] in ("4", "7")])
def test_every_plot_renders(name):
    both, plot = lab.plot(name) * hv.Scatter([(0.5, 0.5)], label="Mine"), PLOTS[name]
    for seen in (seen_in_bokeh, seen_in_matplotlib):
        assert seen(both)[:3] == ("" if "?" in plot.title else plot.title, plot.x.label, plot.y.label)


def test_plots_side_by_side_keep_their_own_ranges():
    mine = hv.Scatter([(0.1, 0.1)])
    layout = lab.plot("error", norm="convex") * mine + lab.plot("error", norm="convex", alpha=9)
    figures = pn.panel(layout, backend="bokeh").get_root().select({"type": Plot})
    assert sorted(figure.x_range.end for figure in figures) == [2.5, 10]


def labels(overlay):
    return [each.label.partition(" (approx.")[0] for each in overlay if each.label]


def test_a_plot_by_name_has_every_curve_and_names_its_cursor():
    expected = [
        "No penalty",
        "L1",
        "L0",
        "L0, corrected",
        "Told which inputs matter",
        "Best possible (Bayes)",
        "α = 0.8",
    ]
    assert labels(lab.plot("error")) == expected


def test_chosen_curves_need_not_be_those_that_the_page_draws_together():
    overlay = lab.plot("error", norm="L0", curves=["Convex L1", "l1 corrected", "logistic"], logistic_penalty=0.3)
    assert labels(overlay) == ["Convex L1", "Logistic L1", "L1, corrected", "α = 0.8"]
    models = [{"norm": "convex"}, {"norm": "logistic", "penalty": 0.3}, {"norm": "L1", "rsb": 1}]
    for curve, model in zip(overlay, models, strict=False):
        alpha, error = curve.array()[30]
        assert error == pytest.approx(sc.solve(alpha, **model).generalization_error, rel=1e-4)
    *_, dot, _ = overlay
    assert dot.array().tolist() == [[0.8, sc.solve(0.8, norm="convex").generalization_error]]


def test_a_jump_goes_with_its_curve_and_the_cursor_can_go_too():
    curve, _ = lab.plot("error", curves="convex", cursor=False)
    assert curve.label == "Convex L1"
    _, _, jump, _ = lab.plot("kept", norm="convex", curves=["convex", "L0"], cursor=False)
    assert np.nanmax(abs(jump.array()[:, 0] - sc.transition().alpha)) < 1e-9


@pytest.mark.parametrize(("name", "moved"), [("density", "threshold"), ("selection", "threshold"), ("kept", "alpha")])
def test_without_its_cursor_a_plot_has_no_trace_of_the_slider(name, moved):
    first, second = (lab.plot(name, norm="convex", cursor=False, **{moved: value}) for value in (1, 1.5))
    assert all(one.dframe().equals(other.dframe()) for one, other in zip(first, second, strict=True))


@pytest.mark.parametrize(
    ("name", "settings", "marked"),
    [
        ("error", {"curves": ["convex", "none"]}, []),
        ("error", {"curves": ["convex", "L1"]}, ["L1 (approx.)"]),
        ("density", {"rsb": 1}, ["L1 (approx., not peer reviewed)", "L0 (approx., not peer reviewed)"]),
        ("error", {"curves": ["L0 symmetric"]}, ["L0, paper's (approx.)"]),
        ("order-parameters", {"norm": "convex"}, []),
        ("rule", {}, []),
    ],
)
def test_the_legend_says_which_curves_are_approximate(name, settings, marked):
    assert [each.label for each in lab.plot(name, **settings) if "approx" in each.label] == marked


@pytest.mark.parametrize(("name", "settings"), [("order-parameters", {"norm": 0.5}), ("figure-9", {})])
def test_curves_that_are_not_named_after_their_method_are_marked_too(name, settings):
    curves = [each.label for each in lab.plot(name, cursor=False, **settings) if isinstance(each, hv.Curve)]
    assert {label.endswith("(approx.)") for label in curves if label} == {True}


@pytest.mark.parametrize(("backend", "seen"), [("bokeh", seen_in_bokeh), ("matplotlib", seen_in_matplotlib)])
def test_ranges_and_words_can_be_set_on_the_overlay(backend, seen):
    both = lab.plot("error", curves="convex") * hv.Scatter([(4, 0.1)], label="Mine")
    title, x, _, ranges, _ = seen(both.opts(xlim=(0, 5), ylim=(0, 0.3), title="Mine", xlabel="M/N", backend=backend))
    assert (title, x, ranges) == ("Mine", "M/N", [(0, 5), (0, 0.3)])


def test_the_defaults_of_holoviews_are_left_alone():
    lab.plot("rule")
    for backend in ("bokeh", "matplotlib"):
        for theirs in (hv.Curve([0, 1]), hv.Scatter([0, 1]), hv.Curve([0, 1]) * hv.Curve([1, 0])):
            assert not {"hooks", "xlim", "axiswise"} & hv.Store.lookup_options(backend, theirs, "plot").kwargs.keys()


def test_the_size_and_the_theme():
    overlay = lab.plot("error", curves="convex", figsize=(3, 2), theme="dark")
    figure, picture = (hv.render(overlay, backend=backend) for backend in ("bokeh", "matplotlib"))
    assert (figure.frame_width, figure.frame_height) == (3 * 96, 2 * 96)
    assert picture.axes[0].get_position().size * picture.get_size_inches() == pytest.approx([3, 2], rel=0.02)
    assert figure.background_fill_color == to_hex(picture.get_facecolor()) == PALETTE["surface"][1]


@pytest.fixture(scope="module")
def runs():
    return sc.experiments.run("convex", [0.5, 3], size=30, instances=4, sparsity=0.1)


@pytest.mark.parametrize(("name", "measure"), [("error", "generalization_error"), ("kept", "n_eff")])
def test_runs_lie_over_their_own_theory_with_standard_errors(name, measure, runs):
    overlay, values = lab.plot(name, runs=[runs, runs], curves="convex", cursor=False), getattr(runs, measure)
    curve, bars, means, _ = overlay
    assert labels(overlay) == ["Convex L1", "Convex L1, N = 30"]
    assert means.array() == pytest.approx(np.column_stack([runs.alpha, values.mean(axis=1)]))
    assert bars.array()[:2, 1] == pytest.approx(values[0].mean() + np.array([-1, 1]) * values[0].std(ddof=1) / 2)
    alpha, value = curve.array()[30]
    assert value == pytest.approx(getattr(sc.solve(alpha, 0.1, norm="convex"), measure))
    assert seen_in_bokeh(overlay)[3][0][1] > 3


def test_only_seeds_are_pooled_and_a_label_says_how_runs_differ(runs):
    table = runs.to_frame()
    changes = [{}, {"seed": 1}, {"size": 60}, {"flips": 0.1}, {"method": "mine", "penalty": 1}]
    changes += [{"method": "mine", "penalty": 2}, {"method": "best", "penalty": table.alpha}]
    sweep = pd.concat([table.assign(**change) for change in changes]).assign(sparsity=0.05)
    assert labels(lab.plot("error", runs=[sweep, runs])) == [
        *("Convex L1", "Convex L1, sparsity 0.1"),
        *("Convex L1, N = 30", "Convex L1, N = 60", "Convex L1, flips 0.1, N = 30"),
        *("mine, λ = 1, N = 30", "mine, λ = 2, N = 30", "best, N = 30", "Convex L1, sparsity 0.1, N = 30"),
    ]


LOG = sc.Penalty(lambda x: 1 / (1 + x / 3), name="log")


@pytest.mark.parametrize(
    ("norm", "options", "measure"),
    [
        ("lasso", {}, "squared_error"),
        ("mcp", {"reach": 4, "penalty": 0.3}, "squared_error"),
        (LOG, {"penalty": 0.3}, "squared_error"),
        ("logistic", {"flips": 0.1, "penalty": 0.3}, "generalization_error"),
    ],
)
def test_runs_that_the_page_has_no_curve_for_get_their_own_theory_and_no_other(norm, options, measure):
    runs = sc.experiments.run(norm, [0.5], size=40, instances=2, noise=0.1, **options)
    curve, _, means, _ = lab.plot("error", runs=runs)
    alpha, value = curve.array()[200]
    assert value == pytest.approx(getattr(sc.solve(alpha, noise=0.1, norm=norm, **options), measure))
    assert means.array().tolist() == [[0.5, pytest.approx(getattr(runs, measure).mean())]]
    assert means.label == f"{curve.label}, N = 40"


def test_runs_keep_their_own_theory_beside_the_method_that_is_asked_for(runs):
    assert labels(lab.plot("error", runs=runs, norm="none")) == ["Convex L1", "No penalty", "Convex L1, N = 30"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"noise": 0.2}, "no other problem's"),
        ({"norm": "mcp"}, "cannot share"),
        ({"curves": "lasso"}, "no curve"),
    ],
)
def test_runs_are_refused_the_theory_of_another_problem(settings, cause, runs):
    with pytest.raises(ValueError, match=cause):
        lab.plot("error", runs=runs, **settings)


@pytest.mark.parametrize("fit", [{"norm": "SCAD", "reach": 3}, {"norm": LOG, "penalty": 0.2}])
def test_a_bent_penalty_is_drawn_beside_the_lasso(fit):
    solutions = [sc.solve(0.6, noise=0.15, **each) for each in ({"norm": "lasso"}, fit)]
    *densities, _ = lab.plot("density", alpha=0.6, noise=0.15, **fit)
    *selections, _ = lab.plot("selection", alpha=0.6, noise=0.15, **fit)
    for solution, density, selection in zip(solutions, densities, selections, strict=True):
        couplings, heights = density.array()[density["y"] > 1e-4].T
        assert heights == pytest.approx(solution.density(couplings))
        assert selection.array()[0, ::-1] == pytest.approx(solution.precision_recall(0))


def test_a_question_is_no_title_and_a_caption_goes_in_the_legend():
    title, *_, legend = seen_in_bokeh(lab.plot("errors", norm="convex"))
    assert not title.endswith("?")
    assert any(entry.startswith("without noise") for entry in legend)


def test_a_mean_that_leaves_out_instances_is_ringed():
    runs = sc.experiments.run("convex", [1, 2, 9], size=20, instances=6, noise=np.inf)
    assert [0 < count < 6 for count in runs.counts["solved"]] == [False, True, False]
    *_, ring, _ = lab.plot("kept", runs=runs, cursor=False)
    assert (ring.label, ring["x"].tolist()) == ("Some instances unsolved", [2])
