"""A language model as a proxy participant (Kwon et al. 2023): what it is asked, and how its reply is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Chat = Callable[[str], str]  # from a prompt to the reply
LETTERS, EQUAL = "ABC", "equal"
TASK = "You are taking part in a study about the movements of a robot. Each movement is described in words."

_THINKING = re.compile(r"^\s*<think>.*?</think>", re.DOTALL)
_PREAMBLE = r"(?:(?i:(?:the |my )?(?:final )?answer(?: is)?):? )?(?:(?i:movements?) )?"
_PREFERENCE = re.compile(rf"{_PREAMBLE}([AB]|(?i:equal))(?: is (?:the )?better(?: one)?)?")
_SIMILARITY = re.compile(
    rf"{_PREAMBLE}([ABC])(?: and |, ?| & )?(?i:movement )?([ABC])(?: are (?:the )?most alike)?"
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
    """Joins the task, the scenario, its examples, the two trajectories and the question into a prompt."""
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
    """Strips a reasoning model's thoughts, emphasis, quotes and the final stop from a reply."""
    return " ".join(re.sub(r"[*_`\"'()]", "", _THINKING.sub("", reply)).split()).rstrip(".!")


def read_preference(reply: str) -> int | str | None:
    """Returns 0 or 1 for the preferred one, EQUAL, or None if the whole reply is not just one answer.

    Picking a letter out of a longer text would be a guess: "A is worse" and "A low path" have one too.
    """
    if not (found := _PREFERENCE.fullmatch(_bare(reply))):
        return None
    return EQUAL if found[1].lower() == EQUAL else LETTERS.index(found[1])


def read_similarity(reply: str) -> int | None:
    """Returns 0, 1 or 2 for the odd one, or None if the reply is not just two different letters."""
    found = _SIMILARITY.fullmatch(_bare(reply))
    if not found or found[1] == found[2]:
        return None
    return 3 - LETTERS.index(found[1]) - LETTERS.index(found[2])
