"""The scene's objects: a list, and the numbers of the selected one."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QWidget,
)

from learning.worlds.measures import most_upright_axis, traced_frames
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.pool.objects import keep_mesh, size_of
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.objects import SceneObject
from sirl_desktop.workbench.stimuli.numbers import Numbers
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row

_SHAPES = {
    "Person, standing": "person",
    "Person, seated": "seated-person",
    "Laptop": "laptop",
    "Mug": "mug",
    "Table": "table",
    "Box": "box",
    "Cylinder": "cylinder",
    "Sphere": "sphere",
}
_CENTRED = ("box", "cylinder", "sphere")  # their position is their middle, not their underside
_LARGEST_TABLE = 3.0  # m; a person stands beside a surface, unless it is larger and so a floor
_DISTANCE = 0.35  # m between a new person and the nearest movement or table


class ObjectsPanel(QWidget):
    edited = Signal()
    selected = Signal(int)

    def __init__(self, draft: ScriptDraft, folder: Path) -> None:
        super().__init__()
        self._draft, self._folder = draft, folder
        self._script: Script
        self._stage: Stage
        self.list, self.name, self.held = QListWidget(), QLineEdit(), QCheckBox("Held by the hand")
        self.list.currentRowChanged.connect(self.selected)
        self.add_menu, add = QMenu(self), button("Add", lambda: None, "control")
        for text, shape in _SHAPES.items():
            self.add_menu.addAction(text, partial(self._add, shape))
        self.add_menu.addAction("From a mesh file…", self._add_mesh)
        add.setMenu(self.add_menu)
        self.remove_button = button("Remove", self._remove, "control")
        self.numbers = {
            "position": Numbers("xyz", -1e5, 1e5, 0.01, 3),
            "rpy_degrees": Numbers(("roll", "pitch", "yaw"), -360, 360, 5, 0),
            "size": Numbers(("along x", "along y", "along z"), 0.001, 1e5, 0.01, 3),
        }
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Name", row(self.name, button("Colour…", self._choose_colour, "control")))
        for text, (key, numbers) in zip(
            ("Position, m", "Turn, °", "Size, m"), self.numbers.items(), strict=True
        ):
            form.addRow(text, numbers)
            numbers.edited.connect(partial(self._set, key))
        form.addRow("", self.held)
        self.name.editingFinished.connect(self._rename)
        self.held.clicked.connect(self._hold)
        self._form = panel(form)
        hint = label("Click an object in the picture to select it, then drag it.", "quiet")
        self.setLayout(
            column(
                self.list, row(add, self.remove_button, STRETCH), self._form, hint, grows=self.list, margin=6
            )
        )

    def show_script(self, script: Script, stage: Stage, selection: int) -> None:
        self._script, self._stage = script, stage
        with QSignalBlocker(self.list):
            names = [each.name for each in script.object]
            if names != [self.list.item(each).text() for each in range(self.list.count())]:
                self.list.clear()
                self.list.addItems(names)
            self.list.setCurrentRow(selection)
        item = self._item
        for widget in (self._form, self.remove_button):
            widget.setEnabled(item is not None)
        if item:
            self.name.setText(item.name)
            self.held.setChecked(item.held)
            self.held.setEnabled(item.shape not in ("table", "floor"))
            for key, numbers in self.numbers.items():
                numbers.show_values(size_of(item) if key == "size" else getattr(item, key))

    @property
    def _item(self) -> SceneObject | None:
        return self._script.object[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def _set(self, key: str, value: Any) -> None:
        self._draft.set(("object", self.list.currentRow(), key), value)
        self.edited.emit()

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._set("name", self.name.text())

    def _choose_colour(self) -> None:
        if (
            self._item
            and (colour := QColorDialog.getColor(QColor(self._item.colour or "white"), self)).isValid()
        ):
            self._set("colour", colour.name())

    def _hold(self, held: bool) -> None:
        """Its position changes its frame, so it goes to the hand, or to a free place in the scene."""
        if (item := self._item) is None:
            return
        place = ("object", self.list.currentRow())
        for key, value in (self._in_hand(item) if held else self._free_place(item)).items():
            self._draft.set((*place, key), value)
        self._set("held", held or None)

    def _in_hand(self, item: SceneObject) -> dict[str, Any]:
        """Upright, with its middle at the traced point."""
        pool = self._stage.pool
        x, y, z = up = np.array(pool.scene.upright_axis or most_upright_axis(traced_frames(pool).rotation))
        drop = 0 if item.shape in (*_CENTRED, "mesh") else size_of(item)[2] / 2
        turn = np.degrees([-math.asin(y), math.atan2(x, z), 0])
        return {"position": _rounded(-drop * up), "rpy_degrees": _rounded(turn)}

    def _free_place(self, item: SceneObject) -> dict[str, Any]:
        """Small things stand under the movements. A person faces them from one side of the picture."""
        stage, scene = self._stage, self._stage.scene
        middle = (stage.framed.min(axis=0) + stage.framed.max(axis=0))[:2] / 2
        if "person" not in item.shape:
            rise = size_of(item)[2] / 2 if item.shape in _CENTRED else 0
            return {"position": _rounded([*middle, stage.ground + rise]), "rpy_degrees": None}
        bearing = round(scene.view_azimuth / (np.pi / 2) + 1) * np.pi / 2
        aside = np.array([np.cos(bearing), np.sin(bearing)])
        corners = stage.world_corners(stage.poses(stage.pool.states[:1]))[0]
        furniture = [
            corners[number]
            for number in stage.surfaces
            if np.ptp(corners[number], axis=0).max() < _LARGEST_TABLE
        ]
        everything = np.vstack([stage.framed, *furniture])
        reach = ((everything[:, :2] - middle) @ aside).max() + _DISTANCE
        return {
            "position": _rounded([*(middle + reach * aside), everything[:, 2].min()]),
            "rpy_degrees": [0, 0, round(np.degrees(bearing)) % 360 - 180],
        }

    def _add(self, shape: Any, file: str | None = None) -> None:
        taken = {body.name for body in self._stage.scene.bodies} | {each.name for each in self._script.object}
        stem = Path(file).stem if file else shape.removeprefix("seated-")
        name = next(
            each for each in (stem, *(f"{stem} {number}" for number in range(2, 999))) if each not in taken
        )
        values = {"name": name, "shape": shape, "file": file}
        values |= self._free_place(SceneObject.model_validate(values))
        with explaining(self):
            index = len(self._script.object)
            self._draft.insert(
                ("object", index), {key: each for key, each in values.items() if each is not None}
            )
            self.edited.emit()
            self.selected.emit(index)

    def _add_mesh(self) -> None:
        """The file is copied into the study, which must hold all that it shows."""
        chosen = QFileDialog.getOpenFileName(
            self, "A mesh in metres", "", "Meshes (*.stl *.obj *.ply *.glb *.dae)"
        )[0]
        with explaining(self):
            if chosen:
                self._add("mesh", keep_mesh(self._folder, Path(chosen)))

    def _remove(self) -> None:
        with explaining(self):
            self._draft.remove(("object", self.list.currentRow()))
            self.selected.emit(-1)
            self.edited.emit()


def _rounded(values: Any) -> list[float]:
    return [round(float(each), 3) + 0.0 for each in values]
