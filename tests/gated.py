"""Work that ends only when a test lets it, on a thread or in another process. It imports little, to start quickly."""

import os
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Gate:
    folder: Path

    def note(self, entry):
        with open(self.folder / "log", "a") as log:
            print(entry, os.getpid(), file=log)

    def _lines(self):
        log = self.folder / "log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def entries(self):
        return [entry for entry, _ in self._lines()]

    def processes(self, entry):
        return [int(pid) for own, pid in self._lines() if own == entry]

    def wait(self, entry):
        self.note(entry)
        while not (self.folder / "open").exists():
            time.sleep(0.005)
        return entry

    def open(self):
        (self.folder / "open").touch()
