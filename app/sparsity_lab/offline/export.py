"""The exported file: the same page, with recordings in place of a server."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from urllib.parse import urlencode, urlsplit

from bokeh.util.paths import static_path

from sparsity_core.model import choice
from sparsity_lab.drawing.figure import blueprint
from sparsity_lab.drawing.packing import compressed
from sparsity_lab.page import templates
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import names_read
from sparsity_lab.tabs.lesson import state_of
from sparsity_lab.tabs.recording import Recording, packed, settings_at
from sparsity_lab.tabs.registry import TABS
from sparsity_lab.tabs.shared.tab import View
from sparsity_lab.tabs.tour import Step, with_step_settings
from sparsity_lab.tabs.vary import controls, read_vary, thinned

MOST_STATES = 8000
TOUR_STATES, STEP_STATES = 3000, 300
"""The most that a whole tour gets, and one step of it, where the stops are chosen for the user."""
DROPPED_BITS = 12
"""Of single precision's 23. What is left is right to 1 part in 4,000, which is finer than a pixel."""
_PLOTS = {
    plot.name: (tab, key, plot) for tab in TABS.values() for key, view in tab.views.items() for plot in view.plots
}


def of_link(address: str, vary: str, plot: str = "", most: int = 0) -> Recording:
    """The link's view, or one plot of any view. With `most`, stops are left out until so many states remain."""
    query = urlsplit(address).query if "?" in address or "://" in address else address
    settings, only = settings_at(with_step_settings(link.parse(query))), None
    if plot:
        tab, key, chosen = choice("the plot", plot, _PLOTS)
        settings.param.update({"tab": tab.name, "enlarge": ""} | ({tab.selector: key} if key else {}))
        # A text that follows no setting is about something else in the view.
        only = View((chosen,), tuple(texts for texts in tab.views[key].texts[:1] if names_read(texts.write)))
    tab, texts = TABS[settings.tab], link.texts_of(settings) | {"tour": "0", "answer": "hidden"}
    plots = (only or tab.view_at(settings)).plots
    stops = read_vary(vary, plots, [texts])
    return Recording(texts, thinned(stops, plots, [texts], most) if most else stops, only, bool(tab.launch))


def _of_step(step: Step, most: int) -> dict[str, Recording]:
    """For its question and its answer. They differ only in where they start, if all that `reveal` changes is live."""
    states = {"hidden": state_of(step, revealed=False), "shown": state_of(step, revealed=True)}
    views = {answer: TABS[state.tab].view_at(state) for answer, state in states.items()}
    texts = {answer: link.texts_of(state) for answer, state in states.items()}
    both, plots = [*texts.values()], [plot for view in views.values() for plot in view.plots]
    changed = [name for name in link.normalised(link.parse(step.reveal)) if name in controls(plots, texts["shown"])]
    stops = read_vary(step.vary or ",".join(changed), plots, both)
    stops = stops if step.vary else thinned(stops, plots, both, most)
    return {
        answer: Recording(
            texts[answer],
            {name: own for name, own in stops.items() if any(name in plot.settings for plot in views[answer].plots)},
            launched=bool(TABS[state.tab].launch) and (answer == "shown" or not step.question),
        )
        for answer, state in states.items()
    }


@cache
def _script(name: str) -> str:
    return compressed((static_path() / "js" / f"{name}.min.js").read_bytes())


class Export:
    """A file that opens with one recording, and has those of a tour's steps. Too much is refused as it is made."""

    def __init__(self, opening: Recording, steps: Sequence[Step] = ()) -> None:
        self._steps = dict(enumerate(steps, 1))
        self._starts = {"": opening} | {
            f"{number} {answer}": recording
            for number, step in self._steps.items()
            for answer, recording in _of_step(step, min(STEP_STATES, TOUR_STATES // len(steps))).items()
        }
        # Steps that differ only in where they start share a recording.
        self._keys = {place: repr((own.fixed, own.stops, own.launched)) for place, own in self._starts.items()}
        self.recordings = {self._keys[place]: recording for place, recording in self._starts.items()}
        self.states = sum(recording.states for recording in self.recordings.values())
        if self.states > MOST_STATES:
            raise ValueError(self._excess())

    def _excess(self) -> str:
        place, largest = max(self._starts.items(), key=lambda start: start[1].states)
        stops = {name: len(own) for name, own in largest.stops.items() if len(own) > 1}
        room, longest = MOST_STATES - (self.states - largest.states), max(stops, key=stops.__getitem__)
        fitting = room * stops[longest] // largest.states
        counts = ", ".join(f"{count:,} of {name}" for name, count in stops.items())
        return (
            f"{f'step {place.split()[0]}: ' if place else ''}{self.states:,} states are more than the {MOST_STATES:,} "
            f"that fit in a file. Of its values ({counts}), "
            + (f"{fitting} of {longest} would fit" if fitting > 1 else "keep fewer of several")
        )

    def html(self, advance: Callable[[float], object] = float) -> bytes:
        """`advance` is told of each share of the states that is done."""
        recordings, opening = [*self.recordings.values()], self._starts[""]
        starts = {
            place: {"recording": [*self.recordings].index(self._keys[place]), "values": {**start.settings}}
            for place, start in self._starts.items()
        }
        blueprints = {plot.name: blueprint(plot) for recording in recordings for plot in recording.view.plots}
        template = templates().get_template("slide.html" if opening.only else "offline.html")
        return template.render(
            opening={"values": link.texts_of(settings_at(opening.settings)), "texts": {}, "plots": {}},
            recording=opening,
            shown_tabs=[*dict.fromkeys(TABS[recording.fixed["tab"]] for recording in recordings)],
            exported=True,
            steps=self._steps,
            foreign_prefixes=link.FOREIGN_PREFIXES,
            script=_script,
            contents=compressed(json.dumps({"starts": starts, "blueprints": blueprints}).encode()),
            pack=packed(recordings, DROPPED_BITS, advance),
        ).encode()


def saved(settings: Mapping[str, str], vary: str, plot: str, work: object) -> dict[str, str]:
    """A visitor's view as a download. Others share the server, so it has no more states than a tour's step."""
    recording = replace(of_link(urlencode({**settings, "tour": 0}), vary, plot, STEP_STATES), work=work)
    content = base64.b64encode(Export(recording).html()).decode()
    return {"name": f"sparsity-lab-{plot or settings['tab']}.html", "content": content}
