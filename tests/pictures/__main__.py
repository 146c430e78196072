import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from sirl_desktop.scene.application import start_application

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SIRL_HOME"] = scratch
        start_application().setQuitOnLastWindowClosed(False)
        for part in sys.argv[1:] or ("templates", "first_study"):
            (folder := Path(scratch) / part).mkdir()
            pkgutil.resolve_name(f"{__package__}.{part}:{part}")(folder)
