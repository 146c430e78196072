"""Consent forms and questionnaires, filled in with the mouse and the keyboard."""

import pytest
from PySide6.QtWidgets import QLabel

from learning.errors import SirlError
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.store.records import Event, SessionRecord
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
