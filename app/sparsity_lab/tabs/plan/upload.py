"""A pilot's file on its way from the page. Only its summary outlives the reading."""

import asyncio
import base64
from collections.abc import Callable
from functools import partial

from sparsity_core import Pilot
from sparsity_core.analysis import discovery
from sparsity_lab.tabs.shared.batch import RUNNING, Batch

MOST_BYTES = 40_000_000


def _summary(content: bytes, inputs: int) -> Pilot | str:
    """Or why there is none."""
    try:
        return Pilot.of(discovery.read_table(content), inputs)
    except ValueError as error:
        return str(error)


class Upload:
    """`done` is called on the event loop, with the summary or with None. `report` says how far it has come."""

    def __init__(self, done: Callable[[Pilot | None], None]) -> None:
        self.report, self._done = "", done
        self._content = bytearray()
        self._batch: Batch[Pilot | str] | None = None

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
        reading, self._content = partial(_summary, bytes(self._content), inputs), bytearray()
        self.report, loop = "Reading the pilot…", asyncio.get_running_loop()

        def changed() -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._finish)

        self._batch = Batch([reading], changed)

    def _finish(self) -> None:
        if self._batch and self._batch.status != RUNNING:
            (result,), self._batch = self._batch.results or [self._batch.failure], None
            self.report = f"Not used: {result}." if isinstance(result, str) else ""
            self._done(None if isinstance(result, str) else result)

    def cancel(self) -> None:
        if self._batch:
            self._batch.cancel()
        self.report, self._content, self._batch = "", bytearray(), None
