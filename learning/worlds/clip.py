"""What a pool knows of the video that participants see in place of a trajectory. No learner reads it."""

from pydantic import BaseModel, ConfigDict, Field

LONG_SIDE, SHORT_SIDE = 1280, 720  # pixels at most; a pane is narrower than that
MOST_FRAMES_A_SECOND = 30.5  # a camera that is set to 30 may run a little fast
LONGEST_SECONDS = 600


class Clip(BaseModel):
    """Its frames are upright and evenly spaced in time."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    sha256: str  # of the file
    frames: int = Field(ge=1)
    seconds: float = Field(gt=0)
    width: int = Field(ge=1, le=LONG_SIDE)
    height: int = Field(ge=1, le=LONG_SIDE)
