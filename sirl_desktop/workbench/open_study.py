"""The study that the workbench has open: which answers are selected, and the latest reading of them."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from sirl_desktop.results.overview import Overview, read_overview
from sirl_desktop.results.request import Selection
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.connection import StoreError
from sirl_desktop.workbench.widgets.background import Reader

_WATCH_MS = 2000


@dataclass(frozen=True)
class Reading:
    selection: Selection
    overview: Overview
    answers: AnswerSet  # those of the selection
    conditions: list[str]


def read(study: Study, selection: Selection) -> Reading:
    overview = read_overview(study, selection.kind)
    answers = selection.among(overview.log)
    _ = answers.fingerprint, answers.triplets, overview.used  # worked out here, off the window's thread
    return Reading(
        selection,
        overview,
        answers,
        sorted({each.query.condition for each in overview.log if each.query.condition}),
    )


class OpenStudy(QObject):
    changed = Signal()  # there is a new reading
    results_changed = Signal()

    def __init__(self, study: Study, reading: Reading, parent: QObject) -> None:
        super().__init__(parent)
        self.study, self.reading, self.reader = study, reading, Reader(self)
        self.selection = reading.selection  # what was last asked for; `reading` follows
        self._version: int | None = self.study.store.change_counter()  # None while the store is out of reach
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._notice_other_programs)
        self._watch.start()

    def refresh(self, selection: Selection | None = None) -> None:
        self.selection = wanted = selection or self.selection
        folder, pool = self.study.folder, self.study.pool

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

    def _notice_other_programs(self) -> None:
        """Such as `sirl run` on the other monitor."""
        try:
            version = self._version if self.reader.busy else self.study.store.change_counter()
        except StoreError as error:
            if self._version is not None:
                self._version = None
                self.reader.failed.emit(str(error))
            return
        if version != self._version:
            self._version = version
            self.refresh()
