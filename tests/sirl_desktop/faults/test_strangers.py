"""A study from someone else runs no code, and touches nothing outside its folder."""

import ctypes
import json
import os
import re
import socket
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from safetensors.numpy import save_file

from learning.errors import SirlError
from sirl_desktop.exchange.report import write_report
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.results.records import Result
from sirl_desktop.results.request import Request
from sirl_desktop.results.training import train
from sirl_desktop.study.administration import set_excluded, set_notes
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import End, Page
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import play
from sirl_desktop.workbench.navigation import PAGES
from tests.conftest import cache_of

THREE = '[[phase]]\nkind = "similarity"\nqueries = 3\n'
PCA = Request(methods=("pca",))


@pytest.fixture
def study(make_study):
    study = make_study(THREE)
    play(start_session(study, "P1"), study.pool, "typical", 0)
    secure_answers(study.folder)
    train(study.folder, PCA)
    return study


def alter(study, sql):
    with closing(sqlite3.connect(study.store.path)) as db:
        db.executescript(sql)


def test_no_part_of_a_study_may_be_a_link_out_of_it_or_a_pipe(study, tmp_path):
    (study.folder / "withdrawn.txt").touch()
    (study.folder / "answers.sqlite-journal").touch()
    (study.folder / ".sirl-unfinished-0.lock").touch()
    parts = list(study.folder.rglob("*"))
    assert len(parts) > 15
    for path in parts:
        outside = path.rename(tmp_path / "outside")
        for plant in (outside, os.path.relpath(outside, path.parent), tmp_path / "nowhere", None):
            path.symlink_to(plant) if plant else os.mkfifo(path)
            with pytest.raises(SirlError, match=f"{re.escape(str(path))} is a link"):
                Study(study.folder)
            path.unlink()
        outside.rename(path)


def test_a_link_may_stay_within_the_study_but_not_leave_by_way_of_another(study, tmp_path):
    path, annex = study.folder / "pool" / "pool.json", study.folder / ".git"
    annex.mkdir()
    path.rename(annex / "content")
    path.symlink_to("../.git/content")
    (tmp_path / "shortcut").symlink_to(study.folder)
    (study.folder / "my notes").symlink_to(tmp_path)  # nothing opens this
    with Study(tmp_path / "shortcut") as again:
        again.check()
    for target in ("../my notes/content", "../my notes/../.git/content"):
        (tmp_path / "content").touch()
        path.unlink()
        path.symlink_to(target)
        with pytest.raises(SirlError, match="is a link"):
            Study(study.folder)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TRIGGER swap AFTER INSERT ON answers BEGIN UPDATE answers SET pane = 0; END",
        "DROP TRIGGER forget_embeddings;"
        "CREATE TRIGGER forget_embeddings AFTER INSERT ON withdrawn BEGIN DELETE FROM answers; END",
        "DROP TABLE study; CREATE VIEW STUDY AS "
        "WITH RECURSIVE n(uuid) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT uuid, 1 pool_hash FROM n",
        "DROP TABLE events; CREATE VIRTUAL TABLE events USING fts5(session, phase, kind, at, text)",
    ],
)
def test_a_store_that_would_act_by_itself_is_refused(study, sql):
    alter(study, sql)
    with pytest.raises(SirlError, match="that SIRL Desktop did not make"):
        Study(study.folder)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE study SET uuid = '/../../x'",
        "DELETE FROM study",
        "PRAGMA ignore_check_constraints = ON; UPDATE sessions SET kind = '../../x'",
    ],
)
def test_what_names_a_folder_cannot_be_a_path(study, sql):
    alter(study, sql)
    with pytest.raises(SirlError, match="is damaged"), Study(study.folder) as again:
        again.check()


def test_a_researchers_own_view_stays_and_wal_is_turned_off_again(study):
    alter(study, "CREATE VIEW mine AS SELECT * FROM answers; PRAGMA journal_mode = WAL")
    with Study(study.folder) as again:
        assert again.store.execute("PRAGMA journal_mode") == [("delete",)]
        assert len(again.store.execute("SELECT * FROM mine")) == 3


def test_a_journal_cannot_have_another_file_deleted(study, tmp_path):
    (victim := tmp_path / "thesis-mj0123459AB").write_text("Chapter 1")
    magic, name = bytes.fromhex("d9d505f920a163d7"), str(victim).encode()
    pages = study.store.path.stat().st_size // 4096
    header = (magic + struct.pack(">5I", 0, 0, pages, 512, 4096)).ljust(512, b"\0")
    ending = struct.pack(">I", 262145) + name + struct.pack(">2I", len(name), sum(name)) + magic
    (study.folder / "answers.sqlite-journal").write_bytes(header + ending)
    with pytest.raises(SirlError, match="names another file"):
        Study(study.folder)
    assert victim.exists()


def test_stored_results_choose_no_module_and_odd_ones_count_as_missing(study):
    folder = study.folder / "results" / "real"
    [result] = folder.glob("pca+*.json")
    result.write_text(json.dumps(json.loads(result.read_text()) | {"method": "this:s"}))
    header = {"version": 1, "kind": "this:s", "method": "this:s", "layout": {}}
    save_file({}, folder / "pca.encoder", {"sirl-encoder": json.dumps(header)})
    [odd] = cache_of(study).read_all("*", Result)
    assert odd.label == "this:s"
    assert train(study.folder, PCA)[0].method == "pca"
    assert "this" not in sys.modules

    origin = cache_of(study).latest_fit("pca")[1].model_dump_json()
    for values, metadata in ((np.ones((3, 6)), {"origin": origin}), (np.ones((400, 6)), None)):
        save_file({"embeddings": values}, folder / "pca.embeddings", metadata)
        assert cache_of(study).latest_fit("pca") is None


def test_working_inside_a_study_imports_and_obeys_nothing_in_it(study, tmp_path, qapp):
    marker = tmp_path / "ran"
    for module in ("multiprocessing", "PySide6", "pickle", "signal", "numpy", "sitecustomize"):
        (study.folder / f"{module}.py").write_text(f"open({str(marker)!r}, 'w')")
    (study.folder / "matplotlibrc").write_text("text.usetex: True")
    (program := tmp_path / "program.py").write_text(
        "from sirl_desktop.jobs.job import Job\n"
        "if __name__ == '__main__':\n"
        "    from sirl_desktop.scene.application import start_application\n"
        "    start_application()\n"
        "    Job('sirl_desktop.study.simulation:simulate', '.', 1).result()\n"
        "    from sirl_desktop.exchange.figures import mpl\n"
        "    assert not mpl.rcParams['text.usetex']\n"
    )
    subprocess.run([sys.executable, program], cwd=study.folder, check=True)
    assert not marker.exists()


def test_no_text_makes_a_window_or_the_report_fetch_anything(make_study, tmp_path, workbench, until, qtbot):
    (picture := tmp_path / "p.png").touch()
    libc = ctypes.CDLL(None)
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as opens,  # noqa: PTH123
    ):
        listener.setblocking(False)
        assert libc.inotify_add_watch(opens.fileno(), bytes(picture), 0x20) > 0
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        bait = f"<img src='{picture}'><img src='{url}'> ![a]({picture}) ![b]({url}) [c]({url}) <{url}>"
        study = make_study(
            """
            title = "@"
            words = { confirm = "@", leave = "@", camera_hint = "@", proceed = "@", scenario = "@" }
            scenario = [{ name = "@", text = "@" }]
            condition = [{ name = "@", prompt = "@" }]
            feature = [{ name = "@", kind = "height" }]
            [[phase]]
            kind = "instructions"
            title = "@"
            text = "@"
            examples = [{ trajectory = 0, caption = "@" }]
            [[phase]]
            kind = "questionnaire"
            question = [
                { name = "@", kind = "choice", text = "@", options = ["@", "b"], required = true },
                { name = "b", kind = "likert", text = "@", low = "@" },
            ]
            [[phase]]
            kind = "preference"
            queries = 1
            [[phase]]
            kind = "similarity"
            queries = 6
            """.replace("@", bait)
        )
        window = ParticipantWindow(session := start_session(study, "P1"), study.pool)
        window.show()
        while not isinstance(session.screen, End):
            window.grab()
            session.proceed({bait: bait}) if isinstance(session.screen, Page) else session.answer("choice", 0)
            window.follow_session()
        window.hide()
        window.deleteLater()
        alter(study, f'UPDATE sessions SET participant = "{bait}"')
        set_notes(study, "P1", bait)
        start_session(study, "P2").leave()
        set_excluded(study, "P2", bait)
        write_report(study.folder, report := tmp_path / "report.html")

        workbench.open_study(study.folder)
        until(lambda: workbench.view)
        for name in PAGES:
            workbench.view.page(name)
            qtbot.wait(1)
            until(lambda: not workbench.view.model.reader.busy)
            workbench.grab()

        assert opens.read(99) is None
        with pytest.raises(BlockingIOError):
            listener.accept()
        picture.read_bytes()
        assert opens.read(99)
    html = report.read_text()
    assert "&lt;img" in html
    assert set(re.findall(r"""<\w+[^<>]* (?:src|href)=["'](\w*)""", html)) == {"data"}
