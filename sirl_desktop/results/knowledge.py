"""What a reward model learns from besides the person's own preferences."""

from collections.abc import Sequence
from itertools import chain

from learning.errors import SirlError
from learning.rewards import REWARDS
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import PreferencePhase
from sirl_desktop.study.store.records import SessionRecord


def needs(reward: str) -> str:
    """The setting that the study must fill in for this reward model: earlier, demonstrations, or none."""
    return REWARDS[reward].needs


def demonstrated(script: Script, scenario: str | None) -> list[int]:
    phases = (phase for phase in script.phase if isinstance(phase, PreferencePhase))
    return list(dict.fromkeys(chain.from_iterable(phase.demonstrated(scenario) for phase in phases)))


def demonstrations_for(study: Study, sessions: Sequence[SessionRecord]) -> dict[str, list[int]]:
    """By session UUID: from its own script or, since they can be marked afterwards, from today's."""
    today, found = study.read_script(), {}
    for session in sessions:
        own = demonstrated(study.store.script(session.script), session.scenario)
        found[session.uuid] = own or demonstrated(today, session.scenario)
    if missing := sorted({each.scenario or "" for each in sessions if not found[each.uuid]}):
        example = f', scenario = "{missing[0]}"' if missing[0] else ""
        raise SirlError(
            "This reward model learns from demonstrations, and none are marked"
            + f" for {', '.join(filter(None, missing))}" * any(missing)
            + f". Add demonstrations = [{{ trajectories = [4, 8, 15]{example} }}] to a preference phase."
        )
    return found
