"""Consent forms and questionnaires, filled in with the mouse and the keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QScrollArea

from learning.errors import SirlError
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.store.records import Event, Response, SessionRecord
from tests.sirl_desktop.driving import button_named, click


def test_consent_needs_every_box_ticked_and_stores_what_was_ticked(sit_down):
    study, window = sit_down(
        '[[phase]]\nkind = "consent"\ntext = "May we?"\ntick_boxes = ["Adult", "Read it"]'
    )
    adult, read = window.reading_page.tick_boxes
    click(adult)
    click(button_named(window, "I agree"))
    assert [each.findChild(QLabel).property("missing") for each in (adult, read)] == [False, True]
    with pytest.raises(SirlError, match="every box"):
        window.session.proceed(ticked=["Adult"])
    assert study.store.select(SessionRecord) == []
    click(read)
    click(button_named(window, "I agree"))
    assert study.store.select(Event)[0].text == "May we?\n\n[x] Adult\n\n[x] Read it"
    assert len(simulate(study.folder, 1)) == 1


def questionnaire(*questions):
    return f'[[phase]]\nkind = "questionnaire"\nquestion = [{", ".join(questions)}]'


def replies(study):
    return {each.question: each.value for each in study.store.select(Response)}


def middle(widget):
    return widget.mapToGlobal(widget.rect().center()).x()


def test_a_slider_has_no_value_until_it_is_used_and_then_the_one_clicked(sit_down):
    study, window = sit_down(
        questionnaire(
            '{ name = "clicked", kind = "slider", text = "?", step = 5, required = true }',
            '{ name = "middle", kind = "slider", low = "a", high = "b" }',
            '{ name = "keyed", kind = "slider", text = "?", minimum = -3, maximum = 3 }',
            '{ name = "hebrew", kind = "slider", text = "כמה" }',
            '{ name = "scrolled", kind = "slider", text = "?" }',
        )
    )
    clicked, centred, keyed, hebrew, scrolled = (each.slider for each in window.reading_page.fields)
    click(button_named(window, "Continue"))
    assert replies(study) == {}
    for slider in (clicked, hebrew):
        QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width() // 5 + 5, 9))
    click(centred)
    QTest.keyClick(centred, Qt.Key.Key_PageDown)
    QTest.keyClick(keyed, Qt.Key.Key_Left)
    QTest.wheelEvent(window.windowHandle(), scrolled.mapTo(window, QPoint(99, 9)), QPoint(0, 120))
    click(button_named(window, "Continue"))
    assert replies(study) == {"clicked": "20", "middle": "50", "keyed": "-1", "hebrew": "80"}


def test_a_grid_has_one_stem_with_labels_over_its_columns_and_stores_each_item(sit_down):
    study, window = sit_down(
        questionnaire(
            '{ name = "g", kind = "likert", text = "Stem", points = 3, labels = ["No", "Maybe", "Yes"], '
            'items = [{ name = "a", text = "First" }, { name = "b", text = "Second", reverse = true }] }',
            '{ name = "pair", kind = "likert", low = "Cold", high = "Warm" }',
            '{ name = "fine", kind = "likert", text = "?", points = 21, minimum = 0, step = 5 }',
        )
    )
    page = window.reading_page
    first, second, pair, fine = page.fields
    shown = [each for each in page.findChildren(QLabel) if each.isVisible() and each.text()]
    labels = {each.text(): each for each in shown}
    assert sorted(each.text() for each in shown) == sorted(
        ["Stem", "No", "Maybe", "Yes", "First", "Second", "Cold", "Warm", "?"]
    )
    for number, text in enumerate(("No", "Maybe", "Yes")):
        assert (
            middle(labels[text])
            == middle(first.choices.button(number))
            == middle(second.choices.button(number))
        )
    assert middle(labels["Cold"]) < middle(pair.choices.button(0)) < middle(labels["Warm"])
    assert fine.choices.button(20).visibleRegion().boundingRect() == fine.choices.button(20).rect()
    assert page.findChild(QScrollArea).verticalScrollBar().maximum() == 0  # there is room for all of it
    for field, number in ((first, 0), (second, 2), (pair, 6), (fine, 20)):
        click(field.choices.button(number))
    click(button_named(window, "Continue"))
    assert replies(study) == {"a": "1", "b": "3", "pair": "7", "fine": "100"}
