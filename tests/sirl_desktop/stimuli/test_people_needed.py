import numpy as np
import pytest

from learning.attention.descriptors import own_measure
from sirl_desktop.results.people_needed import people_needed


class Review:
    def __init__(self, **columns):
        self.all_measures = [own_measure(name, values) for name, values in columns.items()]
        self.kept = np.arange(200)


HEIGHT, SPEED, TILT = np.random.default_rng(0).uniform(size=(3, 200))


@pytest.fixture(autouse=True)
def few_studies(monkeypatch):
    monkeypatch.setattr("sirl_desktop.results.people_needed.STUDIES", 10)
    monkeypatch.setattr("sirl_desktop.results.people_needed.MOST_MISSES", 2)


def test_fewer_queries_need_more_people():
    review = Review(height=HEIGHT, speed=SPEED, tilt=TILT)
    few, many = (people_needed(review, queries) for queries in (40, 400))
    assert few.people >= 2 * many.people
    assert f"about {few.people} participants with 40 similarity queries each" in few.sentence


def test_no_number_is_enough_to_tell_twins_apart_and_none_is_given_where_nothing_varies():
    twins = people_needed(Review(height=HEIGHT, speed=HEIGHT, tilt=TILT), 20)
    assert twins.people is None
    assert twins.hardest in ("height", "speed")
    assert people_needed(Review(height=np.ones(200)), 20) is None
