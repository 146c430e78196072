import io
import json
import zipfile

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from learning.worlds.measures import traced_frames
from sirl_desktop.exchange import limits
from sirl_desktop.exchange.trajectories.formats.bags import chunks as bag_chunks
from tests.sirl_desktop.importing.samples import JOINTS, assert_is_the_sample, hand, motions, times


def test_npz_with_an_array_for_each_trajectory(imported, tmp_path):
    np.savez_compressed(tmp_path / "runs.npz", *motions())
    assert_is_the_sample(imported(tmp_path / "runs.npz", joints="0:3"), timed=False)


def test_npz_of_named_arrays_in_a_file_each(imported, tmp_path):
    for index, motion in enumerate(motions()):
        np.savez(tmp_path / f"{index}.npz", qpos=motion, qvel=motion * 9, time=times(len(motion)))
    assert_is_the_sample(imported(*sorted(tmp_path.glob("*.npz"))))


def test_npz_of_stacked_arrays_with_an_object_that_moves_between_trajectories(imported, tmp_path):
    stacked, cups = np.array(motions([6] * 4)), np.arange(12).reshape(4, 3) / 16
    np.savez(
        tmp_path / "runs.npz",
        states=stacked[..., ::-1],
        channel_names=JOINTS[::-1],
        t=times(6),
        cup=cups[:, :2],
    )
    assert np.array_equal(imported(tmp_path / "runs.npz", joints="states/*").states, np.vstack(stacked))
    np.savez(tmp_path / "runs.npz", joints=stacked, times=np.tile(times(6), (4, 1)), cup=cups)
    pool = imported(tmp_path / "runs.npz", object=["cup=cup"])
    assert np.array_equal(pool.states[:, 3:], np.repeat(cups, 6, axis=0))
    assert np.array_equal(pool.times[2], times(6))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["runs.npy", "runs.npz", "runs.pkl"])
def test_a_pickle_is_never_loaded(refused, tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        (np.savez if name.endswith("npz") else np.save)(file, np.array([Trap(tmp_path / "ran")]))
    assert "never loaded" in refused(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_non_finite_value_in_an_array_is_named_unless_its_column_is_unused(imported, refused, tmp_path):
    stacked = np.dstack([motions([6] * 4), np.full((4, 6), np.nan)])
    np.save(tmp_path / "runs.npy", stacked)
    assert len(imported(tmp_path / "runs.npy", joints="0:3")) == 4
    stacked[2, 4, 1] = -np.inf
    np.save(tmp_path / "runs.npy", stacked)
    assert "Trajectory 2, step 4, column 1" in refused(tmp_path / "runs.npy", joints="0:3")


def test_what_would_unpack_to_too_much_is_refused_unread(refused, tmp_path, monkeypatch):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**4, 7)}
    )
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("states.npy", header.getvalue())
    assert "70,000,000,000 values" in refused(tmp_path / "huge.npz")
    with h5py.File(tmp_path / "huge.hdf5", "w") as file:
        file.create_dataset("data/demo_0/obs/robot0_joint_pos", (10**9, 7), "f8", chunks=(100, 7))
    assert "7,000,000,000 values" in refused(tmp_path / "huge.hdf5")
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    np.savez_compressed(tmp_path / "zeros.npz", np.zeros((100, 100, 7)))
    assert (tmp_path / "zeros.npz").stat().st_size < 2000
    assert "bytes once unpacked" in refused(tmp_path / "zeros.npz")


@pytest.mark.parametrize("name", ["runs.npy", "runs.npz", "runs.hdf5", "runs.bag", "runs.mcap", "runs.db3"])
@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n" * 9])
def test_a_damaged_file_is_named(refused, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert f"{name} is not" in refused(tmp_path / name)


def test_robomimic_needs_no_options_and_the_robot_is_put_where_the_hand_says(imported, tmp_path):
    base = np.array([-0.56, 0, 0.912])
    with h5py.File(tmp_path / "low_dim.hdf5", "w") as file:
        file.create_group("data").attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 20}})
        for index, motion in zip((0, 1, 2, 10), motions(), strict=True):
            demo = file.create_group(f"data/demo_{index}")
            demo["rewards"], demo["obs/robot0_joint_pos"] = np.ones(len(motion)), motion
            demo["obs/robot0_eef_pos"] = hand(motion, jib=0.27) + base
            demo["obs/robot0_eef_quat"] = Rotation.from_euler("z", motion[:, :1]).as_quat()
            demo["obs/agentview_image"] = np.zeros((len(motion), 8, 8, 3), np.uint8)
    pool = imported(tmp_path / "low_dim.hdf5")
    assert_is_the_sample(pool, timed=False)
    assert pool.source_ids[-1] == "demo_10"
    assert pool.row_times[4] == pytest.approx(0.2)
    assert pool.scene.actor.origin.xyz == pytest.approx(base)
    np.testing.assert_allclose(
        traced_frames(pool).position, hand(np.vstack(motions()), 0.27) + base, atol=1e-4
    )
    marker = imported(tmp_path / "low_dim.hdf5", robot="")
    np.testing.assert_allclose(traced_frames(marker).position, traced_frames(pool).position, atol=1e-4)


def write_lerobot(folder, version, names):
    tables = []
    for index, motion in enumerate(motions()):
        state = np.column_stack([np.degrees(motion), np.full(len(motion), 25)]).tolist()
        kind = pa.list_(pa.float64(), 4 if version == "v3.0" else -1)
        columns = {
            "action": pa.array(np.zeros((len(motion), 4)).tolist(), kind),
            "observation.state": pa.array(state, kind),
        }
        counters = {"timestamp": times(len(motion)), "frame_index": range(len(motion))}
        tables.append(pa.table(columns | counters | {"episode_index": [index] * len(motion)}))
    files = {"file-000": pa.concat_tables(tables)} if version == "v3.0" else dict(enumerate(tables))
    for part in ("meta", "data/chunk-000"):
        (folder / part).mkdir(parents=True)
    for name, table in files.items():
        pq.write_table(table, folder / f"data/chunk-000/{name}.parquet")
    features = dict.fromkeys(("action", "observation.state"), {"names": names})  # noqa: RUF024
    (folder / "meta/info.json").write_text(json.dumps({"codebase_version": version, "features": features}))
    return folder


NAMES = [f"{joint}.pos" for joint in (*JOINTS, "gripper")]


@pytest.mark.parametrize(
    ("version", "names"),
    [
        ("v2.1", {"motors": NAMES}),
        ("v3.0", NAMES),
        ("v2.1", [NAMES]),
        ("v3.0", {NAMES[at]: at for at in (2, 0, 3, 1)}),
    ],
)
def test_lerobot_uses_the_state_and_asks_for_robot_and_unit(imported, refused, tmp_path, version, names):
    folder = write_lerobot(tmp_path / "set", version, names)
    assert "Which robot" in refused(folder, robot="")
    assert "--angle-unit" in refused(folder)
    pool = imported(folder, angle_unit="deg")
    assert_is_the_sample(pool)  # from the middle of its range, the lift would pass its limit
    assert pool.named(pool.states)["gripper"] == pytest.approx(0.25 * 0.8)
    bend = imported(folder, angle_unit="percent").states[:, 2]
    assert bend == pytest.approx(np.degrees(np.vstack(motions())[:, 2]) / 100 * 2)


def test_a_lerobot_state_without_names_is_not_taken_for_joints(refused, tmp_path):
    assert "Which columns" in refused(write_lerobot(tmp_path / "set", "v3.0", None), angle_unit="deg")


def write_bag(path, motion, storage, topics=("/joint_states",), packing=""):
    types = get_typestore(Stores.ROS1_NOETIC if storage == "ros1" else Stores.ROS2_HUMBLE)
    kind, empty = "sensor_msgs/msg/JointState", np.empty(0)

    def message(nanoseconds, names, positions):
        stamp = types.types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
        header = types.types["std_msgs/msg/Header"](*[0] * (storage == "ros1"), stamp, "")
        state = types.types[kind](header, list(names), np.array(positions), empty, empty)
        return (types.serialize_ros1 if storage == "ros1" else types.serialize_cdr)(state, kind)

    if storage == "ros1":
        writer = rosbag1.Writer(path.with_suffix(".bag"))
        writer.set_compression(writer.CompressionFormat[packing or "BZ2"])
    else:
        plugin = rosbag2.StoragePlugin.MCAP if storage == "mcap" else rosbag2.StoragePlugin.SQLITE3
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if storage == "zstd" or packing:
            writer.set_compression(rosbag2.CompressionMode[packing or "FILE"], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for topic in topics:
            connection = writer.add_connection(topic, kind, typestore=types)
            for step, (time, angles) in enumerate(zip(times(len(motion)), motion, strict=True)):
                now, order = 1_700_000_000 * 10**9 + int(time * 1e9), -1 if step % 2 else 1
                writer.write(connection, now + 1000 * step, message(now, JOINTS[::order], angles[::order]))
                writer.write(connection, now + 10**7, message(now + 10**7, ["gripper"], [step / 10]))


@pytest.mark.parametrize("storage", ["ros1", "sqlite", "mcap", "zstd"])
def test_bags_are_read_by_joint_name_with_a_gripper_that_publishes_apart(imported, tmp_path, storage):
    (tmp_path / "bags").mkdir()
    for index, motion in enumerate(motions()):
        write_bag(tmp_path / "bags" / f"run{index}", motion, storage)
    pool = imported(tmp_path / "bags")
    assert_is_the_sample(pool)
    assert pool.states[:5, 3] == pytest.approx([0, 0, 0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    ("storage", "packing"), [("ros1", "BZ2"), ("ros1", "LZ4"), ("mcap", "STORAGE"), ("sqlite", "MESSAGE")]
)
def test_what_is_compressed_within_a_bag_is_read_up_to_a_limit(
    imported, refused, tmp_path, monkeypatch, storage, packing
):
    (tmp_path / "bags").mkdir()
    for index, motion in enumerate(motions()):
        write_bag(tmp_path / "bags" / f"run{index}", motion, storage, packing=packing)
    assert_is_the_sample(imported(tmp_path / "bags"))
    monkeypatch.setattr(bag_chunks, "MAX_CHUNK_BYTES", 50)
    assert "once unpacked, and the limit is 50." in refused(tmp_path / "bags")


def test_a_bag_with_two_topics_asks_and_a_packed_one_has_a_limit(imported, refused, tmp_path, monkeypatch):
    write_bag(tmp_path / "run", motions([12])[0], "zstd", ("/left", "/right"))
    assert "/left, /right" in refused(tmp_path / "run")
    assert len(imported(tmp_path / "run", topic="left", split_every=4)) == 3
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert "once unpacked" in refused(tmp_path / "run", topic="left")
