"""The trainer panel: FPE and TPA for each method as they arrive, then how they grow with participants."""

from PySide6.QtWidgets import QTabBar

from sirl_desktop.results.cache import Result, current_basis, read_derived, read_results
from sirl_desktop.results.curve import Curve, curve_name, outlook
from sirl_desktop.results.views.training import curve_charts, result_charts, results_table
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, empty_state, no_answers, set_notice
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
        self.job, self.options = job, RequestBar()
        self.results: list[Result] = []
        self.train_button = button("Train", self._train, "primary")
        self.thesis_button = button("Add the thesis’s SIRL", self._train_thesis)
        self.notice, self._body = label(name="notice"), scrolling()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for name in ("All participants", "By number of participants", "What the dimensions respond to"):
            self.tabs.addTab(name)
        for signal in (self.tabs.currentChanged, self.options.reward_changed, job.running_changed):
            signal.connect(self.invalidate)
        top = row(self.train_button, self.thesis_button, self.options, grows=self.options)
        self.setLayout(column(top, self.notice, self.tabs, self._body, grows=self._body))

    def _train(self) -> None:
        with explaining(self):
            request = self.options.request(self.model.selection)
            self.job.start("sirl_desktop.results.curve:train_with_curve", self.model.study.folder, request)

    def _train_thesis(self) -> None:
        with explaining(self):
            request = self.options.request(self.model.selection, methods=("sirl",))
            self.job.start("sirl_desktop.results.training:train", self.model.study.folder, request)

    def redraw(self) -> None:
        reading, study, reward = self.model.reading, self.model.study, self.options.reward
        has_answers, current = bool(reading.answers.entries), current_basis(reading.answers, study.pool)
        self.results = results = read_results(study, reading.selection, reward)
        curve = read_derived(study, reading.selection, curve_name(reward), Curve)
        for each in (self.train_button, self.thesis_button):
            each.setEnabled(has_answers and not self.job.running)
        self.tabs.setVisible(bool(results))
        on_curve = self.tabs.currentIndex() == 1
        origins = ([curve.origin] if curve else []) if on_curve else [each.origin for each in results]
        stale = any(origin.basis != current for origin in origins)
        remedy = "Training is under way." if self.job.running else "Train again to bring them up to date."
        set_notice(
            self.notice,
            f"Stale: the answers or features have changed since some of these results were made. {remedy}"
            * stale,
        )

        if not results:
            waiting = "Training…" if self.job.running else "Press Train to learn from these answers."
            self._body.setWidget(empty_state(waiting if has_answers else no_answers(self.model)))
            return
        verdict = label(
            f"Would another participant still help? {outlook(curve, results[0].fpe_of_mean)}"
            if curve
            else "",
            "heading",
        )
        verdict.setHidden(not curve or curve.origin.basis != current)
        if self.tabs.currentIndex() == 0:
            charts = chart_row(result_charts(results, current))
            body = column(titled_table(results_table(results, current)), charts, verdict, grows=charts)
        elif on_curve and curve:
            charts = chart_row(curve_charts(curve, results[0], reading.overview.repeat_agreement))
            body = column(label(curve.origin.label, "quiet"), verdict, charts, grows=charts)
        elif on_curve:
            why = (
                "Retraining on fewer participants…"
                if self.job.running
                else "Press Train to draw these curves."
            )
            body = column(
                empty_state(
                    why if len(reading.answers.sessions) > 1 else "Curves need two or more participants."
                )
            )
        else:
            described = next((each for each in results if each.dimensions), results[0])
            lines = [label(f"{number}.  {line}") for number, line in enumerate(described.dimensions, 1)]
            name = described.origin.request.label(described.method)
            body = column(
                label(name if lines else f"{name} cannot say what its dimensions respond to.", "heading"),
                *lines,
                STRETCH,
            )
        self._body.setWidget(panel(body))
