"""What a script adds to its pool: objects to draw, a camera, and true features to measure."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from sirl_desktop.study.script.phases import ScriptSection, Text, added_setting, require_distinct

_Metres = Annotated[float, Field(ge=-100_000, le=100_000)]
_Extent = Annotated[float, Field(gt=0, le=100_000)]

ObjectShape = Literal[
    "box", "table", "floor", "cylinder", "sphere", "mesh", "person", "seated-person", "laptop", "mug"
]


class SceneObject(ScriptSection):
    """An object to draw. If the pool has one of the same name, this gives it its looks."""

    name: Text
    shape: ObjectShape = "box"
    size: tuple[_Extent, _Extent, _Extent] | None = None  # m; a mesh's scale; a floor's third is its grid
    # Its centre; for a table, that of the top; for a person, laptop or mug, the point that it stands on.
    position: tuple[_Metres, _Metres, _Metres] = (0, 0, 0)
    rpy_degrees: tuple[float, float, float] = (0, 0, 0)
    colour: Annotated[str, StringConstraints(pattern="^#[0-9a-fA-F]{6}$")] | None = None
    file: Text | None = None  # a mesh in the study's folder
    held: bool = added_setting(False)  # it moves with the hand, and its pose is in the hand's frame

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if (self.shape == "mesh") != (self.file is not None):
            raise ValueError('shape = "mesh" and a file go together; give both or neither')
        if self.shape in ("table", "floor") and any(self.rpy_degrees[:2]):
            raise ValueError(f"a {self.shape} is level; turn it about z only, or make it a box")
        if self.shape in ("table", "floor") and self.held:
            raise ValueError(f"a {self.shape} cannot be held; remove held, or make it a box")
        return self


class CameraView(ScriptSection):
    """From where participants look. The camera's distance follows from the movements."""

    azimuth_degrees: Annotated[float, Field(ge=-360, le=360)]  # from +x towards +y
    elevation_degrees: Annotated[float, Field(ge=0, le=90)]


class Feature(ScriptSection):
    """A true feature, measured at a traced point and summed up over each trajectory."""

    name: Text
    kind: Literal["height", "distance", "tilt", "speed"]
    summary: Literal["mean", "min", "max"] = "mean"
    point: Text | None = added_setting(None)  # the hand or marker that is measured; by default the first
    object: Text | None = None  # distance: an object, or another traced point
    from_above: bool = False  # distance, leaving out the difference in height
    axis: Literal["usual", "x", "y", "z", "-x", "-y", "-z"] = "usual"  # tilt: the hand's upright axis

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if (self.kind == "distance") != (self.object is not None):
            raise ValueError('kind = "distance" and an object go together; give both or neither')
        return self


class PoolAdditions(ScriptSection):
    object: Annotated[tuple[SceneObject, ...], Field(max_length=200)] = ()
    feature: Annotated[tuple[Feature, ...], Field(max_length=100)] = ()
    camera: CameraView | None = added_setting(None)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        require_distinct((each.name for each in self.object), "object name")
        require_distinct((each.name for each in self.feature), "feature name")
        return self
