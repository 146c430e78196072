"""The measurements made so far, kept in the output folder so that a run can continue."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from learning.errors import SirlError
from learning.experiments.measurements import Measurement
from learning.experiments.plan import Plan
from sirl_desktop import __version__
from sirl_desktop.disk.atomic import write_text

FORMAT_VERSION = 1


class _Stored(BaseModel):
    """One method's measurements in one world, under one set of settings."""

    version: int = FORMAT_VERSION
    program: str = __version__  # the release that created the file
    values: dict[str, list[float]] = {}  # by the measurement, as JSON


class Journal:
    def __init__(self, out: Path, plan: Plan) -> None:
        self._folder, self._fingerprint = out / "measurements", cache(plan.fingerprint)
        self._files: dict[Path, _Stored] = {}

    def read(self, measurements: Iterable[Measurement]) -> dict[Measurement, list[float]]:
        """Returns the stored values of those `measurements` that have been made."""
        found = (
            (measurement, self._file(self._path(measurement)).values.get(_key(measurement)))
            for measurement in measurements
        )
        return {measurement: values for measurement, values in found if values is not None}

    def keep(self, measurement: Measurement, values: list[float]) -> None:
        path = self._path(measurement)
        self._file(path).values[_key(measurement)] = values
        write_text(path, self._file(path).model_dump_json())

    def forget(self, method: str) -> None:
        for path in self._folder.glob(f"{method}/*.json"):
            path.unlink()
        self._files.clear()

    def _path(self, measurement: Measurement) -> Path:
        world, method = measurement.spec.world, measurement.spec.method
        return self._folder / method / f"{world}-{self._fingerprint(world, method)}.json"

    def _file(self, path: Path) -> _Stored:
        if path not in self._files:
            try:
                stored = _Stored.model_validate_json(path.read_bytes()) if path.exists() else _Stored()
            except ValidationError as error:
                raise SirlError(
                    f"{path} is damaged. Delete it, and its measurements are made again."
                ) from error
            if stored.version > FORMAT_VERSION:
                raise SirlError(f"{path} is from a newer release. Upgrade SIRL Desktop to continue that run.")
            self._files[path] = stored
        return self._files[path]


def _key(measurement: Measurement) -> str:
    fields = asdict(measurement)
    spec = fields.pop("spec")
    return json.dumps([spec["budget"], spec["seed"], spec["left_out"], *fields.values()])
