import pytest


@pytest.fixture
def tiny():
    """Fields of a Scale at which every experiment takes a moment."""
    return {
        "seeds": 2,
        "budgets": (30, 60),
        "tpa_budgets": (60,),
        "preferences": (10,),
        "ablation_preferences": (10,),
        "rewards": 2,
        "splits": 1,
        "hidden_units": 8,
        "step_share": 0.002,
        "precision": "float32",
    }
