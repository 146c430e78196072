"""What a generated pool is to hold: where its movements start and end, and the range of each quality."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt

from learning.arrays import Floats

MOST_TRAJECTORIES = 20_000
Grip = Literal["side", "above"]


def _lowest_first(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"a range has its lowest value first; write [{ends[1]:g}, {ends[0]:g}]")
    return ends


_Ordered = AfterValidator(_lowest_first)
_Metres = Annotated[float, Field(ge=-100, le=100)]
_Extent = Annotated[float, Field(ge=0, le=100)]
_Degrees = Annotated[float, Field(ge=-90, le=90)]
_Tilt = Annotated[float, Field(ge=0, le=180)]
_Seconds = Annotated[float, Field(ge=0.1, le=60)]
_Pace = Annotated[float, Field(ge=-1, le=1)]
_Pauses = Annotated[int, Field(ge=0, le=3)]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Region(_Settings):
    """A box along the world's axes, in metres. A size of zero fixes that coordinate."""

    position: tuple[_Metres, _Metres, _Metres]  # its centre
    size: tuple[_Extent, _Extent, _Extent]

    def draw(self, random: np.random.Generator) -> Floats:
        return np.asarray(self.position + random.uniform(-0.5, 0.5, 3) * self.size)


class Design(_Settings):
    """Each range is that of a field of `Movement`, and is drawn from evenly, apart from all the others."""

    count: Annotated[int, Field(ge=3, le=MOST_TRAJECTORIES)]
    seed: NonNegativeInt = 0
    grip: Grip = "side"  # whether the hand is level or points down
    start: Region
    goal: Region
    arc: Annotated[tuple[_Metres, _Metres], _Ordered] = (0, 0)
    side: Annotated[tuple[_Metres, _Metres], _Ordered] = (0, 0)
    approach_degrees: Annotated[tuple[_Degrees, _Degrees], _Ordered] = (0, 0)
    turn_degrees: Annotated[tuple[_Degrees, _Degrees], _Ordered] = (0, 0)
    wobble: Annotated[tuple[_Extent, _Extent], _Ordered] = (0, 0)
    tilt_degrees: Annotated[tuple[_Tilt, _Tilt], _Ordered] = (0, 0)
    seconds: Annotated[tuple[_Seconds, _Seconds], _Ordered] = (4, 4)
    pace: Annotated[tuple[_Pace, _Pace], _Ordered] = (0, 0)
    pauses: Annotated[tuple[_Pauses, _Pauses], _Ordered] = (0, 0)
    pause_seconds: Annotated[tuple[_Seconds, _Seconds], _Ordered] = (0.5, 0.5)
