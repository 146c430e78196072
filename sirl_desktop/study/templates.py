"""The studies that `sirl new` can start from."""

import pkgutil
import secrets
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from learning.errors import SirlError
from learning.resources import resource
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.study.folder import create_study, require_vacant
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import ConsentPhase


@dataclass(frozen=True)
class Template:
    title: str
    summary: str
    loader: str = ""  # "module:function", which is given `pool` and returns a Pool
    pool: str = ""

    @property
    def is_generated(self) -> bool:
        """Whether its pool is generated from its script, which any arm can be asked for."""
        return not self.loader


_JACO = "learning.worlds.jaco:load_pool"
DEFAULT_TEMPLATE, DEFAULT_ROBOT = "jaco-study", "jaco"
# The script of each is resources/templates/NAME.toml, and its picture resources/pictures/NAME.jpg.
TEMPLATES = {
    "jaco-study": Template(
        "The thesis’s study",
        "A Jaco carries a mug over a table with a laptop, about 45 minutes",
        _JACO,
        "jaco-study",
    ),
    "jaco-active": Template(
        "With active queries", "Table and laptop with active queries, about 40 minutes", _JACO, "jaco-study"
    ),
    "jaco-full": Template(
        "With a person at the table",
        "Four features, with a person at the table, about 50 minutes",
        _JACO,
        "jaco-full",
    ),
    "handover": Template(
        "Handover", "An arm brings a mug to a seated person; no true features, about 30 minutes"
    ),
    "gridrobot": Template(
        "GridRobot",
        "The thesis’s 5 × 5 grid: four features, about 35 minutes",
        "learning.worlds.gridrobot:load_pool",
        "gridrobot",
    ),
    "gridworld": Template(
        "Gridworld",
        "States of the thesis’s 39 × 39 grid, for cloning a policy; about 15 minutes",
        "learning.worlds.gridworld:load_pool",
        "gridworld",
    ),
    "robosuite": Template(
        "Robosuite",
        "States of a UR5e reaching past a laptop, for cloning a policy; about 20 minutes",
        "learning.worlds.robosuite:load_pool",
        "robosuite",
    ),
    "demo": Template("Demo", "A three-minute tour; its sessions are pilots", _JACO, "jaco-study"),
}


def template_script(template: str) -> str:
    """The template's script with a seed of its own, so that two studies do not ask the same queries."""
    text = resource(f"templates/{template}.toml").read_text(encoding="utf-8")
    return text.replace("\nseed = 0", f"\nseed = {secrets.randbelow(10**9)}", 1)


def has_sample_consent(script: Script) -> bool:
    """Whether it asks for consent in a template's words, which no ethics board has seen."""
    texts = (each.read_text(encoding="utf-8") for each in resource("templates").glob("*.toml"))
    samples = "\n".join(texts)
    # The last paragraph decides, because an import adapts the first to what is shown.
    return any(
        f"\n{phase.text.strip().splitlines()[-1]}\n" in samples
        for phase in script.phase
        if isinstance(phase, ConsentPhase) and phase.text.strip()
    )


def new_study(folder: str | PathLike[str], template: str = DEFAULT_TEMPLATE, report: Report = ignore) -> Path:
    if template not in TEMPLATES:
        raise SirlError(f"There is no template {template!r}. Choose from: {', '.join(TEMPLATES)}.")
    require_vacant(Path(folder))
    row = TEMPLATES[template]
    if row.is_generated:
        # It is named, not imported, because it loads a simulator and the windows import this module.
        pkgutil.resolve_name("sirl_desktop.study.generating:new_generated_study")(
            folder, "", None, template, report
        )
        return Path(folder).expanduser().resolve()
    return create_study(Path(folder), template_script(template), pkgutil.resolve_name(row.loader)(row.pool))
