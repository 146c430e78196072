import dataclasses

import numpy as np
import pytest

from learning.people.descriptions import describe
from learning.people.language_model import TASK, Example, preference_prompt, read_preference, read_similarity


def test_the_prompt_has_task_scenario_examples_trajectories_and_question():
    prompt = preference_prompt("Stay low.", ["low", "high"], "Which?", [Example(("up", "down"), 1)], True)
    assert prompt.split("\n\n") == [
        TASK,
        "Your situation: Stay low.",
        "Example:\nMovement A: up.\nMovement B: down.\nAnswer: B",
        "Movement A: low.\nMovement B: high.",
        "Which? Reply with A, B or equal and nothing else.",
    ]


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ("A", 0),
        (" **B**.\n", 1),
        ("Answer: Movement B", 1),
        ("Movement A is better.", 0),
        ("<think>A? No.</think>\nB", 1),
        ("Equal", "equal"),
        *((each, None) for each in ("", "C", "a", "A or B", "Not A", "A is worse", "A low path", "<think>A")),
    ],
)
def test_a_preference_is_read_and_never_guessed(reply, meaning):
    assert read_preference(reply) == meaning


@pytest.mark.parametrize(
    ("reply", "odd"),
    [
        ('"A and B"', 2),
        ("Movements C and A are most alike.", 1),
        ("B, C", 0),
        *((each, None) for each in ("A", "A and A", "A and B and C", "A and B differ")),
    ],
)
def test_a_similar_pair_is_read_as_its_odd_one(reply, odd):
    assert read_similarity(reply) == odd


def test_descriptions_follow_the_features_or_else_the_path(small_pool):
    lowest, highest = np.argsort(small_pool.features[:, 0])[[0, -1]]
    assert describe(small_pool, lowest).startswith("table height is very low")
    assert describe(small_pool, highest).startswith("table height is very high")
    heights = small_pool.trajectories[7, :, small_pool.channel_names.index("grip_z")]
    bare = dataclasses.replace(small_pool, features=None, feature_names=())
    assert f"height is {heights.min():.2f} to {heights.max():.2f} m" in describe(bare, 7)
