"""The inspector: what an encoder has learned, shown as trajectories."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QProgressDialog, QSpinBox, QTabBar

from learning.errors import SirlError
from learning.planning.plannable import why_not_plannable
from learning.rewards.personal import Layout
from sirl_desktop.results.fitting.feedback import FEEDBACK
from sirl_desktop.results.inspection import (
    Exhibit,
    Space,
    available_spaces,
    neighbour_rows,
    space_in,
)
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.results.views.descriptions import Describer
from sirl_desktop.results.views.wording import sentence_case
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.inspector.clone_panel import ClonePanel
from sirl_desktop.workbench.inspector.gallery import (
    COLOURS,
    film,
    frame_count,
    save_frames,
    show_rows,
    stamp_of,
    study_aids,
)
from sirl_desktop.workbench.inspector.plan_panel import PlanPanel, Wanted
from sirl_desktop.workbench.inspector.pool_map import PoolMap
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import STALE, Page, empty_state, no_answers, set_notice
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row

_MOST_DISAGREEMENTS = 50
_CLONE, _PLAN = "Cloned policy", "Plan"
_NO_ENCODER = (
    "There is no encoder to look into yet.\nRun a session, or press Train on the Trainer page.\n"
    "To watch the trajectories now, go to the Stimuli page."
)
Rows = list[list[Exhibit]]


def _offer(box: QComboBox, choices: Mapping[str, str]) -> None:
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
        pool = model.reading.pool
        self._spaces: list[Space] = []
        self.describer: Describer | None = None  # made in the background, once the page is in view
        self._latest_load: object = None
        self._stamp = ""  # says on a saved picture what is in view
        self._described: object = None  # what it was made from
        self._aids, self.rows = study_aids(model.study), Rows()
        self.encoder, self.second, self.colouring, self.participant, self.other = (
            QComboBox(minimumContentsLength=12) for _ in range(5)
        )
        self.trajectory = QSpinBox(maximum=len(pool) - 1)
        self.trajectory.setKeyboardTracking(False)
        self.dimension, self.rank = QSpinBox(minimum=1), QSpinBox(minimum=1, maximum=_MOST_DISAGREEMENTS)
        self.map, self.player, self.tabs = (
            PoolMap(),
            Player(model.stage_of(pool)),
            QTabBar(drawBase=False, expanding=False),
        )
        self.caption, self.differences, self.notice = label(), label(name="quiet"), label(name="notice")
        self.player.start_afresh(("speed", "scrub", "camera"))
        self._modes = {
            "Neighbours": (self._neighbours, (self.trajectory, self.second)),
            "Along a dimension": (self._walk, (self.dimension,)),
            "Best and worst": (self._best_and_worst, (self.participant,)),
            "Disagreements": (self._disagreement, (self.rank,)),
        }
        self.cloning, self.planning, self._episode = ClonePanel(model), PlanPanel(model), pool
        if pool.task:
            self._modes[_CLONE] = (self._rollout, (self.trajectory,))
        elif not (pool.clips or why_not_plannable(Layout.of(pool))):
            self._modes[_PLAN] = (self._plans, (self.trajectory, self.participant, self.other))
        for name in self._modes:
            self.tabs.addTab(name)

        self._form = QFormLayout()
        fields = {
            "Encoder": self.encoder,
            "Beside": self.second,
            pool.noun.capitalize(): self.trajectory,
            "Dimension": self.dimension,
            "Participant": self.participant,
            "Compare with": self.other,
            "Rank": self.rank,
            "Map colour": self.colouring,
        }
        for name, field in fields.items():
            self._form.addRow(name, field)
        self.map.setToolTip(f"Each dot is a {pool.noun}. Drag and scroll to move around.")
        side = panel(column(self._form, self.map, grows=self.map))
        top = row(self.tabs, STRETCH, button("Save picture or clip…", self._ask_where_to_save, "control"))
        main = column(
            top, self.cloning, self.planning, self.caption, self.player, self.differences, grows=self.player
        )
        halves = row(side, main)
        halves.setStretch(0, 1)
        halves.setStretch(1, 2)
        self._content = panel(halves)
        self._empty = empty_state("")
        self._content.hide()
        body = column(self._empty, self._content)
        self.setLayout(column(self.notice, body, grows=body))

        for signal in (self.encoder.currentIndexChanged, self.second.currentIndexChanged):
            signal.connect(self._switch_encoder)
        for signal in (
            self.trajectory.valueChanged,
            self.dimension.valueChanged,
            self.rank.valueChanged,
            self.participant.currentIndexChanged,
            self.tabs.currentChanged,
            self.cloning.changed,
            self.other.currentIndexChanged,
            self.planning.changed,
        ):
            signal.connect(self._show)
        self.colouring.currentIndexChanged.connect(self._colour_map)
        self.map.selected.connect(self.select)
        self.player.view.pane_clicked.connect(self._follow_pane)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.handle_key(shortcut_key(event))

    @property
    def _mode(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    @property
    def _rolling(self) -> bool:
        """Whether the panes show rollouts or plans, which are not of the pool."""
        return self._mode in (_CLONE, _PLAN)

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
        cache = self.model.cache
        self.model.reader.run(
            lambda: available_spaces(cache) if cache else {}, self._offer_spaces, only_reads=True
        )

    def _offer_spaces(self, spaces: dict[str, str]) -> None:
        study, reading = self.model.study, self.model.reading
        people = {entry.session.uuid: entry.session.participant for entry in reading.answers.of(*FEEDBACK)}
        if self.encoder.count() < 2:
            _offer(self.encoder, {})  # so that the first trained encoder takes over from the true features
        _offer(self.encoder, spaces)
        _offer(self.second, {"": "Nothing", **spaces})
        _offer(self.participant, people)
        _offer(self.other, {"": "Nobody", **people})
        self._content.setVisible(bool(spaces))
        self._empty.setHidden(bool(spaces))
        self._empty.setText(no_answers(self.model) if reading.problem else _NO_ENCODER)
        self._aids = study_aids(study)
        self._offer_colours()
        self._load()
        if reading.snapshot and spaces:
            self._describe(reading.snapshot)

    def _describe(self, snapshot: Snapshot) -> None:
        def take(describer: Describer) -> None:
            self.describer = describer
            self._offer_colours()
            self._load()

        wanted = snapshot.fingerprints.features, snapshot.playback_seconds, snapshot.candidates_fingerprint
        if wanted != self._described:
            self._described = wanted
            self.model.reader.run(lambda: Describer(snapshot), take, only_reads=True)

    def _offer_colours(self) -> None:
        """Each choice is "feature:", "descriptor:" or "reward:", then a name or a session's UUID."""
        reading = self.model.reading
        colours = {f"feature:{name}": name for name in reading.pool.feature_names} | {"": "Nothing"}
        for name in self.describer.measures if self.describer else ():
            colours[f"descriptor:{name}"] = sentence_case(name)
        for entry in reading.answers.of(*FEEDBACK):
            colours[f"reward:{entry.session.uuid}"] = f"Reward of {entry.session.participant}"
        _offer(self.colouring, colours)

    def _switch_encoder(self) -> None:
        """Nothing of the last encoder stays in view under the name of the next."""
        self.rows = []
        self.caption.setText("Reading the embedding…")
        show_rows(self.player.view, self.rows, self._aids)
        self._load()

    def _load(self) -> None:
        """Reads the chosen encoders' embeddings and maps them in the background."""
        cache, describer = self.model.cache, self.describer
        names = [name for name in (self.encoder.currentData(), self.second.currentData()) if name]
        self._spaces = []
        self._latest_load = this = object()

        def read() -> tuple[list[Space], list[str]]:
            spaces = [space_in(cache, name) for name in names] if cache else []
            axes = spaces[0].map.T if spaces else ()
            return spaces, [describer.direction(axis) if describer else "" for axis in axes]

        def take(found: tuple[list[Space], list[str]]) -> None:
            if this is self._latest_load:
                self._take(*found)

        self.model.reader.run(read, take, only_reads=True)

    def _take(self, spaces: list[Space], axis_names: list[str]) -> None:
        self._spaces = spaces
        stale = any(space.stale for space in spaces)
        set_notice(self.notice, f"{STALE} this encoder was trained." if stale else "")
        if spaces:
            if self.trajectory.value() not in spaces[0].kept:
                with QSignalBlocker(self.trajectory):
                    self.trajectory.setValue(int(spaces[0].kept[0]))
            self._stamp = stamp_of(spaces[0])
            self.dimension.setMaximum(spaces[0].points.shape[1])
            self.map.show_points(spaces[0].map, spaces[0].kept)
            self.map.name_axes(*axis_names)
            self._colour_map()
            self._show()

    def _colour_map(self) -> None:
        if not self._spaces:
            return
        reading, values = self.model.reading, None
        kind, _, name = (self.colouring.currentData() or "").partition(":")
        if kind == "feature" and reading.pool.features is not None:
            values = reading.pool.features[:, reading.pool.feature_names.index(name)]
        elif kind == "descriptor" and self.describer:
            values = self.describer.measures[name].standardised()[:, 0]
        elif kind == "reward":
            values = self._spaces[0].rewards(reading.answers, name)
        self.map.colour_by(values)

    def _show(self) -> None:
        if not self._spaces:
            return
        exhibit, wanted = list(self._modes.values())[self.tabs.currentIndex()]
        for field in (self.second, self.trajectory, self.dimension, self.participant, self.other, self.rank):
            self._form.setRowVisible(field, field in wanted)
        self.cloning.setVisible(self._mode == _CLONE)
        self.planning.setVisible(self._mode == _PLAN)
        set_notice(self.differences, "")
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

    def _plans(self, space: Space) -> tuple[str, Rows]:
        people = tuple(box.currentText() for box in (self.participant, self.other) if box.currentData())
        answers = self.model.reading.answers.fingerprint
        wanted = Wanted(people, self.trajectory.value(), self.encoder.currentData(), space.origin, answers)
        caption, panes, self._episode = self.planning.exhibit(wanted)
        return caption, [panes]

    def _neighbours(self, space: Space) -> tuple[str, Rows]:
        trajectory, under = self.trajectory.value(), " and under ".join(each.label for each in self._spaces)
        caption = (
            f"The nearest and farthest to {space.noun} {trajectory} under {under}. "
            "Click a pane to go on from there."
        )
        if self.describer and len(self._spaces) == 1:
            others = chain(*space.neighbours(trajectory, 2))
            lines = [f"{other}: {self.describer.difference(trajectory, other)}" for other in others]
            set_notice(self.differences, "\n".join(lines))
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
        best, worst = space.best_and_worst(self.model.reading.answers, self.participant.currentData())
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

        step(film(view, count, self._stamp), [])
