"""The trainer panel: each method's scores as they arrive, then how they grow with participants."""

from PySide6.QtWidgets import QLayout, QTabBar

from sirl_desktop.results.cache import Cache, in_table_order
from sirl_desktop.results.curve import Curve, read_curve
from sirl_desktop.results.records import Result
from sirl_desktop.results.views.training import (
    curve_charts,
    no_pattern_warning,
    recruiting_advice,
    result_charts,
    results_table,
)
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import STALE, Page, empty_state, no_answers, set_notice
from sirl_desktop.workbench.pages.request_bar import RequestBar
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.chart_view import chart_row
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling
from sirl_desktop.workbench.widgets.table_view import titled_table


class TrainerPage(Page):
    def __init__(self, model: OpenStudy, job: JobBar) -> None:
        """`job` is the study view's, since training starts by itself whether or not this page exists yet."""
        super().__init__(model)
        self.results: list[Result] = []
        self._arriving: dict[
            str, Result
        ] = {}  # FPE and TPA come before the held-out accuracy, and are not stored
        self.train_button = button("Train", self._train, "primary")
        self.thesis_button = button("Add the thesis’s SIRL", self._train_thesis)
        self.job, self.options = job, RequestBar(model, self.thesis_button)
        self.notice, self._body = label(name="notice"), scrolling()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for name in ("All participants", "By number of participants"):
            self.tabs.addTab(name)
        for signal in (self.tabs.currentChanged, self.options.reward_changed, job.running_changed):
            signal.connect(self.invalidate)
        job.arrived.connect(self._take)
        job.running_changed.connect(self._forget_arrivals)
        top = row(self.train_button, self.options.advanced_button, STRETCH)
        self.setLayout(column(top, self.options, self.notice, self.tabs, self._body, grows=self._body))

    def _train(self) -> None:
        with explaining(self):
            function = "sirl_desktop.results.curve:train_with_curve"
            self.job.start(function, self.model.study.folder, self.options.request())

    def _train_thesis(self) -> None:
        with explaining(self):
            request = self.options.request(methods=("sirl",))
            self.job.start("sirl_desktop.results.training:train", self.model.study.folder, request)

    def _take(self, item: object) -> None:
        if isinstance(item, Result):
            self._arriving[item.method] = item

    def _forget_arrivals(self) -> None:
        self._arriving.clear()

    def _latest_results(self, cache: Cache) -> list[Result]:
        """Under the chosen reward model or, until there are any, under the one that was last used."""
        arriving = [
            each
            for each in self._arriving.values()
            if each.origin.request.selection == cache.snapshot.selection
        ]
        everything = [*cache.read_all("*", Result), *arriving]
        rewards = [each.reward for each in everything]
        reward = self.options.reward if self.options.reward in rewards or not rewards else rewards[-1]
        latest = {each.method: each for each in everything if each.reward == reward}
        return [latest[name] for name in in_table_order(latest)]

    def redraw(self) -> None:
        cache, has_answers = self.model.cache, bool(self.model.reading.answers.entries)
        self.results = results = self._latest_results(cache) if cache else []
        for each in (self.train_button, self.thesis_button):
            each.setEnabled(has_answers and not self.job.running)
        self.tabs.setVisible(bool(results))
        if not (cache and results):
            set_notice(self.notice, "")
            waiting = "Training…" if self.job.running else "Press Train to learn from these answers."
            self._body.setWidget(empty_state(waiting if has_answers else no_answers(self.model)))
            return

        stale = [each.method for each in results if not cache.is_current(each.origin)]
        current = [each for each in results if each.method not in stale]
        if self.tabs.currentIndex() == 0:
            outdated, body = bool(stale), self._scores(results, stale, current)
        else:
            curve = read_curve(cache, results[0].reward)
            outdated, body = (
                bool(curve and not cache.is_current(curve.origin)),
                self._curves(curve, results[0]),
            )
        remedy = "Training is under way." if self.job.running else "Train again to bring them up to date."
        set_notice(
            self.notice,
            f"{STALE} some of these results. {remedy}" if outdated else no_pattern_warning(current),
        )
        self._body.setWidget(panel(body))

    def _scores(self, results: list[Result], stale: list[str], current: list[Result]) -> QLayout:
        charts = chart_row(result_charts(results, stale))
        advice = label(f"Would more participants help? {recruiting_advice(current)}")
        advice.setHidden(not current or self.job.running)
        return column(titled_table(results_table(results, stale)), charts, advice, grows=charts)

    def _curves(self, curve: Curve | None, result: Result) -> QLayout:
        if curve:
            charts = chart_row(curve_charts(curve, result))
            return column(label(curve.origin.label, "quiet"), charts, grows=charts)
        if len(self.model.reading.answers.sessions) < 2:
            return column(empty_state("Curves need two or more participants."))
        waiting = (
            "Retraining on fewer participants…" if self.job.running else "Press Train to draw these curves."
        )
        return column(empty_state(waiting))
