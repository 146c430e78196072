"""The Stimuli page. It edits the same unsaved script as the Script page."""

from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QInputDialog, QTabWidget

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.results.stimuli import OUTDATED, PoolReview
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.folder import discard_unfinished
from sirl_desktop.study.pool.candidates import read_candidates
from sirl_desktop.study.pool.clips import require_playable_clips
from sirl_desktop.study.pool.origin import is_generated, is_outdated
from sirl_desktop.study.script.reader import Place, parse_script
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, set_notice
from sirl_desktop.workbench.saving import save_draft
from sirl_desktop.workbench.stimuli.browser import Browser
from sirl_desktop.workbench.stimuli.design_panel import DesignPanel
from sirl_desktop.workbench.stimuli.handles import Gesture
from sirl_desktop.workbench.stimuli.live_view import LiveView
from sirl_desktop.workbench.stimuli.objects_panel import ObjectsPanel
from sirl_desktop.workbench.stimuli.variety_panel import VarietyPanel
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row

_SIDE_WIDTH = 390
_SETTLE_MS = 200  # after an edit, before the pool is measured again


def _clip_problems(pool: Pool) -> list[str]:
    try:
        require_playable_clips(pool)
    except (SirlError, OSError) as error:
        return [f"{error} Until then, the recordings are drawn here in place of the clips."]
    return []


class StimuliPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        require_opengl()
        draft, study = model.draft, model.study
        self._script = draft.script()  # the latest without a mistake
        pool = study.pool_for(self._script)
        super().__init__(model)
        self.draft, self._shown_text, self._into = draft, "", study.folder
        self.review: PoolReview | None = None
        self._clip_problems = _clip_problems(pool)
        self.live = LiveView(
            model.stage_of(pool), self._script, study.folder, self, with_clips=not self._clip_problems
        )
        self.job = JobBar()
        self.browser, self.variety = Browser(draft), VarietyPanel()
        self.objects, self.design = ObjectsPanel(draft, study.folder), DesignPanel(draft)
        self.problem, self.notice = label(name="problem"), label(name="notice")
        self.save_button, self.revert_button = (
            button("Save", self.save, "primary"),
            button("Revert", self._revert),
        )
        self.view_button = button("Use this view", self._use_view)
        self.view_button.setToolTip(
            "Participants will start from this direction, with every movement in the picture."
        )
        self._follow_drag = QTimer(self, singleShot=True, interval=0)
        self._measure_soon = QTimer(self, singleShot=True, interval=_SETTLE_MS)

        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setFixedWidth(_SIDE_WIDTH)
        for name, tab in (
            ("Browse", self.browser),
            ("Variety", self.variety),
            ("Scene", self.objects),
            ("Generate", self.design),
        ):
            self.tabs.addTab(tab, name)
        self.gestures = QButtonGroup(self)
        for number, name in enumerate(get_args(Gesture)):
            self.gestures.addButton(choice := button(name, lambda: None, "control"), number)
            choice.setCheckable(True)
            choice.setChecked(name == self.live.gesture)
        self._tools = panel(row(label("Drag to", "quiet", wrap=False), *self.gestures.buttons()))
        top = row(self.save_button, self.view_button, self.revert_button, STRETCH, self._tools)
        picture = column(top, self.problem, self.live.player, self.notice, grows=self.live.player)
        self._body = panel(row(picture, self.tabs, grows=picture))
        self.setLayout(column(self.job, self._body, grows=self._body))
        self._connect()
        if pool.clips:  # participants see neither the scene nor its camera
            self.view_button.hide()
            self.tabs.setTabVisible(self.tabs.indexOf(self.objects), False)
        self._tab_changed()

    def _connect(self) -> None:
        for editor in (self.browser, self.objects, self.design):
            editor.edited.connect(self._edited)
        for chooser in (self.live, self.objects):
            chooser.selected.connect(self._select)
        self.browser.chosen.connect(self._play)
        self.live.dragged.connect(self._drag)
        self.live.dropped.connect(self._edited)
        self._follow_drag.timeout.connect(self._show_drag)
        self._measure_soon.timeout.connect(self._measure)
        self.tabs.currentChanged.connect(self._tab_changed)
        self.gestures.buttonClicked.connect(self._choose_gesture)
        self.design.generate_requested.connect(self._generate)
        self.job.running_changed.connect(self._job_changed)
        self.job.finished.connect(self._generated)

    def showEvent(self, event: QShowEvent) -> None:
        if self.draft.text != self._shown_text:
            self._outdated = True
        super().showEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.live.player.handle_key(shortcut_key(event))
        super().keyPressEvent(event)

    def redraw(self) -> None:
        if self.job.running:
            return
        with explaining(self):
            if not self.draft.modified and self.draft.outdated:
                self.draft.revert()
        self._edited()

    def _edited(self) -> None:
        """Brings the picture and the forms up to date with the draft, unless it has a mistake."""
        self._follow_drag.stop()
        study, problem, self._shown_text = self.model.study, "", self.draft.text
        try:
            script = self.draft.script()
            pool = study.pool_for(script)
        except (SirlError, OSError) as error:
            problem = "\n".join(str(error).splitlines()[:3])
        else:
            self._script = script
            self.live.show_script(script, pool)
            self._show_forms()
            self._measure_soon.start()
        set_notice(self.problem, problem)
        self.save_button.setEnabled(self.draft.modified and not problem)
        self.revert_button.setVisible(self.draft.modified)
        self.design.generate_button.setEnabled(not problem)

    def _show_forms(self) -> None:
        script, study = self._script, self.model.study
        self.live.selection = min(self.live.selection, len(script.object) - 1)
        self.objects.show_script(script, self.live.plain, self.live.selection)
        can_generate = script.generate is not None and is_generated(study.stored_pool)
        self.tabs.setTabVisible(self.tabs.indexOf(self.design), can_generate)
        if script.generate:
            self.design.show_design(
                script.generate, any(self.model.reading.overview.sessions_by_kind.values())
            )

    def _measure(self) -> None:
        if not self.isVisible():  # the study may have been closed meanwhile
            self._outdated = True
            return
        pool, script, earlier, folder = (
            self.live.plain.pool,
            self._script,
            self.review,
            self.model.study.folder,
        )

        def measured() -> PoolReview:
            review = PoolReview(pool, script, read_candidates(folder, len(pool)))
            review.take_over(earlier)
            review.warnings()  # it works out all that the panels need, off the window's thread
            return review

        self.model.reader.run(measured, self._show_review, only_reads=True)

    def _show_review(self, review: PoolReview) -> None:
        self.review = review
        self.browser.show_review(review)
        self.variety.show_review(review)
        count = len(review.confounds)
        self.tabs.setTabText(self.tabs.indexOf(self.variety), f"Variety ({count} ⚠)" if count else "Variety")
        notices = self._clip_problems + review.view_warnings()
        if is_outdated(review.pool, review.script):
            notices.append(f"{OUTDATED} Until it is generated again, the robot may run into things.")
        set_notice(self.notice, "\n".join(notices))

    def _play(self, trajectories: list[int]) -> None:
        self.live.play(trajectories, self.review.playback_seconds if self.review else None)

    def _tab_changed(self) -> None:
        tab = self.tabs.currentWidget()
        self.live.editing = (
            "objects" if tab is self.objects else "regions" if tab is self.design else "nothing"
        )
        self._tools.setHidden(self.live.editing == "nothing")
        if self.live.view.overlaid:
            self.live.player.overlay_button.click()
        move, _, turn, _ = self.gestures.buttons()
        turn.setEnabled(tab is self.objects)
        if turn.isChecked() and not turn.isEnabled():
            move.click()
        self.live.refresh()

    def _choose_gesture(self) -> None:
        self.live.gesture = get_args(Gesture)[self.gestures.checkedId()]

    def _select(self, index: int) -> None:
        self.live.selection = index
        self._show_forms()
        self.live.refresh()

    def _drag(self, place: Place, settings: dict[str, Any]) -> None:
        for key, value in settings.items():
            self.draft.set((*place, key), value)
        self._follow_drag.start()  # several moves of the mouse may then share one new picture

    def _show_drag(self) -> None:
        try:
            self._script = parse_script(self.draft.text)
            self.live.show_script(self._script, None)
        except SirlError:
            return  # the mistake is reported when the drag ends
        self._show_forms()

    def _use_view(self) -> None:
        with explaining(self):
            for key, value in self.live.camera.model_dump().items():
                self.draft.set(("camera", key), int(value))
            self._edited()
            self.live.view.look("reset")

    def save(self) -> bool:
        """Returns whether the file now has the draft's text."""
        saved = save_draft(self.model, self)
        self._edited()
        return saved

    def _revert(self) -> None:
        with explaining(self):
            self.draft.revert()
        self._edited()

    def _generate(self) -> None:
        folder, into = self.model.study.folder, None
        if self.model.study.store.sessions():
            question = "This pool has answers, so it stays as it is.\nName of a new study beside this one:"
            name, accepted = QInputDialog.getText(self, "Generate", question, text=f"{folder.name}-2")
            if not accepted:
                return
            into = folder.parent / Path(name.strip()).name
        if into or self.save():
            self._into = into or folder
            self.job.start("sirl_desktop.study.generating:generate_again", folder, into, self.draft.text)

    def _generated(self, account: list[str]) -> None:
        self.draft.revert()  # its edits are in the study that now opens
        self.model.reopen_requested.emit(self._into, account)

    def _job_changed(self, running: bool) -> None:
        self._body.setDisabled(running)
        if not running and self._into != self.model.study.folder:
            discard_unfinished(self._into)
