"""Zoomed pictures."""

import re


def test_a_picture_follows_the_zoom(visit):
    page = visit("norm=convex")
    page.drag(page.pixel("error", 1, 0.3), page.pixel("error", 1.5, 0.1))
    page.find("[data-plot=error] summary").click()
    with page.page.expect_download() as download:
        page.press("Picture as SVG")
    x_axis = download.value.path().read_text(encoding="utf-8").partition("examples per input")[0]
    ticks = [float(tick) for tick in re.findall(r"<!-- ([\d.]+) -->", x_axis)]
    assert len(ticks) > 3
    assert 0.98 < min(ticks) < max(ticks) < 1.52
