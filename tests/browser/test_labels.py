"""A line's name on a plot cannot be taken for another line's."""

import itertools
import random
from urllib.parse import urlencode

import numpy as np
import pytest

from tests.browser.harness import LAPTOP, PHONE, PROJECTOR

# In the page's pixels: each plot's frame, its named lines, and the names that stand within it.
PLOTS = """() => Object.values(sparsityLab.cards).filter(card => card.element.offsetParent).map(({element, view}) => {
  const {left, top} = view.el.getBoundingClientRect(), {x_scale, y_scale, bbox} = view.frame
  const edges = ({left, top, right, bottom}) => [left, top, right, bottom]
  const lines = view.model.renderers
    .filter(({name, glyph}) => glyph.type == "Line" && element.querySelector(`li[data-layer="${name}"]`))
    .map(({name, data_source: source}) => [name, [
      Array.from(x_scale.v_compute(source.get_column("x")), x => left + x),
      Array.from(y_scale.v_compute(source.get_column("y")), y => top + y),
    ]])
  const names = [...element.querySelectorAll(".direct li")]
    .filter(name => name.checkVisibility({visibilityProperty: true}))
    .map(name => {
      const leader = name.querySelector("i"), end = leader.appendChild(document.createElement("b"))
      end.style = "position: absolute; right: 0"
      const {x, y} = end.getBoundingClientRect()
      end.remove()
      return [name.dataset.layer, [edges(name.getBoundingClientRect()), leader.checkVisibility() ? [x, y, x, y] : null]]
    })
  return {
    plot: element.dataset.plot,
    direct: [...element.querySelectorAll(".direct li")].map(name => name.dataset.layer),
    frame: edges(bbox).map((edge, side) => edge + (side % 2 ? top : left)),
    lines: Object.fromEntries(lines),
    names: Object.fromEntries(names),
  }
})"""


def pixels_of(line, frame):
    """A point at least every pixel, as far as the line is in the frame."""
    corners = np.array(line, dtype=float).T
    ends = [pair for pair in itertools.pairwise(corners) if np.isfinite(pair).all()]
    parts = [np.linspace(*pair, min(int(np.hypot(*(pair[1] - pair[0]))), 2000) + 2) for pair in ends]
    points = np.vstack([np.empty((0, 2)), *parts])
    return points[(points >= frame[:2]).all(1) & (points <= frame[2:]).all(1)]


def distance(box, points):
    return np.hypot(*(points - np.clip(points, box[:2], box[2:])).T).min(initial=np.inf)


def assert_names_are_true(page, where):
    """Returns how many names there are, and how many of them have a leader."""
    count = leaders = 0
    for plot in page.page.evaluate(PLOTS):
        frame, names, here = np.array(plot["frame"]), plot["names"], (plot["plot"], where)
        lines = {name: pixels_of(line, frame) for name, line in plot["lines"].items()}
        assert {name for name in plot["direct"] if len(lines[name]) > 12} <= names.keys(), here
        for name, (box, leader) in names.items():
            assert (np.clip(box, np.tile(frame[:2], 2) - 1, np.tile(frame[2:], 2) + 1) == box).all(), (name, here)
            own = distance(leader or box, lines[name])
            assert own < (2 if leader else 8), (name, here)
            nearer = [other for other in lines if other != name and distance(box, lines[other]) < own + 4]
            assert leader or not nearer, (name, nearer, here)
            count, leaders = count + 1, leaders + bool(leader)
        for (one, _), (other, _) in itertools.combinations(names.values(), 2):
            assert (np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).min() <= 0, here
    return np.array([count, leaders])


def queries(seed):
    rng = random.Random(seed)
    choices = {
        "alpha": [0.1, 0.4, 0.6, 0.8, 1.2, 2, 4],
        "sparsity": [0.05, 0.2],
        "noise": [0, 0, 0.1],
        "norm": ["none", "L1", "L0", "convex", "logistic", "Lp"],
        "compare": [0, 1],
        "threshold": [0, 2, 5],
        "enlarge": ["", "", "", "error", "density"],
    }
    return [urlencode({name: rng.choice(values) for name, values in choices.items()}) for _ in range(6)]


HARD = ("compare=1", "tour=7&answer=shown", "alpha=0.001&sparsity=1&noise=inf&norm=logistic")


@pytest.mark.parametrize("viewport", [LAPTOP, PROJECTOR, PHONE], ids=["laptop", "projector", "phone"])
def test_a_name_is_nearest_its_own_line_or_has_a_leader_to_it(visit, viewport):
    page = visit(viewport=viewport)
    assert page.find("[data-plot=error] .direct li").all_inner_texts() == ["No penalty", "L1", "L0"]
    assert assert_names_are_true(page, "the first screen").tolist() == [9, 0]
    count, leaders = sum(
        assert_names_are_true(page.go(query), query) for query in (*HARD, *queries(viewport["height"]))
    )
    assert 0 < leaders < count / 2


def test_names_stay_true_through_a_drag_a_zoom_and_a_change_of_size(visit):
    page = visit("alpha=0.74", viewport=LAPTOP)
    for _ in range(7):
        page.slider("alpha").press("ArrowRight")
        assert_names_are_true(page.settle(), page.value("alpha"))
    assert_names_are_true(page.drag(page.pixel("error", 0.2, 0.48), page.pixel("error", 1.2, 0.05)), "zoomed")
    page.page.set_viewport_size({"width": 1024, "height": 700})
    assert_names_are_true(page.settle().settle(), "narrower")
