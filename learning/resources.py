"""Files that ship with the package: models, pools, templates and styles."""

from importlib.resources import files
from pathlib import Path


def resource(name: str) -> Path:
    return Path(str(files("sirl_resources"))) / name
