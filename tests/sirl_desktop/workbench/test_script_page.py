"""The Script page: the flow of phases, long texts, and questionnaires."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from sirl_desktop.study.script.timing import measured_pace
from sirl_desktop.study.session.start import start_session
from sirl_desktop.workbench.script_editor.text_editor import TextEditor
from tests.sirl_desktop.driving import click

SCRIPT = """
[[scenario]]
name = "high"
text = "Keep it high."

[[phase]]
kind = "instructions"
text = "One two three four five six seven eight nine ten."

[[phase]]
kind = "similarity"
queries = 20

[[phase]]
kind = "preference"
queries = 30
"""


@pytest.fixture
def edit(workbench, until):
    def open_page(study):
        workbench.open_study(study.folder)
        until(lambda: workbench.view)
        [entry] = workbench.view.navigation.findItems("Script", Qt.MatchFlag.MatchExactly)
        workbench.view.navigation.setCurrentItem(entry)
        page = workbench.view.pages["Script"]
        until(lambda: page.list.entries)
        return page

    return open_page


def click_at(widget, rect):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=rect.center())
    QApplication.processEvents()


def rows(page):
    return [each.text for each in page.list.entries]


def field(page, name):
    QApplication.processEvents()
    return page.form.widget().findChild(QWidget, name)


def type_in(page, name, text):
    widget = field(page, name)
    widget.selectAll()
    QTest.keyClick(widget, Qt.Key.Key_Delete)
    QTest.keyClicks(widget, text)


def test_phases_have_their_minutes_and_scenarios_a_tab_of_their_own(make_study, edit):
    page = edit(study := make_study(SCRIPT))
    assert rows(page) == ["Instructions", "Similarity", "Preference"]
    assert page.list.seconds == [10 + 10 * 0.3, 20 * 12, 30 * 8]
    assert "about 8 min, a guess" in page.length.text()

    now = [0.0]
    pilot = start_session(study, "P", "pilot", clock=lambda: now[0])
    pilot.proceed()
    for seconds in [30] * 20 + [2]:
        pilot.stopwatch.start()
        now[0] += seconds
        pilot.answer("choice", 0)
    pilot.leave()
    click_at(page.list.rows.viewport(), page.list.rows.visualItemRect(page.list.rows.item(2)))
    type_in(page, "queries", "60")
    assert page.list.seconds[1:] == [600, 120]
    assert "about 12 min, at the pilots’ pace" in page.length.text()

    click_at(page.list.tabs, page.list.tabs.tabRect(1))
    assert rows(page) == ["high"]
    click(page.remove_button)
    assert (rows(page), page.remove_button.isEnabled()) == ([], False)


def test_a_query_left_open_counts_as_five_medians():
    assert measured_pace([("similarity", seconds) for seconds in (2, 2, 2, 3000)]) == {"similarity": 4}


def test_a_long_text_fills_the_page_beside_its_preview(make_study, edit):
    page = edit(make_study(SCRIPT))
    type_in(page, "text", "**Look** <b>: {scenario}")
    editor = page.form.findChild(TextEditor)
    assert editor.box.height() > 0.7 * page.form.height()
    assert "<strong>Look</strong> &lt;b&gt;: Keep it high." in editor.preview.text()
    assert page.draft.script().phase[0].text == "**Look** <b>: {scenario}"
