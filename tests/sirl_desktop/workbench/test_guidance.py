"""What leads a newcomer on: the order of the pages, the templates' pictures, and Help."""

import pyqtgraph as pg
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from sirl_desktop.results.analysis import analyse
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.templates import template_script
from sirl_desktop.workbench.importing.wizard import ImportWizard
from sirl_desktop.workbench.navigation import PAGES
from sirl_desktop.workbench.new_study import NewStudyDialog
from sirl_desktop.workbench.start_dialog import StartDialog
from tests.conftest import SHORT_SCRIPT
from tests.sirl_desktop.driving import (
    button_named,
    choose_item,
    click,
    in_next_dialog,
    pixels,
    press,
    turn_to,
    words_on,
)


def test_next_leads_through_every_page_and_each_says_what_to_do(make_study, opened):
    study = make_study()
    simulate(study.folder, 1)
    view, seen = opened(study), {}
    turn_to(view, "Stimuli")
    for name in PAGES:
        assert view.pages[name].isVisible()
        assert PAGES[name].advice in words_on(view)
        seen[name] = view.kinds.isVisible()
        if view.navigation.next_button.isVisible():
            click(button_named(view, "Next: "))
    assert [name for name, offers_kinds in seen.items() if not offers_kinds] == [
        "Stimuli",
        "Script",
        "Dry run",
    ]
    assert not view.navigation.next_button.isVisible()


def test_a_dry_run_does_not_pass_over_unsaved_edits_in_silence(make_study, opened):
    view, asked = opened(make_study()), []
    view.model.draft.set(("phase", 0, "queries"), 9)
    page = turn_to(view, "Dry run")
    in_next_dialog(lambda box: (asked.append(box.text()), box.reject()))
    click(page.run_button)
    assert (asked, page.job.running) == (["The script has changes that are not saved."], False)


def test_a_question_without_a_figure_has_no_neighbour_to_leave_a_gap_beside(make_study, opened, until):
    study = make_study()
    simulate(study.folder, 1, preset="exact")
    analyse(study.folder, Request(selection=Selection(kind="simulated")))
    page = turn_to(opened(study), "Findings")
    until(lambda: "There is only one participant" in words_on(page))
    headings = {each.text()[:2]: each for each in page.findChildren(QLabel, "heading")}
    until(lambda: headings["4."].y() > headings["3."].y() > headings["2."].y())
    until(lambda: len(page.findChildren(pg.PlotWidget)) == 2)
    assert headings["4."].x() == headings["3."].x() == headings["1."].x()


def test_a_phases_rare_settings_are_under_advanced_unless_it_has_set_them(make_study, opened):
    page = turn_to(opened(make_study(f"{SHORT_SCRIPT}controls = {{ speed = false }}")), "Script")

    def shown():
        QApplication.processEvents()
        names = ("queries", "controls.speed", "aids.path", "stop_below_bits")
        return [page.form.widget().findChild(QWidget, name).isVisible() for name in names]

    page.go_to(("phase", 1))
    assert shown() == [True, True, False, False]
    click(button_named(page, "Advanced"))
    assert all(shown())


def test_the_first_real_session_is_warned_of_a_templates_consent_text(make_study, workbench):
    def warned(study, kind):
        return not StartDialog(study, kind, "", workbench).consent.isHidden()

    script = template_script("own-data")
    study = make_study(script)
    assert (warned(study, "real"), warned(study, "pilot")) == (True, False)
    assert not warned(make_study(script.replace("erase your data.", "erase your data. Approval 12.")), "real")


def test_each_template_has_a_picture_of_its_own(workbench):
    gallery = NewStudyDialog(workbench).templates
    icons = [gallery.item(place).icon() for place in range(gallery.count())]
    pictures = [pixels(each.pixmap(gallery.iconSize()).toImage()) for each in icons]
    assert all(each.std() > 10 for each in pictures)
    assert len({each.tobytes() for each in pictures}) == 8


def test_the_wizard_shows_a_field_once_it_is_needed_and_names_an_object_after_its_columns(workbench):
    wizard = ImportWizard(workbench)
    wizard.show()

    def shown():
        return {name for name, field in wizard.form.fields.items() if field.isVisible()}

    assert shown() == {"robot", "clips"}
    wizard.form.point_at("length_unit")
    wizard.columns.assigned.emit("object", "ped_x,ped_y")
    wizard.columns.assigned.emit("object", "4:7")
    assert shown() == {"robot", "clips", "length_unit", "object"}
    assert wizard.form.text("object") == "ped=ped_x,ped_y; object2=4:7"
    click(button_named(wizard, "All options"))
    assert set(wizard.form.fields) - shown() == {"sheet", "topic", "publisher", "axes"}
    wizard.reject()


def test_help_opens_the_manual_where_it_speaks_of_the_page_in_view(workbench, make_study, opened, until):
    turn_to(opened(make_study()), "Dry run")
    press(workbench, Qt.Key.Key_F1)
    manual, text = workbench.manual, workbench.manual.text

    def top_line():
        return text.cursorForPosition(text.viewport().rect().topLeft()).block().text()

    until(lambda: top_line() == "Dry run")
    text.anchorClicked.emit(QUrl("stimuli.md#objects"))
    until(lambda: top_line() == "Objects")
    assert manual.contents.currentItem().text().strip() == "Stimuli"
    click(button_named(manual, "Back"))
    assert text.source().fileName() == "results.md"
    choose_item(manual.contents, "  The script")
    QTest.keyClicks(manual.search, "consent\r")
    assert (text.source().fileName(), text.textCursor().selectedText().lower()) == ("script.md", "consent")
    manual.close()
