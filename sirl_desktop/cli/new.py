"""`sirl new`: a study from a template, from a lab's own trajectories, or with generated ones."""

from pathlib import Path
from typing import Annotated, Any

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import StudyArgument, run_job

commands = typer.Typer()


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@commands.command(
    epilog="COLUMNS is a list with commas of names, patterns (joint_*), ranges (q1..q7) or, "
    "for arrays, numbers from 0 (7:14 ends before 14)."
)
def new(
    context: typer.Context,
    study: StudyArgument,
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="PATH")] = None,
    template: Annotated[
        str,
        _option(
            "NAME",
            "jaco-study (default), jaco-active, jaco-full, handover, gridrobot, gridworld, "
            "robosuite or demo.",
        ),
    ] = "",
    trajectories: Annotated[list[Path] | None, _option("PATH...", "Your own files or folders.")] = None,
    robot: Annotated[
        str, _option("NAME_OR_FILE", "jaco, panda, kuka, or a URDF, xacro or MJCF file; else a marker.")
    ] = "",
    generate: Annotated[int | None, _option("N", "Generate so many trajectories for the robot.")] = None,
    joints: Annotated[str, _option("COLUMNS", "From the base outwards, or JOINT=COLUMN,...")] = "",
    hand: Annotated[
        list[str] | None,
        _option("COLUMNS", "A position (x,y on the ground), then any orientation; repeat for more."),
    ] = None,
    markers: Annotated[str, _option("COLUMNS", "The positions of a figure's markers, or all.")] = "",
    bones: Annotated[str, _option("A+B+C,...", "Which markers are joined, or none.")] = "",
    object: Annotated[list[str] | None, _option("NAME=COLUMNS", "An object's pose; repeat for more.")] = None,
    channels: Annotated[str, _option("COLUMNS", "More for the learner, such as forces.")] = "",
    episode: Annotated[str, _option("COLUMNS", "What tells trajectories apart, or none.")] = "",
    time: Annotated[str, _option("COLUMN", "Each step's time, or none.")] = "",
    rate: Annotated[float | None, _option("HZ", "Steps a second, where there is no time.")] = None,
    angle_unit: Annotated[str, _option("UNIT", "rad, deg or percent (of a joint's range).")] = "",
    length_unit: Annotated[str, _option("UNIT", "m, cm or mm.")] = "",
    time_unit: Annotated[str, _option("UNIT", "s, ms, us or ns.")] = "",
    quaternion_order: Annotated[str, _option("ORDER", "xyzw or wxyz.")] = "",
    rotation: Annotated[
        str, _option("KIND", "rpy, rotvec or euler, for an orientation of three columns.")
    ] = "",
    up: Annotated[str, _option("AXIS", "z (default), y, -y or -z.")] = "",
    split_every: Annotated[int | None, _option("STEPS", "Cut long runs into pieces.")] = None,
    keep_every: Annotated[int | None, _option("N", "Keep every Nth step.")] = None,
    hand_link: Annotated[str, _option("LINKS", "The links whose paths are drawn.")] = "",
    base: Annotated[
        str, _option("COLUMNS", "A moving base's pose; or X,Y,Z[,R,P,Y] in m and degrees, where it stands.")
    ] = "",
    features: Annotated[Path | None, _option("TABLE", "True features, one row a trajectory.")] = None,
    clips: Annotated[
        str,
        _option(
            "SOURCE", "Video to show: a folder of files named by episode, a column, or a LeRobot camera."
        ),
    ] = "",
    sheet: Annotated[
        str, _option("NAME", "Read only this sheet of a workbook, or this section of a Vicon export.")
    ] = "",
    topic: Annotated[str, _option("NAMES", "A bag's topics of joints, poses, odometry or transforms.")] = "",
    publisher: Annotated[str, _option("NAME", "Whose joint states count, where two disagree.")] = "",
    axes: Annotated[str, _option("ORDER", "Of a MATLAB array, such as steps,columns,trajectories.")] = "",
) -> None:
    """Make a study folder, from a template, from your own trajectories, or with generated ones."""
    from sirl_desktop.exchange.trajectories.options import ImportOptions, flag
    from sirl_desktop.study.folder import discard_unfinished
    from sirl_desktop.study.templates import DEFAULT_TEMPLATE, TEMPLATES, new_study

    said = {name: context.params[name] for name in ImportOptions.model_fields if context.params[name] != ()}
    said["hand"] = ";".join(hand or ())
    # An option takes one value, so the further paths of `--trajectories a b c` arrive as arguments.
    options = ImportOptions.of(
        said | {"trajectories": (*trajectories, *(more or ())) if trajectories else None}
    )
    if trajectories and template:
        raise SirlError("Give --template or --trajectories, not both.")
    if trajectories and generate is not None:
        raise SirlError("Give --generate or --trajectories, not both.")
    generated = generate is not None or (template in TEMPLATES and TEMPLATES[template].is_generated)
    given = options.model_fields_set - {"robot"} if generated else options.model_fields_set
    if not trajectories and (stray := [*map(flag, sorted(given)), *map(str, more or ())]):
        other = " Or generate some, with --generate N." if stray == ["--robot"] else ""
        raise SirlError(f"{stray[0]} is for a study on your own files. Name them with --trajectories.{other}")
    lines = []
    try:
        if trajectories:
            lines = run_job("sirl_desktop.exchange.trajectories.importer:import_study", study, options)
        elif generated:
            lines = run_job(
                "sirl_desktop.study.generating:new_generated_study", study, robot, generate, template
            )
        else:
            new_study(study, template or DEFAULT_TEMPLATE)
    finally:
        discard_unfinished(study)
    for line in lines:
        typer.echo(line)
    typer.echo(f"Made {study.expanduser().resolve()}. Edit its study.toml, or open it with: sirl {study}")
