"""Installs the last commit as a user would, and runs a study: `make install-check PYTHON=python3.14`.

Each install has a fresh environment outside the checkout. `wheel` and `git` have no extras. `lowest` has the
lowest version of each library that pyproject.toml allows, with every extra but robosuite, and also
runs the tests that use those libraries most. This file needs only the standard library.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
EXTRAS = ("formats", "openai", "pybullet", "robots", "video")
TESTS = (
    "learning/worlds/test_generating.py",
    "learning/worlds/test_robot_models.py",
    "learning/worlds/test_urdf.py",
    "sirl_desktop/active/test_language_model.py",
    "sirl_desktop/exchange",
    "sirl_desktop/faults/test_instances.py",
    "sirl_desktop/importing",
    "sirl_desktop/participant",
    "sirl_desktop/study",
    "sirl_desktop/video",
    "sirl_desktop/workbench",
    "stored",
)
HELP = """
from sirl_desktop.scene.application import start_application
from sirl_desktop.workbench.start import open_window
application = start_application()
window = open_window()
window.show_manual()
print(window.manual.text.toPlainText())
"""


def run(*words, where, fails=False):
    done = subprocess.run(list(map(str, words)), cwd=where, capture_output=True, text=True, check=False)
    if bool(done.returncode) != fails or "Traceback" in done.stderr:
        sys.exit(f"{words} ended with {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done.stdout + done.stderr


def lowest_versions(pip_options):
    """Each `name>=version` as `name==version`, unless the options name another version of it."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = project["dependencies"] + [
        each for name in EXTRAS for each in project["optional-dependencies"][name]
    ]
    lowest = dict(re.match(r"([\w-]+)>=([\d.]+)", each).groups() for each in declared)
    named = {option.partition("==")[0] for option in pip_options}
    return [f"{name}=={version}" for name, version in lowest.items() if name not in named]


def try_out(source, folder, pip_options):
    folder.mkdir()
    run(sys.executable, "-m", "venv", "venv", where=folder)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    if source != "git":
        run("git", "clone", CHECKOUT, "clone", where=folder)
        run(programs / "pip", "wheel", "--no-deps", "./clone", where=folder)
    more = [*lowest_versions(pip_options), "hypothesis", "pytest", "pytest-qt"] if source == "lowest" else []
    package = f"git+{CHECKOUT.as_uri()}" if source == "git" else next(folder.glob("*.whl"))
    run(programs / "pip", "install", *pip_options, *more, package, where=folder)
    size = sum(each.lstat().st_size for each in (folder / "venv").rglob("*"))
    print(f"{source}: {size / 1e9:.1f} GB installed", flush=True)
    assert "Your first study" in run(programs / "python", "-c", HELP, where=folder)

    def sirl(*words, fails=False):
        return run(programs / "sirl", *words, where=folder, fails=fails)

    puppet = Path(__file__).with_name("puppet.py")
    for template in ("demo", "gridworld", "robosuite"):
        sirl("new", template, "--template", template)
        run(
            programs / "python", "-P", puppet, "run", template, "--participant", "P1", "--pilot", where=folder
        )
        [session] = json.loads(sirl("status", template, "--kind", "pilot", "--json"))["sessions"]
        assert session["status"] == "finished", session
        sirl("train", template, "--kind", "pilot")
        sirl("report", template, f"{template}.html", "--kind", "pilot")
        assert "data:image/svg+xml" in (folder / f"{template}.html").read_text(encoding="utf-8")
        print(
            f"Python {sys.version.split()[0]}, {source}, {template}: {session['answered']} answers",
            flush=True,
        )
    assert "Expert" in sirl("clone", "gridworld", "--kind", "pilot")
    assert 'pip install ".[robosuite]"' in sirl("clone", "robosuite", "--kind", "pilot", fails=True)
    if source == "lowest":
        tests = [f"tests/{each}" for each in TESTS]
        # Old libraries warn of what newer ones beneath them have deprecated, which harms nobody.
        lenient = "-W", "ignore::DeprecationWarning"
        print(run(programs / "pytest", "-q", *lenient, *tests, where=folder / "clone").splitlines()[-1])


if __name__ == "__main__":
    only, *options = sys.argv[1:]
    for each in only.split() or ("wheel", "git", "lowest"):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["SIRL_HOME"] = scratch
            try_out(each, Path(scratch) / "my lab", options)
