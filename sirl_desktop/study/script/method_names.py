"""The settings with which a phase chooses its queries. Their options come from the tables of methods."""

from typing import TYPE_CHECKING, Literal

from learning.encoders import ENCODERS
from learning.queries import BELIEFS, PREFERENCE_QUERIES, SIMILARITY_QUERIES

if TYPE_CHECKING:
    BeliefName = str
    PairChoice = str
    TripletChoice = str
else:
    BeliefName = Literal[*BELIEFS]
    PairChoice = Literal["random", *PREFERENCE_QUERIES]
    TripletChoice = Literal["random", *SIMILARITY_QUERIES]


def study_encoders() -> list[str]:
    """The encoders that can run on a study on this computer, plug-ins among them."""
    return [name for name, row in ENCODERS.items() if row.runs_on_studies]
