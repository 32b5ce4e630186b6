"""Each state of a recording against what a session sends, on every view."""

import itertools
from urllib.parse import urlencode

import numpy as np
import pytest

from sparsity_lab.tabs.recording import Recording, packed
from tests.app.visitor import Visit
from tests.recordings import unpacked

slow = pytest.mark.slow
VIEWS = [
    ({"noise": "0.1", "pin": "1_0.05_0_ternary_L1_0.5_inf_inf"}, {"alpha": ["0.79", "6"], "radius": ["0", "0.3"]}),
    ({"norm": "logistic"}, {"logistic_penalty": ["1", "best"], "compare": ["0", "1"]}),
    ({"tab": "theory", "topic": "curves"}, {"norm": ["L1", "convex"], "alpha": ["0.4", "2"]}),
    ({"tab": "theory", "topic": "coupling"}, {"p": ["0", "0.5", "1"]}),
    ({"tab": "theory", "topic": "fold"}, {"alpha": ["0.78", "0.79"]}),
    ({"tab": "lasso", "part": "geometry"}, {"radius": ["0.1", "0.6"], "power": ["0", "1"]}),
    ({"tab": "lasso", "part": "bayes"}, {"observation": ["0", "0.5"]}),
    ({"tab": "experiment", "methods": "none"}, {"size": ["20", "40"]}),
    pytest.param({"tab": "lasso", "part": "regression"}, {"penalty": ["0.01", "cv"]}, marks=slow),
    pytest.param({"tab": "lasso", "part": "many"}, {"many_penalty": ["0.25", "best"]}, marks=slow),
    pytest.param({"tab": "plan", "plan_outcome": "continuous"}, {"plan_samples": ["200", "900"]}, marks=slow),
]


@pytest.mark.parametrize(("settings", "stops"), VIEWS, ids=lambda texts: ",".join(map(str, texts)))
def test_each_state_is_the_served_one(settings, stops):
    [recording] = unpacked(packed([Recording(settings, stops)]))
    for combination in itertools.product(*stops.values()):
        state = settings | dict(zip(stops, combination, strict=True))
        flags, texts, plots = recording.at(state)
        visit = Visit(urlencode(recording.fixed | state)).settle(extras=True)
        assert (texts, plots.keys()) == (visit.texts, visit.plots.keys())
        assert visit.values.items() >= flags.items()
        for name, plot in plots.items():
            layers = plot.pop("layers")
            assert visit.plots[name].items() >= plot.items()
            for layer in recording.layers[name]:
                served = [*visit.layer(name, layer).values()]
                np.testing.assert_allclose(layers.get(layer, [[], []]), served, 1e-6, 1e-12)
        visit.session.close()


def test_controls_that_no_function_reads_together_do_not_multiply():
    stops = {"alpha": ["0.5", "1", "2"], "radius": ["0.1", "0.2"]}
    whole = Recording({}, stops)
    [recording] = unpacked(packed([whole]))
    assert whole.states == 3
    assert {tuple(table["follows"]) for table in recording.tables} == {(), ("alpha",), ("radius",)}


def test_what_recordings_have_in_common_is_stored_once():
    one = Recording({}, {"alpha": ["0.5", "1"]})
    assert packed([one, one])["numbers"] == packed([one])["numbers"]
