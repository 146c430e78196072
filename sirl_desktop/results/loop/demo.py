"""The end of the demo: what one person went by, and the robot moving their way."""

from os import PathLike
from typing import Any

from learning.attention.paths import Paths
from learning.attention.selection import Selector
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.findings.questions import pool_measures
from sirl_desktop.results.personal import learn_person
from sirl_desktop.results.planning import plans_beside_plain
from sirl_desktop.results.views.wording import listed

_LIKE = 5  # a trajectory that crosses the table past the laptop, so that height and distance both show


def payoff(folder: str | PathLike[str], participant: str, report: Report = ignore) -> dict[str, Any]:
    """What `plans_beside_plain` gives, and a `headline` for the participant."""
    learned = learn_person(folder, participant, report=report)
    snapshot, own, attended = learned.snapshot, learned.own, []
    if len(own.triplets):
        measures = pool_measures({}, Paths.of(snapshot.pool, snapshot.playback_seconds))
        attended = Selector(measures, own.triplets, own.scorable("similarity")).attended()
    made = plans_beside_plain([learned], _LIKE, report)
    went_by = (
        f"You mostly went by {listed(each.descriptor for each in attended)}."
        if attended
        else "These are too few answers to tell what you went by."
    )
    wanted = (
        "Your preferences are too few or too mixed to be sure of, so this new movement is only a guess at "
        "your way."
        if made["unclear"]
        else "Here is a new movement, made your way."
    )
    return made | {"headline": f"{went_by} {wanted}"}
