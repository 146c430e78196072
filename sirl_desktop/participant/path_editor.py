"""Dragging the dots on a path, to correct its movement."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from learning.arrays import Floats
from learning.planning.correction import HANDLES, Corrector
from learning.worlds.pool import Trajectory
from sirl_desktop.scene.camera import Ray, project
from sirl_desktop.scene.view import SceneView

_REACH = 24  # logical pixels around a dot within which it is taken
_LEAST_SHARE = 0.01  # of the region's size; a smaller bend cannot be seen, and says nothing


class _Drag(NamedTuple):
    knot: int
    before: Trajectory
    grabbed: Floats  # (3,) where the pointer met the plane of the drag
    normal: Floats  # (3,) of that plane


class PathEditor(QObject):
    changed = Signal()  # a path is on show to be corrected, or has been bent or put back

    def __init__(self, view: SceneView) -> None:
        super().__init__(view)
        self._view = view
        self._original: Trajectory | None = None
        self._shown: Trajectory | None = None
        self._drag: _Drag | None = None
        self._pointer: QPointF | None = None  # where it has gone since the last frame
        view.installEventFilter(self)
        view.frameSwapped.connect(self._follow_pointer)

    @cached_property
    def corrector(self) -> Corrector:
        return Corrector(self._view.stage.pool)

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    @property
    def correction(self) -> tuple[Trajectory, float] | None:
        """The bent trajectory and how many metres its path has moved. None while it is unbent."""
        if self._original is None or self._shown is None or self._shown is self._original:
            return None
        return self._shown, self.corrector.distance(self._original, self._shown)

    def edit(self, trajectory: int | None) -> None:
        """Puts dots on the pool's trajectory that the view has just been given. None takes them away."""
        self._drag = self._pointer = None
        self._original = self._shown = (
            None if trajectory is None else self._view.stage.pool.trajectory(trajectory)
        )
        self._view.dots = np.zeros((0, 3))
        if self._original:
            self._view.dots = self.corrector.path(self._original)[list(HANDLES)]
            self.changed.emit()

    def start_again(self) -> None:
        if self._original:
            self._show(self._original)
            self._view.playback.replay()
            self.changed.emit()

    def dot_positions(self) -> Floats:
        """(dots, 2) logical pixels from the view's top left."""
        across, up = project(self._view.first_pane_matrix, self._view.dots).T
        return np.column_stack([across * self._view.width(), (1 - up) * self._view.height()])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._shown is None or not isinstance(event, QMouseEvent) or not self._view.has_painted:
            return False
        at, kind, left = event.position(), event.type(), event.button() == Qt.MouseButton.LeftButton
        if kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick) and left:
            self._take(at, self._shown)
        elif kind == QEvent.Type.MouseMove and self._drag:
            self._pointer = at  # pointers report more often than frames are drawn
            self._view.update()
        elif kind == QEvent.Type.MouseMove:
            near = self._dot_near(at) is not None
            self._view.setCursor(Qt.CursorShape.OpenHandCursor if near else Qt.CursorShape.ArrowCursor)
        elif kind == QEvent.Type.MouseButtonRelease and left and self._drag:
            self._let_go(at)
            return True
        return self.dragging

    def _dot_near(self, at: QPointF) -> int | None:
        gaps = np.linalg.norm(self.dot_positions() - (at.x(), at.y()), axis=1)
        return int(gaps.argmin()) if gaps.min() <= _REACH else None

    def _ray(self, at: QPointF) -> Ray:
        view = self._view
        return Ray.through(view.first_pane_matrix, at.x() / view.width(), 1 - at.y() / view.height())

    def _take(self, at: QPointF, shown: Trajectory) -> None:
        if (dot := self._dot_near(at)) is None:
            return
        # The hand waits at the dot, so that it is seen to follow the pointer.
        playback = self._view.playback
        playback.seek(playback.duration * self.corrector.moment(shown, HANDLES[dot]))
        ray = self._ray(at)
        normal = np.array([0.0, 0, 1]) if self.corrector.is_level else ray.direction
        self._drag = _Drag(HANDLES[dot], shown, ray.meets(self._view.dots[dot], normal), normal)
        self._view.update()

    def _follow_pointer(self) -> None:
        if self._drag and self._pointer is not None:
            (knot, before, grabbed, normal), ray = self._drag, self._ray(self._pointer)
            self._pointer = None
            if (ray.direction @ normal) * (
                (grabbed - ray.origin) @ normal
            ) > 0:  # else it is above the horizon
                self._show(self.corrector.bent(before, knot, ray.meets(grabbed, normal) - grabbed))

    def _let_go(self, at: QPointF) -> None:
        self._pointer = at
        self._follow_pointer()
        self._drag = None
        made = self.correction
        if self._original:
            self._show(made[0] if made and made[1] >= _LEAST_SHARE * self.corrector.size else self._original)
        self._view.playback.replay()
        self._view.update()
        self.changed.emit()

    def _show(self, trajectory: Trajectory) -> None:
        assert self._original
        self._shown, corrector = trajectory, self.corrector
        # Bending changes the path's length, and the dot that is held must not slide along it.
        moments = [
            corrector.moment(self._drag.before if self._drag else trajectory, each) for each in HANDLES
        ]
        self._view.dots = corrector.places(trajectory, np.array(moments))
        before = None if trajectory is self._original else self.corrector.path(self._original)
        self._view.reshape(trajectory, before)
