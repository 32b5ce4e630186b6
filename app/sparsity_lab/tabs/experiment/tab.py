"""Experiment: does it happen at finite N?"""

import time
from collections.abc import Callable, Mapping
from typing import Any

from sparsity_core.experiments import INFEASIBLE, UNCONVERGED, Record
from sparsity_lab.settings.methods import SIMULATED
from sparsity_lab.tabs.shared.batch import FINISHED, RUNNING, progress_bar
from sparsity_lab.tabs.shared.tab import Tab, View
from sparsity_lab.wording import given

from . import report
from .instance import COUPLINGS, HISTOGRAM, CloseUp
from .means import MEANS
from .program import program
from .run import Run, Series
from .settings import CORRELATED, GROUP_SETTINGS, ExperimentSettings
from .setup import Setup, refusal, review

_NO_STUDENT = {
    INFEASIBLE: "This instance is infeasible: no model fits all its examples.",
    UNCONVERGED: "The algorithm did not converge on this instance.",
}


class Experiment(Tab):
    name = "experiment"
    views = {"": View((*MEANS, COUPLINGS, HISTOGRAM), snippet=program)}
    launch = "run"
    context = {"students": SIMULATED}

    def __init__(self, settings: ExperimentSettings, refresh: Callable[[], None]) -> None:
        super().__init__(settings, refresh)
        self.run: Run | None = None

    @classmethod
    def idle(cls, texts: Mapping[str, str]) -> tuple[str, ...]:
        return () if texts["patterns"] == CORRELATED else GROUP_SETTINGS

    @property
    def _current(self) -> Run | None:
        """The run, if the settings are still those that it was made with."""
        return self.run if self.run and self.run.setup == Setup.of(self.settings) else None

    @property
    def _is_hidden(self) -> bool:
        """Whether there is a run of which the settings show nothing."""
        return bool(self.run and report.why_hidden(Setup.of(self.settings), tuple(self.settings.methods), self.run))

    @property
    def _refusal(self) -> str:
        return refusal(Setup.of(self.settings), self.settings.methods)

    @property
    def _running(self) -> bool:
        return self.run is not None and self.run.status == RUNNING

    @property
    def _series(self) -> dict[str, Series]:
        run = self._current
        return {key: run.series[key] for key in self.settings.methods if key in run.series} if run else {}

    def inputs(self) -> dict[str, Any]:
        if self.run:
            self.run.catch_up()
        return {
            "setup": Setup.of(self.settings),
            "series": self._series,
            "means": {key: series.means for key, series in self._series.items()},
            "standing": self._standing(),
            "close_up": self._close_up(),
        }

    def _standing(self) -> str:
        run = self._current
        if run is None or self._is_hidden:
            return "Theory only" if self._refusal else "Theory only: press Run"
        return "" if run.status == FINISHED else f"{run.done:,} of {run.total:,} trained"

    @property
    def _nearest_alpha(self) -> float:
        settings = self.settings
        series = self._series.get(settings.inspect_method)
        alphas = series.records if series else Setup.of(settings).alphas(settings.methods)
        return min(alphas, key=lambda simulated: abs(simulated - float(settings.alpha)))

    def _close_up(self) -> CloseUp:
        settings, setup = self.settings, Setup.of(self.settings)
        alpha, series = self._nearest_alpha, self._series.get(settings.inspect_method)
        records = series.records[alpha] if series else ()
        record = records[settings.inspect_instance] if settings.inspect_instance < len(records) else None
        return CloseUp(setup, settings.inspect_method, alpha, record, self._absence(record))

    def _absence(self, record: Record | None) -> str:
        settings, run = self.settings, self._current
        if record:
            return _NO_STUDENT.get(record.status, "")
        if self._refusal:
            return "These settings cannot be run, so there is no model to show."
        if settings.inspect_instance >= settings.instances:
            return f"There is no instance {settings.inspect_instance}: the last is {settings.instances - 1}."
        if run and run.status == RUNNING and settings.inspect_method in run.methods:
            return "This model is not trained yet."
        return "Press Run to see a model beside the truth."

    def texts(self) -> dict[str, str]:
        setup, methods = Setup.of(self.settings), self.settings.methods
        _, ties, rounding = review(setup)
        run = self.run if self._running else self._current
        return {
            "sentence": report.sentence(setup, methods, self.run, self._refusal),
            "progress": progress_bar(run.done, run.total, "Students trained") if run else "",
            "verdicts": report.verdicts(setup, methods, self._current),
            "cautions": f"{ties} {rounding}".strip(),
            "place": f"at simulated **α = {given(self._nearest_alpha)}**",
        }

    def flags(self) -> dict[str, str]:
        return {
            "running": "yes" if self._running else "",
            "stale": "yes" if self._is_hidden else "",
            "if_lost": report.IF_LOST if self.run else "",
        }

    def act(self, action: str) -> None:
        match action:
            case "run":
                setup = Setup.of(self.settings)
                setup.check(self.settings.methods)
                self.close()
                self.run = Run(setup, tuple(self.settings.methods), self.refresh)
            case "cancel":
                self.close()
            case "restore":
                if self.run:
                    self.settings.param.update(self.run.setup.settings, methods=list(self.run.methods))
            case _:
                super().act(action)

    def work(self) -> Run:
        if not self._current or self._current.status != FINISHED:
            raise ValueError("The file would show no experiment. Press Run, and save when it has finished")
        return self._current

    def finish(self, work: Run | None) -> None:
        self.run = work or self.run
        if not (work or self._current):
            self.act(self.launch)
        while self.run and self._running:
            time.sleep(0.05)
            self.run.catch_up()
        if self.run and self.run.status != FINISHED:
            raise ValueError(f"the experiment stopped after {self.run.done:,} of its {self.run.total:,} students")

    def close(self) -> None:
        if self.run:
            self.run.batch.cancel()
