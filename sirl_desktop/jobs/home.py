"""This computer's own folder."""

import os
from pathlib import Path


def home() -> Path:
    """Where settings, the log and the demo study live. `SIRL_HOME` moves it."""
    import platformdirs  # here, because every command imports this module and few need the folder

    return Path(os.environ.get("SIRL_HOME") or platformdirs.user_data_path("sirl-desktop", appauthor=False))
