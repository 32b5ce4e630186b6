"""What Explore and Theory say is true of the state on the screen."""

import math
import re
from functools import partial

import numpy as np
import pytest
from markupsafe import Markup
from matplotlib.path import Path

import sparsity_core as sc
from sparsity_core.geometry import LESSON_MATRIX
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import call_with
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.settings.model import Pin
from sparsity_lab.tabs.explore.density import DENSITY
from sparsity_lab.tabs.explore.error import ERROR
from sparsity_lab.tabs.explore.geometry import GEOMETRY
from sparsity_lab.tabs.explore.sentences import texts
from sparsity_lab.tabs.explore.strip import INPUTS
from sparsity_lab.tabs.registry import TABS, Settings
from sparsity_lab.tabs.shared.sentences import pinned
from sparsity_lab.wording import rich
from tests.app import visitor

Visit = partial(visitor.Visit, here=True)
OUTCOMES = ("found", "missed", "wrongly_picked", "rightly_ignored")


def polygons(layer):
    points = np.column_stack([layer["x"], layer["y"]])
    parts = np.split(points, np.flatnonzero(np.isnan(layer["x"])))
    return [dict(zip("xy", part[np.isfinite(part[:, 0])].T, strict=True)) for part in parts if len(part) > 1]


def states(count):
    rng = np.random.default_rng(14)
    yield {"alpha": 1.0, "sparsity": 0.05, "noise": 0, "norm": "logistic", "threshold": 2.0, "logistic_penalty": 100}
    for _ in range(count):
        yield {
            "alpha": rng.choice([0.001, 0.3, 0.8, 2.0, 6.0, 20.0, 100.0]).item(),
            "sparsity": rng.choice([0.001, 0.05, 0.5, 1.0]).item(),
            "noise": rng.choice([0, 0, 0.1, 1, math.inf]).item(),
            "teacher": rng.choice(["ternary", "gaussian"]).item(),
            "norm": rng.choice(["none", "L1", "L0", "convex", "logistic"]).item(),
            "threshold": rng.choice([0, 2.0, 40.0]).item(),
        }


def assert_share(words, pattern, value):
    """The words hold the pattern, and the percentage in it is this value."""
    found = re.search(pattern.replace("SHARE", r"(over |under )?([\d.]+)%"), words)
    assert found, (pattern, words)
    side, number = found[1], float(found[2]) / 100
    if side:
        assert (value > number) == (side == "over "), words
    else:
        assert number == pytest.approx(value, rel=6e-3), words


def test_a_share_that_is_not_quoted_fails():
    with pytest.raises(AssertionError):
        assert_share("L0 keeps 5% of the inputs", "finds SHARE", 0.05)


def assert_the_sentence_quotes(words, state, solution, threshold, picked):
    """Each kind of state has its own numbers, and all of them must be there. Returns the kind."""
    precision, recall = solution.precision_recall(threshold)
    if solution.n_eff < 1e-6:
        assert "next to no input" in words
        assert_share(words, "gets SHARE of new", solution.generalization_error)
        return "empty"
    if math.isinf(state["noise"]):
        assert "coin flips" in words
        if state["norm"] != "none":
            assert_share(words, "with SHARE of the inputs", solution.n_eff)
        return "coin flips"
    assert_share(words, "gets SHARE of new", solution.generalization_error)
    if state["norm"] == "none":
        if picked < 1e-6:
            assert "leaves next to none" in words
        else:
            assert_share(words, "finds SHARE", recall)
            assert_share(words, "SHARE of its picks", precision)
        return "dense"
    of_kept, kept_recall = solution.precision_recall(0)
    assert_share(words, "keeps SHARE of the inputs", solution.n_eff)
    assert_share(words, "SHARE truly matter", state["sparsity"])
    assert_share(words, "Of those kept, SHARE", of_kept)
    if picked >= 1e-6:
        # Where the threshold changes nothing that shows, one number stands for both.
        assert_share(words, "above the threshold, SHARE" if "above the" in words else "kept, SHARE", precision)
    assert "near-perfect" not in words or min(precision, recall) > 0.9
    assert "cuts off most" not in words or recall < kept_recall / 2
    return next((phrase for phrase in ("near-perfect", "cuts off") if phrase in words), "sparse")


@pytest.mark.slow
def test_explore_in_random_states():
    seen = set()
    for state in states(120):
        written = call_with(texts, values_of(Settings(**state)))
        said = {name: str(text).replace("**", "") for name, text in written.items()}
        threshold, words, t = state.pop("threshold"), Markup(said["sentence"]).striptags(), state["sparsity"]
        state |= {"penalty": state.pop("logistic_penalty")} if "logistic_penalty" in state else {}
        if state["noise"]:
            assert_share(said["wrong_labels"], "SHARE", math.atan(state["noise"] / math.sqrt(t)) / math.pi)
        beyond = state["norm"] != "logistic" and state["alpha"] > sc.capacity(t, state["noise"])
        assert ("No weights fit every label" in words) == bool(said["beyond_capacity"]) == beyond
        solution = sc.solve(**state | ({"norm": "logistic"} if beyond else {}))
        if beyond:
            if math.isinf(state["noise"]):
                assert "can only guess" in words
            else:
                assert_share(words, "gets SHARE of new", solution.generalization_error)
            assert {said[name] for name in ("error", "n_eff", "precision", "recall", *OUTCOMES)} == {"–"}
            seen.add("beyond")
            continue
        precision, recall = solution.precision_recall(threshold)
        picked = t * recall / precision if precision else 0
        seen.add(assert_the_sentence_quotes(words, state, solution, threshold, picked))
        assert bool(said["capacity"]) == (state["noise"] > 0 and state["norm"] != "logistic")
        assert (said["precision"] == "–") == (picked < 1e-6), state
        assert ("any threshold below" in said["cut"]) == (threshold < solution.gap)
        counts = [int(said[name].replace("almost none", "0")) for name in OUTCOMES]
        shares = np.array([t * recall, t * (1 - recall), picked - t * recall, 1 - t - picked + t * recall])
        assert sum(counts) == INPUTS
        assert counts == pytest.approx(INPUTS * shares, abs=1)
        assert [part.count("M") for part in said["strip"].split("<path")[1:]] == counts[:3]
    assert seen == {"beyond", "empty", "coin flips", "dense", "sparse", "near-perfect", "cuts off"}


@pytest.mark.parametrize(
    ("query", "name", "said", "unsaid"),
    [
        ("sparsity=0.5&alpha=20", "sentence", "cuts off most", "near-perfect"),
        ("alpha=0.6", "sentence", "In this approximation the error jumps at α = 0.789", "will"),
        ("alpha=0.5&rsb=1", "sentence", "25.6% of new examples", "jumps"),
        ("sparsity=0.0025&noise=0.05", "wrong_labels", "25% of the labels", "5.00"),
        ("norm=logistic&logistic_penalty=100", "sentence", "next to no input", "relevant"),
        ("norm=logistic&noise=0.2&alpha=2", "sentence", "13.4% of new, noise-free examples", "capacity"),
        ("norm=logistic&noise=0.2&alpha=2", "sentence", "39.7% are relevant; of those above the threshold, 95.7%", ":"),
        ("alpha=3&noise=0.3&logistic_penalty=5", "sentence", "15.2%", "46.8%"),
        ("threshold=40", "recall", "<10⁻⁶", "×"),
        ("field=30", "ignored", "your h = 30.", "β = 1"),
        ("tab=theory&topic=fold&norm=L1&field=30&beta=10&alpha=2", "ignored", "your h = 30 and β = 10", "jumps"),
        ("tab=theory&norm=L1&field=30&rsb=1", "uncorrected", "only L0, not L1 at a finite h", "and"),
        ("norm=0.3&rsb=1", "uncorrected", "only L1 and L0, not Lp", "finite"),
        ("rsb=1", "standing", "not peer reviewed", "paper"),
        ("norm=Lp&rsb=1", "standing", "The paper's theory: an approximation", "Exact"),
        ("tab=theory&noise=0.3&alpha=4", "sentence", "L1 carries on if both h and β", "A finite β carries on"),
        ("tab=theory&noise=0.3&alpha=4&norm=none", "sentence", "A finite β carries on", "no effect"),
        ("tab=theory&beta=2", "sentence", "β has no effect on L0", "Give L1"),
        ("tab=theory&norm=L1&field=0&beta=2", "sentence", "α = 0.8, h = 0, β = 2", "no effect"),
        ("tab=theory&norm=L1&field=3", "parameters", "h = 3, β = ∞", "p ="),
        ("tab=theory&norm=0.3", "parameters", "p = 0.3, h = β = ∞", "λ"),
        ("tab=theory&topic=fold&noise=0.3&alpha=4", "sentence", "smoothly up to the capacity", "three"),
        ("tab=theory&topic=fold&sparsity=0.002&teacher=1,8", "sentence", "largest of its 2 jumps", "no fold"),
        ("tab=theory&topic=fold&rsb=1", "ignored", "corrected theory does not act here", "β"),
    ],
)
def test_particular_states(query, name, said, unsaid):
    settings = Settings()
    assert link.apply(settings, link.parse(query)) == []
    written = [call_with(each.write, values_of(settings)) for each in TABS[settings.tab].view_at(settings).texts]
    words = Markup(rich(next(each[name] for each in written if name in each))).striptags()
    assert said in words
    assert unsaid not in words


def test_no_solution_is_promised_beyond_the_capacity():
    assert "and none beyond" in Visit("tab=theory&topic=fold&noise=0.3&alpha=4").plots["costs"]["note"]


def test_the_pins_note_has_the_field_and_the_temperature():
    assert pinned(Pin.of(values_of(Settings(norm="L1", field=3, beta=2)))).endswith("on Theory, with h = 3 and β = 2.")


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("norm=L0", set()),
        ("norm=Lp", {"p"}),
        ("norm=L1", {"field"}),
        ("norm=L1&field=3", {"field", "beta"}),
        ("norm=none", {"beta"}),
        ("topic=coupling", {"p"}),
    ],
)
def test_theory_shows_the_controls_that_can_act(query, shown):
    values = Visit(f"tab=theory&{query}").values
    assert {name for name in ("p", "field", "beta") if values[f"{name}_acts"]} == shown


@pytest.mark.parametrize(("p", "pull"), [(0, 1.8), (0.5, -2), (0.3, 1), (1, 1.8)])
def test_the_snippet_for_one_coupling_prints_its_numbers(p, pull, capsys):
    visit = Visit(f"tab=theory&topic=coupling&p={p}&local_field={pull}")
    exec(visit.snippet(), {})
    lowest, threshold, first = (float(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert visit.layer("energy", "current")["x"] == pytest.approx([lowest], abs=2e-6)
    assert f"exceeds {threshold:#.3g}" in visit.words("sentence")
    assert (f"jumps to {first:#.3g}" if first else "grows from zero") in visit.words("sentence")


@pytest.mark.parametrize("norm", METHODS)
def test_the_geometry_shows_a_corner_making_a_zero_for_every_method(norm):
    frame = GEOMETRY.frame(values_of(Settings(norm=norm)))
    assert METHODS[norm].label in frame.layers["names"]["text"]
    assert frame.layers["verdicts"]["text"][:2].tolist() == ["round: no zero", "corner: w₂ = 0"]
    assert ("sparse solution" in frame.layers) == (norm != "none")


def test_each_picture_of_the_geometry_says_what_its_own_solution_is():
    rng = np.random.default_rng(29)
    for _ in range(40):
        w1, w2, radius = (rng.choice([0, rng.uniform(low, 1)], p=[0.15, 0.85]).item() for low in (-1, -1, 0))
        norm = rng.choice(list(METHODS)).item()
        layers = GEOMETRY.draw(norm, 0.5, w1, w2, radius).layers
        for name, verdict in zip(layers["names"]["text"], layers["verdicts"]["text"], strict=True):
            p = {"No penalty": 2, "L0": 0, "Lp": 0.5}.get(name, 1)
            w = sc.geometry.constrained_minimum((w1, w2), LESSON_MATRIX, radius, p).w
            assert ["w₁" in verdict, "w₂" in verdict] == (w == 0).tolist()
            if name == METHODS[norm].label:
                point = layers["solution" if w.all() else "sparse solution"]
                assert [*point["x"], *point["y"]] == pytest.approx(w)


@pytest.mark.parametrize("sparsity", [0.05, 0.2])
def test_the_true_weights_are_marked_where_the_peaks_end_up(sparsity):
    frame = DENSITY.frame(values_of(Settings(alpha=50, sparsity=sparsity)))
    line, marks = frame.layers["L0"], frame.layers["truth"]["x"]
    assert abs(line["x"][np.nanargmax(line["y"])]) == pytest.approx(marks[1], rel=0.01)
    assert frame.caption.endswith(f"±1, rescaled to ±{marks[1]:.2f}")


@pytest.mark.slow
@pytest.mark.parametrize(("query", "rsb"), [("", 0), ("rsb=1", 1), ("tab=theory&rsb=1", 1)])
def test_the_error_plot_follows_the_switch_and_keeps_the_other_theory(query, rsb):
    visit = Visit(f"alpha=0.6&compare=1&{query}")
    plot = "errors" if "theory" in query else "error"
    errors = [0.331, 0.138]
    for layer, error in (("L0", errors[rsb]), ("L0 symmetric" if rsb else "L0 corrected", errors[1 - rsb])):
        line = visit.layer(plot, layer)
        assert np.interp(0.6, *(line[axis][np.isfinite(line["x"])] for axis in "xy")) == pytest.approx(error, abs=4e-3)
    assert visit.layer(plot, "current")["y"] == pytest.approx([errors[rsb]], abs=5e-4)


def test_comparisons_wait_behind_their_switch():
    plain, more = (
        {layer.name for layer in ERROR.layers if layer.is_data} & {*ERROR.frame(values_of(settings)).layers}
        for settings in (Settings(noise=0.1), Settings(noise=0.1, compare=1))
    )
    assert plain == {"none", "L1", "L0", "current"}
    assert more - plain == {"known support", "Bayes limit", "logistic", "L0 corrected"}


@pytest.mark.parametrize(
    ("query", "plots"),
    [
        ("norm=logistic", ["error"]),
        ("tab=theory&norm=logistic", ["kept", "errors"]),
        ("tab=theory&norm=none&beta=2", ["errors"]),
    ],
)
def test_curves_that_stop_at_the_capacity_beside_one_that_runs_on_say_why(query, plots):
    frames = Visit(f"noise=0.3&alpha=4&{query}").frames()
    for layers in (frames[plot].layers for plot in plots):
        assert layers["beyond capacity"]["x"].min() == pytest.approx(np.nanmax(layers["L0"]["x"]), rel=1e-3)
        assert " ".join(layers["capacity"]["text"][0].split()) == "the others cannot fit every label"


def test_the_snippet_gives_no_precision_where_the_page_gives_none(capsys):
    visit = Visit("threshold=500")
    exec(visit.snippet(), {})
    printed = {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert (visit.words("precision"), printed & {"precision", "recall"}) == ("–", {"recall"})


def test_a_pin_beyond_the_capacity_says_why_it_has_no_ghost_in_two_plots():
    visit = Visit("pin=4_0.05_0.3_ternary_L0_0.5_inf_inf")
    assert "beyond the capacity" in visit.texts["pin"]
    assert [bool(visit.layer(plot, "pinned")["x"].size) for plot in ("density", "error")] == [False, True]


def test_with_noise_the_logistic_curve_runs_on_beyond_the_capacity():
    line = Visit("noise=0.3&alpha=4&compare=1").layer("error", "logistic")
    expected = sc.solve(4, noise=0.3, norm="logistic").generalization_error
    assert np.interp(4, line["x"], line["y"]) == pytest.approx(expected, abs=1e-3)


def test_a_small_lasso_sample_is_drawn_large_and_its_least_error_has_a_tick():
    visit = Visit("tab=lasso&samples=10")
    assert visit.layer("lasso-fit", "few data")["x"].size == 10
    (bottom, top), least = visit.plots["lasso-validation"]["y"], visit.layer("lasso-validation", "least")["y"][0]
    assert math.log10(bottom) == pytest.approx(round(math.log10(bottom)))
    assert bottom < least < 13 * bottom
    assert top > 100 * bottom


@pytest.mark.slow
@pytest.mark.parametrize(("plot", "other"), [("noise-map", "noise"), ("sparsity-map", "sparsity")])
def test_a_maps_colour_names_the_true_winner(plot, other):
    frame = next(each for each in TABS["theory"].plots if each.name == plot).frame(values_of(Settings(noise=0.004)))
    scale = np.log if other == "sparsity" else np.asarray
    bands = [
        (name[:2], Path(np.column_stack([np.log(part["x"]), scale(part["y"])])))
        for name, layer in frame.layers.items()
        for part in (polygons(layer) if name[:3] in ("L0 ", "L1 ") else [])
    ]
    alphas, judged = np.append(np.geomspace(0.01, 45, 150), 6.5), 0
    for value in (0.0012, 0.002, 0.003, 0.004, 0.007, 0.01, 0.015, 0.03, 0.05, 0.065, 0.11, 0.2):
        settings = {"noise": 0.004, other: value}
        soft, hard = (sc.learning_curve(alphas, norm=norm, **settings).generalization_error for norm in ("L1", "L0"))
        points = np.column_stack([np.log(alphas), scale(np.full_like(alphas, value))])
        for winner, outline in bands:
            lead = (soft / hard if winner == "L0" else hard / soft)[outline.contains_points(points)]
            assert not (lead < 0.99).any(), (winner, value)
            judged += lead.size
    assert judged > 800
