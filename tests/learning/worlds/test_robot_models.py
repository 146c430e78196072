"""MJCF, xacro, namespaces and glTF."""

import mujoco
import numpy as np
import pytest
import trimesh

from learning.errors import SirlError
from learning.worlds.kinematics import link_frames
from learning.worlds.robots.loading import load_robot
from learning.worlds.scene import Body
from learning.worlds.solids.mesh_files import read_solids
from learning.worlds.solids.meshes import shape_mesh

MJCF = """<mujoco><compiler angle="degree"/>
  <default><joint axis="0 1 0"/></default>
  <asset><mesh name="wedge" vertex="0 0 0  .3 0 0  0 .2 0  0 0 .1"/></asset>
  <worldbody>
    <body name="cube" pos="2 0 0"><freejoint/><geom size=".1"/></body>
    <body name="upper" pos=".1 0 .5" euler="10 90 30">
      <joint name="pan" axis="0 0 1" pos="0 .1 0" range="-90 90"/><joint name="tilt" pos=".05 0 0" ref="20"/>
      <geom type="capsule" fromto="0 0 0 .3 0 0" size=".02"/>
      <body name="lower" pos=".3 0 0" euler="0 -90 0"><joint name="reach" type="slide" ref=".1"/>
        <geom type="mesh" mesh="wedge"/><geom size="5" group="3"/>
        <site name="tcp" pos="0 0 .2" euler="90 0 0"/>
      </body>
    </body>
  </worldbody></mujoco>"""


def test_an_mjcf_robot_moves_as_mujoco_moves_it(tmp_path):
    (tmp_path / "arm.xml").write_text(MJCF)
    robot, values = load_robot(str(tmp_path / "arm.xml")), {"pan": 0.4, "tilt": -0.7, "reach": 0.25}
    model = mujoco.MjModel.from_xml_string(MJCF)
    data = mujoco.MjData(model)
    data.qpos[7:] = list(values.values())
    mujoco.mj_kinematics(model, data)
    body = Body(name="arm", links=robot.links, joint_channels={name: name for name in values})
    frames = link_frames(body, {name: np.array([value]) for name, value in values.items()})
    for name, true in (
        ("upper", data.body("upper")),
        ("lower", data.body("lower")),
        ("tcp", data.site("tcp")),
    ):
        np.testing.assert_allclose(frames[name].position[0], true.xpos, atol=1e-9)
        np.testing.assert_allclose(frames[name].rotation.ravel(), true.xmat, atol=1e-9)
    links = {link.name: link for link in robot.links}
    assert "cube" not in links
    assert links["pan frame"].limits == pytest.approx((-np.pi / 2, np.pi / 2))
    [wedge] = links["lower"].shapes
    assert shape_mesh(wedge, robot.meshes).vertices.max(axis=0) == pytest.approx([0.3, 0.2, 0.1], abs=1e-5)


def test_a_faulty_mjcf_model_gives_mujocos_reason(tmp_path):
    (tmp_path / "arm.xml").write_text(MJCF.replace('mesh="wedge"', 'mesh="gone"'))
    with pytest.raises(SirlError, match=r"MJCF.*gone"):
        load_robot(str(tmp_path / "arm.xml"))


def test_xacro_is_expanded_with_its_arguments_and_the_packages_beside_it(tmp_path):
    opening = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">'
    for folder in ("parts", "arm/urdf"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "parts/rod.xacro").write_text(
        f'{opening}<xacro:macro name="rod" params="length"><link name="tip"/><joint name="j" type="fixed">'
        '<parent link="base"/><child link="tip"/><origin xyz="0 0 ${2 * length}"/></joint>'
        "</xacro:macro></robot>"
    )
    (path := tmp_path / "arm/urdf/arm.xacro").write_text(
        f'{opening}<xacro:include filename="$(find parts)/rod.xacro"/><link name="base"/>'
        '<xacro:rod length="$(arg size)"/></robot>'
    )
    assert load_robot(f"{path} size:=0.2").links[1].origin.xyz == (0, 0, 0.4)
    with pytest.raises(SirlError, match="argument size"):
        load_robot(str(path))


def test_namespaces_are_ignored_whether_declared_or_not(tmp_path):
    text = (
        '<robot name="r" xmlns="http://www.ros.org"><link name="a"/><gazebo><sensor:camera/></gazebo></robot>'
    )
    (tmp_path / "r.urdf").write_text(text)
    assert [link.name for link in load_robot(str(tmp_path / "r.urdf")).links] == ["a"]


def test_a_gltf_mesh_stands_up(tmp_path):
    trimesh.creation.box((0.1, 1, 0.2)).apply_translation((0, 0.5, 0.1)).export(tmp_path / "tall.glb")
    [mesh] = read_solids(tmp_path / "tall.glb").values()
    assert mesh.vertices.max(axis=0) == pytest.approx([0.05, 0, 1], abs=1e-6)
