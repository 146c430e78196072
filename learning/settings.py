"""Checked settings of an encoder or a reward model."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from learning.errors import SirlError


class Settings(BaseModel):
    """The settings of one method. The tables of methods do not import this, since pydantic loads slowly."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Chosen = TypeVar("Chosen", bound=Settings)


def read_settings(kind: type[Chosen], given: Mapping[str, Any]) -> Chosen:
    try:
        return kind.model_validate(dict(given))
    except ValidationError as error:
        first = error.errors()[0]
        raise SirlError(
            f"Setting {first['loc'][0]} = {first['input']!r}: {first['msg']}. "
            f"The settings are: {', '.join(kind.model_fields) or 'none'}."
        ) from error
