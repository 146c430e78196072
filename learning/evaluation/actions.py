"""Action Prediction Error and Average Rollout Reward (thesis 4.2.2)."""

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats
from learning.checks import as_count, as_matrix, seeded
from learning.errors import SirlError
from learning.evaluation.features import feature_prediction_error, probe_split
from learning.probability import normalised
from learning.progress import Progress, unreported
from learning.worlds.task import Policy, Task

ROLLOUTS = 100
RIDGE = 0.01  # so weak that it only keeps the weights finite where the actions can be told apart exactly


def action_prediction_error(
    embeddings: ArrayLike, actions: ArrayLike, discrete: bool = False, seed: int = 0
) -> float:
    """Test error of a linear layer from `embeddings` (n, d) to the right `actions` (n, action size).

    The layer sees 80% of the states. The error is the mean squared one or, for `discrete` actions, the cross
    entropy in nats. There a row marks the right action with a 1, or several if any of them will do.
    """
    if not discrete:
        return feature_prediction_error(embeddings, actions, seed)
    from scipy.optimize import minimize

    points, right = as_matrix(embeddings, "embeddings"), as_matrix(actions, "actions") > 0
    train, test = probe_split(len(points), len(right), seed)
    if not right.any(axis=1).all():
        raise SirlError(f"Row {right.any(axis=1).argmin()} of actions marks no action as right.")
    # Whitening changes nothing that a linear layer can do, and lets every embedding's fit converge.
    centred = points - points[train].mean(axis=0)
    _, sizes, axes = np.linalg.svd(centred[train], full_matrices=False)
    kept = sizes > 1e-6 * sizes[0]
    inputs = np.vstack(
        [axes[kept] @ centred.T / sizes[kept, None] * np.sqrt(len(train)), np.ones(len(points))]
    )
    start = np.zeros(right.shape[1] * len(inputs))
    known, ridge = (inputs[:, train], right[train].T.copy()), RIDGE / len(train)

    def penalised(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = _cross_entropy(weights, *known)
        return loss + ridge * float(weights @ weights) / 2, gradient + ridge * weights

    fitted = minimize(penalised, start, method="L-BFGS-B", jac=True)
    return _cross_entropy(fitted.x, inputs[:, test], right[test].T)[0]


def _cross_entropy(weights: Floats, inputs: Floats, right: Bools) -> tuple[float, Floats]:
    """Minus the mean log probability of the `right` (actions, n) ones together, and its gradient."""
    chances = normalised((weights.reshape(len(right), -1) @ inputs).T).T
    accepted = np.maximum((chances * right).sum(axis=0), 1e-300)
    gradient = (chances - chances * right / accepted) @ inputs.T / len(accepted)
    return float(-np.log(accepted).mean()), gradient.ravel()


def rollout_rewards(
    task: Task, policy: Policy, count: int = ROLLOUTS, seed: int = 0, progress: Progress = unreported
) -> Floats:
    """(count,) what each episode earns in all; ARR is their mean. The seed alone decides the starts."""
    starts = task.starts(as_count(count, "count"), seeded(seed))
    return np.asarray(task.roll_out(policy, starts, progress).rewards.sum(axis=1))
