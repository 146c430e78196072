"""The folder in which the program keeps what belongs to this computer and to no study."""

import os
from pathlib import Path


def home() -> Path:
    """Returns the folder of the settings, the error log and the demo study. `SIRL_HOME` moves it."""
    import platformdirs  # imported late, because every command loads this module and few need the folder

    return Path(os.environ.get("SIRL_HOME") or platformdirs.user_data_path("sirl-desktop", appauthor=False))
