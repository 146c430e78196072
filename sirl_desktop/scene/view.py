"""Panes side by side in one OpenGL window, under one camera and one clock."""

from collections.abc import Collection, Sequence

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtOpenGL import QOpenGLWindow

from sirl_desktop.scene.badges import Badges
from sirl_desktop.scene.camera import TOP, Camera, project
from sirl_desktop.scene.compositor import Compositor, Pane, fill
from sirl_desktop.scene.playback import Playback
from sirl_desktop.scene.renderer import Posed
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import PANE_COLOURS, Track, rgb
from sirl_desktop.study.phases import Aid

PANE_GAP = 8  # logical pixels, like the sizes below
_BADGE, _BORDER, _DRAG_START = 44, 5, 6
_BACKGROUND = rgb("#e9edf2")
_WHEEL_REST_MS = 300  # turns of the wheel closer together than this are one camera move


class SceneView(QOpenGLWindow):
    """A window rather than a widget, which spares Qt composing every frame with the widgets around it."""

    pane_clicked = Signal(int)
    camera_moved = Signal()  # once for each drag, zoom or preset

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.setFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.stage, self.playback = stage, Playback()
        self.camera = self._preset("reset")
        self.tracks: list[Track] = []
        self.letters: Sequence[str] = ()
        self.chosen: Collection[int] = ()
        self.overlaid = False
        self.gap_colour = "#ffffff"
        self._pressed_at: QPointF | None = None
        self._dragging, self._last_wheel = False, -_WHEEL_REST_MS

    def show_trajectories(
        self,
        trajectories: Sequence[int],
        aids: Collection[Aid],
        seconds: float | None = None,
        letters: Sequence[str] = (),
    ) -> None:
        self.tracks = [
            Track(self.stage, each, _colour(pane), aids, seconds) for pane, each in enumerate(trajectories)
        ]
        self.letters, self.chosen = letters[: len(trajectories)], ()
        self.playback.load(max((track.seconds for track in self.tracks), default=0))
        self.update()

    def choose(self, panes: Collection[int]) -> None:
        self.chosen = panes
        self.update()

    def set_overlaid(self, overlaid: bool) -> None:
        self.overlaid = overlaid
        self.update()

    def look(self, preset: str) -> None:
        """One of reset, front, side and top."""
        self.camera = self._preset(preset)
        self.camera_moved.emit()
        self.update()

    def _preset(self, name: str) -> Camera:
        scene = self.stage.scene
        front = round(scene.view_azimuth / TOP) * TOP
        angles = {"front": (front, 0.08), "side": (front - TOP, 0.08), "top": (front, TOP)}
        return Camera.framing(*angles.get(name, (scene.view_azimuth, scene.view_elevation)))

    def pane_rects(self, scale: float = 1.0) -> list[QRect]:
        count = 1 if self.overlaid else len(self.tracks)
        gap, total = round(PANE_GAP * scale), round(self.width() * scale)
        width, height = max(1, (total + gap) // max(count, 1) - gap), max(1, round(self.height() * scale))
        return [QRect(pane * (width + gap), 0, width, height) for pane in range(count)]

    def initializeGL(self) -> None:
        self._compositor, self._badges = Compositor(self.stage), Badges()

    def paintGL(self) -> None:
        if not self.tracks:
            return
        self.playback.advance()
        scale, pool = self.devicePixelRatio(), self.stage.pool
        moments = [
            pool.states_at(each.trajectory, np.array([each.fraction(self.playback.position)]))
            for each in self.tracks
        ]
        shown = list(map(Posed, self.tracks, self.stage.poses(np.vstack(moments)).astype(np.float32)))
        panes = [
            Pane(rect, shown, tuple(_BACKGROUND))
            if self.overlaid
            else Pane(
                rect,
                [shown[pane]],
                tuple(0.87 + 0.13 * rgb(_colour(pane)) if pane in self.chosen else _BACKGROUND),
            )
            for pane, rect in enumerate(self.pane_rects(scale))
        ]
        # Without a graphics card, edges are left rough while the camera is being dragged.
        smooth = not (self._dragging and self._compositor.software)
        target, gap = self.defaultFramebufferObject(), tuple(rgb(self.gap_colour))
        self._compositor.draw(self.size() * scale, panes, self.camera, smooth, target, gap)
        self._decorate([pane.rect for pane in panes], scale)
        if self.playback.playing:
            self.update()

    def _decorate(self, rects: list[QRect], scale: float) -> None:
        border, size = round(_BORDER * scale), round(_BADGE * scale)
        for pane in () if self.overlaid else self.chosen:
            x, width, height = rects[pane].x(), rects[pane].width(), rects[pane].height()
            for edge in (
                (0, 0, width, border),
                (0, height - border, width, border),
                (0, 0, border, height),
                (width - border, 0, border, height),
            ):
                fill(QRect(*edge).translated(x, 0), tuple(rgb(_colour(pane))))
        GL.glDisable(GL.GL_SCISSOR_TEST)
        for pane, letter in enumerate(self.letters):
            rect, y = rects[0 if self.overlaid else pane], rects[0].height() - round(0.8 * size)
            x = rect.x() + round(0.8 * size)
            if self.overlaid:
                y -= pane * round(1.15 * size)
                start = (
                    project(self._compositor.matrix, self.tracks[pane].path[:1])[0] * rect.size().toTuple()
                )
                self._badges.draw(letter, _colour(pane), round(start[0]), round(start[1]), round(0.7 * size))
            self._badges.draw(letter, _colour(pane), x, y, size)
            if pane in self.chosen:
                self._badges.draw("✓", _colour(pane), x + size, y, round(0.7 * size))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        moved = event.position() - self._pressed_at
        if not self._dragging and moved.manhattanLength() >= _DRAG_START:
            self._dragging = True
            self.camera_moved.emit()
        if self._dragging:
            self._pressed_at = event.position()
            self.camera = self.camera.orbited(-0.008 * moved.x(), 0.008 * moved.y())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = (
            self._pressed_at is not None
            and not self._dragging
            and event.button() == Qt.MouseButton.LeftButton
        )
        self._pressed_at, self._dragging = None, False
        for pane, rect in enumerate(self.pane_rects() if clicked and not self.overlaid else ()):
            if rect.contains(event.position().toPoint()):
                self.pane_clicked.emit(pane)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.timestamp() - self._last_wheel >= _WHEEL_REST_MS:
            self.camera_moved.emit()
        self._last_wheel = event.timestamp()
        self.camera = self.camera.zoomed(1.001 ** event.angleDelta().y())
        self.update()


def _colour(pane: int) -> str:
    return PANE_COLOURS[pane % len(PANE_COLOURS)]
