"""What to expect from the script, before anyone is recruited."""

import re

from PySide6.QtWidgets import QLineEdit, QSpinBox

from learning.errors import SirlError
from sirl_desktop.results.dry_run import DryRun, dry_run_charts
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, empty_state
from sirl_desktop.workbench.saving import may_ignore_draft
from sirl_desktop.workbench.widgets.advanced import advanced_button
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.chart_view import chart_row
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling


def _numbers(field: QLineEdit) -> list[int]:
    words = re.findall(r"[^\s,;]+", field.text())
    if not all(word.isdecimal() for word in words):
        raise SirlError(f"Give whole numbers, such as 5, 10, 20, not {field.text()!r}.")
    return list(map(int, words))


class DryRunPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        self.outcome: DryRun | None = None
        self.participants = QLineEdit(placeholderText="such as 2, 5, 10; or up to the planned number")
        self.queries = QLineEdit(placeholderText="such as 25, 100; or up to the script’s number")
        self.distracted = QSpinBox(maximum=100, value=30, suffix="%")
        self.run_button, self.job, self._body = (
            button("Estimate", self._run, "primary"),
            JobBar(),
            scrolling(),
        )
        self.job.finished.connect(self._take)
        fields = {
            "Participants": self.participants,
            "Similarity queries each": self.queries,
            "Distracted": self.distracted,
        }
        named = [widget for name, field in fields.items() for widget in (label(name, wrap=False), field)]
        sizes = panel(row(*named))
        top = row(self.run_button, advanced_button(sizes.setVisible), STRETCH)
        self.setLayout(column(top, sizes, self.job, self._body, grows=self._body))

    def _run(self) -> None:
        if not may_ignore_draft(self.model, self, "Use the saved script"):
            return
        with explaining(self):
            sizes = _numbers(self.participants), _numbers(self.queries)
            self.job.start(
                "sirl_desktop.results.dry_run:dry_run",
                self.model.study.folder,
                *sizes,
                self.distracted.value() / 100,
            )

    def _take(self, outcome: DryRun) -> None:
        self.outcome = outcome
        self.invalidate()

    def redraw(self) -> None:
        if self.outcome:
            charts = chart_row(dry_run_charts(self.outcome))
            warning = label(
                "Simulated: no person gave these answers, and real people may do worse.", "notice"
            )
            needed = label(self.outcome.people_needed.sentence if self.outcome.people_needed else "")
            self._body.setWidget(panel(column(warning, needed, charts, grows=charts)))
        else:
            self._body.setWidget(
                empty_state(
                    "How many participants and queries will be enough? To find out, press Estimate.\n\n"
                    "Noisy simulated people, who judge in different ways, answer the script. "
                    "Nothing is recorded."
                )
            )
