"""Settings of this computer. They hold absolute paths, which is why they are not kept in a study."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from learning.errors import SirlError
from sirl_desktop.disk.atomic import write_text
from sirl_desktop.jobs.home import home

SETTINGS_VERSION = 1


class Settings(BaseModel):
    version: int = SETTINGS_VERSION
    recent: list[Path] = []
    screen: str | None = None  # the participants' monitor, by name
    second_backup: Path | None = None
    backed_up_to: dict[str, list[Path]] = {}  # by study UUID: every second place ever used, for withdrawals
    theme: str = "system"
    computer: str = ""  # random; tells this computer's backups from another's on a shared drive


def load_settings() -> Settings:
    """A file that cannot be read is never passed over: second backups would stop without a word."""
    path = home() / "settings.json"
    try:
        settings = Settings.model_validate(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return Settings()
    except ValueError as error:
        raise SirlError(
            f"{path} is damaged or from a newer release. Delete it, and name any second backup folder again."
        ) from error
    if settings.version > SETTINGS_VERSION:
        raise SirlError(f"{path} is from a newer release. Upgrade SIRL Desktop, or delete that file.")
    return settings


def change_settings(**changes: Any) -> None:
    settings = load_settings()
    if (changed := settings.model_copy(update=changes)) != settings:
        # Not by pydantic, which refuses a path that is not valid Unicode.
        write_text(home() / "settings.json", json.dumps(changed.model_dump(), indent=2, default=str))


def demo_folder() -> Path:
    return home() / "demo"
