import pytest

from learning.people import SimulatedPerson


@pytest.fixture
def wants_it_high(small_pool):
    return SimulatedPerson(small_pool.features, "exact", [1, 0])
