import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from sirl_desktop.scene.camera import project
from sirl_desktop.study.session.screens import Trial
from tests.sirl_desktop.driving import (
    button_named,
    choose_item,
    click,
    coloured,
    in_next_dialog,
    on_screen,
    turn_page,
)

LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
BOX = '[[object]]\nname = "crate"\nsize = [0.2, 0.2, 0.2]\nposition = [-0.6, 0.3, 0.725]\n'
PHASES = '[[phase]]\nkind = "instructions"\ntext = "Look."\n\n[[phase]]\nkind = "similarity"\nqueries = 9\n'


def pixel_of(view, point):
    [(across, up)] = project(view.matrix, np.array([point], float))
    return QPoint(round(across * view.width()), round((1 - up) * view.height()))


def drag(qtbot, view, start, end):
    QTest.mousePress(view, LEFT, pos=start)
    for share in (0.5, 1):
        QTest.mouseMove(view, start + (end - start) * share)
        on_screen(qtbot, view)
    QTest.mouseRelease(view, LEFT, pos=end)
    on_screen(qtbot, view)


def open_tab(qtbot, page, panel):
    bar = page.tabs.tabBar()
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(page.tabs.indexOf(panel)).center())
    on_screen(qtbot, page.live.view)


def choose(menu, text):
    menu.aboutToShow.emit()
    [action] = [each for each in menu.actions() if text in each.text()]
    assert action.isEnabled()
    action.trigger()


def click_rows(page, *rows):
    table = page.browser.table
    for number, row in enumerate(rows):
        place = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), LEFT, CTRL if number else Qt.KeyboardModifier.NoModifier, place)


def is_purple(picture):
    """The colour that a plain box has, however it is lit."""
    hue = np.array([0x8A, 0x7F, 0xB8]) / np.linalg.norm([0x8A, 0x7F, 0xB8])
    return picture @ hue > 0.997 * np.maximum(np.linalg.norm(picture, axis=-1), 60)


@pytest.fixture
def page(opened, make_study, until):
    page = opened(make_study(BOX + PHASES)).page("Stimuli")
    until(lambda: page.review)
    return page


def test_from_new_study_to_a_first_query_with_a_moved_object_and_a_chosen_view(
    workbench, qtbot, until, tmp_path
):
    def ask_for_generated(dialog):
        dialog.location.setText(str(tmp_path))
        assert not dialog.count.isVisible()
        choose_item(dialog.templates, "Your own arm")
        dialog.count.setValue(12)
        click(dialog.create_button)

    in_next_dialog(ask_for_generated)
    click(button_named(workbench, "New study"))
    until(lambda: workbench.view and "Stimuli" in workbench.view.pages)
    assert workbench.view.navigation.currentRow() == 0
    page = workbench.view.pages["Stimuli"]
    view, first_paths = page.live.view, workbench.view.model.study.pool.states
    until(lambda: page.review)

    open_tab(qtbot, page, page.objects)
    choose(page.objects.add_menu, "Box")
    until(lambda: "generated again" in page.notice.text())
    on_screen(qtbot, view)  # the notice takes some of its height
    on_screen(qtbot, view)
    start = np.array(page.draft.script().object[-1].position)
    goal = np.array([0.5, 0.25, start[2]])
    lid = np.array([0, 0, 0.05])
    drag(qtbot, view, pixel_of(view, start + lid), pixel_of(view, goal + lid))
    assert page.draft.script().object[-1].position == pytest.approx(goal, abs=0.02)
    drag(qtbot, view, QPoint(30, 90), QPoint(130, 110))  # on nothing, so it turns the camera
    click(page.view_button)
    camera = page.draft.script().camera
    assert (camera.azimuth_degrees, camera.elevation_degrees) == (25 - 46, 28 + 9)

    click(page.save_button)
    asked = []
    in_next_dialog(lambda box: (asked.append(box.text()), box.reject()))
    workbench.view.start_session("real")
    assert "may run into things" in asked[0]

    open_tab(qtbot, page, page.design)
    earlier = workbench.view
    click(page.design.generate_button)
    until(lambda: workbench.view not in (None, earlier) and "Stimuli" in workbench.view.pages)
    page = workbench.view.pages["Stimuli"]
    until(lambda: page.review)
    assert page.notice.isHidden()
    assert len(workbench.view.model.study.pool.states) == len(first_paths)

    in_next_dialog(lambda dialog: click(button_named(dialog, "Start")))
    workbench.view.start_session("pilot")
    window = workbench.view.running.participant_window
    until(window.isActiveWindow)
    click(button_named(window, "I agree"))
    turn_page(qtbot, window)
    assert isinstance(window.session.screen, Trial)
    seen = window.trial_page.player.view
    seen.playback.seek(0)
    picture = on_screen(qtbot, seen)
    assert np.degrees([seen.camera.azimuth, seen.camera.elevation]) == pytest.approx([-21, 37])
    for pane, rect in enumerate(seen.pane_rects()):
        part = picture[:, rect.left() : rect.right()]
        assert coloured(part, pane).sum() > 300
        rows, columns = np.nonzero(is_purple(part))
        [(across, up)] = project(seen.matrix, goal[None])
        expected = across * rect.width(), (1 - up) * rect.height()
        assert (np.median(columns), np.median(rows)) == pytest.approx(expected, abs=0.03 * rect.width())
    window.session.leave()
    window.hide()


def test_an_object_is_lifted_turned_and_sized_by_mouse_and_numbers_and_both_pages_have_it(
    page, qtbot, workbench
):
    view = page.live.view
    open_tab(qtbot, page, page.objects)

    def crate():
        return page.draft.script().object[0]

    def pull(gesture, by):
        click(button_named(page, gesture))
        start = pixel_of(view, crate().position)
        drag(qtbot, view, start, start + by)

    QTest.mouseClick(view, LEFT, pos=pixel_of(view, crate().position))
    assert page.objects.name.text() == "crate"
    pull("Lift", QPoint(20, -40))
    assert crate().position[:2] == (-0.6, 0.3)
    assert crate().position[2] > 0.76
    pull("Turn", QPoint(60, 0))
    pull("Size", QPoint(-200, 0))
    assert (crate().rpy_degrees, crate().size) == ((0, 0, 30), (0.1, 0.1, 0.1))
    small = is_purple(on_screen(qtbot, view)).sum()
    height = page.objects.numbers["size"].fields[2]
    height.selectAll()
    QTest.keyClicks(height, "0.4\r")
    assert is_purple(on_screen(qtbot, view)).sum() > 2 * small

    QTest.mouseClick(page.objects.held, LEFT, pos=QPoint(8, page.objects.held.height() // 2))
    assert crate().held
    assert view.tracks[0].moving[len(view.stage.scene.actor.links) - 1]
    click(workbench.view.page("Script").save_button)
    assert workbench.view.model.study.read_script().object[0].size == (0.1, 0.1, 0.4)


def test_a_mesh_is_copied_into_the_study_and_a_new_person_hides_nothing(
    page, qtbot, until, tmp_path, monkeypatch
):
    trimesh.creation.box((0.1, 0.1, 0.1)).export(tmp_path / "vase.stl")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "vase.stl"), ""))
    open_tab(qtbot, page, page.objects)
    for text in ("mesh file", "Person, standing"):
        choose(page.objects.add_menu, text)
    assert [(each.name, each.file) for each in page.draft.script().object[1:]] == [
        ("vase", "pool/vase.stl"),
        ("person", None),
    ]
    assert (page.model.study.folder / "pool/vase.stl").exists()
    until(lambda: len(page.review.script.object) == 3)
    assert page.review.hidden[0] < 0.05
    assert page.review.pool.scene.view_azimuth == page.model.study.stored_pool.scene.view_azimuth


def test_trajectories_are_sorted_watched_left_out_and_picked_by_clicking(page, qtbot, until):
    page.browser.sort.setCurrentText("Height")
    page.browser.reverse.setChecked(True)
    highest = np.argsort(-page.model.study.pool.features[:, 0])[:5].tolist()
    assert page.browser.rows.order[:5] == highest
    click_rows(page, 0)
    click(page.browser.leave_button)
    until(lambda: page.browser.leave_button.text() == "Put back")
    click_rows(page, 1, 2, 3)
    picture = on_screen(qtbot, page.live.view)
    assert all(coloured(picture, pane).sum() > 100 for pane in range(3))
    choose(page.browser.use_menu, "A first query")
    click_rows(page, 4)
    choose(page.browser.use_menu, "examples of phase 1")
    click(page.save_button)
    script = page.model.study.read_script()
    assert script.leave_out == (highest[0],)
    assert script.phase[1].preselected == (tuple(highest[1:4]),)
    assert [each.trajectory for each in script.phase[0].examples] == highest[4:]


def test_the_page_loads_no_simulator():
    code = "import sys, sirl_desktop.workbench.stimuli.page; assert not {'mujoco', 'torch'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
