import math

import pytest
from matplotlib.figure import Figure

from sparsity_core import __version__
from sparsity_lab import background
from sparsity_lab.drawing import pictures
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, xy
from sparsity_lab.settings import link
from sparsity_lab.tabs.footnote import footnote
from sparsity_lab.tabs.registry import Settings
from tests.app.visitor import Visit


def test_fixed_ticks_beyond_the_frame_do_not_stretch_its_axes():
    axis = Axis("size", log=True, ticks=((0.001, "tiny"), (2, "middling"), (1000, "huge")))
    plot = Plot("plot", "A plot", axis, axis, (Layer("line", "line", "ink"),), draw=lambda: None)
    axes = Figure().add_subplot()
    pictures._draw(axes, plot, Frame({"line": xy([1, 3], [1, 4])}, (1, 3), (1, 4)), "light", 5)
    assert (axes.get_xlim(), axes.get_ylim()) == ((1, 3), (1, 4))
    assert not axes.get_xticklabels(minor=True)


def ask_for(visit, plot, zoom):
    return visit._delivered({"action": "download", "plot": plot, "format": "svg", "zoom": zoom})


def test_a_picture_has_the_zoom_and_says_what_is_pinned(monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    # The pool's processes would not have that patch.
    monkeypatch.setattr(background, "submit", lambda call, *_, **__: background._threads.submit(call))
    visit = Visit("norm=convex&alpha=0.6")
    visit.request({"action": "pin"})
    ask_for(visit, "density", [[1, 2.5], [0.001, 0.1]])
    ((axes,), (legend,), (note,)) = figures[0].axes, figures[0].legends, figures[0].texts
    assert (axes.get_xlim(), axes.get_ylim()) == ((1, 2.5), (0.001, 0.1))
    assert "Pinned" in [text.get_text() for text in legend.get_texts()]
    assert "The grey ghost is Convex L1 at α = 0.6" in note.get_text()
    assert note.get_text().split()[-3:] == ["Sparsity", "Lab", __version__]


@pytest.mark.parametrize(
    "zoom",
    [
        "all",
        [[0, 1]],
        [[1, 0], [1, 2]],
        [[0, 1], [0, 2]],
        [[0, None], [1, 2]],
        [[0, "1"], [1, 2]],
        [[0, math.nan], [1, 2]],
        [[0, 10**400], [1, 2]],
        [[1, 1 + 1e-15], [1, 2]],
    ],
)
def test_a_zoom_that_cannot_be_drawn_is_refused(zoom):
    visit = Visit("norm=convex")
    reply = visit.ask({"action": "download", "plot": "density", "format": "svg", "zoom": zoom})
    assert "cannot be drawn at this zoom" in reply["notices"][0]


def test_a_footnote_is_in_words_and_short_whatever_the_teacher():
    settings = {"norm": "none", "noise": "inf", "penalty": "cv", "teacher": ",".join(map(str, range(1, 1001)))}
    expected = "Penalty: No penalty; Label noise γ = ∞; Penalty λ: cross-validated; Teacher of 1,000 sizes"
    assert footnote(settings).split() == expected.split()


def test_every_setting_has_words():
    texts = {name: text for name, text in link.texts_of(Settings()).items() if text}
    assert footnote(texts).count("; ") == len(texts) - 1


def test_a_deep_zoom_far_from_the_labels_can_be_drawn():
    zoom = [[1, 1 + 1e-7], [0.01, 0.0100001]]
    assert Visit("norm=convex")._delivered({"action": "download", "plot": "density", "format": "png", "zoom": zoom})
