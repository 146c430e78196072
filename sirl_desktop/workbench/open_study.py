"""The study that the workbench has open: which answers are selected, and the latest reading of them."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.jobs.errors import explain
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.overview import Overview, read_overview
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import Snapshot, take_snapshot
from sirl_desktop.scene.stage import Stage
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.connection import StoreError
from sirl_desktop.workbench.widgets.background import Reader

_WATCH_MS = 2000
_SLOW_TO_IMPORT = (
    "scipy.special",
    "sirl_desktop.results.dry_run",
    "sirl_desktop.results.stimuli",
    "sirl_desktop.results.views.comparisons",
    "sirl_desktop.results.views.findings",
)


@dataclass(frozen=True)
class Reading:
    """A study whose script has a mistake still opens, so that it can be mended, but it has no snapshot."""

    selection: Selection
    overview: Overview
    snapshot: Snapshot | None
    problem: str = ""  # why there is no snapshot

    @property
    def answers(self) -> AnswerSet:
        """Those that results use."""
        return self.snapshot.answers if self.snapshot else AnswerSet([])

    @property
    def pool(self) -> Pool:
        return self.snapshot.pool if self.snapshot else self.overview.stored_pool


def read(study: Study, selection: Selection) -> Reading:
    """It is run off the window's thread, so it also works out what the pages would otherwise wait for."""
    overview = read_overview(study, selection.kind)
    _ = overview.people, overview.used, overview.conditions
    try:
        snapshot = take_snapshot(study, selection, overview)
    except (SirlError, OSError) as error:
        return Reading(selection, overview, None, explain(error))
    _ = snapshot.fingerprints, snapshot.answers.triplets
    return Reading(selection, overview, snapshot)


def prepare_pages(reading: Reading) -> Stage:
    """Does, off the window's thread, the slow part of opening each page. It makes no Qt objects."""
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    return Stage(reading.pool)


class OpenStudy(QObject):
    changed = Signal()  # there is a new reading
    results_changed = Signal()
    report_requested = Signal()
    pool_replaced = Signal()  # by another program or by a job, so the study must be opened again
    reopen_requested = Signal(Path, list)  # a study with a new pool, and what to say about that

    def __init__(self, study: Study, reading: Reading, parent: QObject, stage: Stage | None = None) -> None:
        super().__init__(parent)
        self._stage = stage
        self.study, self.reading, self.reader = study, reading, Reader(self)
        self.selection = reading.selection  # what was last asked for; `reading` follows
        self._version: tuple[int, int] | None = (
            self._current_version()
        )  # None while the study is out of reach
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._notice_other_programs)
        self._watch.start()

    @cached_property
    def draft(self) -> ScriptDraft:
        """The script with the edits that are not saved yet, which all pages share."""
        return ScriptDraft(self.study)

    @property
    def has_unsaved_edits(self) -> bool:
        return "draft" in vars(self) and self.draft.modified

    @property
    def cache(self) -> Cache | None:
        """The selection's results; None while the script has a mistake."""
        return Cache(self.study, self.reading.snapshot) if self.reading.snapshot else None

    def stage_of(self, pool: Pool) -> Stage:
        """The pages share the latest one, because making it takes a good part of opening a 3D view."""
        if self._stage is None or self._stage.pool is not pool:
            self._stage = Stage(pool)
        return self._stage

    def refresh(self, selection: Selection | None = None) -> None:
        self.selection = wanted = selection or self.selection
        folder, pool = self.study.folder, self.reading.pool

        def read_again() -> Reading:
            with Study(folder, pool) as study:  # a connection belongs to one thread
                return read(study, wanted)

        self.reader.run(read_again, self._take, only_reads=True)

    def close(self) -> None:
        self._watch.stop()
        self.reader.stop()
        self.study.close()

    def _take(self, reading: Reading) -> None:
        self.reading = reading
        self.changed.emit()

    def _current_version(self) -> tuple[int, int]:
        """It changes whenever another program writes to the store or the script."""
        counter, script = self.study.store.change_counter(), self.study.script_path
        return counter, script.stat().st_mtime_ns if script.exists() else 0

    def _notice_other_programs(self) -> None:
        """Such as `sirl run` on the other monitor, or a text editor."""
        try:
            version = self._version if self.reader.busy else self._current_version()
            if version != self._version and self.study.pool_was_replaced:
                self.pool_replaced.emit()
                return
        except StoreError as error:
            if self._version is not None:
                self._version = None
                self.reader.failed.emit(str(error))
            return
        if version != self._version:
            self._version = version
            self.refresh()
