"""Installs the last commit as a user would, and runs a study: `make install-check PYTHON=python3.14`.

Once from a built wheel and once from a git URL, each in a fresh environment outside the checkout, with no
extras. This file and the participant that it starts need only the standard library and what they install.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*words, where, fails=False):
    done = subprocess.run(list(map(str, words)), cwd=where, capture_output=True, text=True, check=False)
    if bool(done.returncode) != fails or "Traceback" in done.stderr:
        sys.exit(f"{words} ended with {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done.stdout + done.stderr


def try_out(source, folder, pip_options):
    folder.mkdir()
    run(sys.executable, "-m", "venv", "venv", where=folder)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    if source == "wheel":
        run("git", "clone", CHECKOUT, "clone", where=folder)
        run(programs / "pip", "wheel", "--no-deps", "./clone", where=folder)
    package = next(folder.glob("*.whl")) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    run(programs / "pip", "install", *pip_options, package, where=folder)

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


if __name__ == "__main__":
    for each in ("wheel", "git"):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["SIRL_HOME"] = scratch
            try_out(each, Path(scratch) / "my lab", sys.argv[1:])
