"""Steps through one participant's answers, with what they were shown."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QSlider, QWidget

from sirl_desktop.results.views.wording import plural
from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.answers import Entry
from sirl_desktop.study.folder import Study
from sirl_desktop.study.movements import read_movement
from sirl_desktop.study.pool.clips import require_playable_clips
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.session.speeds import AnswerSpeeds
from sirl_desktop.study.session.validation import PLANNED
from sirl_desktop.workbench.widgets.layouts import column, row


def describe(entry: Entry) -> tuple[str, list[int]]:
    """Returns what was answered, and the panes that were lit."""
    pane = entry.answer.pane
    if entry.correction:
        return f"Moved the path by up to {100 * entry.correction.metres:.0f} cm", [1]
    if entry.query.kind == "correction" and entry.answer.outcome == "tie":
        return "Good as it was", []
    if pane is None:
        return {"tie": "About equal", "skip": "Could not tell"}[entry.answer.outcome], []
    if entry.query.b is None:
        return f"Rated {pane + 1}", []
    if entry.query.c is None:
        return f"Preferred {'AB'[pane]}", [pane]
    lit = [each for each in range(3) if each != pane]
    return f"{'ABC'[lit[0]]} and {'ABC'[lit[1]]} are most alike", lit


class AnswerViewer(QDialog):
    def __init__(self, study: Study, entries: Sequence[Entry], parent: QWidget) -> None:
        require_playable_clips(study.stored_pool)
        super().__init__(parent)
        self.setWindowTitle(f"Answers of {entries[0].session.participant}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._entries, self._script = entries, study.store.script(entries[0].session.script)
        self._speeds = AnswerSpeeds(study.store.events(entries[0].session.uuid))
        self.player = Player(Stage(study.pool_for(self._script)), with_clips=True)
        self.verdict, self._details = label(name="title"), label(name="quiet")
        self.place = QSlider(Qt.Orientation.Horizontal)
        self.place.setMaximum(len(entries) - 1)
        self.place.valueChanged.connect(self._show)
        steps = [button(text, partial(self._step, by)) for text, by in (("Previous", -1), ("Next", 1))]
        self.setLayout(
            column(
                self.verdict,
                self._details,
                self.player,
                row(steps[0], self.place, steps[1]),
                grows=self.player,
                margin=12,
            )
        )
        self.resize(parent.window().size() * 0.92)
        self.place.setFocus()
        # Making the 3D window and drawing in it are both slow, so the first answer waits for a frame.
        self.player.view.frameSwapped.connect(self._begin, Qt.ConnectionType.QueuedConnection)

    def _begin(self) -> None:
        if not self.player.view.pane_count:
            self._show(self.place.value())

    def _step(self, by: int) -> None:
        self.place.setValue(self.place.value() + by)

    def _show(self, number: int) -> None:
        session, query, answer, correction, proposals = entry = self._entries[number]
        verdict, lit = describe(entry)
        phase, scenario = self._script.phase[query.phase], self._script.scenario_named(session.scenario)
        assert isinstance(phase, QueryPhase)
        shown = self._script.presentation(phase, query.condition)
        pool, letters = (
            self.player.view.stage.pool,
            [f"{'AB'[each.pane]}: {each.method}" for each in proposals],
        )
        made = [read_movement(each.movement) for each in proposals if each.movement]
        if correction:
            made, letters = (
                [pool.trajectory(query.a), read_movement(correction.movement)],
                ["Shown", "Corrected"],
            )
        self.player.view.show_trajectories(
            range(len(made)) or query.shown,
            self._script.aids_on(shown.aids),
            shown.playback_seconds,
            letters or "ABC",
            pool=pool.holding(made) if made else None,
        )
        self.player.view.choose(lit)
        undone = " (undone)" if answer.undone_at else ""
        self.verdict.setText(f"{number + 1} of {len(self._entries)}: {verdict}{undone}")
        details = [
            f"{query.kind.capitalize()}, {query.role}",
            f"planned between the ends of trajectory {query.a}"
            if query.chosen_by == PLANNED
            else f"{plural(pool) if query.b is not None else pool.noun} {', '.join(map(str, query.shown))}",
        ]
        if seconds := answer.response_seconds:
            moves = f", {answer.camera_moves} camera moves" if "camera" in self.player.controls else ""
            details.append(f"{seconds:.1f} s, {answer.replays} replays{moves}")
        if (speed := self._speeds.of(query, answer)) not in (None, 1):
            details.append(f"answered at speed {speed:g}×")
        if query.condition:
            details.append(f"condition {query.condition}")
        if query.kind != "similarity" and scenario:
            details.append(f"scenario {scenario.name}")
        self._details.setText("  ·  ".join(details))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.handle_key(shortcut_key(event))
        super().keyPressEvent(event)
