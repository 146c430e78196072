"""The command line and the wizard, as a researcher uses them."""

import json
import shlex
import shutil

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.pool.files import pool_hash
from sirl_desktop.workbench.importing.answers_dialog import AnswersDialog
from sirl_desktop.workbench.importing.wizard import ImportWizard
from tests.sirl_desktop.driving import PATIENCE_MS, button_named, click, coloured, in_next_dialog, on_screen
from tests.sirl_desktop.importing.samples import (
    JOINTS,
    assert_is_the_sample,
    motions,
    pool_of,
    times,
    write_csv,
)

SCRIPT = """
feature = [{ name = "height", kind = "height" }, { name = "speed", kind = "speed" }]
phase = [{ kind = "similarity", queries = 40 }, { kind = "preference", queries = 20 }]
"""


def test_a_fresh_copy_with_imported_answers_gives_the_same_results(sirl, crane, tmp_path):
    files = [
        write_csv(tmp_path / f"{index}.csv", [["t", *JOINTS], *np.column_stack([times(len(each)), each])])
        for index, each in enumerate(motions([5, 8, 6] * 10))
    ]
    first, second = tmp_path / "first", tmp_path / "second"
    assert (
        "30 trajectories of 5 to 8 steps"
        in sirl("new", first, "--trajectories", *files, "--robot", crane).stdout
    )
    (first / "study.toml").write_text(SCRIPT)
    shutil.copytree(first, second)
    sirl("simulate", first, "--participants", 3)
    sirl("export", first, tmp_path / "out", "--kind", "simulated")
    assert "Added 180 answers and 3 sessions" in sirl("import-answers", second, tmp_path / "out").stdout
    results = []
    for study in (first, second):
        sirl("train", study, "--kind", "simulated")
        [stored] = (study / "results").rglob("sirl-fast+*.json")
        results.append(json.loads(stored.read_text()))
        del results[-1]["origin"]["made_at"]
    assert results[0] == results[1]
    assert results[0]["fpe"] < results[0]["fpe_of_mean"]


def test_options_that_do_not_go_together_are_explained(sirl, tmp_path):
    assert "--trajectories" in sirl("new", tmp_path / "s", "--robot", "jaco", fails=True).stderr
    wrong = sirl("new", tmp_path / "s", "--trajectories", tmp_path, "--angle-unit", "turns", fails=True)
    assert "--angle-unit should be" in wrong.stderr
    assert not (tmp_path / "s").exists()


def test_the_wizard_asks_previews_and_makes_what_its_command_makes(
    qtbot, workbench, crane, sirl, tmp_path, monkeypatch
):
    np.savez(tmp_path / "runs.npz", *(np.degrees(each) for each in motions()))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "runs.npz")], ""))

    def use(wizard):
        def asks(words):
            qtbot.waitUntil(lambda: words in wizard.question.text(), timeout=PATIENCE_MS)
            assert not wizard.create_button.isEnabled()

        click(button_named(wizard, "Choose files"))
        asks("What do the columns hold?")
        QTest.keyClicks(wizard.form.fields["robot"], crane)
        asks("Answer under “Joints”")
        QTest.keyClick(wizard.columns.tree, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        click(wizard.columns.buttons["joints"])
        asks("Answer under “Angles”")
        QTest.keyClicks(wizard.form.fields["angle_unit"], "d")
        qtbot.waitUntil(wizard.create_button.isEnabled, timeout=PATIENCE_MS)
        picture = on_screen(qtbot, wizard.preview.player.view)
        assert all(coloured(picture, pane).sum() > 100 for pane in range(3))
        wizard.destination.location.setText(str(tmp_path))
        click(button_named(wizard, "Copy as a command"))
        click(wizard.create_button)

    in_next_dialog(use)
    click(button_named(workbench, "Use your own trajectories"))
    qtbot.waitUntil(lambda: workbench.view is not None, timeout=PATIENCE_MS)
    study = workbench.view.model.study
    assert_is_the_sample(study.pool, timed=False)
    sirl("new", tmp_path / "typed", *shlex.split(QApplication.clipboard().text())[3:])
    assert pool_hash(pool_of(tmp_path / "typed")) == study.store.pool_hash

    table = write_csv(tmp_path / "t.csv", [["participant", "preferred", "other"], ["P1", 3, 0]])
    dialog = AnswersDialog(study.folder, workbench)
    dialog.show()
    QTest.keyClicks(dialog.path, str(table))
    QTest.keyClicks(dialog.kind, "p")
    with qtbot.waitSignal(dialog.accepted, timeout=PATIENCE_MS):
        click(dialog.import_button)
    assert used_answers(study.store, "pilot").pairs.tolist() == [[3, 0]]


def test_cancelling_removes_a_half_written_study(qtbot, workbench, crane, tmp_path):
    np.savez(tmp_path / "runs.npz", *motions())
    wizard = ImportWizard(workbench)
    wizard.show()
    for option, text in (("robot", crane), ("joints", "0:3")):
        wizard.form.set_text(option, text)
    wizard.use([tmp_path / "runs.npz"])
    wizard.destination.location.setText(str(tmp_path / "studies"))
    qtbot.waitUntil(wizard.create_button.isEnabled, timeout=PATIENCE_MS)
    click(wizard.create_button)
    (tmp_path / "studies/.my-study.unfinished/pool").mkdir(parents=True)  # as far as the job might have got
    click(wizard.creating.cancel_button)
    assert not list((tmp_path / "studies").iterdir())
    wizard.reject()
