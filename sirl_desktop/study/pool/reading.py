"""How an imported pool's files were read, so that further files can be read in the same way."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from learning.errors import SirlError
from learning.worlds.scene import Vector

READING_NAME = "reading.json"


class Reading(BaseModel):
    version: Literal[1] = 1
    options: dict[str, Any] = {}  # of `sirl new`, without those that name files
    origin: Vector = (0, 0, 0)  # m; it was subtracted from every position, as for map coordinates


def stored_reading(folder: Path) -> Reading | None:
    """None where the pool was not imported, or was imported before release 0.3.0."""
    path = folder / "pool" / READING_NAME
    try:
        return Reading.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise SirlError(f"{path} is damaged, or from a newer release.") from error
