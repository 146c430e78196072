"""The 3D view of the Stimuli page, in which objects and regions can be picked and dragged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from learning.arrays import Floats
from learning.worlds.generating.design import Region
from learning.worlds.pool import Pool
from sirl_desktop.scene.camera import Camera, Ray
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.study.pool.objects import HELD, size_of, stored_pool, with_objects
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.objects import CameraView, SceneObject
from sirl_desktop.study.script.reader import Place
from sirl_desktop.workbench.stimuli.handles import Gesture, Handle, outlined, region_body

Editing = Literal["nothing", "objects", "regions"]
REGION_COLOURS = {"start": (0.0, 0.62, 0.45), "goal": (0.8, 0.2, 0.55)}
_SELECTED = (0.95, 0.65, 0.0)
_TREMBLE = 4  # pixels
_WIRE = 0.005  # of the stage's size


class _Drag(NamedTuple):
    handle: Handle
    ray: Ray
    pressed_at: QPointF


class LiveView(QObject):
    """While nothing is edited it shows just what participants see. Otherwise it adds wire boxes.

    A click selects an object, and only a selected one can be dragged, so any other drag turns the camera.
    """

    selected = Signal(int)  # an object's place in the script's list
    dragged = Signal(object, object)  # a table's place, and the settings that have changed in it
    dropped = Signal()

    def __init__(
        self, stage: Stage, script: Script, folder: Path, parent: QObject, with_clips: bool = False
    ) -> None:
        super().__init__(parent)
        self._script, self._folder, self.plain = script, folder, stage
        self.player = Player(self.plain, with_clips=with_clips)
        self.view = self.player.view
        self.view.installEventFilter(self)
        self.gesture: Gesture = "Move"
        self.editing: Editing = "nothing"
        self.selection = -1
        self._trajectories: Sequence[int] = [0]
        self._seconds: float | None = None  # to which they are stretched
        self._drag: _Drag | None = None
        self._clicked_at: QPointF | None = None

    @property
    def camera(self) -> CameraView:
        azimuth, elevation = (
            np.degrees([self.view.camera.azimuth, self.view.camera.elevation]).round().tolist()
        )
        return CameraView(azimuth_degrees=(azimuth + 180) % 360 - 180, elevation_degrees=elevation)

    def show_script(self, script: Script, pool: Pool | None) -> None:
        """`pool` is the script's own. During a drag there is none yet, and the framing stays as it is."""
        self._script, before = script, self.plain.scene
        if pool is not None and pool is not self.plain.pool:
            self.plain = Stage(pool)
            angles = pool.scene.view_azimuth, pool.scene.view_elevation
            if angles != (before.view_azimuth, before.view_elevation):
                self.view.camera = Camera.framing(*angles)
        self.refresh()

    def play(self, trajectories: Sequence[int], seconds: float | None) -> None:
        self._trajectories, self._seconds = trajectories, seconds
        self._load()

    def _load(self) -> None:
        shown = self._trajectories if self.editing == "nothing" else self._trajectories[:1]
        self.view.show_trajectories(
            shown, self._script.aids_on(), self._seconds, letters=[f"No. {each}" for each in shown]
        )

    def refresh(self) -> None:
        """Draws the scene anew, and leaves the camera and the playback where they are."""
        view, playback = self.view, self.view.playback
        camera, position, playing = view.camera, playback.position, playback.playing
        view.restage(self.plain if self.editing == "nothing" else self._marked())
        self._load()
        view.camera = camera
        playback.position, playback.playing = min(position, playback.duration), playing or not position

    def _marked(self) -> Stage:
        plain, stored, width = self.plain, stored_pool(self.plain.pool), _WIRE * self.plain.size
        scene, meshes = with_objects(stored.scene, self._script.object, self._folder)
        meshes |= stored.meshes
        angles = {name: getattr(plain.scene, name) for name in ("view_azimuth", "view_elevation")}
        regions = [
            region_body(f"region:{name}", each, width, REGION_COLOURS[name]) for name, each in self._regions()
        ]
        scene = scene.model_copy(update={"bodies": (*scene.bodies, *regions), **angles})
        if self.editing == "objects" and 0 <= self.selection < len(self._script.object):
            scene = outlined(
                scene, meshes, self._link_of(self._script.object[self.selection]), width, _SELECTED
            )
        stage = Stage(replace(stored, scene=scene, meshes=meshes))
        if self._drag:
            stage.framed = self.view.stage.framed
        elif not regions:
            stage.framed = plain.framed
        return stage

    def _regions(self) -> list[tuple[str, Region]]:
        design = self._script.generate
        return (
            [("start", design.start), ("goal", design.goal)] if design and self.editing == "regions" else []
        )

    def _link_of(self, item: SceneObject) -> tuple[str, str]:
        return (self.plain.scene.traced_body, HELD + item.name) if item.held else (item.name, item.name)

    def handles(self) -> list[Handle]:
        """What can be dragged now, where it is drawn."""
        stage, [track, *_] = self.view.stage, self.view.tracks
        poses = stage.poses(track.state(self.view.playback.position))[0]
        poses[:, :3, 3] -= track.centre(self.view.playback.position)
        links = [(body.name, link.name) for body in stage.scene.bodies for link in body.links]

        def placed(names: tuple[str, str]) -> tuple[Floats, Floats]:
            return poses[links.index(names)], stage.corners[links.index(names)]

        if self.editing == "regions":
            return [
                Handle(("generate", name), each.position, each.size, None, *placed((f"region:{name}",) * 2))
                for name, each in self._regions()
            ]
        return [
            Handle(
                ("object", index),
                each.position,
                size_of(each),
                each.rpy_degrees,
                *placed(self._link_of(each)),
            )
            for index, each in enumerate(self._script.object)
        ]

    def _ray(self, at: QPointF) -> Ray:
        return Ray.through(self.view.matrix, at.x() / self.view.width(), 1 - at.y() / self.view.height())

    def _under(self, ray: Ray) -> list[Handle]:
        """The smallest first, since the box of a table or a person takes in much that is not theirs."""
        hit = [each for each in self.handles() if each.distance(ray) < np.inf]
        return sorted(hit, key=lambda each: np.ptp(each.corners, axis=0).prod())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.editing == "nothing" or not isinstance(event, QMouseEvent) or not self.view.tracks:
            return False
        at, kind = event.position(), event.type()
        if kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._press(at)
        elif kind == QEvent.Type.MouseMove and not self._is_click(at) and self._drag:
            handle, first, start = self._drag
            pixels = at.x() - start.x(), start.y() - at.y()
            self.dragged.emit(handle.place, handle.dragged(self.gesture, first, self._ray(at), pixels))
        elif kind == QEvent.Type.MouseButtonRelease:
            return self._release(at)
        return self._drag is not None

    def _is_click(self, at: QPointF) -> bool:
        """Whether the pointer has stayed where it was pressed, but for the trembling of a hand."""
        if self._clicked_at is not None and (at - self._clicked_at).manhattanLength() > _TREMBLE:
            self._clicked_at = None
        return self._clicked_at is not None

    def _press(self, at: QPointF) -> None:
        ray, self._clicked_at = self._ray(at), at
        wanted: Place = ("object", self.selection)
        for handle in self._under(ray):
            if self.editing == "regions" or handle.place == wanted:
                self._drag = _Drag(handle, ray, at)
                self.view.playback.pause()
                break

    def _release(self, at: QPointF) -> bool:
        """Returns whether the press was taken from the view, which must then not get the release either."""
        taken, clicked = self._drag is not None, self._is_click(at)
        self._drag = self._clicked_at = None
        if clicked and self.editing == "objects":
            under = self._under(self._ray(at))
            self.selected.emit(int(under[0].place[1]) if under else -1)
        elif taken:
            self.dropped.emit()
        return taken
