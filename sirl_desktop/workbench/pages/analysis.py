"""Chapter 6's analysis."""

from sirl_desktop.results.analysis import Analysis, analysis_name
from sirl_desktop.results.cache import current_basis, read_derived
from sirl_desktop.results.request import THESIS_COMPARISON
from sirl_desktop.results.views.analysis import analysis_charts, analysis_remarks, analysis_tables
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, empty_state, no_answers, set_notice
from sirl_desktop.workbench.pages.request_bar import RequestBar
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.chart_view import chart_row
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import column, panel, row, scrolling
from sirl_desktop.workbench.widgets.table_view import titled_table

_INVITATION = (
    "Press Analyse for FPE and TPA, with intervals and tests.\n"
    "The first method is compared with each of the others.\n\n"
    "The thesis’s comparison trains its large networks, which takes much longer."
)


class AnalysisPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        self.job, self.options = JobBar(), RequestBar()
        self.analysis: Analysis | None = None
        self.run_button = button("Analyse", self._analyse, "primary")
        self.thesis_button = button("The thesis’s comparison", lambda: self._analyse(**THESIS_COMPARISON))
        self.notice, self._body = label(name="notice"), scrolling()
        self.options.reward_changed.connect(self.invalidate)
        self.job.running_changed.connect(model.results_changed)
        top = row(self.run_button, self.thesis_button, self.options, grows=self.options)
        self.setLayout(column(top, self.job, self.notice, self._body, grows=self._body))

    def _analyse(self, **preset: object) -> None:
        with explaining(self):
            self.options.show_reward(str(preset.get("reward", self.options.reward)))
            request = self.options.request(self.model.selection, **preset)
            self.job.start("sirl_desktop.results.analysis:analyse", self.model.study.folder, request)

    def redraw(self) -> None:
        reading = self.model.reading
        self.analysis = analysis = read_derived(
            self.model.study, reading.selection, analysis_name(self.options.reward), Analysis
        )
        for each in (self.run_button, self.thesis_button):
            each.setEnabled(bool(reading.answers.entries) and not self.job.running)
        if analysis is None:
            set_notice(self.notice, "")
            self._body.setWidget(
                empty_state(_INVITATION if reading.answers.entries else no_answers(self.model))
            )
            return
        heading, *warnings = analysis_remarks(analysis)
        if analysis.origin.basis != current_basis(reading.answers, self.model.study.pool):
            warnings.insert(
                0, "Stale: the answers or features have changed since this analysis. Run it again."
            )
        set_notice(self.notice, " ".join(warnings))
        charts = chart_row(analysis_charts(analysis))
        charts.setMinimumHeight(400)
        self._body.setWidget(
            panel(column(label(heading, "quiet"), charts, *map(titled_table, analysis_tables(analysis))))
        )
