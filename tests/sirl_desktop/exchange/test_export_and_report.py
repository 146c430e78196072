import csv
import re

import numpy as np
import openpyxl
import pytest

from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.report import write_report
from sirl_desktop.results.curve import train_with_curve
from sirl_desktop.results.request import Request
from sirl_desktop.results.training import train
from sirl_desktop.study.administration import set_excluded, set_notes
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import play, simulate
from sirl_desktop.study.withdrawal import withdraw

TYPED = '=1+1, "größer"\n<script>alert(1)</script>'
SCRIPT = """
[[phase]]
kind = "questionnaire"
question = [{ name = "why", kind = "text", text = "Why?" }, { name = "ease", kind = "likert", text = "?" }]

[[phase]]
kind = "similarity"
queries = 2
practice = true

[[phase]]
kind = "similarity"
queries = 6
repeats = 1

[[phase]]
kind = "preference"
queries = 6
allow_tie = true
"""


def take_part(study, participant):
    session = start_session(study, participant)
    session.proceed({"why": TYPED, "ease": "5"})
    session.answer("choice", 0)
    session.undo()
    while isinstance(trial := session.screen, Trial):
        session.answer(
            *(("tie",) if trial.presentation.allow_tie and not trial.query.position else ("choice", 1))
        )


@pytest.fixture
def study(make_study):
    study = make_study(SCRIPT)
    for participant in ("@Zoë-007", "Quokka"):
        take_part(study, participant)
    set_excluded(study, "Quokka", "<b>asleep</b>")
    set_notes(study, "Quokka", "wore a sombrero")
    simulate(study.folder, 1)
    return study


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tables_hold_exactly_what_results_use_and_the_log_everything(study, tmp_path):
    train(study.folder, Request(methods=("pca",)))
    export(study.folder, tmp_path / "out")
    used, out = used_answers(study.store, "real"), tmp_path / "out"
    assert [
        [int(row[name]) for name in ("similar_a", "similar_b", "odd")] for row in rows(out / "similarity.csv")
    ] == used.triplets.tolist()
    assert [
        [int(row["preferred"]), int(row["other"])] for row in rows(out / "preference.csv")
    ] == used.pairs.tolist()
    assert [row["tie"] for row in rows(out / "preference.csv")] == list("100000")
    log = rows(out / "log.csv")
    assert (len(log), sum(row["used"] == "1" for row in log), {row["session_kind"] for row in log}) == (
        32,
        12,
        {"real"},
    )
    assert [int(row["shown_b"]) for row in log if row["used"] == "1" and row["shown_c"]] == used.triplets[
        :, 2
    ].tolist()
    with np.load(out / "answers.npz") as answers, np.load(out / "embeddings.npz") as embeddings:
        assert (answers["triplets"] == used.triplets).all()
        assert embeddings["pca"].shape == (400, 6)
    described = {(row["table"], row["column"]) for row in rows(out / "dictionary.csv") if row["meaning"]}
    tables = [path for path in out.glob("*.csv") if path.stem != "dictionary"]
    headers = {path.stem: path.read_text(encoding="utf-8-sig").splitlines()[0] for path in tables}
    assert described == {(name, column) for name, header in headers.items() for column in header.split(",")}


def test_typed_text_stays_text_in_spreadsheets(study, tmp_path):
    export(study.folder, tmp_path)
    assert (tmp_path / "questionnaire.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    first = rows(tmp_path / "questionnaire.csv")[0]
    assert (first["participant"], first["value"]) == ("'@Zoë-007", f"'{TYPED}")
    cells = list(openpyxl.load_workbook(tmp_path / "study.xlsx")["questionnaire"][2])
    assert (cells[0].value, cells[6].value, cells[6].data_type) == ("@Zoë-007", TYPED, "s")


def test_the_version_for_sharing_has_no_ids_times_or_free_text(study, tmp_path):
    written = export(study.folder, tmp_path / "out", share=True)
    book = openpyxl.load_workbook(tmp_path / "out/study.xlsx")
    texts = [path.read_text(encoding="utf-8-sig") for path in written if path.suffix in (".csv", ".json")]
    with np.load(tmp_path / "out/answers.npz") as answers:
        everything = str([texts, [list(sheet.values) for sheet in book], answers["triplet_participants"]])
    assert not (tmp_path / "out/answers.json").exists()
    assert not re.search(
        r"Zo|Quokka|sombrero|asleep|größer|\d{4}-\d\d-\d\dT|[0-9a-f]{8}-[0-9a-f]{4}-", everything
    )
    assert [row["value"] for row in rows(tmp_path / "out/questionnaire.csv")] == ["5", "5"]


def test_the_report_is_one_file_with_both_sets_of_statistics_and_the_script_change(study, tmp_path):
    study.script_path.write_text(SCRIPT.replace("queries = 6\nrepeats", "queries = 7\nrepeats"))
    take_part(study, "P3")
    figures = write_report(study.folder, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(target.startswith("data:") for target in re.findall(r'(?:src|href)="([^"]*)"', html))
    assert "<script" not in html
    for words in (
        "&lt;script&gt;alert(1)",
        "&lt;b&gt;asleep",
        "Findings without exclusions",
        "excluded ones too: 3 participants",
        "13 similarity and 12 preference answers from 2 participants, after excluding 1",
        "queries from 6 to 7",
        "In 6 or 7 similarity queries",
        "The thesis allowed neither ties",
        "Too few participants",
    ):
        assert words in html
    assert (figures / "stimulus.png").exists()
    assert not [*figures.glob("tpa.*"), *figures.glob("fpe.*")]  # so few answers allow no comparison


def report_text(study, path, kind="real"):
    write_report(study.folder, path, kind)
    return " ".join(re.sub(r"<[^>]*>", " ", path.read_text(encoding="utf-8")).split())


WORDED = """
controls = {{ speed = false }}
scenario = [{{ name = "height", text = "{}" }}]
phase = [{{ kind = "consent", text = "May we?" }}, {{ kind = "preference", queries = {} }}]
"""


def test_the_report_describes_each_participant_by_what_they_were_given(make_study, tmp_path):
    study = make_study(WORDED.format("Keep it **low**.", 8))
    for name in ("P1", "P2", "P3"):
        if name == "P3":
            study.script_path.write_text(WORDED.format("Keep it very high.", 9))
        play(start_session(study, name), study.pool, "typical", 0)
    text = report_text(study, tmp_path / "report.html")
    assert "height Keep it low. 2 height Keep it very high. 1" in text
    assert "In 8 or 9 preference queries" in text
    assert "offered no control of playback speed. " in text
    assert "no embedding was learned" in text
    assert "SIRL-fast" not in text

    (tmp_path / "more.csv").write_text("participant,preferred,other\nX,0,2\nX,3,4\nX,5,6")
    import_answers(study.folder, tmp_path / "more.csv", "real", by_id=False)
    text = report_text(study, tmp_path / "report.html")
    assert "Of these answers, 3 were collected elsewhere" in text
    assert "describes the 3 participants who gave the others. " in text
    assert "In 8 or 9 preference queries" in text
    assert ("Version 2" in text, "Version 3" in text, "Removed" in text) == (True, False, False)


def test_a_new_report_leaves_no_figure_of_someone_who_withdrew(make_study, tmp_path):
    study = make_study(SCRIPT)
    for name in ("P1", "P2"):
        take_part(study, name)
    train_with_curve(study.folder, Request())
    figures = write_report(study.folder, tmp_path / "report.html")
    assert (figures / "tpa-by-participants.svg").exists()
    (figures / "mine.svg").write_text("the researcher's own")
    withdraw(study, "P2")
    write_report(study.folder, tmp_path / "report.html")
    assert (list(figures.glob("*-by-participants.*")), (figures / "mine.svg").exists()) == ([], True)
