"""The query screen: watch, choose, confirm."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from sirl_desktop.participant.choices import Choice, choices_for, prompt_for
from sirl_desktop.participant.markdown import rich_line
from sirl_desktop.participant.path_editor import PathEditor
from sirl_desktop.scene.direction import layout_direction
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import button, label, rich_label
from sirl_desktop.study.script.words import Words, fill
from sirl_desktop.study.session.screens import Trial

_MOST_CHOICES = 10  # nine points of a scale, and “Can’t tell”


class TrialPage(QWidget):
    confirmed = Signal(Choice)
    undo_requested = Signal()
    leave_requested = Signal()
    lull = Signal()  # the movements have ended or a choice has been drawn, so a slow frame harms nothing

    def __init__(self, stage: Stage, words: Words) -> None:
        super().__init__()
        self._words, self._hint = words, words.choose_hint
        self._choices: list[Choice] = []
        self._choice: Choice | None = None
        self._clicked: list[int] = []
        self.is_drawn = self._must_watch = self._lulled = False
        self.player = Player(stage, words, with_clips=True)
        self.player.view.pane_clicked.connect(self._click_pane)
        self.player.view.frameSwapped.connect(self._frame_drawn)
        self.editor = PathEditor(self.player.view)
        self.editor.changed.connect(self._follow_editor)
        self.again_button = button(words.start_again, self.editor.start_again, "control")
        self._ends = label(wrap=False), label(wrap=False)  # of a rating's scale

        self.prompt, self.progress = label(name="prompt"), label(name="quiet", wrap=False)
        self._practice = label(words.practice, "practice", wrap=False)
        self.hint = label(name="quiet", wrap=False)
        self._camera_hint = label(words.camera_hint, "quiet")
        self.scenario = rich_label(name="scenario")
        self._header = QWidget()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(180)
        self.leave_button = button(words.leave, self.leave_requested.emit, "control")
        self.undo_button = button(words.undo, self.undo_requested.emit, "control")
        self.confirm_button = button(f"{words.confirm}  ({words.confirm_key})", self._confirm, "primary")
        self.choice_buttons = [
            button("", partial(self._choose_number, number), "choice") for number in range(_MOST_CHOICES)
        ]
        for each in self.choice_buttons:
            each.setCheckable(True)
        # Space replays and Enter confirms, whatever was clicked.
        for each in self.findChildren(QPushButton):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._lay_out()

    def _lay_out(self) -> None:
        """Only the header is mirrored for right-to-left text. The answers stay under their panes."""
        header, answers, hints = QHBoxLayout(self._header), QHBoxLayout(), QHBoxLayout()
        header.setContentsMargins(0, 0, 0, 0)
        header.setSpacing(14)
        for widget in (self.prompt, self._practice, self.progress, self._bar, self.leave_button):
            header.addWidget(widget, widget is self.prompt, Qt.AlignmentFlag.AlignVCenter)
        answers.addWidget(self.undo_button)
        answers.addStretch()
        answers.addWidget(self.again_button)
        answers.addWidget(self._ends[0])
        for each in self.choice_buttons:
            answers.addWidget(each)
        answers.addWidget(self._ends[1])
        self._answers = answers
        answers.addSpacing(24)
        answers.addWidget(self.confirm_button)
        answers.addStretch()
        answers.addSpacing(self.undo_button.sizeHint().width())
        hints.addWidget(self._camera_hint, 1)
        hints.addWidget(self.hint)
        hints.addStretch(1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 8)
        layout.setSpacing(8)
        layout.addWidget(self._header)
        layout.addWidget(self.scenario)
        layout.addWidget(self.player, 1)
        layout.addLayout(answers)
        layout.addLayout(hints)

    def show_trial(self, trial: Trial) -> None:
        words, query, presentation = self._words, trial.query, trial.presentation
        self.prompt.setText(prompt_for(trial, words))
        self._header.setLayoutDirection(layout_direction(self.prompt.text()))
        self.progress.setText(fill(words.progress, number=query.position + 1, total=trial.total))
        self._bar.setRange(0, trial.total)
        self._bar.setValue(query.position)
        self._practice.setVisible(query.role == "practice")
        self.scenario.setText(rich_line(f"{words.scenario}: {trial.scenario}"))
        self.scenario.setVisible(bool(trial.scenario))
        self.undo_button.setEnabled(trial.can_undo)
        self._offer(trial)
        self.is_drawn, self._must_watch = False, presentation.require_playback
        single, view, correcting = len(query.shown) == 1, self.player.view, query.kind == "correction"
        self.player.start_afresh(trial.controls - {"overlay"} if single else trial.controls)
        self._camera_hint.setText(
            words.camera_hint if "camera" in self.player.controls and not correcting else ""
        )
        view.show_trajectories(
            range(len(trial.planned)) or query.shown,
            trial.aids,
            presentation.playback_seconds,
            () if single else words.letters,
            pool=view.stage.pool.holding(trial.planned) if trial.planned else None,
        )
        self.editor.edit(query.a if correcting else None)
        self._choose(None)

    def prepare(self, trial: Trial) -> None:
        self.player.view.prepare(trial.query.shown, trial.aids, trial.presentation.playback_seconds)

    def _offer(self, trial: Trial) -> None:
        words, scale, correcting = self._words, trial.scale, trial.query.kind == "correction"
        self._choices = choices_for(trial, words)
        self._hint = (
            words.rating_hint if scale else words.correction_hint if correcting else words.choose_hint
        )
        for number, each in enumerate(self.choice_buttons):
            each.setVisible(number < len(self._choices))
        for each, choice in zip(self.choice_buttons, self._choices, strict=False):
            each.setText(choice.caption)
            each.setEnabled(True)
            if (name := "choice" if choice.text else "rating") != each.objectName():
                each.setObjectName(name)
                each.style().polish(each)
        self.again_button.setVisible(correcting)
        for end in self._ends:
            end.setVisible(scale is not None)
        if scale:
            self._ends[0].setText(scale.low or words.rating_low)
            self._ends[1].setText(scale.high or words.rating_high)
            self._answers.removeWidget(self._ends[1])
            self._answers.insertWidget(
                self._answers.indexOf(self.choice_buttons[scale.points - 1]) + 1, self._ends[1]
            )

    def _follow_editor(self) -> None:
        """Bending the path chooses “Like this”, which cannot be chosen before."""
        bent = self.editor.correction is not None
        self.choice_buttons[0].setEnabled(bent)
        self.again_button.setEnabled(bent)
        self._choose(self._choices[0] if bent else None)

    def handle_key(self, key: int) -> None:
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.confirm_button.click()
        elif key == Qt.Key.Key_Backspace:
            self.undo_button.click()
        elif chosen := [
            place for place, choice in enumerate(self._choices) if key == Qt.Key.Key_0 + choice.key
        ]:
            self.choice_buttons[chosen[0]].click()
        else:
            self.player.handle_key(key)

    def _choose_number(self, number: int) -> None:
        if number and self.editor.correction:  # what is on show must be what is answered
            self.editor.start_again()
        self._choose(self._choices[number])

    def _click_pane(self, pane: int) -> None:
        """A click selects a pane or deselects it. One pane too many deselects the earliest."""
        if not (wanted := len(self._choices[0].lit)):
            return
        clicked = (
            [each for each in self._clicked if each != pane]
            if pane in self._clicked
            else [*self._clicked, pane][-wanted:]
        )
        matching = [each for each in self._choices if each.outcome == "choice" and each.lit == set(clicked)]
        self._choose(matching[0] if matching else None, clicked)

    def _choose(self, choice: Choice | None, clicked: list[int] | None = None) -> None:
        self._choice, self._lulled = choice, False
        self._clicked = clicked or (sorted(choice.lit) if choice and choice.outcome == "choice" else [])
        self.player.view.choose(choice.lit if choice else self._clicked)
        for each, offered in zip(self.choice_buttons, self._choices, strict=False):
            each.setChecked(offered is choice)
        self._refresh()

    def _frame_drawn(self) -> None:
        view = self.player.view
        self.is_drawn = view.is_drawn
        self._refresh()
        if (self._choice or not view.playback.playing) and not (self._lulled or self.editor.dragging):
            self._lulled = True
            self.lull.emit()

    def _refresh(self) -> None:
        words = self._words
        waiting = self._must_watch and not self.player.view.playback.watched
        # Nobody can answer a query that has not been drawn yet, however fast their keys come.
        self.confirm_button.setEnabled(
            self._choice is not None and self.is_drawn and not waiting and not self.editor.dragging
        )
        if self._choice is None:
            self.hint.setText(self._hint)
        else:
            self.hint.setText(words.watch_hint if waiting else words.confirm_hint)

    def _confirm(self) -> None:
        self.confirmed.emit(self._choice)
