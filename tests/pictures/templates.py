"""A picture of each template, for the New study dialog."""

from pathlib import Path

from PySide6.QtCore import Qt

from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.view import SceneView
from sirl_desktop.study.folder import Study
from sirl_desktop.study.generating import new_generated_study
from sirl_desktop.study.templates import TEMPLATES, new_study
from tests.benchmarks.application import wait_for

FOLDER = Path(__file__).parents[2] / "resources" / "pictures"
# Two templates share a pool, so each picture names its trajectory.
SHOWN = {"jaco-study": 0, "jaco-active": 12, "jaco-full": 3}


def draw(folder, name):
    with Study(folder) as study:
        view = SceneView(Stage(study.pool))
        view.show_trajectories([SHOWN.get(name, 1)], study.read_script().aids_on(), letters=[""])
    view.resize(1080, 600)
    view.show()
    wait_for(view.frameSwapped)
    view.playback.seek(0.6 * view.playback.duration)
    without_badge = view.picture().copy(60, 0, 960, 600)
    picture = without_badge.scaledToWidth(480, Qt.TransformationMode.SmoothTransformation)
    assert picture.save(str(FOLDER / f"{name}.jpg"), quality=85)
    view.close()


def templates(scratch):
    for name, template in TEMPLATES.items():
        if template.is_generated:
            new_generated_study(scratch / name, "", 10, name)
        else:
            new_study(scratch / name, name)
    new_generated_study(scratch / "generated", "panda", 10)
    for name in {*TEMPLATES, "generated"} - {"demo"}:
        draw(scratch / name, name)
