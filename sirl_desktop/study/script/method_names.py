"""The settings with which a phase chooses its queries. Their options come from the tables of methods."""

from typing import TYPE_CHECKING, Literal

from learning.encoders import ENCODERS
from learning.queries import BELIEFS, PREFERENCE_QUERIES, SIMILARITY_QUERIES

if TYPE_CHECKING:
    EncoderName = str
    BeliefName = str
    PairChoice = str
    TripletChoice = str
else:
    EncoderName = Literal[*ENCODERS.built_in]
    BeliefName = Literal[*BELIEFS]
    PairChoice = Literal["random", *PREFERENCE_QUERIES]
    TripletChoice = Literal["random", *SIMILARITY_QUERIES]
