"""What the server records for a page, and for how long it keeps that."""

import base64
import gzip
import json

import pytest

from sparsity_lab.server import recorder
from tests.app.visitor import LOOP, Visit

STOPS = ["0.5", "0.54"]


class Dragger(Visit):
    def _receive(self, message):
        if "piece" not in message:
            return super()._receive(message)
        self.pieces.append(message)
        return self._arrived.set()

    @property
    def key(self):
        return self.replies[-1]["recordable"]

    def record(self, stops=STOPS):
        self.pieces = []
        LOOP.call_soon(self.session.recorder.record, self.key, stops)
        self.wait(lambda: self.pieces)
        return self.pieces[0]["pack"]


def shared(key):
    return [name for name in recorder._pieces if name[0] == key]


def test_the_key_follows_every_setting_but_alpha_and_the_presentation():
    visit = Dragger("sparsity=0.0611")
    first = visit.key
    assert visit.set(alpha=1, theme="dark", enlarge="error")["recordable"] == first
    others = [visit.set(noise=0.1), visit.set(threshold=1), visit.request({"action": "pin"})]
    assert len({first, *(reply["recordable"] for reply in others)}) == 4
    assert visit.ask({"set": {"tab": "experiment"}})["recordable"] == ""
    assert visit.ask({"set": {"tab": "lasso"}})["recordable"] == ""
    visit.session.close()


def test_a_piece_is_made_only_on_request_shared_and_dropped_with_the_last_page_that_wants_it():
    one, other = Dragger("sparsity=0.0612&alpha=1"), Dragger("sparsity=0.0612")
    key = one.key
    assert not shared(key)
    pack = one.record()
    assert other.record() is pack
    [recording] = json.loads(gzip.decompress(base64.b64decode(pack["index"])))["recordings"]
    assert (recording["stops"], recording["fixed"]["sparsity"]) == ({"alpha": STOPS}, "0.0612")
    assert recording["layers"].keys() == {"density", "selection", "error"}
    one.set(noise=0.1)
    assert len(shared(key)) == 1
    other.session.close()
    assert not shared(key)
    one.session.recorder.record(key, STOPS)
    assert not shared(key) + shared(one.key)


def test_memory_is_bounded(monkeypatch):
    visit = Dragger("sparsity=0.0613")
    monkeypatch.setattr(recorder, "MOST_SHARED", 0)
    assert visit.record()
    assert not shared(visit.key)


@pytest.mark.parametrize("stops", [["a lot"], ["-1"], [None]])
def test_stops_that_are_no_alpha_get_no_recording(stops):
    visit = Dragger("sparsity=0.0614")
    assert visit.record(stops) is None
    assert not shared(visit.key)
