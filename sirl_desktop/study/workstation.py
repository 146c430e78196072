"""Settings of this computer. They hold absolute paths, which is why they are not kept in a study."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from learning.errors import SirlError
from sirl_desktop.jobs.home import home
from sirl_desktop.study.files import write_text

SETTINGS_VERSION = 1


class Settings(BaseModel):
    version: int = SETTINGS_VERSION
    recent: list[Path] = []
    screen: str | None = None  # the participants' monitor, by name
    second_backup: Path | None = None
    backed_up_to: dict[str, list[Path]] = {}  # by study UUID: every second place ever used, for withdrawals
    theme: str = "system"


def load_settings() -> Settings:
    """A file that cannot be read is never passed over: second backups would stop without a word."""
    path = home() / "settings.json"
    try:
        settings = Settings.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except FileNotFoundError:
        return Settings()
    except ValidationError as error:
        raise SirlError(
            f"{path} is damaged or from a newer release. Delete it, and name any second backup folder again."
        ) from error
    if settings.version > SETTINGS_VERSION:
        raise SirlError(f"{path} is from a newer release. Upgrade SIRL Desktop, or delete that file.")
    return settings


def change_settings(**changes: Any) -> None:
    settings = load_settings()
    if (changed := settings.model_copy(update=changes)) != settings:
        write_text(home() / "settings.json", changed.model_dump_json(indent=2))
