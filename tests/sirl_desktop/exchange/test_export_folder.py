"""What an export may overwrite."""

import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.export import export
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import play, simulate

THREE = '[[phase]]\nkind = "similarity"\nqueries = 3\n'


@pytest.fixture
def new_study(make_study):
    def make():
        study = make_study(THREE)
        play(start_session(study, "Quokka"), study.pool, "typical", 0)
        return study

    return make


def refused(reason, folder, out, *options):
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(SirlError, match=reason):
        export(folder, out, *options)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


@pytest.mark.parametrize("name", ["log.csv", "sessions.csv", "study.xlsx", "answers.json", "about.json"])
def test_the_researchers_own_files_are_never_overwritten(new_study, tmp_path, name):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("date,who\n")
    refused(f"would overwrite {name}", new_study().folder, out)


@pytest.mark.parametrize("with_manifest", [True, False])  # release 0.2.0 wrote none
def test_an_export_replaces_only_its_own_kind_of_its_own_study(new_study, tmp_path, with_manifest):
    study, out, shared = new_study(), tmp_path / "out", tmp_path / "shared"
    simulate(study.folder, 1)
    export(study.folder, out)
    export(study.folder, shared, share=True)
    if not with_manifest:
        for folder in (out, shared):
            for name in ("about.json", "scores.csv", "subscales.csv"):
                (folder / name).unlink()
    refused("of another study", new_study().folder, out)
    refused("of real sessions", study.folder, out, "simulated")
    refused("with real IDs", study.folder, out, "real", True)
    refused("for sharing" if with_manifest else "would overwrite", study.folder, shared)
    log = (out / "log.csv").read_bytes()
    (out / "log.csv").write_text("date,who\n")
    refused(r"would overwrite log\.csv in", study.folder, out)

    (out / "log.csv").write_bytes(log)
    (out / "analysis.R").write_text("mine")
    play(start_session(study, "Wombat"), study.pool, "typical", 0)
    export(study.folder, out)
    assert (b"Wombat" in (out / "log.csv").read_bytes(), (out / "analysis.R").read_text()) == (True, "mine")


def test_an_export_for_sharing_is_renewed_unless_something_else_is_beside_it(new_study, tmp_path):
    study, out = new_study(), tmp_path / "out"
    assert export(study.folder, out, share=True) == export(study.folder, out, share=True)
    (out / "names.txt").write_text("Quokka")
    refused("not empty", study.folder, out, "real", True)
