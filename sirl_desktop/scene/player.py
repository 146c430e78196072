"""A view of scenes or of clips, with its captions and its playback and camera controls."""

import atexit
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import get_args

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import Shiboken

from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.view import PANE_GAP, SceneView
from sirl_desktop.scene.widgets import JumpingSlider, button, label
from sirl_desktop.study.script.phases import Control
from sirl_desktop.study.script.words import Words, fill

_SPEEDS = (1.0, 2.0, 0.5)
_TICKS = 1000
_ONLY_IN_3D: set[Control] = {"camera", "overlay"}
_ENGLISH = Words()


def _clip_view(stage: Stage) -> SceneView:
    from sirl_desktop.scene.clip_view import ClipView  # imported here because it needs the video extra

    return ClipView(stage)


class Player(QWidget):
    used = Signal(str)  # replays, scrubs, camera_moves or overlay_switches
    speed_changed = Signal(float)  # by the button

    def __init__(self, stage: Stage, words: Words = _ENGLISH, with_clips: bool = False) -> None:
        """`with_clips` shows what participants see: the pool's clips if it has any, and else the scene."""
        super().__init__()
        self._words = words
        self._plays_clips = with_clips and bool(stage.pool.clips)
        self.controls = self._possible(get_args(Control))
        self.view = _clip_view(stage) if self._plays_clips else SceneView(stage)
        self.view.installEventFilter(self)
        self.view.camera_moved.connect(lambda: self.used.emit("camera_moves"))
        self.view.frameSwapped.connect(self._follow_clock)
        self.view.loaded.connect(self._show_controls)
        container = QWidget.createWindowContainer(self.view)
        container.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        container.setMinimumHeight(160)

        self.replay_button = self._control(f"{words.replay}  ({words.replay_key})", self.replay)
        self.pause_button = self._control(words.pause, self.toggle_pause)
        self.speed_button = self._control(fill(words.speed, factor=0.5), self._next_speed)
        for steady in (self.pause_button, self.speed_button):
            steady.setMinimumWidth(steady.sizeHint().width() + 12)  # so that the row keeps still
        self._show_speed()
        self.scrubber = JumpingSlider(Qt.Orientation.Horizontal)
        self.scrubber.setMaximum(_TICKS)
        self.scrubber.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scrubber.sliderPressed.connect(lambda: self.used.emit("scrubs"))
        self.scrubber.sliderMoved.connect(lambda tick: self._seek(tick / _TICKS))
        self.view_buttons = {
            preset: self._control(getattr(words, f"view_{preset}"), partial(self.view.look, preset))
            for preset in ("reset", "front", "side", "top")
        }
        self.overlay_button = self._control(words.overlay, self._switch_overlay)
        self.overlay_button.setCheckable(True)

        controls = QHBoxLayout()
        for widget in (self.replay_button, self.pause_button, self.scrubber, self.speed_button):
            controls.addWidget(widget, widget is self.scrubber)
        controls.addSpacing(18)
        controls.addStretch(0)
        for widget in (*self.view_buttons.values(), self.overlay_button):
            controls.addWidget(widget)
        self._captions = QHBoxLayout()
        self._captions.setSpacing(PANE_GAP)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(container, 1)
        layout.addLayout(self._captions)
        layout.addLayout(controls)
        self._show_controls()

    @staticmethod
    def _control(text: str, action: Callable[[], object]) -> QPushButton:
        control = button(text, action, "control")
        control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return control

    def _possible(self, controls: Collection[Control]) -> set[Control]:
        return set(controls) - _ONLY_IN_3D if self._plays_clips else set(controls)

    def start_afresh(self, controls: Collection[Control]) -> None:
        """Offers only `controls`, and ends any overlay. Without the camera, the view is the scene's own."""
        self.controls = self._possible(controls)
        self.overlay_button.setChecked(False)
        self.view.set_overlaid(False)
        if "camera" not in self.controls:
            with QSignalBlocker(self.view):  # the participant did not move it
                self.view.look("reset")
        self._show_controls()

    def set_captions(self, captions: Sequence[str]) -> None:
        """Puts a text under each pane."""
        for old in self.findChildren(QLabel, "caption"):
            old.setParent(None)
        for text in captions:
            caption = label(text, "caption")
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._captions.addWidget(caption, 1)
        self._show_controls()

    def replay(self) -> None:
        self.used.emit("replays")
        self.view.playback.replay()
        self.view.update()

    def toggle_pause(self) -> None:
        playback = self.view.playback
        if playback.playing:
            playback.pause()
        elif playback.position >= playback.duration:
            self.replay()
        else:
            playback.play()
        self.view.update()

    def handle_key(self, key: int) -> None:
        """`key` comes from `shortcut_key`. A key works only while its control is offered."""
        playback = self.view.playback
        if key == Qt.Key.Key_Space:
            self.replay()
        elif key == Qt.Key.Key_P:
            self.toggle_pause()
        elif key == Qt.Key.Key_R and "camera" in self.controls:
            self.view.look("reset")
        elif key == Qt.Key.Key_O and self.overlay_button.isVisible():
            self.overlay_button.click()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self.scrubber.isVisible():
            self.used.emit("scrubs")
            self._seek(playback.position / playback.duration + (0.05 if key == Qt.Key.Key_Right else -0.05))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseMove, QEvent.Type.Wheel):
            return "camera" not in self.controls  # a filtered drag or zoom never reaches the view
        # Some window systems send keys to the child window under the pointer.
        return bool(isinstance(event, QKeyEvent) and self.window().event(event))

    def _seek(self, fraction: float) -> None:
        self.view.playback.seek(fraction * self.view.playback.duration)
        self.view.update()

    def _next_speed(self) -> None:
        playback = self.view.playback
        playback.speed = _SPEEDS[(_SPEEDS.index(playback.speed) + 1) % len(_SPEEDS)]
        self._show_speed()
        self.speed_changed.emit(playback.speed)

    def _show_speed(self) -> None:
        self.speed_button.setText(fill(self._words.speed, factor=f"{self.view.playback.speed:g}"))

    def _switch_overlay(self) -> None:
        self.used.emit("overlay_switches")
        self.view.set_overlaid(self.overlay_button.isChecked())

    def _show_controls(self) -> None:
        moving = self.view.playback.duration > 0  # single states stand still, so there is nothing to play
        self.replay_button.setVisible(moving)
        self.pause_button.setVisible(moving)
        self.scrubber.setVisible(moving and "scrub" in self.controls)
        self.speed_button.setVisible(moving and "speed" in self.controls)
        self._show_speed()
        for preset in self.view_buttons.values():
            preset.setVisible("camera" in self.controls)
        # In one shared scene, nobody could tell which goal or caption belongs to which trajectory.
        separable = self.view.stage.pool.task is None and not self._captions.count()
        self.overlay_button.setVisible(separable and "overlay" in self.controls)

    def _follow_clock(self) -> None:
        playback = self.view.playback
        self.pause_button.setText(self._words.pause if playback.playing else self._words.play)
        if not self.scrubber.isSliderDown():
            self.scrubber.setValue(round(_TICKS * playback.position / (playback.duration or 1)))


@atexit.register
def _delete_players() -> None:
    """At exit PySide would delete each view before the widget that holds it, and Qt would then crash."""
    for player in [each for each in QApplication.allWidgets() if isinstance(each, Player)]:
        Shiboken.delete(player)
