"""The Findings page: the study's questions, each with a sentence and a figure, and the details below."""

from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QGridLayout, QLayout, QMenu, QPushButton, QSizePolicy, QWidget

from sirl_desktop.results.analysis import Analysis, latest_analysis
from sirl_desktop.results.findings.questions import Findings
from sirl_desktop.results.request import THESIS_COMPARISON
from sirl_desktop.results.views.comparisons import comparison_charts, comparison_tables, conditions_table
from sirl_desktop.results.views.findings import analysis_remarks, findings_sections, formulas_table
from sirl_desktop.results.views.tables import Chart, Section
from sirl_desktop.results.views.training import recruiting_advice, results_table
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import STALE, Page, empty_state, no_answers, set_notice
from sirl_desktop.workbench.pages.request_bar import RequestBar
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.chart_view import ChartFrame, chart_row
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling
from sirl_desktop.workbench.widgets.table_view import titled_table

_INVITATION = (
    "Press Analyse to learn whether the answers have a pattern, what people attended to,\n"
    "how they differ, and whether the similarity answers help to learn rewards."
)


class FindingsPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        self.analysis: Analysis | None = None
        self.run_button = button("Analyse", self._analyse, "primary")
        self.thesis_button = button("The thesis’s comparison", self._compare_as_the_thesis)
        self.report_button = button("Write the report…", model.report_requested.emit)
        self.own_button, own = QPushButton("Your own descriptors"), QMenu(self)
        own.addAction("Add from a table…", self._ask_for_candidates)
        self._remove_own = own.addAction("Remove them", lambda: self.set_candidates(None))
        self.own_button.setMenu(own)
        self.job, self._importing = JobBar(), JobBar()
        self.options = RequestBar(model, self.own_button, self.thesis_button)
        self.notice, self._body = label(name="notice"), scrolling()
        self._details_open = False
        self.job.running_changed.connect(model.results_changed)
        self._importing.finished.connect(self._analyse_with_new_candidates)
        top = row(self.run_button, self.options.advanced_button, STRETCH, self.report_button)
        self.setLayout(
            column(top, self.options, self._importing, self.job, self.notice, self._body, grows=self._body)
        )

    def _analyse(self, **preset: object) -> None:
        with explaining(self):
            self.job.start(
                "sirl_desktop.results.analysis:analyse",
                self.model.study.folder,
                self.options.request(**preset),
            )

    def _compare_as_the_thesis(self) -> None:
        self._analyse(
            **THESIS_COMPARISON,
            splits=self.options.splits.value() if self.options.reward == "network" else None,
        )

    def _ask_for_candidates(self) -> None:
        title = "A table with a row for each trajectory, and a column for each descriptor"
        if name := QFileDialog.getOpenFileName(self, title, "", "Tables (*.csv *.tsv *.txt *.xlsx)")[0]:
            self.set_candidates(Path(name))

    def set_candidates(self, table: Path | None) -> None:
        self._importing.start(
            "sirl_desktop.exchange.measurements:import_candidates", self.model.study.folder, table
        )

    def _analyse_with_new_candidates(self) -> None:
        self.model.refresh()
        self._analyse()

    def redraw(self) -> None:
        cache, has_answers = self.model.cache, bool(self.model.reading.answers.entries)
        self.analysis = analysis = latest_analysis(cache) if cache else None
        for each in (self.run_button, self.thesis_button, self.report_button, self.own_button):
            each.setEnabled(has_answers and not self.job.running)
        self._remove_own.setEnabled(bool(cache and cache.snapshot.candidates))
        if not (cache and analysis):
            set_notice(self.notice, "")
            self._body.setWidget(empty_state(_INVITATION if has_answers else no_answers(self.model)))
            return
        heading, *warnings = analysis_remarks(analysis)
        if not cache.is_current(analysis.origin):
            warnings.insert(0, f"{STALE} this analysis. Run it again.")
        set_notice(self.notice, " ".join(warnings))
        findings = self._findings(analysis, analysis.findings) if analysis.findings else []
        self._body.setWidget(
            panel(column(label(heading, "quiet"), *findings, self._details(analysis), STRETCH))
        )

    def _findings(self, analysis: Analysis, findings: Findings) -> list[QWidget | QLayout]:
        sections, lines = findings_sections(findings), list[QWidget | QLayout]()
        # Only questions with figures stand side by side, so that none leaves a gap beside another.
        for has_figure, run in groupby(enumerate(sections, 1), lambda each: bool(each[1].chart)):
            numbered, width = list(run), 2 if has_figure else 1
            lines += [
                self._side_by_side(numbered[first : first + width], findings)
                for first in range(0, len(numbered), width)
            ]
        tables = [table for section in sections for table in section.tables] + [
            conditions_table(findings.conditions)
        ]
        advice = label(f"Would more participants help? {recruiting_advice(analysis.results)}")
        return [*lines, advice, *(titled_table(table) for table in tables if table.rows)]

    def _side_by_side(self, numbered: list[tuple[int, Section]], findings: Findings) -> QLayout:
        """A row each for headings, sentences and figures, so that neighbours line up."""
        grid = QGridLayout()
        grid.setHorizontalSpacing(24)
        for x, (number, section) in enumerate(numbered):
            heading = row(label(f"{number}. {section.question}", "heading", wrap=False), STRETCH)
            if section.name == "attended" and findings.attended:
                heading.addWidget(button("Watch examples", self.watch_examples, "control"))
            grid.addLayout(heading, 0, x)
            grid.addWidget(label(section.answer), 1, x, Qt.AlignmentFlag.AlignTop)
            grid.setColumnStretch(x, 1)
            if section.chart and len(numbered) > 1:
                grid.addWidget(self._figure(section.chart), 2, x)
            elif section.chart:  # alone, it stands beside its sentence
                grid.addWidget(self._figure(section.chart), 0, 1, 2, 1)
                grid.setColumnStretch(1, 1)
                grid.setRowStretch(1, 1)
        return grid

    def _figure(self, chart: Chart) -> QWidget:
        frame = ChartFrame(chart)
        frame.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        frame.setFixedHeight(max(200, self.height() // 2 - 130))
        frame.setToolTip(chart.note)
        return frame

    def _details(self, analysis: Analysis) -> QLayout:
        """Each method's scores and the learner's formulas. They are built only once they are asked for."""
        switch = button(
            "Hide the details" if self._details_open else "Methods compared, and formulas",
            self._switch_details,
        )
        self.details_button = switch
        if not (self._details_open or analysis.findings is None):
            return row(switch, STRETCH)
        charts = chart_row(list(comparison_charts(analysis).values()))
        charts.setFixedHeight(380 if analysis.tpa else 0)
        tables = [results_table(analysis.results), *comparison_tables(analysis), formulas_table(analysis)]
        return column(row(switch, STRETCH), *(titled_table(table) for table in tables if table.rows), charts)

    def _switch_details(self) -> None:
        self._details_open, position = not self._details_open, self._body.verticalScrollBar().value()
        self.redraw()
        self._body.verticalScrollBar().setValue(position)

    def watch_examples(self) -> None:
        from sirl_desktop.workbench.inspector.examples import ExamplesDialog

        if self.analysis and self.analysis.findings and (attention := self.analysis.findings.attention):
            with explaining(self):
                require_opengl()
                ExamplesDialog(self.model, attention.descriptors, self).open()
