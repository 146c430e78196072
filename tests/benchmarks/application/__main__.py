"""Times the application through its windows, its command and Python: `make benchmark [ONLY="..."]`.

ONLY names parts, sizes or both, such as "frames", "large" or "workbench usual states".
"""

import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

from sirl_desktop.scene.application import start_application
from tests.benchmarks.application.studies import SIZES
from tests.benchmarks.application.tables import table

PLAIN = {
    "start": "starting:start",
    "frames": "frames:frames",
    "after_session": "after_session:after_session",
    "video": "video:video",
}
SIZED = {"commands": "commands:commands", "workbench": "workbench:workbench", "calls": "calls:calls"}
PARTS = PLAIN | SIZED | {"slow": "commands:slow"}
PROGRAMS = ("kills", "soak")  # beside this package
USUAL_SIZES = ("usual", "generated", "large", "states")


def run_here(part, *size):
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["SIRL_HOME"] = temporary
        start_application().setQuitOnLastWindowClosed(False)
        pkgutil.resolve_name(f"{__package__}.{PARTS[part]}")(Path(temporary), *size)


def run_and_echo(part, module, *size):
    """Returns the lines that the part printed."""
    print("\n#", part, *size, flush=True)
    lines = []
    with subprocess.Popen([sys.executable, "-m", *module, *size], stdout=subprocess.PIPE, text=True) as child:
        for line in child.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if child.returncode:
        sys.exit(f"{part} ended with status {child.returncode}.")
    return lines


def run_each_afresh(words):
    known = [*PARTS, *PROGRAMS, *SIZES]
    if unknown := set(words) - set(known):
        sys.exit(f"There is no {min(unknown)}. Choose from: {', '.join(known)}.")
    sizes = [word for word in words if word in SIZES]
    for part in [word for word in words if word not in SIZES] or (SIZED if sizes else PLAIN | SIZED):
        module = [f"tests.benchmarks.{part}"] if part in PROGRAMS else [__package__, "--here", part]
        if part in SIZED:
            printed = {size: run_and_echo(part, module, size) for size in sizes or USUAL_SIZES}
            print(f"\n{table(part, printed)}", flush=True)
        else:
            run_and_echo(part, module)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        run_here(*sys.argv[2:])
    else:
        run_each_afresh(sys.argv[1:])
