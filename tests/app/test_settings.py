"""Settings as parameters, and the grammar of typed numbers."""

import math

import panel as pn
import pytest

from sparsity_lab.settings import link
from sparsity_lab.settings.numbers import read_count, read_numbers, read_share, read_teacher
from sparsity_lab.tabs.registry import Settings
from tests.app.visitor import Visit


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("alpha", value) for value in ("banana", 0, 101, math.nan, True, None)),
        *(("teacher", value) for value in ("binary", (), (1, 0), (math.nan,))),
        ("field", 2000),
        ("norm", "L2"),
        ("size", 20.5),
        ("methods", ["Lp"]),
        ("rsb", 2),
        ("pin", "here"),
    ],
)
def test_a_bad_value_is_refused(name, value):
    settings = Settings()
    with pytest.raises((TypeError, ValueError), match=name):
        setattr(settings, name, value)
    assert getattr(settings, name) == getattr(Settings(), name)


def test_panel_makes_widgets_that_set_them():
    settings = Settings()
    widgets = [pn.Param(settings.param[name]).layout[0] for name in ("alpha", "noise", "norm", "size", "methods")]
    kinds = ["FloatSlider", "FloatSlider", "Select", "IntSlider", "MultiSelect"]
    assert [type(widget).__name__ for widget in widgets] == kinds
    assert (widgets[1].start, widgets[1].end) == (0, 0.3)
    widgets[0].value, widgets[2].value = 1.5, "convex"
    assert (settings.alpha, settings.norm) == (1.5, "convex")
    assert (Settings().alpha, Settings().norm) == (0.8, "L0"), "a widget changed everyone's defaults"


@pytest.mark.parametrize(
    ("read", "texts", "value"),
    [
        (read_count, ["20000", "20,000", " 20 000 ", "20\N{NO-BREAK SPACE}000", "20'000", "2e4", "20k"], 20000),
        (read_count, ["1,000,000", "1.000.000", "1M", "1000 K"], 10**6),
        (read_count, ["1.1k", "1,1k"], 1100),
        (read_share, ["0.007", "0,007", "0.7%", "0,7 %"], 0.007),
        (read_numbers, ["0.5,2", "0.5, 2", "0.5 2", "0,5; 2", "0,5 2", "[0.5, 2]", "0.5\n2\n", "0.5,2,"], [0.5, 2]),
        (read_teacher, ["Laplace", " LAPLACE"], "laplace"),
        (read_teacher, ["1,1,4", "1 1 4"], (1, 1, 4)),
    ],
)
def test_spellings(read, texts, value):
    assert [read("it", text) for text in texts] == [value] * len(texts)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_count, "20.000", "ambiguous"),
        (read_count, "2,5", "whole number"),
        (read_share, "five%", "must be a number"),
        (read_teacher, "1,,4", "each size"),
        (read_teacher, "1,0", "non-zero"),
        (read_teacher, "cauchy", "laplace"),
        (read_teacher, ",".join("1" * 1001), "1,000 sizes"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read("it", text)


def test_a_refusal_uses_the_controls_name_or_the_links_key():
    visit = Visit("tab=lasso&part=bayes&size=5")
    assert visit.notices[0].startswith("Not applied: size must be")
    visit.set(size=5)
    assert visit.notices[0].startswith("Not applied: “Inputs N” must be")


@pytest.mark.parametrize(
    "query", ["teacher=1,2.5&norm=L1", "teacher=laplace&rsb=1", "norm=logistic&logistic_penalty=2"]
)
def test_a_pin_survives_a_link(query):
    visit = Visit(f"tab=lasso&part=bayes&{query}")
    visit.request({"action": "pin"})
    reopened = Settings()
    assert link.apply(reopened, link.parse(visit.link)) == []
    assert reopened.pin == visit.settings.pin is not None
    assert reopened.teacher == visit.settings.teacher
