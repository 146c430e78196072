"""Panes side by side in one OpenGL window, under one camera and one clock."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QWheelEvent
from PySide6.QtOpenGL import QOpenGLWindow

from learning.arrays import Floats
from learning.worlds.pool import Pool, Trajectory
from sirl_desktop.scene.badges import Badges
from sirl_desktop.scene.camera import TOP, Camera, centred_on, project
from sirl_desktop.scene.compositor import Compositor, Pane, fill
from sirl_desktop.scene.playback import Playback
from sirl_desktop.scene.renderer import Posed
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import PANE_COLOURS, Track, rgb
from sirl_desktop.study.script.phases import Aid

PANE_GAP = 8  # logical pixels, like the sizes below
_BADGE, _CAPTION, _BORDER, _DRAG_START, _DOT = 44, 24, 5, 6, 20
_BACKGROUND = rgb("#e9edf2")
_WHEEL_REST_MS = 300  # turns of the wheel closer together than this are one camera move


class _Prepared(NamedTuple):
    wanted: tuple[object, ...]
    tracks: list[Track]
    compositor: Compositor  # it holds their first frame


class SceneView(QOpenGLWindow):
    """A window rather than a widget, which spares Qt composing every frame with the widgets around it."""

    pane_clicked = Signal(int)
    loaded = Signal()  # other trajectories are shown
    camera_moved = Signal()  # once for each drag, zoom or preset

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.setFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.stage, self.playback = stage, Playback()
        self.camera = self._preset("reset")
        self.tracks: list[Track] = []
        self.letters: Sequence[str] = ()
        self.chosen: Collection[int] = ()
        self.overlaid = self.has_painted = False
        self.dots: Floats = np.zeros((0, 3))  # places to drag, in the world frame
        self._colours: Sequence[str] = PANE_COLOURS
        self._rows = 1
        self._compositor: Compositor
        self._spare: Compositor | None = None
        self._prepared: _Prepared | None = None
        self.gap_colour = "#ffffff"
        self._pressed_at: QPointF | None = None
        self._dragging, self._last_wheel = False, -_WHEEL_REST_MS

    def show_trajectories(
        self,
        trajectories: Sequence[int],
        aids: Collection[Aid],
        seconds: float | None = None,
        letters: Sequence[str] = (),
        colours: Sequence[str] = PANE_COLOURS,
        rows: int = 1,
        pool: Pool | None = None,
    ) -> None:
        """`letters` name the panes, which fill `rows` from the top left. A `pool` has the stage's scene."""
        self.camera, prepared, self._prepared = self._framed_afresh(), self._prepared, None
        if (
            prepared
            and pool is None
            and prepared.wanted == (self.stage, *trajectories, aids, seconds, colours)
        ):
            self.tracks, self._compositor, self._spare = (
                prepared.tracks,
                prepared.compositor,
                self._compositor,
            )
        else:
            self.tracks = self._tracks_of(trajectories, aids, seconds, colours, pool)
        self._play([track.seconds for track in self.tracks], letters, colours, rows)

    def prepare(self, trajectories: Sequence[int], aids: Collection[Aid], seconds: float | None) -> None:
        """Draws the first frame of as many other trajectories out of sight, to be shown at once."""
        if not self.has_painted or self.overlaid or len(trajectories) != len(self.tracks):
            return
        self.makeCurrent()
        wanted = (self.stage, *trajectories, aids, seconds, PANE_COLOURS)
        if not (self._prepared and self._prepared.wanted == wanted):
            self._spare = self._spare or Compositor(self.stage)
            self._prepared = _Prepared(
                wanted, self._tracks_of(trajectories, aids, seconds, PANE_COLOURS), self._spare
            )
        shown, rects = self._posed(self._prepared.tracks, 0), self.pane_rects(self.devicePixelRatio())
        panes = [Pane(rect, [each], tuple(_BACKGROUND)) for rect, each in zip(rects, shown, strict=True)]
        self._draw(self._prepared.compositor, panes, self._framed_afresh())
        GL.glFlush()

    def _framed_afresh(self) -> Camera:
        """The viewpoint is kept but framed afresh, so that no new path starts out of view."""
        return Camera.framing(self.camera.azimuth, self.camera.elevation)

    def _tracks_of(
        self,
        trajectories: Sequence[int],
        aids: Collection[Aid],
        seconds: float | None,
        colours: Sequence[str],
        pool: Pool | None = None,
    ) -> list[Track]:
        return [
            Track(self.stage, each, colours[pane], aids, seconds, pool)
            for pane, each in enumerate(trajectories)
        ]

    def reshape(self, trajectory: Trajectory, before: Floats | None) -> None:
        """Puts another movement in the only pane. `before` (k, 3) is the path that it had."""
        self.tracks = [self.tracks[0].reshaped(self.stage, trajectory, before)]
        self.update()

    def _play(
        self, seconds: Sequence[float], letters: Sequence[str], colours: Sequence[str], rows: int
    ) -> None:
        """Starts the panes that have just been filled. `seconds` has each one's duration."""
        self._colours, self._rows = colours, rows
        self.letters, self.chosen = letters[: len(seconds)], ()
        self.playback.load(max(seconds, default=0))
        self.loaded.emit()
        self.update()

    @property
    def pane_count(self) -> int:
        return len(self.tracks)

    @property
    def is_drawn(self) -> bool:
        """Whether a frame that has been swapped showed the trajectories."""
        return bool(self.tracks)

    def background_of(self, pane: int) -> tuple[float, ...]:
        return tuple(0.87 + 0.13 * rgb(self._colours[pane]) if pane in self.chosen else _BACKGROUND)

    def restage(self, stage: Stage) -> None:
        """Takes another scene. `show_trajectories` must follow, since tracks belong to their stage."""
        self.stage, self.tracks = stage, []

    def choose(self, panes: Collection[int]) -> None:
        self.chosen = panes
        self.update()

    def set_overlaid(self, overlaid: bool) -> None:
        self.overlaid = overlaid
        self.update()

    def look(self, preset: str) -> None:
        """Moves the camera to a preset: reset, front, side or top."""
        self.camera = self._preset(preset)
        self.camera_moved.emit()
        self.update()

    def _preset(self, name: str) -> Camera:
        scene = self.stage.scene
        front = round(scene.view_azimuth / TOP) * TOP
        angles = {"front": (front, 0.08), "side": (front - TOP, 0.08), "top": (front, TOP)}
        return Camera.framing(*angles.get(name, (scene.view_azimuth, scene.view_elevation)))

    def pane_rects(self, scale: float = 1.0) -> list[QRect]:
        """The panes' rectangles, with y upwards as OpenGL has it."""
        count, rows = (1, 1) if self.overlaid else (self.pane_count, self._rows)
        columns, gap, size = max(1, -(-count // rows)), round(PANE_GAP * scale), self.size() * scale
        across, down = (size.width() + gap) // columns, (size.height() + gap) // rows
        return [
            QRect(
                pane % columns * across,
                (rows - 1 - pane // columns) * down,
                max(1, across - gap),
                max(1, down - gap),
            )
            for pane in range(count)
        ]

    @property
    def matrix(self) -> Floats:
        """The (4, 4) matrix from the world to a pane's clip space, as last drawn with a fixed camera."""
        return self._compositor.matrix

    @property
    def first_pane_matrix(self) -> Floats:
        """As `matrix`, also where the camera goes along with the first trajectory."""
        return centred_on(self.matrix, self.tracks[0].centre(self.playback.position))

    def picture(self) -> QImage:
        """The view as it is now, drawn afresh."""
        self.makeCurrent()
        self.paintGL()
        return self.grabFramebuffer().convertToFormat(QImage.Format.Format_RGB888)

    def initializeGL(self) -> None:
        self._compositor, self._badges = Compositor(self.stage), Badges()
        self._spare = self._prepared = None  # they belong to an earlier context

    def paintGL(self) -> None:
        if not self.tracks:
            fill(QRect(QPoint(), self.size() * self.devicePixelRatio()), tuple(_BACKGROUND))
            return
        self.playback.advance()
        scale, shown = self.devicePixelRatio(), self._posed(self.tracks, self.playback.position)
        panes = [
            Pane(rect, shown, tuple(_BACKGROUND))
            if self.overlaid
            else Pane(rect, [shown[pane]], self.background_of(pane))
            for pane, rect in enumerate(self.pane_rects(scale))
        ]
        self._draw(self._compositor, panes, self.camera)
        self._compositor.show(self.defaultFramebufferObject())
        self._decorate([pane.rect for pane in panes], scale)
        self.has_painted = True
        if self.playback.playing:
            self.update()

    def _posed(self, tracks: Sequence[Track], seconds: float) -> list[Posed]:
        poses = self.stage.poses(np.vstack([each.state(seconds) for each in tracks])).astype(np.float32)
        return list(map(Posed, tracks, poses, (each.centre(seconds) for each in tracks)))

    def _draw(self, compositor: Compositor, panes: Sequence[Pane], camera: Camera) -> None:
        # Without a graphics card, edges are left rough while the camera is being dragged.
        smooth = not (self._dragging and compositor.software)
        compositor.use(self.stage)
        compositor.draw(
            self.size() * self.devicePixelRatio(), panes, camera, smooth, tuple(rgb(self.gap_colour))
        )

    def _decorate(self, rects: list[QRect], scale: float) -> None:
        border = round(_BORDER * scale)
        for pane in () if self.overlaid else self.chosen:
            width, height = rects[pane].width(), rects[pane].height()
            for across, up in ((width, border), (border, height)):
                for x, y in ((0, 0), (width - across, height - up)):
                    fill(
                        QRect(x, y, across, up).translated(rects[pane].topLeft()),
                        tuple(rgb(self._colours[pane])),
                    )
        GL.glDisable(GL.GL_SCISSOR_TEST)
        dot = round(scale * _DOT)
        for across, up in project(self.first_pane_matrix, self.dots) if len(self.dots) else ():
            x, y = int(across * rects[0].width()) - dot // 2, int(up * rects[0].height()) - dot // 2
            self._badges.draw("", PANE_COLOURS[1], x, y, dot)
        size = round(scale * (_BADGE if max(map(len, self.letters), default=0) < 3 else _CAPTION))
        for pane, letter in enumerate(self.letters):
            rect, colour = rects[0 if self.overlaid else pane], self._colours[pane]
            x, y = rect.x() + size // 4, rect.bottom() - size * 5 // 4
            if self.overlaid:
                y -= pane * size * 8 // 7
                start = project(self.matrix, self.tracks[pane].path[:1])[0]
                small = size * 2 // 3
                self._badges.draw(
                    letter,
                    colour,
                    int(start[0] * rect.width()) - small // 2,
                    int(start[1] * rect.height()) - small // 2,
                    small,
                )
            width = self._badges.draw(letter, colour, x, y, size, rect.width() - size // 2)
            if pane in self.chosen:
                self._badges.draw("✓", colour, x + width + size // 8, y + size // 6, size * 2 // 3)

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
            if rect.contains(round(event.position().x()), self.height() - 1 - round(event.position().y())):
                self.pane_clicked.emit(pane)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.timestamp() - self._last_wheel >= _WHEEL_REST_MS:
            self.camera_moved.emit()
        self._last_wheel = event.timestamp()
        self.camera = self.camera.zoomed(1.001 ** event.angleDelta().y())
        self.update()
