"""The participant's window on a throwaway store, for the researcher to try."""

from contextlib import ExitStack

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.study.pool.clips import require_playable_clips
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.start import new_record
from sirl_desktop.study.store.store import throwaway_store


class PreviewWindow(ParticipantWindow):
    """Runs the script from phase `first`, from 0. Escape closes it, as does the end of the script."""

    def __init__(self, script: Script, pool: Pool, first: int = 0) -> None:
        if not 0 <= first < len(script.phase):
            raise SirlError(f"There is no phase {first + 1}. The script has phases 1 to {len(script.phase)}.")
        require_opengl()
        require_playable_clips(pool)
        words = script.words.model_copy(update={"leave": f"{script.words.leave} (preview: Esc)"})
        script = script.model_copy(update={"phase": script.phase[first:], "words": words})
        cleanup = ExitStack()
        store = cleanup.enter_context(throwaway_store())
        super().__init__(Session(store, new_record(script, "preview", "pilot", []), script, len(pool)), pool)
        self._cleanup = cleanup
        self.trial_page.leave_requested.connect(self.close)
        self.ended.connect(self.close, Qt.ConnectionType.QueuedConnection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.leave()
        self._cleanup.close()
        self.dismissed.emit()
