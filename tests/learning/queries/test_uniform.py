import numpy as np

from learning.queries.uniform import draw_queries


def test_no_query_comes_twice_until_all_have_come():
    queries = draw_queries(5, 3, 12, np.random.default_rng(0), avoid=[(0, 1, 2)])
    sets = list(map(frozenset, queries))
    assert len(set(sets[:9])) == 9
    assert frozenset((0, 1, 2)) not in sets[:9]
    assert [len(each) for each in sets] == [3] * 12
