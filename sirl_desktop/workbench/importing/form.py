"""A field for each import option."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from learning.worlds.robots.loading import NAMED_ROBOTS
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.widgets.layouts import row

_FOUND, _UNSAID = "From the names, if they tell", "From the files, if they leave no doubt"
# By heading: the option, its label, and what an empty field means.
_FIELDS = {
    "Robot": [("robot", "Robot", "None: a marker or a figure")],
    "Video": [("clips", "Video clips", "None; or folder, column, camera")],
    "Columns": [
        ("joints", "Joints", _FOUND),
        ("hand", "Hand pose", "Or a vehicle’s: x,y,yaw"),
        ("markers", "Markers", "Of a figure, or all"),
        ("base", "Base", "Its columns, or a fixed x,y,z in m"),
        ("object", "Objects", "cup=cup_*; laptop=17:20"),
        ("channels", "Other channels", "None"),
        ("episode", "Episode", _FOUND),
        ("time", "Time", _FOUND),
    ],
    "Units": [
        ("angle_unit", "Angles", ""),
        ("length_unit", "Lengths", ""),
        ("time_unit", "Times", ""),
        ("quaternion_order", "Quaternions", ""),
        ("rotation", "Three angles", ""),
        ("up", "Up", ""),
        ("rate", "Rate, Hz", "Where there is no time"),
    ],
    "If needed": [
        ("split_every", "Cut up every", "Steps; for one long run"),
        ("keep_every", "Keep every", "Nth step"),
        ("features", "True features", "A table, one row a trajectory"),
        ("hand_link", "Hand links", "The end of each arm"),
        ("bones", "Bones", "Found; or hips+knee+foot,…"),
        ("sheet", "Sheet", "All"),
        ("topic", "Topic", "The only one of its kind"),
        ("publisher", "Publisher", "A node's name, moving or all"),
        ("axes", "Axes", "steps,columns,trajectories"),
    ],
}
LABELS = {option: text for fields in _FIELDS.values() for option, text, _ in fields}
_ALWAYS = ("robot", "clips")  # no file can show that these are wanted
# Even among all options, these are shown only for files with one of these endings.
_ONLY_FOR = {
    "sheet": (".xlsx", ".xlsm"),
    "topic": (".bag", ".mcap", ".db3", ".yaml", ""),
    "publisher": (),
    "axes": (".mat",),
}
_POINTED_AT = "background: #fff1c2; color: #4d3900; placeholder-text-color: #7a6220"
_FILES = {
    "robot": "URDF, xacro or MJCF (*.urdf *.xacro *.xml *.mjcf)",
    "features": "Tables (*.csv *.tsv *.xlsx)",
}


class _Choice(QComboBox):
    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling down the form must not change a unit


class OptionsForm(QFormLayout):
    changed = Signal()

    def __init__(self, dialog: QWidget) -> None:
        super().__init__(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.ExpandingFieldsGrow)
        self._dialog, self.fields = dialog, dict[str, QLineEdit | QComboBox]()
        self._rows: dict[str, int] = {}  # by option or heading
        self._asked, self._endings, self._all = set(_ALWAYS), set[str](), False
        self.setVerticalSpacing(4)
        for heading, fields in _FIELDS.items():
            if len(fields) > 1:
                self._rows[heading] = self.rowCount()
                self.addRow(label(heading, "heading"))
            for option, text, empty in fields:
                self.fields[option] = field = self._field(option, empty)
                chooser = (
                    [button("File…", partial(self._choose, option), "control")] if option in _FILES else []
                )
                if option == "clips":
                    chooser = [button("Folder…", self._choose_clips, "control")]
                self._rows[option] = self.rowCount()
                self.addRow(text, row(field, *chooser, grows=field))
        self.changed.connect(self._show_needed)
        self._show_needed()

    def suit(self, paths: Sequence[Path]) -> None:
        self._endings = {path.suffix.lower() for path in paths}
        self._show_needed()

    def show_all(self, on: bool) -> None:
        self._all = on
        self._show_needed()

    def _show_needed(self) -> None:
        """A field appears once it is asked about or filled in, and stays so that it can be changed."""
        self._asked |= {option for option in self.fields if self.text(option)}
        for name, place in self._rows.items():
            suits = name not in _ONLY_FOR or not self._endings.isdisjoint(_ONLY_FOR[name])
            self.setRowVisible(place, name in self._asked or (self._all and suits))

    def _field(self, option: str, empty: str) -> QLineEdit | QComboBox:
        if empty and option != "robot":
            line = QLineEdit(placeholderText=empty)
            line.textChanged.connect(self.changed)
            return line
        box = _Choice(editable=option == "robot")
        box.addItems(
            ("", *NAMED_ROBOTS) if empty else get_args(ImportOptions.model_fields[option].annotation)
        )
        if typed := box.lineEdit():
            typed.setPlaceholderText(empty)
        else:
            box.setItemText(0, _UNSAID)
        box.currentTextChanged.connect(self.changed)
        return box

    def text(self, option: str) -> str:
        field = self.fields[option]
        return (
            field.text() if isinstance(field, QLineEdit) else field.currentText().replace(_UNSAID, "")
        ).strip()

    def set_text(self, option: str, text: str) -> None:
        field = self.fields[option]
        (field.setText if isinstance(field, QLineEdit) else field.setCurrentText)(text)

    def options(self, paths: Sequence[Path]) -> ImportOptions:
        said: dict[str, Any] = {option: self.text(option) for option in self.fields}
        objects = [each for each in said["object"].split(";") if each.strip()]
        return ImportOptions.of(said | {"trajectories": paths, "object": objects})

    def point_at(self, option: str | None) -> None:
        """Marks the field that answers the open question."""
        if option:
            self._asked.add(option)
            self._show_needed()
        for name, field in self.fields.items():
            field.setStyleSheet(_POINTED_AT if name == option else "")

    def _choose_clips(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._dialog, "A folder of clips, named by episode"):
            self.set_text("clips", name)

    def _choose(self, option: str) -> None:
        if name := QFileDialog.getOpenFileName(self._dialog, LABELS[option], "", _FILES[option])[0]:
            self.set_text(option, name)
