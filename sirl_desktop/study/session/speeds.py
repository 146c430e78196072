"""The speed of playback in the store's events: each change, and the speed at which each answer was given."""

import json
from collections.abc import Iterable

from sirl_desktop.study.store.records import Answer, Event, Query

SPEED_CHANGED, ANSWERED_AT_SPEED = "speed_changed", "answered_at_speed"


def speed_text(query: Query, speed: float) -> str:
    """Returns the text of either event. With the event's session and phase, the position names the query."""
    return json.dumps({"position": query.position, "speed": speed})


class AnswerSpeeds:
    """Finds an answer's speed. A query is answered twice after an undo, so the time is part of the key."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._speeds: dict[tuple[str, int, int, str], float] = {}
        for event in events:
            if event.kind == ANSWERED_AT_SPEED and event.text:
                noted = json.loads(event.text)
                self._speeds[event.session, event.phase, noted["position"], event.at] = noted["speed"]

    def of(self, query: Query, answer: Answer) -> float | None:
        """Returns None where nothing was drawn, or the release that ran the session did not record it."""
        return self._speeds.get((query.session, query.phase, query.position, answer.answered_at))
