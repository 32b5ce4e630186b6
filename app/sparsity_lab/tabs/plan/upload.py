"""A pilot's file on its way from the page. Only its summary outlives the reading."""

import asyncio
import base64
from collections.abc import Callable

from sparsity_core import Pilot
from sparsity_core.analysis import discovery
from sparsity_lab.tabs.shared.batch import RUNNING, Batch

MOST_BYTES = 40_000_000


class Upload:
    """`done` is called on the event loop, with the summary or with None. `report` says how far it has come."""

    def __init__(self, done: Callable[[Pilot | None], None]) -> None:
        self.report, self._done = "", done
        self._content = bytearray()
        self._batch: Batch[Pilot] | None = None

    def receive(self, start: int, size: int, piece: str, inputs: int) -> None:
        """The bytes from `start` on, in base64, of a file of this `size`, for a study of so many `inputs`."""
        if not start:
            self.cancel()
        content = base64.b64decode(piece)
        if start != len(self._content) or max(size, start + len(content)) > MOST_BYTES:
            self.cancel()
            raise ValueError(f"The pilot did not arrive whole, or has over {MOST_BYTES / 1e6:g} MB. Upload it again")
        self._content += content
        if len(self._content) < size:
            self.report = f"Uploading: {len(self._content) / size:.0%}"
            return
        whole, self._content = bytes(self._content), bytearray()
        self.report, loop = "Reading the pilot…", asyncio.get_running_loop()

        def changed() -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._finish)

        self._batch = Batch([lambda: Pilot.of(discovery.read_table(whole), inputs)], changed)

    def _finish(self) -> None:
        if self._batch and self._batch.status != RUNNING:
            batch, self._batch = self._batch, None
            self.report = batch.failure and f"Not used: {batch.failure}."
            self._done(next(iter(batch.results), None))

    def cancel(self) -> None:
        if self._batch:
            self._batch.cancel()
        self.report, self._content, self._batch = "", bytearray(), None
