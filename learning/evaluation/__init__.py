"""The measures of an embedding's quality."""

from learning.evaluation.actions import action_prediction_error, rollout_rewards
from learning.evaluation.features import feature_prediction_error
from learning.evaluation.preferences import MIN_PREFERENCES, pair_accuracy, preference_accuracy
from learning.evaluation.similarity import triplet_accuracy

__all__ = [
    "MIN_PREFERENCES",
    "action_prediction_error",
    "feature_prediction_error",
    "pair_accuracy",
    "preference_accuracy",
    "rollout_rewards",
    "triplet_accuracy",
]
