"""A look at the pool before anyone answers: what varies in it, what is odd, and what cannot be seen."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from learning.arrays import Floats, Ints
from learning.attention import variety
from learning.attention.descriptors import Measure, usual_measures
from learning.attention.paths import Paths, common_duration
from learning.worlds.pool import Pool
from learning.worlds.visibility import MUCH_HIDDEN, Sightlines
from sirl_desktop.results.findings.questions import pool_measures
from sirl_desktop.results.views.tables import Table
from sirl_desktop.results.views.wording import NOTHING, listed, plural, sentence_case, with_unit
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.candidates import read_candidates
from sirl_desktop.study.pool.clips import unequal_lengths
from sirl_desktop.study.pool.origin import is_outdated
from sirl_desktop.study.script.model import Script

_MOST_NAMED = 4  # trajectories that are odd in the same way
OUTDATED = "The scene or the design has changed since the pool was generated."


@dataclass(frozen=True, eq=False)
class PoolReview:
    """Spreads and correlations are over the trajectories that are not left out."""

    pool: Pool  # with the script's objects
    script: Script
    candidates: dict[str, Floats]  # the researcher's own descriptors

    @classmethod
    def of(cls, study: Study) -> "PoolReview":
        script = study.read_script()
        return cls(study.pool, script, read_candidates(study.folder, len(study.pool)))

    @cached_property
    def kept(self) -> Ints:
        return np.array(self.script.shown_trajectories(len(self.pool)))

    def take_over(self, earlier: "PoolReview | None") -> None:
        """Keeps an earlier review's measurements where they still hold, as after leaving a trajectory out."""
        if earlier and earlier.pool is self.pool and earlier.playback_seconds == self.playback_seconds:
            vars(self)["paths"] = earlier.paths
            if not self.candidates and not earlier.candidates:
                vars(self).update(all_measures=earlier.all_measures, oddities=earlier.oddities)

    @property
    def playback_seconds(self) -> float | None:
        """The one duration to which the similarity queries that count stretch all, if there is one."""
        conditions = [each.name for each in self.script.condition] or [""]
        durations = {
            self.script.presentation(phase, condition).playback_seconds
            for phase in self.script.phase
            if phase.kind == "similarity" and not phase.practice
            for condition in conditions
        }
        return common_duration(durations)

    @cached_property
    def paths(self) -> Paths:
        return Paths.of(self.pool, self.playback_seconds)

    @cached_property
    def all_measures(self) -> list[Measure]:
        return pool_measures(self.candidates, self.paths)

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """Each plain descriptor's usual measure, by descriptor."""
        return usual_measures(self.all_measures)

    @cached_property
    def confounds(self) -> list[variety.Confound]:
        return variety.confounds(list(self.measures.values()), self.kept)

    @cached_property
    def oddities(self) -> dict[int, str]:
        """What is odd about a trajectory, by its number: the gravest thing, where there are several."""
        found = {
            index: f"is an outlier in {measure.descriptor} ({with_unit(measure.values[index], measure.unit)})"
            for index, measure in variety.outliers(list(self.measures.values())).items()
        }
        found |= {
            index: f"is a duplicate of {first}" for index, first in variety.duplicates(self.pool).items()
        }
        found |= {
            index: f"may have the wrong clip ({both})" for index, both in unequal_lengths(self.pool).items()
        }
        found |= dict.fromkeys(variety.motionless(self.paths), "does not move")
        return dict(sorted(found.items()))

    @cached_property
    def hidden(self) -> tuple[float, str]:
        """The share of the paths that participants cannot see at first, and what hides the most."""
        return Sightlines(self.pool).hidden(self.pool.scene.view_azimuth, self.pool.scene.view_elevation)

    def view_warnings(self) -> list[str]:
        share, name = self.hidden
        if share <= MUCH_HIDDEN or self.pool.clips:  # nothing in the 3D scene can hide a clip
            return []
        return [
            f"From the participants’ camera {share:.0%} of the movements is hidden, most of it by the object "
            f"{name!r}. Move that, or choose another view."
        ]

    def confound_warnings(self) -> list[str]:
        return [
            f"{sentence_case(first)} and {second} move together (r = {correlation:.2f}), so no study on this "
            "pool can tell which of them people go by."
            for first, second, correlation in self.confounds
        ]

    def oddity_warnings(self) -> list[str]:
        """About the odd ones that are still shown. Of many that are odd in one way, it names the first."""
        left_out, by_way = set(self.script.leave_out), defaultdict(list)
        for index, remark in self.oddities.items():
            if index not in left_out:
                way = re.split(r" of \d| \(", remark)[0]  # without the original's number, or the value
                by_way[way].append(
                    f"{self.pool.noun.capitalize()} {index} ({self.pool.source_ids[index]}) {remark}"
                )
        lines = []
        for first, *more in by_way.values():
            if len(more) < _MOST_NAMED:
                lines += [f"{each}." for each in (first, *more)]
            else:
                lines.append(f"{first}, and {len(more):,} more are odd in that way.")
        return lines

    def warnings(self) -> list[str]:
        outdated = (
            [f"{OUTDATED} `sirl generate` makes it anew."] if is_outdated(self.pool, self.script) else []
        )
        return [*outdated, *self.view_warnings(), *self.confound_warnings(), *self.oddity_warnings()]

    def spread(self, measure: Measure) -> Floats:
        """Its 5th, 50th and 95th percentile."""
        return np.quantile(measure.values[self.kept], (0.05, 0.5, 0.95))

    def spread_table(self) -> Table:
        names = list(self.measures)
        others = variety.correlations(list(self.measures.values()), self.kept) - np.eye(len(names))
        rows = []
        for measure, row in zip(self.measures.values(), others, strict=True):
            closest = int(np.abs(row).argmax())
            partner = f"{names[closest]} ({row[closest]:.2f})" if len(names) > 1 else NOTHING
            values = [with_unit(value, measure.unit) for value in self.spread(measure)]
            rows.append([sentence_case(measure.descriptor), *values, partner])
        measured = (
            listed(each.name for each in self.measures.values()) if names else "nothing, since nothing varies"
        )
        return Table(
            f"What varies over the {len(self.kept):,} {plural(self.pool)} that are shown",
            ["Descriptor", "Low", "Middle", "High", "Moves most with (r)"],
            rows,
            f"Low and high are the 5th and 95th percentile. They measure {measured}.",
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "descriptors": {
                name: {"measure": each.name, "unit": each.unit, "values": each.values.tolist()}
                for name, each in self.measures.items()
            },
            "confounded": [each._asdict() for each in self.confounds],
            "odd": [{"trajectory": index, "remark": remark} for index, remark in self.oddities.items()],
            "left_out": sorted(set(self.script.leave_out)),
            "hidden_share": self.hidden[0],
            "outdated": is_outdated(self.pool, self.script),
        }
