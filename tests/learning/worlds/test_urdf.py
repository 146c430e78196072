import numpy as np
import pybullet
import pybullet_data
import pytest
import trimesh

from learning.errors import SirlError
from learning.worlds.kinematics import link_frames
from learning.worlds.robots.loading import TRIANGLES, load_robot
from learning.worlds.scene import Body
from learning.worlds.solids.mesh_repair import area_vectors, drawable
from learning.worlds.solids.meshes import Mesh, merge, shape_mesh


def robot_with(folder, visual, more=""):
    folder.mkdir(parents=True, exist_ok=True)
    text = f'<robot name="r"><link name="base"><visual>{visual}</visual></link>{more}</robot>'
    (folder / "robot.urdf").write_text(text)
    return load_robot(str(folder / "robot.urdf"))


def volume(mesh):
    """Positive where faces point outwards."""
    return (mesh.vertices[mesh.faces[:, 0]] * area_vectors(mesh)).sum() / 3


def joint(kind="revolute", parent="base", child="arm", inside=""):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{child}" type="{kind}">{ends}{inside}</joint>'


@pytest.mark.parametrize(
    ("name", "file"), [("panda", "franka_panda/panda.urdf"), ("kuka", "kuka_iiwa/model.urdf")]
)
def test_a_named_robot_is_light_and_moves_as_in_pybullet(name, file):
    robot = load_robot(name)
    assert 0.5 * TRIANGLES < sum(len(mesh.faces) for mesh in robot.meshes.values()) < 1.3 * TRIANGLES
    limited = [link for link in robot.links if link.limits]
    random = np.random.default_rng(0)
    values = {link.joint: random.uniform(*link.limits, 1) for link in limited}
    frames = link_frames(
        Body(name=name, links=robot.links, joint_channels={each: each for each in values}), values
    )
    client = pybullet.connect(pybullet.DIRECT)
    try:
        body = pybullet.loadURDF(f"{pybullet_data.getDataPath()}/{file}", physicsClientId=client)
        for index in range(pybullet.getNumJoints(body, client)):
            info = pybullet.getJointInfo(body, index, client)
            pybullet.resetJointState(
                body, index, values.get(info[1].decode(), [0])[0], physicsClientId=client
            )
            position = pybullet.getLinkState(
                body, index, computeForwardKinematics=True, physicsClientId=client
            )[4]
            assert frames[info[12].decode()].position[0] == pytest.approx(position, abs=1e-5)
    finally:
        pybullet.disconnect(client)


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae", "ply", "glb"])
def test_a_package_mesh_is_found_scaled_and_mirrored_right_side_out(tmp_path, suffix):
    (tmp_path / "src/parts/meshes").mkdir(parents=True)
    trimesh.creation.box((100, 200, 300)).apply_translation((50, 0, 0)).export(
        tmp_path / f"src/parts/meshes/a.{suffix}"
    )
    robot = robot_with(
        tmp_path / "src/arm/urdf",
        f'<geometry><mesh filename="package://parts/meshes/a.{suffix}" scale="-0.001 0.001 0.001"/>'
        '</geometry><material name="red"/>',
        '<material name="red"><color rgba="1 0 0 1"/></material>',
    )
    [shape] = robot.links[0].shapes
    mesh = shape_mesh(shape, robot.meshes)
    assert mesh.vertices.min(axis=0) == pytest.approx(
        [-0.1, -0.15, -0.1] if suffix == "glb" else [-0.1, -0.1, -0.15]
    )
    assert volume(mesh) == pytest.approx(0.006)
    assert shape.colour == (1, 0, 0)


def test_collada_states_its_own_unit(tmp_path):
    text = trimesh.creation.box((100, 100, 100)).export(file_type="dae").decode()
    (tmp_path / "a.dae").write_text(text.replace("</asset>", '<unit name="mm" meter="0.001"/></asset>', 1))
    [mesh] = robot_with(tmp_path, '<geometry><mesh filename="a.dae"/></geometry>').meshes.values()
    assert volume(mesh) == pytest.approx(0.001)


def test_primitives_and_a_joint_that_follows_another(tmp_path):
    slide = '<axis xyz="0 1 0"/><limit upper="1"/>'
    follow = '<mimic joint="left" multiplier="-2" offset="0.1"/>'
    joints = joint("prismatic", child="left", inside=slide) + joint(
        "prismatic", child="right", inside=slide + follow
    )
    cylinder = '<geometry><cylinder radius="0.1" length="0.5"/></geometry>'
    robot = robot_with(tmp_path, cylinder, f'<link name="left"/><link name="right"/>{joints}')
    assert np.ptp(shape_mesh(robot.links[0].shapes[0], {}).vertices, axis=0) == pytest.approx([0.2, 0.2, 0.5])
    frames = link_frames(
        Body(name="r", links=robot.links, joint_channels={"left": "q"}), {"q": np.array([0.3])}
    )
    assert frames["right"].position[0] == pytest.approx([0, -0.5, 0])


def test_repair_mends_winding_keeps_edges_sharp_and_backs_a_sheet():
    cube = trimesh.creation.box()
    faces = np.where(np.arange(12)[:, None] % 3, cube.faces[:, ::-1], cube.faces)
    mended = drawable(Mesh(cube.vertices, faces), 100)
    assert volume(mended) == pytest.approx(1)
    assert np.abs(mended.normals()).max(axis=1) == pytest.approx(1)
    sheet = drawable(Mesh(cube.vertices, cube.faces[cube.facets[0]]), 100)
    assert len(sheet.faces) == 4
    assert np.abs(area_vectors(sheet).sum(axis=0)).max() == 0


def test_repair_keeps_the_form_within_the_budget_even_with_hundreds_of_screws():
    ball, screw = trimesh.creation.icosphere(5), trimesh.creation.box([0.002] * 3)
    light = drawable(Mesh(ball.vertices, ball.faces), 500)
    assert volume(light) == pytest.approx(4 / 3 * np.pi, rel=0.03)
    assert np.quantile((light.normals() * light.vertices).sum(axis=1), 0.05) > 0.95
    screws = (Mesh(screw.vertices + 1.1 * place, screw.faces) for place in ball.vertices[:600])
    assert len(drawable(merge([Mesh(ball.vertices, ball.faces), *screws]), 500).faces) <= 750


SPHERE, ARM = '<geometry><sphere radius="1"/></geometry>', '<link name="arm"/>'


@pytest.mark.parametrize(
    ("visual", "more", "cause"),
    [
        ('<geometry><mesh filename="package://p/gone.stl"/></geometry>', "", "package://p/gone.stl"),
        ('<geometry><mesh filename="robot.urdf"/></geometry>', "", "not a mesh"),
        ('<geometry><box size="1 1"/></geometry>', "", "should hold 3 numbers"),
        ('<geometry><sphere radius="${r}"/></geometry>', "", "xacro"),
        ("<geometry>", "", "mismatched tag"),
        (SPHERE, joint(), "link 'arm' that is not there"),
        (SPHERE, ARM, "no joint connects"),
        (SPHERE, ARM + joint() + joint(parent="arm", child="base"), "loop"),
        (SPHERE, ARM + joint(inside='<axis xyz="0 0 0"/>'), "zero length"),
    ],
)
def test_an_unusable_urdf_names_the_cause(tmp_path, visual, more, cause):
    with pytest.raises(SirlError, match=cause):
        robot_with(tmp_path, visual, more)


def test_a_file_address_with_a_drive_letter_loses_its_leading_slash(tmp_path):
    # Where there are no drives, a folder beside the URDF stands in for one.
    mesh = tmp_path / "a.stl" if tmp_path.drive else tmp_path / "C:" / "a.stl"
    mesh.parent.mkdir(exist_ok=True)
    trimesh.creation.box((1, 1, 1)).export(mesh)
    address = mesh.as_uri() if tmp_path.drive else "file:///C:/a.stl"
    assert len(robot_with(tmp_path, f'<geometry><mesh filename="{address}"/></geometry>').meshes) == 1
