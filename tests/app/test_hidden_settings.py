"""Over all settings and views: what acts can be seen and is recorded in downloads, and what is ignored says so."""

import random
import re
from functools import cache
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup

from sparsity_lab.drawing.live import LivePlot
from sparsity_lab.page import templates
from sparsity_lab.settings import link
from sparsity_lab.settings.kinds import Choice, Choices
from sparsity_lab.tabs.registry import SETTINGS, TABS, Settings, recorded
from tests.app.visitor import Visit

pytestmark = pytest.mark.slow

OF_THE_FRAME = {"tab", "theme", "tour", "answer", "enlarge"}
VIEWS = [{"tab": name} | ({tab.selector: key} if key else {}) for name, tab in TABS.items() for key in tab.views]
DEFAULTS = link.texts_of(Settings(size=20, instances=2, methods=["convex"]))
"""But for a run that is small."""
CHOSEN = {
    "alpha": ["0.6", "6"],
    "noise": ["0.1"],
    "field": ["3"],
    "beta": ["2"],
    "pin": ["0.6_0.1_0_ternary_L1_0.5_inf_inf"],
    "teacher": ["gaussian"],
    "methods": ["amp", "convex,logistic"],
    "size": ["22"],
    "instances": ["3"],
    "plan_correlation": ["0", "0.3"],
    "plan_pilot": ["", "80x2000:50x20"],
    "plan_effects": ["equal", "gaussian"],
}
"""Values on both sides of the capacity, and ones that are quick to solve. Any other setting finds its own."""


def other_values(name):
    setting = SETTINGS[name]
    if name in CHOSEN:
        return CHOSEN[name]
    if isinstance(setting, Choice | Choices):
        return [str(option) for option in setting.options if str(option) != DEFAULTS[name]]
    stops = [stop for stop in setting.stops if stop != setting.default]
    near = min(stops, key=lambda stop: abs(stop - 1.3 * (setting.default or 1)))
    return [setting.write(near)]


def states(view):
    """The settings' values in seeded combinations, with more of them where methods bring their own controls."""
    rng, names = random.Random(20), sorted(SETTINGS.keys() - OF_THE_FRAME - view.keys())
    count = 12 if view["tab"] == "explore" or view.get("topic") in ("curves", "fold") else 4
    columns = {name: ([*other_values(name), DEFAULTS[name], *other_values(name)] * count)[:count] for name in names}
    for column in columns.values():
        rng.shuffle(column)
    return [view | {name: columns[name][row] for name in names} for row in range(count)]


@cache
def layout(tab):
    return BeautifulSoup(templates().get_template(f"{tab}/tab.html").render(tab=TABS[tab]), "html.parser")


def holds(condition, values):
    """As controls.js reads `data-when`."""
    name, negated, options = re.fullmatch(r"(\w+)(!?)(?:=(.*))?", condition).groups()
    return (bool(values.get(name)) if options is None else values.get(name) in options.split("|")) != bool(negated)


class Seen:
    """What a visitor sees at these settings, after pressing Run where there is one."""

    def __init__(self, state):
        visit = self.visit = Visit(urlencode(state), here=True).settle(extras=True)
        assert visit.notices == []
        if "run" in self.shown("data-action"):
            visit.request({"action": "run"})
            while visit.values["running"]:
                visit.wait(lambda: visit.news)
                visit.request()
            visit.settle(extras=True)
        self.state, self.plots = link.texts_of(visit.settings), visit.session.tab.view.plots
        self.drawn = {plot.name: LivePlot(plot).show(plot.frame(visit.session.values())) for plot in self.plots}
        self.words = {name: visit.texts.get(name, "") for name in self.shown("data-text")}
        self.ignored = self.words.pop(f"{state['tab']}/ignored", "")
        handles = {name for plot in self.plots for handle in plot.handles for name in (handle.x, handle.y)}
        toggles = {condition.partition("=")[0] for condition in self.shown("data-pressed-when")}
        upload = {"plan_pilot"} if "file" in self.shown("type") else set()
        self.controls = (self.shown("data-setting") | toggles | handles | upload) & SETTINGS.keys()
        visit.session.close()

    def shown(self, attribute):
        """Its values, on the elements that are not hidden."""
        return {
            element[attribute]
            for element in layout(self.visit.settings.tab).select(f"[{attribute}]")
            if all(
                holds(part["data-when"], self.visit.values)
                for part in (element, *element.parents)
                if part.get("data-when")
            )
        }

    def differences(self, other):
        ours, theirs = self.drawn | self.words, other.drawn | other.words
        return sorted(name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name))


def with_defaults(seen, names):
    return seen.state | {name: DEFAULTS[name] for name in names}


def culprits(seen, names, parts):
    """For the message of a failure: each of the settings that changes one of these plots or texts by itself."""
    moved = [name for name in names if seen.state[name] != DEFAULTS[name]]
    return [name for name in moved if {*parts} & {*seen.differences(Seen(with_defaults(seen, [name])))}]


@pytest.mark.parametrize("view", VIEWS, ids=urlencode)
def test_a_setting_that_acts_has_a_control_in_view_and_is_recorded_with_the_plot(view):
    for state in states(view):
        seen = Seen(state)
        where = link.query_of(seen.visit.settings)
        hidden = SETTINGS.keys() - seen.controls - view.keys()
        changed = seen.differences(Seen(with_defaults(seen, hidden)))
        assert not changed, f"the hidden {culprits(seen, hidden, changed)} changed {changed} at {where}"
        for kept in {frozenset(recorded(plot, seen.state)) for plot in seen.plots}:
            # The method that is seen up close must stay among the methods.
            left_out = SETTINGS.keys() - kept - view.keys() - ({"methods"} if "inspect_method" in kept else set())
            own = {plot.name for plot in seen.plots if recorded(plot, seen.state).keys() == kept}
            changed = own.intersection(seen.differences(Seen(with_defaults(seen, left_out))))
            assert not changed, f"the unrecorded {culprits(seen, left_out, changed)} changed {changed} at {where}"


@pytest.mark.parametrize("view", [view for view in VIEWS if view["tab"] in ("explore", "theory")], ids=urlencode)
@pytest.mark.parametrize("norm", ["L0", "L1", "none", "Lp", "logistic"])
def test_a_choice_of_theory_acts_on_the_chosen_method_or_the_view_says_that_it_does_not(view, norm):
    state = view | {"norm": norm}
    plain = Seen(state)
    for name, text, mention in (("field", "3", "h = 3"), ("beta", "2", "β"), ("rsb", "1", "correct")):
        seen = Seen(state | {name: text})
        acts = any(seen.drawn[plot]["layers"].get(norm) != plain.drawn[plot]["layers"].get(norm) for plot in seen.drawn)
        new_words = [seen.ignored, *(seen.words.get(part, "") for part in seen.differences(plain))]
        assert acts or mention in " ".join(new_words).lower(), name
