import types

import pytest

from learning.rewards import REWARDS


@pytest.fixture(autouse=True)
def reward_rows(monkeypatch):
    for name, fit, needs in (
        ("gaussian-process", "gaussian_process:fit", ""),
        ("few-shot", "few_shot:fit", "earlier"),
        ("max-entropy", "demonstrations:fit_entropy", "demonstrations"),
        ("max-margin", "demonstrations:fit_margin", "demonstrations"),
        ("max-entropy-prior", "demonstrations:fit_with_prior", "demonstrations"),
    ):
        row = types.SimpleNamespace(label=name, splits=50, fit=f"learning.rewards.{fit}", needs=needs)
        monkeypatch.setitem(REWARDS, name, REWARDS.get(name, row))
