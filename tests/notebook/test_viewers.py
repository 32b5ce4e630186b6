"""`lab.view` as a Python object. tests/browser/test_embedded.py has it on a screen."""

import asyncio
import gc
import json
import math
import weakref

import panel as pn
import pytest
from bokeh.document import Document

import sparsity_lab as lab
from sparsity_lab.settings import link
from sparsity_lab.tabs.registry import SETTINGS, TABS
from tests.app.visitor import LOOP


def page_of(viewer, *steps):
    """A frame of the viewer, after one request, with the messages that it has sent."""
    frame, sent = pn.panel(viewer), []
    frame._send = lambda _, message: sent.append(message)

    async def ask():
        frame._handle_msg(json.dumps({"page": "one", "id": 1, "steps": steps, "link": "alpha=9"}))
        while not any("id" in message for message in sent):
            await asyncio.sleep(0.01)

    LOOP.run_until_complete(ask())
    return frame, sent


@pytest.mark.parametrize("name", [None, *TABS])
def test_each_tab_and_the_whole_app_open_on_their_own_tab(name):
    viewer = lab.view(name)
    frame, sent = page_of(viewer)
    assert isinstance(viewer, pn.viewable.Viewer)
    assert (sent[1]["values"]["tab"], sent[1]["values"]["alpha"]) == (name or "explore", "0.8")
    frame.close("one")


def test_the_page_moves_the_parameters_and_their_watchers_but_no_other_viewer():
    viewer, other, seen = lab.view("explore"), lab.view("explore"), []
    pn.bind(seen.append, viewer.param.alpha, watch=True)
    page_of(viewer, {"set": {"alpha": "1,2"}})[0].close("one")
    assert (viewer.alpha, seen, other.alpha) == (1.2, [1.2], 0.8)


def test_values_are_read_as_in_links_and_a_bad_one_loses_nothing():
    viewer = lab.view("explore", norm=0.3, sparsity="10%")
    viewer.param.update(noise=math.inf, teacher=[1, 1, 4])
    assert (viewer.norm, viewer.p, viewer.sparsity, viewer.teacher) == ("Lp", 0.3, 0.1, (1, 1, 4))
    with pytest.raises(ValueError, match="alpha must be a number"):
        viewer.alpha = "banana"
    assert viewer.alpha == 0.8
    with pytest.raises(ValueError, match=r"explore.*paper"):
        lab.view("tour")
    with pytest.warns(UserWarning, match="ignoring plan_flips"):
        lab.view("explore", plan_flips=10)


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("alpha", 1.1 + 0.1, "1.2"),
        ("sparsity", 1.0000000000000002, "1"),
        ("w1", 0.3 - 0.1 * 3, "0"),
        ("plan_inputs", 0.1 * 3 * 1000, "300"),
        ("teacher", [1, 0.1 * 3], "1,0.3"),
        ("alpha", 1 / 3, repr(1 / 3)),
    ],
)
def test_the_rounding_of_a_widgets_arithmetic_goes_and_other_digits_stay(name, value, text):
    widget = pn.widgets.LiteralInput(value=value)
    for viewer in (lab.view(**{name: value}), lab.view(**{name: widget})):
        assert link.texts_of(viewer)[name] == text


def test_a_reply_reaches_a_model_that_was_moved_to_another_document():
    """As jupyter_bokeh moves it, in VS Code and Colab."""
    frame, own, events = pn.panel(lab.view("explore")), Document(), []
    own.add_root(frame.get_root(Document()))
    own.on_change(events.append)
    frame._receive({"page": "one"})
    assert [event.msg_data.data for event in events] == [["one", '{"news":true}\n']]


def test_no_reply_is_sent_from_within_panels_handler():
    """In a notebook that would make Panel drop the move of a widget that came with the message."""
    frame, sent = pn.panel(lab.view("explore")), []
    frame._send_msg = sent.append

    async def knock():
        frame._handle_msg(json.dumps({"page": "one"}))
        assert not sent
        await asyncio.sleep(0)

    LOOP.run_until_complete(knock())
    assert sent


def test_a_step_of_the_tour_brings_its_settings():
    from sparsity_lab.tabs.tour import STEPS

    viewer = lab.view(tour=2, sparsity=0.2)
    assert (str(viewer.alpha), viewer.sparsity) == (STEPS[1].settings(False)["alpha"], 0.2)


def test_it_follows_a_widget_even_after_the_page_has_moved_the_setting():
    slider, other = pn.widgets.FloatSlider(value=0.5, end=3), pn.widgets.FloatSlider(value=2, end=3)
    viewer = lab.view("explore", alpha=slider, sparsity=slider.rx() / 10, norm=pn.widgets.Select(options=["L1"]))
    assert (viewer.alpha, viewer.sparsity, viewer.norm) == (0.5, 0.05, "L1")
    page_of(viewer, {"set": {"alpha": "0.7"}})[0].close("one")
    slider.value = 1
    assert (viewer.alpha, viewer.sparsity) == (1, 0.1)
    viewer.alpha = other.param.value
    slider.value = 1.5
    assert viewer.alpha == 2


def test_a_widget_from_a_parameter_drives_the_view_and_follows_it():
    viewer = lab.view("explore")
    slider, menu = (
        pn.widgets.FloatSlider.from_param(viewer.param.alpha),
        pn.widgets.Select.from_param(viewer.param.norm),
    )
    assert (slider.start, slider.end, slider.step) == (0.01, 3, 0.01)
    slider.value, menu.value = 1.5, "L1"
    assert (viewer.alpha, viewer.norm) == (1.5, "L1")
    viewer.param.update(alpha=0.4, norm="none")
    assert (slider.value, menu.value) == (0.4, "none")


@pytest.mark.parametrize("name", [name for name, setting in SETTINGS.items() if hasattr(setting, "stops")])
def test_each_number_has_a_usable_slider(name):
    viewer = lab.view()
    slider = pn.Param(viewer.param[name]).widget(name)
    document = Document()
    document.add_root(slider.get_root(document))
    document.to_json()
    assert 10 <= (slider.end - slider.start) / slider.step <= 1000
    assert slider.value == math.inf or slider.start <= slider.value <= slider.end
    for value in (slider.end, slider.start):
        slider.value = value
        assert getattr(viewer, name) == value


def test_a_page_that_has_left_is_not_kept_by_its_viewer():
    viewer = lab.view("explore", norm="convex")
    frame, _ = page_of(viewer)
    session = weakref.ref(frame._pages["one"].session)
    frame.close("one")

    async def freed():
        async with asyncio.timeout(30):
            while session():
                await asyncio.sleep(0.05)
                gc.collect()

    LOOP.run_until_complete(freed())
    viewer.alpha = 1
    assert not viewer.param.watchers.get("alpha", {}).get("value")
