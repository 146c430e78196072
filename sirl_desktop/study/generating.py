"""Jobs that make a study with a generated pool, or generate its pool again. They return an account."""

import shutil
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from learning.errors import SirlError
from learning.worlds.generating.arm import Arm, arm_scene
from learning.worlds.generating.design import MOST_TRAJECTORIES, Design
from learning.worlds.generating.usual import facing, ground_height, usual_design
from learning.worlds.jaco import layout as jaco
from learning.worlds.robots.loading import Robot, load_robot
from sirl_desktop.disk.atomic import write_text
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.study.editing import ScriptDraft, toml_item
from sirl_desktop.study.folder import Study, create_study, require_vacant
from sirl_desktop.study.pool.files import pool_hash
from sirl_desktop.study.pool.generation import contacts_in, generate_pool
from sirl_desktop.study.pool.origin import is_generated
from sirl_desktop.study.pool.replacing import abandon_replacing, begin_replacing, finish_replacing
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.store.backups import back_up
from sirl_desktop.study.store.copies import copies
from sirl_desktop.study.templates import DEFAULT_ROBOT, TEMPLATES, template_script

_BY_NUMBER = ("examples", "preselected", "demonstrations")  # settings that name trajectories
_BEFORE_PHASES = "# Replace this text"
_USUAL_COUNT = 1000
_MUG_SIZE = (0.114, 0.084, 0.105)  # m, with its handle
_FULL_SIZE_REACH = 0.8  # m; a shorter arm gets a smaller mug


def new_generated_study(
    folder: str | PathLike[str],
    robot: str = "",
    count: int | None = None,
    template: str = "",
    report: Report = ignore,
) -> list[str]:
    """Without a template, the scene and the ranges are fitted to the robot."""
    require_vacant(Path(folder))
    if count is not None and not 3 <= count <= MOST_TRAJECTORIES:
        raise SirlError(f"Generate from 3 to {MOST_TRAJECTORIES:,} trajectories, not {count:,}.")
    if template and (template not in TEMPLATES or not TEMPLATES[template].is_generated):
        choices = ", ".join(name for name, each in TEMPLATES.items() if each.is_generated)
        raise SirlError(
            f"The pool of {template!r} cannot be generated. Leave the template out, or use {choices}."
        )
    report(Progress(0, "Reading the robot"))
    is_jaco = (robot or DEFAULT_ROBOT).lower() == "jaco"
    model = _empty_handed_jaco() if is_jaco else load_robot(robot)
    script: Any = tomlkit.parse(template_script(template) if template else _starter_script())
    if not template:
        _set_design(script, usual_design(model.links, model.meshes, _USUAL_COUNT))
    arm = Arm(arm_scene(model.links, model.meshes, script["generate"]["grip"]).actor, model.meshes)
    objects = {each["name"]: each for each in script["object"]}
    if template:
        objects["table"]["position"][2] = round(ground_height(arm), 3)
    else:
        _fit_scene(script, objects["table"], arm)
    _fit_mug(objects["mug"], arm, is_jaco)
    script["generate"].update(seed=int(script["seed"]), count=count or script["generate"]["count"])
    text = tomlkit.dumps(script)
    pool, account = generate_pool(model.links, model.meshes, parse_script(text), Path(folder), report)
    create_study(Path(folder), text, pool)
    return account


def _starter_script() -> str:
    """The scene for generated movements, then the phases that a study on recorded ones starts with."""
    recorded = template_script("own-data")
    return f"{template_script('generated')}\n{recorded[recorded.index(_BEFORE_PHASES) :]}"


def _empty_handed_jaco() -> Robot:
    """The shipped model has a mug built in. Here the script says what is held."""
    robot = load_robot("jaco")
    links = (
        link.model_copy(update={"shapes": ()}) if link.name == jaco.GRIP else link for link in robot.links
    )
    meshes = {name: mesh for name, mesh in robot.meshes.items() if jaco.GRIP not in name}
    return Robot(tuple(links), meshes)


def _set_design(script: Any, design: Design) -> None:
    for name, value in design.model_dump(mode="json").items():
        script["generate"][name] = toml_item(value)


def _fit_scene(script: Any, table: Any, arm: Arm) -> None:
    """Puts the table under the robot and its movements, and the camera in front of it."""
    front = facing(arm)
    centre = np.append(arm.shoulder[:2] + 0.35 * arm.reach * front, ground_height(arm))
    size = arm.reach * np.append(1.15 * np.abs(front) + 1.45 * np.abs(front[::-1]), 0.75)
    table.update(size=size.round(2).tolist(), position=(centre.round(3) + 0.0).tolist())
    script["camera"]["azimuth_degrees"] += round(float(np.degrees(np.arctan2(front[1], front[0]))))


def _fit_mug(mug: Any, arm: Arm, around: bool) -> None:
    """Most grippers are drawn shut, so they hold the mug by its handle. Open fingers go `around` it."""
    scale = min(1.0, arm.reach / _FULL_SIZE_REACH)
    if around:
        mug.update(position=[0, 0, -0.05], rpy_degrees=[0, 0, 180])
    elif scale < 1:
        for name, metres in (("size", _MUG_SIZE), ("position", mug["position"])):
            mug[name] = [round(scale * each, 3) for each in metres]


def generate_again(
    folder: str | PathLike[str],
    into: str | PathLike[str] | None = None,
    text: str = "",
    report: Report = ignore,
) -> list[str]:
    """Generates the pool that the script now describes: in place of the old one, or `into` a new study.

    `text` stands in for the script, where that has edits which are not saved.
    """
    with Study(folder) as study:
        study.require_sound()
        old, draft = study.stored_pool, ScriptDraft(study)
        if not is_generated(old):
            raise SirlError(
                "This study's pool was not generated. Start one that is with: "
                "sirl new STUDY --robot NAME_OR_URDF --generate N"
            )
        if into is not None:
            require_vacant(Path(into))
        elif study.store.sessions():
            raise _has_answers()
        draft.text = text or draft.text
        draft.set(("leave_out",), None)  # those numbers belong to the old pool
        script = parse_script(draft.text)
        pool, account = generate_pool(old.scene.actor.links, old.meshes, script, study.folder, report)
        parse_script(draft.text, pool)
        if any(getattr(phase, key, ()) for phase in script.phase for key in _BY_NUMBER):
            account.append(
                "The script names trajectories by number. These are now other ones; look at them again."
            )
        if into is not None:
            made = create_study(Path(into), draft.text, pool)
            for file in (each.file.replace("\\", "/") for each in script.object if each.file):
                (made / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(study.folder / file, made / file)
            return account
        if draft.outdated:
            raise SirlError("study.toml was changed while the pool was being generated. Generate it again.")
        begin_replacing(study.folder, pool)
        if not study.store.change_pool(pool_hash(pool)):
            abandon_replacing(study.folder)
            raise _has_answers()
        write_text(study.script_path, draft.text)
        finish_replacing(study.folder, pool_hash(pool))
    with Study(folder) as study:  # the newest backup is the one that is restored, so it must know this pool
        return account + (back_up(study) if copies(study.folder) else [])


def _has_answers() -> SirlError:
    return SirlError(
        "This study has sessions, and their answers point at its trajectories, so its pool cannot change. "
        "Generate into a new study, which gets the same script: sirl generate STUDY --into NEW"
    )


def find_contacts(folder: str | PathLike[str], report: Report = ignore) -> dict[int, str]:
    """What each trajectory of a generated pool runs into in the script's scene, for those that are shown."""
    with Study(folder) as study:
        left_out = study.read_script().leave_out
        return {
            index: name for index, name in contacts_in(study.pool, report).items() if index not in left_out
        }
