"""The inspector: what an encoder has learned, shown as trajectories."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QProgressDialog, QSpinBox, QTabBar

from learning.encoders import ENCODERS
from learning.errors import SirlError
from sirl_desktop.results.inspection import (
    Exhibit,
    Space,
    available_spaces,
    best_and_worst,
    neighbour_rows,
    open_space,
)
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.inspector.clone_panel import ClonePanel
from sirl_desktop.workbench.inspector.gallery import (
    COLOURS,
    film,
    frame_count,
    save_frames,
    show_rows,
    study_aids,
)
from sirl_desktop.workbench.inspector.pool_map import PoolMap
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, empty_state, set_notice
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row

_MOST_DISAGREEMENTS = 50
_CLONE = "Cloned policy"
Rows = list[list[Exhibit]]


def _offer(box: QComboBox, choices: Mapping[object, str]) -> None:
    """Replaces the choices, and keeps the current one if it is still there."""
    with QSignalBlocker(box):
        current = box.currentData()
        box.clear()
        for data, text in choices.items():
            box.addItem(text, data)
        box.setCurrentIndex(max(0, box.findData(current)))


class InspectorPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        require_opengl()
        pool = model.study.pool
        self._spaces: list[Space] = []
        self._aids, self.rows = study_aids(model.study), Rows()
        self.encoder, self.second, self.colouring, self.participant = (
            QComboBox(minimumContentsLength=12) for _ in range(4)
        )
        self.trajectory = QSpinBox(maximum=len(pool) - 1)
        self.trajectory.setKeyboardTracking(False)
        self.dimension, self.rank = QSpinBox(minimum=1), QSpinBox(minimum=1, maximum=_MOST_DISAGREEMENTS)
        self.map, self.player, self.tabs = (
            PoolMap(),
            Player(Stage(pool)),
            QTabBar(drawBase=False, expanding=False),
        )
        self.caption, self.notice = label(), label(name="notice")
        self.player.overlay_button.hide()
        self._modes = {
            "Neighbours": (self._neighbours, (self.trajectory, self.second)),
            "Along a dimension": (self._walk, (self.dimension,)),
            "Best and worst": (self._best_and_worst, (self.participant,)),
            "Disagreements": (self._disagreement, (self.rank,)),
        }
        self.cloning, self._episode = ClonePanel(model), pool
        if pool.task:
            self._modes[_CLONE] = (self._rollout, (self.trajectory,))
        for name in self._modes:
            self.tabs.addTab(name)

        self._form = QFormLayout()
        fields = {
            "Encoder": self.encoder,
            "Beside": self.second,
            pool.noun.capitalize(): self.trajectory,
            "Dimension": self.dimension,
            "Participant": self.participant,
            "Rank": self.rank,
            "Map colour": self.colouring,
        }
        for name, field in fields.items():
            self._form.addRow(name, field)
        hint = label(
            f"Each dot is a {pool.noun}. Click one to see its neighbours; drag and scroll to move around.",
            "quiet",
        )
        side = panel(column(self._form, self.map, hint, grows=self.map))
        side.setFixedWidth(280)
        top = row(self.tabs, STRETCH, button("Save picture or clip…", self._ask_where_to_save, "control"))
        main = column(top, self.cloning, self.caption, self.player, grows=self.player)
        self._content = panel(row(side, main, grows=main))
        self._empty = empty_state(
            "There is no encoder to look into yet.\nRun a session, or press Train on the Trainer page."
        )
        body = column(self._empty, self._content)
        self.setLayout(column(self.notice, body, grows=body))

        for signal in (self.encoder.currentIndexChanged, self.second.currentIndexChanged):
            signal.connect(self._load)
        for signal in (
            self.trajectory.valueChanged,
            self.dimension.valueChanged,
            self.rank.valueChanged,
            self.participant.currentIndexChanged,
            self.tabs.currentChanged,
            self.cloning.changed,
        ):
            signal.connect(self._show)
        self.colouring.currentIndexChanged.connect(self._colour_map)
        self.map.selected.connect(self.select)
        self.player.view.pane_clicked.connect(self._follow_pane)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.handle_key(event.key())

    @property
    def _rolling(self) -> bool:
        """Whether the panes show rollouts, which are not of the pool."""
        return self.tabs.tabText(self.tabs.currentIndex()) == _CLONE

    def _follow_pane(self, pane: int) -> None:
        if not self._rolling:
            self.select([each for line in self.rows for each in line][pane].trajectory)

    def select(self, trajectory: int) -> None:
        with QSignalBlocker(self.tabs), QSignalBlocker(self.trajectory):
            self.tabs.setCurrentIndex(self.tabs.currentIndex() if self._rolling else 0)
            self.trajectory.setValue(trajectory)
        self.setFocus()  # so that Space replays
        self._show()

    def redraw(self) -> None:
        study, reading = self.model.study, self.model.reading
        spaces = {
            name: ENCODERS[name].label if name in ENCODERS else "True features"
            for name in available_spaces(study, reading.selection)
        }
        people = {entry.session.uuid: entry.session.participant for entry in reading.answers.of("preference")}
        if self.encoder.count() < 2:
            _offer(self.encoder, {})  # so that the first trained encoder takes over from the true features
        _offer(self.encoder, dict(spaces.items()))
        _offer(self.second, {"": "Nothing", **spaces})  # type: ignore[dict-item]
        _offer(self.participant, dict(people.items()))
        rewards = {session: f"Reward of {name}" for session, name in people.items()}
        _offer(self.colouring, {**dict(enumerate(study.pool.feature_names)), "": "Nothing", **rewards})  # type: ignore[dict-item]
        self._content.setVisible(bool(spaces))
        self._empty.setHidden(bool(spaces))
        self._aids = study_aids(study)
        self._load()

    def _load(self) -> None:
        reading, names = (
            self.model.reading,
            filter(None, (self.encoder.currentData(), self.second.currentData())),
        )
        self._spaces = []
        with explaining(self):
            self._spaces = [open_space(self.model.study, reading.selection, name) for name in names]
        stale = any(
            space.origin and space.origin.answers != reading.answers.fingerprint for space in self._spaces
        )
        set_notice(self.notice, "Stale: the answers have changed since this encoder was trained." * stale)
        if self._spaces:
            self.dimension.setMaximum(self._spaces[0].points.shape[1])
            self.map.show_points(self._spaces[0].map)
            self._colour_map()
            self._show()

    def _colour_map(self) -> None:
        by, features = self.colouring.currentData(), self.model.study.pool.features
        if isinstance(by, int) and features is not None:
            self.map.colour_by(features[:, by])
        else:
            self.map.colour_by(self._spaces[0].rewards(self.model.reading.answers, by) if by else None)

    def _show(self) -> None:
        if not self._spaces:
            return
        exhibit, wanted = list(self._modes.values())[self.tabs.currentIndex()]
        for field in {field for _, fields in self._modes.values() for field in fields}:
            self._form.setRowVisible(field, field in wanted)
        self.cloning.setVisible(self._rolling)
        try:
            caption, self.rows = exhibit(self._spaces[0])
        except SirlError as error:
            caption, self.rows = str(error), []
        self.caption.setText(caption)
        self.player.view.gap_colour = self.palette().window().color().name()
        if self._rolling:
            show_rows(self.player.view, self.rows, self._aids | {"path", "direction"}, self._episode)
            self.map.mark([(self.trajectory.value(), COLOURS["given"])])
            return
        show_rows(self.player.view, self.rows, self._aids)
        self.map.mark(
            [(each.trajectory, COLOURS[each.part]) for line in self.rows for each in reversed(line)]
        )

    def _rollout(self, space: Space) -> tuple[str, Rows]:
        self.cloning.aim(self.encoder.currentData(), space.origin, self.trajectory.value())
        caption, panes, self._episode = self.cloning.exhibit()
        return caption, [panes]

    def _neighbours(self, space: Space) -> tuple[str, Rows]:
        trajectory, under = self.trajectory.value(), " and under ".join(each.label for each in self._spaces)
        caption = (
            f"The nearest and farthest to {space.noun} {trajectory} under {under}. "
            "Click a pane to go on from there."
        )
        return caption, neighbour_rows(self._spaces, trajectory)

    def _walk(self, space: Space) -> tuple[str, Rows]:
        steps = space.walk(self.dimension.value() - 1, 6)
        line = [Exhibit(each, f"Step {number}: {each}", "given") for number, each in enumerate(steps, 1)]
        return (
            f"From low to high on dimension {self.dimension.value()} of {space.label}, with "
            "the others held near their middle.",
            [line[:3], line[3:]],
        )

    def _best_and_worst(self, space: Space) -> tuple[str, Rows]:
        if not self.participant.count():
            raise SirlError("Nobody has given preference answers yet.")
        best, worst = best_and_worst(
            space.rewards(self.model.reading.answers, self.participant.currentData())
        )
        rows = [
            [Exhibit(each, f"Best: {each}", "like") for each in best],
            [Exhibit(each, f"Worst: {each}", "unlike") for each in worst],
        ]
        return (
            "Under the linear reward learned from the preferences of "
            f"{self.participant.currentText()}, on {space.label}.",
            rows,
        )

    def _disagreement(self, space: Space) -> tuple[str, Rows]:
        found = space.disagreements(self.model.reading.answers, _MOST_DISAGREEMENTS)
        if self.rank.value() > len(found):
            raise SirlError(f"{space.label} disagrees with {len(found)} similarity answers.")
        entry, odd = found[self.rank.value() - 1]
        line = [Exhibit(each, f"Alike: {each}", "like") for each in entry.ordered[:2]] + [
            Exhibit(entry.ordered[2], f"Odd: {entry.ordered[2]}", "unlike")
        ]
        return (
            f"{entry.session.participant} answered as shown, but under {space.label} the odd one is {odd}.",
            [line],
        )

    def _ask_where_to_save(self) -> None:
        name, kind = QFileDialog.getSaveFileName(
            self, "Save the 3D view", "trajectories", "Picture (*.png);;Clip (*.gif)"
        )
        if name:
            with explaining(self):
                self.save(Path(name if Path(name).suffix else name + kind[-5:-1]))

    def save(self, path: Path) -> None:
        """Films a frame at a time, so that the window stays alive."""
        view, count = self.player.view, frame_count(path)
        progress = QProgressDialog(
            "Filming…", "Cancel", 0, count, self, minimumDuration=0 if count > 1 else 4000
        )
        progress.setWindowModality(Qt.WindowModality.WindowModal)

        def step(rest: Iterator[Image.Image], frames: list[Image.Image]) -> None:
            if not progress.wasCanceled() and (frame := next(rest, None)):
                progress.setValue(len(frames))
                QTimer.singleShot(0, self, lambda: step(rest, [*frames, frame]))
                return
            if not progress.wasCanceled():
                seconds = view.playback.duration
                self.model.reader.run(
                    lambda: save_frames(frames, seconds, path),
                    lambda _: self.caption.setText(f"Saved {path}"),
                )
            progress.deleteLater()

        step(film(view, count, self._spaces[0]), [])
