"""Objects and true features that the script declares."""

import shutil

import numpy as np
import pytest
import trimesh

from learning.errors import SirlError
from sirl_desktop.scene.stage import Stage
from sirl_desktop.study.folder import Study
from tests.sirl_desktop.importing.samples import hand, long_rows, motions, times, write_csv

PHASE = '\n[[phase]]\nkind = "similarity"\nqueries = 4\n'


@pytest.fixture
def study(imported, tmp_path):
    header, *body = long_rows()
    rows = [[*header, "cup_x", "cup_y", "cup_z"], *([*row, row[-1] / 4, 0, 0] for row in body)]
    imported(write_csv(tmp_path / "runs.csv", rows), object=["cup=cup_*"])
    with Study(imported.folder) as opened:
        yield opened


def edit(study, text):
    study.script_path.write_text(text + PHASE)
    return study.read_script()


def box_of(pool, name, trajectory=0):
    stage, bodies = Stage(pool), [body.name for body in pool.scene.bodies for _ in body.links]
    corners = stage.world_corners(stage.poses(pool.states_at(trajectory, np.zeros(1))))[0, bodies.index(name)]
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def test_declared_features_are_what_their_names_say(study):
    edit(
        study,
        """
object = [{ name = "vase", position = [0.5, 0.1, 0.2] }]
feature = [
    { name = "height", kind = "height" },
    { name = "cup", kind = "distance", object = "cup", summary = "min" },
    { name = "vase", kind = "distance", object = "vase", summary = "max", from_above = true },
    { name = "tilt", kind = "tilt", axis = "z", summary = "max" },
    { name = "speed", kind = "speed" },
]
scenario = [{ name = "slow", text = "Slowly", weights = { speed = -1 } }]
""",
    )
    expected = np.array(
        [
            [
                np.trapezoid(path[:, 2], clock) / clock[-1],
                np.linalg.norm(path - (index / 4, 0, 0), axis=1).min(),
                np.linalg.norm(path[:, :2] - (0.5, 0.1), axis=1).max(),
                np.abs(motion[:, 1] + motion[:, 2]).max(),
                np.linalg.norm(np.diff(path, axis=0), axis=1).sum() / clock[-1],
            ]
            for index, motion in enumerate(motions())
            for path, clock in [(hand(motion), times(len(motion)))]
        ]
    )
    np.testing.assert_allclose(
        study.pool.features, (expected - expected.min(0)) / np.ptp(expected, 0), atol=1e-4
    )
    assert not set(study.pool.feature_names) & set(study.pool.channel_names)


def test_objects_stand_where_the_script_says_and_a_recorded_one_follows_its_columns(study):
    channels = study.pool.channel_names
    edit(
        study,
        """
object = [
    { name = "desk", shape = "table", size = [1, 0.6, 0.7], position = [2, 0, -1], rpy_degrees = [0, 0, 90] },
    { name = "cup", shape = "cylinder", size = [0.1, 0.1, 0.2], position = [0, 0, 0.1] },
]
""",
    )
    np.testing.assert_allclose(box_of(study.pool, "desk"), [[1.7, -0.5, -1.7], [2.3, 0.5, -1]], atol=1e-6)
    np.testing.assert_allclose(box_of(study.pool, "cup", 2), [[0.45, -0.05, 0], [0.55, 0.05, 0.2]], atol=1e-6)
    assert Stage(study.pool).ground == pytest.approx(-1)
    assert study.pool.channel_names == channels


def test_a_mesh_comes_from_the_study_and_nowhere_else(study, tmp_path):
    trimesh.creation.box((200, 100, 50)).export(tmp_path / "crate.stl")
    crate = 'object = [{{ name = "crate", shape = "mesh", file = "{}", size = [0.001, 0.001, 0.001] }}]'
    for outside in ("../../crate.stl", (tmp_path / "crate.stl").as_posix(), "pool/missing.stl"):
        with pytest.raises(SirlError, match="not a file within the study"):
            edit(study, crate.format(outside))
    shutil.move(tmp_path / "crate.stl", study.folder / "pool")
    edit(study, crate.format("pool/crate.stl"))
    shutil.copytree(study.folder, tmp_path / "elsewhere")
    (tmp_path / "crane.urdf").unlink()
    with Study(tmp_path / "elsewhere") as copy:
        np.testing.assert_allclose(np.ptp(box_of(copy.pool, "crate"), axis=0), [0.2, 0.1, 0.05], atol=1e-6)
    assert not any(tmp_path.name.encode() in file.read_bytes() for file in study.folder.rglob("*.*"))


def test_an_earlier_script_keeps_its_scene_and_a_broken_one_still_opens(study):
    earlier = edit(study, 'object = [{ name = "crate", position = [1, 0, 0] }]')
    edit(study, 'object = [{ name = "crate", position = [2, 0, 0] }]')
    assert box_of(study.pool_for(earlier), "crate").mean(axis=0) == pytest.approx([1, 0, 0])
    assert box_of(study.pool, "crate").mean(axis=0) == pytest.approx([2, 0, 0])
    study.script_path.write_text("[[object")
    with Study(study.folder) as again:
        assert len(again.stored_pool) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[feature]]\nname = "d"\nkind = "distance"\nobject = "cop"',
            "line 4, feature 1, object: .* use cup",
        ),
        ('[[feature]]\nname = "d"\nkind = "distance"', "an object go together"),
        ('[[object]]\nname = "a"\nposition = [1, 2]', "give three numbers"),
        ('[[object]]\nname = "a"\ncolour = "red"', "write a colour like"),
        ('[[object]]\nname = "a"\ncolor = "#aabbcc"', "write colour"),
        ('[[object]]\nname = "robot"', "is what moves"),
    ],
)
def test_mistakes_are_explained(study, text, message):
    with pytest.raises(SirlError, match=message):
        edit(study, text)
