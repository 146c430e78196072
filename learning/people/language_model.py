"""A language model as a proxy participant (Kwon et al. 2023): what it is asked, and how its reply is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Chat = Callable[[str], str]  # from a prompt to the reply
LETTERS, EQUAL = "ABC", "equal"
TASK = "You are taking part in a study about the movements of a robot. Each movement is described in words."

_THINKING = re.compile(r"^\s*<think>.*?</think>", re.DOTALL)
_LEAD = r"(?:(?i:(?:the |my )?(?:final )?answer(?: is)?):? )?(?:(?i:movements?) )?"
_PREFERENCE = re.compile(rf"{_LEAD}([AB]|(?i:equal))(?: is (?:the )?better(?: one)?)?")
_SIMILARITY = re.compile(
    rf"{_LEAD}([ABC])(?: and |, ?| & )?(?i:movement )?([ABC])(?: are (?:the )?most alike)?"
)


@dataclass(frozen=True)
class Example:
    descriptions: tuple[str, str]
    preferred: int  # 0 or 1


def _listed(descriptions: Sequence[str]) -> str:
    return "\n".join(
        f"Movement {letter}: {text}." for letter, text in zip(LETTERS, descriptions, strict=False)
    )


def preference_prompt(
    scenario: str,
    descriptions: Sequence[str],
    question: str,
    examples: Sequence[Example] = (),
    allow_tie: bool = False,
) -> str:
    """The task, the scenario with its examples, the two trajectories, and the question."""
    options = f"A, B or {EQUAL}" if allow_tie else "A or B"
    parts = [
        TASK,
        scenario and f"Your situation: {scenario}",
        *(f"Example:\n{_listed(each.descriptions)}\nAnswer: {LETTERS[each.preferred]}" for each in examples),
        _listed(descriptions),
        f"{question} Reply with {options} and nothing else.",
    ]
    return "\n\n".join(filter(None, parts))


def similarity_prompt(descriptions: Sequence[str], question: str) -> str:
    options = '"A and B", "A and C" or "B and C"'
    return f"{TASK}\n\n{_listed(descriptions)}\n\n{question} Reply with {options} and nothing else."


def _bare(reply: str) -> str:
    """Without a reasoning model's thoughts, emphasis, quotes and a full stop."""
    return " ".join(re.sub(r"[*_`\"'()]", "", _THINKING.sub("", reply)).split()).rstrip(".!")


def read_preference(reply: str) -> int | str | None:
    """0 or 1 for the preferred one, or EQUAL. None unless the whole reply is one answer.

    Picking a letter out of a longer text would be a guess: "A is worse" and "A low path" have one too.
    """
    if not (found := _PREFERENCE.fullmatch(_bare(reply))):
        return None
    return EQUAL if found[1].lower() == EQUAL else LETTERS.index(found[1])


def read_similarity(reply: str) -> int | None:
    """0, 1 or 2 for the odd one. None unless the whole reply names two different trajectories."""
    found = _SIMILARITY.fullmatch(_bare(reply))
    if not found or found[1] == found[2]:
        return None
    return 3 - LETTERS.index(found[1]) - LETTERS.index(found[2])
