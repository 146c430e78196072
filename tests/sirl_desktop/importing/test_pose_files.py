"""Pose text, motion-capture exports, MATLAB files and HDF5 of several layouts."""

import subprocess
import sys

import h5py
import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.transform import Rotation

from learning.extras import installed
from learning.worlds.measures import traced_frames
from tests.sirl_desktop.importing.samples import assert_is_the_sample, hand, motions, times, write_csv

RUNS = [hand(each) for each in motions()]
TURNS = [Rotation.from_euler("xyz", each) for each in motions()]
TIMES = np.concatenate([times(len(each)) for each in RUNS])


def assert_is_the_hand(pool, turned=False):
    frames = traced_frames(pool)
    assert np.diff(pool.starts).tolist() == list(map(len, RUNS))
    np.testing.assert_allclose(frames.position, np.vstack(RUNS), atol=1e-5)
    if turned:
        np.testing.assert_allclose(frames.rotation, Rotation.concatenate(TURNS).as_matrix(), atol=1e-5)


@pytest.mark.parametrize("separator", [" ", "   ", "\t"])
@pytest.mark.parametrize(
    "comments",
    [
        "",
        "recorded in the frame camera_link",
        "poses of the tool in the world frame",  # as many words as columns
        "ground truth\nfile: 'a, b.bag'\ntimestamp tx ty tz qx qy qz qw",
        "format: time [s], x [m], y [m], z [m], qx, qy, qz, qw",
    ],
)
def test_pose_text_may_have_comments_and_the_last_may_be_its_header(imported, tmp_path, comments, separator):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/README.txt").write_text("Recorded on 3 May.\nAsk Zoë.\n", encoding="utf-8")
    for index, (places, turns) in enumerate(zip(RUNS, TURNS, strict=True)):
        rows = np.column_stack([1.7e9 + times(len(places)), places, turns.as_quat()])
        np.savetxt(tmp_path / f"runs/{index}.txt", rows, "%.7f", separator, header=comments)
    for options in ({}, {"time": "0", "hand": "1:8", "quaternion_order": "xyzw"}):
        pool = imported(tmp_path / "runs", robot="", **options)
        assert_is_the_hand(pool, turned=True)
        np.testing.assert_allclose(pool.row_times, TIMES, atol=1e-6)


def test_kitti_matrices_have_y_down(imported, tmp_path):
    for index, places in enumerate(RUNS):
        camera = places[:, [0, 2, 1]] * (1, -1, 1)
        np.savetxt(tmp_path / f"{index}.txt", np.dstack([TURNS[index].as_matrix(), camera]).reshape(-1, 12))
    assert_is_the_hand(imported(*sorted(tmp_path.glob("*.txt")), robot=""))


def test_a_fast_logs_repeated_stamps_are_spread_but_two_bodies_are_not(imported, refused, tmp_path):
    [motion] = motions([600])
    stamps = np.arange(600) // 2
    rows = [["time (ms)", "turn", "lift", "bend"], *np.column_stack([stamps, motion])]
    pool = imported(write_csv(tmp_path / "run.csv", rows), split_every=200)
    np.testing.assert_allclose(pool.times[2], np.arange(200) / 2000, atol=1e-9)
    motion[1::2] = motion[::-2]
    rows[1:] = np.column_stack([stamps, motion])
    assert "must rise" in refused(write_csv(tmp_path / "run.csv", rows), split_every=200)


def test_gaps_in_unused_columns_and_no_break_spaces_in_labels_change_nothing(imported, tmp_path):
    rows = [["episode", "x", "y", "z", *"abcdef"]]
    for index, places in enumerate(RUNS):
        rows += [
            ["run" + " \u00a0"[step % 2] + str(index), *place, *["NA", 1, 2, 3, 4, 5]]
            for step, place in enumerate(places)
        ]
    rows[1][4:] = rows[2][4:] = [""] * 6
    assert_is_the_hand(imported(write_csv(tmp_path / "runs.csv", rows), robot=""))


def test_a_vicon_export_gives_names_units_and_rate(imported, refused, tmp_path):
    for index, places in enumerate(RUNS):
        rows = [["Devices"], [1000], ["", "", "Plate - Force"], ["Frame", "Sub Frame", "Fx"], ["", "", "N"]]
        rows += [[1, part, 0.5] for part in range(300)]
        rows += [
            [],
            ["Trajectories"],
            [200],
            ["", "", "Ann:ELB", "", "", "Ann:WRA", *[""] * 5, "*7", "", "", ""],
        ]
        rows += [
            ["Frame", "Sub Frame", *"XYZXYZ", "X'", "Y'", "Z'", *"XYZ"],
            ["", "", *["mm"] * 6, *["mm/s"] * 3, *["mm"] * 3],
        ]
        for step, place in enumerate(1000 * places):
            rows.append([11 + 2 * step, 0, *(place if step > 2 else [""] * 3), *place, 1, 2, 3, "", "", ""])
        write_csv(tmp_path / f"takes/{index}.csv", [*rows, [], ["Joints"], [200]])
    assert "ann_elb, ann_wra" in refused(tmp_path / "takes", robot="")
    assert "column ann:elb/x has no usable number" in refused(tmp_path / "takes", robot="", hand="ELB")
    for options in ({"hand": "WRA"}, {"hand": "ann_wra"}, {"markers": "all"}):
        pool = imported(tmp_path / "takes", robot="", **options)
        assert_is_the_hand(pool)
    assert pool.times[0] == pytest.approx(np.arange(5) / 100)
    assert "which have gaps: ann_elb" in imported.account


def test_a_motive_export_gives_names_and_units_and_has_y_up(imported, tmp_path):
    to_file = Rotation.from_euler("x", -90, degrees=True)
    for index, places in enumerate(RUNS):
        rows = [
            [
                "Format Version",
                1.23,
                "Take Notes",
                "",
                "Export Frame Rate",
                120,
                "Length Units",
                "Centimeters",
            ],
            [],
            ["", "Type", *["Rigid Body"] * 8, *["Rigid Body Marker"] * 3, *["Marker"] * 6],
            ["", "Name", *["Tool"] * 8, *["Tool:Marker1"] * 6, *["Unlabeled 1001"] * 3],
            ["", "ID", *[1] * 8, *["9F:D8"] * 9],
            ["", "", *["Rotation"] * 4, *["Position"] * 3, "Mean Marker Error", *["Position"] * 9],
            ["Frame", "Time (Seconds)", *"XYZWXYZ", "", *"XYZXYZXYZ"],
        ]
        values = np.column_stack(
            [times(len(places)), (to_file * TURNS[index]).as_quat(), 100 * to_file.apply(places)]
        )
        rows += [[frame, *row, 0.1, 1, 2, 3, *[""] * 6] for frame, row in enumerate(values)]
        write_csv(tmp_path / f"takes/{index}.csv", rows)
    pool = imported(tmp_path / "takes", robot="", hand="Tool")
    assert_is_the_hand(pool, turned=True)
    np.testing.assert_allclose(pool.row_times, TIMES, atol=1e-6)
    assert "tool/position/x" in imported.account


def cells(items):
    array = np.empty((1, len(items)), object)
    for index, item in enumerate(items):
        array[0, index] = item
    return array


def test_matlab_cells_of_structs_or_of_matrices_hold_a_trajectory_each(imported, tmp_path):
    structs = [{"pos": run.T, "t": times(len(run))[None], "dt": 0.1, "name": "a"} for run in RUNS]
    savemat(tmp_path / "structs.mat", {"demos": cells(structs), "dt": 0.1}, do_compression=True)
    pool = imported(tmp_path / "structs.mat", robot="", hand="pos")
    assert_is_the_hand(pool)
    np.testing.assert_allclose(pool.row_times, TIMES, atol=1e-6)
    assert pool.source_ids == ("1", "2", "3", "4")
    savemat(tmp_path / "matrices.mat", {"q": cells(motions())})
    assert_is_the_sample(imported(tmp_path / "matrices.mat"), timed=False)


def test_a_matlab_stack_in_another_order_is_asked_about(imported, refused, tmp_path):
    stack = np.array(motions([20] * 4))
    for order in ((1, 2, 0), (2, 1, 0)):
        savemat(tmp_path / "stack.mat", {"q": stack.transpose(order)})
        assert "--axes" in refused(tmp_path / "stack.mat")
    assert np.array_equal(
        imported(tmp_path / "stack.mat", axes="columns,steps,trajectories").states, np.vstack(stack)
    )
    (tmp_path / "stack.mat").write_bytes(b"version https://git-lfs.github.com/spec/v1\n" * 9)
    assert "stack.mat is not a MATLAB file" in refused(tmp_path / "stack.mat")


def test_matlab_7_3_is_transposed_hdf5_with_references(imported, tmp_path):
    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512) as file:
        runs = [
            file.create_dataset(f"#refs#/{name}", data=run.T) for name, run in zip("dcba", RUNS, strict=True)
        ]
        file.create_dataset("pos", data=[[each.ref] for each in runs], dtype=h5py.ref_dtype)
    with (tmp_path / "new.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert_is_the_hand(imported(tmp_path / "new.mat", robot="", hand="pos"))


def test_hdf5_of_any_layout_is_read_by_naming_its_arrays(imported, refused, tmp_path):
    with h5py.File(tmp_path / "groups.h5", "w") as groups, h5py.File(tmp_path / "flat.h5", "w") as flat:
        for index, run in zip((0, 1, 2, 10), RUNS, strict=True):
            groups[f"traj_{index}/obs/tcp"], groups[f"traj_{index}/obs/rgb"] = (
                run,
                np.zeros((len(run), 4, 4, 3)),
            )
            groups[f"traj_{index}/actions"] = groups[f"traj_{index}/rewards"] = run[1:]
        flat["data/state"], flat["meta/episode_ends"] = np.vstack(RUNS), np.cumsum(list(map(len, RUNS)))
    assert "obs/tcp/0:3" in refused(tmp_path / "groups.h5", robot="")
    assert_is_the_hand(imported(tmp_path / "groups.h5", robot="", hand="obs/tcp"))
    assert_is_the_hand(imported(tmp_path / "flat.h5", robot="", hand="data/state"))


def test_aloha_is_recognised(imported, tmp_path):
    (tmp_path / "set").mkdir()
    for index, motion in enumerate(motions()):
        with h5py.File(tmp_path / f"set/episode_{index}.hdf5", "w") as file:
            file["observations/qpos"], file["observations/qvel"], file["action"] = motion, -motion, motion / 2
            file["observations/images/top"] = np.zeros((len(motion), 9000), np.uint8)
            file["compress_len"] = np.zeros((4, len(motion)))
    pool = imported(tmp_path / "set")
    assert_is_the_sample(pool, timed=False)
    assert (pool.source_ids[1], pool.row_times[1]) == ("episode_1", 0.02)


RECORD_WITH_ROBOSUITE = """
import json, sys
import h5py, numpy as np
from learning.worlds.robosuite.headless import robosuite
from robosuite.scripts.collect_human_demonstrations import gather_demonstrations_as_hdf5
from robosuite.wrappers import DataCollectionWrapper

folder, seen = sys.argv[1], []
blind = {"has_offscreen_renderer": False, "use_camera_obs": False}
task = robosuite.make("Lift", robots="Panda", hard_reset=False, **blind)
task._check_success = lambda: True  # only successful episodes are saved
recorder = DataCollectionWrapper(task, folder + "/raw")
for episode in range(3):
    recorder.reset()
    seen.append([recorder.step(np.full(7, 0.3 * episode - 0.4))[0] for _ in range(5)])
recorder.close()
gather_demonstrations_as_hdf5(folder + "/raw", folder, "{}")
with h5py.File(folder + "/low_dim.hdf5", "w") as file:  # as robomimic lays out robosuite's observations
    file.create_group("data").attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 20}})
    for index, steps in enumerate(seen):
        for key in steps[0]:
            file[f"data/demo_{index}/obs/{key}"] = np.array([step[key] for step in steps])
np.save(folder + "/hand.npy", [[step["robot0_eef_pos"] for step in steps] for steps in seen])
"""


@pytest.mark.skipif(not (installed("robosuite") and installed("pybullet_data")), reason="needs two extras")
def test_what_robosuite_itself_records_puts_the_hand_where_it_was(imported, tmp_path):
    subprocess.run([sys.executable, "-c", RECORD_WITH_ROBOSUITE, tmp_path], check=True, capture_output=True)
    true = np.load(tmp_path / "hand.npy")
    observed = traced_frames(imported(tmp_path / "low_dim.hdf5", robot=""))
    np.testing.assert_allclose(observed.position, np.vstack(true), atol=1e-6)
    # The raw states begin one step earlier, and are saved in no set order.
    drawn = traced_frames(imported(tmp_path / "demo.hdf5", robot="panda")).position.reshape(3, 5, 3)
    gaps = np.linalg.norm(drawn[:, None, 1:] - true[None, :, :-1], axis=3).max(axis=2)
    assert gaps.min(axis=0).max() < 0.01  # robosuite's grip point is 8 mm from the URDF's
