import math

import pytest

from sparsity_lab.settings import link
from sparsity_lab.tabs.registry import SETTINGS, Settings
from tests.app.visitor import Visit

# A link as this release writes it. It must open whole in every later one.
STORED = (
    "tab=theory&alpha=1.25&sparsity=0.1&noise=inf&norm=Lp&teacher=gaussian&threshold=3.5&p=0.3&field=30&beta=2"
    "&pin=0.6_0.05_0_ternary_L0_0.5_inf_inf_best_0&w1=-0.2&w2=0.7&radius=0.4&topic=fold&local_field=-1"
    "&methods=L0,convex&size=100&instances=5&seed=3&patterns=binary&inspect_method=L0&inspect_instance=2"
    "&part=bayes&penalty=0.002&samples=50&data_noise=0.1&data_seed=4&power=1.5&tilt=20&elongation=0.7"
    "&scale=0.2&observation=0.3&bayes_noise=0.5&bayes_samples=20&tour=2&answer=shown&theme=dark"
)


def opened(query):
    state = Settings()
    return state, link.apply(state, link.parse(query))


def test_a_stored_link_opens_whole():
    state, notices = opened(STORED)
    assert notices == []
    assert link.texts_of(state).items() >= link.parse(STORED).items()
    assert link.parse(link.query_of(state)) == link.parse(STORED)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("norm=l1&alpha=0,8", {"norm": "L1", "alpha": 0.8}),
        ("ALPHA=+1.5+&teacher=Gaussian", {"alpha": 1.5, "teacher": "gaussian"}),
        ("noise=∞&alpha=1e-3&w1=−0.5", {"noise": math.inf, "alpha": 0.001, "w1": -0.5}),
        ("norm=0.25", {"norm": "Lp", "p": 0.25}),
        ("norm=0", {"norm": "L0"}),
        ("norm=1.0&utm_source=mail", {"norm": "L1"}),
    ],
)
def test_spellings(query, expected):
    state, notices = opened(query)
    assert notices == []
    assert {name: getattr(state, name) for name in expected} == expected


@pytest.mark.parametrize(
    "bad",
    [
        *(f"alpha={text}" for text in ("true", "nan", "0", "101", "", "inf", "0.5.1")),
        *("norm=L2", "norm=1.5", "field=2000", "field=1,000", "beta=1e9", "pin=1_2", "tour=99", "tour=1.5"),
        *("tab=nowhere", "alpah=1", "name=x"),
    ],
)
def test_a_bad_value_is_named_and_the_others_apply(bad):
    state, notices = opened(f"sparsity=0.1&{bad}&noise=0.2")
    assert len(notices) == 1
    assert bad.partition("=")[0] in notices[0]
    assert (state.sparsity, state.noise, state.alpha) == (0.1, 0.2, 0.8)


def test_every_slider_stop_is_a_valid_value_in_rising_order():
    for name in SETTINGS.keys() - {"tour"}:  # It has no slider, and its last step depends on the lesson.
        setting = SETTINGS[name]
        stops = list(getattr(setting, "stops", ()))
        assert stops == sorted(set(stops))
        assert [setting.read(setting.write(stop)) for stop in stops] == stops


def test_the_settings_in_view_are_written_even_at_their_defaults():
    assert Visit().replies[0]["link"].startswith("tab=explore&alpha=0.8&sparsity=0.05&noise=0&norm=L0&teacher=ternary")


def test_a_tour_link_sets_its_step_unless_it_says_otherwise():
    state = Visit("tour=5&alpha=3").settings
    assert (state.noise, state.norm, state.alpha) == (0.1, "L1", 3)
