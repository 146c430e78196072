"""What the researcher says about their files. The command line and the wizard fill in the same record."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import folded

# These decide what is read and where one trajectory ends; the rest only how it is understood.
READING = (
    "trajectories",
    "episode",
    "time",
    "sheet",
    "topic",
    "publisher",
    "axes",
    "markers",
    "features",
    "clips",
)


class Doubt(SirlError):
    """The files leave a question open, which `option` answers."""

    def __init__(self, question: str, option: str, example: str) -> None:
        super().__init__(question, option, example)
        self.question, self.option, self.example = question, option, example

    def __str__(self) -> str:
        return f"{self.question} Say so with {flag(self.option)} {self.example}."


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


class ImportOptions(BaseModel):
    """An option that is left empty is taken from the files, where they leave no doubt."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    trajectories: tuple[Path, ...] = ()
    robot: str = ""
    joints: str = ""
    hand: str = ""  # several are set apart by semicolons
    markers: str = ""
    bones: str = ""
    object: tuple[str, ...] = ()  # each NAME=COLUMNS
    channels: str = ""
    episode: str = ""
    time: str = ""
    angle_unit: Literal["", "rad", "deg", "percent"] = ""
    length_unit: Literal["", "m", "cm", "mm"] = ""
    time_unit: Literal["", "s", "ms", "us", "ns"] = ""
    quaternion_order: Literal["", "xyzw", "wxyz"] = ""
    rotation: Literal["", "rpy", "rotvec", "euler"] = ""
    up: Literal["", "z", "y", "-y", "-z"] = ""
    rate: Annotated[float, Field(ge=0.001, le=1e6)] | None = None  # Hz
    split_every: Annotated[int, Field(ge=1, le=10**9)] | None = None
    keep_every: Annotated[int, Field(ge=1, le=10**9)] | None = None
    hand_link: str = ""
    base: str = ""  # columns; or x,y,z in m, then optionally roll,pitch,yaw in degrees
    features: Path | None = None
    clips: str = ""  # a folder, a column of file names, or a LeRobot camera
    sheet: str = ""
    topic: str = ""
    publisher: str = ""
    axes: str = ""  # of a MATLAB array, such as steps,columns,trajectories

    @classmethod
    def of(cls, said: dict[str, Any]) -> "ImportOptions":
        try:
            return cls(**{name: value for name, value in said.items() if value not in (None, "")})
        except ValidationError as error:
            first = error.errors()[0]
            rule = first["msg"].removeprefix("Input ")
            raise SirlError(f"{flag(str(first['loc'][0]))} {rule}, not {first['input']!r}.") from error

    def names_array(self, key: str) -> bool:
        """Whether the columns that are typed for the robot, the hand or the markers are in this array."""
        items = re.split(r"[,;=]", ",".join([self.joints, self.hand, self.base, self.markers]))
        return bool(key) and any(f"{folded(item)}/".startswith(f"{folded(key)}/") for item in items)

    def command(self, study: Path) -> str:
        """The `sirl new` command with these options."""
        words = ["sirl", "new", str(study)]
        for name, value in self.model_dump(exclude_defaults=True).items():
            for each in value if isinstance(value, tuple) else [value]:
                words += [flag(name), str(each)]
        # Single quotes mean nothing to the Windows command prompt.
        return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(words)
