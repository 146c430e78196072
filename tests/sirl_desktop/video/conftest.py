import shutil

import pytest

from sirl_desktop.study.folder import Study
from tests.sirl_desktop.video.filming import imported, lab_files

SCRIPT = """
[[phase]]
kind = "similarity"
queries = 3
"""


@pytest.fixture(scope="session")
def first_import(tmp_path_factory):
    """The lab's own files are deleted, so every test also shows that the study needs none of them."""
    folder = tmp_path_factory.mktemp("video")
    imported(folder / "study", lab_files(folder / "lab"), folder / "lab" / "clips")
    shutil.rmtree(folder / "lab")
    return folder / "study"


@pytest.fixture
def study(first_import, tmp_path):
    """A copy of a study with four clips, of 30, 45, 15 and 24 frames."""
    with Study(shutil.copytree(first_import, tmp_path / "a copy")) as opened:
        opened.script_path.write_text(SCRIPT)
        yield opened
