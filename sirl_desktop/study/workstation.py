"""Settings of this computer. They hold absolute paths, which is why they are not kept in a study."""

import os
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import BaseModel, ValidationError

from sirl_desktop.study.files import write_text


class Settings(BaseModel):
    version: int = 1
    recent: list[Path] = []
    screen: str | None = None  # the participants' monitor, by name
    second_backup: Path | None = None
    backed_up_to: dict[str, list[Path]] = {}  # by study UUID: every second place ever used, for withdrawals
    theme: str = "system"


def home() -> Path:
    """Where settings, the log and the demo study live. `SIRL_HOME` moves it."""
    return Path(os.environ.get("SIRL_HOME") or platformdirs.user_data_path("sirl-desktop", appauthor=False))


def load_settings() -> Settings:
    try:
        return Settings.model_validate_json((home() / "settings.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return Settings()


def change_settings(**changes: Any) -> None:
    write_text(home() / "settings.json", load_settings().model_copy(update=changes).model_dump_json(indent=2))
