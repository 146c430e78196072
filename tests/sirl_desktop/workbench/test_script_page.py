"""The Script page: the flow of phases, long texts, and questionnaires."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from sirl_desktop.participant.question_field import QuestionField
from sirl_desktop.study.script.timing import measured_pace
from sirl_desktop.study.session.start import start_session
from sirl_desktop.workbench.script_editor.item_table import ItemTable
from sirl_desktop.workbench.script_editor.text_editor import TextEditor
from tests.sirl_desktop.driving import button_named, click, turn_to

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
def edit(opened, until):
    def open_page(study):
        page = turn_to(opened(study), "Script")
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


def test_a_setting_gets_the_widget_of_its_type(make_study, edit):
    page = edit(make_study('[[condition]]\nname = "c"\n' + SCRIPT))
    for place, name, widget in [
        (("condition", 0), "prompt", QLineEdit),  # optional text with constraints
        (("condition", 0), "playback_seconds", QDoubleSpinBox),
        (("condition", 0), "allow_skip", QComboBox),  # on, off, or as the phase has it
        (("phase", 1), "allow_skip", QCheckBox),
        (("phase", 1), "controls.speed", QComboBox),
        ((), "planned_participants", QDoubleSpinBox),
        ((), "design", QComboBox),
    ]:
        page.go_to(place)
        assert isinstance(field(page, name), widget)


def add_questionnaire(page):
    next(each for each in page.add_menu.actions() if each.text() == "Questionnaire").trigger()


def choose_kind(page, kind):
    field(page, "kind").setCurrentText(kind)
    QTest.qWait(1)  # the form is made anew


def paste(page, text):
    QApplication.clipboard().setText(text)
    click(button_named(page.form, "Paste items"))


def tick(page, name):
    QTest.keyClick(field(page, name), Qt.Key.Key_Space)


def test_a_workload_index_takes_seven_steps(make_study, edit):
    """It has the shape of NASA-TLX: six 21-point lines from 0 to 100, each with its own ends, and a total."""
    page = edit(study := make_study(SCRIPT))
    add_questionnaire(page)
    choose_kind(page, "slider")
    type_in(page, "step", "5")
    tick(page, "required")
    type_in(page, "subscale", "Strain")
    paste(
        page, "".join(f"{n}. How much of chore {n} was there?\tHardly any\tPlenty\r\n" for n in range(1, 7))
    )
    click(page.save_button)

    [(name, questions)] = study.read_script().phase[1].subscales.items()
    assert (name, len(questions)) == ("Strain", 6)
    assert {(each.scale, each.ends, each.required) for each in questions} == {
        (range(0, 101, 5), ("Hardly any", "Plenty"), True)
    }
    assert questions[5].text == "How much of chore 6 was there?"


def test_five_subscales_of_word_pairs_take_five_steps(make_study, edit):
    """They have the shape of Godspeed: 24 pairs on five points, and two of them are reversed."""
    sizes = {"Poise": 5, "Pep": 6, "Charm": 5, "Wit": 5, "Ease": 3}
    copied = "".join(
        f"# {name}\n" + "".join(f"Less {name}{n} 1 2 3 4 5 More {name}{n}\n" for n in range(size))
        for name, size in sizes.items()
    )
    copied = copied.replace("More Ease1", "More Ease1 (R)").replace("More Ease2", "More Ease2 (R)")
    page = edit(study := make_study(SCRIPT))
    add_questionnaire(page)
    type_in(page, "points", "5")
    tick(page, "required")
    paste(page, copied)
    click(page.save_button)

    phase = study.read_script().phase[1]
    assert {name: len(questions) for name, questions in phase.subscales.items()} == sizes
    assert [each.name for each in phase.asked if each.reverse] == ["ease_2", "ease_3"]
    assert (phase.question[0].text, phase.asked[0].ends) == ("", ("Less Poise0", "More Poise0"))
    assert page.list.seconds[1] == 24 * 6
    editor = page.form.widget()
    click_at(editor.tabBar(), editor.tabBar().tabRect(1))
    assert [len(each.choices.buttons()) for each in editor.findChildren(QuestionField)] == [5] * 24


def test_items_are_typed_reversed_and_removed_and_survive_a_change_of_kind(make_study, edit):
    page = edit(make_study(SCRIPT))
    add_questionnaire(page)
    paste(page, "First\nSecond")
    items = page.form.findChild(ItemTable)
    table = items.table
    click_at(table.viewport(), table.visualItemRect(table.item(2, 0)))
    QTest.keyClick(table, "t")
    QTest.keyClicks(table.focusWidget(), "hird")
    QTest.keyClick(table.focusWidget(), Qt.Key.Key_Return)
    click_at(table.viewport(), table.visualItemRect(table.item(1, 4)))
    QTest.keyClick(table, Qt.Key.Key_Space)
    click_at(table.viewport(), table.visualItemRect(table.item(0, 0)))
    click(items.remove_button)
    for kind in ("choice", "slider"):
        choose_kind(page, kind)
    asked = page.draft.script().phase[1].asked
    assert [(each.name, each.kind, each.text, each.reverse) for each in asked] == [
        ("item_2", "slider", "Second", True),
        ("item_3", "slider", "third", False),
    ]
