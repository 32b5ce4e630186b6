"""Explore as one file: the same page, with every answer that the server could give worked out in advance."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bokeh.util.paths import static_path
from markupsafe import Markup

from sparsity_lab.drawing.declaration import Plot
from sparsity_lab.drawing.figure import blueprint
from sparsity_lab.page import templates
from sparsity_lab.settings import link
from sparsity_lab.settings.functions import call_with
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.tabs.explore.sentences import texts_of_one_method
from sparsity_lab.tabs.explore.tab import Explore
from sparsity_lab.tabs.lesson import state_of
from sparsity_lab.tabs.registry import SETTINGS, Settings
from sparsity_lab.tabs.shared.sentences import pinned
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.tabs.tour import Step
from sparsity_lab.wording import rich

from .grid import MODEL, MOST_BYTES, Grid, nearest_to_default
from .packing import Pack

Values = Mapping[str, Any]

_INPUTS = [name for name in SETTINGS if any(name in plot.inputs for plot in Explore.plots)]
_ANSWERS = {"hidden": False, "shown": True}


def offered_steps(steps: Sequence[Step]) -> dict[int, Step]:
    """Those that stay on Explore, by their numbers in the whole tour."""
    return {
        number: step
        for number, step in enumerate(steps, 1)
        if all(state_of(step, revealed).tab == Explore.name for revealed in _ANSWERS.values())
    }


def _spelled(values: Values) -> dict[str, str]:
    return {name: SETTINGS[name].write(values[name]) for name in _INPUTS}


def _texts(pack: Pack, values: Values) -> int:
    written = call_with(texts_of_one_method, values)
    texts = {f"{Explore.name}/{name}": text for name, text in written.items() if not isinstance(text, Flag)}
    texts["pin"] = pinned(values["pin"])
    return pack.item({name: text if isinstance(text, Markup) else rich(text) for name, text in texts.items()})


def _tables(pack: Pack, grid: Grid, start: Values, advance: Callable[[], object]) -> dict[str, Any]:
    """For the texts and for each plot, an entry for each combination of what it follows."""
    follows = {plot: [name for name in grid if name in plot.inputs] for plot in Explore.plots}
    frames: dict[Plot, dict[tuple[Any, ...], int]] = {plot: {} for plot in follows}
    texts = []
    # One pass for all the plots, so that they share each solution while it is in the cache.
    for combination in itertools.product(*(grid[name] for name in MODEL)):
        setting = dict(zip(MODEL, combination, strict=True))
        texts.append(_texts(pack, {**start, **setting}))
        for plot, names in follows.items():
            for key in itertools.product(*([setting[name]] if name in setting else grid[name] for name in names)):
                if key not in frames[plot]:
                    values = {**start, **dict(zip(names, key, strict=True))}
                    frames[plot][key] = pack.frame(plot, plot.frame(values))
        advance()
    return {"texts": {"follows": MODEL, "entries": texts}} | {
        plot.name: {
            "follows": names,
            "entries": [frames[plot][key] for key in itertools.product(*(grid[name] for name in names))],
        }
        for plot, names in follows.items()
    }


def _scene(pack: Pack, values: Values) -> dict[str, int]:
    """What each table would hold for a step's exact settings."""
    frames = {plot.name: pack.frame(plot, plot.frame(values)) for plot in Explore.plots}
    return {"texts": _texts(pack, values)} | frames


def _without_control(grid: Grid, states: Sequence[Values]) -> list[tuple[str, str]]:
    """Each setting and value, as text, that the page must state because no control shows it."""

    def is_stated(name: str, value: object) -> bool:
        if name not in grid:
            return name != "pin" and value != SETTINGS[name].default
        return len(grid[name]) == 1 or (name in ("norm", "teacher") and value not in grid[name])

    pairs = ((name, state[name]) for name in _INPUTS for state in states)
    return list(dict.fromkeys((name, SETTINGS[name].write(value)) for name, value in pairs if is_stated(name, value)))


def _with_working_handles(plot: Plot, grid: Grid) -> Plot:
    """Its explanation, too, stops short of saying what to drag."""
    handles = tuple(handle for handle in plot.handles if len(grid.get(handle.x, ())) > 1)
    return replace(plot, handles=handles, explanation=plot.explanation.partition(" Drag ")[0])


def page(grid: Grid, steps: Mapping[int, Step], advance: Callable[[], object] = lambda: None) -> bytes:
    """The whole file. `advance` is called once for each state."""
    settings = Settings(**{name: nearest_to_default(name, values) for name, values in grid.items()})
    pack, start = Pack(), values_of(settings)
    states = {
        (number, answer): values_of(state_of(step, revealed))
        for number, step in steps.items()
        for answer, revealed in _ANSWERS.items()
    }
    scenes = [
        {
            "tour": str(number),
            "answer": answer,
            "values": _spelled(values),
            "enlarge": values["enlarge"],
            "entries": [_scene(pack, values | {"compare": compare}) for compare in grid["compare"]],
        }
        for (number, answer), values in states.items()
    ]
    content = (
        templates()
        .get_template("offline.html")
        .render(
            opening={"values": link.texts_of(settings), "texts": {}, "plots": {}},
            tab={
                "name": Explore.name,
                "context": Explore.context,
                "plots": [_with_working_handles(plot, grid) for plot in Explore.plots],
            },
            exported=True,
            downloads=False,
            grid=grid,
            steps=steps,
            stated=_without_control(grid, [start, *states.values()]),
            bokeh_js=(static_path() / "js" / "bokeh.min.js").read_text(encoding="utf-8"),
            lecture={
                "stops": {name: list(map(SETTINGS[name].write, values)) for name, values in grid.items()},
                "titles": {name: SETTINGS[name].title.replace("_", "") for name in _INPUTS},
                "labels": {name: getattr(SETTINGS[name], "options", {}) for name in _INPUTS},
                "standIns": {key.lower(): method.stand_in for key, method in METHODS.items()},
                "plots": [plot.name for plot in Explore.plots],
                "foreignPrefixes": link.FOREIGN_PREFIXES,
                "scenes": scenes,
                "pack": pack.packed(
                    tables=_tables(pack, grid, start, advance),
                    blueprints={plot.name: blueprint(plot) for plot in Explore.plots},
                ),
            },
        )
        .encode()
    )
    if len(content) > MOST_BYTES:
        raise ValueError(
            f"the file would have {len(content):,} bytes, above the limit of {MOST_BYTES:,}: "
            "give fewer values to --sparsity, --noise, --teacher or --alphas"
        )
    return content
