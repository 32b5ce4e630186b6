"""A button does what its words say, whatever was set before."""

import random
import re
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.app.test_hidden_settings import VIEWS, holds, layout
from tests.app.visitor import Visit


def press(visit, button, waits=True):
    (visit.request if waits else visit.ask)({"set": dict(parse_qsl(button["data-set"], keep_blank_values=True))})
    assert visit.notices == []


def button_called(tab, words):
    return layout(tab).find("button", string=words)


@pytest.mark.parametrize("seed", range(4))
def test_the_method_that_is_offered_beyond_the_capacity_errs_as_often_as_promised(seed):
    rng = random.Random(seed)
    left_over = {
        "logistic_penalty": [5, 0.01, 100, "best"][seed],
        "norm": rng.choice(["L0", "L1", "none", "convex"]),
        "alpha": rng.choice([3, 6]),
        "threshold": rng.choice([0, 2]),
    }
    visit, error = Visit(f"noise=0.3&{urlencode(left_over)}"), re.compile(r"gets (\S+) of new")
    promised = error.search(visit.words("sentence"))[1]
    press(visit, button_called("explore", "Use Logistic L1"))
    assert error.search(visit.words("sentence"))[1] == promised


def test_the_papers_fold_is_reached_from_any_settings():
    visit = Visit("tab=theory&topic=fold&norm=0.5&sparsity=0.3&noise=0.1&teacher=gaussian&rsb=1&field=3&alpha=2")
    press(visit, button_called("theory", "Go to the paper's fold"))
    assert ("α = 0.78895" in visit.words("sentence"), visit.plots["branches"]["caption"][:8]) == (True, "<b>3</b>")


LEFT_OVER = {
    "explore": "norm=logistic&logistic_penalty=5",
    "theory": "norm=logistic&logistic_penalty=5",
    "lasso": "penalty=0.1&many_penalty=0.3&power=0.3",
    "plan": "plan_relevant=20&plan_cases=30&plan_recall=60",
}

WITH_BUTTONS = [
    view for view in VIEWS if view["tab"] in LEFT_OVER and not {*view.values()} & {"coupling", "fold", "maps", "bayes"}
]


@pytest.mark.slow
@pytest.mark.parametrize("view", WITH_BUTTONS, ids=urlencode)
def test_a_button_that_names_a_state_leads_to_it(view):
    waits = view["tab"] != "plan"  # A plan's plots are slow, and its buttons do not depend on them.
    visit, pressed = Visit(f"{urlencode(view)}&{LEFT_OVER[view['tab']]}", settle=waits, here=waits), 0
    for button in layout(view["tab"]).select("aside [data-set][data-pressed-when]"):
        if all(holds(part["data-when"], visit.values) for part in (button, *button.parents) if part.get("data-when")):
            press(visit, button, waits)
            assert holds(button["data-pressed-when"], visit.values), button.text
            pressed += 1
    visit.session.close()
    assert pressed
